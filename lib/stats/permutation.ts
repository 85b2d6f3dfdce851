/**
 * The two-sided permutation test of a difference of means.
 *
 * The test is first restated in integers (`splitsOf`). Once the size of one group is fixed, its sum
 * decides the difference of means, so a split is extreme when that sum is outside two limits. Two
 * methods count the extreme splits exactly (`shareBySums`, `shareByHalves`), and each returns
 * undefined if it would take more than a second or so. Then the share is estimated from random
 * splits (`shareBySample`).
 */

import type { Decimal } from "../core/decimal.ts";
import { costOfDraw, drawMarked } from "./hypergeometric.ts";
import { seededRandom } from "./random.ts";
import { sizeOf, type Tally } from "./sample.ts";

interface Permutation {
  pValue: number;
  method: "exact" | "sampled";
}

/**
 * Of all ways to split the rows into groups of these two sizes, the share whose means are at least
 * as far apart as these. Both samples must have rows. The order of rows and groups has no effect.
 */
export function permutationTest(first: Tally, second: Tally): Permutation {
  const splits = splitsOf(first, second);
  if (!splits) return { pValue: 1, method: "exact" };
  const exact = shareBySums(splits) ?? shareByHalves(splits);
  if (exact !== undefined) return { pValue: exact, method: "exact" };
  return { pValue: shareBySample(splits), method: "sampled" };
}

interface Splits {
  /** Both groups together: distinct values, ascending from zero. */
  pool: Tally<bigint>;
  /** How many rows a split picks for the smaller group. */
  picks: number;
  /** A split is extreme if the picked rows add up to at most `low`, or at least `high`. */
  low: bigint;
  high: bigint;
}

/** The splits of two samples that have rows. Undefined if the means are equal: all are extreme. */
export function splitsOf(first: Tally, second: Tally): Splits | undefined {
  const [smaller, larger] = sizeOf(first) <= sizeOf(second) ? [first, second] : [second, first];
  const { integers, noise } = inSmallestUnits([...smaller, ...larger]);
  const picks = sizeOf(smaller);
  const [n, k] = [BigInt(sizeOf(integers)), BigInt(picks)];

  // The difference of means is n × sum − k × total, over a constant.
  const centre = k * sumOf(integers);
  const observed = abs(n * sumOf(integers.slice(0, smaller.length)) - centre);
  const distance = observed - n * k * noise;
  if (distance <= 0n) return;
  return {
    pool: merged(integers),
    picks,
    low: centre < distance ? -1n : (centre - distance) / n,
    high: (centre + distance + n - 1n) / n,
  };
}

function sumOf(tally: Tally<bigint>): bigint {
  return tally.reduce((sum, { value, count }) => sum + value * BigInt(count), 0n);
}

function ascending(a: bigint, b: bigint): number {
  return Number(a > b) - Number(a < b);
}

/** A float has 53 bits, and arithmetic spoils the last few. */
const RELIABLE_BITS = 50n;

/**
 * Shifts and scales the values, which changes no split's rank, to the smallest integers from zero.
 * `noise` is how far a float may be off in those units, so that 1/3 + 2/3 still ties with 1. It is
 * zero for whole numbers and short decimals.
 */
function inSmallestUnits(tally: Tally): { integers: Tally<bigint>; noise: bigint } {
  const cleaned = tally.map(({ value, count }) => ({ value: withoutNoise(value), count }));
  const places = cleaned.reduce((most, { value }) => Math.max(most, value.decimalPlaces()), 0);
  const scaled = cleaned.map(({ value, count }) => ({
    value: BigInt(value.toFixed(places).replace(".", "")),
    count,
  }));
  const values = scaled.map(({ value }) => value).sort(ascending);
  const [least = 0n, most = 0n] = [values[0], values.at(-1)];
  const unit = values.reduce((divisor, value) => gcd(divisor, value - least), 0n) || 1n;
  const largest = most > -least ? most : -least;
  return {
    integers: scaled.map(({ value, count }) => ({ value: (value - least) / unit, count })),
    noise: places === 0 ? 0n : (largest >> RELIABLE_BITS) / unit,
  };
}

/** Takes 1234.5600000000002, as a sum of prices comes out, for the 1234.56 that it stands for. */
function withoutNoise(value: Decimal): Decimal {
  const rounded = value.toSignificantDigits(15);
  return !value.isInteger() && rounded.precision(true) <= 12 ? rounded : value;
}

function merged(tally: Tally<bigint>): Tally<bigint> {
  const counts = new Map<bigint, number>();
  for (const { value, count } of tally) counts.set(value, (counts.get(value) ?? 0) + count);
  return Array.from(counts, ([value, count]) => ({ value, count }))
    .sort((a, b) => ascending(a.value, b.value));
}

function gcd(a: bigint, b: bigint): bigint {
  while (b > 0n) [a, b] = [b, a % b];
  return a;
}

function abs(value: bigint): bigint {
  return value < 0n ? -value : value;
}

const MOST_PASSES = 2_000_000;
const MOST_ADDITIONS = 600_000_000;
const MOST_COUNTERS = 20_000_000;
const MOST_SUBSETS = 2 ** 18;

/**
 * Counts the ways to reach each sum, taking in one row at a time. The work grows with the range of
 * the values, not with the number of splits. Counts past 2^53 are rounded as any float is.
 */
export function shareBySums({ pool, picks, low, high }: Splits): number | undefined {
  const rows = sizeOf(pool);
  const all = choose(rows, picks);
  if (rows * picks > MOST_PASSES || !Number.isFinite(2 * all)) return;
  if (sumOf(pool) > Number.MAX_SAFE_INTEGER) return;

  const values = pool.flatMap(({ value, count }) => Array<number>(count).fill(Number(value)));
  const running = [0];
  for (const value of values) running.push(running.at(-1)! + value);
  /** The values ascend, so the least sum of `size` of them is that of the first ones. */
  const least = (size: number) => running[size]!;
  /** How many sums lie within reach of `size` of the first `seen` values. */
  const width = (size: number, seen: number) =>
    running[seen]! - running[seen - size]! - least(size) + 1;
  /** Each subset size that a row can extend and that can still grow to `picks`, largest first. */
  function* passes() {
    for (let seen = 0; seen < rows; seen++) {
      const fewest = Math.max(0, picks - (rows - seen));
      for (let size = Math.min(seen, picks - 1); size >= fewest; size--) yield { size, seen };
    }
  }

  const widths = Array.from({ length: picks + 1 }, (_, size) => width(size, rows - picks + size));
  if (widths.reduce((a, b) => a + b) > MOST_COUNTERS) return;
  const additions = passes().reduce((sum, { size, seen }) => sum + width(size, seen), 0);
  if (additions > MOST_ADDITIONS) return;

  // ways[size][sum - least(size)] is how many subsets of that size have that sum.
  const ways = widths.map((length) => new Float64Array(length));
  ways[0]![0] = 1;
  for (const { size, seen } of passes()) {
    const shift = values[seen]! - values[size]!;
    addTo(ways[size + 1]!.subarray(shift), ways[size]!.subarray(0, width(size, seen)));
  }
  const [lowest, highest] = [Number(low) - least(picks), Number(high) - least(picks)];
  let [extreme, ordinary] = [0, 0];
  ways[picks]!.forEach((count, sum) => {
    if (sum <= lowest || sum >= highest) extreme += count;
    else ordinary += count;
  });
  return extreme / (extreme + ordinary);
}

/**
 * Lists the sums of the subsets of each half of the rows, and counts the pairs that are extreme
 * together. The work is about the square root of the number of splits, whatever the values.
 */
export function shareByHalves({ pool, picks, low, high }: Splits): number | undefined {
  const half = Math.ceil(sizeOf(pool) / 2);
  let subsets = 0;
  for (let size = 0; size <= picks; size++) {
    subsets += choose(half, size);
    if (Math.round(subsets) > MOST_SUBSETS) return;
  }

  const values = pool.flatMap(({ value, count }) => Array<bigint>(count).fill(value));
  const left = subsetSums(values.slice(0, half), picks);
  const right = subsetSums(values.slice(half), picks);
  let [all, ordinary] = [0, 0];
  for (const [size, sums] of left.entries()) {
    const halves = [sums, right[picks - size]!] as const;
    all += halves[0].length * halves[1].length;
    ordinary += pairsUpTo(high - 1n, halves) - pairsUpTo(low, halves);
  }
  return (all - ordinary) / all;
}

function addTo(target: Float64Array, source: Float64Array): void {
  for (let i = 0; i < source.length; i++) target[i]! += source[i]!;
}

/** For each size up to `most`, the sums of all subsets of that size, ascending. */
function subsetSums(values: bigint[], most: number): bigint[][] {
  const sums = Array.from({ length: most + 1 }, (_, size) => size === 0 ? [0n] : []);
  for (const value of values) {
    for (let size = most; size > 0; size--) {
      for (const sum of sums[size - 1]!) sums[size]!.push(sum + value);
    }
  }
  return sums.map((ofOneSize) => ofOneSize.sort(ascending));
}

/** How many pairs, one from each ascending list, add up to at most `limit`. */
function pairsUpTo(limit: bigint, [left, right]: readonly [bigint[], bigint[]]): number {
  let pairs = 0;
  let fitting = right.length;
  for (const sum of left) {
    while (fitting > 0 && sum + right[fitting - 1]! > limit) fitting--;
    pairs += fitting;
  }
  return pairs;
}

/** The binomial coefficient as a float, which may be infinite. */
function choose(n: number, k: number): number {
  let ways = 1;
  for (let i = 1; i <= k && ways < Infinity; i++) ways *= (n - k + i) / i;
  return ways;
}

const SEED = 1;
const MOST_SPLITS = 100_000;
const FEWEST_SPLITS = 1_000;
/** About a second's work, in the units of `costOfDraw`. */
const BUDGET = 60_000_000;

/**
 * The observed split counts as one of the sample, so the share is never zero. A split is drawn
 * value by value, not row by row, so millions of rows with few distinct values are quick.
 */
export function shareBySample(splits: Splits): number {
  const { pool, low, high } = inSafeIntegers(splits);
  const cost = pool.reduce((sum, { count }) => sum + costOfDraw(count), 0);
  const size = Math.max(FEWEST_SPLITS, Math.min(MOST_SPLITS, Math.floor(BUDGET / cost)));
  const random = seededRandom(SEED);
  const allRows = sizeOf(pool);

  let extreme = 1;
  for (let drawn = 1; drawn < size; drawn++) {
    let rows = allRows;
    let picks = splits.picks;
    let sum = 0;
    for (const { value, count } of pool) {
      const found = drawMarked({ rows, marked: count, picks }, random);
      sum += found * value;
      picks -= found;
      rows -= count;
    }
    if (sum <= low || sum >= high) extreme++;
  }
  return extreme / size;
}

/** Drops low bits until every sum fits a float, and moves the limits so that no tie is lost. */
function inSafeIntegers({ pool, picks, low, high }: Splits) {
  const dropped = BigInt(Math.max(0, sumOf(pool).toString(2).length - 52));
  return {
    pool: pool.map(({ value, count }) => ({ value: Number(value >> dropped), count })),
    low: Number(low >> dropped),
    high: Number(high >> dropped) - (dropped > 0n ? picks : 0),
  };
}
