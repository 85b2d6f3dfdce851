/** The filters that hold for every row of a query's result. */

import { parseSql } from "./parse.ts";
import { readString } from "./spelling.ts";
import { type Expression, operandsOf, partsOf, selectsOf } from "./syntax.ts";

/**
 * Each `column = 'text'` that the WHERE of a plain SELECT requires. For an expression such as
 * `substr(day, 1, 7)`, `column` is the one that it reads. A query with a subquery, a self-join
 * or a set operation has none, since a value in its result may come from rows that fail the filter.
 */
export function equalityFilters(sql: string): { column: string; value: string }[] {
  const { query } = parseSql(sql);
  if (!query) return [];
  const [select, other] = selectsOf(query);
  if (!select?.where || other || query.ctes.length > 0) return [];
  const tables = select.from
    ? [select.from.first, ...select.from.joins.map(({ table }) => table)]
    : [];
  const names = tables.flatMap((table) => table.kind === "named" ? table.path.join(".") : []);
  const parts = select.items.flatMap(({ expression }) => partsOf(expression));
  if (new Set(names).size < tables.length || parts.some(({ kind }) => kind === "subquery")) {
    return [];
  }
  return operandsOf(select.where, ["and"]).flatMap((condition) => {
    if (condition.kind !== "operation" || condition.operator !== "=") return [];
    const literal = condition.operands.find(isText);
    const columns = condition.operands.flatMap(partsOf).filter((part) => part.kind === "column");
    if (literal?.kind !== "literal" || columns.length !== 1) return [];
    return { column: columns[0]!.path.at(-1)!, value: readString(literal.text) };
  });
}

function isText(expression: Expression): boolean {
  return expression.kind === "literal" && expression.text.startsWith("'");
}
