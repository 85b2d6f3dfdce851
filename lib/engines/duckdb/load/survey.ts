/**
 * Shows that DuckDB reads a text file as `lib/sources` would. DuckDB forgives too much to be asked:
 * it takes `1.5` for an integer, and drops a field too many. So one pattern passes over the plain
 * rows, and the few others go through the shared converters, which also write the notes.
 */

import { LIMITS } from "../../../core/limits.ts";
import { decode } from "../../../sources/decode.ts";
import type { Source } from "../../../sources/source.ts";
import type { DigitCount } from "../../../sources/sql_type.ts";
import { EMPTY_TEXT } from "../../../sources/text_table.ts";
import { converterFor } from "../../../sources/typing/convert.ts";
import type { ColumnPlan } from "../../../sources/typing/plan.ts";
import { isMissingMark } from "../../../sources/typing/spelling.ts";
import { castsTo } from "./cells.ts";

/** The file may be sound, but only the shared reader can tell. */
export class Irregular extends Error {}

/** What a format's rows look like. Every row ends in a line break. */
export interface Grammar {
  /** Sticky. Matches one line that is a row of plain cells. */
  plainRow: RegExp;
  /**
   * Any row, with no cells if it is a header or blank. Undefined if no whole one starts at `at`.
   * Throws `Irregular` or a `Failure`.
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

export interface Survey {
  rows: number;
  notes: string[];
  /** For each column, the spellings of NULL that it holds. */
  marks: Set<string>[];
}

/** The converters see this many rows whole, to weigh what is odd in a text column against them. */
const FIRST_ROWS = 1000;

/** Throws `Irregular` or a `Failure` unless DuckDB would read every cell right. */
export async function survey(
  source: Source,
  { plans, grammar, counts }: {
    plans: ColumnPlan[];
    grammar: Grammar;
    /** By column. Each is given the decimals that are in no plain row. */
    counts: (DigitCount | undefined)[];
  },
): Promise<Survey> {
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
    if (value !== null || !isMissingMark(text)) throw new Irregular();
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
    if (pending.length > LIMITS.row.most / 2) throw new Irregular();
  }
  if (pending !== "" && scan(pending + grammar.lineBreak) !== "") throw new Irregular();
  if (!converters.every((converter) => converter.isBorneOut())) throw new Irregular();
  return { rows, marks, notes: converters.flatMap((converter) => converter.notes()) };
}
