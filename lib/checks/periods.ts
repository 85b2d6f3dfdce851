/** Calendar periods, numbered so that neighbours differ by one. A week starts on Monday. */

import { z } from "zod";
import { Failure } from "../core/diagnostic.ts";
import type { Value } from "../core/value.ts";
import type { Dialect } from "../engines/engine.ts";
import type { SqlColumn } from "./scope.ts";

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

/** A cell as a moment. Throws a `Failure` that names the column and keeps the value to itself. */
export function momentIn(cell: Value | undefined, column: SqlColumn): Temporal.PlainDateTime {
  const moment = parseMoment(cell);
  if (!moment) throw notMoments(column);
  return moment;
}

/** A date that a user wrote as the argument `key`. Throws a `Failure` if it is none. */
export function writtenMoment(value: Value | undefined, key: string): Temporal.PlainDateTime {
  const moment = parseMoment(value);
  if (moment) return moment;
  throw new Failure({
    code: "invalid-check",
    message: `"${key}" holds something that is not a date`,
    hint: 'Write a date as "2026-10-01".',
  });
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
  // Temporal would drop an offset from UTC without a word.
  if (typeof value !== "string" || !ISO_MOMENT.test(value) || /[+-]/.test(value.slice(10))) return;
  try {
    return Temporal.PlainDateTime.from(value);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
}

function notMoments({ name, type }: SqlColumn): Failure {
  return new Failure({
    code: "not-a-date",
    message: `The ${type} column ${name} holds something other than dates or timestamps`,
    hint: "Declare the column's type under `sources`, or cast it in the model.",
  });
}
