/**
 * How checks read numbers by group from a step. Fetched rows are read as they are; a `rows: false`
 * step is aggregated in the engine, to the same result.
 */

import { Decimal, sum } from "../../core/decimal.ts";
import { type Column, flatCell, isNumeric, type Value } from "../../core/value.ts";
import type { Dialect } from "../../engines/engine.ts";
import type { Tally } from "../../stats/tally.ts";
import { columnOf, notNumeric, numberIn } from "./cells.ts";
import { columnSql, type Group, inGroups, keyOf } from "./groups.ts";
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

/** How many rows may belong to any of `groups`, since `by` is NULL. None if NULL is one of them. */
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
