import { z } from "zod";
import { isNumeric, showValue } from "../../core/value.ts";
import { counted } from "../../core/wording.ts";
import { isNotNan, mayHoldNan, mismatch } from "../comparison.ts";
import { measure } from "../definition.ts";
import { bound, columnName } from "../options.ts";
import { refuseRange } from "../range.ts";
import { sampleOf } from "../sample.ts";
import type { Scope } from "../scope.ts";
import { refuseShares, refuseThresholds } from "../threshold.ts";
import { isMoment } from "../terms.ts";
import { boundSql } from "./accepted_range.ts";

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
    const isVoid = !aggregate.startsWith("count") && groups.length === 0 &&
      await scope.count(`select 1 as one from ${from} limit 1`) === 0;
    // Over no rows there is no aggregate to judge, and the rule about no rows decides.
    const failures = isVoid ? 0 : await scope.count(sql);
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
