/** A number as it is written, and what stands around its digits: signs, currencies, scales and units. */

import type { Notation } from "./notation.ts";
import type { Decimal } from "../../core/decimal.ts";

export type Unit = "" | "%" | "pp" | "x";

export const MINUS = "[-−–‐‑‒﹣－]";

const CURRENCY_CODE = "USD|EUR|GBP|JPY|CNY|RMB|INR|CHF|CAD|AUD|NZD|HKD|SGD|TWD|KRW|SEK|NOK|DKK|" +
  "PLN|CZK|HUF|BRL|MXN|ZAR|RUB|ILS|AED|SAR|IDR|MYR|THB";
const COUNTRY = String.raw`U\.S\.|US|AU|CA|CN|HK|MX|NT|NZ|SG|JP|[ACRS]`;

export const CURRENCY_BEFORE = String
  .raw`(?:(?<!\p{L})(?:(?:${COUNTRY}|${CURRENCY_CODE})\p{Sc}|${CURRENCY_CODE}|Rs\.?|(?:R|Rp|RM|KSh)(?=\d))|\p{Sc})`;

/** Not when it opens the next number, as the second `$` does in a row of `$5 $6`. */
export const CURRENCY_AFTER = String
  .raw`(?:\p{Sc}(?:US)?|(?:${CURRENCY_CODE})(?!\p{L}))(?!\s?\(?\.?\p{N})`;

/** Powers of ten by word. */
export const SCALE_WORDS: ReadonlyMap<string, number> = new Map([
  ["thousand", 3],
  ["lakh", 5],
  ["million", 6],
  ["crore", 7],
  ["billion", 9],
  ["trillion", 12],
]);

const SCALES = new Map([
  ...SCALE_WORDS,
  ...Object.entries({ k: 3, m: 6, mm: 6, mn: 6, mln: 6, b: 9, bn: 9, bln: 9, t: 12, tn: 12 }),
  ...Object.entries({ grand: 3, thou: 3, mil: 6, mill: 6, bil: 9, tril: 12, trn: 12, cr: 7 }),
]);

/** A thousand, but not in "4 grand slams". */
export const GRAND =
  String.raw`grand(?![\s-](?:slam|prix|total|final|jur|prize|piano|tour|opening|` +
  "champion|master|child|parent))";

/** Apart from money, `5 m`, `5mm` and `5t` are measures. */
const LETTERS = {
  money: String.raw`\s*(?:[kKmMbBtT]|mm|MM|[Mm]ill|[Cc]r)`,
  other: String.raw`\s*[kKMB]|[mT]|MM`,
};

/** A scale, with the space or hyphen before it. */
export function scalePattern({ scales }: Notation, { isMoney }: { isMoney: boolean }): string {
  const local = [...scales.keys()].sort((a, b) => b.length - a.length)
    .map((word) => `${word.replaceAll(".", "\\.").replaceAll(" ", "\\s")}|`).join("");
  const words = `(?i:${local}(?:${
    [...SCALE_WORDS.keys()].join("|")
  })s?|mn|mln|bn|bln|tn|trn|mil|bil|tril|thou|${GRAND})`;
  const letters = isMoney ? LETTERS.money : LETTERS.other;
  return String.raw`(?:(?:\s*|-)${words}|(?:${letters})(?![&/]\p{Lu}))(?![\p{L}\p{N}])`;
}

/** The power of ten of a text that `scalePattern` matched. */
export function powerOf(scale: string, { scales }: Notation): number {
  const word = scale.toLowerCase().replace(/^[\s-]+/, "").replaceAll(/\s/g, " ");
  return scales.get(word) ?? SCALES.get(word.replace(/s$/, "")) ?? 0;
}

/** The longer of two that start alike comes first. */
const UNITS: { words: string; unit: Unit; power: number }[] = [
  {
    words: String.raw`(?:percent(?:age)?[\s-]+|%[\s-]?)(?:point|pt)s?|pp|p\.p\.|ppts?`,
    unit: "pp",
    power: 0,
  },
  { words: String.raw`basis[\s-]+points?|bps?`, unit: "pp", power: -2 },
  { words: String.raw`per[\s-]?cent|pct`, unit: "%", power: 0 },
  { words: "times|fold", unit: "x", power: 0 },
];

/** A unit, with the space or hyphen before it. The `x` of `3 x 4` is none. */
export const UNIT = String.raw`(?:(?:\s*|-)(?i:${UNITS.map(({ words }) => words).join("|")})` +
  String.raw`(?![\p{L}\p{N}])|\s*[%％]|[xX×](?![\p{L}\p{N}]))`;

const WHOLE_UNITS = UNITS.map((entry) => ({
  ...entry,
  pattern: new RegExp(String.raw`^[\s-]*(?:${entry.words})$`, "i"),
}));

/** The meaning of a text that `UNIT` matched, or of none. A basis point is 0.01 `pp`. */
export function unitOf(text: string): { unit: Unit; power: number } {
  if (text === "") return { unit: "", power: 0 };
  const named = WHOLE_UNITS.find(({ pattern }) => pattern.test(text));
  return named ?? { unit: /[%％]/.test(text) ? "%" : "x", power: 0 };
}

/** Measures that are written against their number, and leave its value as it is. */
export const MEASURE = "(?:km|cm|mm|mi|ft|kg|mg|g|t|lbs?|ml|ms|secs?|mins?|hrs?|h|d|yrs?|mph|kph|" +
  "[kKMGTP]i?B|[kMGT]Wh?|[kMG]?Hz|px|pts?|p)";

// A number as it was written.

export interface Quantity {
  /** Scale included. In percentage points for `%` and `pp`; "a third" is 1/3, "halved" 0.5. */
  value: Decimal;
  /** Half a unit of the last digit written, or 5% of a fraction or a multiple in words. */
  tolerance: Decimal;
  unit: Unit;
  form: "digits" | "words" | "fraction" | "multiple";
  style: Style;
}

/** How to write another value in the same manner. Words have one too, for when they fall short. */
export interface Style {
  /** What stands before and after the digits. */
  positive: [string, string];
  negative: [string, string];
  /** The power of ten that the scale and the unit stand for. */
  power: number;
  decimals: number;
  point: string;
  /** As in `.87`. */
  omitsZero?: boolean;
  group?: { mark: string; size: number };
  /** For a duration such as `4:35`, whose value is in the unit of its last part. */
  clock?: { parts: number; width: number };
  /** As written: `e-03`, ` × 10⁶`. */
  exponent?: string;
  /** The text of a quantity in words. */
  words?: string;
}
