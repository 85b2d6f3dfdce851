import { Argument } from "commander";
import type { Answer } from "../../gateway/answer.ts";
import { joinLines, linesOf, renderJson } from "../../report/text.ts";
import { renderRows } from "../../report/table.ts";
import { type FormatFlags, formatOption, readProjectFlags, unknownFormats } from "../flags.ts";
import { print, stdout, withProgress } from "../output.ts";
import { EXIT, printProblems, type Subcommand } from "../subcommand.ts";

const FORMATS = ["pretty", "json", "csv"];

export const query: Subcommand<FormatFlags> = {
  name: "query",
  summary: "run one read-only query through the gateway, building the snapshot if it is stale",
  arguments: [new Argument("<sql>", "one SELECT, in quotes")],
  options: [formatOption("pretty, json or csv")],
  examples: [
    `query "select count(*) from orders"`,
    `query "select * from orders" --format csv > orders.csv`,
  ],

  async run(flags, { args: [sql = ""] }) {
    const options = readProjectFlags(flags, unknownFormats([flags.format], FORMATS));
    const { query } = await import("../../workspace/query.ts");
    const answer = await withProgress((onEvent) => query(sql, { ...options, onEvent }));
    print(stdout, await render(answer, flags.format));
    if (answer.status === "ok") return EXIT.passed;
    const problem = answer.problem ??
      { code: `query-${answer.status}`, message: answer.reason, hint: answer.hint };
    printProblems([problem], flags);
    return EXIT.failed;
  },

  reportProblems({ format }, problems) {
    if (format !== "json") return;
    const { message: reason = "", hint = "" } = problems[0] ?? {};
    const answer = { status: "error", reason, hint, columns: [], rows: [] };
    print(stdout, renderJson({ ...answer, problems }));
  },
};

async function render(answer: Answer, format: string): Promise<string> {
  const { status, reason, hint, columns, rows } = answer;
  if (format === "json") return renderJson({ status, reason, hint, columns, rows });
  if (status !== "ok" && status !== "truncated") return "";
  if (format === "pretty") return renderRows(answer);
  const { renderCsv } = await import("../../core/csv.ts");
  const csv = renderCsv(answer);
  // A file keeps every character. For a terminal, control characters are escaped.
  return stdout.isTerminal() ? joinLines(linesOf(csv)) : csv;
}
