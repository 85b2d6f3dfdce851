/** A sheet of an .xlsx file as a stream of rows of text. Its "lines" are the sheet's row numbers. */

import { Failure, fileFailure, messageOf } from "../../core/diagnostic.ts";
import { LIMITS, requireWithin } from "../../core/limits.ts";
import { sameName, suggest } from "../../core/names.ts";
import { titleRows } from "../csv/layout.ts";
import { isBlank } from "../csv/split.ts";
import { joinHeader, readHeader, requireOneHeaderRow } from "../header.ts";
import { settingOf, type Source } from "../source.ts";
import {
  EMPTY_TEXT,
  ROWS_A_BATCH,
  type TextRows,
  type TextTable,
  withShortRows,
} from "../text_table.ts";
import { numbers } from "../typing/numbers.ts";
import { addressOf, type Merge, type Row, type Sheet, Workbook } from "./workbook.ts";

/** Throws a `Failure` for a bad file or header, as `batches` does for a bad cell. */
export async function openXlsx(source: Source): Promise<TextTable> {
  try {
    return readTable(new Workbook(await Deno.readFile(source.path), source), source);
  } catch (error) {
    throw asFailure(error, source);
  }
}

function readTable(workbook: Workbook, source: Source): TextTable {
  const { file, settings } = source;
  const { sheet, skipped } = chosenSheet(workbook, source);
  const rows = workbook.rows(sheet)
    .filter(({ line }) => line > (settings.skip ?? 0));
  const nextBatch = () =>
    Array.from({ length: ROWS_A_BATCH }).flatMap(() => rows.next().value ?? []);

  const head = nextBatch();
  const headerRows = settings.header_rows ?? 1;
  const isStacked = headerRows > 1;
  const title = settings.skip === undefined && !settings.columns ? titleOf(head, { isStacked }) : 0;
  const first = head.slice(title);
  const headers = first.splice(0, settings.columns ? 0 : headerRows);
  const header = headers.at(-1);
  if (!header && !settings.columns) throw emptySheet(source);
  // A table need not start in column A.
  const joined = header ? joinHeader(headers.map(textsOf)) : [];
  const margin = Math.max(0, joined.findIndex(Boolean));
  const written = settings.columns ?? joined.slice(margin);
  const line = headers[0]?.line ?? 1;
  const sample = first.slice(0, 100).map((row) => textsOf(row).slice(margin));
  requireOneHeaderRow(written, { rows: sample, source, line: first[0]?.line ?? line });
  const { names, notes } = readHeader(written, { source, line, hasTitle: title > 0 });
  if (skipped.length > 0) {
    notes.push(`The sheet "${sheet.name}" is read, and the notes in ${namesOf(skipped)} are not.`);
  }
  const declared = workbook.totalsRows(sheet);
  const statedTotals = new Set<number>();

  const merges = workbook.merges(sheet).filter(({ bottom }) => bottom > (header?.line ?? 0));
  const withLabels = labelFiller(merges);

  const unavailable: string[] = [];
  function cellsOf({ line, cells, emptyStrings, isTotal }: Row): string[] {
    if (isTotal || declared.includes(line)) statedTotals.add(line);
    // It will be refused or dropped, so its formulas need no results.
    const isLeftOut = statedTotals.has(line) && settings.totals !== "keep";
    const texts: string[] = names.map((_, i) =>
      emptyStrings?.includes(margin + i) ? EMPTY_TEXT : ""
    );
    cells.forEach((cell, column) => {
      const { text, kind } = cell!;
      const fault = (code: CellFault) => cellFault(code, { source, column, line, text });
      if (isLeftOut && kind && kind !== "number") return;
      if (kind === "uncalculated") throw fault("uncalculated-formula");
      if (column < margin || column >= margin + names.length) {
        if (!isBlank(text)) throw fault("unnamed-column");
      } else if (kind !== "error") {
        texts[column - margin] = kind ? text.replace(".", settings.decimal ?? ".") : text;
      } else if (text === "#N/A") unavailable.push(addressOf(column, line));
      else throw fault("error-cell");
    });
    return texts;
  }

  async function* batches(): AsyncGenerator<TextRows> {
    // A workbook stores a text once, however many cells show it.
    let found = 0;
    try {
      for (let batch = first; batch.length > 0; batch = nextBatch()) {
        const texts = {
          rows: batch.map(withLabels).map(cellsOf),
          lines: batch.map(({ line }) => line),
        };
        for (const row of texts.rows) for (const text of row) found += text.length;
        const place = { file, line: batch.at(-1)!.line };
        requireWithin(LIMITS.sheet, { of: "The sheet's text", found, isPartial: true, place });
        yield withShortRows(texts, source);
      }
    } catch (error) {
      throw asFailure(error, source);
    }
    if (unavailable.length > 0) {
      notes.push(
        `#N/A is read as NULL (${unavailable.length} in all, first in ${unavailable[0]}).`,
      );
    }
    if (merges[0]) {
      notes.push(
        `In merged cells, such as ${
          merges[0].range
        }, a label or date is repeated in each row, and a ` +
          "number in the first alone.",
      );
    }
  }
  return {
    names,
    notes,
    statedDecimal: ".",
    statedTotals,
    fractions: new Set(
      names.filter((_, i) => first.some(({ cells }) => cells[margin + i]?.isFraction)),
    ),
    batches: batches(),
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}

/**
 * Takes the rows in order, and repeats a label in each row that its merged cell spans. A number is
 * not repeated, since a sum would then count it several times.
 */
function labelFiller(merges: Merge[]): (row: Row) => Row {
  const starting = Map.groupBy(merges, ({ top }) => top);
  let open: (Merge & { label: Row["cells"][number] })[] = [];
  return (row) => {
    const { line, cells } = row;
    open = open.filter(({ bottom }) => bottom >= line);
    for (const { column, label } of open) cells[column] ??= label;
    for (const merge of starting.get(line) ?? []) {
      const label = cells[merge.column];
      if (label && !label.kind && !isQuantity(label.text)) open.push({ ...merge, label });
    }
    return row;
  };
}

function isQuantity(text: string): boolean {
  return numbers.conventions.some((mark) => numbers.read(text.trim(), mark)?.isCode === false);
}

/** The one that `sheet` names, or else the only one that shows anything but notes. */
function chosenSheet(workbook: Workbook, source: Source): { sheet: Sheet; skipped: Sheet[] } {
  const { sheets } = workbook;
  const wanted = source.settings.sheet;
  const place = { file: source.file, line: 1 };
  if (wanted !== undefined) {
    const sheet = sheets.find(({ name }) => sameName(name.trim(), wanted));
    if (sheet) return { sheet, skipped: [] };
    const hint = suggest(wanted, sheets.map(({ name }) => name));
    const message = `${source.file} has no sheet "${wanted}"`;
    throw new Failure({ code: "unknown-sheet", message, place, hint });
  }
  const visible = sheets.filter(({ isHidden }) => !isHidden);
  const filled = visible.filter((sheet) =>
    visible.length === 1 || workbook.rows(sheet).some(Boolean)
  );
  if (filled.length === 0) throw emptySheet(source);
  if (filled.length === 1) return { sheet: filled[0]!, skipped: [] };
  const skipped = filled.filter((sheet) => holdsNotes(workbook, sheet));
  const [sheet, another] = filled.filter((sheet) => !skipped.includes(sheet));
  if (sheet && !another) return { sheet, skipped };
  throw new Failure({
    code: "ambiguous-sheet",
    message: `${source.file} has several sheets: ${namesOf(filled)}`,
    place,
    hint: `Name one in ${settingOf(source, "sheet")}. For each other that you need, add a source ` +
      "with its own path and sheet.",
  });
}

const README = /^\W*(?:read[ _-]?me|about|instructions|lies ?mich|lisez[ -]?moi|l[ée]ame)\b/i;
const NOTES = /^\W*(?:notes?|info|information|cover|contents|disclaimer|help)\W*$/i;

/** By its name, or as a single column that has sentences and no numbers. */
function holdsNotes(workbook: Workbook, sheet: Sheet): boolean {
  if (README.test(sheet.name)) return true;
  const rows = workbook.rows(sheet).take(100).map(({ cells }) =>
    cells.flatMap((cell) => cell ?? [])
  ).toArray();
  if (rows.some((cells) => cells.length > 1 || cells[0]!.kind)) return false;
  return NOTES.test(sheet.name) ||
    rows.length < 20 && rows.some(([cell]) => cell!.text.split(" ").length > 5);
}

function namesOf(sheets: Sheet[]): string {
  return sheets.map(({ name }) => `"${name}"`).join(", ");
}

/** How many of the rows are a title, by the rule for CSV, to which empty rows matter. */
function titleOf(rows: Row[], options: { isStacked: boolean }): number {
  const width = Math.max(2, ...rows.map(({ cells }) => cells.length));
  const grid = rows.slice(0, 100).flatMap((row, index) => {
    const texts = Object.assign(Array<string>(width).fill(""), textsOf(row));
    const followsGap = index > 0 && row.line > rows[index - 1]!.line + 1;
    return followsGap ? [{ texts: ["", ""] }, { texts, index }] : [{ texts, index }];
  });
  return grid[titleRows(grid.map(({ texts }) => texts), options)]?.index ?? 0;
}

function textsOf({ cells }: Row): string[] {
  const texts = Array.from(cells, (cell) => cell?.text ?? "");
  return texts.slice(0, texts.findLastIndex((text) => !isBlank(text)) + 1);
}

type CellFault = "error-cell" | "uncalculated-formula" | "unnamed-column";

function cellFault(
  code: CellFault,
  { source, column, line, text }: { source: Source; column: number; line: number; text: string },
): Failure {
  const ifTitled = `If rows come before the header, count them in ${settingOf(source, "skip")}.`;
  const [says, hint] = ({
    "error-cell": [
      `holds the error ${text}`,
      "Fix the formula, or wrap it in IFERROR to leave the cell empty.",
    ],
    "uncalculated-formula": [
      "holds a formula that was never calculated",
      "Open the file in a spreadsheet, recalculate it and save it.",
    ],
    "unnamed-column": [
      "has a value, but its column has no name",
      `Name the column, or remove the value. ${ifTitled}`,
    ],
  } as const)[code];
  const message = `Cell ${addressOf(column, line)} ${says}`;
  return new Failure({ code, message, place: { file: source.file, line }, hint });
}

function emptySheet(source: Source): Failure {
  const { skip } = source.settings;
  return new Failure({
    code: "empty-source",
    message: skip ? `The sheet has no header below row ${skip}` : "The sheet is empty",
    place: { file: source.file, line: 1 },
    hint: skip
      ? `Lower ${settingOf(source, "skip")}.`
      : `Give it a header row, or name another in ${settingOf(source, "sheet")}.`,
  });
}

function asFailure(error: unknown, { file }: Source): Failure {
  return error instanceof Failure ? error : fileFailure(file, {
    code: "unreadable-source",
    message: `Cannot read ${file} as a workbook: ${messageOf(error)}`,
    hint: "Save it again as .xlsx with no password, or as CSV.",
  });
}
