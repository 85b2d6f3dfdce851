import { Argument, Option } from "commander";
import { type FormatFlags, formatOption, readFormatFlags, repeatable } from "../flags.ts";
import { withProgress } from "../output.ts";
import { EXIT, printResult, type Subcommand } from "../subcommand.ts";

interface Flags extends FormatFlags {
  name?: string;
  fixed?: string[];
}

export const template: Subcommand<Flags> = {
  name: "template",
  summary: "turn a cited note into a new session that writes it for any period",
  arguments: [new Argument("<session>", "a session's name or folder")],
  options: [
    new Option("--name <name>", "the new session's name; by default SESSION-template"),
    repeatable("--fixed <step>", "a step whose figures are of no one period"),
    formatOption(),
  ],
  examples: ["template august --name monthly", "template august --fixed all_time"],

  async run(flags, { args: [session = ""] }) {
    const options = { ...readFormatFlags(flags), name: flags.name, fixed: flags.fixed };
    const { writeTemplate } = await import("../../drafts/template.ts");
    const { renderTemplate } = await import("../terminal/template.ts");
    const written = await withProgress((onEvent) =>
      writeTemplate(session, { ...options, onEvent })
    );
    printResult(written, { flags, pretty: renderTemplate });
    return EXIT.passed;
  },

  jsonRefusal: { files: [] },
};
