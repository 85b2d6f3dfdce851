/** What decides the order of a query's rows. */

import { isName, type Placed, placed, syntaxOf } from "./tokens.ts";

const AFTER_KEYS = /^(limit|offset|fetch|;)$/;
const DIRECTION = /( (asc|desc))?( nulls (first|last))?$/;

/**
 * Whether the outermost ORDER BY has a key that is not plainly one of the `shown` columns, by its
 * name, its place among `columns` or its expression.
 */
export function sortsByOthers(
  sql: string,
  { columns, shown }: { columns: readonly string[]; shown: readonly string[] },
): boolean {
  const tokens = placed(sql);
  const isOuter = (token: Placed, word: RegExp) => token.depth === 0 && word.test(syntaxOf(token));
  const start = tokens.findLastIndex((token, i) =>
    isOuter(token, /^order$/) && syntaxOf(tokens[i + 1]) === "by"
  );
  if (start < 0) return false;
  const keys: Placed[][] = [[]];
  for (const token of tokens.slice(start + 2)) {
    if (isOuter(token, AFTER_KEYS)) break;
    if (isOuter(token, /^,$/)) keys.push([]);
    else keys.at(-1)!.push(token);
  }

  const spell = (some: Placed[]) => some.map(({ value }) => value).join(" ");
  const selected = ` ${spell(tokens.slice(0, start))} `;
  const names = shown.map((name) => name.toLowerCase());
  const isShown = (key: Placed[]) => {
    const text = spell(key).replace(DIRECTION, "");
    if (text === "all") return columns.every((name) => shown.includes(name));
    if (/^\d+$/.test(text)) return shown.includes(columns[Number(text) - 1]!);
    const isQualified = isName(key[0]) && syntaxOf(key[1]) === ".";
    const bare = isQualified ? spell(key.slice(2)).replace(DIRECTION, "") : text;
    return names.some((name) =>
      name === bare ||
      ["select", "distinct", ","].some((before) =>
        ["as ", ""].some((as) => selected.includes(` ${before} ${text} ${as}${name} `))
      )
    );
  };
  return !keys.every(isShown);
}
