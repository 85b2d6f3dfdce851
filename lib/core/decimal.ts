/** Decimal arithmetic, so that 21.35 is a tie and 0.1 + 0.2 is 0.3. */

import { Decimal as Library } from "decimal.js";
import { type ColumnType, isNumeric, type Value } from "./value.ts";

export const Decimal = Library.clone({ precision: 64 });
export type Decimal = Library;

/** A cell's number, taking a float in its shortest form. NULL, text and infinity have none. */
export function decimalOf(value: Value, type: ColumnType): Decimal | undefined {
  if (typeof value !== "number" && !(typeof value === "string" && isNumeric(type))) return;
  return Number.isFinite(Number(value)) ? new Decimal(value) : undefined;
}

export function sum(values: readonly Decimal[]): Decimal {
  return values.reduce((total, value) => total.plus(value), new Decimal(0));
}

/** A computed number as a cell: a whole number past 2^53 stays exact, as a string. */
export function toValue(number: Decimal): number | string {
  const float = number.toNumber();
  return number.isInteger() && !Number.isSafeInteger(float) ? number.toFixed() : float + 0;
}

/**
 * Like `toValue`, for a number computed from exact ones: it is a string if a float would change it.
 * One with more than a decimal's 38 digits, such as a quotient, is not exact and stays a float.
 */
export function toExactValue(number: Decimal): number | string {
  const isKept = number.eq(number.toNumber()) || number.precision() > 38;
  return isKept ? toValue(number) : number.toFixed();
}
