/** What arithmetic does to a column's unit. The rules are the same in SQL and in a claim. */

import type { Measured } from "./value.ts";

/** A value that has a unit, a number that is written out, or undefined for anything else. */
export type Amount = Measured | number | undefined;

/** Factors that turn a fraction into points or back. Any other factor could make a new quantity. */
const CONVERSIONS = [0.01, 1, 100];

export function measuredIn({ unit, scale }: Measured): Measured | undefined {
  return unit && { unit, ...scale !== undefined && scale !== 1 && { scale } };
}

export function asMeasured(amount: Amount): Measured | undefined {
  return typeof amount === "object" ? amount : undefined;
}

/** The unit of values that are added, or are alternatives. A plain number takes the others' unit. */
export function sharedUnit(amounts: readonly Amount[]): Amount {
  const [first, ...others] = amounts.filter((amount) => typeof amount !== "number");
  if (amounts.length > 0 && amounts.every((amount) => typeof amount === "number")) return NaN;
  const isSame = (other?: Measured) => other?.unit === first?.unit && other?.scale === first?.scale;
  return others.every(isSame) ? first : undefined;
}

export function unitAfter(operator: string, operands: readonly Amount[]): Amount {
  if (operator === "+" || operator === "-") return sharedUnit(operands);
  const [left, right] = operands;
  if (operator === "*") return converted(left, right) ?? converted(right, left);
  if (operator === "/" && typeof right === "number") return converted(left, 1 / right);
}

function converted(amount: Amount, factor: Amount): Measured | undefined {
  if (typeof amount !== "object" || typeof factor !== "number") return;
  if (!CONVERSIONS.includes(factor)) return;
  return measuredIn({ ...amount, scale: Number(((amount.scale ?? 1) / factor).toPrecision(1)) });
}
