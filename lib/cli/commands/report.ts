import { Option } from "commander";
import type { RunResult } from "../../core/result.ts";
import { outFolder } from "../../project/folders.ts";
import { discardPage } from "../../report/saved.ts";
import { oneLine } from "../../report/text.ts";
import type { RunOptions } from "../../workspace/run.ts";
import { type ProjectFlags, readProjectFlags, unknownFormats } from "../flags.ts";
import { print, printLines, stderr, stdout, withProgress } from "../output.ts";
import { EXIT, type Subcommand } from "../subcommand.ts";

interface Flags extends ProjectFlags {
  session?: string;
  format: string;
}

export const report: Subcommand<Flags> = {
  name: "report",
  summary: "run the project and write report.html, where each number opens onto its source",
  options: [
    new Option("--session <name-or-dir>", "report on this session alone"),
    new Option("--format <format>", "html, or markdown to print a summary for a pull request")
      .default("html"),
  ],
  examples: ["report", "report --session q3-review", "report --format markdown > summary.md"],

  async run(flags) {
    const { format, session } = flags;
    const options = readProjectFlags(flags, unknownFormats([format], ["html", "markdown"]));
    const result = await (format === "html" ? savePage : printSummary)({ ...options, session });
    return result.ok ? EXIT.passed : EXIT.failed;
  },

  async reportProblems({ project, out, format }, problems) {
    if (format === "markdown") {
      const { renderRefusal } = await import("../../report/markdown/summary.ts");
      print(stdout, renderRefusal(problems));
    }
    await discardPage(outFolder({ project, out: out || undefined }));
  },
};

async function savePage(options: RunOptions): Promise<RunResult> {
  const { writeReport } = await import("../../release/report.ts");
  const { path, result } = await withProgress((onEvent) => writeReport({ ...options, onEvent }));
  printLines(stdout, [oneLine(path)]);
  // The page of a draft that passed leaves out the tests that it does not rest on.
  const where = options.session ? '"tieout check"' : "The report";
  if (!result.ok) print(stderr, `The run did not pass. ${where} says why.\n`);
  return result;
}

async function printSummary(options: RunOptions): Promise<RunResult> {
  const { Workspace } = await import("../../workspace/workspace.ts");
  const { renderSummary } = await import("../../report/markdown/summary.ts");
  await discardPage(outFolder(options));
  const workspace = await Workspace.load(options);
  const plan = await workspace.plan(options);
  const result = await withProgress((onEvent) => workspace.run(plan, { ...options, onEvent }));
  print(stdout, renderSummary(result));
  return result;
}
