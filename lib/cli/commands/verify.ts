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

export const verify: Subcommand<Flags> = {
  name: "verify",
  summary: "test a release against its receipt, replay it, and name what differs",
  arguments: [new Argument("<session>", "a session's name or folder")],
  options: [
    new Option("--label <label>", "the release to verify; by default, the latest"),
    prettyOrJsonOption(),
  ],
  examples: ["verify q3-review", "verify monthly --label 2026-09 --data archive/2026-09"],

  async run(flags, { args: [session = ""] }) {
    const { format, label } = flags;
    const options = readProjectFlags(flags, unknownFormats([format], PRETTY_OR_JSON));
    const { verify } = await import("../../release/verify.ts");
    const { renderVerification } = await import("../../report/releases.ts");
    const found = await withProgress((onEvent) => verify(session, { ...options, label, onEvent }));
    const view = viewOf(flags, stdout);
    print(stdout, format === "json" ? renderJson(found) : renderVerification(found, view));
    return found.verified ? EXIT.passed : EXIT.failed;
  },

  reportProblems({ format }, problems) {
    if (format === "json") print(stdout, renderJson({ verified: false, problems }));
  },
};
