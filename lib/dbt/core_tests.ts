/** dbt's four core tests as SQL, for a `column_name` that is an expression. */

import { quoteName } from "../sql/spelling.ts";

interface Use {
  table: string;
  where?: string;
  expression: string;
  args: Record<string, unknown>;
  strict?: boolean;
}

/** Undefined for any other test or arguments, whose fault the plan then names. */
export function coreTestSql(
  kind: string,
  { table, where = "true", expression, args, strict }: Use,
): string | undefined {
  const takes = (...keys: string[]) => Object.keys(args).every((key) => keys.includes(key));
  const rows = `(select ${expression} as tested from ${
    quoteName(table)
  } where ${where}) as under_test`;
  const values = `select tested, count(*) as copies from ${rows}`;

  if (kind === "not_null" && takes()) return `select * from ${rows} where tested is null`;
  if (kind === "unique" && takes()) {
    return `${values} where tested is not null group by tested having count(*) > 1`;
  }
  if (kind === "accepted_values" && Array.isArray(args.values) && takes("values", "quote")) {
    const list = args.values.map((value) => args.quote === false ? value : `'${value}'`).join(", ");
    const nulls = strict ? " or tested is null" : "";
    return `${values} where tested not in (${list})${nulls} group by tested`;
  }
  if (kind === "relationships" && args.to && args.field && takes("to", "field")) {
    const parents = `select ${args.field} as parent_key from ${quoteName(String(args.to))}`;
    return `select tested from ${rows} left join (${parents}) as parents on parent_key = tested ` +
      "where tested is not null and parent_key is null";
  }
}
