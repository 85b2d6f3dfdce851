/** A hash of a table's allowed values, taken in the server, whatever order its rows are in. */

import { allowedColumns } from "../columns.ts";
import type { AllowedTable } from "../engine.ts";
import { type Connection, sendOne, transaction } from "./connections.ts";
import type { Environment } from "./environment.ts";
import { quote } from "./names.ts";

/**
 * Rows are hashed, and their hashes are sorted and hashed in 65,536 groups, so that no value grows
 * large. Receipts hold these digests: a change to how rows are spelt here would fail every one. So
 * they are spelt under the connection's own settings, and sorted as bytes.
 *
 * `computedIn` is for a view. Its rows are those that the login sees, and are spelt afterwards.
 */
export async function digestOf(
  connection: Connection,
  { table, path, computedIn }: { table: AllowedTable; path: string; computedIn?: Environment },
): Promise<string> {
  const columns = allowedColumns(table);
  const casts = new Set(Object.keys(table.casts ?? {}));
  const values = columns.map(({ name, type }) =>
    type === "decimal" && !casts.has(name) ? `pg_catalog.trim_scale(${quote(name)})` : quote(name)
  );
  const from = computedIn
    ? spelledLater(`select ${columns.map(({ name }) => quote(name))} from ${path}`)
    : path;
  const sql =
    `select pg_catalog.encode(pg_catalog.sha256(coalesce(pg_catalog.string_agg(hash, '' order by prefix), '')), 'hex')
    from (
      select pg_catalog.substr(hash, 1, 2) as prefix, pg_catalog.sha256(pg_catalog.string_agg(hash, '' order by hash)) as hash
      from (select pg_catalog.sha256(pg_catalog.convert_to(row(${values})::text, 'UTF8')) as hash from ${from}) as hashed
      group by 1
    ) as grouped`;
  const work = () => {
    const send = () => sendOne(connection, { sql });
    return computedIn ? computedIn.within(connection, send) : send();
  };
  return String((await transaction(connection, { mode: "read", work })).rows[0]?.[0]);
}

/** The condition is evaluated once, before any row is given out, and after all have been made. */
function spelledLater(select: string): string {
  return `(with made as materialized (${select}) select * from made where (
    select row(pg_catalog.set_config('timezone', 'UTC', true), pg_catalog.set_config('lc_monetary', 'C', true))
    from (select pg_catalog.count(*) from made) as counted where count is not null
  ) is not null) as seen`;
}
