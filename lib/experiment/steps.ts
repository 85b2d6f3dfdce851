/** The plan of an experiment: count the users, count what is left out, and judge the counts. */

import type { Column } from "../core/value.ts";
import type { Dialect } from "../engines/engine.ts";
import { withoutJinja } from "../session/step_sql.ts";
import { type EventTable, labelSql } from "./events.ts";

export const STEPS = {
  counts: "counts",
  leftOut: "left_out",
  verdict: "verdict",
  recommend: "recommend",
} as const;

/** The `experiment` check's own arguments. One that is absent takes its default there. */
export interface Rules {
  alpha?: number;
  min_uplift?: number;
  planned_users?: number;
  expected_split?: Record<string, number>;
}

/** The column with each event's time, and what marks a user's exposure to a variant. */
export interface Timing {
  time: Column;
  exposure:
    | { kind: "column"; column: Column }
    | { kind: "event"; event: string }
    /** A user's first event, other than a success, that names a variant. */
    | { kind: "first_event" }
    /** The same or, for a user who has no such event, the first success that names one. */
    | { kind: "first_row" };
}

/**
 * `success` is the event that counts as a conversion, in any letter case. With `timing`, it counts
 * only from the user's first exposure on.
 */
export type Measure = EventTable & { success: string; timing?: Timing };
export type Design = Measure & { control: string; rules: Rules };

/** The content of `plan.json`. */
export function experimentPlan(design: Design, dialect: Dialect) {
  const { counts, leftOut, verdict, recommend } = STEPS;
  const { control, rules, timing } = design;
  return [
    {
      step: counts,
      kind: "query",
      purpose: timing
        ? "Count the exposed users of each variant, and those who then converted"
        : "Count the users of each variant, and those who converted at least once",
      sql: withoutJinja(countsSql(design, dialect)),
    },
    {
      step: leftOut,
      kind: "query",
      purpose: timing
        ? "Count what belongs to no single variant or follows no exposure, and so is left out"
        : "Count what belongs to no single variant, and so is left out",
      sql: withoutJinja(leftOutSql(design, dialect)),
    },
    {
      step: verdict,
      kind: "check",
      purpose: "Compare each variant with the control",
      depends_on: [counts],
      check: "experiment",
      with: { by: "variant", control, users: "users", conversions: "conversions", ...rules },
    },
    {
      step: recommend,
      kind: "recommend",
      purpose: "State the verdict",
      depends_on: [counts, leftOut, verdict],
    },
  ];
}

/** A row for each variant: `variant`, `users` and `conversions`. */
export function countsSql(measure: Measure, dialect: Dialect): string {
  return `select variant, count(*) as users, sum(converted) as conversions
from ${usersSql(measure, dialect)}
where user_id is not null and variants = 1${measure.timing ? " and exposed = 1" : ""}
group by variant
order by variant`;
}

/** One row, with a count for each cause. */
export function leftOutSql(measure: Measure, dialect: Dialect): string {
  const { countIf, literal } = dialect;
  const inOne = "user_id is not null and variants = 1";
  const total = (column: string, exposed: 0 | 1) =>
    `coalesce(sum(case when ${inOne} and exposed = ${exposed} then ${column} end), 0)`;
  const byTime = `,
  ${countIf(`${inOne} and exposed = 0`)} as users_never_exposed,
  ${total("successes", 0)} as successes_never_exposed,
  ${total("early", 1)} as successes_before_exposure,
  ${total("untimed", 1)} as successes_with_no_time,
  ${countIf(`${inOne} and converted = 1 and later = 0`)} as converted_when_exposed,
  ${countIf(`${inOne} and later > 0`)} as converted_after_exposure`;
  return `select ${literal(measure.success)} as success,
  ${countIf("user_id is not null and variants > 1")} as users_in_several_variants,
  ${
    countIf("user_id is not null and variants > 1 and converted = 1")
  } as converted_in_several_variants,
  ${countIf("user_id is not null and variants = 0")} as users_in_no_variant,
  coalesce(sum(case when user_id is null then events end), 0) as events_with_no_user${
    measure.timing ? byTime : ""
  }
from ${usersSql(measure, dialect)}`;
}

/**
 * A row for each user. Any of a user's events can name the variant, as often only the first does.
 * It is a subquery because a CTE's name could clash with the table's.
 */
function usersSql(measure: Measure, dialect: Dialect): string {
  const { table, user, variant, event, success, timing } = measure;
  const { countIf, quote, literal } = dialect;
  const isSuccess = `lower(event) = lower(${literal(success)})`;
  const perUser =
    "select user_id, min(variant) as variant, count(distinct variant) as variants, count(*) as events";
  const labels = [
    `${user.type === "text" ? labelSql(user, dialect) : quote(user.name)} as user_id`,
    `${labelSql(variant, dialect)} as variant`,
    `${labelSql(event, dialect)} as event`,
  ];
  if (!timing) {
    return `(
  ${perUser},
    max(case when ${isSuccess} then 1 else 0 end) as converted
  from (
    select ${labels.join(",\n      ")}
    from ${quote(table)}
  ) as each_event
  group by user_id
) as each_user`;
  }
  return `(
  ${perUser},
    max(case when exposed_at is null then 0 else 1 end) as exposed,
    max(case when ${isSuccess} and event_time >= exposed_at then 1 else 0 end) as converted,
    ${countIf(isSuccess)} as successes,
    ${countIf(`${isSuccess} and event_time < exposed_at`)} as early,
    ${countIf(`${isSuccess} and event_time > exposed_at`)} as later,
    ${countIf(`${isSuccess} and event_time is null`)} as untimed
  from (
    select user_id, variant, event, event_time,
      ${exposedAtSql(timing, { isSuccess, dialect })} as exposed_at
    from (
      select ${[...labels, ...timesSql(timing, dialect)].join(",\n        ")}
      from ${quote(table)}
    ) as each_event
  ) as with_exposure
  group by user_id
) as each_user`;
}

/** A date and a timestamp are compared by the day, since the date has no hour to compare. */
function timesSql({ time, exposure }: Timing, { quote, asText, asRead }: Dialect): string[] {
  if (exposure.kind !== "column") return [`${quote(time.name)} as event_time`];
  const types = [time.type, exposure.column.type];
  const isByDay = types.includes("date") && types.includes("timestamp");
  const read = ({ name, type }: Column) => {
    const sql = asRead?.(quote(name), type) ?? quote(name);
    return isByDay ? `substr(${asText(sql)}, 1, 10)` : sql;
  };
  return [`${read(time)} as event_time`, `${read(exposure.column)} as exposure_time`];
}

/** The time of the user's first exposure, on each of their rows. NULL if they had none. */
function exposedAtSql(
  { exposure }: Timing,
  { isSuccess, dialect }: { isSuccess: string; dialect: Dialect },
): string {
  const first = (time: string) => `min(${time}) over (partition by user_id)`;
  const firstWhere = (condition: string) => first(`case when ${condition} then event_time end`);
  const firstEvent = firstWhere(`variant is not null and (event is null or not ${isSuccess})`);
  switch (exposure.kind) {
    case "column":
      return first("exposure_time");
    case "event":
      return firstWhere(`lower(event) = lower(${dialect.literal(exposure.event)})`);
    case "first_event":
      return firstEvent;
    case "first_row":
      return `coalesce(${firstEvent},\n        ${firstWhere("variant is not null")})`;
  }
}
