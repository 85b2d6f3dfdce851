/** Rows out of SQLite, with no value changed on the way. */

import type { DatabaseSync, SQLOutputValue, StatementSync } from "node:sqlite";
import type { ColumnType, ResultSet, Value } from "../../core/value.ts";
import { SqlError, type TableInfo } from "../engine.ts";
import { originsOf, shapeOf, typeOf } from "./types.ts";

type RawRow = SQLOutputValue[];

/** Bytes that no table holds, in hexadecimal. */
const END = crypto.getRandomValues(new Uint8Array(16)).toHex();

export function allRows(statement: StatementSync): RawRow[] {
  return exactly(statement).all() as unknown as RawRow[];
}

/**
 * The rows of one SELECT, one at a time. Deno's iterator ends without a word when SQLite fails
 * midway, so a marker follows the last row, and a result that lacks it is an error.
 */
export function* streamRows(database: DatabaseSync, select: string): Generator<RawRow> {
  // It takes no column of its own, as the result may have as many as SQLite allows.
  const marker = `x'${END}'`;
  const last = database.prepare(select).columns().map((_, i) => i === 0 ? marker : "null");
  const marked = database.prepare(`select * from (${select}) union all select ${last}`);
  for (const row of exactly(marked).iterate() as Iterable<unknown> as Iterable<RawRow>) {
    if (row[0] instanceof Uint8Array && row[0].toHex() === END) return;
    yield row;
  }
  marked.all(); // Fails at the same row, and this time says why.
  throw new SqlError("the query stopped before its last row");
}

/** Types the rows that `statement` gave. */
export function toResultSet(
  raw: RawRow[],
  { statement, tables }: {
    statement: StatementSync;
    tables: ReadonlyMap<string, Pick<TableInfo, "columns">>;
  },
): ResultSet {
  const columns = originsOf(statement, tables).map(({ name, origin }, i) => {
    const widest = raw.reduce((most, row) => Math.max(most, shapeOf(row[i] ?? null)), 0);
    return { name, type: typeOf(widest, origin) };
  });
  const rows = raw.map((row) => columns.map(({ type }, i) => toValue(row[i] ?? null, type)));
  return { columns, rows };
}

function exactly(statement: StatementSync): StatementSync {
  statement.setReturnArrays(true);
  statement.setReadBigInts(true);
  return statement;
}

function toValue(cell: SQLOutputValue, type: ColumnType): Value {
  if (cell instanceof Uint8Array) return cell.toHex();
  if (typeof cell === "number") return Number.isFinite(cell) ? cell : String(cell);
  if (typeof cell !== "bigint") return cell;
  if (type === "boolean") return cell === 1n;
  return Number.isSafeInteger(Number(cell)) ? Number(cell) : String(cell);
}
