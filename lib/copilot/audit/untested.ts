/** Finds a difference that a draft claims and no step tests. It is judged from words, in English. */

import type { Session } from "../../session/session.ts";
import { mayAggregate } from "./aggregates.ts";

const TESTS = ["noise", "welch", "correlation", "experiment"];

/** Words that ask, or say, that a difference is more than chance. */
export const BEYOND_CHANCE =
  /\b(?:significant(?:ly)?|statistically|(?:by|to|just) chance|fluke|(?:just|only) noise|really (?:differ|higher|lower|better|worse)\w*|real (?:difference|change|drop|fall|rise))\b/i;

/** "Longer than the average" picks rows, and compares no groups. */
const COMPARISON =
  /\b(?:(?:higher|lower|longer|shorter|larger|smaller|bigger|greater|better|worse|faster|slower|more|less)\b[^.!?\n]*?\bthan\b(?! (?:the )?(?:overall )?average\b(?! (?:of|for|in)\b))|(?:higher|lower) (?!than)(?:\w+ )?(?:average|mean|rate)\b|(?:is|was|are|were) (?:higher|lower)\b(?! than))/i;

/** What a person must know before signing, if anything. */
export function untestedDifference(
  question: string,
  { steps, draft }: Session,
): string | undefined {
  if (steps.some((step) => step.kind === "check" && TESTS.includes(step.name))) return;
  const words = `${question}\n${draft?.document.text}`;
  if (BEYOND_CHANCE.test(words)) {
    return "The question or the draft speaks of chance, and no step tests for it.";
  }
  const averages = steps.some((step) =>
    step.kind === "query" && mayAggregate(step.proposed.template, ["avg"])
  );
  if (
    (averages || /\b(?:average|rate)s?\b/i.test(words)) &&
    COMPARISON.test(draft?.document.text ?? "")
  ) {
    return "The draft compares averages or rates, and no step tests the difference.";
  }
}
