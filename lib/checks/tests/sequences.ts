/** Tests that sort the rows, and compare each with its neighbour. */

import { z } from "zod";
import { isNumeric } from "../../core/value.ts";
import { counted } from "../../core/wording.ts";
import { type Datepart, datepart, spanOf } from "../calendar.ts";
import { comparable, isMoment, mismatch, splitList, termOf, termsOf } from "../comparison.ts";
import { rowQuery } from "../definition.ts";
import { GROUP_BY } from "../groups.ts";
import type { Scope } from "../scope.ts";
import { sqlExpression } from "../options.ts";

const PREVIOUS = "tieout_previous";

/** In order of value, each row is one step after the one before. A repeated value offends too. */
export const sequentialValues = rowQuery({
  on: "column",
  args: { interval: z.number().positive().default(1), datepart: datepart.optional(), ...GROUP_BY },
  refuse({ interval, datepart }) {
    if (datepart === undefined || Number.isInteger(interval)) return;
    return { message: `"interval" ${interval} is not whole`, hint: 'Use a smaller "datepart".' };
  },
  keepsColumns: true,
  offenders(scope, args) {
    const { table, from, column } = scope;
    const groups = termsOf(args.group_by_columns, table).map(({ sql }) => sql).join(", ");
    const window = `${groups && `partition by ${groups} `}order by ${column.sql} nulls last`;
    return [
      `select ${table.columns.map(({ sql }) => sql).join(", ")} from (`,
      `select *, lag(${column.sql}) over (${window}) as ${PREVIOUS} from ${from}`,
      `) as paired where ${missesStep(scope, args)}`,
      ...args.allow_null ? [] : [`or ${column.sql} is null`],
    ].join("\n");
  },
  offence: ({ column }, { interval, datepart, allow_null }) =>
    `${column.name} ${allow_null ? "is" : "is NULL or"} not ` +
    `${datepart ? counted(interval, datepart) : interval} after the value before it`,
});

function missesStep(
  { column, dialect }: Scope<"column">,
  { interval, datepart }: { interval: number; datepart?: Datepart },
): string {
  const { sql, type } = column;
  // SQL adds a plain number to a date as days.
  const part = datepart ?? (type === "date" && Number.isInteger(interval) ? "day" : undefined);
  if (part) {
    if (!isMoment(type)) throw mismatch(column, `a step of ${counted(interval, part)}`);
    const next = dialect.addSpan(dialect.asTimestamp(PREVIOUS), spanOf(interval, part));
    return `${dialect.asTimestamp(sql)} <> ${next}`;
  }
  if (!isNumeric(type)) throw mismatch(column, 'a step that has no "datepart"');
  if (type === "integer") return `${sql} - ${PREVIOUS} <> ${interval}`;
  // 0.1 + 0.2 is not 0.3 in floats, so an error in their last digit is not a gap.
  const [value, previous] = [dialect.asFloat(sql), dialect.asFloat(PREVIOUS)];
  const noise = `4e-16 * (abs(${value}) + abs(${previous}))`;
  // Asked this way round, an infinity or a NaN, which makes the noise as large as the gap, offends.
  const isStep = `abs(${value} - ${previous} - ${interval}) < ${noise}`;
  return `(${sql} = ${PREVIOUS} or not (${isStep}))`;
}

/** How a range's end must compare with the start of the next, and the message if it does not. */
const GAPS = {
  allowed: { operator: "<=", fault: "overlaps the next" },
  not_allowed: { operator: "=", fault: "does not end where the next starts" },
  required: { operator: "<", fault: "leaves no gap before the next" },
};

export const mutuallyExclusiveRanges = rowQuery({
  on: "table",
  args: {
    lower_bound_column: sqlExpression,
    upper_bound_column: sqlExpression,
    partition_by: sqlExpression.optional(),
    gaps: z.enum(["allowed", "not_allowed", "required"]).default("allowed"),
    zero_length_range_allowed: z.boolean().default(false),
  },
  keepsColumns: true,
  offenders({ table, from, dialect }, args) {
    const [lower, upper] = comparable(
      [termOf(args.lower_bound_column, table), termOf(args.upper_bound_column, table)],
      dialect,
    );
    const groups = termsOf(args.partition_by ? splitList(args.partition_by) : [], table)
      .map(({ sql }) => sql).join(", ");
    const window = `${groups && `partition by ${groups} `}` +
      `order by ${lower} nulls last, ${upper} nulls last`;
    // This is the one rule about values that a NULL offends in dbt too.
    const nullsOffend = !args.allow_null || args.rules === "dbt";
    const faults = [
      `tieout_lower ${args.zero_length_range_allowed ? ">" : ">="} tieout_upper`,
      `not (tieout_upper ${GAPS[args.gaps].operator} tieout_next)`,
      // An allowed NULL is an open end, which overlaps whatever follows.
      nullsOffend
        ? "tieout_lower is null or tieout_upper is null"
        : "tieout_upper is null and tieout_next is not null",
    ];
    return [
      `select ${table.columns.map(({ sql }) => sql).join(", ")} from (`,
      `select *, ${lower} as tieout_lower, ${upper} as tieout_upper,`,
      `  lead(${lower}) over (${window}) as tieout_next from ${from}`,
      `) as ranges where ${faults.join(" or ")}`,
    ].join("\n");
  },
  offence: (_, { gaps, zero_length_range_allowed }) =>
    `The range lacks a bound, ${zero_length_range_allowed ? "is reversed" : "has no length"} or ` +
    GAPS[gaps].fault,
});
