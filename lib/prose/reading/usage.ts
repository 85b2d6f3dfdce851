/** Tells number words that state a quantity from the same words in other uses. */

import type { Quantity } from "./affixes.ts";

export interface Usage {
  /** All in lower case, with single spaces. */
  before: string;
  words: string;
  after: string;
}

const endsIn = (words: string) => new RegExp(String.raw`(?<![\p{L}-])(?:${words})[ -]$`, "u");
const opensWith = (words: string) => new RegExp(String.raw`^[ -](?:${words})(?!\p{L})`, "u");

const LABELLED = endsIn(
  "step|phase|stage|tier|level|chapter|section|part|figure|table|option|page|appendix|(?<!s )number",
);
const COUNTED = /^ (?:\p{L}+s|people|staff|children|(?:wo)?men|more|fewer)\b/u;
const ORDINAL_ENDING = /^-(?:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth)\b/;
const IDIOM = /^(?:-(?:sided|tailed|wheeled|way|factor|dimensional|sum)\b| o['’]clock)/;

const PICKS_ONE = endsIn(
  "the|this|that|which|no|any|each|every|some|another|other|either|neither|such|same|into|" +
    "(?:an?|the|this|that) (?!only)\\p{L}+(?:est|er|ous|ent|al|ive|ic|ed)|" +
    "first|second|third|last|next|new|old|good|bad|big|small|large|right|wrong|(?:the|an) only",
);
const AFTER_PRONOUN = opensWith(
  "of(?! every)|another|can|cannot|could|may|might|must|should|would|hand|by one|or more|or the other|" +
    "time|off|stop|on-one|such|reason|thing|way|who|whose|approach|example|possible|possibility|" +
    "explanation|caveat|limitation|interesting|important|notable|go|particularly",
);
const COUNTED_PERIOD = opensWith("year|quarter|month|week|day|hour");
const COUNTS_ONE = endsIn("(?<!the )only|exactly|all but|an? (?:further|additional)");

/** "From one year to the next", "one extreme or the other". */
const ONE_OF_TWO = /^(?: \p{L}+){1,3} (?:to|or|over|than|from) (?:the next|the other|another)\b/u;

const PICKS_HALF = endsIn(
  "first|second|1st|2nd|other|latter|former|last|next|this|each|either|the|" +
    "top|bottom|upper|lower|front|back|northern|southern|eastern|western",
);
const AFTER_HALF = /^(?:-(?!as\b)\p{L}| (?:year|yearly|term|time|past)\b)/u;

/** Before "three quarters", these make it nine months. */
const PICKS_PERIODS = endsIn(
  "first|last|past|next|previous|prior|preceding|following|remaining|all|the|in|within|after",
);
const AFTER_PERIODS = opensWith(
  "ago|earlier|later|ended|ending|running|in a row|of (?:fiscal|fy|(?:19|20)\\d\\d)\\d*",
);

const LEADS_SHARE = endsIn(
  "by|about|roughly|around|nearly|almost|than|least|most|over|under|only|just|up|down|fell|rose",
);
const AFTER_SHARE = new RegExp(
  String.raw`^(?: ?[^\p{L}\s-]| ?$| (?:of|the|its|their|our|to|in|on|at|from|since|over|and|or|` +
    "but|as|more|less|fewer|higher|lower|[a-z]+er than|above|below|is|are|was|were|ha(?:s|d|ve)|" +
    String.raw`did|do|will|would|sa(?:y|id)|came|went|took|left|[a-z]{2,}ed)(?!\p{L}))`,
  "u",
);
const THIRD_PARTY = opensWith("part(?:y|ies)|time");

const AFTER_VERB = new RegExp(
  String.raw`^(?:-\p{L}| (?:count|check|digit|entr|quot|click|book|charg|bill|tax|down|as an? )|` +
    " (?:precision|room|bed|standard|net|play))",
  "u",
);

/** Whether a fraction's words count periods instead, as in "the last three quarters". */
export function countsQuarters({ before, words, after }: Usage): boolean {
  if (!/^(?!a )\S+ quarters?$/.test(words)) return false;
  return AFTER_PERIODS.test(after) || (PICKS_PERIODS.test(before) && !/^ of (?!the y)/.test(after));
}

/** In doubt a word is a quantity: a false alarm can be seen and marked, and a miss cannot. */
export function statesQuantity(usage: Usage, { form }: Quantity): boolean {
  const { before, words, after } = usage;
  if (form === "multiple") return /[ -]|fold$|ice$/.test(words) || !AFTER_VERB.test(after);
  if (form === "fraction") return statesShare(usage);
  if (ORDINAL_ENDING.test(after) && /ty$/.test(words)) return false;
  if (IDIOM.test(after) || (LABELLED.test(before) && !COUNTED.test(after))) return false;
  // "One of 12 stores shut" counts, where "it is one of 12 stores" does not.
  if (words === "one" && /(?:^|[.!?] )$/.test(before) && /^ of (?:the )?\d/.test(after)) {
    return true;
  }
  if (words === "one" && ONE_OF_TWO.test(after)) return false;
  if (words !== "one" || COUNTED_PERIOD.test(after) || COUNTS_ONE.test(before)) return true;
  return !PICKS_ONE.test(before) && !AFTER_PRONOUN.test(after) && !/^['’]s/.test(after) &&
    !/\bone[ -](?:by|on)[ -]$/.test(before);
}

function statesShare({ before, words, after }: Usage): boolean {
  if (/\d and $/.test(before)) return false;
  if (words.endsWith("half")) return !PICKS_HALF.test(before) && !AFTER_HALF.test(after);
  if (THIRD_PARTY.test(after) && words.endsWith("third")) return false;
  if (!/^an? /.test(words)) return true;
  // "$5M a quarter" is a rate, "in a quarter" a period and "a third shop" an ordinal.
  const isPeriod = words === "a quarter" && !/^ of\b/.test(after) &&
    (/(?:\d\S*|illion|once|twice|times) $/.test(before) || PICKS_PERIODS.test(before) ||
      AFTER_PERIODS.test(after));
  return !isPeriod && (AFTER_SHARE.test(after) || (LEADS_SHARE.test(before) && after[0] !== "-"));
}
