/** Converts an incremental table's earlier rows to the types that its SQL now selects, losing no digit. */

import { quoteName } from "../../sql/spelling.ts";
import { tooPreciseForFloat } from "../decimals.ts";
import type { TypeChange } from "../engine.ts";
import type { Connection } from "./connections.ts";
import type { Environment } from "./environment.ts";
import { fieldsOf } from "./tables.ts";
import { quote } from "./names.ts";

export async function findTypeChanges(
  connection: Connection,
  { table, sql, environment }: { table: string; sql: string; environment: Environment },
): Promise<TypeChange[]> {
  const typesOf = async (sql: string) => {
    const fields = await fieldsOf(connection, { sql, environment });
    const { rows } = await connection.query<{ type: string }>(
      "select pg_catalog.format_type(pg_catalog.unnest($1::oid[]), null) as type",
      [fields.map(({ dataTypeID }) => dataTypeID)],
    );
    return new Map(fields.map(({ name }, i) => [name, rows[i]!.type]));
  };
  const selected = await typesOf(sql);
  const rows = `select * from ${quote(table)}`;
  const changes: TypeChange[] = [];
  for (const [name, was] of await typesOf(rows)) {
    const [column, is] = [quoteName(name), selected.get(name) ?? was];
    if (was === "numeric" && is === "double precision") {
      const sql = `${rows} where ${column}::float8::text::numeric <> ${column} limit 1`;
      if ((await environment.read(connection, { sql })).rows.length > 0) {
        throw tooPreciseForFloat(name);
      }
    }
    changes.push({ name, cell: conversionOf(column, { was, is }) });
  }
  return changes;
}

function conversionOf(
  column: string,
  { was, is }: { was: string; is: string },
): string | undefined {
  // A file's times are in UTC, and the server would convert them in the login's zone.
  if (was !== is && [was, is].every((type) => /^timestamp.*zone$/.test(type))) {
    return `(${column} at time zone 'UTC')`;
  }
  if (was.endsWith("[]") && is === "text") return `cast(pg_catalog.to_json(${column}) as text)`;
  // A direct cast would keep only 15 digits.
  if (was === "double precision" && is === "numeric") return `${column}::text::numeric`;
  if (was !== "text") return;
  if (is === "uuid" || is === "time without time zone") return `cast(${column} as ${is})`;
  if (!is.endsWith("[]")) return;
  const items = `array(select pg_catalog.json_array_elements_text(cast(${column} as json)))`;
  return `case when ${column} is not null then cast(${items} as ${is}) end`;
}
