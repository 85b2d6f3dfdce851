/**
 * Finds, from the start of a file, what separates its fields and where its table begins: below any
 * title, and any comment lines that start with `#`. A header may start with `#` too, as `#,name`
 * does.
 */

import { Failure, type Place } from "../../core/diagnostic.ts";
import { looksTyped } from "../typing/families.ts";
import { breaksIn, type Dialect, isBlank, isEmptyRow, previewRows } from "./split.ts";

interface Layout {
  dialect: Dialect;
  /** How many lines come before the table. */
  skip: number;
  /** Those lines include a title that nobody declared. */
  hasTitle: boolean;
  /** The first of the rows could as well be a comment. */
  mayBeComment?: boolean;
  /** The first rows that are not empty, header included. */
  preview: string[][];
}

interface LayoutOptions {
  file: string;
  /** The file goes on after this text. */
  more: boolean;
  /** How the user can settle the delimiter. */
  hint: string;
  delimiter?: string;
  skip?: number;
  headless?: boolean;
  /** The header has several rows, of which the first may have one cell. */
  isStacked?: boolean;
}

const DELIMITERS = [",", ";", "\t", "|"];
const PREVIEW_ROWS = 100;

/** Throws a `Failure` for a code fence, or if two delimiters fit equally well. */
export function findLayout(head: string, options: LayoutOptions): Layout {
  const announced = /^"?sep=([^"\r\n])"?[,;\t]*(?:[\r\n]|$)/i.exec(head)?.[1];
  const skip = Math.max(options.skip ?? 0, announced ? 1 : 0);
  const text = dropLines(head, skip);
  if (text.startsWith("```")) throw fenced({ file: options.file, line: skip + 1 });
  const mayHaveTitle = options.skip === undefined && !options.headless;

  function layoutWith(dialect: Dialect): Layout {
    const reading = { ...dialect, more: options.more };
    const { count: comments = 0, isUnsure } = mayHaveTitle ? commentLines(text, reading) : {};
    const rows = previewRows(dropLines(text, comments), reading);
    const title = mayHaveTitle ? titleRows(rows, options) : 0;
    const above = rows.slice(0, title).flat().reduce((n, field) => n + breaksIn(field), title);
    const preview = rows.slice(title).filter((row) => !isEmptyRow(row)).slice(0, PREVIEW_ROWS);
    return {
      dialect,
      skip: skip + comments + above,
      hasTitle: comments + title > 0,
      mayBeComment: isUnsure,
      preview,
    };
  }

  const declared = options.delimiter ?? announced;
  const layout = declared
    ? layoutWith({ delimiter: declared })
    : bestOf(DELIMITERS.map((delimiter) => layoutWith({ delimiter })), options);
  return isSpaced(layout) ? layoutWith({ ...layout.dialect, isSpaced: true }) : layout;
}

/** The text after its first `count` lines. */
export function dropLines(text: string, count: number): string {
  const line = /[^\r\n]*(?:\r\n?|\n)/y;
  for (let dropped = 0; dropped < count; dropped++) {
    if (!line.test(text)) return "";
  }
  return text.slice(line.lastIndex);
}

function fenced(place: Place): Failure {
  return new Failure({
    code: "code-fence",
    message: "The table is inside a Markdown code fence",
    place,
    hint: "Remove the lines of backticks above and below it.",
  });
}

function bestOf(layouts: Layout[], { file, hint }: LayoutOptions): Layout {
  const compare = (a: Layout, b: Layout) => fit(b) - fit(a) || widthOf(b) - widthOf(a);
  const [best, second] = layouts.filter((layout) => widthOf(layout) > 1).sort(compare);
  // If only the rows below split, the first may be a title: reading on reports them as ragged.
  if (!best) return layouts.find(splitsBelowFirstRow) ?? layouts[0]!;
  if (!second || compare(best, second) < 0) return best;
  const choices = [best, second].map(({ dialect }) => JSON.stringify(dialect.delimiter)).join(
    " or ",
  );
  throw new Failure({
    code: "ambiguous-delimiter",
    message: `The fields could be separated by ${choices}`,
    place: { file, line: best.skip + 1 },
    hint,
  });
}

/** A space follows each delimiter of the first row, and most of those below. */
function isSpaced({ preview }: Layout): boolean {
  const [first = [], ...rest] = preview.map((row) => row.slice(1).filter((field) => field !== ""));
  const hasSpace = (field: string) => field.startsWith(" ");
  const below = rest.flat();
  return first.length > 0 && first.every(hasSpace) &&
    below.filter(hasSpace).length > below.length / 2;
}

function widthOf({ preview }: Layout): number {
  return preview[0]?.length ?? 0;
}

/** How many rows are as wide as the first, not counting empty fields past its end. */
function fit(layout: Layout): number {
  const width = widthOf(layout);
  return layout.preview.filter((row) => row.length >= width && isEmptyRow(row.slice(width))).length;
}

function splitsBelowFirstRow({ preview }: Layout): boolean {
  const width = preview[Math.floor(preview.length / 2)]?.length ?? 0;
  return width > 1 && preview.filter((row) => row.length === width).length > preview.length / 2;
}

/**
 * How many rows are a title: lone cells above a row of names. A one-column header above ragged rows
 * looks much the same, so an empty row, a `#` or values below the names must show the difference.
 */
export function titleRows(rows: string[][], { isStacked }: { isStacked?: boolean }): number {
  const isMarked = (row: string[]) => /^#\s/.test(row[0]!);
  const width = rows.find((row) => !isMarked(row) && filledCells(row) > 1)?.length;
  const start = rows.findIndex((row) => filledCells(row) > 1 && row.length === width);
  const above = rows.slice(0, Math.max(start, 0));
  if (isStacked) return above.every(isEmptyRow) ? 0 : above.findLastIndex(isEmptyRow) + 1;
  if (above.every(isEmptyRow) || rows[start]!.some(looksTyped)) return 0;

  const below = rows.slice(start + 1, start + PREVIEW_ROWS).filter((row) => !isEmptyRow(row));
  if (below.some((row) => row.length === 1)) return 0;
  const isSetApart = isEmptyRow(above.at(-1)!) || above.every((row) => row[0]!.startsWith("#"));
  return isSetApart || below[0]?.some(looksTyped) ? start : 0;
}

function filledCells(row: string[]): number {
  return row.filter((field) => !isBlank(field)).length;
}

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
function commentLines(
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
