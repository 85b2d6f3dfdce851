/** The words that say which way something moved, and the numbers that each of them governs. */

import { MONTHS } from "../dates.ts";
import type { Numeral, Passage } from "../scan.ts";
import type { Span } from "../../documents/document.ts";
import { QUALIFIED } from "./qualifier.ts";
import { ending, endsNegated, opening, PLAIN_WORD, type Words, wordsAround } from "./words.ts";

export type Sense = "up" | "down";

const WORDS = {
  up: {
    verbs: "rose|ris(?:e|es|en|ing)|grew|grow(?:s|n|ing)?|increas(?:e|es|ed|ing)|" +
      "(?:climb|jump|gain|soar|expand|boost|rebound)(?:s|ed|ing)?|(?:surg|spik|rais)(?:e|es|ed|ing)|" +
      "(?:sky)?rocket(?:s|ed|ing)?|leap(?:s|t|ed)?|up|higher|[▲↑]",
    nouns: "(?:rise|increase|jump|gain|surge|climb|spike|uptick|uplift|boost|rebound)s?|growth",
    comparatives: "higher|more|greater|larger|bigger|above|up",
  },
  down: {
    verbs: "fell|fall(?:s|en|ing)?|(?:drop|dip|slip)(?:s|ped|ping)?|shr[aui]nk(?:s|ing)?|" +
      "(?:decreas|declin|reduc|plung|tumbl)(?:e|es|ed|ing)|(?:slump|plummet)(?:s|ed|ing)?|" +
      "slid(?:e|es|ing)?|s[aui]nk|los(?:t|e|es|ing)|cut(?:s|ting)?|lower(?:s|ed|ing)?|contracted|down|[▼↓]",
    nouns:
      "(?:fall|drop|decrease|decline|reduction|dip|slump|plunge|cut|contraction)s?|loss(?:es)?",
    comparatives: "lower|fewer|less|smaller|below|down",
  },
};

export const VERB = `(?:${WORDS.up.verbs}|${WORDS.down.verbs})`;
const NOUN = `(?:${WORDS.up.nouns}|${WORDS.down.nouns})`;
const COMPARATIVE = `(?:${WORDS.up.comparatives}|${WORDS.down.comparatives})`;

/** These may mean either way: costs improve by falling. */
const EITHER_WAY = "(?:improv|deteriorat|eas|advanc)(?:e|es|ed|ing)|improvements?|" +
  "deterioration|(?:worsen|strengthen|weaken|widen|narrow|recover)(?:s|ed|ing)?|better|worse";

const UPWARD = new RegExp(`^(?:${Object.values(WORDS.up).join("|")})$`);

/** The sense of a verb, a noun or a comparative of this vocabulary. */
export function senseOf(word: string): Sense {
  return UPWARD.test(word) ? "up" : "down";
}

// Which way the words around a number say that something moved by that much.

export interface Direction {
  sense: Sense;
  word: string;
  /** "did not rise" */
  negated?: true;
}

/** A pattern for a word that a direction reaches across. Of two directions, the nearer governs. */
const CROSSED =
  `(?:(?!(?:${VERB}|${NOUN}|an?|rang\\S+|var[yi]\\S+|chang\\S+|mov\\S+|went|driven|offset|` +
  `caused|followed|led|helped) )${PLAIN_WORD})`;

const ADVERB = String.raw`(?:\S+ly|again|further|back|year-o\S+|(?:year|month) (?:on|over) \S+) `;
const WHEN = "(?:last|this) (?:week|month|quarter|year) |yesterday |overall |" +
  `in (?:${MONTHS.join("|").toLowerCase()}) `;
const EMPHASIS = String.raw`\S+(?:ing|ble|ive|ant)|hefty|steep|sharp|modest|mere|full|solid|` +
  "healthy|strong|slight|record|robust|dramatic|substantial";
const AMOUNT = `(?:(?:a further|another|an additional|an average(?: of)?|a total of|some|only|` +
  `just|between|as much as|an? (?:${EMPHASIS})) )?${QUALIFIED}(?:an? |the )?`;
const STATED = `(?:(?:by|from|to|of) )?${QUALIFIED}# ${CROSSED}{0,3}(?:, )?`;

/** "fell 33%", "cut costs by 5%", "a drop in orders of 85", "growth was 5%" */
const LEADING = [
  `(?<word>${VERB}) (?:${ADVERB})?(?:${WHEN})?(?:\\( (?:by )?)?${AMOUNT}`,
  `(?<word>${VERB}|${NOUN}) ${CROSSED}{0,6}(?:${STATED}){0,2}(?:, )?by ${AMOUNT}`,
  `(?<word>${NOUN}) (?:(?:in|to) ${CROSSED}{1,6})?(?:of|was|is|:|hit|reached|came to|amounted to) ${AMOUNT}`,
].map(ending);

/** "a 33% drop", "a 10–12% annual rise", "85 fewer", "85 orders lower" */
const TRAILING = [
  `(?:[-–] # )?(?:${ADVERB}|net |annual |overall |sharp |average )?(?<word>${NOUN}) `,
  `(?:[-–] # )?(?:(?!(?:of|in|on|at|to|for|from|by) )${PLAIN_WORD})??` +
  `(?<word>${COMPARATIVE}) (?!to |than ${QUALIFIED}# (?![.,;)]|in |$))`,
].map(opening);

/** "a 33% weekend drop". Only the article shows that the number belongs to so distant a noun. */
const MODIFIED = opening(
  `(?:(?!(?:of|in|on|at|to|for|from|by|the|an?|\\S+ed|\\S+[^s]s) )${PLAIN_WORD}){1,2}?(?<word>${NOUN}) `,
);
const ARTICLE = ending(`an? ${QUALIFIED}`);

/** The same movement, said again: "fell by 85, or 33%", "fell to 171 (33%)", "fell 10–12%" */
const RESTATED = ending(
  `(?<word>${VERB}|${NOUN}) (?:${ADVERB})?(?:${STATED}){1,3}(?:or|\\(|[-–]) ${QUALIFIED}`,
);
/** "fell 5% and 3%, respectively" */
const LISTED = ending(`(?<word>${VERB}|${NOUN}) (?:by |of )?(?:${QUALIFIED}# (?:, )?(?:and )?)+`);
const RESPECTIVELY = opening(`(?:(?:, )?(?:and )?# )*(?:, )?respectively `);

/** The direction word that governs an amount. After "fell to" or "fell from" is a level: none. */
export function directionOf(passage: Passage, span: Span): Direction | undefined {
  const words = wordsAround(passage, span);
  const isSigned = /^[-+−–]/.test(passage.text.slice(span.start, span.end));
  return leadingIn(words.before, LEADING) ?? trailingIn(words) ??
    (isSigned ? undefined : carriedIn(words));
}

const EITHER_BEFORE = ending(
  `(?:${EITHER_WAY}) (?:${CROSSED}{0,6}(?:${STATED})?(?:by|of|from|to) |${ADVERB})?${AMOUNT}`,
);
const EITHER_AFTER = opening(`(?:${EITHER_WAY}) `);

/** Whether a word such as "improved" governs a number, which no arithmetic can check. */
export function movesEitherWay({ before, after }: Words): boolean {
  return EITHER_BEFORE.test(before) || EITHER_AFTER.test(after);
}

/** The direction of the first pattern that ends `before`. Each opens with a group named `word`. */
function leadingIn(before: string, patterns: RegExp[]): Direction | undefined {
  for (const pattern of patterns) {
    const found = pattern.exec(before);
    const word = found?.groups?.word;
    // "Up to 5" and "made up 40%" move nothing.
    if (!word || NO_MOVEMENT.test(before.slice(0, found.index + word.length + 1))) continue;
    return direction(word, before.slice(0, found.index));
  }
}

const NO_MOVEMENT = ending(
  "(?:ma[dk]\\S+|t[ao]o?k\\S*|set|sets|sign\\S*|us\\S+|giv\\S+|gave) up |" +
    "(?:shut\\S*|clos\\S+|br[eo]a?k\\S+|wr[io]t\\S+|laid|turn\\S*) down |(?:the|last|this) (?:lower|higher) ",
);

const TO_ARTICLE = ending(`(?:an? )?${QUALIFIED}`);
const TO_LEVEL = ending(`(?:${VERB} (?:${ADVERB})?(?:to|from)) ${QUALIFIED}`);

function trailingIn({ before, after }: Words): Direction | undefined {
  const patterns = ARTICLE.test(before) ? [...TRAILING, MODIFIED] : TRAILING;
  const word = patterns.map((pattern) => pattern.exec(after)?.groups?.word).find(Boolean);
  if (!word || (TO_LEVEL.test(before) && /^(?:up|down)$/.test(word))) return;
  return direction(word, before.replace(TO_ARTICLE, ""));
}

function carriedIn({ before, after }: Words): Direction | undefined {
  return leadingIn(before, RESPECTIVELY.test(after) ? [RESTATED, LISTED] : [RESTATED]);
}

function direction(word: string, lead: string): Direction {
  return { sense: senseOf(word), word, ...endsNegated(lead) && { negated: true } };
}

// Finds the two levels of "fell from A to B", and the word that says which is the higher.

export interface Order {
  direction: Direction;
  from: Numeral;
  to: Numeral;
}

const ASIDE = `(?:(?!from |to )${CROSSED}|(?:or )?${QUALIFIED}# |[,(:)] )`;
const LEVEL = `(?:an? (?:\\S+ )?(?:high|low|peak|total|average) of |a record )?${QUALIFIED}`;
const leadTo = (first: string) => [
  ending(`(?<word>${VERB}|${NOUN}) ${ASIDE}{0,10}${first} ${LEVEL}`),
];
const linkTo = (second: string) =>
  opening(`(?:(?!from |to )${CROSSED}){0,8}(?:, )?(?:up |down )?${second} ${LEVEL}# `);

const FORWARD = { lead: leadTo("from"), link: linkTo("to") };
const BACKWARD = { lead: leadTo("to"), link: linkTo("from") };

/** "rose: 256 → 171" */
const ARROW = {
  lead: [ending(`(?<word>${VERB}|${NOUN}) ${ASIDE}{0,10}`)],
  link: opening("(?:→|[-=]+>) # "),
};

/** "From 256 to 171, orders grew." The verb ends its sentence, so it governs nothing else. */
const FRONTED = {
  lead: /(?:^|[.;:] )from $/,
  rest: opening(`to # (?:, )?${CROSSED}{0,5}(?<word>${VERB}) (?:\\S+ly )?(?:[.;!] |$)`),
};

/** "171 in September, down from 256" or ", higher than August's 256": 171 is the first number. */
const COMPARED = [
  `(?<word>up|down) from ${LEVEL}`,
  `(?<word>${COMPARATIVE}) than (?:the |${PLAIN_WORD}?\\S+['’]s |@ ['’] s )`,
].map((comparison) => opening(`${CROSSED}{0,6}[,(] ${comparison}# `));
const EARLIER_NUMBER = /# [^.;]*$/;

/** Every such pair of a passage. */
export function ordersIn(passage: Passage): Order[] {
  return passage.numerals.flatMap((first, index) => {
    const second = passage.numerals[index + 1];
    if (!second || !areAlike(first, second)) return [];
    const { before, after } = wordsAround(passage, first);
    const forward = FORWARD.link.test(after) && leadingIn(before, FORWARD.lead) ||
      ARROW.link.test(after) && leadingIn(before, ARROW.lead) ||
      FRONTED.lead.test(before) && directionIn(after, [FRONTED.rest]);
    if (forward) return [{ direction: forward, from: first, to: second }];
    const backward = BACKWARD.link.test(after) && leadingIn(before, BACKWARD.lead);
    const direction = backward || !EARLIER_NUMBER.test(before) && directionIn(after, COMPARED);
    return direction ? [{ direction, from: second, to: first }] : [];
  });
}

function directionIn(after: string, patterns: RegExp[]): Direction | undefined {
  const word = patterns.map((pattern) => pattern.exec(after)?.groups?.word).find(Boolean);
  return word ? { sense: senseOf(word), word } : undefined;
}

/** In "from 10 to 12%" the first takes the unit of the second; a percentage and a sum are not a pair. */
function areAlike(first: Numeral, second: Numeral): boolean {
  if (!first.quantity || !second.quantity) return false;
  const isBare = /^[\d.,]+$/.test(first.text);
  return isBare || first.quantity.unit === second.quantity.unit;
}

/** The word that says how something came to a level: "rose to 5". */
export function levelDirectionOf(passage: Passage, span: Span): Direction | undefined {
  const { before } = wordsAround(passage, span);
  // "Up to 5" is a limit.
  return /(?<![^ ])up to $/.test(before) ? undefined : leadingIn(before, BACKWARD.lead);
}

const IS_COMPARATIVE = new RegExp(`^${COMPARATIVE}$`);
const IS_NOUN = new RegExp(`^${NOUN}$`);

/** "Higher" and "fewer" compare two things, which need not be an earlier and a later one. */
export function isComparative({ word }: Direction): boolean {
  return word !== "up" && word !== "down" && IS_COMPARATIVE.test(word);
}

const NAMES_MOVEMENT = new RegExp(
  `(?<![a-z])(?:(?!(?:loss|losses|gains?|cuts?)(?![a-z]))${NOUN}|changes?|chg|delta|yoy|mom|qoq|wow|Δ)(?![a-z])`,
  "gi",
);

/** What a positive number means under a name such as "growth", "change" or "decline". */
export function senseOfName(name: string): Sense | undefined {
  const senses = new Set(
    name.match(NAMES_MOVEMENT)?.map((word) =>
      IS_NOUN.test(word.toLowerCase()) ? senseOf(word.toLowerCase()) : "up"
    ),
  );
  // "Increase (decrease)" is signed.
  return senses.size > 1 ? "up" : [...senses][0];
}
