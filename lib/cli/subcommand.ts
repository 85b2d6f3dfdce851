import type { Argument, Option } from "commander";
import type { Diagnostic } from "../core/diagnostic.ts";
import type { ProjectFlags } from "./flags.ts";

export const EXIT = { passed: 0, failed: 1, refused: 2 } as const;
export type ExitCode = typeof EXIT[keyof typeof EXIT];

/** One command. Its file is loaded at every start, so `run` imports what is heavy. */
export interface Subcommand<Flags extends ProjectFlags = ProjectFlags> {
  name: string;
  summary: string;
  arguments?: Argument[];
  /** Its own options. Those of `ProjectFlags` are added. */
  options: Option[];
  examples: string[];
  /** Throws a `ProjectError` if the project or a flag is wrong. */
  run(flags: Flags, context: { args: string[] }): Promise<ExitCode>;
  /** Before exit 2, writes the problems in the requested machine format. A flag may be invalid. */
  reportProblems?(flags: Flags, problems: readonly Diagnostic[]): Promise<void> | void;
}
