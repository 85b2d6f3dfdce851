import { Argument, Option } from "commander";
import { type FormatFlags, formatOption, readFormatFlags } from "../flags.ts";
import { withProgress } from "../output.ts";
import { EXIT, printResult, type Subcommand } from "../subcommand.ts";

interface Flags extends FormatFlags {
  label?: string;
}

export const verify: Subcommand<Flags> = {
  name: "verify",
  summary: "test a release against its receipt, replay it, and name what differs",
  arguments: [new Argument("<session>", "a session's name or folder")],
  options: [
    new Option("--label <label>", "the release to verify; by default, the latest"),
    formatOption(),
  ],
  examples: ["verify q3-review", "verify monthly --label 2026-09 --data archive/2026-09"],

  async run(flags, { args: [session = ""] }) {
    const { label } = flags;
    const options = readFormatFlags(flags);
    const { verify } = await import("../../release/verify.ts");
    const { renderVerification } = await import("../../report/releases.ts");
    const found = await withProgress((onEvent) => verify(session, { ...options, label, onEvent }));
    printResult(found, { flags, pretty: renderVerification });
    return found.verified ? EXIT.passed : EXIT.failed;
  },

  jsonRefusal: { verified: false },
};
