/** Splits the change between two periods into parts that add up to it. */

import { Decimal, sum } from "../core/decimal.ts";

export interface Periods<T = Decimal> {
  from: T;
  to: T;
}

interface ChangeParts {
  /** The change in exposure, at the later period's rate. */
  exposure: Decimal;
  /** Each segment's change in rate, across the earlier period's exposure. */
  segments: Decimal[];
  total: Decimal;
}

/** A float gives back any decimal of this many digits unchanged. */
const DIGITS = 15;

/** Both exposures must be above zero. The parts add up to `total` as floats write them. */
export function splitChange(segments: Periods[], exposure: Periods): ChangeParts {
  const atEarlierExposure = (value: Decimal) => value.times(exposure.from).dividedBy(exposure.to);
  const { from, to } = totalOf(segments);
  const { parts: [ofExposure, ...ofSegments], total } = roundedTogether([
    to.minus(atEarlierExposure(to)),
    ...segments.map((one) => atEarlierExposure(one.to).minus(one.from)),
  ], to.minus(from));
  return { exposure: ofExposure!, segments: ofSegments, total };
}

export function totalOf(segments: Periods[]): Periods {
  return { from: sum(segments.map(({ from }) => from)), to: sum(segments.map(({ to }) => to)) };
}

/** The rounding error goes to the largest part that was rounded, so an exact part stays exact. */
function roundedTogether(exact: Decimal[], exactTotal: Decimal) {
  const largest = exact.reduce((most, part) => Decimal.max(most, part.abs()), exactTotal.abs());
  const places = Math.max(0, DIGITS - 1 - largest.e);
  const total = exactTotal.toDecimalPlaces(places);
  const parts = exact.map((part) => part.toDecimalPlaces(places));
  const [largestRounded] = [...parts.keys()].filter((i) => !parts[i]!.eq(exact[i]!))
    .sort((a, b) => exact[b]!.abs().comparedTo(exact[a]!.abs()));
  if (largestRounded !== undefined) {
    parts[largestRounded] = parts[largestRounded]!.plus(total.minus(sum(parts)));
  }
  return { parts, total };
}
