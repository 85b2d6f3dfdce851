/**
 * Means and spreads from plain sums, which any engine can compute. A first pass picks a `Frame`:
 * an origin in the middle of the values, and a unit. The second pass adds up distances from that
 * origin, so that large, nearly equal values lose no precision and no square overflows.
 */

import { Decimal } from "../core/decimal.ts";

/** A value's distance in a frame is (value − origin) / unit. */
export interface Frame {
  origin: number;
  unit: number;
}

/** The sum of `n` distances, and that of their squares. */
export interface Moments extends Frame {
  n: number;
  sum: number;
  squares: number;
}

/** Two columns of the same rows, and the sum of the products of their distances. */
export interface JointMoments {
  x: Moments;
  y: Moments;
  products: number;
}

interface Extent {
  n: number;
  min: number;
  max: number;
  total: number;
}

const STEPS_IN_RANGE = 2 ** 10;
const DIGITS = 12;
const DIGITS_OF_SPREAD = 9;

/**
 * The unit is a power of two and the origin a multiple of it, so that measuring rounds nothing for
 * whole numbers, and the order in which `total` was added up hardly ever changes the frame.
 */
export function frameOf({ n, min, max, total }: Extent): Frame {
  if (n === 0 || min === max) return { origin: n === 0 ? 0 : min, unit: 1 };
  const unit = Math.max(2 ** Math.floor(Math.log2((max - min) / STEPS_IN_RANGE)), Number.MIN_VALUE);
  const middle = Math.min(Math.max(total / n, min), max);
  return { origin: Math.round(middle / unit) * unit, unit };
}

export function momentsOf(values: readonly number[]): Moments {
  const frame = frameOf({
    n: values.length,
    min: values.reduce((least, value) => Math.min(least, value), Infinity),
    max: values.reduce((most, value) => Math.max(most, value), -Infinity),
    total: added(values),
  });
  const distances = distancesIn(frame, values);
  const squares = added(distances.map((distance) => distance * distance));
  return { ...frame, n: values.length, sum: added(distances), squares };
}

export function jointMomentsOf(xs: readonly number[], ys: readonly number[]): JointMoments {
  const [x, y] = [momentsOf(xs), momentsOf(ys)];
  const across = distancesIn(y, ys);
  return { x, y, products: added(distancesIn(x, xs).map((along, i) => along * across[i]!)) };
}

/** The mean minus the origin. It is more precise than the mean itself when the origin is large. */
export function offsetOf({ n, sum, unit }: Moments): number {
  return sum / n * unit;
}

/** The sum of the squared distances from the mean, in the frame's units. Zero if all are equal. */
export function scatterOf({ n, sum, squares }: Moments): number {
  return Math.max(0, squares - sum * sum / n);
}

/** The sample standard deviation, of two values or more. */
export function deviationOf(moments: Moments): number {
  return Math.sqrt(scatterOf(moments) / (moments.n - 1)) * moments.unit;
}

/** The mean of one value or more, `trimmed`. */
export function meanIn(moments: Moments): number {
  const mean = moments.origin + offsetOf(moments);
  return moments.squares === 0 ? mean : trimmed(mean, deviationOf(moments));
}

/**
 * Without the last digits, which depend on the order in which an engine adds. Twelve are kept, and
 * more where that is needed to show nine of `spread`.
 */
export function trimmed(value: number, spread = value): number {
  if (value === 0) return 0;
  const number = new Decimal(value);
  const extra = Math.max(0, number.e - new Decimal(spread).e - (DIGITS - DIGITS_OF_SPREAD));
  return number.toSignificantDigits(DIGITS + extra).toNumber();
}

function distancesIn({ origin, unit }: Frame, values: readonly number[]): number[] {
  return values.map((value) => (value - origin) / unit);
}

function added(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0);
}
