/** A query's rows as CSV that a spreadsheet can open safely. */

// @ts-types="@types/papaparse"
import Papa from "papaparse";
import type { ResultSet, Value } from "./value.ts";

/** Some editions of Excel take the full-width signs too. */
const FORMULA = /^(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
/** Empty text, and text that a CI runner would obey at the start of a line. */
const NEEDS_QUOTES = /^$|^\s*::/;
const NEGATIVE_NUMBER = /^-\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i;

/** NULL is an empty field and empty text is `""`. Text that would run as a formula gets a `'`. */
export function renderCsv({ columns, rows }: ResultSet): string {
  const records = [columns.map(({ name }) => name), ...rows].map((row) => row.map(escapeFormula));
  const quotes = (value: Value) => typeof value === "string" && NEEDS_QUOTES.test(value);
  return `${Papa.unparse(records, { newline: "\n", quotes })}\n`;
}

function escapeFormula(value: Value): Value {
  const isFormula = typeof value === "string" && FORMULA.test(value) &&
    !NEGATIVE_NUMBER.test(value);
  return isFormula ? `'${value}` : value;
}
