/** The validator is code. It has the gateway prepare a model's SQL, and runs nothing. */

import { withGateway } from "../../workspace/query.ts";
import { findNamed, repeatedName } from "../../core/names.ts";
import type { Column } from "../../core/value.ts";
import { aggregatesIn, isGrouped } from "../audit/aggregates.ts";
import type { Desk } from "./desk.ts";
import type { Task } from "./inquiry.ts";

/** Says which of a test's two groups a row is in. */
export const GROUP_COLUMN = "label";

export interface Valid {
  sql: string;
  columns: Column[];
}

export async function validateSql(
  sql: string,
  { task, options }: { task: Task; options: Desk["options"] },
): Promise<Valid | { sql: string; fault: string }> {
  const { status, reason, hint, columns, reads } = await withGateway(
    options,
    (gateway) => gateway.describe(sql),
  );
  if (status !== "ok") return { sql, fault: `${reason}. ${hint}`.trim() };
  const fault = Object.keys(reads).length === 0
    ? "It reads no table. Compute the result from the data."
    : shapeFault({ sql, columns }, task);
  return fault ? { sql, fault } : { sql, columns };
}

function shapeFault({ sql, columns }: Valid, { role, value }: Task): string | undefined {
  const names = columns.map(({ name }) => name);
  const repeated = repeatedName(names);
  if (repeated) return `Two columns are named ${repeated}. Rename one with AS.`;
  const unnamed = names.find((name) => /\(.*\)$|^\?column\?$|^_col\d+$/s.test(name));
  if (unnamed && !sql.includes(`"${unnamed}"`)) return `Name the column ${unnamed} with AS.`;

  const needed = [...role === "test" ? [GROUP_COLUMN] : [], ...value ? [value] : []];
  const missing = needed.filter((name) => !findNamed(columns, name));
  if (missing.length > 0) {
    return `It must return a column named ${missing.join(" and one named ")}.`;
  }
  if (role === "total" && isGrouped(sql)) return "A total is one row. Leave out GROUP BY.";
  if (role === "total" && aggregatesIn(sql).length === 0) {
    return `Compute ${value} from the tables, with count() or sum().`;
  }
}
