/** The cells that the narrator may cite. Code gives each a short id, and knows how to find it again. */

import { numberIn } from "../../claims/rows.ts";
import type { StepResult, StepRow } from "../../core/result.ts";
import { measuredIn } from "../../core/units.ts";
import { type Column, isNumeric, type Measured, type Row, type Value } from "../../core/value.ts";
import { spelled } from "../prompt_text.ts";

export interface Cell extends Measured {
  id: string;
  /** Its column, and its group within a check's cell. */
  name: string;
  value: NonNullable<Value>;
  isNumber: boolean;
  reference: { step: string; where: Row; expr: string };
}

/** A result as the narrator sees it. */
export interface CitableResult {
  step: StepResult & { rows: StepRow[] };
  /** Some of the step's rows. A NULL has no cell, and nor has a row that is the same as another. */
  shown: Cell[][];
}

const MOST_CELLS = 120;
const MOST_CELLS_IN_ROW = 30;

/** A query that reads no table only repeats what its author typed, and so cannot be cited. */
export function citableResults(steps: readonly StepResult[]): CitableResult[] {
  const citable = steps.flatMap(({ rows, ...step }) =>
    step.status === "done" && rows && readsData(step, steps) ? { ...step, rows } : []
  );
  let count = 0;
  return citable.map((step) => {
    const room = Math.ceil(MOST_CELLS / citable.length / step.columns.length);
    const shown = rowsToShow(step, room).flatMap((row) => {
      const where = keyOf(row, step);
      if (!where) return [];
      const cells = cellsOf(row, step.columns).slice(0, MOST_CELLS_IN_ROW);
      return [cells.map(({ expr, ...cell }): Cell => (
        { id: `C${++count}`, ...cell, reference: { step: step.step, where, expr } }
      ))];
    });
    return { step, shown };
  });
}

function readsData(
  { kind, reads, depends_on }: Omit<StepResult, "rows">,
  steps: readonly StepResult[],
): boolean {
  if (kind === "query") return reads.length > 0;
  return steps.every((other) => !depends_on.includes(other.step) || readsData(other, steps));
}

/** Where not all fit, those with a column's largest and smallest number come before the first. */
function rowsToShow({ rows, columns }: CitableResult["step"], room: number): StepRow[] {
  if (rows.length <= room) return rows;
  const extremes = columns.filter(({ type }) => isNumeric(type)).flatMap(({ name }) => {
    const sorted = rows.filter((row) => row[name] !== null)
      .sort((a, b) => Number(b[name]) - Number(a[name]));
    return [...sorted.slice(0, 1), ...sorted.slice(-1)];
  });
  const chosen = new Set([...new Set([...extremes, ...rows])].slice(0, room));
  return rows.filter((row) => chosen.has(row));
}

/** Labels first: they still name the row once its numbers have moved. */
function keyOf(row: StepRow, { rows, columns }: CitableResult["step"]): Row | undefined {
  const rank = ({ type }: Column) => type === "integer" ? 1 : isNumeric(type) ? 2 : 0;
  const key: [string, Value][] = [];
  let alike = rows;
  for (const { name } of columns.toSorted((a, b) => rank(a) - rank(b))) {
    const value = row[name] ?? null;
    if (isNested(value) || Number.isInteger(value) && !Number.isSafeInteger(value)) continue;
    if (alike.length === 1) break;
    // A label that every row shares today may not be shared tomorrow, and does no harm.
    alike = alike.filter((other) => other[name] === value);
    key.push([name, value]);
  }
  return alike.length === 1 ? Object.fromEntries(key) : undefined;
}

function cellsOf(row: StepRow, columns: Column[]) {
  return columns.flatMap(({ name, type, ...measured }) => {
    const cell = row[name] ?? null;
    const parts = isNested(cell)
      ? Object.entries(cell).map(([group, value]) => ({ path: [name, group], value }))
      : [{ path: [name], value: cell }];
    return parts.flatMap(({ path, value }) => {
      if (value === null || String(value).trim() === "") return [];
      const isNumber = (isNested(cell) || isNumeric(type)) && numberIn(value) !== undefined;
      return {
        name: path.join("."),
        expr: path.map(spelled).join("."),
        value,
        isNumber,
        ...measuredIn(measured),
      };
    });
  });
}

function isNested(cell: StepRow[string]): cell is Row {
  return typeof cell === "object" && cell !== null;
}
