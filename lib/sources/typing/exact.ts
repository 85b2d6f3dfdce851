/** Numbers that keep every digit, and the bounds of a declared type. */

import { Decimal } from "../../core/decimal.ts";
import type { Value } from "../../core/value.ts";
import type { SqlType } from "../sql_type.ts";
import { significantDigits } from "./numbers.ts";

const LARGEST_EXPONENT = 400;

/** Undefined for an exponent that would take too many digits to write out. */
export function exactDecimal(plain: string): number | string | undefined {
  const number = new Decimal(plain);
  const isLost = number.isZero() && /^[^e]*[1-9]/i.test(plain);
  if (isLost || !(Math.abs(number.e) <= LARGEST_EXPONENT)) return;
  return number.isZero() ? 0 : exactNumber(number.toFixed());
}

/** From digits with no exponent: a number if its shortest form has the very same, or else a string. */
export function exactNumber(text: string): number | string {
  const plain = text.replace(/^(-?)\./, "$10.").replace(/\.0*$|(\.\d*[1-9])0+$/, "$1");
  const number = Number(plain);
  const isExact = Math.abs(number) <= Number.MAX_SAFE_INTEGER &&
    significantDigits(String(number)) === significantDigits(plain);
  return isExact ? number : plain;
}

/** A test of whether the type holds a value with no digit lost. */
export function fitsType(type: SqlType | undefined): (value: Value) => boolean {
  if (type?.kind === "smallint" || type?.kind === "int4") {
    const bound = type.kind === "smallint" ? 2 ** 15 : 2 ** 31;
    return (value) => Number(value) >= -bound && Number(value) < bound;
  }
  if (type?.kind === "real") return (value) => Number.isFinite(Math.fround(Number(value)));
  if (type?.kind !== "decimal" || !type.digits) return () => true;
  const { precision, scale } = type.digits;
  const form = new RegExp(`^-?(?:0|\\d{0,${precision - scale}})(?:\\.\\d{0,${scale}})?$`);
  return (value) => form.test(String(value)) || form.test(new Decimal(String(value)).toFixed());
}
