/** Bounds and hedges: the words that say how a number stands to the true value. */

import { ending, endsNegated, opening, PLAIN_WORD, type Words } from "./words.ts";

type Bound = "<" | "<=" | ">" | ">=";
export type Relation = Bound | "about" | "nearly";

export interface Qualifier {
  relation: Relation;
  /** For a message, with `#` for the number: "more than #". */
  phrase: string;
  /** "Not more than". The relation is then already the opposite. */
  negated?: true;
  /**
   * The words may be no bound, as in "passed 5 tests". The number must then be right within its
   * rounding, and the true value not on the wrong side of it.
   */
  isDoubtful?: true;
}

const BEFORE: [Relation, string][] = [
  [">", "(?:more|greater) than|exceed(?:s|ed|ing)?|in excess of|>"],
  [">", "top(?:s|ped|ping)|(?:surpass|outstripp?|eclips)(?:e|s|es|ed|ing)?|north of"],
  ["<", "(?:less|fewer) than|(?:short|shy|south) of|<"],
  [">=", "at least|(?:more|greater) than or equal to|a minimum of|upwards? of|at or above|>=|≥|⩾"],
  ["<=", "at most|less than or equal to|at or below|<=|≤|⩽"],
  ["about", String.raw`about|roughly|around|approximately|approx(?: \.)?|circa|close to|~|≈|∼`],
  ["nearly", "nearly|almost"],
];

/** These are bounds unless `isPlain` says otherwise: "over 10 days", "lower than 256 in August". */
const USUALLY: [Relation, string][] = [
  [">", "over|above|beyond|(?:higher|larger|bigger|longer) than"],
  ["<", "under|below|beneath|(?:lower|smaller|shorter) than"],
];

const DOUBTFUL: [Relation, string][] = [
  [">=", "pass(?:es|ed|ing)|cross(?:es|ed|ing)|br(?:oke|oken|eaks?)(?: through)?|beats?|beaten"],
  [">=", "clear(?:s|ed)|breach(?:es|ed)|(?:\\S+ed|rose|grew|went|shot|blew) past"],
];

const AFTER: [Relation, string][] = [
  [">=", String.raw`or (?:more|greater|higher|longer)(?! than| \S+ than)`],
  [">=", String.raw`(?:(?:or|and) (?:above|over)|at least)(?= [.,;)]| $)`],
  ["<=", String.raw`or (?:less|fewer|lower|shorter)(?! than| \S+ than)`],
  ["<=", String.raw`(?:(?:or|and) (?:below|under)|at most)(?= [.,;)]| $)`],
  ["about", "or so|or thereabouts"],
];

/** A pattern for any bound or hedge before a number, or none. */
export const QUALIFIED = `(?:(?:just|well|slightly|a little|no|not) )?(?:(?:up to|${
  [...BEFORE, ...USUALLY].map(([, words]) => words).join("|")
}) )?`;

const leading = (table: [Relation, string][]) =>
  table.map(([relation, words]) => ({ relation, pattern: ending(`(?:${words}) `) }));
const ALWAYS = leading(BEFORE);
const ANY = leading([...BEFORE, ...USUALLY]);
const MAYBE = leading(DOUBTFUL);
const TRAILING = AFTER.map(([relation, words]) => ({
  relation,
  pattern: opening(`${PLAIN_WORD}??(?<words>${words}) `),
}));

/** What stands before the same words when they qualify nothing. */
const LOOKALIKES: Partial<Record<Relation, RegExp>> = {
  about: ending("(?:complain|talk|ask|question|worr|concern|know|knew|brought|bring)\\S* "),
  // "85 fewer than 256" and "256 > 171" compare two numbers.
  "<": ending("# "),
  ">": ending("# "),
};

const OPPOSITES = { "<": ">=", "<=": ">", ">": "<=", ">=": "<" } as const;
const MIRRORS = { "<": ">", "<=": ">=", ">": "<", ">=": "<=" } as const;

export function isBound(relation: Relation | undefined): relation is Bound {
  return relation !== undefined && relation in OPPOSITES;
}

/** The same bound with its two sides swapped. */
export function mirrored(bound: Bound): Bound {
  return MIRRORS[bound];
}

/** The bound or hedge on a number. `claimed` is the part of `before` in the claim's own text. */
export function qualifierIn({ before, after }: Words, claimed = ""): Qualifier | undefined {
  const own = longestEnding(claimed, ANY);
  const sure = own ?? longestEnding(before, ALWAYS);
  const found = sure ?? longestEnding(before, ANY) ?? longestEnding(before, MAYBE);
  if (!found) return trailingIn(after);
  const { words } = found;
  const lead = before.slice(0, -words.length - 1);
  if (!own && LOOKALIKES[found.relation]?.test(lead)) return;
  if (!sure && isPlain(words, { before: lead, after })) return trailingIn(after);
  const isBare = !sure && /^(?:over|above|under|below)$/.test(words);
  // "80 items, over 2 regions" may be a span, and "orders over $500" may cite the threshold itself.
  const mayBeSpan = isBare && NOUN.test(after) && /^(?:over|under)$/.test(words);
  const isInclusive = mayBeSpan || (isBare && PLURAL_NOUN.test(lead));
  const isDoubtful = (found.relation === ">=" && !sure) ||
    (mayBeSpan && (lead.endsWith(", ") || PLURAL_NOUN.test(lead)));
  const relation = isInclusive ? `${found.relation}=` as Bound : found.relation;
  if (!isBound(relation) || !endsNegated(lead)) {
    return { relation, phrase: `${words} #`, ...isDoubtful ? { isDoubtful } : {} };
  }
  if (isDoubtful) return;
  return { relation: OPPOSITES[relation], phrase: `not ${words} #`, negated: true };
}

const NOUN = opening(
  String.raw`(?!(?:in|on|at|for|of|to|from|by|per|an?|last|this) )${PLAIN_WORD}`,
);
const PLURAL_NOUN = ending(
  String.raw`(?!(?:was|has|is|\S+ss|remains|stays) )(?:\p{L}+s|people|those) `,
);
const PERIODS = opening(
  String
    .raw`(?:(?:-|–|to) # )?(?:- )?${PLAIN_WORD}?(?:second|minute|hour|day|night|week|weekend|month|quarter|` +
    "year|season|decade|period)s? ",
);
/** After these, "over 10 days" is longer than ten days. */
const TAKES_LENGTH = ending(
  "(?:is|are|was|were|be|been|for|of|at|to|by|in|with|just|well|slightly|little|not|takes?|took|taken|" +
    "taking|last(?:s|ed|ing)?|wait(?:s|ed|ing)?|spen[dt]s?|averag(?:es?|ed|ing)|aged|needs?|" +
    "needed|saves?|saved|lost|ha(?:s|d|ve)|rides|trips|calls|:) ",
);
/** "256 orders over 12 shops", "a rise over 256", "spread over 5 stores", "handed over 3 keys". */
const RELATES = ending(
  String
    .raw`# (?!\S+ed |(?:is|are|was|were|had|has|have|made|spent|paid|sold|took|to|and|or|of) )\p{L}+ |` +
    "(?:increase|rise|gain|growth|improvement|lead|change|premium|spread|split|distributed|" +
    "divided|summed|pooled|aggregated|computed|calculated|measured|handed|carried|left|rolled) ",
);
const HAS_NUMBER = /# [^.;]*$/;
const NAMES_OTHER = opening("(?:in|for|at|on|last|a year|the year|the previous) ");

/** Whether words such as "over" give a span or set two figures side by side, and are not a bound. */
function isPlain(words: string, { before, after }: Words): boolean {
  if (words.endsWith(" than")) return NAMES_OTHER.test(after) || HAS_NUMBER.test(before);
  if (words === "over" && PERIODS.test(after) && !TAKES_LENGTH.test(before)) return true;
  return /^(?:over|above|under|below)$/.test(words) && RELATES.test(before);
}

const DENIAL = ending(
  "(?:(?:is|are|was|were) (?:not|never|nowhere near)|(?:is|are|was|were)n['’]t|" +
    "(?:not|never|\\S+n['’]t) (?:be|been|reach|reached|hit|total|equal)) (?:exactly )?",
);

/** "Was not 256". In "171, not 256" the 256 is as often another cell's value, and is not denied. */
export function isDenied({ before }: Words): boolean {
  return DENIAL.test(before);
}

const MINUS_WORD = ending(
  String.raw`(?:^|(?:is|are|was|were|be|been|became|of|at|to|from|by|an?|and|between|than|near|` +
    String.raw`about|around|roughly|nearly|almost|only|just|over|under|above|below|hits?|hitting|` +
    String.raw`reach(?:es|ing)?|(?:reach|touch|averag|record|post|register|total|show|scor|stay|` +
    String.raw`remain|return|yield|report|measur|end|clos)l?(?:ed|s|es)|[:(=.]) )minus |` +
    "(?<!(?:#|false|true|tested) )negative ",
);

/** "Was minus 4", but not "sales minus 4". */
export function followsMinus({ before }: Words): boolean {
  return MINUS_WORD.test(before);
}

function longestEnding(before: string, table: typeof ALWAYS) {
  const found = table.flatMap(({ relation, pattern }) => {
    const words = pattern.exec(before)?.[0].trim();
    return words ? [{ relation, words }] : [];
  });
  return found.sort((a, b) => b.words.length - a.words.length)[0];
}

function trailingIn(after: string): Qualifier | undefined {
  // The lower end of "0.01 < p < 0.05".
  const chained = /^(<=?|≤) \p{L}\S* (?:<=?|≤) /u.exec(after)?.[1];
  if (chained) return { relation: chained === "<" ? ">" : ">=", phrase: "above #" };
  for (const { relation, pattern } of TRAILING) {
    const words = pattern.exec(after)?.groups?.words;
    if (words) return { relation, phrase: `# ${words}` };
  }
}
