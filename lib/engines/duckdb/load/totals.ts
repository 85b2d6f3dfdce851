/** Looks for totals in a table that DuckDB read itself, by the outline that the shared reader makes. */

import type { DuckDBConnection } from "@duckdb/node-api";
import type { Guess } from "../../../sources/read.ts";
import type { Source } from "../../../sources/source.ts";
import { findPossibleTotal, findTotals } from "../../../sources/totals/find.ts";
import {
  FIRST_ROWS,
  LAST_ROWS,
  MOST_LARGE_ROWS,
  Outline,
  rowsIn,
} from "../../../sources/totals/outline.ts";
import { quoteName } from "../../../sql/spelling.ts";

/** DuckDB sums the rows that the outline keeps only as sums, so a long table costs about one scan. */
export async function mayHoldTotals(
  connection: DuckDBConnection,
  { source, guess: { names }, rows }: { source: Source; guess: Guess; rows: number },
): Promise<boolean> {
  const table = quoteName(source.name);
  const select = async (sql: string) => (await connection.runAndReadAll(sql)).getRows();
  const outline = new Outline({ names, statedDecimal: "." }, { settings: {} });
  let next = 0;
  async function addRows(clause: string): Promise<void> {
    const cells = `select coalesce(columns(*)::varchar, '') from ${table} ${clause}`;
    const found = (await select(cells)).map((row) => row.map(String));
    outline.add({ rows: found, lines: found.map(() => ++next) });
  }

  await addRows(`limit ${rowsIn(FIRST_ROWS, { names })}`);
  if (next < rows) {
    // Such a column hides DuckDB's own row numbers.
    if (names.some((name) => name.toLowerCase() === "rowid")) return true;
    const end = Math.max(next, rows - LAST_ROWS);
    const figures = outline.measures.map(({ column }) => `try_cast(#${column + 1} as double)`);
    const isLarge = outline.measures.flatMap(({ large }, i) =>
      Number.isFinite(large) ? `abs(${figures[i]}) >= ${large}` : []
    );
    const upTo = (row: number) => `rowid >= ${next} and rowid < ${row}`;
    const large = await select(
      `select rowid from ${table} where ${upTo(end)} and (${isLarge.join(" or ") || false})
        order by rowid limit ${MOST_LARGE_ROWS}`,
    );
    for (const stop of [...large.map(([row]) => Number(row)), end]) {
      if (stop > next) {
        const sums = ["count(*)", ...figures.map((figure) => `sum(${figure})`)];
        const [found = []] = await select(`select ${sums} from ${table} where ${upTo(stop)}`);
        outline.addSum(found.slice(1).map(Number), stop - next);
        next = stop;
      }
      await addRows(`where ${upTo(stop === end ? rows : stop + 1)} order by rowid`);
    }
  }
  const entries = outline.entries();
  return findTotals(entries, outline).size > 0 || findPossibleTotal(entries, outline) !== undefined;
}
