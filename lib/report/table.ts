/** Rows as aligned columns of text. */

import widthOf from "fast-string-width";
import type { StepRow } from "../core/result.ts";
import {
  type ColumnType,
  isNumeric,
  type ResultSet,
  showValue,
  type Value,
} from "../core/value.ts";
import { counted } from "../core/wording.ts";
import { clip, joinLines, oneLine } from "./text.ts";

const WIDEST_SAMPLE_CELL = 60;

interface TableColumn {
  name: string;
  align: "left" | "right";
}

/** A header, a rule and a line for each row. */
export function tableLines(columns: TableColumn[], rows: string[][]): string[] {
  const header = columns.map(({ name }) => oneLine(name));
  const body = rows.map((row) => row.map(oneLine));
  const widths = header.map((name, i) => widest([name, ...body.map((row) => row[i] ?? "")]));
  const rule = widths.map((width) => "─".repeat(width));
  return [header, rule, ...body].map((cells) =>
    cells.map((cell, i) => pad(cell, { width: widths[i] ?? 0, align: columns[i]?.align }))
      .join("  ")
  );
}

/** Rows that explain a failure. Text is quoted, so that padding and the word "NULL" show. */
export function sampleLines(rows: readonly StepRow[]): string[] {
  const names = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  if (names.length === 0) return [];
  const columns = names.map((name): TableColumn => ({
    name,
    align: rows.some((row) => typeof row[name] === "number") ? "right" : "left",
  }));
  return tableLines(columns, rows.map((row) => names.map((name) => sampleCell(row[name]))));
}

/** The terminal columns that the widest of the texts takes. */
export function widest(texts: readonly string[]): number {
  return texts.reduce((width, text) => Math.max(width, widthOf(text)), 0);
}

export function pad(
  text: string,
  { width, align }: { width: number; align?: TableColumn["align"] },
): string {
  const space = " ".repeat(Math.max(0, width - widthOf(text)));
  return align === "right" ? space + text : text + space;
}

function sampleCell(cell: StepRow[string] | undefined): string {
  if (cell === null || cell === undefined) return "NULL";
  return JSON.stringify(typeof cell === "string" ? clip(cell, WIDEST_SAMPLE_CELL) : cell);
}

/** Text that could be mistaken for something else without quotes. */
const AMBIGUOUS = /^$|^NULL$|^[\s"]|\s$/;

/** A query's rows for the terminal. */
export function renderRows({ columns, rows }: ResultSet): string {
  const header = columns.map(({ name, type }): TableColumn => ({ name, align: alignment(type) }));
  const body = rows.map((row) => row.map(cellText));
  return joinLines([...tableLines(header, body), "", counted(rows.length, "row")]);
}

function alignment(type: ColumnType): TableColumn["align"] {
  return isNumeric(type) ? "right" : "left";
}

function cellText(value: Value): string {
  return typeof value === "string" && !AMBIGUOUS.test(value) ? value : showValue(value);
}
