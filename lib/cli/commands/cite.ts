import { Argument, Option } from "commander";
import { type FormatFlags, formatOption, readFormatFlags } from "../flags.ts";
import { withProgress } from "../output.ts";
import { EXIT, printResult, type Subcommand } from "../subcommand.ts";

interface Flags extends FormatFlags {
  write?: boolean;
}

export const cite: Subcommand<Flags> = {
  name: "cite",
  summary: "propose a claim for each uncited number of a session's draft",
  arguments: [new Argument("<session>", "a session's name or folder")],
  options: [
    new Option("--write", "add each claim that is not in doubt to the session's claims.json"),
    formatOption(),
  ],
  examples: ["cite q3-review", "cite q3-review --write", "cite q3-review --format json"],

  async run(flags, { args: [session = ""] }) {
    const { write } = flags;
    const options = readFormatFlags(flags);
    const { cite } = await import("../../drafts/cite.ts");
    const { renderSuggestions } = await import("../../report/suggestions.ts");
    const found = await withProgress((onEvent) => cite(session, { ...options, write, onEvent }));
    printResult(found, { flags, pretty: renderSuggestions });
    return EXIT.passed;
  },

  jsonRefusal: { suggestions: [] },
};
