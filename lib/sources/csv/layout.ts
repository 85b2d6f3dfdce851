/** Finds, from the start of a file, what separates its fields and where its table begins. */

import { Failure, type Place } from "../../core/diagnostic.ts";
import { looksTyped } from "../typing/families.ts";
import { commentLines } from "./comments.ts";
import { breaksIn, type Dialect, isBlank, isEmptyRow, previewRows } from "./split.ts";

interface Layout {
  dialect: Dialect;
  /** How many lines stand above the table. */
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
