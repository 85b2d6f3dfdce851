/**
 * Words that repeat a statement for something else, or deny it of that: "…, as did South's",
 * "unlike South, …", "…, but South did not". Each is a statement of its own.
 */

import { bestMentions } from "../wording/clauses.ts";
import {
  CLEAR,
  indexesOf,
  type NameMention,
  type Sentence,
  type Stretch,
} from "../wording/sentences.ts";
import { type Subject, within } from "./clues.ts";
import { hasTrigger, type Skipped, type Statement } from "./find.ts";
import { pattern, Words } from "./words.ts";

export interface Echo extends Skipped {
  /** The words for what it is said of. */
  about: Stretch;
  /** Whether it denies the statement, given whether the one that it repeats is a denial. */
  negates(isNegated: boolean): boolean;
  /** It has a verb or a "too", and so asserts something even where no statement is found to repeat. */
  isClause: boolean;
}

const AUX = "(?:did|does|do|was|were|is|are|has|have|had)";
const LINK = "(?:^|(?:[,;—] )?(?:and|but|while|whereas|though|although|yet) |[,;—] )";
const TOO = "(?:, )?(?:too|as well|also|likewise|the same)";
/** A "than" belongs to a comparison that began before. */
const WORD = String.raw`(?!than )[^\s,;:.()—]+`;
const ABOUT = `(?<about>${WORD}(?: ${WORD}){0,11}?)`;
/** An echo that opens its sentence has no verb but its own. */
const SUBJECT = `(?<about>${WORD}(?: (?!(?:and|but|while|whereas|though) )${WORD}){0,4}?)`;
const END = "(?= (?:[,;:.)!—] |$|(?:but|while|whereas|though|although|because) ))";
/** "As was expected" repeats nothing. */
const REMARK = String
  .raw`(?!(?:\S+ed|usual|shown|seen|often|normal|typical|common|clear|evident|the case|to) )`;

const same = (isNegated: boolean) => isNegated;
const opposite = (isNegated: boolean) => !isNegated;

/** Of two that overlap, the earlier in this list stands. One that `needsName` is often something else. */
const FORMS = [
  {
    lead: `(?:${LINK}(?:so|just as|as)|as) (?:too |it |they )?${AUX} ${REMARK}`,
    negates: same,
    isClause: true,
  },
  {
    lead: `${LINK}the same (?:(?:is|was) true|goes|holds) (?:of|for|in) `,
    negates: same,
    isClause: true,
  },
  { lead: `${LINK}(?:nor|neither) ${AUX} `, negates: () => true, isClause: true },
  {
    lead: LINK,
    tail: ` ${AUX} (?:not|n't)(?: either)?`,
    negates: () => true,
    isClause: true,
    needsName: true,
  },
  {
    lead: LINK,
    tail: ` (?:(?:${AUX} )?${TOO}|(?:also )?(?:did|does|has))`,
    negates: () => false,
    isClause: true,
    needsName: true,
  },
  {
    lead: "(?:^|[,(] )(?:just )?(?:like|along with|together with|as with|as well as|as in) ",
    negates: same,
    needsName: true,
  },
  { lead: "(?:[,(] )?(?:unlike|in contrast (?:to|with)) ", negates: opposite, needsName: true },
  { lead: "(?:, |(?:, )?(?:but|though|and) )not ", negates: () => true, needsName: true },
].map(({ lead, tail, ...form }) => (
  { ...form, wanted: pattern(`(?<lead>${lead})${tail ? SUBJECT + tail : ABOUT}${END}`) }
));

export function echoesIn(sentence: Sentence): Echo[] {
  const words = new Words(sentence);
  const echoes: Echo[] = [];
  const taken = new Set<number>();
  for (const { wanted, negates, isClause = false, needsName } of FORMS) {
    for (const { first, last, groups } of words.find(wanted, words.whole)) {
      const start = first + groups.lead!.split(" ").length - 1;
      const about = { first: start, last: start + groups.about!.split(" ").length - 1 };
      const own = indexesOf({ first, last });
      if (own.some((i) => taken.has(i)) || hasTrigger(about, sentence)) continue;
      if (needsName && !hasName(about, sentence)) continue;
      for (const i of own) taken.add(i);
      // "South's revenue, like North's, rose."
      const isInside = !isClause && first > 0 &&
        /^[,)]$/.test(sentence.tokens[last + 1]?.word ?? "") &&
        !hasTrigger({ first: 0, last: first - 1 }, sentence);
      echoes.push({ first, last, about, negates, isClause, isInside });
    }
  }
  return echoes;
}

/** A name after "not" is no mention of its rows, and only its capital shows that it is one. */
function hasName(about: Stretch, sentence: Sentence): boolean {
  return namedIn(about, sentence).length > 0 ||
    sentence.tokens.slice(about.first, about.last + 1)
      .some(({ term, text }) => term.startsWith("!") && /^\p{Lu}/u.test(text));
}

export function namedIn(about: Stretch, sentence: Sentence): NameMention[] {
  return bestMentions(sentence).filter(({ first, strength }) =>
    strength >= CLEAR && within(first, about)
  );
}

/** The statement before it or, for one such as "unlike South" that has none, the one after it. */
export function repeatedBy(echo: Echo, statements: Statement[]): Statement | undefined {
  return statements.findLast(({ trigger }) => trigger.last < echo.first) ??
    (echo.isClause ? undefined : statements[0]);
}

const FILLER = /^(?:the|its|their|our|['’]s?|in|for|at|of|and|that|those)$/;

/** The subject of the repeated statement, with the echo's names in place of its own. Undefined if unclear. */
export function echoed(subject: Subject, echo: Echo): Subject | undefined {
  const { statement } = subject;
  const { sentence, test } = statement;
  const named = namedIn(echo.about, sentence);
  const telling = new Set(named.flatMap(({ tokens }) => tokens));
  const isPlain = indexesOf(echo.about).every((i) =>
    telling.has(i) || FILLER.test(sentence.tokens[i]!.word)
  );
  if (named.length === 0 || !isPlain || statement.quantifier) return;

  const other = test?.kind === "comparison" ? test.other : undefined;
  const dimensions = new Set(named.map(({ dimension }) => dimension));
  const replaced = subject.clues.filter(({ name, at }) =>
    dimensions.has(name.dimension) && !(other && within(at, other))
  );
  // Each takes the place of the one that it replaces, since a comparison's sides go by their places.
  const clues = named.flatMap(({ name, tokens, strength, dimension }) => {
    const at = replaced.find((clue) => clue.name.dimension === dimension)?.at ?? -1;
    return name ? { name, tokens, strength, at } : [];
  });
  const periods = named.flatMap(({ period, first: at, last }) =>
    period ? { period, at, last, isBase: false, isOwn: true } : []
  );
  const both = {
    first: Math.min(statement.first, echo.first),
    last: Math.max(statement.last, echo.last),
  };
  const read = new Set([
    ...statement.read.difference(telling),
    ...replaced.flatMap(({ tokens }) => tokens),
    ...indexesOf(both).filter((i) => !within(i, statement) && !telling.has(i)),
  ]);
  return {
    ...subject,
    statement: { ...statement, ...both, read, isNegated: echo.negates(statement.isNegated) },
    clues: [...subject.clues.filter((clue) => !replaced.includes(clue)), ...clues],
    periods: [
      ...subject.periods.filter(({ isBase }) => isBase || periods.length === 0),
      ...periods,
    ],
  };
}
