/** A cell that a person wrote, read as a column's type. Rows written as CSV are all text. */

import { Decimal } from "../../core/decimal.ts";
import { type ColumnType, isNumeric, type Value } from "../../core/value.ts";
import { inUtc, isPlainValue } from "../comparison.ts";

const TRUTHS = new Map([["true", true], ["false", false], ["1", true], ["0", false]]);
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?$/i;

/** One spelling for each value of the type. Undefined for a cell that is no such value. */
export function readAs(cell: NonNullable<Value>, type: ColumnType): string | boolean | undefined {
  if (type === "text") return String(cell);
  const text = String(cell).trim();
  const truth = TRUTHS.get(text.toLowerCase());
  if (type === "boolean") return truth;
  if (!isNumeric(type)) return readMoment(text, type);
  // Where an engine has no booleans, a comparison gives an integer.
  if (type === "integer" && truth !== undefined) return truth ? "1" : "0";
  if (!NUMBER.test(text)) return;
  const number = new Decimal(text.replace(/^\+/, ""));
  const lostDigits = typeof cell === "number" && !Number.isSafeInteger(cell);
  if (type === "integer" && (lostDigits || number.toFixed().includes("."))) return;
  return number.toFixed();
}

function readMoment(text: string, type: ColumnType): string | undefined {
  if (!isPlainValue(text) || NUMBER.test(text)) return;
  try {
    const moment = Temporal.PlainDateTime.from(inUtc(text)).toString();
    if (type === "timestamp") return moment;
    return moment.endsWith("T00:00:00") ? moment.slice(0, 10) : undefined;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
}

/** `tolerance` is absolute, and covers floats and decimals only. */
export function isSameCell(
  [expected, found]: [Value, Value],
  { type, tolerance }: { type: ColumnType; tolerance: number },
): boolean {
  if (expected === null || found === null || expected === found) return expected === found;
  const [a, b] = [readAs(expected, type), readAs(found, type)];
  if (a === undefined || b === undefined) return false;
  if (type !== "float" && type !== "decimal") return a === b;
  return new Decimal(String(a)).minus(String(b)).abs().lte(tolerance);
}
