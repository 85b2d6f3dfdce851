/** A table that is already in the database, under its source's name: as a view, or as a copy. */

import { quoteName } from "../../sql/spelling.ts";
import { type LiveSource, SqlError, type TableInfo } from "../engine.ts";
import { type Connection, transaction } from "./connections.ts";
import type { Environment } from "./environment.ts";
import { createTable, fieldsOf } from "./model.ts";
import { quote } from "./names.ts";
import { castsOf, typeOf } from "./values.ts";

interface Linked extends Pick<TableInfo, "columns" | "rows" | "casts"> {
  oid: number;
  /** Its rows are computed as they are read, and so may depend on the session's settings. */
  isComputed: boolean;
}

/** `table` is read as psql reads it, and `path` is the name in SQL of what is made. */
export async function linkTable(
  connection: Connection,
  { table, isCopied = false, hidden = [], path, environment }: LiveSource & {
    path: string;
    environment: Environment;
  },
): Promise<Linked> {
  const { oid, origin, isView } = await findTable(connection, { table, environment });
  const fields = await fieldsOf(connection, { sql: `table ${origin}`, environment });
  const columns = fields.map(({ name, dataTypeID }) => ({ name, type: typeOf(dataTypeID) }));
  const linked = { columns, ...castsOf(fields, columns), oid, isComputed: isView && !isCopied };
  const sql = `select ${
    fields.map(({ name, dataTypeID }) =>
      `${quoteName(name)} ${environment.collationOf(dataTypeID)} as ${quote(name)}`
    )
  } from ${origin}`;
  // The table may be a view that calls anything, so it is read where nothing else can be written.
  if (isCopied) {
    const copy = { path, sql, environment, runsOtherCode: true, isUnlogged: true };
    try {
      return { ...linked, rows: await createTable(connection, copy) };
    } catch (error) {
      const mayQuote = error instanceof SqlError && error.cause.kind !== "refused";
      if (!mayQuote || hidden.length === 0) throw error;
      throw new SqlError(
        "it failed on a row. The error is left out, as it could show a hidden value",
      );
    }
  }
  const { rows } = await environment.read(connection, {
    sql: `select pg_catalog.count(*) from ${origin}`,
  });
  await connection.query(`create view ${path} as ${sql}`);
  return { ...linked, rows: Number(rows[0]?.[0]) };
}

function findTable(
  connection: Connection,
  { table, environment }: { table: string; environment: Environment },
) {
  const resolve = () => connection.query("select $1::pg_catalog.regclass::pg_catalog.oid", [table]);
  const work = async () => {
    const found = await environment.within(connection, resolve, { path: environment.path });
    const { rows } = await connection.query<{ oid: number; origin: string; isView: boolean }>(
      `select c.oid, format('%I.%I', nspname, relname) as origin, relkind = 'v' as "isView"
      from pg_class c join pg_namespace n on n.oid = relnamespace where c.oid = $1`,
      [found.rows[0].oid],
    );
    return rows[0]!;
  };
  return transaction(connection, { mode: "read", work });
}
