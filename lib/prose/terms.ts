/** Reduces prose, labels and column names to terms, so that one can be seen to name another. */

import { stemmer } from "stemmer";
import type { Span } from "../documents/document.ts";

export interface Token extends Span {
  /** As written. */
  text: string;
  /** In lower case. */
  word: string;
  /** Equal for "order", "Orders" and "ordered". After "not" or "non-" it starts with `!`. */
  term: string;
  /** A `filler` is a word such as "the", which names nothing. A `mark` is punctuation. */
  kind: "word" | "number" | "filler" | "mark";
}

const TOKEN =
  /\d+(?:,\d{3})*(?:\.\d+)?|(?:\p{L}\.){2,}|n['’]t\b|['’]s\b|(?:(?!n['’]t\b)[\p{L}\p{M}])+|\S/gu;

const NEGATORS = new Set(["non", "not", "no", "never", "without", "n't", "neither", "nor"]);
const FILLERS = new Set([
  ...NEGATORS,
  ...("a about an and are as at be been being between but by did do does during each for from had " +
    "has have he her his how i in into is it its of on or our s 's she than that the their them " +
    "these they this those to was we were what when where which while who whom whose with")
    .split(" "),
]);

/** Everyday words and abbreviations that stand for the first of their list. */
const SAME = [
  "percent % pct pc percentage proportion",
  "average avg mean",
  "number num count cnt n",
  "quantity qty",
  "amount amt",
  "minimum min",
  "maximum max",
  "male man men boy",
  "female woman women girl",
  "child children",
  "person people",
  ...["north", "south", "east", "west"].map((side) => `${side} ${side}ern`),
  "over + older above",
  "under younger below",
];
const SYNONYMS = new Map(SAME.flatMap((list) => {
  const terms = list.split(" ").map((word) => stemmer(word));
  return terms.map((term) => [term, terms[0]!] as const);
}));

const stems = new Map<string, string>();

export function termOf(word: string): string {
  return stems.getOrInsertComputed(word, () => {
    const plain = word.normalize("NFD").replaceAll(/[\p{M}.]/gu, "");
    // "Fibre" names "fiber", and "labour" "labor".
    const stem = stemmer(
      plain.replace(/(?<=..[bt])re(?=s?$)/, "er").replace(/(?<=...)our(?=s?$)/, "or"),
    );
    // "Canadian" names "Canada".
    return SYNONYMS.get(stem) ?? stem.replace(/(?<=.{5})(?:ian|ia|an|a|o)$/, "");
  });
}

export function tokensOf(text: string): Token[] {
  const tokens: Token[] = [];
  let isNegated = false;
  for (const { 0: written, index: start } of text.matchAll(TOKEN)) {
    const word = written.toLowerCase().replace("’", "'");
    const last = tokens.at(-1);
    const kind = kindOf(word, { followsNumber: last?.kind === "number" && last.end === start });
    const term = kind === "word" ? termOf(word) : kind === "number" ? digitsOf(word, tokens) : word;
    const isDenied = isNegated && kind === "word" && word !== "only";
    tokens.push({
      text: written,
      word,
      term: isDenied ? `!${term}` : term,
      kind,
      start,
      end: start + written.length,
    });
    isNegated = NEGATORS.has(word) || (isNegated && (kind === "filler" || word === "-"));
  }
  return tokens;
}

/** The tokens of a name such as `netRevenue_usd`. */
export function tokensOfName(name: string): Token[] {
  return tokensOf(name.replaceAll("_", " ").replaceAll(/(?<=\p{Ll})(?=\p{Lu}\p{Ll})/gu, " "));
}

export function isContent({ kind }: Token): boolean {
  return kind === "word" || kind === "number";
}

export function isNegator({ word }: Token): boolean {
  return NEGATORS.has(word);
}

function kindOf(word: string, { followsNumber }: { followsNumber: boolean }): Token["kind"] {
  if (/^\d/.test(word)) return "number";
  if (FILLERS.has(word)) return "filler";
  return /^[\p{L}%]/u.test(word) || (word === "+" && followsNumber) ? "word" : "mark";
}

/** Without separators or leading zeros. The 14 of "2013/14" is 2014. */
function digitsOf(written: string, before: Token[]): string {
  const [year, joiner] = [before.at(-2)?.term ?? "", before.at(-1)?.word ?? ""];
  if (/^\d\d$/.test(written) && /^(?:19|20)\d\d$/.test(year) && /^[-–/]$/.test(joiner)) {
    if (written > year.slice(2)) return year.slice(0, 2) + written;
  }
  return written.replaceAll(",", "").replace(/^0+(?=\d)/, "");
}
