/** HiTab's tables as steps, and its sentences as drafts whose number is linked to a claim. */

import { join } from "node:path";
import type { ClaimInput } from "../lib/claims/claim.ts";
import type { StepResult } from "../lib/core/result.ts";
import { Decimal } from "../lib/core/decimal.ts";
import { readDocument } from "../lib/documents/formats.ts";
import { isWithinRounding, writeLike } from "../lib/prose/quantity.ts";
import { type Numeral, scanDocument } from "../lib/prose/scan.ts";
import { doneStep } from "./in_memory.ts";

export interface Cell {
  row: number;
  column: number;
  value: number;
}

export interface HiTabSentence {
  text: string;
  cells: [row: number, column: number][];
  aggregation: string[];
  answer: (string | number)[];
  references: Record<string, [row: number, column: number]>;
}

export interface HiTabTable {
  id: string;
  /** Every other table is used for tuning, and the rest only for the figures that are reported. */
  isHeldOut: boolean;
  cells: Cell[];
  sentences: HiTabSentence[];
  /** One row for each cell, with a column for each level of the row's and the column's labels. */
  step: StepResult;
  claimOn(cell: Cell, text: string): ClaimInput;
}

interface Stored {
  id: string;
  title: string;
  rows: Record<string, string[]>;
  columns: Record<string, string[]>;
  cells: [number, number, string][];
  sentences: HiTabSentence[];
}

export function readTables(folder: string): HiTabTable[] {
  const lines = Deno.readTextFileSync(join(folder, "tables.jsonl")).trim().split("\n");
  return lines.map((line, index) => {
    const stored: Stored = JSON.parse(line);
    const cells = stored.cells.map(([row, column, value]) => ({
      row,
      column,
      value: Number(value),
    }));
    const levels = (name: string, all: Stored["rows"], index: number) => {
      const depth = Math.max(...Object.values(all).map((path) => path.length));
      return Array.from(
        { length: depth },
        (_, level) => [`${name}_${level + 1}`, all[index]?.[level] ?? null],
      );
    };
    // Labels do not always tell a table's cells apart, so each has a key that no sentence names.
    const keyOf = ({ row, column }: Cell) =>
      `zz${row}zz${column}`.replace(/\d/g, (digit) => "bcdfghjklm"[Number(digit)]!);
    const rows = cells.map((cell) => ({
      ...Object.fromEntries([
        ...levels("row", stored.rows, cell.row),
        ...levels("column", stored.columns, cell.column),
      ]),
      cell: keyOf(cell),
      value: cell.value,
    }));
    return {
      id: stored.id,
      isHeldOut: index % 2 === 1,
      cells,
      sentences: stored.sentences,
      step: { ...doneStep("table", rows), purpose: stored.title },
      claimOn: (cell, text) => ({
        id: "C1",
        text,
        kind: "value",
        step: "table",
        where: { cell: keyOf(cell) },
        expr: "value",
      }),
    };
  });
}

/** A sentence that gives one cell's value as it stands in the table, in exactly one of its numerals. */
export interface Lookup {
  text: string;
  cell: Cell;
  numeral: Numeral;
}

export function lookupsIn({ sentences, cells }: HiTabTable): Lookup[] {
  const found = sentences.flatMap(({ text, aggregation, cells: [place, other] }) => {
    const cell = cells.find(({ row, column }) => row === place?.[0] && column === place[1]);
    if (!cell || other || aggregation.join() !== "none") return [];
    const { passages } = scanDocument(readDocument({ file: "draft.md", text }));
    const [numeral, twin] = passages.flatMap(({ numerals }) => numerals)
      .filter(({ quantity }) =>
        quantity?.form === "digits" && isWithinRounding(quantity, new Decimal(cell.value))
      );
    return numeral && !twin ? { text, cell, numeral } : [];
  });
  return [...new Map(found.map((one) => [`${one.text} ${one.numeral.start}`, one])).values()];
}

/** The sentence with `cell`'s value in its number's place and manner, linked to the claim C1. */
export function withValueOf(
  cell: Cell,
  { text, numeral }: Lookup,
): { text: string; number: string } {
  const number = writeLike(numeral.quantity!, new Decimal(cell.value));
  const { start, end } = numeral.source;
  return { text: `${text.slice(0, start)}[${number}](#C1)${text.slice(end)}`, number };
}

/** The nearest cells above, below, to the left and to the right. */
export function neighboursOf(cell: Cell, { cells }: HiTabTable): Cell[] {
  return [
    cells.filter(({ row }) => row === cell.row),
    cells.filter(({ column }) => column === cell.column),
  ]
    .flatMap((line) => [line[line.indexOf(cell) - 1], line[line.indexOf(cell) + 1]])
    .filter((other) => other !== undefined);
}
