/** Arguments that, as in dbt-utils, may each be a column's name or any SQL that gives a value. */

import { findNamed } from "../core/names.ts";
import type { ColumnType } from "../core/value.ts";
import type { Dialect } from "../engines/engine.ts";
import { splitAtCommas } from "../sql/statements.ts";
import { areComparable, mismatch } from "./comparison.ts";
import type { SqlColumn, SqlTable } from "./scope.ts";

export interface Term {
  name: string;
  sql: string;
  /** Unless it is computed. */
  column?: SqlColumn;
}

/** From a `sqlExpression`. Throws a `Failure` for a lone name that the table does not have. */
export function termOf(expression: string, table: SqlTable): Term {
  const text = expression.slice(1, -1).trim();
  const name = /^"((?:[^"]|"")*)"$/.exec(text)?.[1]?.replaceAll('""', '"') ??
    /^(?!current_(date|timestamp)$)[\p{L}_][\p{L}\d_]*$/iu.exec(text)?.[0];
  const column = name === undefined ? findNamed(table.columns, text) : table.column(name);
  if (column) return columnTerm(column);
  // A string could be a hidden column's value, and the name goes into messages.
  const isSecret = text.includes("'") && table.columns.some(({ sensitive }) => sensitive);
  return { name: isSecret ? "an expression" : text.replace(/\s+/g, " "), sql: expression };
}

export function termsOf(expressions: readonly string[] = [], table: SqlTable): Term[] {
  return expressions.map((expression) => termOf(expression, table));
}

export function columnTerm(column: SqlColumn): Term {
  return { name: column.name, sql: column.sql, column };
}

/** A `sqlExpression` that lists several, such as `(a, coalesce(b, 0))`, as one for each. */
export function splitList(list: string): string[] {
  return splitAtCommas(list.slice(1, -1)).map((item) => `(${item})`);
}

export function isMoment(type: ColumnType): boolean {
  return type === "date" || type === "timestamp";
}

/** The SQL of two terms, fit to be compared. Throws a `Failure` if their types rule that out. */
export function comparable([a, b]: [Term, Term], dialect: Dialect): [string, string] {
  if (!a.column || !b.column || areComparable(a.column, b.column)) return [a.sql, b.sql];
  if (isMoment(a.column.type) && isMoment(b.column.type)) {
    return [dialect.asTimestamp(a.sql), dialect.asTimestamp(b.sql)];
  }
  throw mismatch(a.column, `the ${b.column.type} column ${b.name}`);
}
