/**
 * Whether the words fit another row better than the cited one. Long labels are made of everyday
 * words, so a sentence often has some of another label's by chance. Weighing each row as a whole
 * tells that from naming it.
 */

import { tokensOf } from "../../prose/terms.ts";
import type { Cited } from "./cited.ts";
import { type Context, type Cue, DISTANCE } from "./context.ts";
import { distinctShare, ENOUGH, IN_FULL, IS_TOTAL, termsOf } from "./nearest.ts";
import { CLEAR } from "./sentences.ts";
import { isVague, type Name, type TableRow } from "./vocabulary.ts";

/** A row's fit is counted in words: 1 for each that its labels account for. */
const FIT = { vagueWord: 0.3, unsaidLabel: -0.5, margin: 0.5 };
/** Part of another label counts for nothing if the words give more than this of the cited one. */
const HALF = 0.5;
/** How much of a partly given label must be words that the cited row and its step's purpose lack. */
const NEW_WORDS = 0.3;

/** Whether `rival`, a label that the cited rows lack, is mentioned on purpose. */
export function meansOtherRow(
  rival: Cue,
  { context, cited: { table, rows } }: { context: Context; cited: Cited },
): boolean {
  if (isProperName(rival)) return true;
  const row = rows[0]!;
  const at = table.labels.findIndex(({ dimension }) => dimension === rival.dimension);
  const own = row.labels[at];
  const cues = context.cues.filter(({ name, distance }) =>
    name &&
    (distance < DISTANCE.later || distance === DISTANCE.header || distance <= rival.distance)
  );
  const said = new Map<Name | undefined, number>();
  for (const { name, strength } of cues) said.set(name, Math.max(strength, said.get(name) ?? 0));

  if (own && !isSpecific(own) && isListed(rival, context)) return false;
  if (rival.strength < IN_FULL) {
    const known = termsOf(row.labels);
    for (const { term } of tokensOf(table.step.purpose ?? "")) known.add(term);
    if ((said.get(own) ?? 0) > HALF || distinctShare(rival, known) < NEW_WORDS) return false;
  } else if (isSpecific(own) && !said.has(own)) {
    // That is wrong even if the rows have no such figure for the rival.
    return true;
  }

  const others = table.rows.filter(({ labels }) => labels[at] === rival.name);
  if (others.length === 0) return distinctShare(rival, termsOf([own])) >= ENOUGH.ofWhole;
  // A column with one value in all of the rival's rows only describes it, and need not be named.
  const telling = [...table.labels.keys()].filter((i) =>
    i === at || others.some(({ labels }) => labels[i] !== others[0]!.labels[i])
  );
  const toName = ({ labels }: TableRow) => telling.map((i) => labels[i]).filter(isSpecific);
  const fitOf = (one: TableRow) => {
    const terms = new Set(
      cues.filter(({ name }) => one.labels.includes(name))
        .flatMap(({ tokens, sentence }) => tokens.map((i) => sentence.tokens[i]!.term)),
    );
    return terms.values().reduce((sum, term) => sum + (isVague(term) ? FIT.vagueWord : 1), 0) +
      toName(one).reduce((sum, name) => sum + FIT.unsaidLabel * (1 - (said.get(name) ?? 0)), 0);
  };
  const unsaidIn = (one: TableRow) => toName(one).filter((name) => !said.has(name)).length;
  // Beside a total, a heading such as "payment method" names none of the rows under it.
  const mostUnsaid = isSpecific(own) ? Infinity : unsaidIn(row);
  const toBeat = fitOf(row) + FIT.margin;
  return others.some((other) => unsaidIn(other) <= mostUnsaid && fitOf(other) > toBeat);
}

/** Neither a total nor NULL, which a writer need not name. */
function isSpecific(name: Name | undefined): boolean {
  return name !== undefined && !IS_TOTAL.test(name.text);
}

/** Written with capitals, as the label has it. That is never chance. */
function isProperName({ name, strength, tokens, sentence }: Cue): boolean {
  const written = tokens.map((i) => sentence.tokens[i]!.text);
  return strength >= CLEAR && written.some((text) => /^\p{Lu}/u.test(text)) &&
    written.every((text) => !/^\p{Ll}/u.test(text) && name!.text.includes(text));
}

/** One of several things: "phone or web orders". Before the number, an "and" may open its clause. */
function isListed({ sentence, first, last }: Cue, context: Context): boolean {
  if (sentence !== context.sentence) return false;
  const [before, after] = [sentence.tokens[first - 1]?.word, sentence.tokens[last + 1]?.word];
  return [before, after].some((word) => word === "or" || word === "/") || after === "and" ||
    before === "and" && first > context.number.last;
}
