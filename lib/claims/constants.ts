/** Finds the numbers typed into a claim's arithmetic that no data backs: the 1.1 of `revenue * 1.1`. */

import { tokensOfName } from "../prose/terms.ts";
import { type Claim, type Reference, selectionsOf } from "./claim.ts";
import type { Expression, Operator, Term } from "./expression.ts";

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

interface Allowed {
  /** Divisors, which must be exact. */
  counts: number[];
  /** Factors that may be rounded. */
  conversions: number[];
  exponents: number[];
}

/** Each as a number in its shortest form. Conversions of a unit, and counts of inputs, are none. */
export function assumedNumbers(claim: Claim): string[] {
  const references = selectionsOf(claim).flatMap(({ selection }) =>
    "expr" in selection ? selection as Reference : []
  );
  const expressions = references.map(({ expr }) => expr);
  if (claim.kind === "formula") expressions.push(claim.expr);
  if (expressions.every(({ term }) => "name" in term)) return [];
  const words = expressions.flatMap(({ names }) => names).flatMap(({ name }) => tokensOfName(name));
  const conversions = CONVERSIONS.filter(({ units }) => words.some(({ word }) => units.test(word)))
    .flatMap(({ factors }) => factors);
  const exponents = exponentsFor(references);
  const days = references.flatMap(({ where }) => Object.values(where)).flatMap(daysIn);
  const assumedIn = ({ term }: Expression) =>
    unexplained(term, { counts: [...days, ...sizesOfSums(term)], conversions, exponents });
  return [...new Set(expressions.flatMap(assumedIn).map((n) => String(+n.toPrecision(12))))];
}

function unexplained(term: Term, allowed: Allowed): number[] {
  if (!("operator" in term)) return [];
  return [term.left, term.right].flatMap((operand, side) => {
    const value = constantOf(operand);
    if (value === undefined) return unexplained(operand, allowed);
    return isExplained(value, { ...allowed, operator: term.operator, side }) ? [] : [value];
  });
}

/** `side` is 0 on the left of the operator. */
function isExplained(
  value: number,
  { operator, side, counts, conversions, exponents }: Allowed & {
    operator: Operator;
    side: number;
  },
): boolean {
  const near = (known: number, share = 1e-12) => Math.abs(Math.abs(value) / known - 1) <= share;
  switch (operator) {
    case "+":
      return value === 0 || value === 1;
    case "-":
      return value === 0 || value === 1 || value === 100;
    case "^":
      return side === 1 && exponents.some((known) => near(known));
    default: {
      const isMultiplier = operator === "*" || side === 0;
      // A sum is divided by its count, and never multiplied.
      const isCount = (known: number) => near(isMultiplier ? 1 / known : known);
      return SCALES.some((known) => near(known) || near(1 / known)) || counts.some(isCount) ||
        conversions.some((known) => near(known, ROUNDING) || near(1 / known, ROUNDING));
    }
  }
}

/** Undefined if it names anything. Parts are put together first, so `1 + 1 / 100` is 1.01. */
function constantOf(term: Term): number | undefined {
  if ("number" in term) return Number(term.number);
  if ("name" in term) return;
  const right = constantOf(term.right);
  const left = right === undefined ? undefined : constantOf(term.left);
  if (left === undefined || right === undefined) return;
  return {
    "+": left + right,
    "-": left - right,
    "*": left * right,
    "/": left / right,
    "^": left ** right,
  }[term.operator];
}

/** The length of the month that a `where` picks, for a rate per day. */
function daysIn(value: unknown): number[] {
  const [, year, month] = /^(\d{4})-(\d\d)(?:-01)?$/.exec(String(value)) ?? [];
  return month ? [new Date(Date.UTC(Number(year), Number(month), 0)).getUTCDate()] : [];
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
  const gaps = Object.keys(first?.where ?? {}).flatMap((key) => {
    const [from, to] = [first, second].map((one) => periodOf(one?.where[key]));
    if (third || !from || !to || from.perYear !== to.perYear) return [];
    const gap = Math.abs(to.index - from.index);
    return gap === 0 ? [] : [gap, gap / from.perYear];
  });
  return gaps.length > 0 ? [1, 2, ...gaps.map((gap) => 1 / gap)] : [1, 2, 0.5];
}

/** A whole number such as a year, a quarter, or an ISO month or date, counted in its own steps. */
function periodOf(value: unknown): { index: number; perYear: number } | undefined {
  const [, year, quarter, month] = /^(?:FY ?)?(\d+)(?:[- ]?Q([1-4])|-(\d\d)(?:-\d\d)?)?$/
    .exec(String(value)) ?? [];
  if (year === undefined) return;
  const perYear = month ? 12 : quarter ? 4 : 1;
  return { index: Number(year) * perYear + Number(month ?? quarter ?? 0), perYear };
}
