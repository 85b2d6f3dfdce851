/** Guesses each table's key, and the columns that refer to one. */

import { type ColumnProfile, isNamedAsKey, type TableProfile } from "./profile.ts";
import { wordsOf } from "./words.ts";

/** With fewer rows, values are distinct by chance, and only a name can tell a key. */
const ENOUGH_ROWS = 20;
const KEY_TYPES = ["integer", "text", "date", "timestamp"];

/** The column with no NULL or repeat that is named for its table, or else comes first. */
export function keyOf(table: TableProfile): ColumnProfile | undefined {
  const distinct = table.columns.filter((c) => c.nulls === 0 && !c.repeats && c.values.size > 0);
  const named = distinct.filter(isNamedAsKey);
  const first = distinct.find((column) => column === table.columns[0]);
  const isPlausible = first && KEY_TYPES.includes(first.type) &&
    (isNamedAsKey(first) || table.rows >= ENOUGH_ROWS);
  return named.find((column) => stemOf(column) === "" || isNamedFor(column, table)) ??
    (isPlausible ? first : undefined);
}

/** Another table's key that the column is named for, and that holds at least half of its values. */
export function parentOf(
  column: ColumnProfile,
  { table, tables }: { table: TableProfile; tables: readonly TableProfile[] },
): { to: string; field: string } | undefined {
  if (!isNamedAsKey(column) || column.values.size === 0) return;
  const isOwnKey = column === keyOf(table);
  if (isOwnKey && isNamedFor(column, table)) return;
  const [best] = tables.flatMap((parent) => {
    const key = keyOf(parent);
    if (parent === table || key?.type !== column.type) return [];
    const namesTable = isNamedFor(column, parent);
    const namesKey = !isOwnKey && stemOf(key) !== "" &&
      joined(column.name).endsWith(joined(key.name));
    if (!namesTable && !namesKey) return [];
    const share = column.values.intersection(key.values).size / column.values.size;
    if (share < 0.5 && !key.hasMore) return [];
    return [{ to: parent.name, field: key.name, score: share + +namesTable + +namesKey }];
  }).sort((a, b) => b.score - a.score);
  return best && { to: best.to, field: best.field };
}

/** As `billing_customer_id` is for `raw_customers`. */
function isNamedFor(column: ColumnProfile, table: TableProfile): boolean {
  const name = joined(wordsOf(table.name).replace(/^(raw|stg|src|dim|fact|fct) | raw$/, ""));
  const forms = [name, name.replace(/s$/, ""), name.replace(/es$/, ""), name.replace(/ies$/, "y")];
  return forms.some((form) => form !== "" && stemOf(column).endsWith(form));
}

function stemOf({ name }: ColumnProfile): string {
  return joined(name).replace(/(id|key|code)$/, "");
}

function joined(name: string): string {
  return wordsOf(name).replaceAll(" ", "");
}
