/** What a numeral says, and how to write another value in its manner. */

import { Decimal } from "../core/decimal.ts";
import { readDigits, readDuration, writeDigits } from "./reading/digits.ts";
import { inPlainDigits } from "./reading/mixed.ts";
import { notationOf } from "./reading/notation.ts";
import { writeWords } from "./reading/spelling.ts";
import type { Quantity } from "./reading/affixes.ts";
import { readWordsAt } from "./reading/words.ts";

export type { Quantity };

/** A quotient is cut at 64 digits, which can leave a true tie a hair outside the tolerance. */
const RESIDUE = new Decimal("1e-30");

/** Reads the whole of `text` as one number, or not at all: `21,4` has no reading without a locale. */
export function readQuantity(
  text: string,
  { locale }: { locale?: string } = {},
): Quantity | undefined {
  const notation = notationOf(locale);
  if (/\d/.test(text)) {
    return readDigits(text, notation) ?? readDuration(text, notation) ??
      readDigits(inPlainDigits(text, notation), notation);
  }
  const read = /^\p{L}/u.test(text) ? readWordsAt(text, { start: 0, notation }) : undefined;
  return read?.end === text.length ? read.quantity : undefined;
}

/** Whether `actual` may be written as this quantity. Either way of rounding a tie is right. */
export function isWithinRounding({ value, tolerance }: Quantity, actual: Decimal): boolean {
  return actual.minus(value).abs().minus(tolerance).lte(tolerance.times(RESIDUE));
}

/**
 * Writes `actual` with the precision, separators, sign, currency, scale and unit of a quantity.
 * Digits stand in where words cannot say it, and a share that no simple fraction fits becomes a
 * percentage: 0.44 in the manner of "a third" is "44.0%".
 */
export function writeLike(quantity: Quantity, actual: Decimal): string {
  if (quantity.form === "digits") return writeDigits(actual, quantity.style);
  return writeWords(actual, quantity);
}
