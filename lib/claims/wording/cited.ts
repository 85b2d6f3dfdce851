/** The cells that a claim cites, in the vocabulary's terms. */

import { findNamed } from "../../core/names.ts";
import { type Period, startOf } from "../../prose/periods.ts";
import { type Claim, type Reference, selectionsOf } from "../claim.ts";
import { numberIn, type PickRows } from "../rows.ts";
import {
  type Field,
  periodOfCell,
  type Table,
  type TableRow,
  valueOfCell,
  type Vocabulary,
} from "./vocabulary.ts";
import { ifAnswered } from "../unanswered.ts";

/** What one reference of a claim reads. A count has no `fields`. */
export interface Cited {
  table: Table;
  rows: TableRow[];
  fields: Field[];
  /** In lower case: the columns of its `where`. */
  keys: string[];
  agg?: Reference["agg"];
  /** Its place in a change. */
  end?: "from" | "to";
}

export interface Cell {
  table: Table;
  row: TableRow;
  field: Field;
}

/** Throws `Unanswered` as `pick` does. */
export function citedBy(
  claim: Claim,
  { vocabulary, pick }: { vocabulary: Vocabulary; pick: PickRows },
): Cited[] {
  return selectionsOf(claim).map(({ path: [end], selection }) => {
    const { expr, agg }: Partial<Reference> = selection;
    const { indexes } = pick(selection);
    const table = vocabulary.tables.get(selection.step)!;
    const fields = (expr?.names ?? []).flatMap(({ name, group }) => {
      const column = findNamed(table.step.columns, name);
      return table.fields.find((field) => field.column === column && field.group === group) ?? [];
    });
    const rows = indexes.map((i) => table.rows[i]!);
    const [field, other] = new Set(fields);
    const isExtreme = (agg === "min" || agg === "max") && field && !other;
    return {
      table,
      rows: isExtreme ? extremes(rows, { field, agg }) : rows,
      fields: [...new Set(fields)],
      keys: Object.keys(selection.where).map((key) => key.toLowerCase()),
      agg,
      end: end === "from" || end === "to" ? end : undefined,
    };
  });
}

/** A least or greatest value is that of the rows that hold it. */
function extremes(
  rows: TableRow[],
  { field, agg }: { field: Field; agg: "min" | "max" },
): TableRow[] {
  const sizeOf = (row: TableRow) => Number(valueOfCell(row, field));
  const best = rows.map(sizeOf).reduce(
    (a, b) => Math[agg](a, b),
    agg === "min" ? Infinity : -Infinity,
  );
  return rows.filter((row) => sizeOf(row) === best);
}

/** Every cell, if each reference is to one row. Otherwise none. */
export function cellsOf(cited: Cited[]): Cell[] {
  if (cited.some(({ rows }) => rows.length !== 1)) return [];
  const cells = cited.flatMap(({ table, rows, fields }) =>
    fields.map((field) => ({ table, row: rows[0]!, field }))
  );
  return cells.filter((cell, i) =>
    cells.findIndex(({ row, field }) => row === cell.row && field === cell.field) === i
  );
}

/** The distinct periods of a reference's cells. */
export function periodsOf({ rows, fields }: Cited): Period[] {
  const all = rows.flatMap((row) =>
    (fields.length > 0 ? fields : [undefined]).flatMap((field) => periodOfCell(row, field) ?? [])
  );
  return [...new Map(all.map((period) => [JSON.stringify(period), period])).values()];
}

export function numberOf({ row, field }: Cell) {
  return numberIn(valueOfCell(row, field));
}

/** The cells that differ from this one only in their period, with it, from the earliest. */
export function seriesOf({ table, row, field }: Cell): (Cell & { period: Period })[] {
  const rows = table.rows.filter((other) =>
    other.labels.every((name, i) => name === row.labels[i])
  );
  const fields = table.fields.filter((other) =>
    other.name === field.name && !other.period === !field.period
  );
  return rows.flatMap((row) =>
    fields.flatMap((field) => {
      const period = periodOfCell(row, field);
      return period ? { table, row, field, period } : [];
    })
  ).sort((a, b) => startOf(a.period) - startOf(b.period));
}

/** The period of a claim's cells, if they have exactly one. */
export function onlyPeriodOf(
  claim: Claim,
  sources: Parameters<typeof citedBy>[1],
): Period | undefined {
  const [period, other] = ifAnswered(() => citedBy(claim, sources))?.flatMap(periodsOf) ?? [];
  return other ? undefined : period;
}
