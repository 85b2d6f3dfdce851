import { areComparable, mismatch } from "../comparison.ts";
import { rowQuery } from "../definition.ts";
import { nearMissHint } from "../hints.ts";
import { columnName, tableName } from "../options.ts";
import type { Scope } from "../scope.ts";

export const relationships = rowQuery({
  on: "column",
  args: { to: tableName, field: columnName },
  keepsColumns: true,
  skips: ({ column }) => `${column.sql} is null`,
  offenders: (scope, { to, field }) => orphansOf(scope, { to, field }),
  offence: ({ column }, { to, field }) => `${column.name} has no match in ${to}.${field}`,
  async hint({ column, sample, tableNamed, dialect, read }, { to, field }) {
    const parent = tableNamed(to);
    const key = parent.column(field);
    const orphans = sample.map((row) => row[column.name]).filter((v) => typeof v === "string");
    if (key.sensitive || key.type !== "text" || orphans.length === 0) return;
    const loosely = orphans.map((orphan) => `lower(${dialect.literal(orphan.trim())})`).join(", ");
    const { rows } = await read(
      `select ${key.sql} from ${parent.sql} where lower(trim(${
        dialect.asText(key.sql)
      })) in (${loosely}) limit 1`,
    );
    return nearMissHint(orphans, rows.flat());
  },
});

/** The rows whose value is in no row of the parent, or in none that meets `among`. */
export function orphansOf(
  { table, from, column, tableNamed }: Scope<"column">,
  { to, field, among }: { to: string; field: string; among?: string },
): string {
  const parent = tableNamed(to);
  const key = parent.column(field);
  const child = `${table.sql}.${column.sql}`;
  // An empty table matches nothing, and its types are only defaults.
  if (parent.rows === 0) return `select * from ${from} where ${child} is not null`;
  if (!areComparable(column, key)) {
    throw mismatch(column, `the ${key.type} column ${parent.name}.${key.name}`);
  }
  const parents = among ? `${parent.sql} where ${among}` : parent.sql;
  return [
    `select ${table.sql}.* from ${from}`,
    `left join (select distinct ${key.sql} as parent_key from ${parents}) as parent_keys`,
    `  on parent_keys.parent_key = ${child}`,
    `where ${child} is not null and parent_keys.parent_key is null`,
  ].join("\n");
}
