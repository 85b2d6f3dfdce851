/**
 * How checks read a step's result: its columns, its numbers, and sums and samples by group. Fetched
 * rows are read as they are. A `rows: false` step is aggregated in the engine, with the same
 * result. What cannot be read is a `Failure`.
 */

import { Decimal, decimalOf, sum } from "../../core/decimal.ts";
import { Failure } from "../../core/diagnostic.ts";
import { findNamed, suggest } from "../../core/names.ts";
import { type Column, flatCell, isNumeric, showValue, type Value } from "../../core/value.ts";
import type { Dialect } from "../../engines/engine.ts";
import type { Tally } from "../../stats/sample.ts";
import type { Input } from "./step_check.ts";

interface Selection {
  by: string[];
  value: string;
  /** Rows of any other group are left out. By default none is. */
  groups?: Group[];
}

export interface Sample {
  group: Group;
  /** The values other than NULL. */
  tally: Tally;
  nulls: number;
}

export interface Sum {
  group: Group;
  sum: Decimal;
  nulls: number;
  /** The sum of the absolute values if they are floats, whose noise grows with it. Else zero. */
  floatMagnitude: Decimal;
}

/** The values of each group that has rows, by `keyOf` the group. */
export async function readSamples(
  input: Input,
  selection: Selection,
): Promise<Map<string, Sample>> {
  const column = columnOf(input, selection.value);
  const { rows, types } = input.rows
    ? fetched(input, selection)
    : await aggregated(input, { ...selection, select: (v) => [v, "count(*)"], perValue: true });
  const origin = { input, column: { ...column, type: types[0] ?? column.type } };
  return byGroup(rows, (group, members) => {
    const counted = members.map(([value = null, count = 1]) => ({ value, count: Number(count) }));
    return {
      group,
      tally: counted.filter(({ value }) => value !== null)
        .map(({ value, count }) => ({ value: numberIn(value, origin), count })),
      nulls: counted.reduce((nulls, { value, count }) => nulls + (value === null ? count : 0), 0),
    };
  });
}

/** The sum of each group that has rows, by `keyOf` the group. */
export function readSums(input: Input, selection: Selection): Promise<Map<string, Sum>> {
  return input.rows ? sumsOfRows(input, selection) : sumsInEngine(input, selection);
}

/** Counts the rows whose group is unknown because `by` is NULL. Zero if NULL is one of `groups`. */
export async function countUngrouped(
  input: Input,
  { by, groups }: { by: string; groups: Value[] },
): Promise<number> {
  const column = columnOf(input, by);
  if (groups.includes(null)) return 0;
  if (input.rows) return input.rows.filter((row) => flatCell(row, column) === null).length;
  const { rows } = await input.query((from, { quote }) =>
    `select count(*) as ungrouped\nfrom ${from}\nwhere ${quote(column.name)} is null`
  );
  return Number(rows[0]![0]);
}

async function sumsOfRows(input: Input, selection: Selection): Promise<Map<string, Sum>> {
  const isFloat = columnOf(input, selection.value).type === "float";
  const sums = new Map<string, Sum>();
  for (const [key, { group, tally, nulls }] of await readSamples(input, selection)) {
    const values = tally.map(({ value, count }) => value.times(count));
    const floatMagnitude = sum(isFloat ? values.map((value) => value.abs()) : []);
    sums.set(key, { group, sum: sum(values), nulls, floatMagnitude });
  }
  return sums;
}

async function sumsInEngine(input: Input, selection: Selection): Promise<Map<string, Sum>> {
  const column = columnOf(input, selection.value);
  const { rows, types: [maxType = "float", sumType = "float"] } = await aggregated(input, {
    ...selection,
    select(v, { asFloat, isLooselyTyped }) {
      const number = isLooselyTyped ? `cast(${v} as numeric)` : v;
      return [`max(${v})`, `sum(${number})`, `sum(abs(${asFloat(v)}))`, "count(*)", `count(${v})`];
    },
  });
  // An engine that sums text as zero also sorts it above every number, so the maximum reveals it.
  for (const { cells: [max = null] } of rows) {
    if (max !== null) numberIn(max, { input, column: { ...column, type: maxType } });
  }
  const origin = { input, column: { ...column, type: sumType } };
  const withRows = rows.filter(({ cells: [, , , count] }) => Number(count) > 0);
  return byGroup(withRows, (group, members) => {
    const add = (i: number) => sum(members.map((cells) => numberIn(cells[i] ?? 0, origin)));
    return {
      group,
      sum: add(1),
      nulls: add(3).minus(add(4)).toNumber(),
      floatMagnitude: sumType === "float" ? add(2) : new Decimal(0),
    };
  });
}

interface Grouped {
  rows: { group: Group; cells: Value[] }[];
  /** The type of each of `cells`. */
  types: Column["type"][];
}

function fetched(input: Input, { by, value, groups }: Selection): Grouped {
  const keys = by.map((name) => columnOf(input, name));
  const column = columnOf(input, value);
  const wanted = groups && new Set(groups.map(keyOf));
  const rows = (input.rows ?? []).map((row) => ({
    group: keys.map((key) => flatCell(row, key)),
    cells: [flatCell(row, column)],
  }));
  return {
    rows: rows.filter(({ group }) => wanted?.has(keyOf(group)) ?? true),
    types: [column.type],
  };
}

interface Aggregation extends Selection {
  /** What to select for each group, given the quoted value column. */
  select(value: string, dialect: Dialect): string[];
  /** A row for each distinct value of each group. */
  perValue?: boolean;
}

async function aggregated(input: Input, aggregation: Aggregation): Promise<Grouped> {
  const { groups, select, perValue } = aggregation;
  const by = aggregation.by.map((name) => columnOf(input, name));
  const column = columnOf(input, aggregation.value);
  if (!isNumeric(column.type)) throw notNumeric({ input, column }, `is of type ${column.type}`);

  const { columns, rows } = await input.query((from, dialect) => {
    const keys = by.map((key) => columnSql(key, dialect));
    const value = columnSql(column, dialect);
    const selected = [...keys, ...select(value, dialect)].map((sql, i) =>
      `${sql} as tieout_${i + 1}`
    );
    const grouping = perValue ? [...keys, value] : keys;
    return [
      `select ${selected.join(", ")}`,
      `from ${from}`,
      ...groups ? [`where ${inGroups(groups, { by, dialect })}`] : [],
      ...grouping.length > 0 ? [`group by ${grouping.join(", ")}`] : [],
    ].join("\n");
  });
  return {
    rows: rows.map((row) => ({ group: row.slice(0, by.length), cells: row.slice(by.length) })),
    types: columns.slice(by.length).map(({ type }) => type),
  };
}

function byGroup<T>(
  rows: Grouped["rows"],
  summarize: (group: Group, members: Value[][]) => T,
): Map<string, T> {
  const summaries = new Map<string, T>();
  for (const [key, members] of Map.groupBy(rows, ({ group }) => keyOf(group))) {
    summaries.set(key, summarize(members[0]!.group, members.map(({ cells }) => cells)));
  }
  return summaries;
}

const LARGEST = 1e150;

export function columnOf({ step, columns }: Input, name: string): Column {
  const column = findNamed(columns, name);
  if (column) return column;
  throw new Failure({
    code: "unknown-column",
    message: `${step} has no column "${name}"`,
    hint: suggest(name, columns.map((other) => other.name)),
  });
}

interface Origin {
  input: Input;
  column: Column;
}

function numberIn(value: Value, origin: Origin): Decimal {
  const number = decimalOf(value, origin.column.type);
  if (number) return number;
  const shown = firstNonNumber(origin) ?? value;
  throw notNumeric(origin, `holds ${typeof shown === "number" ? shown : showValue(shown)}`);
}

/** One word among digits makes a whole column text, and it is that cell that needs correcting. */
function firstNonNumber({ input, column }: Origin): Value | undefined {
  return input.rows?.map((row) => flatCell(row, column))
    .find((cell) => typeof cell === "string" && Number.isNaN(Number(cell)));
}

/** A number for statistics in floats, whose sums and ratios must stay finite. */
export function floatIn(value: Value, origin: Origin): number {
  const float = numberIn(value, origin).toNumber();
  if (Math.abs(float) <= LARGEST) return float;
  throw new Failure({
    code: "number-too-large",
    message: `"${origin.column.name}" of ${origin.input.step} has numbers beyond ${LARGEST}`,
    hint: `Leave them out, or scale the column down, in the query of ${origin.input.step}.`,
  });
}

export function notNumeric({ input, column }: Origin, found: string): Failure {
  return new Failure({
    code: "not-a-number",
    message: `"${column.name}" of ${input.step} must hold finite numbers, but ${found}`,
    hint: `Name a numeric column, or cast this one in the query of ${input.step}.`,
  });
}

/** The value of each `by` column. With no such column, all rows are in the one empty group. */
export type Group = Value[];

const NUMBER = /^-?\d+(\.\d+)?(e[+-]\d+)?$/;
const TIMESTAMP = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?$/;

/** Equal for groups that match. NULL matches NULL, 2026 matches "2026", and true matches 1. */
export function keyOf(group: Group): string {
  return JSON.stringify(group.map((value) => value === null ? null : textOf(value)));
}

function textOf(value: NonNullable<Value>): string {
  return String(typeof value === "boolean" ? Number(value) : value);
}

/** A group's name in a result. Text that could be taken for another group is put in quotes. */
export function labelOf(group: Group): string {
  if (group.length === 0) return "total";
  return group.map((value) => {
    if (typeof value !== "string") return value === null ? "NULL" : String(value);
    const unclear = /^(NULL|true|false|)$|^["\s]|\s$/.test(value);
    return unclear || (group.length > 1 && value.includes(",")) ? JSON.stringify(value) : value;
  }).join(", ");
}

/** SQL for a column, with the values that its fetched rows would have. */
export function columnSql({ name, type }: Column, dialect: Dialect): string {
  const column = dialect.quote(name);
  return dialect.asRead?.(column, type) ?? column;
}

/** A SQL condition that holds for the rows of any of `groups`. */
export function inGroups(
  groups: Group[],
  { by, dialect }: { by: Column[]; dialect: Dialect },
): string {
  const matches = ({ name, type }: Column, value: Value) => {
    const column = columnSql({ name, type }, dialect);
    if (value === null) return `${column} is null`;
    // Strict engines compare only things of one type, and each casts to text in its own way.
    const text = textOf(value);
    if (type === "boolean" && /^[01]$/.test(text)) return `${column} = ${text === "1"}`;
    if (type === "timestamp" && TIMESTAMP.test(text)) {
      return `${column} = ${dialect.moment(text, type)}`;
    }
    const asText = `${dialect.asText(column)} = ${dialect.literal(text)}`;
    if (!isNumeric(type) || !NUMBER.test(text)) return asText;
    if (!dialect.isLooselyTyped || type !== "float") return `(${column} = ${text} or ${asText})`;
    // A loosely typed engine reports a computed column as a float even if it holds text. Quoted
    // digits compare equal to both.
    const asFloat = /^-?\d+$/.test(text) ? ` or ${dialect.asText(column)} = '${text}.0'` : "";
    const asNumber = /e/i.test(text)
      ? `${dialect.asFloat(column)} = ${text}`
      : `${column} = '${text}'`;
    return `(${asNumber} or ${asText}${asFloat})`;
  };
  return groups
    .map((group) => by.map((column, i) => matches(column, group[i] ?? null)).join(" and "))
    .join(" or ");
}
