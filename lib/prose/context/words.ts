/** The words on either side of a number, in a form that short patterns can read. */

import type { Passage } from "../scan.ts";
import type { Span } from "../../documents/document.ts";

/**
 * Lower case, with one space after each word or mark. Another number is `#`, and a date or an
 * identifier is `@`: "fell by # ( " stands before the 33% of "Fell by 85 (33%)".
 */
export interface Words {
  before: string;
  after: string;
}

/** How far a word can stand from its number, in characters. It keeps the reading linear. */
const REACH = 200;

const TOKEN = /#+|@+|[\p{L}\d]+(?:[-'’&/][\p{L}\d]+)*|[-=]+>|<-+|[<>]=|\S/gu;

/** Each opens another clause or a comparison, so no word governs a number across it. */
const BREAKS = "and|or|but|while|whereas|although|though|yet|because|as|since|so|if|unless|when|" +
  "where|which|that|who|after|before|despite|with|than|then|against|versus|vs|compared|due|" +
  "is|are|was|were|not|only";

/** A pattern for one word, or a date, that keeps to its clause. */
export const PLAIN_WORD = String.raw`(?:(?!(?:${BREAKS}) )[\p{L}\d@]\S* )`;

const NEGATED = ending(
  String.raw`(?<!(?:that|which|who) (?:\S+ )?)(?:not|never|cannot|\S+n['’]t|fail(?:s|ed)? to) ` +
    `${PLAIN_WORD}{0,2}|(?:no|without|nor|rather than|instead of) (?:an? |any )?|` +
    String.raw`(?<![\p{L}@#] )(?:no|none|neither) ${PLAIN_WORD}{1,4}(?:was |were |is |are )?`,
);

/** Matches whole words at the end of `Words.before`. */
export function ending(pattern: string): RegExp {
  return new RegExp(`(?<![^ ])(?:${pattern})$`, "u");
}

/** Matches whole words at the start of `Words.after`. */
export function opening(pattern: string): RegExp {
  return new RegExp(`^(?:${pattern})`, "u");
}

export function wordsAround(passage: Passage, { start, end }: Span): Words {
  const text = masks.getOrInsertComputed(passage, masked);
  return {
    before: wordsOf(text.slice(Math.max(0, start - REACH), start)),
    after: wordsOf(text.slice(end, end + REACH)),
  };
}

export function wordsOf(text: string): string {
  const tokens = text.toLowerCase().match(TOKEN) ?? [];
  return tokens.map((token) => `${/^[#@]/.test(token) ? token[0] : token} `).join("");
}

/** Whether what comes next is denied: "did not", "never had", "no shop had". */
export function endsNegated(before: string): boolean {
  return NEGATED.test(before);
}

const masks = new WeakMap<Passage, string>();

function masked(passage: Passage): string {
  const characters = passage.text.replace(/[#@]/g, "*").split("");
  for (const { start, end } of passage.setAside) characters.fill("@", start, end);
  for (const { start, end } of passage.numerals) characters.fill("#", start, end);
  return characters.join("");
}
