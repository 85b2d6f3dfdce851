/** What the words around a number say of where it came from. */

import type { Numeral, Passage } from "../../prose/scan.ts";
import type { Span } from "../../documents/document.ts";
import { termsAt, termsOf } from "./terms.ts";

interface Clues {
  /** How closely each term attends the number, from 0 to 1. */
  weights: Map<string, number>;
  /** The other numbers of its sentence. */
  neighbours: Numeral[];
}

const SENTENCE_END = /[.!?]["')\]]?\s+(?![\p{Ll}\d])/gu;
/** A term counts half at this many characters from the number. */
const HALF_DISTANCE = 80;
/** What is left of a term's weight beyond another number, which it more likely describes. */
const PAST_A_NUMBER = 0.75;
/** The most that a term of an earlier sentence can weigh. */
export const OTHER_SENTENCE = 0.35;
const REACH = 400;

export function cluesFor(numeral: Numeral, passage: Passage): Clues {
  const start = Math.max(0, numeral.start - REACH);
  const text = passage.text.slice(start, numeral.end + REACH);
  const breaks = Array.from(text.matchAll(SENTENCE_END), ({ index }) => start + index + 1);
  const sentence = {
    start: breaks.findLast((offset) => offset <= numeral.start) ?? start,
    end: breaks.find((offset) => offset >= numeral.end) ?? start + text.length,
  };
  const neighbours = passage.numerals
    .filter((other) => other !== numeral && holds(sentence, other.start));

  const weights = new Map(headingsOf(passage).map((term) => [term, 1]));
  for (const { term, offset } of termsAt(text)) {
    const at = start + offset;
    if (at >= sentence.end) break;
    if ([numeral, ...neighbours].some((number) => holds(number, at))) continue;
    const gap = { start: Math.min(at, numeral.end), end: Math.max(at, numeral.start) };
    let weight = HALF_DISTANCE / (HALF_DISTANCE + gap.end - gap.start);
    if (at < sentence.start) weight *= OTHER_SENTENCE;
    if (neighbours.some((other) => holds(gap, other.start))) weight *= PAST_A_NUMBER;
    weights.set(term, Math.max(weight, weights.get(term) ?? 0));
  }
  return { weights, neighbours };
}

function holds({ start, end }: Span, offset: number): boolean {
  return offset >= start && offset < end;
}

function headingsOf({ cell }: Passage): string[] {
  if (!cell || cell.row === 0) return [];
  const { table, row, column } = cell;
  return termsOf(`${table[0]?.[column]?.text ?? ""} ${column > 0 ? table[row]?.[0]?.text : ""}`);
}
