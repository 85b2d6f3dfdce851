/** Lists every number that one reference can give: cells, rates, row counts, sums and means. */

import type { StepResult, StepRow } from "../../core/result.ts";
import { measuredIn } from "../../core/units.ts";
import { isNumeric, type Measured } from "../../core/value.ts";
import {
  describingColumns,
  keyColumns,
  keyOf,
  type Label,
  labelsOf,
  plainValue,
  type Table,
  type Where,
} from "./labels.ts";
import { isPeriodTerm, termsOf, timeOf } from "./terms.ts";

export interface Figure extends Measured {
  kind: "cell" | "rate" | "count" | "sum" | "mean";
  value: number;
  step: StepResult;
  where: Where;
  /** Empty for a count. */
  expr: string;
  agg?: "sum" | "mean";
  /** The columns that it reads. */
  names: Label[];
  /** The labels that pick its rows, and the others that those rows have. */
  labels: Label[];
  remarks: Label[];
  /** Equal for figures of the same rows. */
  rows: string;
  /** Equal for figures that measure the same thing, whatever the period. */
  measure: string;
  /** Equal for figures that differ only in their period. */
  series: string;
  time?: string;
}

/** A numeric column, one group of a nested one, or arithmetic over columns. */
interface Field extends Measured {
  kind: Figure["kind"];
  expr: string;
  names: Label[];
  stem: string;
  time?: string;
  read(row: StepRow): number;
}

/** A row, or the rows that share a label. */
type Group = Pick<Figure, "where" | "labels" | "remarks"> & { members: StepRow[] };

/** Past this many, a step's rates are found only as the ratio of two cells. */
const MOST_RATES = 2000;

/** The figures of the steps that are done, in order of value. */
export function figuresOf(steps: readonly StepResult[]): Figure[] {
  return steps
    .flatMap((step) => step.status === "done" && step.rows ? [...ofStep(step, step.rows)] : [])
    .filter(({ value }) => Number.isFinite(value))
    .sort((a, b) => a.value - b.value);
}

function* ofStep(step: StepResult, rows: StepRow[]): Generator<Figure> {
  const table = { columns: step.columns, rows };
  const { singles, groups } = groupsOf(table);
  const cells = cellFields(table);
  const hasRates = !step.check && rows.length * cells.length ** 2 <= MOST_RATES;
  const fields = [...cells, ...acrossPeriods(cells), ...hasRates ? rateFields(cells) : []];
  for (const group of singles) {
    const place = placeOf(step, group);
    for (const field of fields) yield figure(place, field, total(group, field));
  }
  if (step.check) return;
  const subjects = [...labelsOf(describingColumns(table)).values()];
  const counting = { kind: "count", expr: "", stem: "", names: subjects, read: () => 1 } as const;
  for (const group of groups) {
    const place = placeOf(step, group);
    const size = group.members.length;
    yield figure(place, counting, size);
    for (const field of size > 1 ? cells : []) {
      const sum = total(group, field);
      yield { ...figure(place, { ...field, kind: "sum" }, sum), agg: "sum" };
      yield { ...figure(place, { ...field, kind: "mean" }, sum / size), agg: "mean" };
    }
  }
}

function total({ members }: Group, field: Field): number {
  return members.reduce((sum, row) => sum + field.read(row), 0);
}

function placeOf(step: StepResult, { where, labels, remarks }: Group) {
  const times = labels.flatMap(({ time }) => time ?? []).sort((a, b) => b.length - a.length);
  return {
    step,
    where,
    labels,
    remarks,
    rows: JSON.stringify([step.step, where]),
    time: times.join("-") || undefined,
    timeless: labels.filter(({ time }) => !time).map(({ text }) => text).join("\n"),
  };
}

function figure(place: ReturnType<typeof placeOf>, field: Field, value: number): Figure {
  const { step, where, labels, remarks, rows } = place;
  const { kind, expr, names } = field;
  const measure = `${step.step}\n${field.stem}`;
  const series = `${measure}\n${kind}\n${place.timeless}`;
  const time = field.time ?? place.time;
  return {
    kind,
    value,
    step,
    where,
    expr,
    names,
    labels,
    remarks,
    rows,
    measure,
    series,
    time,
    ...measuredIn(field),
  };
}

function groupsOf(table: Table): { singles: Group[]; groups: Group[] } {
  const { rows } = table;
  const key = keyColumns(table);
  const describing = [...new Set([...describingColumns(table), ...key])];
  const textOf = (row: StepRow, name: string) => String(plainValue(row, name) ?? "");
  const labels = new Map(
    describing.map((name) => [name, labelsOf(rows.map((row) => textOf(row, name)))]),
  );
  const groupsBy = (names: string[]): Group[] =>
    Array.from(Map.groupBy(rows, (row) => keyOf(row, names)).values(), (members) => {
      const [row = {}] = members;
      const labelIn = (name: string) => labels.get(name)?.get(textOf(row, name)) ?? [];
      const isRemark = (name: string) =>
        !names.includes(name) && members.every((other) => other[name] === row[name]);
      return {
        members,
        where: Object.fromEntries(names.map((name) => [name, plainValue(row, name)])),
        labels: names.flatMap(labelIn),
        remarks: describing.filter(isRemark).flatMap(labelIn),
      };
    });
  const parts = describing.flatMap((name) => groupsBy([name]))
    .filter(({ members }) => members.length > 1 && members.length < rows.length);
  return {
    singles: groupsBy(key).filter(({ members }) => members.length === 1),
    groups: [...groupsBy([]), ...parts],
  };
}

function cellFields({ columns, rows }: Table): Field[] {
  return columns.filter(({ type }) => isNumeric(type)).flatMap((column) => {
    const { name } = column;
    const groupsIn = (cell: StepRow[string] = null) =>
      typeof cell === "object" ? Object.keys(cell ?? {}) : [];
    const groups = [...new Set(rows.flatMap((row) => groupsIn(row[name])))];
    return groups.length > 0
      ? groups.map((group) => cellField([name, group]))
      : { ...cellField([name]), ...measuredIn(column) };
  });
}

function cellField(path: [name: string, group?: string]): Field {
  const [name, group = ""] = path;
  const text = path.join(" ");
  const time = timeOf(group) ?? timeOf(name);
  const terms = termsOf(text);
  const subject = terms.filter((term) => !isPeriodTerm(term));
  // "Year ended 31 March 2019" is named by its subject and its year.
  const year = terms.find((term) => time?.startsWith(`${term}-`) && term.length === 4);
  const isDay = year !== undefined && terms.some((term) => /^(?:28|29|30|31)$/.test(term));
  return {
    kind: "cell",
    expr: path.map((part) => quoted(part ?? "")).join("."),
    names: [{ text, terms: isDay ? [...subject, year] : terms, rivals: 1 }],
    stem: time ? subject.join(" ") : text,
    time,
    read(row) {
      const cell = row[name] ?? null;
      return Number((typeof cell === "object" ? cell?.[group] : cell) ?? NaN);
    },
  };
}

function rateFields(cells: Field[]): Field[] {
  return cells.flatMap((top) =>
    cells.filter((bottom) => bottom !== top && bottom.time === top.time).map((bottom) => ({
      kind: "rate",
      expr: `${top.expr} / ${bottom.expr}`,
      names: [...top.names, ...bottom.names],
      stem: `${top.stem} / ${bottom.stem}`,
      time: top.time,
      read: (row) => top.read(row) / bottom.read(row),
    }))
  );
}

/** The sum and the mean of a measure that has a column for each of three or more periods. */
function acrossPeriods(cells: Field[]): Field[] {
  const families = Map.groupBy(cells.filter(({ time }) => time), ({ stem }) => stem);
  return [...families].filter(([, family]) => family.length > 2).flatMap(([stem, family]) => {
    const expr = family.map((field) => field.expr).join(" + ");
    const names = family.flatMap((field) => field.names);
    const sum = (row: StepRow) => family.reduce((sum, field) => sum + field.read(row), 0);
    const mean = (row: StepRow) => sum(row) / family.length;
    return [
      { kind: "sum", expr, names, stem, read: sum },
      { kind: "mean", expr: `(${expr}) / ${family.length}`, names, stem, read: mean },
    ];
  });
}

function quoted(name: string): string {
  return /^[\p{L}_][\p{L}\d_]*$/u.test(name) ? name : `"${name.replaceAll('"', '""')}"`;
}
