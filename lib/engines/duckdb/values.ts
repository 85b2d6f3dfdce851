/** DuckDB's types and values as tieout's, with no digit lost on the way. */

import {
  DuckDBBlobValue,
  type DuckDBDateValue,
  type DuckDBPreparedStatement,
  type DuckDBResult,
  DuckDBTimestampTZValue,
  DuckDBTypeId,
  type DuckDBValue,
} from "@duckdb/node-api";
import type { Column, ColumnType, Value } from "../../core/value.ts";
import { exactNumber } from "../../sources/typing/numbers.ts";
import { formatTimestamp } from "../columns.ts";

// The driver would otherwise write an instant in this machine's time zone.
DuckDBTimestampTZValue.timezoneOffsetInMinutes = 0;

export function columnsOf(source: DuckDBPreparedStatement | DuckDBResult): Column[] {
  return Array.from({ length: source.columnCount }, (_, i) => (
    { name: source.columnName(i), type: typeOf(source.columnTypeId(i)) }
  ));
}

/** The columns of a rewritten query, under the names that they have as it was `written`. */
export function namedAs(columns: Column[], written: readonly Column[] = columns): Column[] {
  return columns.map((column, i) => ({ ...column, name: written[i]!.name }));
}

/** The first `most` rows. `onCell` can throw, long before a chunk's cells would fill the heap. */
export async function rowsOf(
  result: DuckDBResult,
  { most = Infinity, onCell }: { most?: number; onCell?: (cell: Value) => void } = {},
): Promise<Value[][]> {
  const types = Array.from({ length: result.columnCount }, (_, i) => result.columnTypeId(i));
  const readers = types.map(readerOf);
  const rows: Value[][] = [];
  for await (const chunk of result) {
    const vectors = types.map((_, i) => chunk.getColumnVector(i));
    for (let index = 0, { rowCount } = chunk; index < rowCount; index++) {
      const row = vectors.map((vector, i) => {
        const stored = vector.getItem(index);
        const cell = stored === null ? null : readers[i]!(stored);
        onCell?.(cell);
        return cell;
      });
      if (rows.push(row) === most) return rows;
    }
  }
  return rows;
}

/** Whatever is not a number, boolean or moment is text: times, intervals, lists, structs. */
function typeOf(id: DuckDBTypeId): ColumnType {
  const name = DuckDBTypeId[id];
  if (/^U?((TINY|SMALL|BIG|HUGE)INT|INTEGER|BIGNUM)$/.test(name)) return "integer";
  if (name.startsWith("TIMESTAMP")) return "timestamp";
  return OTHER_TYPES[name] ?? "text";
}

const OTHER_TYPES: Record<string, ColumnType> = {
  BOOLEAN: "boolean",
  DECIMAL: "decimal",
  FLOAT: "float",
  DOUBLE: "float",
  DATE: "date",
};

function readerOf(id: DuckDBTypeId): (cell: DuckDBValue) => Value {
  switch (typeOf(id)) {
    case "boolean":
      return Boolean;
    case "integer":
      return (cell) => Number.isSafeInteger(Number(cell)) ? Number(cell) : String(cell);
    case "decimal":
      return (cell) => exactNumber(String(cell));
    case "float":
      return (cell) => {
        if (!Number.isFinite(cell)) return String(cell);
        return id === DuckDBTypeId.FLOAT ? fromSingle(Number(cell)) : Number(cell);
      };
    case "timestamp":
      return (cell) => formatTimestamp(String(cell));
    case "date":
      return (cell) => fromDate(cell as DuckDBDateValue);
    case "text":
      return (cell) => cell instanceof DuckDBBlobValue ? cell.bytes.toHex() : String(cell);
  }
}

function fromDate(date: DuckDBDateValue): string {
  if (date.isFinite) return String(date);
  return date.days > 0 ? "infinity" : "-infinity";
}

/** The shortest number that stands for a 32-bit float: 0.1, and not 0.10000000149011612. */
function fromSingle(single: number): number {
  for (let digits = 1;; digits++) {
    const short = Number(single.toPrecision(digits));
    if (Math.fround(short) === single) return short;
  }
}
