/** What passes between `inFreshProcess` and its child. */

import { type Diagnostic, Failure, ProjectError } from "../core/diagnostic.ts";
import { problemsOf } from "../workspace/problems.ts";

export interface Request {
  module: string;
  action: string;
  input: unknown;
  /** Starts each line of the reply. A project's own code may write to standard output too. */
  mark: string;
}

/** Any number of events, and then an outcome. */
export type Reply = { kind: "event"; event: unknown } | Outcome;

export type Outcome =
  | { kind: "result"; result: unknown }
  | { kind: "failure"; problem: Diagnostic }
  | { kind: "refusal"; problems: readonly Diagnostic[] };

export function replyTo(error: unknown): Outcome {
  if (error instanceof ProjectError) return { kind: "refusal", problems: error.problems };
  return { kind: "failure", problem: problemsOf(error)[0]! };
}

/** Returns or throws what the action did. */
export function unwrap(outcome: Outcome): unknown {
  if (outcome.kind === "result") return outcome.result;
  throw outcome.kind === "refusal"
    ? new ProjectError(outcome.problems)
    : new Failure(outcome.problem);
}
