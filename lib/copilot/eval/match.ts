/**
 * Whether an answer states all of a gold result, states it of the right rows, and states no more.
 * The last matters because an answer that lists everything contains the gold result too.
 */

import { Decimal, decimalOf } from "../../core/decimal.ts";
import { showValue, type Value } from "../../core/value.ts";
import { clip } from "../../report/text.ts";
import type { Gold } from "./gold.ts";
import { holdsWords, labelOf, sameNumber } from "./same_value.ts";
import { rowKey, type StatedValue } from "./stated_values.ts";

interface Mismatch {
  cause: "missing" | "mispaired" | "extra";
  reason: string;
}

/** Undefined if the answer is right. Neither names nor the order of rows and columns count. */
export function mismatchOf(
  statements: StatedValue[],
  { gold, question }: { gold: Gold; question: string },
): Mismatch | undefined {
  const rows = rowsOf(gold);
  const groups = groupsOf(statements, { isOneRow: rows.length === 1 });
  const pairings: Pairing[] = [];
  for (const row of rows) {
    const taken = new Set(pairings.flat().map(({ said }) => said));
    const pairing = groups.filter((group) => rows.length === 1 || !group.some((s) => taken.has(s)))
      .map((group) => pair(row, group)).find(Boolean);
    if (!pairing) return { cause: "missing", reason: `it does not give ${showRow(row)}` };
    pairings.push(pairing);
  }
  if (!labelsFollowNumbers(pairings)) {
    return { cause: "mispaired", reason: "it gives a number beside another row's label" };
  }
  const [extra] = extrasOf(statements, { pairings, question });
  const reason = `it has the gold result, but also ${showValue(clip(extra?.text ?? "", 60))}`;
  return extra && { cause: "extra", reason };
}

/** No NULL, blank or second copy of a row can be cited, so none is asked for. */
function rowsOf({ rows, columns, isRounded }: Gold): GoldCell[][] {
  const distinct = new Map(rows.map((row) => [JSON.stringify(row), row]));
  return [...distinct.values()].map((row) =>
    row.flatMap((value, column) =>
      value === null || labelOf(value) === ""
        ? []
        : { value, column, isRounded, number: decimalOf(value, columns[column]!.type) }
    )
  ).filter((row) => row.length > 0);
}

/** A gold row must come from one row of a result. The only one may draw on other steps too. */
function groupsOf(statements: StatedValue[], { isOneRow }: { isOneRow: boolean }): StatedValue[][] {
  const groups = [...Map.groupBy(statements, groupOf).values()];
  return groups.map((group) => {
    const isElsewhere = (other: StatedValue) =>
      !group.includes(other) && (!other.row || other.row.step !== group[0]!.row?.step);
    return isOneRow ? [...group, ...statements.filter(isElsewhere)] : group;
  });
}

/** Whether the answer names the rows' labels in the same order as it gives their numbers. */
function labelsFollowNumbers(pairings: Pairing[]): boolean {
  const figureAt = (row: Pairing) =>
    Math.min(...row.flatMap(({ cell, said }) => cell.number ? said.at : []));
  const rows = pairings.filter((row) => figureAt(row) < Infinity)
    .sort((a, b) => figureAt(a) - figureAt(b));
  const labels = rows.flat().filter(({ cell }) => !cell.number);
  return Map.groupBy(labels, ({ cell }) => cell.column).values().every((column) => {
    let reached = 0;
    return column.every(({ said }) =>
      (reached = Math.min(...said.at.filter((offset) => offset >= reached))) < Infinity
    );
  });
}

function showRow(row: GoldCell[]): string {
  return clip(row.map(({ value }) => showValue(value)).join(", "), 120);
}

interface GoldCell {
  value: Value;
  number?: Decimal;
  column: number;
  isRounded: boolean;
}

/** A gold row, with the statement that gives each of its cells. */
type Pairing = { cell: GoldCell; said: StatedValue }[];

function pair(row: GoldCell[], group: StatedValue[]): Pairing | undefined {
  const pairing: Pairing = [];
  for (const cell of row) {
    const said = group.find((one) => gives(one, cell) && !pairing.some((p) => p.said === one));
    if (!said) return;
    pairing.push({ cell, said });
  }
  // A label that is only typed is tied to nothing, unless something in its row is cited.
  const isTied = ({ said }: Pairing[number]) =>
    group.some((other) => other.isCited && groupOf(other) === groupOf(said));
  return pairing.every(isTied) ? pairing : undefined;
}

function gives(
  { value, number, text }: StatedValue,
  cell: Omit<GoldCell, "column">,
): boolean {
  const { number: gold, isRounded } = cell;
  if (!number || !gold) return labelOf(value) === labelOf(cell.value);
  const scales = text.includes("%") ? [gold, gold.times(100)] : [gold];
  return scales.some((gold) => sameNumber(number, { gold, isRounded }));
}

/** The same for the statements of one result row. */
function groupOf({ row, key }: StatedValue): string {
  return row ? rowKey(row) : key;
}

/** The statements that neither follow from the paired ones nor went into them. */
function extrasOf(
  statements: StatedValue[],
  { pairings, question }: { pairings: Pairing[]; question: string },
): StatedValue[] {
  const used = pairings.flat().map(({ said }) => said);
  const cells = pairings.flat().map(({ cell }) => cell);
  const keys = new Set(used.flatMap(({ key, inputs }) => [key, ...inputs]));
  const rows = new Set(used.flatMap(({ rows }) => rows));
  const steps = new Set(used.map(({ row }) => row?.step));
  const labels = new Set(
    statements.filter((said) => !said.number && rows.has(groupOf(said)))
      .map(({ value }) => labelOf(value)),
  );
  const hasNumbers = cells.some(({ number }) => number);
  const summaries = pairings.length > 1 ? summariesOf(cells, pairings.length) : [];

  return statements.filter((said) => {
    const { key, value, number, row, inputs, isCited, text } = said;
    if (keys.has(key)) return false;
    if (!number) return !labels.has(labelOf(value)) && (isCited || !holdsWords(question, text));
    if (!hasNumbers) return !!row && steps.has(row.step) && !rows.has(groupOf(said));
    const isDerived = inputs.length > 0 && inputs.every((input) => keys.has(input));
    return !isDerived && !summaries.some((cell) => gives(said, cell));
  });
}

/** How many rows there are, and each column's sum. */
function summariesOf(cells: GoldCell[], rows: number): Omit<GoldCell, "column">[] {
  const columns = Map.groupBy(cells.filter(({ number }) => number), ({ column }) => column);
  const sums = [...columns.values()].map((all) => Decimal.sum(...all.map((cell) => cell.number!)));
  return [new Decimal(rows), ...sums].map((number) => ({ value: null, number, isRounded: false }));
}
