/**
 * SQLite builds an index for a correlated subquery only if it believes the table to be small.
 * Otherwise it scans the table once for each outer row, and true statistics only confirm it in
 * that. So for such a statement, and no other, every table is given a small size.
 */

import type { DatabaseSync } from "node:sqlite";

const SMALL = 1000;
/** What SQLite assumes of a table that has no statistics. */
const ASSUMED = 2 ** 20;

/** Calls `run`, which prepares `sql`. The database must be writable. */
export function withIndexedSubqueries<T>(
  database: DatabaseSync,
  { sql, run }: { sql: string; run: () => T },
): T {
  if (!scansForEachRow(database, sql)) return run();
  assumeRows(database, SMALL);
  try {
    return run();
  } finally {
    assumeRows(database, ASSUMED);
  }
}

function scansForEachRow(database: DatabaseSync, sql: string): boolean {
  const correlated = new Set<unknown>();
  // A step of the plan comes after the one that it is part of.
  for (const { id, parent, detail } of database.prepare(`explain query plan ${sql}`).all()) {
    if (correlated.has(parent) && String(detail).startsWith("SCAN ")) return true;
    if (correlated.has(parent) || String(detail).startsWith("CORRELATED ")) correlated.add(id);
  }
  return false;
}

/** Analysing `sqlite_schema` makes the table of statistics, and then loads it. */
function assumeRows(database: DatabaseSync, rows: number): void {
  database.exec(`analyze sqlite_schema;
    insert into sqlite_stat1 select name, null, '${rows}' from sqlite_schema where type = 'table';
    analyze sqlite_schema;
    delete from sqlite_stat1`);
}
