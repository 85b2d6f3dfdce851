/** A result's column, read as something that an axis can show. */

import { Decimal } from "../core/decimal.ts";
import { isNumeric, type ResultSet, showValue, type Value } from "../core/value.ts";
import { capitalized } from "../core/wording.ts";
import { unfit } from "./unfit.ts";

export interface Field {
  name: string;
  /** The name as an axis shows it. */
  title: string;
  kind: "number" | "time" | "category";
  values: Value[];
  /** Follows each of its numbers. */
  unit?: "%";
  /** What turns its numbers into points, if they are known to be percentages. */
  scale?: number;
}

export const NO_VALUE = "(no value)";

const MONTH = /^\d{4}-(0[1-9]|1[0-2])$/;
const INSTANT =
  /^(\d{4}-\d\d(?:-\d\d)?)(?:[ T](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

export function fieldsOf({ columns, rows }: ResultSet): Field[] {
  return columns.map(({ name, type, unit, scale }, index) => {
    const values = rows.map((row) => row[index] ?? null);
    // No SQL type holds a month, so "2026-08" arrives as text.
    const isTime = type === "date" || type === "timestamp" || holdsMonths(values);
    return {
      name,
      title: capitalized(plain(name.replaceAll("_", " "))),
      kind: isNumeric(type) ? "number" : isTime ? "time" : "category",
      values,
      ...unit && { scale: scale ?? 1 },
    };
  });
}

/** A field as percentages, taken to be fractions unless it says. In decimal arithmetic, so that 0.07 is exactly 7. */
export function inPercent(field: Field): Field {
  const values = positionsOf(field).map((at) =>
    at && new Decimal(at).times(field.scale ?? 100).toNumber()
  );
  return { ...field, values, unit: "%" };
}

/** Whether its values need a title: "North" explains itself; "2" and "true" do not. */
export function titleIfNeeded({ title, values }: Field): string | null {
  return values.some((value) => typeof value === "string") ? null : title;
}

export function holdsMonths(values: Value[]): boolean {
  const present = values.filter((value) => value !== null);
  return present.length > 0 && present.every((value) => MONTH.test(String(value)));
}

/** Each row's position on a scale. A time is in milliseconds, and is UTC unless it names a zone. */
export function positionsOf({ name, kind, values }: Field): (number | null)[] {
  return values.map((value) => {
    if (value === null) return null;
    const position = kind === "time" ? instantOf(String(value)) : Number(value);
    if (Number.isFinite(position)) return position;
    const shown = typeof value === "number" ? value : showValue(value);
    throw unfit(
      `"${name}" holds ${shown}, which has no place on an axis`,
      "Correct the value, or leave its row out in the query.",
    );
  });
}

function instantOf(text: string): number {
  const [, day, time = "00:00", zone = "Z"] = INSTANT.exec(text) ?? [];
  if (day === undefined) return NaN;
  return Date.parse(`${MONTH.test(day) ? `${day}-01` : day}T${time}${zone}`);
}

/** Each row's label. Text that would pass for another value, such as "a " for "a", is quoted. */
export function labelsOf({ kind, values }: Field): string[] {
  return values.map((value) => {
    if (value === null) return NO_VALUE;
    const text = String(value);
    if (kind === "time" && MONTH.test(text)) {
      const month = new Date(instantOf(text)).toUTCString().slice(8, 11);
      return `${month} ${text.slice(0, 4)}`;
    }
    if (text !== "" && text !== NO_VALUE && text === plain(text)) return text;
    return JSON.stringify(text).replace(UNPRINTABLE, "\uFFFD");
  });
}

/** The distinct labels: times and numbers ascending, and categories as the query ordered them. */
export function domainOf(field: Field): string[] {
  const positions = field.kind === "category" ? [] : positionsOf(field);
  const at = (row: number) => positions[row] ?? Number.MAX_VALUE;
  const rows = [...labelsOf(field).entries()].sort(([a], [b]) => at(a) - at(b));
  return [...new Set(rows.map(([, label]) => label))];
}

const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\uFFFE\uFFFF]/gu;

/** Text on one line, without what XML cannot hold or what would reorder its neighbours. */
export function plain(text: string): string {
  return text.replace(UNPRINTABLE, " ").replace(/\s+/g, " ").trim();
}
