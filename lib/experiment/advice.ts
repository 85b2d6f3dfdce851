/** What to do about a verdict, and the warnings to show beside it. */

import type { StepRow } from "../core/result.ts";
import { counted, showCount } from "../core/wording.ts";
import type { Verdict } from "./verdict.ts";
import type { Timing } from "./steps.ts";

/** No warning is given for up to this share of the counted users or conversions. */
const HARMLESS_SHARE = 0.01;

export const ADVICE: Record<Verdict, (variant: string) => string> = {
  scale: (variant) => `Roll ${variant} out.`,
  rollback: (variant) => `Take ${variant} down.`,
  stop: (variant) => `End the test of ${variant}, and keep the control.`,
  continue: (variant) => `Keep testing ${variant}.`,
};

export const UNTIMED =
  "The time of each event was not read, so a conversion from before a user's exposure counts too.";

/** What belongs beside a verdict, from the rows of the steps `left_out` and `counts`. */
export function verdictWarnings(leftOut: StepRow, counts: StepRow[]): string[] {
  const found = (column: string) => Number(leftOut[column] ?? 0);
  const matters = (count: number, among: "users" | "conversions" = "conversions") =>
    count > HARMLESS_SHARE * counts.reduce((sum, variant) => sum + Number(variant[among]), 0);
  const crossed = found("users_in_several_variants");
  const converted = found("converted_in_several_variants");
  const unplaced = found("successes_never_exposed") + found("successes_with_no_time");
  const tied = found("converted_when_exposed");
  const canBias = "That can bias it: find out why before you act.";
  return [
    // If buyers of one variant go on to see another, leaving them out makes the other one win.
    (matters(crossed, "users") || matters(converted)) &&
    `The verdict leaves out ${counted(crossed, "user")} seen in more than one variant, ` +
      `of whom ${showCount(converted)} converted. ${canBias}`,
    !("successes_before_exposure" in leftOut) && UNTIMED,
    matters(unplaced) &&
    `The verdict leaves out ${counted(unplaced, "success event")} with no time, or with no ` +
      `exposure to follow. ${canBias}`,
    matters(tied) &&
    `The verdict counts ${counted(tied, "user")} whose success has the same time as their ` +
      "exposure, and so may have come before it.",
  ].filter((warning) => warning !== false);
}

export function timingText(timing: Timing | undefined): string {
  if (!timing) return "Time: none. Name its column with --time, if the table has one.";
  return `Time: ${timing.time.name}. Exposure: ${exposureText(timing)}.`;
}

function exposureText({ exposure }: Timing): string {
  if (exposure.kind === "column") return `the time in ${exposure.column.name}`;
  if (exposure.kind === "event") return `a user's first "${exposure.event}"`;
  const first = "a user's first other event that names a variant";
  return exposure.kind === "first_event" ? first : `${first} or, with none, their success`;
}
