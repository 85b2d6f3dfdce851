/**
 * Proves that DuckDB reads a text file as `lib/sources` would. DuckDB cannot tell us: it takes
 * `1.5` for an integer, and drops an extra field. So one regular expression skips the plain rows,
 * and the few others go through the shared converters, which also write the notes.
 */

import { LIMITS } from "../../../core/limits.ts";
import { decode } from "../../../sources/decode.ts";
import type { Source } from "../../../sources/source.ts";
import { type DigitCount, digitsOf } from "../../../sources/sql_type.ts";
import { EMPTY_TEXT } from "../../../sources/text_table.ts";
import { converterFor } from "../../../sources/typing/convert.ts";
import type { ColumnPlan } from "../../../sources/typing/column_plan.ts";
import { isMissingMark } from "../../../sources/typing/spelling.ts";
import type { ColumnType, Value } from "../../../core/value.ts";
import { PLAIN_DAY } from "../../../sources/typing/dates.ts";
import { exactDecimal } from "../../../sources/typing/numbers.ts";
import { TYPED_LETTERS } from "../../../sources/typing/families.ts";

/** The file may be valid, but only the shared reader can tell. */
export class NeedsSharedReader extends Error {}

/** What a format's rows look like. Every row ends in a line break. */
export interface Grammar {
  /** Sticky. Matches one line that is a row of plain cells. */
  plainRow: RegExp;
  /**
   * Any row, with no cells if it is a header or blank. Undefined if no whole one starts at `at`.
   * Throws `NeedsSharedReader` or a `Failure`.
   */
  readRow(text: string, where: { at: number; line: number }): Row | undefined;
  lineBreak: string;
  /** A decimal must be read as text, which is then the shortest that stands for its float. */
  hasFloatsOnly?: boolean;
  /** A call of the table function that reads the file, given DuckDB's `columns` argument. */
  reader(columns: string): string;
}

interface Row {
  end: number;
  cells?: string[];
}

export interface Validation {
  rows: number;
  notes: string[];
  /** For each column, the spellings of NULL that it holds. */
  marks: Set<string>[];
}

/** The converters see this many rows whole, to weigh what is odd in a text column against them. */
const FIRST_ROWS = 1000;

/** Throws `NeedsSharedReader` or a `Failure` unless DuckDB would read every cell right. */
export async function validateText(
  source: Source,
  { plans, grammar, counts }: {
    plans: ColumnPlan[];
    grammar: Grammar;
    /** By column. Each is given the decimals that are in no plain row. */
    counts: (DigitCount | undefined)[];
  },
): Promise<Validation> {
  const converters = plans.map((plan) => converterFor({ source, plan }));
  const marks = plans.map(() => new Set<string>());
  const { plainRow } = grammar;
  let rows = 0;
  let line = 1;

  function convert(text: string, column: number): void {
    const value = converters[column]!.convert(text, { line });
    if (text === "" || text === EMPTY_TEXT) return;
    if (value !== null) counts[column]?.add(value as number | string);
    if (castsTo(text, { type: plans[column]!.type, value })) return;
    if (value !== null || !isMissingMark(text)) throw new NeedsSharedReader();
    marks[column]!.add(text);
  }

  /** Returns what is left after the last whole row. */
  function scan(text: string): string {
    let at = 0;
    while (true) {
      plainRow.lastIndex = at;
      if (rows >= FIRST_ROWS && plainRow.test(text)) {
        at = plainRow.lastIndex;
        rows++;
        line++;
        continue;
      }
      const row = grammar.readRow(text, { at, line });
      if (!row) break;
      if (row.cells) {
        row.cells.forEach(convert);
        rows++;
      }
      line += text.slice(at, row.end).match(/\r\n?|\n/g)!.length;
      at = row.end;
    }
    return text.slice(at);
  }

  let pending = "";
  for await (const piece of decode(source)) {
    pending = scan(pending + piece);
    if (pending.length > LIMITS.row.most / 2) throw new NeedsSharedReader();
  }
  if (pending !== "" && scan(pending + grammar.lineBreak) !== "") throw new NeedsSharedReader();
  if (!converters.every((converter) => converter.confirmsType())) throw new NeedsSharedReader();
  return { rows, marks, notes: converters.flatMap((converter) => converter.notes()) };
}

const TIME = String.raw`[ T](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,6})?`;
const NUMBER = /^-?\d+(?:\.\d+)?(?:e[-+]?\d+)?$/i;
const MOMENT = new RegExp(String.raw`^\d{4}-\d\d-\d\d(?:${TIME}Z?)?$`);

/**
 * A pattern of cells that fit the plan, need no note and cannot change the column's type, so that
 * no converter need see them. A cell ends before any of `stops`, the inside of a character class.
 */
export function plainCell(plan: ColumnPlan, stops: string): string {
  const fitting = fittingCell(plan, stops);
  return plan.needsFullScan === undefined ? fitting : `(?!-?${plan.needsFullScan})${fitting}`;
}

function fittingCell(plan: ColumnPlan, stops: string): string {
  switch (plan.type) {
    case "integer":
      // DuckDB itself refuses a value that is too large for a narrower type.
      return String.raw`(?:-?[1-9]\d{0,17}|0)`;
    case "decimal": {
      const { precision = 1, scale = 0 } = digitsOf(plan.sqlType) ?? {};
      const whole = precision > scale ? String.raw`[1-9]\d{0,${precision - scale - 1}}|0` : "0";
      const fraction = hasPoint(plan) ? String.raw`(?:\.(?=\d)\d{0,${scale}}0{0,9})?` : "";
      return `-?(?:${whole})${fraction}`;
    }
    case "float": {
      // Up to 15 digits, which a float always keeps, and no negative zero.
      const fraction = hasPoint(plan) ? String.raw`(?:\.\d{1,7})?` : "";
      return String.raw`(?:-(?=[0.]*[1-9]))?(?:[1-9]\d{0,7}|0)${fraction}`;
    }
    case "boolean":
      return "(?:true|false)";
    case "date":
      return PLAIN_DAY;
    case "timestamp":
      return `${PLAIN_DAY}(?:${TIME}${plan.sqlType ? "Z?" : ""})?`;
    case "text": {
      const unpadded = String.raw`[^\s${stops}][^${stops}]*(?<!\s)`;
      if (plan.isDeclared || plan.holdsCodes) return unpadded;
      const typed = String.raw`(?:[^a-z\d${stops}]|${TYPED_LETTERS})*\d` +
        `(?:[^a-z${stops}]|${TYPED_LETTERS})*`;
      return `(?!(?:true|false|${typed})[${stops}])${unpadded}`;
    }
  }
}

function hasPoint({ reading }: ColumnPlan): boolean {
  return reading?.isSettled === true && reading.convention === ".";
}

/** Whether DuckDB's cast of a cell's text gives the value that its converter gave. */
function castsTo(
  text: string,
  { type, value }: { type: ColumnType; value: Value },
): boolean {
  switch (type) {
    case "text":
      return text === value;
    case "integer":
    case "date":
      return text === String(value);
    case "boolean":
      return text.toLowerCase() === String(value);
    case "decimal":
      return /^-?\d+(?:\.\d+)?$/.test(text) && exactDecimal(text) === value;
    case "float":
      return NUMBER.test(text) && Object.is(Number(text), value);
    case "timestamp":
      return MOMENT.test(text);
  }
}
