/** Numbers as programs and spreadsheets write them: `-1234.5`, `1.234,5`, `($1,234.50)`, `1e-3`, `9%`. */

import type { ColumnType, Value } from "../../core/value.ts";
import type { Family, Spelling } from "./spelling.ts";
import { Decimal } from "../../core/decimal.ts";
import type { SqlType } from "../sql_type.ts";

/** The most significant digits that a program prints for a 64-bit float. */
export const MOST_DIGITS = 17;

export const numbers: Family = {
  types: ["integer", "decimal", "float"],
  noun: "a number",
  conventions: [".", ","],
  setting: "decimal",
  read,
  cast,
  fastPath(type, mark) {
    const form = type !== "integer" && mark === "." ? PLAIN_DECIMAL : PLAIN_INTEGER;
    return (text) => text.length <= ALWAYS_EXACT && form.test(text) ? Number(text) + 0 : undefined;
  },
};

const ALWAYS_EXACT = 15;
const PLAIN_INTEGER = /^-?(?:0|[1-9]\d*)$/;
const PLAIN_DECIMAL = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;
const LONGEST_NUMBER = 400;
const CURRENCY = /^([-+(]?)(\p{Sc})\s*|\s*(\p{Sc})(?=\)?$)/u;
/** How Excel's accounting formats show zero. */
const ACCOUNTING_ZERO = /(?<=^\p{Sc}\s*)[-–]$|^[-–](?=\s+\p{Sc}$)/u;
const PERCENT = /\s?[%％](?=\)?$)/;
const WITH_POINT = numeral({ mark: "\\.", group: "," });
const WITH_COMMA = numeral({ mark: ",", group: "\\." });

/** Matches the sign, the whole part, the fraction and the exponent. Groups may be Indian lakhs. */
function numeral({ mark, group }: { mark: string; group: string }): RegExp {
  const thousands = [group, "[ \\u00A0\\u202F]", "['’]"].map((gap) => `(?:${gap}\\d{3})+`);
  const lakhs = `[1-9]\\d?(?:,\\d\\d)+${group}\\d{3}`;
  const whole = `\\d*|[1-9]\\d{0,2}(?:${thousands.join("|")})|${lakhs}`;
  return new RegExp(`^([-+]?)(?=${mark}?\\d)(${whole})(?:${mark}(\\d+))?(e[-+]?\\d+)?$`, "i");
}

function read(text: string, mark: string): Spelling | undefined {
  if (text.length > LONGEST_NUMBER) return;
  const unit = PERCENT.test(text) ? "%" : undefined;
  const signed = (unit ? text.replace(PERCENT, "") : text).replace("−", "-");
  const money = unit ? null : CURRENCY.exec(signed);
  const bare = (money ? signed.replace(ACCOUNTING_ZERO, "0").replace(CURRENCY, "$1") : signed)
    .replace(/^\((.*)\)$/, "-$1")
    .replace(/^(.*)-$/, "-$1");
  const match = (mark === "." ? WITH_POINT : WITH_COMMA).exec(bare);
  if (!match) return;

  const [, sign, grouped = "", fraction, exponent = ""] = match;
  const whole = grouped.replace(/\D/g, "") || "0";
  const plain = `${sign === "-" ? "-" : ""}${whole}${fraction ? `.${fraction}` : ""}${exponent}`;
  // A percentage is often divided by 100, which would cut a whole number down to nothing.
  const wholeOrNot = fraction || unit ? "decimal" : "integer";
  const type = exponent ? "float" : wholeOrNot;
  const isFormatted = bare !== signed || /\D/.test(grouped);
  return {
    type,
    plain,
    isCode: !unit &&
      (sign === "+" || /^0\d/.test(whole) || (type === "integer" && !fits64Bits(plain))),
    unit,
    isFormatted,
    currency: money?.[2] ?? money?.[3],
    remark: isFormatted ? "read without formatting" : roundingRemark(type, plain),
  };
}

function cast({ type: spelt, plain }: Spelling, type: ColumnType): Value | undefined {
  const number = Number(plain) + 0;
  if (type === "integer") {
    const whole = /^(-?\d+)(?:\.0+)?$/.exec(plain)?.[1];
    if (whole === undefined || !fits64Bits(whole)) return;
    return Number.isSafeInteger(number) ? number : BigInt(whole).toString();
  }
  const underflows = number === 0 && significantDigits(plain) !== "";
  if (!Number.isFinite(number) || underflows) return;
  return type === "decimal" && spelt !== "float" && isTooPrecise(plain) ? undefined : number;
}

/** Whether a number with no exponent has more digits than a float keeps. */
export function isTooPrecise(plain: string): boolean {
  return significantDigits(plain).length > MOST_DIGITS ||
    Math.abs(Number(plain)) > Number.MAX_SAFE_INTEGER;
}

/** A float that a program printed comes back digit for digit. Other long decimals may not. */
function roundingRemark(type: ColumnType, plain: string): string | undefined {
  if (type !== "decimal" || plain.length <= ALWAYS_EXACT) return;
  const digits = significantDigits(plain);
  const number = Number(plain);
  const forms = [String(number), number.toPrecision(Math.min(digits.length || 1, 100))];
  if (!forms.map(significantDigits).includes(digits)) return "rounded to the nearest 64-bit float";
}

function significantDigits(plain: string): string {
  return plain.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");
}

function fits64Bits(whole: string): boolean {
  return whole.length <= ALWAYS_EXACT || BigInt.asIntN(64, BigInt(whole)) === BigInt(whole);
}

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
