/**
 * Moves rows into and out of SQLite with no value changed. SQLite types values and not columns, so
 * a column's type is worked out from its origin and its values.
 */

import type { DatabaseSync, SQLInputValue, SQLOutputValue, StatementSync } from "node:sqlite";
import type { ColumnType, ResultSet, Value } from "../../core/value.ts";
import { SqlError, type TableInfo } from "../engine.ts";
import { quoteName } from "../../sql/spelling.ts";

type RawRow = SQLOutputValue[];

/** Random bytes, in hexadecimal, that mark the end of a result. */
const END = crypto.getRandomValues(new Uint8Array(16)).toHex();

export function allRows(statement: StatementSync): RawRow[] {
  return exactly(statement).all() as unknown as RawRow[];
}

/**
 * The rows of one SELECT, one at a time. Deno's iterator ends with no error when SQLite fails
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

export const STORAGE: Record<ColumnType, string> = {
  integer: "INTEGER",
  decimal: "REAL",
  float: "REAL",
  text: "TEXT",
  boolean: "INTEGER",
  date: "TEXT",
  timestamp: "TEXT",
};

/** What a value looks like, from the narrowest to the widest. A column is as wide as its widest. */
const SHAPES = ["null", "bit", "integer", "float", "date", "timestamp", "text"] as const;
const WIDEST: Record<ColumnType, number> = {
  boolean: 1,
  integer: 2,
  decimal: 3,
  float: 3,
  date: 4,
  timestamp: 5,
  text: 6,
};

function shapeOf(value: SQLOutputValue): number {
  if (value === null) return 0;
  if (typeof value === "bigint") return value === 0n || value === 1n ? 1 : 2;
  if (typeof value === "number") return 3;
  if (typeof value !== "string" || !/^\d{4}-\d\d-\d\d/.test(value)) return 6;
  if (value.length === 10) return 4;
  return /^.{10} \d\d:\d\d:\d\d[.\d]*$/.test(value) ? 5 : 6;
}

/** `shapeOf` as SQL, for a column too long to fetch. */
export function shapeSql(column: string): string {
  const day = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]";
  return `case typeof(${column}) when 'null' then 0 when 'real' then 3
    when 'integer' then iif(${column} in (0, 1), 1, 2)
    else iif(${column} glob '${day}', 4, iif(${column} glob '${day} ??:??:??*', 5, 6)) end`;
}

/** The type of the column that it was copied from, as long as its values fit that. */
export function typeOf(widest: number, origin: ColumnType | undefined): ColumnType {
  if (origin !== undefined && widest <= WIDEST[origin]) return origin;
  const shape = SHAPES[widest] ?? "text";
  if (shape === "null") return "text";
  return shape === "bit" ? "integer" : shape;
}

/** Each result column's name and, if it is a table's column unchanged, that column's type. */
export function originsOf(
  statement: StatementSync,
  tables: ReadonlyMap<string, Pick<TableInfo, "columns">>,
): { name: string; origin: ColumnType | undefined }[] {
  return statement.columns().map(({ name, table, column }) => ({
    name,
    origin: tables.get(table?.toLowerCase() ?? "")?.columns.find((c) => c.name === column)?.type,
  }));
}

/** Values bound in one INSERT. Past a few hundred, more gains nothing. */
const VALUES_AT_ONCE = 500;

/**
 * A column's affinity turns a number that is bound as a float, or as a string because it is large,
 * into the integer that it stands for. After an error the table holds only some of the rows.
 */
export class RowWriter {
  readonly #prepare: (rows: number) => StatementSync;
  readonly #width: number;
  readonly #pending: SQLInputValue[];
  #full?: StatementSync;
  #filled = 0;
  #rows = 0;

  constructor(database: DatabaseSync, { table, width }: { table: string; width: number }) {
    const tuple = `(${Array(width).fill("?")})`;
    // OR FAIL spares SQLite the journal that would let it undo half a statement.
    this.#prepare = (rows) =>
      database.prepare(`insert or fail into ${quoteName(table)} values ${Array(rows).fill(tuple)}`);
    this.#width = width;
    this.#pending = Array(Math.ceil(VALUES_AT_ONCE / width) * width).fill(null);
  }

  write(rows: Iterable<(Value | SQLOutputValue)[]>): void {
    const pending = this.#pending;
    for (const row of rows) {
      for (const cell of row) pending[this.#filled++] = typeof cell === "boolean" ? +cell : cell;
      this.#rows++;
      if (this.#filled < pending.length) continue;
      (this.#full ??= this.#prepare(pending.length / this.#width)).run(...pending);
      this.#filled = 0;
    }
  }

  /** Inserts the rows that are still held back, and returns how many were written in all. */
  end(): number {
    const rest = this.#pending.slice(0, this.#filled);
    if (rest.length > 0) this.#prepare(rest.length / this.#width).run(...rest);
    return this.#rows;
  }
}
