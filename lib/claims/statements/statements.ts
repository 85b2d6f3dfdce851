/**
 * Judges a draft's statements: its findings that have no number of their own, such as "South's
 * revenue rose". Each is true, false or unresolved.
 *
 * `find.ts` reads what a clause asserts, `clues.ts` what it is about, and `parts.ts` splits its lists.
 * `resolve.ts` looks that up in each step's `facts.ts`, with `over_time.ts`, `comparisons.ts` and
 * `ranks.ts`, and `coverage.ts` lets a verdict stand only if the rows account for the words.
 * `totals.ts` adds up typed tables, and `pinned.ts` judges the claim that ties a statement to its rows
 * by hand.
 */

import type { StatementResult } from "../../core/result.ts";
import { overlap, type Span } from "../../documents/document.ts";
import { directionOf, levelDirectionOf, type Order } from "../../prose/context/direction.ts";
import { isIn } from "../../prose/periods.ts";
import { type Excerpt, inReadingOrder, type Numeral, type Passage } from "../../prose/scan.ts";
import type { Occurrence } from "../bind.ts";
import { type Claim, LITERAL } from "../claim.ts";
import type { Sources } from "../compare.ts";
import { isNumericClaim } from "../measure.ts";
import { ifAnswered } from "../unanswered.ts";
import { type Cited, citedBy } from "../wording/cited.ts";
import { CLEAR, type Sentence, sentencesOf } from "../wording/sentences.ts";
import { isMeasure, periodOfCell } from "../wording/vocabulary.ts";
import { type Citation, nounsOf, type Subject, subjectOf, within } from "./clues.ts";
import { indexesOf, spanOf, type Statement, statementsIn } from "./find.ts";
import { type Resolution, resolve } from "./resolve.ts";
import { totalsIn } from "./totals.ts";

interface Given {
  sources: Sources;
  /** Each claim, with the places where the draft has it. */
  claims: { claim: Claim; bound: Occurrence[] }[];
  /** Each "fell from A to B". */
  orders: Order[];
}

interface Judged {
  statements: StatementResult[];
  /** Those that were checked as part of a statement, as in "three months in a row". */
  numerals: Set<Excerpt>;
}

const HINTS = {
  false:
    'Reword it. If it is misread, link its words to a claim of the kind "comparison", or to #literal.',
  unresolved:
    'Name what it is about as the rows do, or link its words to a claim of the kind "comparison". Otherwise a person signs for it.',
};

export function judgeStatements(passages: Passage[], { sources, claims, orders }: Given): Judged {
  const { vocabulary, labels: settings } = sources;
  const cited = new Map<Numeral, Cited[]>();
  const answered = new Map<Passage, Span[]>();
  for (const { claim, bound } of claims) {
    const cells = isNumericClaim(claim) && ifAnswered(() => citedBy(claim, sources));
    // It fills in one word, and the names around that must still be those of its rows.
    if (claim.kind === "direction") continue;
    for (const occurrence of bound) {
      if (cells) { for (const numeral of occurrence.numerals) cited.set(numeral, cells); }
      else answered.getOrInsert(occurrence.passage, []).push(occurrence);
    }
  }
  const ordered = new Map(orders.map(({ from, direction }) => [from, direction.word]));
  const nouns = new Set(
    vocabulary.tables.values().flatMap(({ labels }) => labels)
      .flatMap(({ column }) => nounsOf(column, settings)),
  );

  const judged: Judged = { statements: [], numerals: new Set() };
  for (const passage of passages.filter(isProse)) {
    const marked = [
      ...answered.get(passage) ?? [],
      ...passage.anchors.filter(({ name }) => name === LITERAL),
    ];
    let earlier: Citation[] = [];
    for (const sentence of sentencesOf(passage, vocabulary)) {
      const own = sentence.numbers.flatMap(({ numeral, first: at }) =>
        cited.has(numeral) ? { at, cited: cited.get(numeral)! } : []
      );
      for (const statement of statementsIn(sentence)) {
        const trigger = spanOf(statement.trigger, sentence);
        if (marked.some((span) => overlap(span, trigger))) continue;
        if (belongsToNumber(statement, { ordered, citations: own })) continue;
        const subject = subjectOf(statement, {
          vocabulary,
          citations: [...own, ...earlier],
          settings,
        });
        if (!isAboutRows(subject, { nouns, sources })) continue;

        const { verdict, message, cells } = mayRankChange(subject, own)
          ? RANKS_CHANGE
          : resolve(subject, vocabulary);
        const counts = sentence.numbers.filter(({ first }) => statement.read.has(first));
        if (verdict === "unresolved" && counts.some(({ numeral }) => cited.has(numeral))) continue;
        if (verdict !== "unresolved") {
          for (const { numeral } of counts) judged.numerals.add(numeral);
        }
        const isQuantified = statement.kind !== "streak" && statement.quantifier &&
          (nouns.has(nounOf(statement)) ||
            statement.quantifier.means === "only" && statement.kind === "direction");
        judged.statements.push({
          ...passage.excerpt(clauseOf(statement)).source,
          kind: isQuantified ? "all_or_none" : statement.kind,
          verdict,
          message,
          ...verdict !== "true" && { hint: HINTS[verdict] },
          cells,
        });
      }
      if (own.length > 0) earlier = [{ ...own.at(-1)!, at: -1 }];
    }
  }
  const overlaps = (total: Numeral) =>
    cited.get(total)?.some(({ table }) =>
      /\bcount\s*\(\s*distinct\b/i.test(table.step.sql ?? "")
    ) ?? false;
  judged.statements = [...judged.statements, ...totalsIn(passages, { overlaps })].sort(
    inReadingOrder,
  );
  return judged;
}

const RANKS_CHANGE: Resolution = {
  verdict: "unresolved",
  message: "the words do not say whether a level or the cited change is ranked",
  cells: [],
};

/** "Highest: March, +9%" names no measure, and its number is a change. */
function mayRankChange({ statement, clues }: Subject, citations: Citation[]): boolean {
  const { test, trigger, sentence: { tokens } } = statement;
  return test?.kind === "rank" && !test.ofChange && tokens[trigger.last + 1]?.kind !== "word" &&
    citations.some(({ cited }) => cited.some(({ end }) => end)) &&
    !clues.some(({ name, tokens, strength }) =>
      isMeasure(name) && tokens[0]! >= 0 && strength >= CLEAR
    );
}

/** A header such as "Highest price" names its column, and states nothing. */
function isProse({ kind, cell }: Passage): boolean {
  return kind !== "comment" && kind !== "code" && kind !== "label" && cell?.row !== 0;
}

/** Without the punctuation and the "and" at its ends. */
function clauseOf(statement: Statement): Span {
  const { sentence } = statement;
  const inner = indexesOf(statement).filter((i) =>
    !/^(?:[.,;:!]|and)$/.test(sentence.tokens[i]!.word)
  );
  return spanOf({ first: inner[0]!, last: inner.at(-1)! }, sentence);
}

function nounOf({ quantifier, sentence }: Statement): string {
  return quantifier ? sentence.tokens[quantifier.noun]!.term.replace(/^!/, "") : "";
}

/** "Fell 5%", "rose to 7", "exceeded 9" and "the highest, 9" of a maximum are for their claims to check. */
function belongsToNumber(
  statement: Statement,
  { ordered, citations }: { ordered: Map<Numeral, string>; citations: Citation[] },
): boolean {
  const { sentence, trigger, test, kind, quantifier, read } = statement;
  const { passage, tokens } = sentence;
  const numbers = sentence.numbers.filter(({ first }) =>
    within(first, statement) && !read.has(first) && !isInName(first, sentence)
  );
  const aggregates = citations.filter(({ at }) => within(at, statement))
    .flatMap(({ cited }) => cited.map(({ agg }) => agg));
  if (kind === "all_or_none") {
    const isTogether = quantifier!.means === "all" && tokens[trigger.first]!.word === "all" ||
      quantifier!.means === "both" && aggregates.includes("sum");
    return numbers.length > 0 &&
      (isTogether || aggregates.includes("min") || aggregates.includes("max"));
  }
  if (kind === "rank") {
    return test?.kind === "rank" && test.place === 1 && !test.ofChange && !statement.isNegated &&
      aggregates.includes(test.sense === "up" ? "max" : "min");
  }
  if (kind === "record" || kind === "streak") return false;
  const words = indexesOf(trigger).map((i) => tokens[i]!.word);
  const isNext = (first: number) =>
    first > trigger.last &&
    tokens.slice(trigger.last + 1, first).every(({ word }) => BEFORE_NUMBER.test(word));
  return numbers.some(({ numeral, first }) =>
    isNext(first) ||
    [
      directionOf(passage, numeral)?.word,
      levelDirectionOf(passage, numeral)?.word,
      ordered.get(numeral),
    ]
      .some((word) => word && words.includes(word))
  );
}

const BEFORE_NUMBER =
  /^(?:by|to|from|at|above|below|past|about|around|nearly|almost|just|over|the|an?|\S+ly)$/;

function isInName(at: number, { mentions }: Sentence): boolean {
  return mentions.some(({ tokens, strength, period }) =>
    strength >= CLEAR && (period || tokens.length > 1) && tokens.includes(at)
  );
}

/** Whether it names anything that the rows have. Words about something else are not tieout's to judge. */
function isAboutRows(
  { statement, clues, periods }: Subject,
  { nouns, sources }: { nouns: Set<string>; sources: Sources },
): boolean {
  const { sentence: { tokens }, kind, first, trigger, quantifier } = statement;
  if (kind === "all_or_none") {
    const opens = tokens.slice(first, trigger.first).every(({ kind }) => kind !== "word");
    const isNamed = clues.some(({ at, strength }) => at === quantifier!.noun && strength >= CLEAR);
    const isOnly = quantifier!.means === "only";
    // "All regions" alone is a label or a title.
    const goesOn = statement.sentence.passage.kind === "paragraph" &&
      tokens.slice(quantifier!.noun + 1, statement.last + 1).some(({ kind }) => kind === "word");
    return goesOn && (nouns.has(nounOf(statement)) ? opens || isOnly : opens && isOnly && isNamed);
  }
  const words = tokens.slice(first, statement.last + 1);
  // "It rose" and "…but fell in May" take their subject from elsewhere.
  const hasNoSubject = tokens.slice(first, trigger.first).every(({ kind }) => kind !== "word");
  const isHeld = ({ period }: Subject["periods"][number]) =>
    sources.vocabulary.tables.values().some(({ rows, fields }) =>
      rows.some((row) =>
        [undefined, ...fields.filter((field) => field.period)].some((field) => {
          const held = periodOfCell(row, field);
          return held && isIn(held, period);
        })
      )
    );
  // "May was the busiest month" is a finding, even if no step has the months.
  const ranksPeriods = kind === "rank" && periods.some(({ isOwn }) => isOwn) &&
    /^(?:day|week|month|quarter|year)s?$/.test(tokens[trigger.last + 1]?.word ?? "");
  return ranksPeriods ||
    clues.some(({ strength, at }) => strength >= CLEAR && (at >= 0 || hasNoSubject)) ||
    clues.filter(({ at }) => at >= 0).length > 1 &&
      clues.some(({ strength, at }) => at >= 0 && strength >= CLEAR / 2) ||
    words.some(({ term }) => nouns.has(term.replace(/^!/, ""))) || periods.some(isHeld);
}
