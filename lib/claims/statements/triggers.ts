/** The English phrases that make a clause a statement, and what each asks of the rows. */

import { type Sense, senseOf, VERB } from "../../prose/context/direction.ts";
import type { Stretch } from "../wording/sentences.ts";
import { type Found, pattern } from "./words.ts";

/**
 * With `ofChange`, it is about how much something rose or fell, and not about its level. `other` is
 * "than" and what follows. "Among the highest" `isLoose`, and "most of" `isMajority`.
 */
export type Test =
  | { kind: "direction"; sense: Sense | "flat" | "unchanged" }
  | { kind: "comparison"; sense: Sense; ofChange?: Sense; other?: Stretch }
  | {
    kind: "rank";
    sense: Sense;
    place: number;
    ofChange?: Sense;
    isOfPeriods?: boolean;
    isLoose?: boolean;
    isMajority?: boolean;
  }
  | { kind: "record"; sense: Sense };

const ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
  .split(" ");
const CARDINALS = "one two three four five six seven eight nine ten eleven twelve".split(" ");
export const ORDINAL = String.raw`(?:${ORDINALS.join("|")}|\d+ (?:st|nd|rd|th))`;
export const CARDINAL = String.raw`(?:${CARDINALS.join("|")}|\d\d?)`;

export function countOf(word: string): number {
  return parseInt(word) || Math.max(ORDINALS.indexOf(word), CARDINALS.indexOf(word)) + 1;
}

export const BE = "is|are|was|were|been|be|being|remain(?:s|ed)?|stay(?:s|ed)?";
export const DEGREE = String
  .raw`(?:(?:\S+ly|much|far|even|also|still|again|all|both|somewhat|not|n't) )*`;
const MORE = "higher|greater|larger|bigger|longer|more";
const LESS = "lower|smaller|shorter|fewer|less";
const MOST = "highest|greatest|largest|biggest|longest|busiest|most|top";
const LEAST = "lowest|smallest|shortest|fewest|least|bottom";
const MAJORITY = "(?:most|(?:the|a) (?:vast |large )?(?:majority|bulk))";
export const OFTEN = "likely|often|common(?:ly)?|frequent(?:ly)?|prevalent";
export const RISE = "(?:rise|increase|jump|gain|surge)s?|growth";
export const FALL = "(?:fall|drop|decrease|decline|reduction)s?";
export const GRAIN = "(?:day|week|month|quarter|year|period)";
const LOW = new RegExp(`^(?:${LESS}|${LEAST}|low|last|slow\\S*|below|behind|trail\\S*|lag\\S*)$`);

const senseOfSize = (word: string): Sense => LOW.test(word) ? "down" : "up";

const comparison = ({ word = "" }: Found["groups"]): Test => (
  { kind: "comparison", sense: senseOfSize(word) }
);

/** Of two that overlap, the earlier in this list is kept. */
export const TRIGGERS: [Test["kind"], RegExp, ((groups: Found["groups"]) => Test)?][] = [
  [
    "record",
    pattern(
      "(?:(?:new )?(?:record|all - time) (?:- )?|(?<=a )new (?=\\S+ (?:[.,]|in|of|for) ))(?<word>high|low)s?|" +
        "(?<=(?:a|had|hit|saw|posted|reached|set) )(?:new )?record(?! (?:of|for each|that|is|was|with|in the) )",
    ),
    ({ word = "" }) => ({ kind: "record", sense: senseOfSize(word) }),
  ],
  [
    "rank",
    pattern(
      `(?:(?:ranked|ranks|came|placed|finished) (?:in )?|(?<=(?:${BE}) )(?=\\S+ (?:in|on|by) ))` +
        `(?<place>${ORDINAL}|last)(?: place)?`,
    ),
    ({ place = "" }) => ({ kind: "rank", sense: senseOfSize(place), place: countOf(place) || 1 }),
  ],
  [
    "rank",
    pattern(
      `(?:(?<place>${ORDINAL}) (?:- )?)?(?<!(?:at|whose|at the) (?=most|least|top|bottom|highest level))` +
        `(?<word>(?:most|least)(?= (?:${OFTEN}) )|(?<=the )(?:most|least)(?! (?:recent\\S*|part) )|` +
        `(?<=(?:${BE}) the )(?:top|bottom)(?! ${CARDINAL} )|` +
        `(?<=^the )(?:top|bottom)(?= ${CARDINAL} (?:\\S+ ){1,5}(?:are|were) )|(?!most|least|top|bottom)(?:${MOST}|${LEAST})|fastest|slowest)`,
    ),
    ({ place = "first", word = "" }) => (
      { kind: "rank", sense: senseOfSize(word), place: countOf(place) }
    ),
  ],
  [
    "rank",
    pattern(
      "(?<=(?:account(?:ed|s)? for|ma(?:de|kes?) up|generated|represented|brought in|drove) )" +
        `${MAJORITY}(?= of )|(?<=^|, )${MAJORITY}(?= of (?:[^,\\s]+ ){1,12}?(?:${BE}|came from) )`,
    ),
    () => ({ kind: "rank", sense: "up", place: 1, isMajority: true }),
  ],
  [
    "rank",
    pattern("(?<word>peaked|bottomed out)"),
    ({ word }) => (
      { kind: "rank", sense: word === "peaked" ? "up" : "down", place: 1, isOfPeriods: true }
    ),
  ],
  [
    "rank",
    pattern(
      "(?<=(?:the|our|its|their|'s|did|performed|sold) )(?:best|worst|strongest|weakest|cheapest)|" +
        "led(?= (?:on|in|all|the (?:way|field|pack)|[.,]) )|leads(?= (?:on|all|the (?:way|field|pack)) )|dominate[sd]|topped|(?:out|was|were) on top|" +
        `(?<=(?:${BE}) (?:the|our|its) (?:\\S+ )?)(?:leading|leader|dominant|laggard|(?:top|bottom)(?= - ))|` +
        `(?<=(?:${BE}) )(?:number (?:one|1)|(?:in )?(?:${ORDINAL}|last) place)|` +
        `won(?= (?:on|in|[.,]) )|(?<=(?:${BE}) the (?:clear )?)(?:winner|loser)|` +
        `(?<=^)most(?= (?!of |recent)(?:\\p{L}+ ){1,2}(?:are|were|came from) )|` +
        `(?<=(?:ma(?:de|kes?) up|${BE}) )(?:the|a) majority(?= [.,] )|` +
        "drove(?= the (?:growth|rise|increase|fall|drop|decline) )|(?<=(?:reached|hit) (?:its|their|a) )peak",
    ),
  ],
  [
    "comparison",
    pattern(
      "(?<word>outsold|outsells|outnumber(?:s|ed)|outearned|exceed(?:s|ed)|surpass(?:es|ed)|" +
        `trail(?:s|ed)|lag(?:s|ged)(?: behind)?|(?<=(?:${BE}|fell) ${DEGREE})(?:above|below|behind|ahead of))`,
    ),
    ({ word = "" }) => comparison({ word: word.split(" ")[0] }),
  ],
  [
    "comparison",
    pattern(
      "(?:out|under)perform(?:s|ed)|outpaced|outgrew|outstripped|overt(?:ook|aken)|eclipsed|dwarfed|edged out|" +
        "leads(?= (?!to )\\S+ (?:on|in) )|" +
        "beat|matched(?= \\S+ (?:on|in|for) )|caught up with|fell short of|as (?:high|low|large|small|big) as|" +
        `(?<=(?:${BE}) ${DEGREE})(?:the same as|(?:equal|similar) to|on (?:a )?par with|level with|ahead(?= (?:on|in) ))`,
    ),
  ],
  ["comparison", pattern(`(?<word>${MORE}|${LESS}|faster|slower)`), comparison],
  [
    "comparison",
    pattern(
      String.raw`(?!(?:rather|other|later|earlier) )(?:\S+er|worse)(?= than )|` +
        "(?:better|worse|stronger|weaker|cheaper)(?= (?:\\S+ ){1,3}than )",
    ),
  ],
  [
    "direction",
    pattern(
      `(?<=(?:${BE}|held) ${DEGREE})(?<word>flat|stable|steady|unchanged)|(?:not|n't) change`,
    ),
    ({ word = "unchanged" }) => (
      { kind: "direction", sense: word === "unchanged" ? word : "flat" }
    ),
  ],
  [
    "direction",
    pattern(
      `(?<word>(?<=(?:${BE}|went|gone|edged|ticked) ${DEGREE})(?:up(?! to )|down(?! to ))|(?<=\\S+ and )(?:up|down)(?= in )|` +
        "(?<=(?:saw|seen) (?:\\S+ ){1,3})(?<!(?:an?|the|no) (?:\\S+ )?)(?:rise|grow|increase|climb|fall|drop|decline|shrink)|" +
        `(?<=with (?:\\S+ ){1,3})(?:up|down)(?= [.,] )|` +
        `(?<=(?:saw|had|showed|posted|recorded|was|${ORDINAL} (?:consecutive|straight|successive)) (?:an? |no )?${DEGREE})(?:${RISE}|${FALL})(?! (?:rate|of) )|` +
        `(?<=(?:saw|had|showed|posted|recorded) (?:(?!no |the |its |their )\\p{L}+ ){1,2})growth(?= [.,;] | in | $)|` +
        `(?<=(?:despite|(?:driven|led|helped) by) ${DEGREE})(?:${RISE}|${FALL})(?= in )|` +
        `(?<=(?:an?|the) ${DEGREE})(?!growth)(?:${RISE}|${FALL})(?= in )|` +
        // These are what someone did, or are as often nouns.
        `(?!up |down |higher |lower|rais|cut|los|gain|boost|reduc|contract)` +
        `(?:(?<=(?:did|does|do) (?:not|n't) |(?:failed|continued|continues|only \\S+) to )(?=\\S+ )|` +
        `(?<=(?:${BE}|kept) ${DEGREE})(?=\\S+ing )|(?<!(?:^|[^ ] )(?:the|an?|of|with|by|to|from|for) )(?!^\\S+ed (?!in |again |\\S+ly |[.,]))` +
        `(?=(?:\\S+(?:ed|en|wn)|rose|grew|fell|s[h]?r?[au]nk|slid|grows|rises|falls) ))${VERB})` +
        "(?! (?:short|within|into|outside (?:the|an?|its|our|of)|under|out|off|on an?|between \\d{1,3}) )",
    ),
    ({ word = "" }) => ({ kind: "direction", sense: senseOf(word) }),
  ],
  [
    "direction",
    pattern(
      `(?<=(?:${BE}) ${DEGREE})(?<word>cut|reduced|lowered|raised)(?= (?:in|again|\\S+ly|[.,]) )`,
    ),
    ({ word = "" }) => ({ kind: "direction", sense: senseOf(word) }),
  ],
  // All that a table's cell says.
  [
    "direction",
    pattern("^(?<word>up|down|flat|[▲↑▼↓])(?= $)"),
    ({ word = "" }) => ({ kind: "direction", sense: word === "flat" ? word : senseOf(word) }),
  ],
  [
    "direction",
    pattern(
      "(?<!(?:^|(?:the|an?|of|with|by) ))(?:improved|worsened|deteriorated|recovered|held up|no change(?= in )|" +
        "collapsed|slowed|accelerated|softened|weakened|strengthened|eased|stalled|stagnated|plateaued|" +
        "(?:stopped|started|began) (?:rising|growing|falling|declining|shrinking)|" +
        "held firm|returned to growth|(?:moved|moving|heading|headed)(?= (?:up|down|higher|lower) (?:in|again|[.,]) )|" +
        "(?:lowered|reduced|boosted|lifted|hurt)(?= (?!(?:by|to|from) )\\p{L}(?!.*\\d))|" +
        "picked up|bounced back|trend(?:ed|ing) (?:up|down)(?:wards?)?|on the (?:rise|decline)|" +
        `(?<=(?:${BE}|went) )in(?:to)? decline|(?:gained|lost)(?= (?!(?:the|an?|to|its|their|by|in|at|on) )\\p{L})|` +
        `(?<=(?:saw|had|showed|posted|recorded) (?:an? )?(?:strong|solid|steady|sharp|steep|modest|slight) )(?:${RISE}|${FALL})(?! of ))`,
    ),
  ],
];

/** What joins a remark on a figure to it: "was 5, up on May", "was 5 (an increase)". */
const APPENDED = `(?<=(?<![^ ])(?:[,(;:—–]|and|but|though|although|yet) ${DEGREE}(?:well |just )?)`;
const AGAINST = String
  .raw`(?= (?:on|from|against|versus|vs|compared|relative|over|since|again|\S+ly|${GRAIN}|[.,;)]) | $)`;
const ARTICLE = String.raw`(?:an?|another|no) (?:\p{L}+ ){0,2}`;
/** "Ahead of the launch" says when. */
const EVENT = String
  .raw`(?:\S+ ){0,3}(?:launch|release|meeting|opening|holidays?|season|deadline|election)`;

/** These have no verb of their own, and are matched with the word that joins them to their sentence. */
export const APPENDED_TRIGGERS: typeof TRIGGERS = [
  [
    "direction",
    pattern(
      `${APPENDED}(?<word>up|down|(?:ris|fall|grow|increas|decreas|declin|dropp|climb|slipp)ing)` +
        `(?:${AGAINST}|(?= (?:by |about |nearly |almost )*[^ \\p{L}]*\\d| \\p{Sc}))`,
    ),
    ({ word = "" }) => ({ kind: "direction", sense: senseOf(word) }),
  ],
  [
    "direction",
    pattern(
      `(?<=${APPENDED}${ARTICLE})(?<word>${RISE}|${FALL}|dip|uptick)(?:${AGAINST}|(?= (?:of|that) ))`,
    ),
    ({ word = "" }) => ({ kind: "direction", sense: senseOf(word) }),
  ],
  [
    "direction",
    pattern(`${APPENDED}(?<word>flat|unchanged|no change)${AGAINST}`),
    ({ word }) => ({ kind: "direction", sense: word === "flat" ? word : "unchanged" }),
  ],
  [
    "direction",
    pattern(`(?<=${APPENDED}${ARTICLE})(?:improvement|deterioration|recovery)${AGAINST}`),
  ],
  [
    "comparison",
    pattern(
      `${APPENDED}(?<word>above(?! all )|below|behind|ahead of(?! ${EVENT} )|exceeding|surpassing|outselling|trailing|lagging(?: behind)?)` +
        `(?= (?!(?:${BE}) )\\p{L})`,
    ),
    ({ word = "" }) => comparison({ word: word.split(" ")[0] }),
  ],
  [
    "comparison",
    pattern(`${APPENDED}(?:beating|(?:out|under)performing|short of|the same as|level with)`),
  ],
];
