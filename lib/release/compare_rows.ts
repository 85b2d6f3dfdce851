/** Compares a released result with a replayed one: rows in any order, floats within a tolerance. */

import { isRecord } from "../core/declared.ts";
import { hashJson } from "../core/hash.ts";
import type { StepRow } from "../core/result.ts";
import type { Column, Value } from "../core/value.ts";
import type { ReceiptStep } from "../project/releases.ts";

/** Sums differ in their last digits with the order of addition, which an engine is free to choose. */
const RELATIVE_TOLERANCE = 1e-9;
const ABSOLUTE_TOLERANCE = 1e-12;

interface Split {
  row: StepRow;
  /** All of the row that must be equal exactly. */
  key: string;
  floats: number[];
  /** The column of each of those. */
  floatColumns: string[];
}

type WholeResult = NonNullable<ReceiptStep["whole"]>;
type Grid = WholeResult["grids"][number];

/**
 * One hash for all the rows, in any order. A hash of each row or column would let a reader confirm
 * a guess at one name.
 *
 * A float is hashed as the interval that it falls in. Plain rounding would give two hashes to
 * values on either side of a boundary, so each column gets a grid whose boundaries are further than
 * the tolerance from all its values. A replay is hashed on the released `grids`.
 */
export function hashRows(
  rows: readonly StepRow[],
  { columns, grids }: { columns: readonly Column[]; grids?: Grid[] },
): WholeResult {
  const exact = exactColumns(columns);
  const parts = rows.map((row) => split(row, exact));
  grids ??= fitGrids(parts);
  const byColumn = new Map(grids.map((grid) => [grid.column, grid]));
  const spelt = parts.map(({ key, floats, floatColumns }) => {
    const intervals = floats.map((float, i) => {
      const { width = 1, offset = 0 } = byColumn.get(floatColumns[i]!) ?? {};
      return Math.floor((inTolerances(float) - offset) / width);
    });
    return key + intervals.join();
  });
  return { row_count: rows.length, sha256: hashJson(spelt.sort()), grids };
}

/** A scale on which two floats that match are at most 1 apart. */
function inTolerances(float: number): number {
  const knee = ABSOLUTE_TOLERANCE / RELATIVE_TOLERANCE;
  const size = Math.abs(float);
  const scaled = size <= knee ? size / knee : 1 + Math.log(size) - Math.log(knee);
  return Math.sign(float) * scaled / RELATIVE_TOLERANCE;
}

/** For each column, the finest grid that has room between its values for the boundaries. */
function fitGrids(parts: Split[]): Grid[] {
  const cells = parts.flatMap(({ floats, floatColumns }) =>
    floats.map((float, i) => ({ column: floatColumns[i]!, at: Math.floor(inTolerances(float)) }))
  );
  return Array.from(Map.groupBy(cells, ({ column }) => column), ([column, values]) => {
    for (let width = 8;; width *= 2) {
      const isNear = new Uint8Array(width);
      for (const { at } of values) {
        for (let near = at - 1; near <= at + 2; near++) isNear[(near % width + width) % width] = 1;
      }
      const offset = isNear.indexOf(0);
      if (offset >= 0) return { column, width, offset };
    }
  });
}

/**
 * Like `unmatchedRow`, for parts of rows. Parts that have the same cells are matched with those
 * cells of `others`. If they cover every row, `added` is a row that takes the place of `gone`.
 */
export function unmatchedPart(
  parts: readonly StepRow[],
  { others, columns, rowCount }: {
    others: readonly StepRow[];
    columns: readonly Column[];
    rowCount: number;
  },
): { gone?: StepRow; added?: StepRow } {
  const shapes = Map.groupBy(parts, (part) => JSON.stringify(cellsOf(part).map(([name]) => name)));
  for (const alike of shapes.values()) {
    const cut = others.map((row) => cutLike(row, alike[0]!));
    const gone = unmatchedRow(alike, { others: cut, columns });
    const added = alike.length === rowCount
      ? unmatchedRow(cut, { others: alike, columns })
      : undefined;
    if (gone || added) return { gone, added };
  }
  return {};
}

function cutLike(row: StepRow, part: StepRow): StepRow {
  return Object.fromEntries(
    Object.entries(row).filter(([name]) => Object.hasOwn(part, name)).map(([name, cell]) => {
      const groups = part[name];
      if (!isRecord(cell) || !isRecord(groups)) return [name, cell];
      return [
        name,
        Object.fromEntries(Object.entries(cell).filter(([group]) => Object.hasOwn(groups, group))),
      ];
    }),
  );
}

/** A row of `rows` that is left over when each is paired with its own equal in `others`. */
export function unmatchedRow(
  rows: readonly StepRow[],
  { others, columns }: { others: readonly StepRow[]; columns: readonly Column[] },
): StepRow | undefined {
  const exact = exactColumns(columns);
  const sorted = (all: readonly StepRow[]) => all.map((row) => split(row, exact)).sort(byFloats);
  const unpaired = Map.groupBy(sorted(others), ({ key }) => key);
  for (const { row, key, floats } of sorted(rows)) {
    const candidates = unpaired.get(key) ?? [];
    const partner = candidates.findIndex((other) =>
      floats.every((float, i) => isClose(float, other.floats[i]!))
    );
    if (partner < 0) return row;
    candidates.splice(partner, 1);
  }
}

function exactColumns(columns: readonly Column[]): Set<string> {
  return new Set(
    columns.filter(({ type }) => type === "integer" || type === "decimal").map(({ name }) => name),
  );
}

function split(row: StepRow, exact: ReadonlySet<string>): Split {
  const floats: number[] = [];
  const floatColumns: string[] = [];
  const fixed = cellsOf(row).map(([name, value, column]) => {
    if (typeof value !== "number" || exact.has(name)) return [name, value];
    if (!Number.isFinite(value)) return [name, String(value)];
    floats.push(value);
    floatColumns.push(column);
    return [name];
  });
  return { row, key: JSON.stringify(fixed), floats, floatColumns };
}

/** In order of name. A check's value for each group is a cell of its own. */
function cellsOf(row: StepRow): [name: string, value: Value, column: string][] {
  return Object.entries(row).flatMap(([name, cell]): [string, Value, string][] =>
    typeof cell === "object" && cell !== null
      ? Object.entries(cell).map(([group, value]) => [`${name}.${group}`, value, name])
      : [[name, cell, name]]
  ).sort(([a], [b]) => a < b ? -1 : 1);
}

function byFloats(a: Split, b: Split): number {
  return a.floats.map((float, i) => float - (b.floats[i] ?? 0)).find((gap) => gap !== 0) ??
    a.floats.length - b.floats.length;
}

export function isClose(a: number, b: number): boolean {
  const size = Math.max(Math.abs(a), Math.abs(b));
  return Math.abs(a - b) <= Math.max(ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE * size);
}
