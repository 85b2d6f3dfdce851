/**
 * A row that totals others would double every sum if it were loaded as data. `outline.ts` keeps what
 * is needed of a table, `find.ts` judges its rows, and this file refuses the table or drops them.
 */

import { Failure } from "../../core/diagnostic.ts";
import { limitProblem, LIMITS } from "../../core/limits.ts";
import { listed } from "../../core/wording.ts";
import { settingOf, type Source } from "../source.ts";
import { Footnote, type TextRows, type TextTable } from "../text_table.ts";
import { findPossibleTotal, findTotals, hasFigures, type Reason } from "./find.ts";
import { totalLabelOf } from "./evidence.ts";
import { type Entry, isSum, LAST_ROWS, Outline } from "./outline.ts";

const REASONS: Record<Reason, string> = {
  formula: "The workbook works out this row as a total of others",
  label: "This row is labelled as a total",
  figures: "This row's figures are the sum of other rows'",
};

/**
 * The table as `totals` asks for it. Without that setting, `batches` ends in a `Failure` if any row
 * is a total. To drop them, the file is read through once first, by `reopen`.
 */
export function withoutTotals(
  table: TextTable,
  { source, reopen }: { source: Source; reopen: () => Promise<TextTable> },
): TextTable {
  const { totals } = source.settings;
  if (totals === "keep") return table;
  return {
    ...table,
    batches: totals ? dropTotals(table, { source, reopen }) : rejectTotals(table, source),
  };
}

async function* rejectTotals(table: TextTable, source: Source): AsyncGenerator<TextRows> {
  const outline = new Outline(table, source);
  let footnote: Footnote | undefined;
  for await (const batch of upToFootnote(table, (found) => footnote = found)) {
    outline.add(batch);
    yield batch;
  }
  const found = findTotals(outline.entries(), { ...outline, stated: table.statedTotals });
  const [first, ...others] = [...found.keys()].sort((a, b) => a.number - b.number);
  const line = first?.line ?? table.statedTotals?.values().next().value;
  if (line === undefined && footnote) throw footnote;
  if (line === undefined) {
    const possible = findPossibleTotal(outline.entries(), outline);
    if (!possible) return;
    return void table.notes.push(
      `Line ${possible.line} is the sum of the other rows, and is read as data. Set ` +
        `${settingOf(source, "totals")} to "drop" if it is their total, or else to "keep".`,
    );
  }
  const more = others.length > 0 ? ` (also ${linesOf(others.map(({ line }) => line))})` : "";
  throw new Failure({
    code: "totals-row",
    message: `${REASONS[first ? found.get(first)! : "formula"]}${more}, and as data it would be ` +
      "counted twice",
    place: { file: source.file, line },
    hint: `Set ${settingOf(source, "totals")} to "drop", or to "keep" if the row is data.`,
  });
}

async function* dropTotals(
  table: TextTable,
  { source, reopen }: { source: Source; reopen: () => Promise<TextTable> },
): AsyncGenerator<TextRows> {
  const { dropped, notes } = await findDropped(await reopen(), source);
  let before = 0;
  for await (const batch of upToFootnote(table, () => {})) {
    const first = before + 1;
    const isKept = (_: unknown, index: number) =>
      !dropped.has(first + index) && !table.statedTotals?.has(batch.lines[index]!);
    const rows = batch.rows.filter(isKept);
    before += batch.rows.length;
    if (rows.length > 0) yield { ...batch, rows, lines: batch.lines.filter(isKept) };
  }
  table.notes.push(...notes);
}

/** The row numbers of the totals, and of any remarks under the last of them. */
async function findDropped(opened: TextTable, source: Source) {
  await using table = opened;
  const extent = { rows: Infinity, cells: LIMITS.subtotals.most };
  const outline = new Outline(table, { ...source, extent });
  let footnote: Footnote | undefined;
  let cells = 0;
  for await (const { rows, lines } of upToFootnote(table, (found) => footnote = found)) {
    outline.add({ rows, lines });
    cells += rows.length * table.names.length;
  }
  const entries = outline.entries();
  const stated = table.statedTotals;
  const found = findTotals(entries, { ...outline, stated, isExpected: true });
  const ends = [...entries.slice(0, LAST_ROWS), ...entries.slice(-LAST_ROWS)];
  const inner = found.keys().find((row) => !ends.includes(row) && found.get(row) !== "formula");
  if (inner && entries.some(isSum)) {
    const place = { file: source.file, line: inner.line };
    throw new Failure(
      limitProblem(LIMITS.subtotals, { of: "This table of subtotals", found: cells, place }),
    );
  }

  const last = entries.findLastIndex((row) => found.has(row) || hasFigures(row));
  const endsInTotal = last >= 0 && found.has(entries[last]!);
  if (footnote && !endsInTotal) throw footnote;
  const below = entries.slice(last + 1);
  const remarks = endsInTotal && below.every(isRemark) ? below : [];
  const totals = new Set([...found.keys().map(({ line }) => line), ...stated ?? []]);
  const notes = [];
  if (totals.size > 0) notes.push(`The totals on ${linesOf([...totals])} are left out.`);
  const kept = entries.filter((row) =>
    !found.has(row) && hasFigures(row) && row.labels.some(totalLabelOf)
  );
  if (totals.size > 0 && kept.length > 0) {
    const lines = linesOf(kept.map(({ line }) => line));
    notes.push(`Rows labelled like totals that are not a sum of others are kept: ${lines}.`);
  }
  const firstRemark = remarks[0]?.line ?? footnote?.problem.place?.line;
  if (firstRemark) notes.push(`The text under the totals, from line ${firstRemark}, is left out.`);
  return { dropped: new Set([...found.keys(), ...remarks].map(({ number }) => number)), notes };
}

async function* upToFootnote(
  { batches }: TextTable,
  onFootnote: (footnote: Footnote) => void,
): AsyncGenerator<TextRows> {
  try {
    yield* batches;
  } catch (error) {
    if (!(error instanceof Footnote)) throw error;
    onFootnote(error);
  }
}

function isRemark({ labels }: Entry): boolean {
  return labels.filter(Boolean).length <= 1;
}

function linesOf(lines: number[]): string {
  const shown = listed(lines.toSorted((a, b) => a - b).map(String));
  return `${lines.length === 1 ? "line" : "lines"} ${shown}`;
}
