/** Names and values written as standard SQL, so that whatever they hold stays a name or a value. */

import type { Value } from "../core/value.ts";

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** The text that a string in plain single quotes stands for. */
export function readString(literal: string): string {
  return literal.slice(1, -1).replaceAll("''", "'");
}

export function writeLiteral(value: Value): string {
  if (typeof value === "string") return `'${value.replaceAll("'", "''")}'`;
  // After a minus sign, a bare negative number would start a comment.
  return typeof value === "number" && value < 0 ? `(${value})` : String(value);
}

/** The SQL with each edit's text in place of its span. Edits at one place keep their order. */
export function edited(sql: string, edits: { start: number; end: number; text: string }[]): string {
  let [result, done] = ["", 0];
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start)) {
    result += sql.slice(done, start) + text;
    done = end;
  }
  return result + sql.slice(done);
}
