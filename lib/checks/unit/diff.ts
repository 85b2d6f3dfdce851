/**
 * Compares the rows that a query gave with those that were expected, in any order. A written cell
 * is read as its column's type first, since rows written as CSV are all text.
 */

import { type Column, type ColumnType, isNumeric, type Value } from "../../core/value.ts";
import { Decimal } from "../../core/decimal.ts";
import { inUtc, isPlainValue, onCalendar } from "../comparison.ts";

type Cells = Value[];

/** A row with one side only is missing or unexpected. With both, `columns` are where they differ. */
export interface RowDifference {
  expected?: Cells;
  found?: Cells;
  columns: Column[];
}

interface Comparison {
  expected: Cells[];
  found: Cells[];
  columns: Column[];
  tolerance: number;
}

export function diffRows({ expected, found, columns, tolerance }: Comparison): RowDifference[] {
  const differs = (a: Cells, b: Cells) => ({ type }: Column, i: number) =>
    !isSameCell([a[i] ?? null, b[i] ?? null], { type, tolerance });
  const partners = pairUp(
    expected.map((row) => found.flatMap((other, i) => columns.some(differs(row, other)) ? [] : i)),
  );
  const matched = new Set(partners.values());
  const spare = found.filter((_, i) => !partners.has(i));

  const missing = expected.filter((_, i) => !matched.has(i));
  const lacking = missing.map((row): RowDifference => {
    const gaps = spare.map((other) => columns.filter(differs(row, other)));
    const fewest = Math.min(...gaps.map(({ length }) => length));
    const isOnlyPair = missing.length === 1 && spare.length === 1;
    if (fewest >= columns.length && !isOnlyPair) return { expected: row, columns: [] };
    const nearest = gaps.findIndex(({ length }) => length === fewest);
    return { expected: row, found: spare.splice(nearest, 1)[0], columns: gaps[nearest] ?? [] };
  });
  return [...lacking, ...spare.map((row) => ({ found: row, columns: [] }))];
}

/**
 * The largest one-to-one pairing, as the expected row of each found one. Under a tolerance, the
 * first fit for one row can be the only fit for another, so a row may be moved on to its next.
 */
function pairUp(fits: number[][]): Map<number, number> {
  const partners = new Map<number, number>();
  const assign = (row: number, tried: Set<number>): boolean => {
    const candidates = fits[row] ?? [];
    const free = candidates.find((one) => !partners.has(one)) ??
      candidates.find((one) => !tried.has(one) && assign(partners.get(one)!, tried.add(one)));
    if (free !== undefined) partners.set(free, row);
    return free !== undefined;
  };
  fits.forEach((_, row) => assign(row, new Set()));
  return partners;
}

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
  const moment = onCalendar(inUtc(text))?.toString();
  if (type === "timestamp") return moment;
  return moment?.endsWith("T00:00:00") ? moment.slice(0, 10) : undefined;
}

/** `tolerance` is absolute, and covers floats and decimals only. */
function isSameCell(
  [expected, found]: [Value, Value],
  { type, tolerance }: { type: ColumnType; tolerance: number },
): boolean {
  if (expected === null || found === null || expected === found) return expected === found;
  const [a, b] = [readAs(expected, type), readAs(found, type)];
  if (a === undefined || b === undefined) return false;
  if (type !== "float" && type !== "decimal") return a === b;
  return new Decimal(String(a)).minus(String(b)).abs().lte(tolerance);
}
