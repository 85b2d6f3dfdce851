/**
 * A table's figures and labels, in bounded memory. The first rows are kept one by one. Of the rest,
 * so are the last few and those with a figure far above the usual, as a total of many rows has. The
 * rows between them are kept as sums.
 */

import type { SourceSettings } from "../source.ts";
import type { TextRows, TextTable } from "../text_table.ts";
import { numbers } from "../typing/numbers.ts";
import { isMissingMark } from "../typing/spelling.ts";

/** One row, or the sum of several. */
export interface Entry {
  /** Counted from 1, among the table's rows. A line of JSON may hold many. */
  number: number;
  line: number;
  rows: number;
  /** One for each of the outline's `measures`. NaN where the row has none. */
  figures: number[];
  /** The other cells, in lower case. A sum has none. */
  labels: string[];
}

/** A column of numbers that are not ids or years. */
export interface Measure {
  column: number;
  mark: string;
  /** Its last decimal place, such as 0.01. */
  unit: number;
  /** What its figures seem to be rounded to, such as 5 or 0.01. */
  step: number;
  /** Past the first rows, a figure of this size keeps its row in the outline. */
  large: number;
}

/** How many of the first rows are kept one by one. */
export interface Extent {
  rows: number;
  cells: number;
}

export const FIRST_ROWS: Extent = { rows: 5_000, cells: 200_000 };
export const LAST_ROWS = 10;
export const MOST_LARGE_ROWS = 100;
const LONGEST_CELL = 80;
const FINEST_UNIT = 1e-6;
const KEY_NAME = /(?:^|[\s_.-])(?:id|key|code|sku|zip)$/i;

type Heading = Pick<TextTable, "names" | "usualDecimal" | "statedDecimal">;
type Row = { cells: readonly string[]; number: number; line: number };

export class Outline {
  measures: Measure[] = [];
  readonly #entries: Entry[] = [];
  readonly #heading: Heading;
  readonly #decimal?: string;
  readonly #kept: number;
  #labelColumns: number[] = [];
  /** The rows that show what each column is, until they have done so. */
  #sample: Row[] | undefined = [];
  /** The latest rows, which may be the table's last. */
  readonly #recent: Row[] = [];
  #rows = 0;
  #largeRows = 0;

  constructor(
    heading: Heading,
    options: { settings: Pick<SourceSettings, "decimal">; extent?: Extent },
  ) {
    this.#heading = heading;
    this.#decimal = options.settings.decimal ?? heading.statedDecimal;
    this.#kept = rowsIn(options.extent ?? FIRST_ROWS, heading);
  }

  /** Takes the rows in order. Copies what it keeps. */
  add({ rows, lines }: TextRows): void {
    for (let index = 0; index < rows.length; index++) {
      const row = { cells: rows[index]!, number: ++this.#rows, line: lines[index]! };
      if (this.#sample) {
        this.#sample.push(copyOf(row));
        if (this.#rows === rowsIn(FIRST_ROWS, this.#heading)) this.#readSample();
      } else if (this.#rows <= this.#kept) {
        this.#entries.push(this.#entryOf(copyOf(row)));
      } else if (index < rows.length - LAST_ROWS) {
        this.#keepRecent(0);
        this.#summarize(row);
      } else {
        this.#keepRecent(LAST_ROWS - 1);
        this.#recent.push(copyOf(row));
      }
    }
  }

  /** Takes rows past the first, none of them large or among the last, by their sum in each measure. */
  addSum(figures: number[], rows: number): void {
    this.#keepRecent(0);
    this.#addToSum(figures, rows);
  }

  /** Call it after the last row. */
  entries(): Entry[] {
    this.#readSample();
    return [...this.#entries, ...this.#recent.map((row) => this.#entryOf(row))];
  }

  #keepRecent(count: number): void {
    while (this.#recent.length > count) this.#summarize(this.#recent.shift()!);
  }

  #summarize(row: Row): void {
    const figures = [];
    let isLarge = false;
    for (const { column, mark, large } of this.measures) {
      figures.push(figureOf(row.cells[column]!, mark));
      isLarge ||= Math.abs(figures.at(-1)!) >= large;
    }
    if (!isLarge || this.#largeRows++ >= MOST_LARGE_ROWS) return this.#addToSum(figures, 1);
    this.#entries.push(this.#entryOf(copyOf(row)));
  }

  #addToSum(figures: number[], rows: number): void {
    if (!isSum(this.#entries.at(-1)!)) {
      this.#entries.push({
        number: 0,
        line: 0,
        rows: 0,
        figures: figures.map(() => 0),
        labels: [],
      });
    }
    const sum = this.#entries.at(-1)!;
    sum.rows += rows;
    for (let i = 0; i < figures.length; i++) sum.figures[i]! += figures[i]! || 0;
  }

  #entryOf({ cells, number, line }: Row): Entry {
    const figures = this.measures.map(({ column, mark }) => figureOf(cells[column]!, mark));
    const labels = this.#labelColumns.map((column) => labelOf(cells[column]!));
    // "Total" may appear in a column of numbers, for want of any other.
    const stray = this.measures.find(({ column }, i) =>
      Number.isNaN(figures[i]) && labelOf(cells[column]!)
    );
    labels.push(stray ? labelOf(cells[stray.column]!) : "");
    return { number, line, rows: 1, figures, labels };
  }

  #readSample(): void {
    const sample = this.#sample;
    if (!sample) return;
    this.#sample = undefined;
    const { names, usualDecimal } = this.#heading;
    const columns = names.map((_, i) => sample.map(({ cells }) => cells[i]!).filter(labelOf));
    const leads = columns.map((cells) => this.#decimal ? 0 : pointLeadOverComma(cells));
    const usualLead = leads.reduce((a, b) => a + b, 0) || (usualDecimal ? 1 : -1);
    this.measures = columns.flatMap((cells, column) => {
      if (
        KEY_NAME.test(names[column]!.replace(/(?<=[a-z])(?=[A-Z])/g, " ")) ||
        cells.some((cell) => /^0\d+$/.test(cell))
      ) return [];
      const mark = this.#decimal ?? ((leads[column] || usualLead) > 0 ? "." : ",");
      const figures = cells.map((cell) => figureOf(cell, mark)).filter(Number.isFinite);
      if (figures.length <= cells.length / 2 || isSerial(figures)) return [];
      const unit = unitOf(figures);
      return [{ column, mark, unit, step: stepOf(figures, unit), large: largeAmong(figures) }];
    });
    const taken = new Set(this.measures.map(({ column }) => column));
    this.#labelColumns = [...names.keys()].filter((column) => !taken.has(column));
    for (const row of sample) this.#entries.push(this.#entryOf(row));
  }
}

export function isSum({ line }: Entry): boolean {
  return line === 0;
}

export function rowsIn({ rows, cells }: Extent, { names }: Pick<Heading, "names">): number {
  return Math.min(rows, Math.floor(cells / names.length));
}

/** The last decimal place that any of the figures uses. */
export function unitOf(figures: readonly number[]): number {
  let unit = 1;
  for (const figure of figures) {
    while (unit > 2 * FINEST_UNIT && Math.abs(figure / unit - Math.round(figure / unit)) > 1e-4) {
      unit /= 10;
    }
  }
  return unit;
}

/** The largest multiple of `unit` that divides them all. */
export function stepOf(figures: readonly number[], unit: number): number {
  let step = 0;
  for (const figure of figures) {
    let rest = Math.round(Math.abs(figure) / unit);
    while (rest > 0 && Number.isFinite(rest)) [step, rest] = [rest, step % rest];
  }
  return step * unit;
}

function copyOf({ cells, number, line }: Row): Row {
  // A slice alone would keep the whole of a long cell in memory.
  const shortened = (cell: string) =>
    cell.length > LONGEST_CELL ? structuredClone(cell.slice(0, LONGEST_CELL)) : cell;
  return { cells: cells.map(shortened), number, line };
}

function labelOf(cell: string): string {
  const text = cell.trim();
  return isMissingMark(text) ? "" : text.toLowerCase();
}

/** NaN for a cell that is not a number. */
function figureOf(cell: string, mark: string): number {
  const plain = mark === "." ? Number(cell) : NaN;
  // `Number` takes a blank for zero.
  if (cell === "0" || plain !== 0 && Number.isFinite(plain)) return plain;
  if (!/\d/.test(cell) || /\p{L}{2}/u.test(cell)) return NaN;
  const figure = Number(numbers.read(cell.trim(), mark)?.plain);
  return Number.isFinite(figure) ? figure : NaN;
}

/** How many more of the first cells with a point or a comma are numbers by a decimal point. */
function pointLeadOverComma(cells: string[]): number {
  const marked = cells.values().filter((cell) => /\d[.,]\d/.test(cell)).take(200).toArray();
  const count = (mark: string) => marked.filter((cell) => !isNaN(figureOf(cell, mark))).length;
  return count(".") - count(",");
}

/** Row numbers, or years. */
function isSerial(figures: number[]): boolean {
  const isCounting = figures.every((n, i) => i === 0 || n === figures[i - 1]! + 1);
  const areYears = figures.every((n) => Number.isInteger(n) && n >= 1900 && n <= 2100);
  return figures.length > 1 && (isCounting || areYears);
}

/**
 * A total that the first rows do not show covers more rows than they are. A column that only grows,
 * as a running balance does, would soon make every row large.
 */
function largeAmong(figures: number[]): number {
  if (figures.every((n, i) => i === 0 || n > figures[i - 1]!)) return Infinity;
  const sizes = Float64Array.from(figures, Math.abs).filter(Boolean).sort();
  return Math.max(100, sizes.length / 5) * (sizes[Math.floor(sizes.length / 2)] ?? Infinity);
}
