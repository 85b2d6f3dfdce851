import { readProjectFlags } from "../flags.ts";
import { print, stdout } from "../output.ts";
import { EXIT, type Subcommand } from "../subcommand.ts";

export const grants: Subcommand = {
  name: "grants",
  summary: "print what a database server must grant for this config, without connecting to it",
  options: [],
  examples: ["grants > grants.sql"],

  async run(flags) {
    const { grants } = await import("../../workspace/grants.ts");
    print(stdout, await grants(readProjectFlags(flags)));
    return EXIT.passed;
  },
};
