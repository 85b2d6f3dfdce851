/** A judged note by sentence, for what rewrites it: `refresh.ts` and `template/`. */

import { findNamed } from "../../core/names.ts";
import { partitionPoint } from "../../core/partition_point.ts";
import type { ClaimResult, Mention, StatementResult } from "../../core/result.ts";
import { type Document, overlap, type Span } from "../../documents/document.ts";
import { GRAINS, type Period } from "../../prose/periods.ts";
import { type Numeral, scanDocument } from "../../prose/scan.ts";
import {
  type Claim,
  type ClaimInput,
  isRanked,
  isShifted,
  isVariable,
  type Selection,
} from "../claim.ts";
import { type Sources, sourcesOf } from "../compare.ts";
import type { Draft, Evidence } from "../draft.ts";
import type { Judgement } from "../judge.ts";
import { periodsHeld } from "../rows.ts";
import { ifAnswered } from "../unanswered.ts";
import { type Sentence, sentencesOf } from "../wording/sentences.ts";

export interface Note {
  /** With any placeholders that it has already filled in. Every offset counts in this one. */
  document: Document;
  sources: Sources;
  claims: Claim[];
  /** Those that a reader sees as prose, in reading order. */
  sentences: Sentence[];
  uses: Use[];
  usesIn(sentence: Sentence): Use[];
  sentenceAt(span: Span): Sentence;
  /** The statement that the rows bear out, among those that cover these words of a sentence. */
  trueStatement(sentence: Sentence, words: Span): StatementResult | undefined;
  statements: StatementResult[];
}

/** One place where the note has a claim's text. */
export interface Use {
  claim: Claim;
  result: ClaimResult;
  mention: Mention;
  sentence: Sentence;
  numeral?: Numeral;
}

type Unnamed<One> = One extends unknown ? Omit<One, "id"> : never;

/** Words that a new claim can fill in. Its id is made from `name`. */
export interface LiveWords {
  sentence: Sentence;
  /** In the sentence's passage. */
  span: Span;
  name: string;
  claim: Unnamed<ClaimInput>;
}

/** Something that the template has as the note had it. */
export interface Kept {
  /** In the note. Absent for what is said of a step. */
  line?: number;
  subject: string;
  reason: string;
}

export function readNote(draft: Draft, given: { evidence: Evidence; judged: Judgement }): Note {
  const { filled: { document }, claims: results, statements = [] } = given.judged;
  const sources = sourcesOf(draft, given.evidence);
  const { passages } = scanDocument(document, { locale: draft.locale });
  const startOf = ({ passage, start }: Sentence) => passage.origins[start]?.start ?? 0;
  const all = passages.filter(({ kind, text }) => kind !== "comment" && text !== "")
    .flatMap((passage) => sentencesOf(passage, sources.vocabulary))
    .filter(({ tokens }) => tokens.length > 0).sort((a, b) => startOf(a) - startOf(b));
  const sentenceAt = ({ start }: Span) =>
    all[partitionPoint(all, (one) => startOf(one) <= start) - 1]!;
  const numerals = new Map(
    passages.flatMap(({ numerals }) => numerals).map((one) => [one.source.start, one]),
  );
  const byId = new Map(draft.claims.map((claim) => [claim.id, claim]));
  const uses = results.flatMap((result) =>
    result.occurrences.map((mention) => ({
      claim: byId.get(result.id)!,
      result,
      mention,
      sentence: sentenceAt(mention),
      numeral: numerals.get(mention.start),
    }))
  );
  const usesIn = Map.groupBy(uses, ({ sentence }) => sentence);
  const proven = Map.groupBy(statements.filter(({ verdict }) => verdict === "true"), sentenceAt);
  return {
    document,
    sources,
    claims: draft.claims,
    sentences: all.filter(({ passage: { kind } }) => kind !== "code" && kind !== "label"),
    uses,
    sentenceAt,
    usesIn: (sentence) => usesIn.get(sentence) ?? [],
    trueStatement: (sentence, words) =>
      proven.get(sentence)?.find((one) => overlap(one, sentence.passage.excerpt(words).source)),
    statements,
  };
}

/** By column: the period that each condition of a selection picks, with the parts that the others add. */
export function periodKeys({ step: id, where }: Selection, { sources }: Note): Map<string, Period> {
  const table = sources.vocabulary.tables.get(id);
  const held = Object.entries(where).flatMap(([key, wanted]) => {
    const column = table && findNamed(table.step.columns, key);
    if (!column || isRanked(wanted) || (isVariable(wanted) && isShifted(wanted))) return [];
    const at = ifAnswered(() => sources.pick({ step: id, where: { [key]: wanted } }).indexes[0]);
    const period = at === undefined ? undefined : periodsHeld(table.step, column)[at];
    return period ? { key, period } : [];
  });
  const [first] = ifAnswered(() => sources.pick({ step: id, where }).indexes) ?? [];
  const year = table?.rows[first ?? -1]?.period?.year;
  return new Map(held.map(({ key, period }) => {
    const apart = held.filter((other) =>
      GRAINS.every((part) => !period[part] || !other.period[part])
    );
    return [key, Object.assign(year ? { year } : {}, ...apart.map((one) => one.period), period)];
  }));
}
