/** The present as a test sees it, pinned or real, and spans of time counted back from it. */

import { z } from "zod";
import { Failure } from "../core/diagnostic.ts";
import type { Span } from "../engines/engine.ts";
import { inUtc } from "./comparison.ts";
import { bound } from "./options.ts";
import type { Scope } from "./scope.ts";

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
  try {
    return Temporal.PlainDateTime.from(inUtc(String(now)));
  } catch {
    throw new Failure({
      code: "invalid-check",
      message: `"now" cannot be ${now}`,
      hint: 'Write a moment in UTC, as "2026-10-01" or "2026-10-01 09:00:00".',
    });
  }
}

/** The moment that lies `span` before `moment`, spelt as a timestamp is stored. */
export function before(moment: Temporal.PlainDateTime, { amount, unit }: Span): string {
  try {
    const earlier = moment.subtract({ [`${unit}s`]: amount });
    const fractionalSecondDigits = earlier.millisecond === 0 ? 0 : 3;
    if (earlier.year > 0) return earlier.toString({ fractionalSecondDigits }).replace("T", " ");
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  throw new Failure({
    code: "invalid-check",
    message: `Cannot count ${amount} ${unit}s back from ${moment.toPlainDate()}`,
    hint: "Give a whole number that ends after the year 1.",
  });
}
