import { Argument, Option } from "commander";
import { renderJson } from "../../report/text.ts";
import {
  PRETTY_OR_JSON,
  prettyOrJsonOption,
  type ProjectFlags,
  readProjectFlags,
  unknownFormats,
  viewOf,
} from "../flags.ts";
import { print, stdout, withProgress } from "../output.ts";
import { EXIT, type Subcommand } from "../subcommand.ts";

interface Flags extends ProjectFlags {
  format: string;
  write?: boolean;
}

export const cite: Subcommand<Flags> = {
  name: "cite",
  summary: "propose a claim for each uncited number of a session's draft",
  arguments: [new Argument("<session>", "a session's name or folder")],
  options: [
    new Option("--write", "add the best claim for each number to the session's claims.json"),
    prettyOrJsonOption(),
  ],
  examples: ["cite q3-review", "cite q3-review --write", "cite q3-review --format json"],

  async run(flags, { args: [session = ""] }) {
    const { format, write } = flags;
    const options = readProjectFlags(flags, unknownFormats([format], PRETTY_OR_JSON));
    const { cite } = await import("../../drafts/cite.ts");
    const { renderSuggestions } = await import("../../report/suggestions.ts");
    const found = await withProgress((onEvent) => cite(session, { ...options, write, onEvent }));
    const view = viewOf(flags, stdout);
    print(stdout, format === "json" ? renderJson(found) : renderSuggestions(found, view));
    return EXIT.passed;
  },

  reportProblems({ format }, problems) {
    if (format === "json") print(stdout, renderJson({ suggestions: [], problems }));
  },
};
