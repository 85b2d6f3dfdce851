/** What decides the order of a query's rows. */

import { parseSql } from "./parse.ts";
import { namesIn } from "./reads.ts";
import { type Expression, selectsOf } from "./syntax.ts";
import { codeOf } from "./tokens.ts";

/**
 * Whether the outermost ORDER BY has a key that is not plainly one of the `shown` columns, by its
 * name, its place among `columns` or its expression. Any sort in SQL that cannot be parsed counts.
 */
export function sortsByOthers(
  sql: string,
  { columns, shown }: { columns: readonly string[]; shown: readonly string[] },
): boolean {
  const { query } = parseSql(sql);
  if (!query) return namesIn(sql).has("order");
  const names = shown.map((name) => name.toLowerCase());
  const spell = ({ span }: Expression) =>
    span && codeOf(sql.slice(span.start, span.end)).map(({ value }) => value).join(" ");
  const shownItems = selectsOf(query).flatMap(({ items }) => items)
    .flatMap(({ expression, alias }) => alias && names.includes(alias) && spell(expression) || []);
  const isShown = (key: Expression) => {
    const text = spell(key) ?? "";
    if (text === "all") return columns.every((name) => shown.includes(name));
    if (key.kind === "literal") return shown.includes(columns[Number(text) - 1]!);
    const column = key.kind === "brackets" ? key.name : key;
    const isNamed = column.kind === "column" && column.path.length <= 2 &&
      names.includes(column.path.at(-1)!);
    return isNamed || shownItems.includes(text);
  };
  return !query.orderBy.every(isShown);
}

/** Whether it may have an outermost ORDER BY, and surely has no outermost LIMIT, OFFSET or FETCH. */
export function sortsWithoutLimit(sql: string): boolean {
  const { query } = parseSql(sql);
  if (query) return query.orderBy.length > 0 && !query.isLimited;
  const words = namesIn(sql);
  return words.has("order") && !["limit", "offset", "fetch"].some((word) => words.has(word));
}
