/**
 * Splits delimited text into rows of fields, each with the line that it starts on, and checks that
 * every row is as wide as the header.
 */

// @ts-types="@types/papaparse"
import Papa from "papaparse";
import { type Diagnostic, Failure, type Place } from "../../core/diagnostic.ts";
import { LIMITS, requireWithin } from "../../core/limits.ts";
import { EMPTY_TEXT, type TextRows } from "../text_table.ts";

const ROW = {
  ...LIMITS.row,
  hint: "Look for a quote on this line that is never closed, or shorten the row.",
};

export interface Dialect {
  delimiter: string;
  /** Spaces after a delimiter belong to it, as in `1, "a, b"`. */
  isSpaced?: boolean;
  /** The field `""` is given as `EMPTY_TEXT`. */
  hasEmptyText?: boolean;
}

/** Splits a file that arrives in pieces, holding only the row that is not yet whole. */
export class Splitter {
  readonly #file: string;
  readonly #dialect: Dialect;
  #line: number;
  #pending = "";

  constructor(dialect: Dialect, { file, line }: { file: string; line: number }) {
    this.#file = file;
    this.#dialect = dialect;
    this.#line = line;
  }

  /** The rows that `piece` completes. Throws a `Failure` for a bad quote or too long a row. */
  push(piece: string): TextRows {
    // Final line breaks wait: one may be half of a CRLF, and those that end the file make no rows.
    const text = this.#pending + piece;
    const whole = withoutFinalBreaks(text);
    const rows = this.#split(whole, { more: true });
    this.#pending += text.slice(whole.length);
    const found = this.#pending.length - "\r\n".length;
    requireWithin(ROW, { of: "This row", found, isPartial: true, place: this.#at(this.#line) });
    return rows;
  }

  /** The last row. */
  end(): TextRows {
    return this.#split(withoutFinalBreaks(this.#pending), { more: false });
  }

  #split(raw: string, { more }: { more: boolean }): TextRows {
    const { text, rows, errors, end } = parse(raw, { ...this.#dialect, more });
    const error = errors.find(({ row = 0 }) => row < rows.length);
    if (error) throw this.#badQuote(this.#line + breaksIn(text.slice(0, error.index)));
    this.#pending = text.slice(end);

    const mayWrap = text.includes('"');
    const lines = rows.map((row) => {
      const start = this.#line++;
      if (mayWrap) { for (const field of row) this.#line += breaksIn(field); }
      return start;
    });
    for (const [index, row] of end > ROW.most ? rows.entries() : []) {
      const place = this.#at(lines[index]!);
      requireWithin(ROW, { of: "This row", found: row.join(",").length, place });
    }
    return { rows, lines };
  }

  #badQuote(line: number): Failure {
    return new Failure({
      code: "unclosed-quote",
      message: "A field opens with a quote on this line, and does not end with one",
      place: this.#at(line),
      hint: 'Close the quote at the end of the field, and write a quote inside it as "".',
    });
  }

  #at(line: number): Place {
    return { file: this.#file, line };
  }
}

/** The rows that a delimiter would give, bad quotes or not. With `more`, the last may be cut off. */
export function previewRows(
  text: string,
  options: Dialect & { more: boolean },
): string[][] {
  return parse(text, options).rows;
}

export function isEmptyRow(row: readonly string[]): boolean {
  return row.every(isBlank);
}

export function isBlank(field: string): boolean {
  return field.trim() === "";
}

export function breaksIn(text: string): number {
  return /[\r\n]/.test(text) ? text.split(/\r\n?|\n/).length - 1 : 0;
}

function parse(raw: string, { more, ...dialect }: Dialect & { more: boolean }) {
  const text = normalise(raw, { ...dialect, more });
  const parser = new Papa.Parser({ delimiter: dialect.delimiter, newline: "\n" });
  const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(text, 0, more);
  return { text, rows: data, errors, end: meta.cursor };
}

/**
 * Makes every row end in LF, as a file may mix the three kinds, and drops the spaces of a spaced
 * delimiter. What is in quotes is a value, and stays.
 */
function normalise(
  text: string,
  { delimiter, isSpaced, hasEmptyText, more }: Dialect & { more: boolean },
): string {
  if (!isSpaced && !text.includes("\r") && !(hasEmptyText && text.includes('""'))) return text;
  if (!isSpaced && !text.includes('"')) return text.replace(/\r\n?/g, "\n");
  const gap = `${RegExp.escape(delimiter)}${isSpaced ? " *" : ""}`;
  const quoted = `"(?<=(?:^|[\\r\\n]|${gap})")[^"]*(?:""[^"]*)*"?`;
  const parts = new RegExp(`${quoted}|\\r\\n?${isSpaced ? `|${gap}` : ""}`, "g");
  return text.replace(parts, (part, at: number) => {
    // At the end of a piece, `""` may be the start of `"""a"""`.
    const isWhole = !more || at + part.length < text.length;
    if (hasEmptyText && part === '""' && isWhole) return `"${EMPTY_TEXT}"`;
    if (part[0] === '"') return part;
    return part[0] === "\r" ? "\n" : delimiter;
  });
}

function withoutFinalBreaks(text: string): string {
  let end = text.length;
  while (text[end - 1] === "\n" || text[end - 1] === "\r") end--;
  return text.slice(0, end);
}

export interface Shape {
  /** How many fields are columns. */
  columns: number;
  /** How many fields a row has: those past the columns are empty. */
  fields: number;
}

/**
 * Empty fields past the last name are dropped if every row has them. In one row alone they may be
 * values pushed along by an unquoted delimiter, so that row is ragged.
 */
export function shapeOf(header: readonly string[], rows: readonly string[][]): Shape {
  const columns = header.findLastIndex((name) => !isBlank(name)) + 1;
  const width = rows[0]?.length ?? 0;
  const allAlike = width >= columns &&
    rows.every((row) => row.length === width && isEmptyRow(row.slice(columns)));
  return { columns, fields: allAlike ? width : header.length };
}

interface RowContext {
  shape: Shape;
  file: string;
  line: number;
  /** What to try besides correcting the row. */
  advice?: string;
}

/** A row's cells, one for each column. Throws a `Failure`, which quotes none, if it is ragged. */
export function cellsOf(row: string[], context: RowContext): string[] {
  const { shape, file, line, advice = "" } = context;
  if (row.length !== shape.fields) throw new Failure(raggedRow(row, context));
  const stray = row.findIndex((field, index) => index >= shape.columns && !isBlank(field));
  if (stray >= 0) {
    throw new Failure({
      code: "unnamed-column",
      message: `Column ${stray + 1} has a value on this line, but no name in the header`,
      place: { file, line },
      hint: `Name the column, or remove the value. ${advice}`.trim(),
    });
  }
  return row.slice(0, shape.columns);
}

export function raggedRow(
  row: string[],
  { shape, file, line, advice = "" }: RowContext,
): Diagnostic {
  const found = row.length === 1 ? "1 field" : `${row.length} fields`;
  const fix = row.length > shape.fields
    ? "Put quotes around a value that holds the delimiter."
    : "Give the row a field for each column, empty if need be.";
  return {
    code: "ragged-row",
    message: `This row has ${found}, where ${shape.fields} ${
      shape.fields === 1 ? "is" : "are"
    } expected`,
    place: { file, line },
    hint: `${fix} ${advice}`.trim(),
  };
}
