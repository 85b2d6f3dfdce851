/** Lines that start with `#` above a header. A header may start with one too, as `#,name` does. */

import { looksTyped } from "../typing/families.ts";
import { type Dialect, isBlank, isEmptyRow, previewRows } from "./split.ts";

const MARKED_LINES = /^(?:[ \t]*[\r\n]|"?#[^\r\n]*[\r\n])*/;
const ROWS_COMPARED = 20;

/** How long the start of the text is that holds only blank lines and lines that start with `#`. */
export function markedLength(text: string): number {
  return MARKED_LINES.exec(text)![0].length;
}

/**
 * How many lines at the start are comments, with the blank ones among them. `isUnsure` if the last
 * of them could as well be the header.
 */
export function commentLines(
  text: string,
  options: Dialect & { more: boolean },
): { count: number; isUnsure?: boolean } {
  const length = markedLength(text);
  const lines = text.slice(0, length).split(/\r\n?|\n/).slice(0, -1);
  if (lines.every(isBlank)) return { count: 0 };
  const rowOf = (line: string) => previewRows(line, { ...options, more: false })[0] ?? [];
  const [next, ...below] = previewRows(text.slice(length), options)
    .filter((row) => !isEmptyRow(row)).slice(0, ROWS_COMPARED);
  if (!next) {
    return {
      count: Math.max(0, lines.findIndex((line) => !isBlank(line) && !/^"?#\s/.test(line))),
    };
  }

  const hasProseSpacing = (row: string[]) => row.slice(1).some((field) => field.startsWith(" "));
  const mayBeRow = (row: string[]) =>
    row.length === next.length && (hasProseSpacing(next) || !hasProseSpacing(row)) &&
    (row.length === 1 || !isEmptyRow(row.slice(1)));
  // Rows of data may start with `#` too, so the header is the first of the last lines that fit.
  const header = lines.findLastIndex((line) => isBlank(line) || !mayBeRow(rowOf(line))) + 1;
  if (header === lines.length) return { count: header };
  const isTypedBelow = (field: string, i: number) =>
    !isBlank(field) && !looksTyped(field) &&
    below.some((row) => looksTyped(row[i] ?? ""));
  if (next.some(isTypedBelow) && !next.some(looksTyped)) return { count: lines.length };
  const isUnsure = /^"?#\s/.test(lines[header]!) && !next.some(looksTyped);
  return { count: header, isUnsure };
}
