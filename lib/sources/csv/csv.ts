/** A CSV or TSV file as a stream of rows of text. */

import { type Diagnostic, Failure, fileFailure } from "../../core/diagnostic.ts";
import { LIMITS } from "../../core/limits.ts";
import { decode } from "../decode.ts";
import { joinHeader, readHeader, requireOneHeaderRow } from "../header.ts";
import { settingOf, type Source } from "../source.ts";
import { Footnote, type TextRows, type TextTable } from "../text_table.ts";
import { looksTyped } from "../typing/families.ts";
import { dropLines, findLayout, markedLength } from "./layout.ts";
import {
  breaksIn,
  cellsOf,
  isEmptyRow,
  raggedRow,
  type Shape,
  shapeOf,
  Splitter,
} from "./split.ts";

const HEAD_LINES = 100;

/** Throws a `Failure` for a bad header, as `batches` does for a bad row. */
export async function openCsv(source: Source): Promise<TextTable> {
  const pieces = decode(source);
  const close = async () => void await pieces.return();
  try {
    return { ...await readTable(pieces, source), [Symbol.asyncDispose]: close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function readTable(pieces: AsyncGenerator<string, void>, source: Source) {
  const { file, settings } = source;
  const headerRows = settings.header_rows ?? 1;
  const { head, more } = await readHead(pieces, HEAD_LINES + (settings.skip ?? 0));
  const layout = findLayout(head, {
    file,
    more,
    delimiter: settings.delimiter,
    skip: settings.skip,
    headless: settings.columns !== undefined,
    isStacked: headerRows > 1,
    hint: `Set ${settingOf(source, "delimiter")} to the right one.`,
  });
  if (layout.mayBeComment) throw commentOrHeader(source, layout.skip + 1);
  const splitter = new Splitter({ ...layout.dialect, hasEmptyText: true }, {
    file,
    line: layout.skip + 1,
  });
  const first = splitter.push(dropLines(head, layout.skip));
  if (!more) append(first, splitter.end());

  const { header, line } = settings.columns
    ? { header: settings.columns, line: layout.skip + 1 }
    : takeHeader(first, source);
  const shape = shapeOf(header, layout.preview.slice(settings.columns ? 0 : headerRows));
  const written = header.slice(0, shape.columns).map((name) => name.trim());
  const start = first.rows.findIndex((row) => !isEmptyRow(row));
  const rows = first.rows.slice(start, start + HEAD_LINES).filter((row) =>
    row.length === shape.fields
  );
  if (rows[0] === first.rows[start]) {
    requireOneHeaderRow(written, { rows, source, line: first.lines[start]! });
  }
  const { names, notes } = readHeader(written, { source, line, hasTitle: layout.hasTitle });

  async function* split(): AsyncGenerator<TextRows> {
    yield first;
    if (!more) return;
    for await (const piece of pieces) yield splitter.push(piece);
    yield splitter.end();
  }
  // Semicolons are what a spreadsheet writes where the comma is the decimal mark, but not only there.
  const usualDecimal = layout.dialect.delimiter === ";" ? undefined : "." as const;
  const batches = dataRows(split(), { source, shape, notes });
  const isPlain = line === 1 && headerRows === 1 && !layout.dialect.isSpaced &&
    shape.fields === shape.columns;
  const plainDelimiter = isPlain ? layout.dialect.delimiter : undefined;
  return { names, notes, usualDecimal, plainDelimiter, batches };
}

/** Reads until the text has enough lines to show its layout. */
async function readHead(pieces: AsyncIterator<string, void>, lines: number) {
  let head = "";
  for (let seen = 0; seen <= lines && head.length <= 2 * LIMITS.row.most;) {
    const piece = await pieces.next();
    if (piece.done) return { head, more: false };
    head += piece.value;
    seen = breaksIn(head.slice(markedLength(head)));
  }
  return { head, more: true };
}

function append(batch: TextRows, { rows, lines }: TextRows): void {
  batch.rows.push(...rows);
  batch.lines.push(...lines);
}

/** Removes the header, and the empty rows above it, from the first batch. */
function takeHeader({ rows, lines }: TextRows, source: Source) {
  const index = rows.findIndex((row) => !isEmptyRow(row));
  if (index < 0) {
    const { skip } = source.settings;
    throw fileFailure(source.file, {
      code: "empty-source",
      message: skip ? `The file has no header below line ${skip}` : "The file is empty",
      hint: skip
        ? `Lower ${settingOf(source, "skip")}.`
        : "Give it a header row of column names, or remove it.",
    });
  }
  const end = index + (source.settings.header_rows ?? 1);
  return {
    header: joinHeader(rows.splice(0, end).slice(index)),
    line: lines.splice(0, end)[index]!,
  };
}

function commentOrHeader(source: Source, line: number): Failure {
  return new Failure({
    code: "ambiguous-header",
    message: "This line starts with #, and could be a comment or the header",
    place: { file: source.file, line },
    hint: `Set ${settingOf(source, "skip")} to ${line} if it is a comment, or to ${
      line - 1
    } if it is the header.`,
  });
}

/**
 * Drops empty rows, but in a file of one column, where an empty row is an empty field. A row of
 * separators alone could be a record of NULLs, so dropping one adds to `notes`.
 */
async function* dataRows(
  batches: AsyncIterable<TextRows>,
  { source, shape, notes }: { source: Source; shape: Shape; notes: string[] },
): AsyncGenerator<TextRows> {
  const advice = source.settings.columns
    ? `${settingOf(source, "columns")} must name every column.`
    : `If the table is misread, set ${settingOf(source, "delimiter")}, or count the lines above ` +
      `the header in ${settingOf(source, "skip")}.`;
  const hasSpareFields = shape.fields > shape.columns;
  const { empty_rows: choice } = source.settings;
  let firstDropped: number | undefined;
  /** The first of the latest rows, if each is a lone field. */
  let footnote: Diagnostic | undefined;
  for await (const batch of batches) {
    const rows: string[][] = [];
    const lines: number[] = [];
    batch.rows.forEach((row, index) => {
      const line = batch.lines[index]!;
      if (shape.fields > 1 && isEmptyRow(row)) {
        if (row.length !== shape.fields || choice === "drop") return;
        if (choice === undefined) return void (firstDropped ??= line);
      }
      if (row.length === 1 && shape.fields > 1 && !looksTyped(row[0]!)) {
        return void (footnote ??= raggedRow(row, { shape, file: source.file, line, advice }));
      }
      if (footnote) throw new Failure(footnote);
      const fits = row.length === shape.fields && !hasSpareFields;
      rows.push(fits ? row : cellsOf(row, { shape, file: source.file, line, advice }));
      lines.push(line);
    });
    if (rows.length > 0) yield { rows, lines };
  }
  if (firstDropped !== undefined) {
    notes.push(
      `rows of empty fields were left out, the first on line ${firstDropped}; ` +
        `to read them as NULLs, set ${settingOf(source, "empty_rows")} to "keep"`,
    );
  }
  if (footnote) throw new Footnote(footnote);
}
