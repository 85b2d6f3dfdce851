/** Splits SQL into statements or list items, and wraps a statement as a subquery. */

import { Failure } from "../core/diagnostic.ts";
import { codeOf, syntaxOf } from "./tokens.ts";

/** Each statement, without the semicolon or comments that follow it. Empty ones are dropped. */
export function statementsOf(sql: string): string[] {
  const statements: string[] = [];
  let start = 0;
  let end = 0;
  for (const token of codeOf(sql)) {
    if (token.text !== ";") {
      end = token.offset + token.text.length;
      continue;
    }
    if (end > start) statements.push(sql.slice(start, end));
    start = token.offset + 1;
  }
  if (end > start) statements.push(sql.slice(start, end));
  return statements;
}

/** One statement in parentheses, ready to follow FROM. It cannot close them itself. */
export function subquery(sql: string): string {
  const [statement, ...others] = statementsOf(sql);
  if (statement === undefined || others.length > 0) {
    throw new Failure({
      code: "not-one-statement",
      message: `Expected one SELECT, but found ${statement ? others.length + 1 : "no"} statements`,
      hint: "Write one SELECT. A WITH clause can hold its steps.",
    });
  }
  if (!isBalanced(statement)) {
    throw new Failure({
      code: "unbalanced-parentheses",
      message: "The parentheses of this SQL do not match",
      hint: "Close each one that is opened, and no more.",
    });
  }
  return `(\n${statement}\n)`;
}

/** The items of a list, split at each comma that is outside parentheses, strings and comments. */
export function splitAtCommas(list: string): string[] {
  const items: string[] = [];
  let [depth, start] = [0, 0];
  for (const token of codeOf(list)) {
    const symbol = syntaxOf(token);
    depth += symbol === "(" ? 1 : symbol === ")" ? -1 : 0;
    if (depth > 0 || symbol !== ",") continue;
    items.push(list.slice(start, token.offset));
    start = token.offset + 1;
  }
  return [...items, list.slice(start)];
}

function isBalanced(sql: string): boolean {
  let depth = 0;
  for (const token of codeOf(sql)) {
    if (syntaxOf(token) === "(") depth++;
    if (syntaxOf(token) === ")" && --depth < 0) return false;
  }
  return depth === 0;
}
