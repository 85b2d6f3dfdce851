/** Dates and timestamps in their usual spellings, read without the machine's zone or locale. */

import type { ColumnType } from "../../core/value.ts";
import type { Family, Spelling } from "./spelling.ts";

export const dates: Family = {
  types: ["date", "timestamp"],
  noun: "a date",
  conventions: ["dmy", "mdy"],
  setting: "date_order",
  read,
  cast,
  fastPath(type) {
    const form = type === "date" ? PLAIN_DATE : PLAIN_TIMESTAMP;
    return (text) => form.test(text) ? text : undefined;
  },
};

/** Every day in ISO form but 29 February. */
export const PLAIN_DAY = "[1-9]\\d{3}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\\d|2[0-8])" +
  "|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)";
const PLAIN_DATE = new RegExp(`^${PLAIN_DAY}$`);
const PLAIN_TIMESTAMP = new RegExp(`^${PLAIN_DAY} (?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d$`);

/** `first` and `second` are the day and the month, in the order that the convention gives. */
const DAY_FORMS = [
  /^(?<year>\d{4})([-/.])(?<month>\d\d?)\2(?<day>\d\d?)$/,
  /^(?<first>\d\d?)([-/.])(?<second>\d\d?)\2(?<year>\d{4})$/,
  /^(?<first>\d\d?)\/(?<second>\d\d?)\/(?<year>\d\d)$/,
  /^(?<first>\d\d)\.(?<second>\d\d)\.(?<year>\d\d)$/,
  /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[- ](?<month>[a-z]{3,9})\.?,?[- ](?<year>\d{4}|\d\d)$/i,
  /^(?<month>[a-z]{3,9})\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})$/i,
  /^(?<year>(?:19|20)\d\d)(?<month>\d\d)(?<day>\d\d)$/,
];
const TIME =
  /(?:T|,? )(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,9}))?)?(?:\s?([AP])M)? ?(?:Z|UTC|GMT)?(?:([-+])([01]\d)(?::?([0-5]\d))?)?$/i;
const MONTHS =
  "january february march april may june july august september october november december".split(
    " ",
  );
const MIDNIGHT = " 00:00:00";
const LONGEST_DATE = 64;

function read(text: string, order: string): Spelling | undefined {
  if (text.length > LONGEST_DATE) return;
  const time = TIME.exec(text);
  const day = readDay(time ? text.slice(0, time.index) : text, order);
  return day && time ? atTime(day, time) : day;
}

function readDay(text: string, order: string): Spelling | undefined {
  const parts = DAY_FORMS.find((form) => form.test(text))?.exec(text)?.groups;
  if (!parts) return;
  const { first, second, year: written = "" } = parts;
  const day = Number(parts.day ?? (order === "dmy" ? first : second));
  const month = monthNumber(parts.month ?? (order === "dmy" ? second : first) ?? "");
  const isShort = written.length === 2;
  const year = isShort ? `${Number(written) < 69 ? 20 : 19}${written}` : written;
  if (year === "0000" || day < 1 || day > daysIn(Number(year), month)) return;
  return {
    type: "date",
    plain: `${year}-${twoDigits(month)}-${twoDigits(day)}`,
    // Excel writes 1955 as 55, which C's strptime reads as 2055.
    hasAmbiguousCentury: isShort && Number(written) >= 30 && Number(written) < 69,
    remark: isShort ? "with a two-digit year, read as 1969 to 2068" : undefined,
  };
}

function atTime(day: Spelling, time: RegExpExecArray): Spelling | undefined {
  const [, clock, minute, second = "00", fraction = "", half, sign, hours = 0, minutes = 0] = time;
  if (Number(clock) > (half ? 12 : 23)) return;
  const hour = half ? Number(clock) % 12 + (/p/i.test(half) ? 12 : 0) : Number(clock);
  const local = `${day.plain} ${twoDigits(hour)}:${minute}:${second}`;
  const offset = (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  const whole = offset === 0 ? local : toUtc(local, offset);
  if (whole === undefined) return;
  const digits = fraction.replace(/0+$/, "");
  return {
    type: "timestamp",
    plain: digits ? `${whole}.${digits.padEnd(3, "0")}` : whole,
    hasAmbiguousCentury: day.hasAmbiguousCentury,
    isZoned: sign !== undefined || /(?:Z|UTC|GMT)$/i.test(time[0]),
    remark: offset === 0 ? day.remark : "converted to UTC",
  };
}

/** Undefined if the year would leave four digits. */
function toUtc(local: string, offsetMinutes: number): string | undefined {
  const instant = Date.parse(`${local.replace(" ", "T")}Z`) - offsetMinutes * 60_000;
  return /^\d.{18}/.exec(new Date(instant).toISOString())?.[0].replace("T", " ");
}

function cast({ type: spelt, plain }: Spelling, type: ColumnType): string | undefined {
  if (spelt === type) return plain;
  if (type === "timestamp") return plain + MIDNIGHT;
  return plain.endsWith(MIDNIGHT) ? plain.slice(0, -MIDNIGHT.length) : undefined;
}

/** From digits or an English name, which may be cut short. Zero for no month. */
function monthNumber(text: string): number {
  if (/^\d/.test(text)) return Number(text);
  return MONTHS.findIndex((name) => name.startsWith(text.toLowerCase())) + 1;
}

function daysIn(year: number, month: number): number {
  const isLeap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  return [31, isLeap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1] ?? 0;
}

function twoDigits(number: number): string {
  return String(number).padStart(2, "0");
}
