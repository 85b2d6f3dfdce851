/**
 * Tests and intervals for proportions: two conversion rates compared once, and observed shares
 * against expected ones. The special functions are slow to load, so import this file only where it
 * is needed.
 */

import erfc from "@stdlib/math-base-special-erfc";
import erfcinv from "@stdlib/math-base-special-erfcinv";
import gammainc from "@stdlib/math-base-special-gammainc";

export interface Arm {
  users: number;
  conversions: number;
}

/** Both arms have users. Of all the users, some converted and some did not. */
export interface Pair {
  variant: Arm;
  control: Arm;
}

export type Interval = [low: number, high: number];

/** The logarithm of a ratio that is larger than any two counts can give. */
const FARTHEST = 60;

export function rateOf({ users, conversions }: Arm): number {
  return conversions / users;
}

export function pooledRate({ variant, control }: Pair): number {
  return (variant.conversions + control.conversions) / (variant.users + control.users);
}

export function differenceOf(pair: Pair): number {
  return crossDifference(pair) / (pair.variant.users * pair.control.users);
}

/** The difference as a fraction of the control's rate. Infinite if that is zero. */
export function upliftOf(pair: Pair): number {
  return crossDifference(pair) / (pair.variant.users * pair.control.conversions);
}

/** In whole numbers, so that 110 against 100 is an uplift of exactly 0.1. */
function crossDifference({ variant, control }: Pair): number {
  return variant.conversions * control.users - control.conversions * variant.users;
}

/** Variant minus control, in pooled standard errors. */
export function pooledZ(pair: Pair): number {
  const rate = pooledRate(pair);
  const variance = rate * (1 - rate) * (1 / pair.variant.users + 1 / pair.control.users);
  return differenceOf(pair) / Math.sqrt(variance);
}

/**
 * How many standard errors the variant's rate lies above `ratio` times the control's: Koopman's
 * score statistic, which for a ratio of one is `pooledZ`.
 */
export function ratioZ({ variant, control }: Pair, ratio: number): number {
  // The likeliest control rate, given the ratio, is the lesser root of ax² − bx + c.
  const a = ratio * (variant.users + control.users);
  const b = ratio * (variant.users + control.conversions) + variant.conversions + control.users;
  const c = variant.conversions + control.conversions;
  const rate = 2 * c / (b + Math.sqrt(Math.max(0, b * b - 4 * a * c)));
  const variance = varianceOf(ratio * rate, variant) + ratio ** 2 * varianceOf(rate, control);
  return (rateOf(variant) - ratio * rateOf(control)) / Math.sqrt(variance);
}

/** Wald's interval, unpooled, cut to the differences that two rates can have. */
export function differenceInterval(pair: Pair, alpha: number): Interval {
  const { variant, control } = pair;
  const variance = varianceOf(rateOf(variant), variant) + varianceOf(rateOf(control), control);
  const margin = criticalZ(alpha) * Math.sqrt(variance);
  const difference = differenceOf(pair);
  return [Math.max(-1, difference - margin), Math.min(1, difference + margin)];
}

/**
 * The uplifts that `ratioZ` does not reject, so it leaves out zero just when the pooled test does.
 * It has no upper end if the control has no conversions.
 */
export function upliftInterval(pair: Pair, alpha: number): Interval {
  const upliftAt = (z: number) =>
    Math.expm1(bisect((log) => ratioZ(pair, Math.exp(log)) <= z, [-FARTHEST, FARTHEST]));
  const z = criticalZ(alpha);
  return [upliftAt(z), pair.control.conversions === 0 ? Infinity : upliftAt(-z)];
}

function varianceOf(rate: number, { users }: Arm): number {
  return Math.max(0, rate * (1 - rate)) / users;
}

/**
 * The p-value of Pearson's chi-squared test that users are split between the groups in proportion to
 * their weights. Weights are positive, and on any scale.
 */
export function sampleRatioP(groups: readonly { users: number; weight: number }[]): number {
  const allUsers = groups.reduce((sum, { users }) => sum + users, 0);
  const allWeight = groups.reduce((sum, { weight }) => sum + weight, 0);
  const chiSquared = groups.reduce((sum, { users, weight }) => {
    const expected = allUsers * (weight / allWeight);
    return sum + (users - expected) ** 2 / expected;
  }, 0);
  const [regularized, upper] = [true, true];
  return gammainc(chiSquared / 2, (groups.length - 1) / 2, regularized, upper);
}

/** The chance of a standard normal value at least as far from zero as `z`, accurate in the tails. */
export function twoSidedP(z: number): number {
  return erfc(Math.abs(z) / Math.SQRT2);
}

/** The positive z whose `twoSidedP` is `alpha`. */
export function criticalZ(alpha: number): number {
  return Math.SQRT2 * erfcinv(alpha);
}

/** Enough to narrow any range that we search down to a float's last digit. */
const HALVINGS = 64;

/** The least number in the range at which `holds` is true. It must stay true from there on. */
export function bisect(holds: (x: number) => boolean, [low, high]: [number, number]): number {
  for (let i = 0; i < HALVINGS; i++) {
    const middle = (low + high) / 2;
    if (holds(middle)) high = middle;
    else low = middle;
  }
  return high;
}
