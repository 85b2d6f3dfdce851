/**
 * The rows of a step as numeric observations, for moments, ranks and quantiles. They are measured
 * in memory if the rows were fetched. Otherwise the engine measures them, with queries that each
 * return one row.
 */

import { type Column, flatCell, isNumeric, type ResultSet, type Value } from "../../core/value.ts";
import type { Dialect } from "../../engines/engine.ts";
import {
  type Frame,
  frameOf,
  type JointMoments,
  jointMomentsOf,
  type Moments,
  momentsOf,
} from "../../stats/moments.ts";
import { averageRanks, sorted } from "../../stats/sample.ts";
import { columnOf, columnSql, floatIn, inGroups, keyOf, notNumeric } from "./inputs.ts";
import type { Input } from "./step_check.ts";

interface Scope {
  /** One or two. A row in which either is NULL is counted and left out. */
  columns: Column[];
  /** Keeps to the rows of one group. */
  within?: { by: Column; group: Value };
}

interface Observations {
  /** How many rows were left out for a NULL. */
  nulls: number;
  /** Of the first column. */
  moments(): Promise<Moments>;
  /** The first column's values at these places in ascending order, counted from zero. */
  valuesAt(places: number[]): Promise<number[]>;
  /** Of two columns. */
  jointMoments(): Promise<JointMoments>;
  /** Of the average ranks of two columns, in any frame. */
  rankMoments(): Promise<JointMoments>;
}

/** Throws a `Failure` if a column is not there, or holds anything but numbers and NULLs. */
export async function observe(
  input: Input,
  { columns, within }: { columns: string[]; within?: { by: string; group: Value } },
): Promise<Observations> {
  const scope = {
    within: within && { ...within, by: columnOf(input, within.by) },
    columns: columns.map((name) => columnOf(input, name)),
  };
  return input.rows ? observeRows(input, scope) : await observeInEngine(input, scope);
}

function observeRows(input: Input, { columns, within }: Scope): Observations {
  const rows = (input.rows ?? [])
    .filter((row) => !within || keyOf([flatCell(row, within.by)]) === keyOf([within.group]));
  const whole = rows.filter((row) => columns.every((column) => flatCell(row, column) !== null));
  const [xs = [], ys = []] = columns
    .map((column) => whole.map((row) => floatIn(flatCell(row, column), { input, column })));
  return {
    nulls: rows.length - whole.length,
    moments: () => Promise.resolve(momentsOf(xs)),
    valuesAt(places) {
      const ascending = sorted(xs);
      return Promise.resolve(places.map((place) => ascending[place]!));
    },
    jointMoments: () => Promise.resolve(jointMomentsOf(xs, ys)),
    rankMoments: () => Promise.resolve(jointMomentsOf(averageRanks(xs), averageRanks(ys))),
  };
}

/** The scope in SQL. */
interface ScopeSql {
  /** Each column as it is, and as a float. */
  names: string[];
  values: string[];
  /** Holds for a row without a NULL. */
  isWhole: string;
  /** The FROM and WHERE clauses: for all rows of the scope, and for those without a NULL. */
  all: string;
  whole: string;
  dialect: Dialect;
}

type RunQuery = (write: (source: ScopeSql) => string) => Promise<ResultSet>;

async function observeInEngine(input: Input, scope: Scope): Promise<Observations> {
  for (const column of scope.columns) {
    if (!isNumeric(column.type)) throw notNumeric({ input, column }, `is of type ${column.type}`);
  }
  const runQuery: RunQuery = (write) =>
    input.query((from, dialect) => write(scopeSqlOf(scope, { from, dialect })));

  const { columns, rows: [cells = []] } = await runQuery(selectExtents);
  const [rows = 0, n = 0] = cells.slice(0, 2).map(Number);
  const frames = scope.columns.map((column, i) => {
    const [, min = 0, max = 0, total = 0] = [0, 1, 2, 3].map((part) => {
      const at = 2 + 4 * i + part;
      const origin = { input, column: { ...column, type: columns[at]!.type } };
      return n === 0 ? 0 : floatIn(cells[at] ?? null, origin);
    });
    return frameOf({ n, min, max, total });
  });
  const values = (source: ScopeSql) => source.values;
  const middleRank = { origin: n + 1, unit: 1 };
  return {
    nulls: rows - n,
    moments: async () => (await sumUp(runQuery, { frames, measure: values })).x,
    valuesAt: async (places) => numbersIn(await runQuery((source) => selectPlaces(source, places))),
    jointMoments: () => sumUp(runQuery, { frames, measure: values }),
    rankMoments: () => sumUp(runQuery, { frames: [middleRank, middleRank], measure: doubledRanks }),
  };
}

function scopeSqlOf(
  { columns, within }: Scope,
  { from, dialect }: { from: string; dialect: Dialect },
): ScopeSql {
  const names = columns.map((column) => columnSql(column, dialect));
  const isWhole = names.map((name) => `${name} is not null`).join(" and ");
  const inGroup = within && `(${inGroups([[within.group]], { by: [within.by], dialect })})`;
  return {
    names,
    values: names.map((name) => dialect.asFloat(name)),
    isWhole,
    all: `from ${from}${inGroup ? `\nwhere ${inGroup}` : ""}`,
    whole: `from ${from}\nwhere ${inGroup ? `${inGroup} and ` : ""}${isWhole}`,
    dialect,
  };
}

/** An engine that casts text to zero also sorts it above every number, so a maximum reveals it. */
function selectExtents({ names, values, isWhole, all, dialect }: ScopeSql): string {
  const extents = values.flatMap((value, i) =>
    [["max", names[i]], ["min", value], ["max", value], ["sum", value]]
      .map(([aggregate, sql]) => `${aggregate}(case when ${isWhole} then ${sql} end)`)
  );
  return select(["count(*)", dialect.countIf(isWhole), ...extents], all);
}

/** A value's first rank plus its last: twice the average, and a whole number. */
function doubledRanks({ values, dialect }: ScopeSql): string[] {
  return values.map((value) =>
    dialect.asFloat(`rank() over (order by ${value}) + count(*) over (order by ${value})`)
  );
}

/** With one frame, `y` is `x` again. */
async function sumUp(
  runQuery: RunQuery,
  { frames, measure }: { frames: Frame[]; measure(source: ScopeSql): string[] },
): Promise<JointMoments> {
  const result = await runQuery((source) => {
    // As text, since some engines read a long numeral as a decimal and round it twice.
    const float = (number: number) => source.dialect.asFloat(source.dialect.literal(`${number}`));
    const distances = measure(source)
      .map((sql, i) => `(${sql} - ${float(frames[i]!.origin)}) / ${float(frames[i]!.unit)}`);
    const [x, y] = [aliasOf(0), aliasOf(1)];
    const terms = [x, `${x} * ${x}`, ...frames.length > 1 ? [y, `${y} * ${y}`, `${x} * ${y}`] : []];
    const sums = terms.map((term) => `sum(${term})`);
    return select(["count(*)", ...sums], `from (${select(distances, source.whole)}) as distances`);
  });
  const [n = 0, sum = 0, squares = 0, sumY = sum, squaresY = squares, products = squares] =
    numbersIn(result);
  return {
    x: { ...frames[0]!, n, sum, squares },
    y: { ...frames.at(-1)!, n, sum: sumY, squares: squaresY },
    products,
  };
}

function selectPlaces({ values: [value = ""], whole }: ScopeSql, places: number[]): string {
  const numbered = select([value, `row_number() over (order by ${value})`], whole);
  const picks = places.map((i) => `max(case when ${aliasOf(1)} = ${i + 1} then ${aliasOf(0)} end)`);
  return select(picks, `from (${numbered}) as numbered`);
}

function select(expressions: string[], clauses: string): string {
  return `select ${expressions.map((sql, i) => `${sql} as ${aliasOf(i)}`).join(", ")}\n${clauses}`;
}

function aliasOf(position: number): string {
  return `tieout_${position + 1}`;
}

/** A sum over no rows is NULL, and becomes zero. */
function numbersIn({ rows: [cells = []] }: ResultSet): number[] {
  return cells.map(Number);
}
