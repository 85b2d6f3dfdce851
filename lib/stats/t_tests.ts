/**
 * The tests that use Student's t distribution: Welch's test and the test of a correlation. The
 * distribution's library is slow to load, so each function imports the part that it needs.
 */

import {
  deviationOf,
  type JointMoments,
  type Moments,
  offsetOf,
  scatterOf,
  trimmed,
} from "./moments.ts";

const ALPHA = 0.05;

export interface Welch {
  /** The first mean less the second. */
  difference: number;
  t: number;
  df: number;
  pValue: number;
  /** The ends of the 95% confidence interval of the difference. */
  low: number;
  high: number;
}

/**
 * Welch's two-sided test of a difference of means, which does not assume equal variances. Each sample
 * must have two values or more, and one of the samples must vary.
 */
export async function welchTest(first: Moments, second: Moments): Promise<Welch> {
  const difference = (first.origin - second.origin) + (offsetOf(first) - offsetOf(second));
  const error = Math.hypot(errorOf(first), errorOf(second));
  const weight = (sample: Moments) => (errorOf(sample) / error) ** 4 / (sample.n - 1);
  const [t, df] = [difference / error, 1 / (weight(first) + weight(second))];
  const margin = await criticalT(ALPHA, df) * error;
  return {
    difference: trimmed(difference, margin),
    t: trimmed(t),
    df: trimmed(df),
    pValue: trimmed(await twoSidedP(t, df)),
    low: trimmed(difference - margin, margin),
    high: trimmed(difference + margin, margin),
  };
}

/** The standard error of the mean. */
function errorOf(sample: Moments): number {
  return deviationOf(sample) / Math.sqrt(sample.n);
}

/** Pearson's coefficient, `trimmed`. Over ranks it is Spearman's. Both columns must vary. */
export function coefficientOf(joint: JointMoments): number {
  return trimmed(cosineOf(joint));
}

/** The two-sided p-value against a coefficient of zero, for three rows or more. */
export async function pValueOf(joint: JointMoments): Promise<number> {
  if (Math.abs(coefficientOf(joint)) === 1) return 0;
  const [r, df] = [cosineOf(joint), joint.x.n - 2];
  return trimmed(await twoSidedP(r * Math.sqrt(df / ((1 - r) * (1 + r))), df));
}

function cosineOf({ x, y, products }: JointMoments): number {
  const cosine = (products - x.sum * y.sum / x.n) / Math.sqrt(scatterOf(x) * scatterOf(y));
  return Math.min(Math.max(cosine, -1), 1);
}

/** The chance of a t at least this far from zero, on either side. `df` need not be whole. */
async function twoSidedP(t: number, df: number): Promise<number> {
  const { default: cdf } = await import("@stdlib/stats-base-dists-t-cdf");
  // From the lower tail: one minus the upper would lose a small chance altogether.
  return 2 * cdf(-Math.abs(t), df);
}

/** The t whose `twoSidedP` is `alpha`. */
async function criticalT(alpha: number, df: number): Promise<number> {
  const { default: quantile } = await import("@stdlib/stats-base-dists-t-quantile");
  return -quantile(alpha / 2, df);
}
