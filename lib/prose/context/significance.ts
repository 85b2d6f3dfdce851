/** Where a clause calls something significant or not, and at which level. */

import { Decimal } from "../../core/decimal.ts";
import type { Numeral } from "../scan.ts";
import { ending, opening } from "./words.ts";

export interface Call {
  significant: boolean;
  /** Where it stands in the clause's words. */
  at: number;
  /** It leaves the word out: "but not in the north". */
  isEcho?: true;
}

const WORD =
  /(?<![^ ])(?:\S+ly-)?(?<un>in|non-?|non |not-)?(?:significan(?<form>t|tly|ce) |(?<ns>n \. s ))/g;

const AUXILIARY = "(?:is|are|was|were|do|does|did|has|have|had|could|can|will)";
const NOT = String.raw`(?:not(?! only | just )|never|cannot|\S+n['’]t)`;
const ADVERBS = String
  .raw`(?:(?:\S+(?<!p|re|ju|mi)ly|yet|quite|even|at all|statistical|very|longer) )*`;
const REACH = String.raw`(?:reach|achiev|attain|show|me[ea]?t|hit|cross|clear|pass|ha[sdv])\S*`;
const THRESHOLD = String
  .raw`(?:(?:the|our|any) (?:#\d+ )?(?:(?:threshold|level|bar) (?:of|for) )?)?`;
const MISS = String.raw`(?:short of|miss\S*|lack\S*|approach\S*|towards?|close to|far from|` +
  "almost|nearly|near|hardly|no|without|nothing|nor|neither)";

const DENIED = [
  // "not significant", "did not differ significantly", "no significant", "fell short of significance"
  `(?:${NOT}|fail\\S* to) ${ADVERBS}(?:(?!only |just )\\p{L}\\S* )?(?:an? |any )?${THRESHOLD}${ADVERBS}`,
  `${MISS} (?:an? |any |being )?${THRESHOLD}${ADVERBS}`,
  // From further off, but not in "users who did not pay stayed significantly longer".
  `(?<!\\S (?:who|that|which) (?:${AUXILIARY} )?)` +
  `(?:${AUXILIARY} ${NOT}|cannot|\\S+n['’]t|(?:fail\\S*|unable|too \\S+(?: \\S+)?) to) ` +
  "(?:(?!and |because |so |, )\\S+ ){0,8}",
  "(?:^(?:\\S+ , )?(?:(?:but|and|yet|while|though|although|whereas|;) )?|, |that )" +
  "(?:(?:in|for|at) )?(?:no(?! wonder| doubt| surprise| matter)|none|neither|nothing) (?:(?!, )\\S+ )*",
  "(?:no|little|insufficient) (?:\\S+ )?(?:evidence|signs?|indication) (?:(?!, )\\S+ )*",
].map(ending);
const DENIED_AFTER = opening(
  `(?:\\S+ )?(?:${AUXILIARY} ${NOT}|\\S+n['’]t) (?:been )?(?:found|seen|observed|detected|reached|achieved) `,
);

/** Another sense of the word, or no statement at all. */
const IDLE_BEFORE = ending(
  "(?:practical|clinical|economic|commercial|financial|material|operational|strategic)\\S* |" +
    "(?:whether|if|unless|until) (?:(?!, )\\S+ ){0,8}|" +
    `(?:would|might|may) (?:well )?(?:be|become|have been|reach) ${ADVERBS}|` +
    "(?:need\\S*|requir\\S+) (?:\\S+ ){0,4}(?:to|for) (?:\\S+ ){0,3}",
);
const IDLE_AFTER = opening(
  "(?:digits?|figures?|share|portion|part|amount|number|minority|majority|investment|risks?) ",
);
const REACHED_BEFORE = ending(`(?:${REACH}|${MISS}) ${THRESHOLD}${ADVERBS}`);
const REACHED_AFTER = opening(
  `(?:${AUXILIARY}|\\S+n['’]t) (?:not |never )?(?:been )?(?:reached|achieved) `,
);
/** "Significant? Yes", as a label or a table's header has it. */
const ANSWER = opening(
  "(?:(?:at|\\() (?:[^=:?| ]+ |= (?=#)){1,5})?(?:[?:=] )+(?:(?<yes>yes|y|true|✓|✔|✅)|(?<no>no|n|false|✗|✘|❌)) (?!\\p{L})",
);
const HEADER = opening("(?:(?!\\| )\\S+ )*= (?!#)");
const ASIDE = /\( [^()]*\) |, (?:however|though|in fact|\S+ly) , /g;

export function callsIn(clause: string, { isCell }: { isCell: boolean }): Call[] {
  let previous = 0;
  return [...clause.matchAll(WORD)].flatMap(({ 0: word, index: at, groups = {} }) => {
    const before = clause.slice(Math.max(previous, at - 400), at).replace(ASIDE, "");
    const after = clause.slice(at + word.length);
    previous = at + word.length;
    const answer = ANSWER.exec(after)?.groups;
    if (answer) return [{ significant: Boolean(answer.yes) === !groups.un, at }];
    if (isCell ? HEADER.test(after) : after.endsWith("? ")) return [];
    const isPlain = groups.form === "t" && !/statistically[ -]/.test(before.slice(-14) + word);
    if (IDLE_BEFORE.test(before) || (isPlain && IDLE_AFTER.test(after))) return [];
    if (groups.form === "ce" && !REACHED_BEFORE.test(before) && !REACHED_AFTER.test(after)) {
      return [];
    }
    const isDenied = DENIED.some((pattern) => pattern.test(before)) || DENIED_AFTER.test(after);
    return [{ significant: isDenied === Boolean(groups.un ?? groups.ns), at }];
  });
}

const ECHO_END = String.raw`(?=\( |[,.;] |p |#|(?:in|for|at|on|among|with) |$)`;
const ECHO_NOT = new RegExp(
  `(?<![^ ])(?:(?:${AUXILIARY} not|\\S+n['’]t) ${ECHO_END}|^(?:,|but|though|and|yet) not ` +
    "(?!(?:\\S+ly|large|big|enough|by|much|worth) ))",
  "u",
);
const ECHO_SO = new RegExp(
  `(?<![^ ])(?:(?:is|are|was|were|did) (?:too |as well )?(?=\\( |[,.;] |$)|(?:so|as) ${AUXILIARY} )`,
  "u",
);

/** The call of a clause that leaves the word to an earlier one: "…, but the north's was not". */
export function impliedSignificance(clause: string): Call | undefined {
  const denial = ECHO_NOT.exec(clause);
  const found = denial ?? ECHO_SO.exec(clause);
  return found ? { significant: !denial, at: found.index, isEcho: true } : undefined;
}

const N = String.raw`#(\d+)`;
const LEVEL = new RegExp(
  [
    `${N} (?:significance|confidence(?! interval)|level|threshold) `,
    `(?:alpha|α|level|threshold) (?:of |= |is |: )?${N} `,
    `(?:significan\\S+|not) (?:at|\\() (?:the )?${N} (?!\\p{L}+s )`,
  ].join("|"),
  "gu",
);

/** The levels that words state, as shares: 0.01 for "at the 1% level" and "with 99% confidence". */
export function levelsIn(words: string, numerals: Numeral[]): Decimal[] {
  return [...words.matchAll(LEVEL)].flatMap(([phrase, ...indexes]) => {
    const quantity = numerals[Number(indexes.find(Boolean))]?.quantity;
    // In "significant (5%)" the number may be the effect. Only a header puts a level there.
    if (!quantity || (phrase.includes("(") && !words.includes(") = "))) return [];
    const share = quantity.unit === "%" ? quantity.value.dividedBy(100) : quantity.value;
    const level = Decimal.min(share, share.negated().plus(1));
    return level.gt(0) && level.lte(0.2) ? [level] : [];
  });
}
