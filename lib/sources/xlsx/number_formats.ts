/** The number formats that change what a stored number means: dates, times and padded codes. */

import * as numfmt from "numfmt";

// The package points to a file of types that it does not ship.
const { format, getFormatFromId, getFormatInfo, isValidFormat, tokenize }: {
  format(pattern: string, value: number, options: { throws: boolean; nbsp: boolean }): string;
  getFormatFromId(id: number): string;
  getFormatInfo(pattern: string): { type: string };
  isValidFormat(pattern: string): boolean;
  tokenize(pattern: string): { type: string }[];
} = numfmt;

/** Undefined for a number that the format cannot show, which then stays a number. */
export type NumberWriter = (stored: number) => string | undefined;

const DAY_MS = 86_400_000;
/** The day number of 1 January 1970. */
const UNIX_EPOCH = { from1900: 25_569, from1904: 24_107 };
/** Spreadsheets count 29 February 1900, a day that never was. */
const FALSE_LEAP_DAY = 60;
/** What only the format of a quantity has. */
const OF_QUANTITIES = ["POINT", "GROUP", "SCALE", "PERCENT", "EXP", "SLASH", "CURRENCY", "QMARK"];

/** Whether a format shows 0.12 as 12%. */
export function showsPercent({ id, code }: { id: number; code?: string }): boolean {
  const pattern = code ?? getFormatFromId(id);
  return isValidFormat(pattern) && getFormatInfo(pattern).type === "percent";
}

/** Undefined for a format that only dresses a number up, as currencies and percentages do. */
export function writerFor(
  { id, code, from1904 }: { id: number; code?: string; from1904: boolean },
): NumberWriter | undefined {
  const pattern = code ?? getFormatFromId(id);
  if (!isValidFormat(pattern)) return;
  const { type } = getFormatInfo(pattern);
  const tokens = tokenize(pattern);
  if (type === "date" || type === "datetime") {
    return (days) => momentOf(days, { hasTime: type === "datetime", from1904 });
  }
  if (type === "time") {
    const isDuration = tokens.some((token) => token.type === "DURATION");
    return (days) => clockOf(days, { isDuration });
  }
  if (type !== "number" || tokens.some((token) => OF_QUANTITIES.includes(token.type))) return;
  const shown = (n: number) => format(pattern, n, { throws: false, nbsp: false });
  // A code is padded with zeros or split by hyphens, and has no unit after it.
  const isCode = /^\D*0[\d .-]*1$/.test(shown(1)) || /\d-\d+$/.test(shown(1_234_567_890));
  if (isCode) return (n) => Number.isSafeInteger(n) && n >= 0 ? shown(n) : undefined;
}

function momentOf(
  days: number,
  { hasTime, from1904 }: { hasTime: boolean; from1904: boolean },
): string | undefined {
  if (!from1904 && (days < 1 || Math.floor(days) === FALSE_LEAP_DAY)) return;
  const epoch = from1904
    ? UNIX_EPOCH.from1904
    : UNIX_EPOCH.from1900 - Number(days < FALSE_LEAP_DAY);
  const moment = new Date(Math.round((days - epoch) * DAY_MS));
  if (!(moment.getUTCFullYear() <= 9999)) return;
  const text = moment.toISOString().replace("T", " ").replace(/(\.000)?Z$/, "");
  return hasTime ? text : text.replace(" 00:00:00", "");
}

/** A duration's hours may pass 24. A time of day leaves out the whole days, as the sheet does. */
function clockOf(days: number, { isDuration }: { isDuration: boolean }): string | undefined {
  const ms = Math.round(days * DAY_MS);
  if (!Number.isSafeInteger(ms) || ms < 0) return;
  const hours = Math.floor((isDuration ? ms : ms % DAY_MS) / 3_600_000);
  const rest = new Date(ms % DAY_MS).toISOString().slice(13).replace(/(\.000)?Z$/, "");
  return String(hours).padStart(2, "0") + rest;
}
