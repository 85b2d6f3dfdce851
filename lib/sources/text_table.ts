/** What a file format hands over: named columns of text. */

import { Failure } from "../core/diagnostic.ts";
import { LIMITS, requireWithin } from "../core/limits.ts";
import type { ColumnType } from "../core/value.ts";
import type { SqlType } from "./sql_type.ts";

export interface OpenOptions {
  /** Where the first rows may not show every column, read the whole file to find them. */
  thorough?: boolean;
}

/**
 * The cell for a value that the source states to be empty text, since the cell `""` is NULL. It is
 * made of zero-width spaces that `trim` removes, so it is blank to every rule on layout and types.
 */
export const EMPTY_TEXT = "\uFEFF\uFEFF\uFEFF";

/** The cell for a value of a source that tells empty text from NULL. */
export function cellOf(text: string | null): string {
  return text === "" ? EMPTY_TEXT : text ?? "";
}

export interface TextRows {
  rows: string[][];
  /** The line of the file that each row starts on. */
  lines: number[];
  /** Which file the rows are from, if the source has several. */
  file?: string;
}

export const ROWS_A_BATCH = 2048;

/** No batch is empty. */
export function* inBatches<T>(rows: Iterable<T>): Generator<T[]> {
  let batch: T[] = [];
  for (const row of rows) {
    if (batch.push(row) < ROWS_A_BATCH) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

/** For a format with no lines to measure. Throws a `Failure` if a row's cells hold too much. */
export function withShortRows(batch: TextRows, { file }: { file: string }): TextRows {
  for (const [index, row] of batch.rows.entries()) {
    const found = row.reduce((sum, cell) => sum + cell.length, 0);
    requireWithin(LIMITS.row, {
      of: "This row",
      found,
      place: { file, line: batch.lines[index]! },
    });
  }
  return batch;
}

/** The file ends in lines of one field: an error, unless they come after totals that are dropped. */
export class Footnote extends Failure {}

export interface TextTable extends AsyncDisposable {
  names: string[];
  /** Every row has one cell for each name. Can be read once. */
  batches: AsyncIterable<TextRows>;
  /** The decimal mark to expect, if files like this one have a usual one. */
  usualDecimal?: "." | ",";
  /** The decimal mark, unless a setting gives one, if the file does not leave it to be found. */
  statedDecimal?: ".";
  /** The type of each column, if the file states them. */
  types?: ColumnType[];
  /** The same in more detail, where the file gives any. */
  sqlTypes?: (SqlType | undefined)[];
  /** The columns that the file marks as strings: those are text or dates, whatever they hold. */
  strings?: ReadonlySet<string>;
  /** The columns whose numbers the file shows as percentages: 0.12 as 12%. */
  fractions?: ReadonlySet<string>;
  /** What separates the fields, if the table starts on line 1 and each field is a column. */
  plainDelimiter?: string;
  /** The lines that the file itself marks as totals. Complete once `batches` has ended. */
  statedTotals?: ReadonlySet<number>;
  /** What the reader should know. Complete once `batches` has ended. */
  notes: string[];
}
