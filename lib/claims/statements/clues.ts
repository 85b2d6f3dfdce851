/** What a statement is about: the names and periods in its words, its cited numbers and its headings. */

import type { LabelSettings } from "../../project/config.ts";
import type { Period } from "../../prose/periods.ts";
import { isContent, termOf, tokensOfName } from "../../prose/terms.ts";
import { type Cited, periodsOf } from "../wording/cited.ts";
import { outerCues, roleOf } from "../wording/context.ts";
import { bestMentions } from "../wording/clauses.ts";
import { lagIn } from "../wording/movement.ts";
import { CLEAR, type NameMention, type Stretch } from "../wording/sentences.ts";
import {
  isMeasure,
  isVague,
  type Name,
  settingsFor,
  type Vocabulary,
} from "../wording/vocabulary.ts";
import type { Clue } from "./facts.ts";
import type { Statement } from "./find.ts";

/** A cited number of the statement's sentence or, with an `at` below zero, an earlier one. */
export interface Citation {
  at: number;
  cited: Cited[];
}

export interface When {
  period: Period;
  /** Where it stands in the sentence, or -1. */
  at: number;
  last: number;
  /** "Since May", "from May". */
  isBase: boolean;
  /** It is in the clause's own words. */
  isOwn: boolean;
}

export interface Subject {
  statement: Statement;
  clues: Clue[];
  periods: When[];
  /** The period that the words around the clause are about. */
  around?: Period;
  /** The period of its nearest heading, table header or lead-in that has one. */
  heading?: Period;
  /** "Year on year". */
  lag?: { words: string; days: number[] };
  /** The steps that its sentence cites. */
  steps: Set<string>;
  settings?: LabelSettings;
  /** By dimension, how many names the clause says it of together, as in "North and South led". */
  together?: Map<string, number>;
}

/** A mention that is weaker than this is chance. */
const FAINT = 0.2;
/** The strength of a name that the clause takes from elsewhere. */
const BORROWED = 0.7;
const WHOLE = /^(?:total|overall|combined|altogether|company)$/;

export function within(at: number, { first, last }: Stretch): boolean {
  return at >= first && at <= last;
}

export function subjectOf(
  found: Statement,
  { vocabulary, citations, settings }: Pick<Subject, "settings"> & {
    vocabulary: Vocabulary;
    citations: Citation[];
  },
): Subject {
  const statement = { ...found, read: new Set([...found.read, ...membersIn(found)]) };
  const { sentence, read, test, quantifier } = statement;
  const { tokens } = sentence;
  const isOwn = ({ first }: NameMention) => within(first, statement);
  const best = bestMentions(sentence);
  const mentioned = sentence.mentions.filter(isOwn).flatMap((mention): Clue[] => {
    const { name, strength, first } = mention;
    const telling = mention.tokens.filter((i) => !read.has(i));
    const isVagueOnly = telling.every((i) =>
      isVague(tokens[i]!.term) || BOUNDS.has(tokens[i]!.term)
    ) && strength < 0.99;
    // "Under 20" does not name "20 to 29".
    const given = new Set(mention.tokens.map((i) => tokens[i]!.term));
    const lacksNumber = [...given].some(isNumber) &&
      name?.spellings.every(({ weights }) =>
        weights.keys().some((term) => isNumber(term) && !given.has(term))
      );
    if (!name || lacksNumber || strength < FAINT || telling.length === 0 || isVagueOnly) return [];
    return [{ name, tokens: telling, strength, at: first }];
  });

  // In "handguns were the most common type of firearm", the last words only say among what.
  const { trigger } = statement;
  const ranked = new Set(
    mentioned.filter(({ at, strength }) =>
      test?.kind === "rank" && at < trigger.first && strength > 0.99
    )
      .map(({ name }) => name.dimension),
  );
  // Words that are the whole of one name are not part of another.
  const spent = new Set(mentioned.flatMap(({ strength, tokens }) => strength > 0.99 ? tokens : []));
  const isScope = ({ at, name, strength }: Clue) =>
    at >= trigger.first && ranked.has(name.dimension) && strength <= 0.99;
  const clues = mentioned.filter((clue) =>
    !isScope(clue) && (clue.strength > 0.99 || !clue.tokens.every((i) => spent.has(i)))
  );

  // Each side of a comparison may take a name from a number of its own.
  const other = test?.kind === "comparison" ? test.other : undefined;
  const sideOf = (at: number) => other !== undefined && within(at, other);
  const isOfWhole = tokens.slice(statement.first, statement.last + 1)
    .some(({ word }) => WHOLE.test(word));
  const quantified = quantifier && tokens[quantifier.noun]!.term;
  const borrow = (names: Name[], at: number) => {
    const taken = new Set(
      clues.filter((clue) => clue.strength >= CLEAR && sideOf(clue.at) === sideOf(at))
        .map(({ name }) => name.dimension),
    );
    for (const name of new Set(names)) {
      const isOpen = !isMeasure(name) &&
        (isOfWhole || nounsOf(name.dimension, settings).includes(quantified ?? ""));
      if (taken.has(name.dimension) || isOpen && !within(at, statement)) continue;
      if (sideOf(at) && clues.some((clue) => clue.name === name)) continue;
      clues.push({ name, tokens: [-1 - clues.length], strength: BORROWED, at });
    }
  };
  const namesOf = (mentions: NameMention[]) =>
    mentions.flatMap(({ name, strength }) => name && strength >= CLEAR ? name : []);
  const measuresOf = ({ cited }: Citation) =>
    cited.flatMap(({ fields }) => fields.length === 1 ? fields[0]!.name : []);
  const labelsOf = ({ cited }: Citation) =>
    (cited[0]?.rows[0]?.labels ?? []).filter((name) => name !== undefined).filter((name) =>
      cited.every(({ rows, keys }) =>
        keys.includes(name.dimension) && rows.every(({ labels }) => labels.includes(name))
      )
    );

  const inClause = citations.filter(({ at }) => within(at, statement));
  const inSentence = citations.filter(({ at }) => at >= 0 && !within(at, statement))
    .sort((a, b) => Math.abs(a.at - statement.first) - Math.abs(b.at - statement.first));
  const earlier = citations.filter(({ at }) => at < 0);
  const before = best.filter((mention) =>
    mention.first < statement.first && roleOf(mention, tokens) === "subject"
  ).slice(-MOST_BORROWED).reverse();
  const outer = outerCues(sentence, { vocabulary, before: statement.trigger.first })
    .filter(({ role }) => role === "subject");
  for (const one of inClause) borrow([...measuresOf(one), ...labelsOf(one)], one.at);
  for (const mention of before) borrow(namesOf([mention]), -1);
  for (const one of inSentence) {
    borrow([...measuresOf(one), ...one.at < statement.first ? labelsOf(one) : []], -1);
  }
  for (const alike of Map.groupBy(outer, ({ distance }) => distance).values()) {
    borrow(namesOf(alike), -1);
  }
  for (const one of earlier) borrow(measuresOf(one), -1);

  const periods = best.filter(isOwn).flatMap((mention): When[] => {
    const { period, first: at, last } = mention;
    const lead = tokens.slice(Math.max(0, at - 2), at).map(({ word }) => word).join(" ");
    const isBase = sideOf(at) ||
      /\b(?:from|since|between|on|against|vs|versus|compared \w+)$/.test(lead) &&
        !(period?.day && lead.endsWith("on"));
    return period ? [{ period, at, last, isBase, isOwn: true }] : [];
  });
  const periodOf = ({ cited }: Citation) => {
    const [only, second] = cited.length > 0 ? periodsOf(cited.at(-1)!) : [];
    return second ? undefined : only;
  };
  for (const one of inClause) {
    const period = periodOf(one);
    const isBase = sideOf(one.at) || tokens[one.at - 1]?.word === "from";
    if (period && !periods.some((own) => own.isBase === isBase)) {
      periods.push({ period, at: one.at, last: one.at, isBase, isOwn: false });
    }
  }
  // A day in a heading is as likely the note's own date.
  const heading = outer.map(({ period }) => period).find((period) => period && !period.day);
  const around = [
    ...before.map(({ period }) => period),
    ...inSentence.map(periodOf),
    ...earlier.map(periodOf),
    heading,
  ].find(Boolean);
  const text = sentence.passage.text.slice(
    tokens[statement.first]!.start,
    tokens[statement.last]!.end,
  );
  const steps = [...inClause, ...inSentence].flatMap(({ cited }) =>
    cited.map(({ table }) => table.step.step)
  );
  return {
    statement,
    clues,
    periods,
    around,
    heading,
    lag: lagIn(text),
    steps: new Set(steps),
    settings,
  };
}

/**
 * In "North customers had a higher rate than South customers", the tokens of "customers". They say
 * who is compared, and not by what, though a column has that name.
 */
function membersIn(statement: Statement): number[] {
  const { sentence, test } = statement;
  const other = test?.kind === "comparison" ? test.other : undefined;
  if (!other) return [];
  const clear = bestMentions(sentence).filter(({ name, strength, first }) =>
    name && strength >= CLEAR && within(first, statement)
  );
  const measures = clear.filter(({ name }) => isMeasure(name!));
  const labelEnds = new Set(clear.flatMap(({ name, last }) => isMeasure(name!) ? [] : last));
  const nouns = measures.filter(({ first, last }) => first === last && labelEnds.has(first - 1));
  const theirs = nouns.find(({ first }) => within(first, other));
  const termAt = ({ first }: Stretch) => sentence.tokens[first]!.term;
  const ours = theirs &&
    nouns.find((one) => one.first < other.first && termAt(one) === termAt(theirs));
  const namesMeasure = ours &&
    measures.some(({ first }) => first > ours.last && first < other.first);
  return namesMeasure ? [ours.first, theirs.first] : [];
}

const MOST_BORROWED = 12;
const BOUNDS = new Set(["over", "under"].map(termOf));
const isNumber = (term: string) => /^\d{1,3}$/.test(term);
/** After "than", these stand for everything else of the subject's kind. */
export const THE_REST = /^(?:others?|counterparts?|rest|elsewhere|any|every|not|non|without|n't)$/;

/** The terms by which words speak of a label column's values as a kind: "region", for "all regions". */
export function nounsOf(column: string, settings: LabelSettings | undefined): string[] {
  return [column, ...settingsFor(settings, column).names ?? []].flatMap(termsOfName)
    .filter((term) => !/^(?:id|name|code|kei|\d+)$/.test(term));
}

export function termsOfName(name: string): string[] {
  return tokensOfName(name).filter(isContent).map(({ term }) => term);
}
