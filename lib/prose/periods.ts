/** Days, weeks, months, quarters and years, as labels hold them and as people write them. */

import type { Span } from "../documents/document.ts";
import { MONTHS } from "./dates.ts";

/** It has only the parts that were given: "September" has no year. */
export interface Period {
  year?: number;
  half?: number;
  quarter?: number;
  month?: number;
  week?: number;
  day?: number;
  /** Its year and quarters need not be the calendar's. */
  isFiscal?: boolean;
}

/** From the shortest. */
export const GRAINS = ["day", "week", "month", "quarter", "half", "year"] as const;
export type Grain = typeof GRAINS[number];

const ORDINALS = ["first", "second", "third", "fourth"];
const YEAR = String.raw`(?<year>(?:19|20)\d\d)`;
const FISCAL = String.raw`(?<fiscal>fy|fiscal(?:\syear)?)[\s'’-]?(?<year>(?:19|20)?\d\d)`;
const ANY_YEAR = String.raw`(?:${FISCAL}|${YEAR}|['’](?<year>\d\d))`;
const MONTH = `(?<name>${
  MONTHS.join("|")
}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)(?:\\.(?=\\s\\d))?)`;
const DAY = String.raw`(?<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?`;
const PART = String.raw`(?:q(?<quarter>[1-4])|h(?<half>[12])|(?:week|wk|w)\s?(?<week>[0-5]?\d)|` +
  String.raw`(?<nth>${ORDINALS.join("|")}|1st|2nd|3rd|4th)[\s-](?<of>quarter|half))`;
const JOINER = String.raw`(?:,?\s(?:of\s)?|[-/])`;

const FORMS = [
  String.raw`${YEAR}[-/](?<month>0[1-9]|1[0-2])(?:[-/](?<day>[0-3]\d))?`,
  String.raw`${DAY}(?:\s(?:of\s)?|-)${MONTH}(?:${JOINER}${ANY_YEAR})?`,
  String.raw`${MONTH}${JOINER}${ANY_YEAR}`,
  String.raw`${MONTH}\s${DAY}(?![\d%]|[.,]\d)(?:,?\s${YEAR})?`,
  String.raw`${ANY_YEAR}[\s-]?(?:${PART}|${MONTH})`,
  String.raw`${PART}(?:${JOINER}?${ANY_YEAR})?`,
  MONTH,
  FISCAL,
  YEAR,
];
const PERIOD = new RegExp(
  String.raw`(?<![\p{L}\p{N}]|\d[.,]|\p{Sc})(?:${FORMS.join("|")})(?![\p{L}\p{N}%]|[.,]\d)`,
  "giu",
);

/** In lower case and on their own, these are other words. */
const AMBIGUOUS = /^(?:may|march|mar|dec|sep|jan|jun|apr|aug|oct|nov|feb|jul|sept)$/;

/** The periods in a text. In a name, such as a column's, "may" and "sep" are months. */
export function periodsIn(text: string, { isName = false } = {}): (Span & { period: Period })[] {
  return Array.from(text.matchAll(PERIOD))
    .filter(([written]) => isName || !AMBIGUOUS.test(written))
    .map(({ 0: written, index: start, groups = {} }) => (
      { start, end: start + written.length, period: periodFrom(groups) }
    ));
}

/** The period that the whole of a label is, if it is one. A time of day is dropped. */
export function readPeriod(label: string): Period | undefined {
  const text = label.trim().replace(/^(\d{4}-\d\d-\d\d)[T ]\d.*/, "$1").replaceAll("_", " ");
  const [first] = periodsIn(text, { isName: true });
  return first?.start === 0 && first.end === text.length ? first.period : undefined;
}

function periodFrom(groups: Record<string, string | undefined>): Period {
  const { year, name, nth, of, fiscal } = groups;
  const period: Period = fiscal ? { isFiscal: true } : {};
  for (const grain of GRAINS) if (groups[grain]) period[grain] = Number(groups[grain]);
  if (year?.length === 2) period.year = (Number(year) < 70 ? 2000 : 1900) + Number(year);
  if (name) {
    const start = name.slice(0, 3).toLowerCase();
    period.month = MONTHS.findIndex((month) => month.toLowerCase().startsWith(start)) + 1;
  }
  if (nth) {
    const grain = of?.toLowerCase() === "half" ? "half" : "quarter";
    period[grain] = parseInt(nth) || ORDINALS.indexOf(nth.toLowerCase()) + 1;
  }
  return period;
}

export function grainOf(period: Period): Grain | undefined {
  return GRAINS.find((grain) => period[grain] !== undefined);
}

/** `within`: the named period is longer, and holds the other. Undefined: nothing can be said. */
export type Match = "same" | "within" | "other" | undefined;

export function matchYear(named: Period, held: Period): Match {
  if (named.year === undefined || held.year === undefined) return;
  const isOtherCalendar = !named.isFiscal !== !held.isFiscal && grainOf(held) !== "year";
  if (isOtherCalendar && Math.abs(named.year - held.year) <= 1) return;
  return named.year === held.year ? "same" : "other";
}

/** Compares what is finer than the year. */
export function matchPart(named: Period, held: Period): Match {
  if (named.week !== undefined && held.week !== undefined) {
    return named.week === held.week ? "same" : "other";
  }
  const [outer, inner] = [monthsOf(named), monthsOf(held)];
  if (!outer || !inner) return;
  const isFiscalQuarter = ({ isFiscal, month }: Period) => isFiscal && month === undefined;
  if (isFiscalQuarter(named) && held.month || isFiscalQuarter(held) && named.month) return;
  if (outer[1] < inner[0] || inner[1] < outer[0]) return "other";
  if (outer[0] > inner[0] || outer[1] < inner[1]) return;
  if (named.day !== undefined) {
    return held.day === undefined ? undefined : named.day === held.day ? "same" : "other";
  }
  return grainOf(named) === grainOf(held) ? "same" : "within";
}

/** Whether `held` is the named period or lies in it, as far as the parts that both have can show. */
export function isIn(held: Period, named: Period): boolean {
  const matches = [matchYear(named, held), matchPart(named, held)];
  const leavesPartOpen = grainOf(named) !== "year" && matches[1] === undefined;
  return !matches.includes("other") && matches.some(Boolean) && !leavesPartOpen;
}

/** The first and the last month. */
function monthsOf({ month, quarter, half }: Period): [number, number] | undefined {
  if (month) return [month, month];
  if (quarter) return [quarter * 3 - 2, quarter * 3];
  return half ? [half * 6 - 5, half * 6] : undefined;
}

/** A day number that sorts periods by their start. Without a year, it counts in one common year. */
export function startOf(period: Period): number {
  const { year = 2000, day = 1, week = 1 } = period;
  const month = monthsOf(period)?.[0];
  const start = Date.UTC(year, (month ?? 1) - 1, day) / 86_400_000;
  return month ? start : start + (week - 1) * 7;
}

/** Whether `to` starts before `from`. Without their years, a January may follow a December. */
export function goesBack(from: Period, to: Period): boolean {
  const days = startOf(from) - startOf(to);
  return days > 0 && (from.year !== undefined || days < 183);
}

/** As a reader would write it: "September 2026", "Q4 FY2025". */
export function showPeriod({ year, half, quarter, month, week, day, isFiscal }: Period): string {
  const part = month
    ? MONTHS[month - 1]
    : week
    ? `week ${week}`
    : quarter
    ? `Q${quarter}`
    : half && `H${half}`;
  return [day, part, year && `${isFiscal ? "FY" : ""}${year}`].filter(Boolean).join(" ");
}
