/** `select {id, name}, …` stands for every query that has at least one of those columns. */

import { splitAtCommas } from "../../sql/statements.ts";
import { codeOf, syntaxOf } from "../../sql/tokens.ts";

export const MOST_CHOICES = 6;

/**
 * A later `{}`, as in `group by {}`, repeats the choice. Braces in a string, a comment or a struct
 * are left alone. Undefined if there are too many columns to choose from.
 */
export function expandChoices(sql: string): string[] | undefined {
  const [choice, ...rest] = bracesIn(sql);
  if (!choice || choice.items.length === 0) return [sql];
  const spans = [choice, ...rest.filter(({ items }) => items.length === 0)];
  if (choice.items.length > MOST_CHOICES) return;
  const subsets = choice.items.reduce<string[][]>(
    (found, item) => [...found, ...found.map((subset) => [...subset, item])],
    [[]],
  );
  return subsets.slice(1).map((subset) =>
    spans.reduceRight(
      (text, { start, end }) => text.slice(0, start) + subset.join(", ") + text.slice(end),
      sql,
    )
  );
}

function bracesIn(sql: string): { start: number; end: number; items: string[] }[] {
  const found = [];
  let start: number | undefined;
  for (const token of codeOf(sql)) {
    const symbol = syntaxOf(token);
    const { offset } = token;
    const isStructKey = symbol === ":" && sql[offset - 1] !== ":" && sql[offset + 1] !== ":";
    if (symbol === "}" && start !== undefined) {
      const items = splitAtCommas(sql.slice(start + 1, offset)).map((item) => item.trim());
      found.push({ start, end: offset + 1, items: items.filter(Boolean) });
    }
    if (symbol === "{") start = offset;
    else if (symbol === "}" || isStructKey) start = undefined;
  }
  return found;
}
