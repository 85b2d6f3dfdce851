/** The rules about a table's columns that hold on every engine. */

import { repeatedName } from "../core/names.ts";
import type { Column } from "../core/value.ts";
import { type ReadableTable, SqlError } from "./engine.ts";

/** It is found without reading a row, so its message holds no value. */
export class RepeatedColumn extends SqlError {}

export function requireDistinctNames(columns: readonly { name: string }[]): void {
  const repeated = repeatedName(columns.map(({ name }) => name));
  if (repeated !== undefined) throw new RepeatedColumn(`two columns are named "${repeated}"`);
}

export function allowedColumns({ columns, hidden }: ReadableTable): Column[] {
  return columns.filter(({ name }) => !hidden.includes(name));
}

/** A query's columns with their units. The SQL is analysed only if some table has one. */
export async function columnsWithUnits(
  columns: Column[],
  { sql, tables }: { sql: string; tables: readonly Pick<ReadableTable, "name" | "columns">[] },
): Promise<Column[]> {
  if (!tables.some((table) => table.columns.some(({ unit }) => unit))) return columns;
  const { withUnits } = await import("../sql/operands.ts");
  const byName = new Map(tables.map((table) => [table.name.toLowerCase(), table]));
  return withUnits(columns, { sql, tables: byName });
}
