/** The tests that a table's profile suggests. All but the relationships hold of today's rows. */

import { isNumeric } from "../core/value.ts";
import { keyOf, parentOf } from "./keys.ts";
import { looksPersonal } from "./personal.ts";
import { type ColumnProfile, isNamedAsKey, type TableProfile } from "./profile.ts";

export type Test = string | Record<string, object>;

/** A set of values is small, seen often enough to be whole, and made of labels. */
const VALUE_SET = { most: 8, rowsEach: 10, longest: 40 };

export function proposeTests(
  table: TableProfile,
  tables: readonly TableProfile[],
): [column: string, tests: Test[]][] {
  const key = keyOf(table);
  const hidden = tables.flatMap(({ columns }) => columns.filter((column) => column.hidden));
  return table.columns.flatMap((column): [string, Test[]][] => {
    if (column.values.size === 0) return [];
    const parent = parentOf(column, { table, tables });
    const tests: Test[] = [];
    // Past the values that a profile keeps, a repeat would have gone unseen.
    if (column === key) tests.push(key.hasMore ? { unique: { severity: "warn" } } : "unique");
    if (column.nulls === 0) tests.push("not_null");
    if (parent) tests.push({ relationships: { ...parent, severity: "warn" } });
    else if (column !== key && !column.hidden) {
      tests.push(...valueRule(column, { filled: table.rows - column.nulls, hidden }));
    }
    return tests.length > 0 ? [[column.name, tests]] : [];
  });
}

function valueRule(
  column: ColumnProfile,
  { filled, hidden }: { filled: number; hidden: ColumnProfile[] },
): Test[] {
  const nulls = column.nulls > 0 && { allow_null: true };
  const { type, min, max, values } = column;
  if (isNumeric(type)) {
    if (min < 0 || isNamedAsKey(column)) return [];
    // Today's extremes are no rule: the next load would break them.
    const isShare = max <= 1 && values.size > 1 && filled >= 2 * VALUE_SET.rowsEach;
    return [{ accepted_range: { min_value: 0, ...isShare && { max_value: 1 }, ...nulls } }];
  }
  const isSmall = values.size > 1 && values.size <= VALUE_SET.most &&
    filled >= values.size * VALUE_SET.rowsEach;
  if (type !== "text" || !isSmall) return [];
  const labels = [...values].map(String).sort();
  const mayBeWritten = (label: string) =>
    label.length <= VALUE_SET.longest && !looksPersonal(label) &&
    !hidden.some((other) => other.values.has(label));
  return labels.every(mayBeWritten) ? [{ accepted_values: { values: labels, ...nulls } }] : [];
}
