import { checkCondition } from "../condition.ts";
import { rowQuery } from "../definition.ts";
import { columnName, sqlExpression, sqlFilter, tableName } from "../options.ts";
import { orphansOf } from "./relationships.ts";

export const relationshipsWhere = rowQuery({
  on: "column",
  args: {
    to: tableName,
    field: columnName,
    from_condition: sqlFilter.optional(),
    to_condition: sqlExpression.optional(),
  },
  keepsColumns: true,
  skips: ({ column }) => `${column.sql} is null`,
  offenders(scope, { to, field, to_condition }) {
    const parent = scope.tableNamed(to);
    if (!to_condition || parent.rows === 0) return orphansOf(scope, { to, field });
    // It throws for what is plainly no condition, which SQLite would take for true.
    checkCondition(to_condition);
    return orphansOf(scope, { to, field, among: to_condition });
  },
  offence: ({ column }, { to, field, to_condition }) =>
    `${column.name} has no match in ${to}.${field}` +
    (to_condition ? ' that meets "to_condition"' : ""),
});
