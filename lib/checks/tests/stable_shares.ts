/** The test that a column's shares of NULLs, categories or outliers stay level over time. */

import { z } from "zod";
import { Failure } from "../../core/diagnostic.ts";
import { showValue, type Value } from "../../core/value.ts";
import { type Shift, strongestShift } from "../../stats/share_shift.ts";
import { isNotNan, mayHoldNan } from "../comparison.ts";
import { measure } from "../definition.ts";
import { bound, columnName } from "../options.ts";
import { daySql, firstDayOf, momentIn, period, periodNumber } from "../calendar.ts";
import type { Scope } from "../scope.ts";
import { refuseThresholds } from "../threshold.ts";
import { boundSql } from "./values.ts";

const FALSE_ALARMS = 0.001;
const MOST_CATEGORIES = 200;

const WATCHED = {
  of: z.enum(["nulls", "categories", "out_of_range"]),
  min_value: bound.optional(),
  max_value: bound.optional(),
};
type Watched = z.output<z.ZodObject<typeof WATCHED>>;

/** How many rows of one period fall in each category. */
interface Tally {
  number: number;
  rows: number;
  counts: Map<Value, number>;
}

/** Fails if a share steps to a new level, or one period stands out from the rest. */
export const stableShares = measure({
  on: "column",
  args: {
    ...WATCHED,
    date: columnName,
    period: period.default("week"),
    min_change: z.number().nonnegative().lt(1, "Write 5 points as 0.05").default(0.05),
    known_shifts: z.array(z.iso.date()).default([]),
  },
  refuse(args) {
    const hasBound = args.min_value !== undefined || args.max_value !== undefined;
    if (hasBound === (args.of === "out_of_range")) return refuseThresholds(args);
    return hasBound
      ? { message: `a share of ${args.of} has no bounds`, hint: 'Set of: "out_of_range".' }
      : { message: "the range has no bound", hint: 'Give "min_value", "max_value" or both.' };
  },
  async find(scope, args) {
    const { column, from, dialect } = scope;
    const date = scope.table.column(args.date);
    if (args.of === "categories") await requireFewCategories(scope);
    const sql = `select on_day, category, count(*) as n from (\n` +
      `  select ${daySql(date, dialect)} as on_day, ${categorySql(scope, args)} as category\n` +
      `  from ${from}\n) as sorted group by on_day, category order by on_day, category`;
    const { rows } = await scope.read(sql);
    const undated = rows.filter(([day]) => day === null);
    const skipped = undated.reduce((sum, [, , n]) => sum + Number(n), 0);
    const fault = (text: string) => ({ failures: 1, describe: () => text, skipped, sql });
    if (args.allow_null === false && skipped > 0) return fault(`${date.name} has NULLs`);

    // A known shift starts a new era, and periods are compared only within one.
    const eras = Map.groupBy(
      rows.filter(([day]) => day !== null),
      ([day]) => args.known_shifts.filter((shift) => shift <= String(day)).length,
    ).values().map((days) =>
      talliesOf(days, (day) => periodNumber(momentIn(day, date), args.period))
    )
      .toArray();
    if (eras.length > 0 && eras.every((era) => era.length < 2) && !args.allow_empty) {
      return {
        ...fault(`There are no two ${args.period}s to compare`),
        hint: "Choose a shorter period, or set allow_empty: true if that is fine.",
      };
    }

    const categories = args.of === "categories" ? [...new Set(rows.map((row) => row[1]!))] : [1];
    const shift = strongestAmong(eras, { categories, minChange: args.min_change });
    if (!shift) return { failures: 0, describe: () => "", skipped };

    const day = firstDayOf(shift.number, args.period);
    const named = args.period === "day" ? day : `the ${args.period} of ${day}`;
    const when = date.sensitive ? `one ${args.period}` : named;
    const [usual, found] = [shift.usual, shift.found].map((s) => `${(s * 100).toFixed(1)}%`);
    const category = column.sensitive ? "one value" : showValue(shift.category);
    const what = { nulls: "NULLs", categories: category, out_of_range: "values out of range" };
    return {
      ...fault(
        `The share of ${what[args.of]} in ${column.name} ` +
          (shift.lasts
            ? `went from ${usual} to ${found}, starting with ${when}`
            : `was ${found} for ${when}, and ${usual} otherwise`),
      ),
      ...column.sensitive && { sql: undefined },
      hint: 'If the cause is understood, list the first day of each new level in "known_shifts".',
    };
  },
});

/** Where one share is watched, its rows are the category 1. */
function categorySql(scope: Scope<"column">, { of, min_value: min, max_value: max }: Watched) {
  const { sql } = scope.column;
  if (of === "categories") return sql;
  const conditions = [
    ...of === "nulls" ? [`${sql} is null`] : [],
    ...min === undefined ? [] : [`${sql} < ${boundSql(min, scope)}`],
    ...max === undefined ? [] : [`${sql} > ${boundSql(max, scope)}`],
    ...of === "out_of_range" && mayHoldNan(scope.column) ? [`not ${isNotNan(sql)}`] : [],
  ];
  return `case when ${conditions.join(" or ")} then 1 else 0 end`;
}

async function requireFewCategories({ column, from, count }: Scope<"column">): Promise<void> {
  if (await count(`select distinct ${column.sql} from ${from}`) <= MOST_CATEGORIES) return;
  throw new Failure({
    code: "too-many-categories",
    message: `${column.name} has more than ${MOST_CATEGORIES} values, too many to be categories`,
    hint: 'Group them in a model, or watch "nulls" or "out_of_range".',
  });
}

/** `days` are rows of a day, a category and a count, in order of day. */
function talliesOf(days: Value[][], numberOf: (day: Value) => number): Tally[] {
  const tallies: Tally[] = [];
  for (const [day, rows] of Map.groupBy(days, ([day]) => day!)) {
    const number = numberOf(day);
    if (tallies.at(-1)?.number !== number) tallies.push({ number, rows: 0, counts: new Map() });
    const tally = tallies.at(-1)!;
    for (const [, category = null, n] of rows) {
      tally.rows += Number(n);
      tally.counts.set(category, (tally.counts.get(category) ?? 0) + Number(n));
    }
  }
  return tallies;
}

function strongestAmong(
  eras: Tally[][],
  { categories, minChange }: { categories: Value[]; minChange: number },
): Shift & { category: Value; number: number } | undefined {
  const alpha = FALSE_ALARMS / (eras.length * categories.length);
  const shifts = eras.flatMap((era) =>
    categories.flatMap((category) => {
      const series = era.map(({ rows, counts }) => ({ rows, hits: counts.get(category) ?? 0 }));
      const shift = strongestShift(series, { minChange, alpha });
      return shift ? [{ ...shift, category, number: era[shift.at]!.number }] : [];
    })
  );
  return shifts.sort((a, b) => b.evidence - a.evidence)[0];
}
