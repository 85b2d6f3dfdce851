/** The counts that a list gives with no numeral, as in "5 orders, a refund and a pair of returns". */

import type { Numeral, Passage } from "../../prose/scan.ts";
import { readQuantity } from "../../prose/quantity.ts";
import { bestMentions } from "../wording/clauses.ts";
import { sentencesOf } from "../wording/sentences.ts";
import { isMeasure, type Vocabulary } from "../wording/vocabulary.ts";

const COUNTS = [
  { words: ["a", "pair", "of"], count: "two" },
  { words: ["a"], count: "one" },
  { words: ["an"], count: "one" },
];

/**
 * They need no claim, so they are not numerals of the passage. Outside a list of counts, "an order"
 * does not say that there was only one.
 */
export function impliedCounts(passage: Passage, vocabulary: Vocabulary): Numeral[] {
  if (passage.numerals.length === 0) return [];
  return sentencesOf(passage, vocabulary).flatMap((sentence) => {
    const { tokens, numbers } = sentence;
    const measures = bestMentions(sentence).filter(({ name, strength }) =>
      name && isMeasure(name) && strength > 0.99
    );
    const ends = new Set(
      numbers.map(({ last }) => last + (tokens[last + 1]?.word === "-" ? 2 : 1)),
    );
    const counted = new Set(
      measures.filter(({ first }) => ends.has(first)).map((one) => one.dimension),
    );
    const starts = measures.filter(({ dimension, last }) => {
      const next = tokens[last + 1];
      return counted.has(dimension) &&
        (!next || next.kind === "mark" && next.word !== "-" ||
          /^(?:and|in|on|for)$/.test(next.word));
    }).map(({ first }) => first);
    return [...new Set(starts)].flatMap((at) => {
      const found = COUNTS.find(({ words }) =>
        words.every((word, i) => tokens[at - words.length + i]?.word === word)
      );
      if (!found) return [];
      const first = at - found.words.length;
      const span = { start: tokens[first]!.start, end: tokens[Math.max(first, at - 2)]!.end };
      return { ...passage.excerpt(span), quantity: readQuantity(found.count) };
    });
  });
}
