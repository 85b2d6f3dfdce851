/** Where a quantity starts and ends in plain text. */

import { CURRENCY_AFTER, CURRENCY_BEFORE, MINUS, scalePattern, UNIT } from "./reading/affixes.ts";
import { EXPONENT } from "./reading/digits.ts";
import { PASTED_EXPONENT, SMALLER_GROUP } from "./reading/mixed.ts";
import { MULTIPLES, ONES, readWordsAt, TENS } from "./reading/words.ts";
import { FIXED_SPACES, type Notation, notationOf } from "./reading/notation.ts";
import { countsQuarters, statesQuantity, type Usage } from "./reading/usage.ts";
import type { Span } from "../documents/document.ts";

// After a word or a number, a hyphen or a dash joins: "top-10", "10–12%".
const SIGN = String.raw`(?:(?<![\p{L}\p{N}%)\-]|\p{N}\s?\p{Sc})(?:${MINUS}|\+)|` +
  String.raw`(?<![\p{N}%])[−±]|(?<![\p{N}%]\s?)−\s)`;
const BARE_POINT = String.raw`(?<![\p{L}\p{N}.%)])\.`;
// The sign in "5 € 6" could be either's; the one in "5€ 6" is taken.
const CURRENCY = String.raw`(?:(?<!\p{N})${CURRENCY_BEFORE}\s{0,3}|${CURRENCY_BEFORE})`;

/** Looks back from the first digit. */
const PREFIX = new RegExp(
  String.raw`(?<=(?<prefix>${SIGN}?(?:(?<currency>${CURRENCY})(?:(?<!\p{N}\s?\p{Sc}\s?)` +
    String.raw`(?:${MINUS}(?<!\s.)|[+(]))?)?(?:${BARE_POINT})?))`,
  "uy",
);

const SPACED_THOUSANDS = String.raw`(?<![\p{L}\p{N}:/]|\p{N}[-.,])\d{1,3}(?: \d{3}(?!\d))+`;
const JOINER = String.raw`(?:[.,'’_/⁄:·×*]|[${FIXED_SPACES}](?=\d{3}(?!\d))|\^[-−]?)`;
const DIGITS = new RegExp(
  String.raw`(?:${SPACED_THOUSANDS}|\p{N})(?:${PASTED_EXPONENT}|${EXPONENT}|${JOINER}?\p{N})*`,
  "uy",
);

/** These change what a number means. Some leave it with no reading. */
const MODIFIER = String.raw`\s?‰|\+(?!\p{N})|\s?[¼-¾⅐-⅞]|\sand\sa\s(?:half|quarter|third)\b|` +
  String.raw`[\s-](?:hundred|dozen)s?\b`;
const GLUED = new RegExp(String.raw`\p{L}(?:\p{L}|(?:${JOINER}|(?<=\d[eE])[-+−])?\p{N})*`, "uy");

const suffixes = new WeakMap<Notation, Record<"money" | "other", RegExp>>();

function suffixOf(notation: Notation, { isMoney }: { isMoney: boolean }): RegExp {
  const build = (isMoney: boolean) =>
    new RegExp(
      `(?:${scalePattern(notation, { isMoney })}|${MODIFIER}|${SMALLER_GROUP})*` +
        String.raw`(?:${UNIT}|\s?${CURRENCY_AFTER})?(?:\+(?!\p{N}))?`,
      "uy",
    );
  const both = suffixes.getOrInsertComputed(
    notation,
    () => ({ money: build(true), other: build(false) }),
  );
  return isMoney ? both.money : both.other;
}

/** Where a sticky pattern's match at `index` ends: at `index` if there is none. */
function endOf(pattern: RegExp, { text, index }: { text: string; index: number }): number {
  pattern.lastIndex = index;
  return pattern.test(text) ? pattern.lastIndex : index;
}

/**
 * The numeral whose first digit is at `index`, with its sign, currency, scale and unit. It takes in
 * all that could change its meaning, readable or not, so `21,4` and `12q` come whole. Brackets
 * belong to it only when its currency, scale or unit stands outside them: `$(4.1)`, `(3.2)%`.
 */
export function quantityAt(
  text: string,
  index: number,
  { locale }: { locale?: string } = {},
): Span | undefined {
  const digitsEnd = endOf(DIGITS, { text, index });
  if (digitsEnd === index) return;
  PREFIX.lastIndex = index;
  const { prefix = "", currency } = PREFIX.exec(text)?.groups ?? {};
  const suffix = suffixOf(notationOf(locale), { isMoney: currency !== undefined });
  const start = index - prefix.length;
  const suffixEnd = endOf(suffix, { text, index: digitsEnd });
  const end = suffixEnd > digitsEnd ? suffixEnd : endOf(GLUED, { text, index: digitsEnd });

  const isClosed = text[end] === ")";
  const closed = isClosed ? endOf(suffix, { text, index: end + 1 }) : end;
  if (prefix.includes("(")) return isClosed ? { start, end: closed } : { start: index, end };
  return text[start - 1] === "(" && closed > end + 1
    ? { start: start - 1, end: closed }
    : { start, end };
}

const FIRST_WORD = new RegExp(
  String.raw`(?<![\p{L}\p{N}_])(?:(?:${[...ONES, ...TENS].join("|")})(?:fold)?|half|twice|thrice|` +
    String.raw`(?:${[...MULTIPLES.keys()].join("|")})(?:e|es|ed|ing)|minus|negative|` +
    String.raw`an?(?=[\s-]+(?:half|third|quarter|dozen|hundred|thousand|lakh|crore|` +
    String.raw`\p{L}{1,7}(?:th|illion)\b)))(?![\p{L}\p{N}_])`,
  "giu",
);

/** Characters of context on either side: enough for three words. */
const CONTEXT = 40;

/** The quantities in words, in order. Pronouns, ordinals and periods ("first half") are none. */
export function findNumberWords(text: string): Span[] {
  const spans: Span[] = [];
  let position = 0;
  for (const { index: start, 0: first } of text.matchAll(FIRST_WORD)) {
    if (start < position) continue;
    const read = readWordsAt(text, { start, notation: notationOf(undefined) });
    if (!read) continue;
    position = read.end;
    const usage = usageOf(text, { start, end: read.end });
    if (countsQuarters(usage)) spans.push({ start, end: start + first.length });
    else if (statesQuantity(usage, read.quantity)) spans.push({ start, end: read.end });
  }
  return spans;
}

function usageOf(text: string, { start, end }: Span): Usage {
  const plain = (from: number, to: number) =>
    text.slice(Math.max(0, from), to).toLowerCase().replaceAll(/\s+/g, " ").replaceAll(
      /[‐‑]/g,
      "-",
    );
  return {
    before: plain(start - CONTEXT, start),
    words: plain(start, end),
    after: plain(end, end + CONTEXT),
  };
}
