/** Where sentences end. Everything that reads a draft by the sentence divides it here. */

import type { Span } from "../documents/document.ts";

/** A lone "p" can open a sentence, as in "p = 0.03". */
const POSSIBLE_END = /[.!?]["'”’)]?\s+(?=[^\s\p{Ll}]|p\b)/gu;

const ABBREVIATION = /\b(?:vs|e\.g|i\.e|cf|approx|[Ff]ig|Mrs?|Ms|Dr|St)$/;
/** These are abbreviations only before a number: "No. 5", "Oct. 29". */
const BEFORE_NUMBER = /\b(?:[Nn]o|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)$/;
/** These can also be a sentence's last word: "in the U.S.", "John F.", but not "in group B.". */
const MAY_BE_LAST =
  /(?:\b(?:Inc|Co|n\.s)|(?:^|[.,(]\s?|\b(?:\p{Lu}\p{L}*|by|and|of|for|with)\s)\p{Lu})$/u;
const OPENS_SENTENCE =
  /^(?:The|This|That|These|Those|There|They|Their|It|Its|We|Our|He|She|In|On|At|For|But|However|An?)\s/;

/** How much is read on either side of a full stop, in characters. */
const REACH = 24;

/** The sentences of a text, each with the space after it. There is always at least one. */
export function sentenceSpans(text: string): Span[] {
  const ends = Array.from(text.matchAll(POSSIBLE_END)).flatMap(({ 0: mark, index }) => {
    const end = index + mark.length;
    const before = text.slice(Math.max(0, index - REACH), index);
    return /^\.\s/.test(mark) && isAbbreviation(before, text.slice(end, end + REACH)) ? [] : end;
  });
  return [...ends, text.length].map((end, i) => ({ start: ends[i - 1] ?? 0, end }));
}

export function splitSentences(text: string): string[] {
  return sentenceSpans(text).map(({ start, end }) => text.slice(start, end));
}

function isAbbreviation(before: string, after: string): boolean {
  return ABBREVIATION.test(before) || (BEFORE_NUMBER.test(before) && /^#?\d/.test(after)) ||
    (MAY_BE_LAST.test(before) && !OPENS_SENTENCE.test(after));
}
