/** Reads English numbers in words: the words, their grammar, and then a whole quantity. */

import { Decimal } from "../../core/decimal.ts";
import { GRAND, type Quantity, SCALE_WORDS, type Style, UNIT, unitOf } from "./affixes.ts";
import type { Notation } from "./notation.ts";

/** By value. */
export const ONES = (
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen " +
  "fifteen sixteen seventeen eighteen nineteen"
).split(" ");

/** From twenty. */
export const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");

/** Denominators by their singular, the usual word first. */
export const PARTS: ReadonlyMap<string, number> = new Map(Object.entries({
  half: 2,
  third: 3,
  quarter: 4,
  fourth: 4,
  fifth: 5,
  sixth: 6,
  seventh: 7,
  eighth: 8,
  ninth: 9,
  tenth: 10,
  twentieth: 20,
  hundredth: 100,
}));

/** Factors by the stem of their verb, the usual one first. */
export const MULTIPLES: ReadonlyMap<string, number> = new Map(Object.entries({
  halv: 0.5,
  doubl: 2,
  tripl: 3,
  trebl: 3,
  quadrupl: 4,
  quintupl: 5,
}));

/** The stem and the ending of "doubled", "double" and their kind. */
export const MULTIPLE_VERB = new RegExp(`^(${[...MULTIPLES.keys()].join("|")})(e|es|ed|ing)$`, "i");

/** Whether anyone would say this fraction: "two quarters" and "five quarters" are periods. */
export function isSimpleFraction(numerator: number, denominator: number): boolean {
  const isReduced = [2, 3, 5, 7].every((prime) => numerator % prime || denominator % prime);
  return numerator > 0 && numerator < denominator && isReduced;
}

// The grammar of numbers in words. Each rule reads from a position in a list of lower-case words.

/** Fractions and multiples in words hold within this share of their value. */
export const LEEWAY = 0.05;

interface Amount {
  value: Decimal;
  tolerance: Decimal;
  /** The position after its last word. */
  end: number;
  /** The scale word that it ends in, and the decimals that digits would need before that word. */
  scale?: string;
  decimals: number;
  /** A share of something, such as "a third". "A third of a million" is none. */
  isShare?: boolean;
}

type Words = readonly (string | undefined)[];
type Whole = { value: number; end: number };

/** The longest amount that starts at `at`. */
function amountAt(words: Words, at: number): Amount | undefined {
  const share = shareAt(words, at);
  if (share) return partOfScale(words, share) ?? share;
  const first = groupAt(words, at);
  return first && withSmallerGroups(words, first);
}

function belowHundred(words: Words, at: number): Whole | undefined {
  const ones = ONES.indexOf(words[at] ?? "");
  if (ones >= 0) return { value: ones, end: at + 1 };
  const tens = (TENS.indexOf(words[at] ?? "") + 2) * 10;
  if (tens < 20) return;
  const next = ONES.indexOf(words[at + 1] ?? "");
  return next > 0 && next < 10 ? { value: tens + next, end: at + 2 } : { value: tens, end: at + 1 };
}

/** "Twelve", "two dozen", "a hundred and five", and the "a" of "a million". */
function wholeAt(words: Words, at: number): Whole | undefined {
  const isArticle = words[at] === "a";
  const head = isArticle ? { value: 1, end: at + 1 } : belowHundred(words, at);
  if (!head) return;
  const next = words[head.end] ?? "";
  if (next === "dozen") return { value: head.value * 12, end: head.end + 1 };
  if (next !== "hundred") return isArticle && !SCALE_WORDS.has(next) ? undefined : head;
  const hundreds = { value: head.value * 100, end: head.end + 1 };
  const tail = belowHundred(words, skip(words, hundreds.end, ["and"]));
  // "Between two hundred and three hundred" holds two numbers.
  if (!tail || words[tail.end] === "hundred") return hundreds;
  return { value: hundreds.value + tail.value, end: tail.end };
}

/** "Half", "a third", "two thirds", "one in five". */
function shareAt(words: Words, at: number): Amount | undefined {
  if (words[at] === "half") return share(new Decimal(0.5), at + 1);
  const count = ["a", "an"].includes(words[at] ?? "") ? 1 : ONES.indexOf(words[at] ?? "");
  if (words[at] === "one" && words[at + 1] === "in") {
    const among = groupAt(words, skip(words, at + 2, ["every"]));
    if (among?.value.gt(1)) return share(new Decimal(1).dividedBy(among.value), among.end);
  }
  const parts = PARTS.get(words[at + 1]?.replace(/s$/, "") ?? "");
  if (!parts || !isSimpleFraction(count, parts)) return;
  return share(new Decimal(count).dividedBy(parts), at + 2);
}

function share(value: Decimal, end: number): Amount {
  return { value, tolerance: value.times(LEEWAY), end, decimals: 2, isShare: true };
}

/** "Half a million", "a quarter of a billion", "half a dozen". */
function partOfScale(words: Words, part: Amount): Amount | undefined {
  const end = skip(words, part.end, ["of", "a"]);
  if (words[end] === "dozen") return exactly({ value: part.value.times(12), end: end + 1 });
  return SCALE_WORDS.has(words[end] ?? "") ? scaled(words, { ...part, end }) : undefined;
}

/** A whole number with its decimals or fraction, and its scale. */
function groupAt(words: Words, at: number): Amount | undefined {
  const whole = wholeAt(words, at);
  if (!whole) return;
  const count = exactly(whole);
  const precise = withDecimals(words, count) ?? withFraction(words, count);
  if (precise) return scaled(words, precise);
  const amount = scaled(words, count);
  return (amount.scale && withFraction(words, amount)) || amount;
}

function exactly({ value, end }: { value: number | Decimal; end: number }): Amount {
  return { value: new Decimal(value), tolerance: new Decimal(0.5), end, decimals: 0 };
}

/** "Three point one four". */
function withDecimals(words: Words, whole: Amount): Amount | undefined {
  if (words[whole.end] !== "point") return;
  let [digits, end] = ["", whole.end + 1];
  while (ONES.slice(0, 10).includes(words[end] ?? "")) digits += ONES.indexOf(words[end++] ?? "");
  if (digits === "") return;
  const tolerance = new Decimal(`5e-${digits.length + 1}`);
  return { value: whole.value.plus(`0.${digits}`), tolerance, end, decimals: digits.length };
}

/** "Two and a half" is as precise as 2.5: within 5%, "twenty and a half" would hold for 21. */
function withFraction(words: Words, whole: Amount): Amount | undefined {
  if (words[whole.end] !== "and" || !/^(?:half|third|quarter)/.test(words[whole.end + 2] ?? "")) {
    return;
  }
  const part = shareAt(words, whole.end + 1);
  if (!part) return;
  const value = whole.value.plus(part.value.times(whole.tolerance).times(2));
  return { ...whole, value, tolerance: whole.tolerance.dividedBy(10), end: part.end, decimals: 1 };
}

function scaled(words: Words, amount: Amount): Amount {
  const scale = words[amount.end] ?? "";
  if (!SCALE_WORDS.has(scale)) return amount;
  const factor = `1e${SCALE_WORDS.get(scale)}`;
  return {
    value: amount.value.times(factor),
    tolerance: amount.tolerance.times(factor),
    end: amount.end + 1,
    scale,
    decimals: amount.decimals,
  };
}

/** "Two million three hundred thousand and five". */
function withSmallerGroups(words: Words, amount: Amount): Amount {
  if (!amount.scale || amount.decimals > 0) return amount;
  const start = skip(words, amount.end, ["and"]);
  const next = words[start] === "a" ? undefined : groupAt(words, start);
  if (!next || next.value.gte(amount.tolerance.times(2))) return amount;
  // "Between one million and two hundred thousand" holds two numbers.
  if (start > amount.end && next.scale) return amount;
  return withSmallerGroups(words, { ...next, value: amount.value.plus(next.value) });
}

/** The position after whichever of the `optional` words stand at `at`, in that order. */
function skip(words: Words, at: number, optional: string[]): number {
  return optional.reduce((position, word) => position + Number(words[position] === word), at);
}

// Reads a quantity in words: an amount with its sign and unit, or a multiple.

/** More than the longest number needs. The limit keeps a text of number words linear to read. */
const MAX_WORDS = 32;

/** The "fold" of "tenfold" is left for the unit. */
const NEXT_WORD = /(?:\s+|[-‐‑])?(\p{L}+?)(?=fold\b|[^\p{L}\p{N}_]|$)/iuy;
const THOUSAND = new RegExp(`${GRAND}\\b`, "iy");
const NEXT_UNIT = new RegExp(UNIT, "uy");

interface WordsRead {
  quantity: Quantity;
  end: number;
}

/** The longest quantity in words that starts at `start`, whatever the words around it. */
export function readWordsAt(
  text: string,
  { start, notation }: { start: number; notation: Notation },
): WordsRead | undefined {
  const { words, ends } = wordsFrom(text, start);
  const styleTo = (end: number, { suffix = "", power = 0, decimals = 1 }): Style => ({
    positive: ["", suffix],
    negative: ["-", suffix],
    power,
    decimals,
    point: notation.point,
    group: { mark: notation.groupMarks.charAt(0), size: notation.groupSize },
    words: text.slice(start, end),
  });

  const factor = factorOf(words[0] ?? "");
  if (factor) {
    const [value, end = start] = [new Decimal(factor), ends[0]];
    const [tolerance, style] = [value.times(LEEWAY), styleTo(end, { suffix: " times" })];
    return { quantity: { value, tolerance, unit: "x", form: "multiple", style }, end };
  }

  const isNegative = words[0] === "minus" || words[0] === "negative";
  const amount = amountAt(words, Number(isNegative));
  if (!amount) return;
  // "Half a percent", "a tenth of a percentage point".
  const beforeUnit = amount.isShare ? skip(words, amount.end, ["of", "a"]) : amount.end;
  NEXT_UNIT.lastIndex = ends[beforeUnit - 1] ?? start;
  const written = NEXT_UNIT.exec(text)?.[0] ?? "";
  const end = written ? NEXT_UNIT.lastIndex : ends[amount.end - 1] ?? start;
  const { unit, power } = unitOf(written);
  const form = unit === "x" ? "multiple" : amount.isShare && !unit ? "fraction" : "words";
  const style = styleTo(end, {
    suffix: (amount.scale ? ` ${amount.scale}` : "") + written.replace(/^fold/i, "-$&"),
    power: power + (SCALE_WORDS.get(amount.scale ?? "") ?? 0),
    decimals: form === "multiple" ? Math.max(1, amount.decimals) : amount.decimals,
  });
  const value = amount.value.times(`${isNegative ? -1 : 1}e${power}`);
  const tolerance = form === "multiple" ? asMultiple(amount) : amount.tolerance.times(`1e${power}`);
  return { quantity: { value, tolerance, unit, form, style }, end };
}

function factorOf(word: string): number | undefined {
  if (word === "twice") return 2;
  return word === "thrice" ? 3 : MULTIPLES.get(MULTIPLE_VERB.exec(word)?.[1] ?? "");
}

/** "Twenty times" may be a count, so it must not hold for 21. */
function asMultiple({ value, tolerance }: Amount): Decimal {
  return Decimal.min(value.times(LEEWAY), Decimal.max(tolerance, 0.5));
}

/** The words that only spaces and hyphens part, in lower case, and where each ends. */
function wordsFrom(text: string, start: number): { words: string[]; ends: number[] } {
  const [words, ends]: [string[], number[]] = [[], []];
  NEXT_WORD.lastIndex = start;
  while (words.length < MAX_WORDS) {
    const word = NEXT_WORD.exec(text)?.[1];
    if (!word) break;
    THOUSAND.lastIndex = NEXT_WORD.lastIndex - word.length;
    words.push(THOUSAND.test(text) ? "thousand" : word.toLowerCase().replace(/^[mb]il$/, "$&lion"));
    ends.push(NEXT_WORD.lastIndex);
  }
  return { words, ends };
}
