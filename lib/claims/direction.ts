/** Checks a direction word against the way that the numbers moved. */

import type { Decimal } from "../core/decimal.ts";
import {
  type Direction,
  isComparative,
  type Order,
  type Sense,
} from "../prose/context/direction.ts";
import { type Period, showPeriod, startOf } from "../prose/periods.ts";
import type { Numeral } from "../prose/scan.ts";
import type { Claim } from "./claim.ts";
import { type Ends, measure, showNumber } from "./measure.ts";
import type { PickRows } from "./rows.ts";
import { Unanswered } from "./unanswered.ts";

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

/** Which way the cells of a `direction` claim moved. Throws `Unanswered` if they did not. */
export function senseOfMovement(
  claim: Claim & { kind: "direction" },
  pick: PickRows,
): { sense: Sense; subject: string } {
  const { value, subject } = measure({ ...claim, kind: "change" }, pick);
  if (!value.isZero()) return { sense: value.isNegative() ? "down" : "up", subject };
  throw new Unanswered(`Neither a rise nor a fall: ${subject} is 0`, {
    hint: "Reword the sentence for this period.",
  });
}

function nameOf(change: Decimal): string {
  if (change.isZero()) return "no change";
  return change.isNegative() ? "a fall" : "a rise";
}

// Checks the order of the two levels in "fell from A to B".

/** What is known of the cell behind a numeral. */
interface Level {
  value?: Decimal;
  period?: Period;
}

/**
 * A finding for both numerals of each pair. They are taken as written, since each has a claim of
 * its own. `cited` gives the values behind two that round to the same, and their periods.
 */
export function checkLevels(
  orders: Order[],
  cited: (numeral: Numeral) => Level | undefined,
): Map<Numeral, DirectionFinding> {
  const findings = new Map<Numeral, DirectionFinding>();
  for (const order of orders) {
    const finding = checkOrder(order, [cited(order.from) ?? {}, cited(order.to) ?? {}]);
    for (const numeral of [order.from, order.to]) {
      if (findings.get(numeral)?.direction !== "contradicted") findings.set(numeral, finding);
    }
  }
  return findings;
}

function checkOrder(
  { direction, ...pair }: Order,
  [first, second]: [Level, Level],
): DirectionFinding {
  const written = [pair.from.quantity?.value, pair.to.quantity?.value] as const;
  const isTie = written[0] && written[1]?.eq(written[0]);
  const [from, to] = isTie ? [first.value, second.value] : written;
  const finding: DirectionFinding = from && to
    ? checkDirection(direction, { from, to })
    : { direction: "not_checked" };
  if (finding.direction === "contradicted" || isComparative(direction)) return finding;
  if (
    first.period?.year === undefined || second.period?.year === undefined ||
    startOf(first.period) <= startOf(second.period)
  ) return finding;
  return {
    direction: "contradicted",
    verdict: "mismatch",
    message: `The draft runs backwards in time, from ${showPeriod(first.period)} to ${
      showPeriod(second.period)
    }`,
    hint: 'Put the earlier figure after "from", and say which way it really went.',
  };
}
