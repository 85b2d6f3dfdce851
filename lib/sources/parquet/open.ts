/** A Parquet file as a stream of rows of text, a row group at a time. Its "lines" are its rows. */

import {
  asyncBufferFromFile,
  type ColumnData,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { Failure, messageOf } from "../../core/diagnostic.ts";
import { LIMITS, requireWithin } from "../../core/limits.ts";
import { checkNames } from "../header.ts";
import type { Source } from "../source.ts";
import { cellOf, type TextRows, type TextTable, withShortRows } from "../text_table.ts";
import { type Field, fieldOf, PARSERS, undecoded } from "./fields.ts";

const ROWS_A_BATCH = 2048;

/** Throws a `Failure` for a file that cannot be decoded, as `batches` does. */
export async function openParquet(source: Source): Promise<TextTable> {
  const refuse = (error: unknown): never => {
    throw new Failure({
      code: "unreadable-source",
      message: `Cannot read ${source.file} as Parquet: ${messageOf(error)}`,
      place: { file: source.file, line: 1 },
      hint: "Check that it is a Parquet file, fully written, with no INTERVAL or BSON column.",
    });
  };
  const file = await asyncBufferFromFile(source.path).catch(refuse);
  const stored = await parquetMetadataAsync(file).catch(refuse);
  const root = parquetSchema(stored);
  const fields = root.children.map(fieldOf);
  const names = fields.map(({ name }) => name);
  checkNames(names, { source, place: { file: source.file, line: 1 }, hasHeader: false });
  const schema = undecoded(root);
  const options = { file, metadata: { ...stored, schema }, compressors, parsers: PARSERS };

  async function* batches(): AsyncGenerator<TextRows> {
    let rowStart = 0;
    for (const { num_rows, total_byte_size } of stored.row_groups) {
      const size = { of: "The row group", place: { file: source.file, line: rowStart + 1 } };
      requireWithin(LIMITS.rowGroupCells, { ...size, found: Number(num_rows) * fields.length });
      requireWithin(LIMITS.rowGroupBytes, { ...size, found: Number(total_byte_size) });
      const rowEnd = rowStart + Number(num_rows);
      // By column, as the library decodes it: a list for each row would take far more memory.
      const pieces = new Map(names.map((name) => [name, [] as ColumnData[]]));
      const onChunk = (piece: ColumnData) => pieces.get(piece.columnName)?.push(piece);
      await parquetRead({ ...options, utf8: false, rowStart, rowEnd, onChunk }).catch(refuse);
      for (let start = rowStart; start < rowEnd; start += ROWS_A_BATCH) {
        const length = Math.min(ROWS_A_BATCH, rowEnd - start);
        const columns = fields.map((field) =>
          textsOf(field, { pieces: pieces.get(field.name)!, start, end: start + length })
        );
        if (columns.some((column) => column.length !== length)) refuse("a column lacks rows");
        const rows = Array.from({ length }, (_, i) => columns.map((column) => column[i]!));
        yield withShortRows({ rows, lines: rows.map((_, i) => start + i + 1) }, source);
      }
      rowStart = rowEnd;
    }
  }
  return {
    names,
    types: fields.map(({ type }) => type),
    sqlTypes: fields.map(({ sqlType }) => sqlType),
    batches: batches(),
    usualDecimal: ".",
    notes: [],
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}

/** The cells of one column, from the file's row `start` up to its row `end`. */
function textsOf(
  { write }: Field,
  { pieces, start, end }: { pieces: ColumnData[]; start: number; end: number },
): string[] {
  const texts: string[] = [];
  for (const { columnData, rowStart, rowEnd } of pieces) {
    for (let row = Math.max(start, rowStart); row < Math.min(end, rowEnd); row++) {
      const value: unknown = columnData[row - rowStart];
      texts.push(value === null || value === undefined ? "" : cellOf(write(value)));
    }
  }
  return texts;
}
