/** Observations that stay in the engine. Each query returns one row, however many it reads. */

import { isNumeric, type ResultSet } from "../../core/value.ts";
import type { Dialect } from "../../engines/engine.ts";
import { type Frame, frameOf, type JointMoments } from "../../stats/moments.ts";
import { floatIn, notNumeric } from "./cells.ts";
import { columnSql, inGroups } from "./groups.ts";
import type { Observations, Scope } from "./observations.ts";
import type { Input } from "./step_check.ts";

/** The scope in SQL. */
interface Source {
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

type Ask = (write: (source: Source) => string) => Promise<ResultSet>;

export async function observeInEngine(input: Input, scope: Scope): Promise<Observations> {
  for (const column of scope.columns) {
    if (!isNumeric(column.type)) throw notNumeric({ input, column }, `is of type ${column.type}`);
  }
  const ask: Ask = (write) =>
    input.query((from, dialect) => write(sourceOf(scope, { from, dialect })));

  const { columns, rows: [cells = []] } = await ask(selectExtents);
  const [rows = 0, n = 0] = cells.slice(0, 2).map(Number);
  const frames = scope.columns.map((column, i) => {
    const [, min = 0, max = 0, total = 0] = [0, 1, 2, 3].map((part) => {
      const at = 2 + 4 * i + part;
      const origin = { input, column: { ...column, type: columns[at]!.type } };
      return n === 0 ? 0 : floatIn(cells[at] ?? null, origin);
    });
    return frameOf({ n, min, max, total });
  });
  const values = (source: Source) => source.values;
  const middleRank = { origin: n + 1, unit: 1 };
  return {
    nulls: rows - n,
    moments: async () => (await sumUp(ask, { frames, measure: values })).x,
    valuesAt: async (places) => numbersIn(await ask((source) => selectPlaces(source, places))),
    jointMoments: () => sumUp(ask, { frames, measure: values }),
    rankMoments: () => sumUp(ask, { frames: [middleRank, middleRank], measure: doubledRanks }),
  };
}

function sourceOf(
  { columns, within }: Scope,
  { from, dialect }: { from: string; dialect: Dialect },
): Source {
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
function selectExtents({ names, values, isWhole, all, dialect }: Source): string {
  const extents = values.flatMap((value, i) =>
    [["max", names[i]], ["min", value], ["max", value], ["sum", value]]
      .map(([aggregate, sql]) => `${aggregate}(case when ${isWhole} then ${sql} end)`)
  );
  return select(["count(*)", dialect.countIf(isWhole), ...extents], all);
}

/** A value's first rank plus its last: twice the average, and a whole number. */
function doubledRanks({ values, dialect }: Source): string[] {
  return values.map((value) =>
    dialect.asFloat(`rank() over (order by ${value}) + count(*) over (order by ${value})`)
  );
}

/** With one frame, `y` is `x` again. */
async function sumUp(
  ask: Ask,
  { frames, measure }: { frames: Frame[]; measure(source: Source): string[] },
): Promise<JointMoments> {
  const result = await ask((source) => {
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

function selectPlaces({ values: [value = ""], whole }: Source, places: number[]): string {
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
