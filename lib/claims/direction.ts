/** Checks a direction word against the way that the numbers moved. */

import type { Decimal } from "../core/decimal.ts";
import { type Direction, ordersIn } from "../prose/context/direction.ts";
import { type Ends, showNumber } from "./measure.ts";
import type { Numeral, Passage } from "../prose/scan.ts";

export type DirectionFinding =
  | { direction?: "checked" | "not_checked" }
  | { direction: "contradicted"; verdict: "mismatch"; message: string; hint: string };

export function checkDirection({ sense, word, negated }: Direction, ends: Ends): DirectionFinding {
  const agrees = sense === "up" ? ends.to.gt(ends.from) : ends.to.lt(ends.from);
  // "Did not rise 5%" is true of a fall, and says nothing of its size.
  if (negated && !agrees) return { direction: "not_checked" };
  if (!negated && agrees) return { direction: "checked" };
  const levels = `from ${showNumber(ends.from)} to ${showNumber(ends.to)}`;
  return {
    direction: "contradicted",
    verdict: "mismatch",
    message: `The draft ${negated ? "denies" : "says"} "${word}", but ${levels} is ${
      nameOf(ends.to.minus(ends.from))
    }`,
    hint: "Reword the sentence, or correct what its claims cite.",
  };
}

function nameOf(change: Decimal): string {
  if (change.isZero()) return "no change";
  return change.isNegative() ? "a fall" : "a rise";
}

// Checks the order of the two levels in "fell from A to B".

/**
 * A finding for both numerals of each pair. They are taken as written, since each has a claim of
 * its own. `cited` gives the values behind two that round to the same.
 */
export function checkLevels(
  passages: Passage[],
  cited: (numeral: Numeral) => Decimal | undefined,
): Map<Numeral, DirectionFinding> {
  const findings = new Map<Numeral, DirectionFinding>();
  for (const { direction, ...pair } of passages.flatMap(ordersIn)) {
    const written = [pair.from.quantity?.value, pair.to.quantity?.value] as const;
    const isTie = written[0] && written[1]?.eq(written[0]);
    const [from, to] = isTie ? [cited(pair.from), cited(pair.to)] : written;
    const finding: DirectionFinding = from && to
      ? checkDirection(direction, { from, to })
      : { direction: "not_checked" };
    for (const numeral of [pair.from, pair.to]) {
      if (findings.get(numeral)?.direction !== "contradicted") findings.set(numeral, finding);
    }
  }
  return findings;
}
