/** Tests of a count or another aggregate, over a whole table or each of its groups. */

import { z } from "zod";
import { counted, showCount } from "../../core/wording.ts";
import { measure } from "../definition.ts";
import { bound, columnName, refuseRange } from "../options.ts";
import { findInGroups, GROUP_BY } from "../groups.ts";
import { isNumeric, showValue } from "../../core/value.ts";
import { isMoment, isNotNan, mayHoldNan, mismatch } from "../comparison.ts";
import { sampleOf } from "../finding.ts";
import type { Scope } from "../scope.ts";
import { refuseShares, refuseThresholds } from "../threshold.ts";
import { boundSql } from "./values.ts";

const count = z.int().nonnegative().optional();

/** Its failures are the rows that are missing, or too many. */
export const rowCount = measure({
  on: "table",
  args: { min: count, max: count },
  refuse: ({ min, max }) =>
    refuseRange([min, max], { subject: "the row count", names: ["min", "max"] }),
  async find(scope, { min = 0, max = Infinity, where }) {
    const rows = where ? await scope.count(`select * from ${scope.from}`) : scope.table.rows;
    const limit = rows < min ? `at least ${showCount(min)}` : `at most ${showCount(max)}`;
    return {
      failures: Math.max(min - rows, rows - max, 0),
      describe: () => `Found ${counted(rows, "row")}, expected ${limit}`,
      sql: `select count(*) from ${scope.from}`,
    };
  },
});

export const atLeastOne = measure({
  on: "column",
  args: GROUP_BY,
  find: (scope, options) =>
    findInGroups(scope, {
      options,
      tested: scope.column.sql,
      measures: { not_null_rows: "count(tested)" },
      offends: "not_null_rows = 0",
      offence: `${scope.column.name} is always NULL`,
    }),
});

/** NULL is not a second value, and a column of nothing but NULLs is constant unless `allow_null`. */
export const notConstant = measure({
  on: "column",
  args: GROUP_BY,
  find: (scope, options) =>
    findInGroups(scope, {
      options,
      tested: scope.column.sql,
      measures: { distinct_values: "count(distinct tested)" },
      offends: options.allow_null ? "distinct_values = 1" : "distinct_values <= 1",
      offence: `${scope.column.name} never varies`,
    }),
});

const share = z.number().min(0).max(1);

export const notNullProportion = measure({
  on: "column",
  args: { at_least: share, at_most: share.default(1), ...GROUP_BY },
  refuse: ({ at_least, at_most }) =>
    refuseRange([at_least, at_most], { subject: "the proportion", names: ["at_least", "at_most"] }),
  find(scope, options) {
    const { column, dialect } = scope;
    const { at_least, at_most } = options;
    // 7 / 100 and 0.07 round to the same float, while 0.07 * 100 is not 7.
    const [least, most] = [at_least, at_most].map((limit) => dialect.asFloat(`'${limit}'`));
    const limits = at_most < 1 ? `between ${at_least} and ${at_most}` : `at least ${at_least}`;
    return findInGroups(scope, {
      options,
      tested: column.sql,
      measures: { proportion: `${dialect.asFloat("count(tested)")} / nullif(count(*), 0)` },
      offends: `proportion not between ${least} and ${most}`,
      offence: `The proportion of rows with a value in ${column.name} is not ${limits}`,
    });
  },
});

const aggregate = z.enum(["sum", "avg", "min", "max", "count", "count_distinct"]);

/** What adding floats may be off by, as a share of the bound. */
const NOISE = 1e-14;

/** Its failures are the groups whose aggregate is out of range, or has no value. */
export const aggregateInRange = measure({
  on: "column",
  listsOffenders: true,
  args: {
    aggregate,
    min_value: bound.optional(),
    max_value: bound.optional(),
    group_by: z.array(columnName).default([]),
  },
  refuse: (args) =>
    refuseRange([args.min_value, args.max_value]) ??
      (args.group_by.length > 0 ? refuseShares(args, "groups") : refuseThresholds(args)),
  async find(scope, { aggregate, min_value: min, max_value: max, group_by, allow_null }) {
    const { column, from, table, dialect } = scope;
    const groups = group_by.map((name) => table.column(name).sql);
    const name = `${aggregate}_value`;
    const value = aggregateSql(aggregate, scope);
    const isExactMean = aggregate === "avg" && column.type === "decimal";
    const isRounded = aggregate === "avg"
      ? !isExactMean
      : aggregate === "sum" && column.type === "float";
    const type = aggregate.startsWith("count") ? "integer" : column.type;
    const within = (operator: ">=" | "<=", limit: number | string) => {
      const slack = isRounded ? Math.abs(Number(limit)) * NOISE * (operator === "<=" ? 1 : -1) : 0;
      const widened = slack ? Number(limit) + slack : limit;
      const sql = boundSql(widened, { ...scope, column: { ...column, type } });
      // A mean may have endless digits, and a sum has not.
      return isExactMean
        ? `value_sum ${operator} ${sql} * value_count`
        : `${name} ${operator} ${sql}`;
    };
    const parts = isExactMean
      ? `, sum(${column.sql}) as value_sum, count(${column.sql}) as value_count`
      : "";
    const holds = [
      ...min === undefined ? [] : [within(">=", min)],
      ...max === undefined ? [] : [within("<=", max)],
      ...typeof max !== "number" && mayHoldNan(column) ? [isNotNan(name)] : [],
    ].join(" and ");
    const sql = [
      `select ${[...groups, name].join(", ")} from (`,
      `  select ${[...groups, `${value} as ${name}`].join(", ")},`,
      `    ${dialect.countIf(`${column.sql} is null`)} as null_rows${parts}`,
      `  from ${from}${groups.length > 0 ? ` group by ${groups.join(", ")}` : ""}`,
      `) as aggregated where not coalesce(${holds}, ${allow_null ? "1 = 1" : "1 = 0"})` +
      (allow_null === false ? " or null_rows > 0" : ""),
    ].join("\n");

    const skipped = await scope.count(`select 1 as one from ${from} where ${column.sql} is null`);
    const hasNoRows = !aggregate.startsWith("count") && groups.length === 0 &&
      await scope.count(`select 1 as one from ${from} limit 1`) === 0;
    // Over no rows there is no aggregate to judge, and the rule about no rows decides.
    const failures = hasNoRows ? 0 : await scope.count(sql);
    if (failures === 0) return { failures, skipped, describe: () => "" };

    const sample = await sampleOf(sql, { scope });
    const limits = [["at least", min], ["at most", max]].filter(([, limit]) => limit !== undefined);
    const range = column.sensitive ? "in range" : limits.map((one) => one.join(" ")).join(" and ");
    const expected = range + (allow_null === false ? " with no NULL" : "");
    const shown = sample === "withheld" ? "" : `${showValue(sample[0]?.[name] ?? null)}, `;
    const found = groups.length > 0
      ? `not ${expected} in ${counted(failures, "group")}`
      : `${shown}not ${expected}`;
    const describe = () => `The ${aggregate} of ${column.name} is ${found}`;
    return { failures, skipped, describe, sql, sample };
  },
});

function aggregateSql(kind: z.output<typeof aggregate>, { column, dialect }: Scope<"column">) {
  if (kind === "count") return `count(${column.sql})`;
  if (kind === "count_distinct") return `count(distinct ${column.sql})`;
  const isOrdered = (kind === "min" || kind === "max") && isMoment(column.type);
  if (!isNumeric(column.type) && !isOrdered) throw mismatch(column, "a number");
  // Trino would round the mean of decimals to their own scale.
  return `${kind}(${kind === "avg" ? dialect.asFloat(column.sql) : column.sql})`;
}
