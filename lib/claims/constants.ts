/**
 * Finds the numbers in a claim's arithmetic that no data backs: the 1.1 of `revenue * 1.1`. It goes by
 * the net effect, so `revenue + revenue * 100 / 1000` has that 1.1 too.
 */

import { offsetOf, shifted } from "../prose/calendar.ts";
import { grainOf, type Period, readPeriod, startOf } from "../prose/periods.ts";
import { tokensOfName } from "../prose/terms.ts";
import { operandsOf, type Product, simplified, type Sum } from "./algebra.ts";
import { type Claim, type Reference, referencesOf } from "./claim.ts";
import type { Term } from "./expression.ts";
import { currencyAmong } from "./wording/currencies.ts";

/** Percent, per mille, basis points, per 100,000, the scales of money, and bytes. */
const SCALES = [1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e9, 1e12, 2 ** 10, 2 ** 20, 2 ** 30, 2 ** 40];

/** These convert only a column that is named for the unit: `revenue * 12` is a forecast. */
const CONVERSIONS = [
  {
    units: /^(?:ms|s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|days?|weeks?|duration|time)$/,
    factors: [60, 3600, 6e4, 3.6e6, 24, 1440, 86400, 8.64e7, 7, 168],
  },
  { units: /^(?:days?|weeks?|months?|quarters?|years?|age)$/, factors: [12, 52, 365, 365.25] },
  {
    units: /^(?:km|kph|mph|mi|miles?|m|metres?|meters?|ft|feet|cm|inch(?:es)?|distance)$/,
    factors: [1.609344, 1609.344, 0.3048, 2.54, 12, 5280],
  },
  { units: /^(?:kg|lbs?|pounds?|g|grams?|oz|weight)$/, factors: [2.20462, 28.3495, 16] },
  { units: /^(?:litres?|liters?|gal|gallons?)$/, factors: [3.78541, 4.54609] },
  { units: /^(?:bits?|bytes?)$/, factors: [8] },
];

/** A factor may be rounded by this share of itself, as 1.609 is. */
const ROUNDING = 5e-4;

/** In a column's name, these say that it is kept at a scale. */
const SCALED =
  /^(?:k|m|mm|mn|b|bn|000s?|thousands?|millions?|billions?|[kmgt]i?b|[kmg]wh?|tonnes?|tons?)$/;
/** These say that it is one thing relative to another. */
const RELATIVE =
  /^(?:%|pct|percent(?:age)?|share|rate|ratio|proportion|fraction|margin|index|growth|change|lift|factor|multiple|per|p|prob(?:ability)?)$/;

interface Allowed {
  /** Divisors, which must be exact. */
  counts: number[];
  /** Factors that may be rounded. */
  conversions: number[];
  /** It is part of a product or a quotient. */
  isInner?: boolean;
}

/** Each as a number in its shortest form. Conversions of a unit, and counts of inputs, are none. */
export function assumedNumbers(claim: Claim): string[] {
  const references = referencesOf(claim);
  const expressions = references.map(({ expr }) => expr);
  if (claim.kind === "formula") expressions.push(claim.expr);
  if (expressions.every(({ term }) => "name" in term)) return [];
  const words = expressions.flatMap(({ names }) => names).flatMap(({ name }) => tokensOfName(name));
  const conversions = CONVERSIONS.filter(({ units }) => words.some(({ word }) => units.test(word)))
    .flatMap(({ factors }) => factors);
  const days = references.flatMap(({ where }) => Object.values(where)).flatMap(daysIn);
  const counts = [...new Set([...days, ...expressions.flatMap(({ term }) => sizesOfSums(term))])];
  const { sums, exponents } = simplified(claim);
  const roots = exponentsFor(references);
  const assumed = [
    ...sums.flatMap((sum) => unexplained(sum, { counts, conversions })),
    ...exponents.filter((exponent) => !roots.some((known) => isNear(exponent, known))),
  ];
  return [...new Set(assumed.map((n) => String(+n.toPrecision(12))))];
}

function isNear(value: number, known: number, share = 1e-12): boolean {
  return Math.abs(Math.abs(value) / known - 1) <= share;
}

function unexplained(sum: Sum, allowed: Allowed): number[] {
  return sum.flatMap((product) => {
    const { factor, powers } = product;
    const isExplained = powers.size === 0
      ? isPlainOffset(factor, { ...allowed, others: sum.filter((other) => other !== product) })
      : isPlainFactor(product, allowed);
    const inner = [...powers.values()].flatMap(({ base }) =>
      Array.isArray(base) ? unexplained(base, { ...allowed, isInner: true }) : []
    );
    return isExplained ? inner : [Math.abs(factor), ...inner];
  });
}

function isNamed(product: Product, pattern: RegExp): boolean {
  return operandsOf([product]).some(({ name }) =>
    tokensOfName(name).some(({ word }) => pattern.test(word))
  );
}

const isQuotient = (product: Product) => operandsOf([product]).some(({ divides }) => divides);

/** 1 or 100 beside what is relative, as in `b / a - 1`, or as the whole that a part is taken from. */
function isPlainOffset(offset: number, { others, isInner }: Allowed & { others: Sum }): boolean {
  // The last is the 1 of `10000 * (b / a - 1)`.
  if (![1, 100, Math.abs(others[0]?.factor ?? 1)].some((whole) => isNear(offset, whole))) {
    return false;
  }
  return others.length > 0 && others.every((other) => {
    if (isQuotient(other) || isNamed(other, RELATIVE)) return true;
    // As in a variance's `n - 1`.
    if (isInner && isNear(offset, 1) && !isMoney(other)) return true;
    // From the first day to the last, both count.
    if (offset === 1 && others.length === 2 && others[0]!.factor === -others[1]!.factor) {
      return isNamed(other, CONVERSIONS[1]!.units);
    }
    return offset > 0 && other.factor < 0 && !isMoney(other);
  });
}

function isMoney(product: Product): boolean {
  return operandsOf([product]).some(({ name }) => currencyAmong(name));
}

/** A scale, with up to two counts and a conversion. */
function isPlainFactor(product: Product, { counts, conversions }: Allowed): boolean {
  const inverses = (factors: number[]) => factors.map((factor) => 1 / factor);
  // A sum is divided by its count. Only as a divisor does a mean bring its count above the line.
  const counted = [1, ...inverses(counts), ...isQuotient(product) ? counts : []];
  const converted = [1, ...conversions, ...inverses(conversions)];
  const scales = [...SCALES.filter((scale) => mayScaleUp(product, scale)), ...inverses(SCALES)];
  return counted.some((first, i) =>
    counted.some((second, j) =>
      (j === 0 || isQuotient(product) && i !== j) &&
      converted.some((conversion) =>
        scales.some((scale) =>
          isNear(
            product.factor,
            first * second * conversion * scale,
            conversion === 1 ? undefined : ROUNDING,
          )
        )
      )
    )
  );
}

/** Times 100 makes a percentage of anything but money. For more, a column's name must give a reason. */
function mayScaleUp(product: Product, scale: number): boolean {
  if (isQuotient(product)) return true;
  const reasons = [SCALED, RELATIVE, ...CONVERSIONS.map(({ units }) => units)];
  return reasons.some((pattern) => isNamed(product, pattern)) || scale === 100 && !isMoney(product);
}

/** The length of the month that a `where` picks, for a rate per day. */
function daysIn(value: unknown): number[] {
  const { year, month, day = 1 } = readPeriod(String(value)) ?? {};
  if (!year || !month || day !== 1) return [];
  return [startOf(shifted({ year, month }, { offset: 1 })) - startOf({ year, month })];
}

/** How many values each sum adds up: 3 for `(a + b + c) / 3`. */
function sizesOfSums(term: Term): number[] {
  if (!("operator" in term)) return [];
  const addends = (part: Term): Term[] =>
    "operator" in part && part.operator === "+" ? [part.left, part.right].flatMap(addends) : [part];
  if (term.operator !== "+") return [term.left, term.right].flatMap(sizesOfSums);
  return [addends(term).length, ...addends(term).flatMap(sizesOfSums)];
}

/**
 * A growth rate takes the root of the periods between its two inputs, so a wrong count of them is an
 * assumption too. Other arithmetic may take squares and square roots.
 */
function exponentsFor([first, second, third]: Reference[]): number[] {
  const gaps = Object.keys(third ? {} : first?.where ?? {})
    .flatMap((key) => gapsBetween(first?.where[key], second?.where[key]))
    .map(Math.abs).filter((gap) => gap > 0);
  return gaps.length > 0 ? [1, 2, ...gaps.map((gap) => 1 / gap)] : [1, 2, 0.5];
}

const PER_YEAR = { day: 365, week: 52, month: 12, quarter: 4, half: 2, year: 1 };

/** In their own steps and in years. Dates count in months, and whole numbers as they are. */
function gapsBetween(...ends: [unknown, unknown]): number[] {
  if (ends.every((end) => /^\d+$/.test(String(end)))) return [Number(ends[1]) - Number(ends[0])];
  const [from, to] = ends.map((end): Period | undefined => {
    const period = readPeriod(String(end));
    return period?.day ? shifted(period, { offset: 0, unit: "month" }) : period;
  });
  if (!from?.year || !to?.year || grainOf(from) !== grainOf(to)) return [];
  const gap = offsetOf(to, from);
  return gap === undefined ? [] : [gap, gap / PER_YEAR[grainOf(to)!]];
}
