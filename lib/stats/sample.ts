/** Simple summaries of a sample: its size, mean, ranks and quartiles. */

import { Decimal, sum } from "../core/decimal.ts";

/**
 * A sample as its values and how often each occurs, which lets an engine summarize millions of rows.
 * The entries are in any order, and a value may have more than one.
 */
export type Tally<T = Decimal> = readonly { value: T; count: number }[];

export function sizeOf(tally: Tally<unknown>): number {
  return tally.reduce((size, { count }) => size + count, 0);
}

/** Undefined for an empty sample. */
export function meanOf(tally: Tally): Decimal | undefined {
  if (tally.length === 0) return;
  return sum(tally.map(({ value, count }) => value.times(count))).dividedBy(sizeOf(tally));
}

const QUARTERS = [0.25, 0.5, 0.75];

export function sorted(values: readonly number[]): number[] {
  return values.toSorted((a, b) => a - b);
}

/** Each value's rank, from 1. Equal values share the average of their ranks. */
export function averageRanks(values: readonly number[]): number[] {
  const spans = new Map<number, { first: number; last: number }>();
  for (const [i, value] of sorted(values).entries()) {
    spans.set(value, { first: spans.get(value)?.first ?? i + 1, last: i + 1 });
  }
  return values.map((value) => spans.get(value)!).map(({ first, last }) => (first + last) / 2);
}

/** The zero-based positions of the two values around each quartile, among `n` sorted values. */
export function quartilePlaces(n: number): number[] {
  return QUARTERS.flatMap((share) => [Math.floor((n - 1) * share), Math.ceil((n - 1) * share)]);
}

/** The three quartiles, interpolated linearly between the values at the `quartilePlaces`. */
export function quartilesOf(n: number, around: readonly number[]): number[] {
  return QUARTERS.map((share, i) => {
    const [below, above] = [around[2 * i]!, around[2 * i + 1]!];
    return new Decimal(above).minus(below).times((n - 1) * share % 1).plus(below).toNumber() + 0;
  });
}
