/**
 * Time as tests see it: the present (pinned or real), spans counted back from it, and calendar
 * periods, which are numbered so that neighbours differ by one. A week starts on Monday.
 */

import { z } from "zod";
import { Failure, unlessThrown } from "../core/diagnostic.ts";
import type { Dialect, Span } from "../engines/engine.ts";
import { inUtc, onCalendar } from "./comparison.ts";
import { bound } from "./options.ts";
import { invalidCheck, type Scope, type SqlColumn } from "./scope.ts";
import type { Value } from "../core/value.ts";

const SPANS = {
  second: { amount: 1, unit: "second" },
  minute: { amount: 1, unit: "minute" },
  hour: { amount: 1, unit: "hour" },
  day: { amount: 1, unit: "day" },
  week: { amount: 7, unit: "day" },
  month: { amount: 1, unit: "month" },
  quarter: { amount: 3, unit: "month" },
  year: { amount: 12, unit: "month" },
} satisfies Record<string, Span>;

export type Datepart = keyof typeof SPANS;

/** As warehouses do, it takes `DAY` and `days` for `day`. */
export const datepart = z.string()
  .transform((text) => text.toLowerCase().replace(/s$/, ""))
  .pipe(z.enum(Object.keys(SPANS) as Datepart[]));

/** The argument that pins the clock: an ISO date or timestamp, often `{{ var('as_of') }}`. */
export const CLOCK = { now: bound.optional() };

export function spanOf(count: number, part: Datepart): Span {
  return { amount: count * SPANS[part].amount, unit: SPANS[part].unit };
}

/** The pinned moment or else the real one, in UTC. A test that reads the real one is never reused. */
export function readClock(
  scope: Pick<Scope, "now">,
  { now }: { now?: string | number },
): Temporal.PlainDateTime {
  if (now === undefined) return scope.now();
  const pinned = onCalendar(inUtc(String(now)));
  if (pinned) return pinned;
  throw invalidCheck(
    `"now" cannot be ${now}`,
    'Write a moment in UTC, as "2026-10-01" or "2026-10-01 09:00:00".',
  );
}

/** The moment that lies `span` before `moment`, spelt as a timestamp is stored. */
export function before(moment: Temporal.PlainDateTime, { amount, unit }: Span): string {
  const earlier = unlessThrown(() => moment.subtract({ [`${unit}s`]: amount }), RangeError);
  if (!earlier || earlier.year <= 0) {
    const message = `Cannot count ${amount} ${unit}s back from ${moment.toPlainDate()}`;
    throw invalidCheck(message, "Give a whole number that ends after the year 1.");
  }
  const fractionalSecondDigits = earlier.millisecond === 0 ? 0 : 3;
  return earlier.toString({ fractionalSecondDigits }).replace("T", " ");
}

export const period = z.enum(["day", "week", "month"]);
type Period = z.output<typeof period>;

const A_MONDAY = Temporal.PlainDate.from("0001-01-01");
const ISO_MOMENT = /^\d{4}-\d\d-\d\d/;

/** SQL for the day of a date or timestamp, as ISO text. Text will do: it is what SQLite computes. */
export function daySql(column: SqlColumn, dialect: Dialect): string {
  requireMoments(column);
  const sql = dialect.asRead?.(column.sql, column.type) ?? column.sql;
  return `substr(${dialect.asText(sql)}, 1, 10)`;
}

export function requireMoments(column: SqlColumn): void {
  if (!["date", "timestamp", "text"].includes(column.type)) throw notMoments(column);
}

/** A cell as a moment. Throws a `Failure` that names the column and does not quote the value. */
export function momentIn(cell: Value | undefined, column: SqlColumn): Temporal.PlainDateTime {
  const moment = parseMoment(cell);
  if (!moment) throw notMoments(column);
  return moment;
}

/** A date that a user wrote as the argument `key`. Throws a `Failure` if it is none. */
export function writtenMoment(value: Value | undefined, key: string): Temporal.PlainDateTime {
  const moment = parseMoment(value);
  if (moment) return moment;
  throw invalidCheck(
    `"${key}" holds something that is not a date`,
    'Write a date as "2026-10-01".',
  );
}

export function periodNumber(moment: Temporal.PlainDateTime, period: Period): number {
  if (period === "month") return (moment.year - 1) * 12 + moment.month - 1;
  const { days } = moment.toPlainDate().since(A_MONDAY);
  return period === "day" ? days : Math.floor(days / 7);
}

export function firstDayOf(number: number, period: Period): string {
  return A_MONDAY.add({ [`${period}s`]: number }).toString();
}

function parseMoment(value: Value | undefined): Temporal.PlainDateTime | undefined {
  // Temporal would drop an offset from UTC silently.
  if (typeof value !== "string" || !ISO_MOMENT.test(value) || /[+-]/.test(value.slice(10))) return;
  return onCalendar(value);
}

function notMoments({ name, type }: SqlColumn): Failure {
  return new Failure({
    code: "not-a-date",
    message: `The ${type} column ${name} holds something other than dates or timestamps`,
    hint: "Declare the column's type under `sources`, or cast it in the model.",
  });
}
