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
  label?: string;
}

export const release: Subcommand<Flags> = {
  name: "release",
  summary: "publish a session's draft with a receipt, unless it is held",
  arguments: [new Argument("<session>", "a session's name or folder")],
  options: [
    new Option("--label <label>", "the release's name; by default, today's date in UTC"),
    prettyOrJsonOption(),
  ],
  examples: ["release q3-review", "release monthly --label 2026-09 --var month=2026-09"],

  async run(flags, { args: [session = ""] }) {
    const { format, label } = flags;
    const options = readProjectFlags(flags, unknownFormats([format], PRETTY_OR_JSON));
    const { release } = await import("../../release/release.ts");
    const { renderHeld, renderReleased } = await import("../../report/releases.ts");
    const outcome = await withProgress((onEvent) =>
      release(session, { ...options, label, onEvent })
    );
    const view = viewOf(flags, stdout);
    const pretty = outcome.released ? renderReleased(outcome, view) : renderHeld(outcome, view);
    print(stdout, format === "json" ? renderJson(outcome) : pretty);
    return outcome.released ? EXIT.passed : EXIT.failed;
  },

  reportProblems({ format }, problems) {
    if (format === "json") print(stdout, renderJson({ released: false, problems }));
  },
};
