/** Numbers that a query types into its own result. A claim would tie out to them, and prove nothing. */

import { findNamed } from "../core/names.ts";
import type { Column } from "../core/value.ts";
import { numeralsIn } from "../prose/scan.ts";
import { readString } from "../sql/spelling.ts";
import { isName, type Placed, placed, syntaxAround, syntaxOf } from "../sql/tokens.ts";

const ENDS_LIST = /^(from|where|union|intersect|except|order|limit)$/;
const KEYWORD = /^(as|distinct|all|null|case|when|then|else|end|and|or|not|true|false|precision)$/;

/** The first of its `columns` that is a constant number, as it is written. */
export function typedNumberIn(sql: string, columns: Column[]): string | undefined {
  const constant = selectItems(placed(sql)).find((item) =>
    (item[0]?.depth === 0 || findNamed(columns, item.at(-1)?.value ?? "")) &&
    isConstant(item) &&
    item.some(({ kind }) => kind === "number")
  );
  return constant && sql.slice(constant[0]!.offset, endOf(constant.at(-1)!));
}

/** The texts with a number that it may return, as 'up 49%'. */
export function typedLabelsIn(sql: string): string[] {
  return selectItems(placed(sql)).flatMap(labelsIn).filter((label) => numeralsIn(label).length > 0);
}

/** The items of every select list, those of subqueries too. */
function selectItems(tokens: Placed[]): Placed[][] {
  return tokens.flatMap((select, start) => {
    if (syntaxOf(select) !== "select") return [];
    const items: Placed[][] = [[]];
    for (const token of tokens.slice(start + 1)) {
      const word = token.depth === select.depth ? syntaxOf(token) : "";
      if (token.depth < select.depth || ENDS_LIST.test(word)) break;
      if (word === ",") items.push([]);
      else items.at(-1)!.push(token);
    }
    return items;
  });
}

/** It names no column, and counts no rows. */
function isConstant(item: Placed[]): boolean {
  return item.every((token, i) => {
    const [before, word, after] = syntaxAround(item, i);
    if (!isName(token) || KEYWORD.test(word)) return true;
    if (after === "(") return !/^(count|sum|over|ntile)$/.test(word);
    const isAliasOrType = before === "as" || before === ":" || before === ")" ||
      item[i - 1]?.kind === "number";
    return isAliasOrType;
  });
}

/** The texts that an item may return, and the numbers that it joins to a text. */
function labelsIn(item: Placed[]): string[] {
  return item.flatMap(({ kind, text }, i) => {
    const [before, , after] = syntaxAround(item, i);
    if (kind === "number") return before === "|" || after === "|" ? text : [];
    const isCompared = /^(=|>|<|like|ilike)$/.test(before);
    return kind === "string" && !isCompared ? readString(text) : [];
  });
}

function endOf({ offset, text }: Placed): number {
  return offset + text.length;
}
