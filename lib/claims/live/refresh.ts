/** Works out new texts for the numbers of a draft that have gone stale. */

import type { ClaimResult } from "../../core/result.ts";
import { type Span, unfilledOffset } from "../../documents/document.ts";
import { matchPart, matchYear, type Period, readPeriod, startOf } from "../../prose/periods.ts";
import { type Claim, isVariable, selectionsOf, variablesOf } from "../claim.ts";
import type { Draft, Evidence } from "../draft.ts";
import { judgeDraft } from "../judge.ts";
import { ifAnswered } from "../unanswered.ts";
import { citedBy, periodsOf } from "../wording/cited.ts";
import { roleOf } from "../wording/context.ts";
import { bestMentions } from "../wording/clauses.ts";
import { type Sentence, spanOf } from "../wording/sentences.ts";
import { type Note, periodKeys, readNote, type Use } from "./note.ts";

interface Refresh {
  text: string;
  changes: Change[];
  /** Stale claims in a sentence whose direction has changed. A person has to reword those. */
  left: string[];
  outdated?: Outdated;
}

/** Words that were true of the old figures, and the stale claims that are left alone for that. */
export interface Outdated {
  words: string;
  line: number;
  ids: string[];
}

export interface Change {
  id: string;
  from: string;
  to: string;
}

type Edit = Change & { spans: Span[] };

export function refreshDraft(draft: Draft, evidence: Evidence): Refresh {
  const { made, ...unmade } = editsFor(draft, evidence);
  return {
    text: apply(made, draft).document.text,
    changes: made.map(({ id, from, to }) => ({ id, from, to })),
    ...unmade,
  };
}

/** The changes of `refreshDraft`, each with a function that gives the draft with it alone. */
export function correctionsOf(draft: Draft, evidence: Evidence): (Change & { text(): string })[] {
  return editsFor(draft, evidence).made
    .map((edit) => ({ ...edit, text: () => apply([edit], draft).document.text }));
}

function editsFor(
  draft: Draft,
  evidence: Evidence,
): Pick<Refresh, "left" | "outdated"> & { made: Edit[] } {
  const before = judgeDraft(draft, evidence);
  const spans = new Map(before.claims.map(({ id, occurrences }) => [
    id,
    occurrences.map(({ start, end }) => ({
      start: unfilledOffset(before.filled.document, start),
      end: unfilledOffset(before.filled.document, end),
    })),
  ]));
  const literal = new Set(
    draft.claims.filter(({ format, kind }) => !format && kind !== "quote").map(({ id }) => id),
  );
  const edits = before.claims.flatMap(({ id, text: from, correction: to }): Edit[] =>
    to !== undefined && literal.has(id) ? [{ id, from, to, spans: spans.get(id) ?? [] }] : []
  ).filter(({ spans }) => spans.every(draft.document.canEdit));

  const stale = before.claims.filter(({ verdict }) => verdict === "mismatch");
  const note = readNote(draft, { evidence, judged: before });
  const period = stale.length > 0 ? periodLeftBehind(note) : undefined;
  if (period) {
    return {
      made: [],
      left: [],
      outdated: { ...period, ids: stale.map(({ id }) => id) },
    };
  }

  // "Fell from 256 to 171" is true to itself, so a change of direction may show only once the new numbers are in.
  const updated = apply(edits, draft);
  const after = readNote(updated, { evidence, judged: judgeDraft(updated, evidence) });
  const misnamed = [note, after].flatMap(amongOutdatedNames);
  const turned = new Set([note, after].flatMap(inTurnedSentences));
  const isMisnamed = new Set(misnamed.flatMap(({ ids }) => ids));
  const staleIn = (some: Set<string>) => stale.map(({ id }) => id).filter((id) => some.has(id));
  const ids = staleIn(isMisnamed);
  return {
    made: edits.filter(({ id }) => !turned.has(id) && !isMisnamed.has(id)),
    left: staleIn(turned.difference(isMisnamed)),
    ...ids.length > 0 && { outdated: { ...misnamed[0]!, ids } },
  };
}

/** The claims of each sentence whose direction is no longer true. A table's row is one sentence. */
function inTurnedSentences({ uses, statements, sentenceAt }: Note): string[] {
  const partOf = (sentence: Sentence) => {
    const { cell } = sentence.passage;
    return cell ? cell.table[cell.row] : sentence;
  };
  const turned = new Set([
    ...uses.filter(({ result }) => hasTurned(result)).map(({ sentence }) => sentence),
    ...statements.filter(({ kind, verdict }) => kind === "direction" && verdict === "false")
      .map(sentenceAt),
  ].map(partOf));
  return uses.filter(({ sentence }) => turned.has(partOf(sentence))).map(({ claim }) => claim.id);
}

/** Each paragraph with a name or a rank that is no longer true. Its other sentences may rest on that. */
function amongOutdatedNames({ uses, statements, sentenceAt }: Note): Outdated[] {
  const untrue = [
    ...statements.filter(({ kind, verdict }) =>
      verdict === "false" && kind !== "direction" && kind !== "total"
    ).map(sentenceAt),
    ...uses.filter(({ result }) => isContradicted(result, "label")).map(({ sentence }) => sentence),
  ];
  const byPassage = Map.groupBy(uses, ({ sentence }) => sentence.passage);
  return Array.from(Map.groupBy(untrue, ({ passage }) => passage), ([passage, [first]]) => {
    const { text: words, line } = passage.excerpt(first!).source;
    return { words, line, ids: byPassage.get(passage)?.map(({ claim }) => claim.id) ?? [] };
  });
}

/**
 * The words that give the note a period which its claims have moved on from. Then none of its numbers
 * can be replaced, since a sentence that names no period is still read as being about that one.
 */
function periodLeftBehind(note: Note): Omit<Outdated, "ids"> | undefined {
  const moving = note.uses.flatMap((use) => {
    const period = use.result.verdict === "mismatch" && movingPeriodOf(use.claim, note);
    return period ? { ...use, period } : [];
  });
  const isChecked = ({ result }: Use) =>
    result.wording?.some(({ aspect, outcome }) => aspect === "period" && outcome === "checked");
  const unsure = moving.find(({ result }) => isContradicted(result, "period")) ??
    moving.find((use) => !isChecked(use));
  if (!unsure) return;
  const named = note.sentences.filter((sentence) => !note.usesIn(sentence).some(isChecked))
    .flatMap((sentence) =>
      bestMentions(sentence).flatMap((mention) => {
        const isSubject = mention.period && roleOf(mention, sentence.tokens) === "subject";
        if (!isSubject) return [];
        const matches = [matchYear, matchPart].map((match) =>
          match(mention.period!, unsure.period)
        );
        const isOther = matches.includes("other");
        // The same year says nothing of the month.
        return isOther || matches[1] === "same" ? { sentence, mention, isOther } : [];
      })
    );
  if (!named[0]?.isOther && !isContradicted(unsure.result, "period")) return;
  const { sentence, mention } = named.find(({ isOther }) => isOther) ?? {};
  const { text: words, line } = sentence && mention
    ? sentence.passage.excerpt(spanOf(mention, sentence)).source
    : unsure.sentence.passage.excerpt(unsure.sentence).source;
  return { words, line };
}

/** The latest period that a claim is about, unless its own conditions fix that. */
function movingPeriodOf(claim: Claim, note: Note): Period | undefined {
  const { sources } = note;
  const isFixed = selectionsOf(claim).some(({ selection }) =>
    periodKeys(selection, note).keys().some((key) => !isVariable(selection.where[key]!))
  );
  if (isFixed && variablesOf(claim).length === 0) return;
  const cited = ifAnswered(() => citedBy(claim, sources)) ?? [];
  const held = cited.map(periodsOf).flatMap((periods) => periods.length === 1 ? periods : []);
  const given = [
    ...variablesOf(claim).map((name) => sources.vars[name]),
    ...cited.flatMap(({ table }) => Object.values(table.step.params)),
  ];
  // A variable may also reach the rows through Jinja, or through a model.
  const periods = [held, given, Object.values(sources.vars)].map((some) =>
    some.flatMap((one) => typeof one === "object" ? one ?? [] : readPeriod(String(one)) ?? [])
  ).find((some) => some.length > 0);
  return periods?.toSorted((a, b) => startOf(a) - startOf(b)).at(-1);
}

function isContradicted({ wording = [] }: ClaimResult, wanted: "label" | "period"): boolean {
  return wording.some(({ aspect, outcome }) => aspect === wanted && outcome === "contradicted");
}

function hasTurned({ direction }: ClaimResult): boolean {
  return direction === "contradicted";
}

function apply(edits: Edit[], draft: Draft): Draft {
  const texts = new Map(edits.map(({ id, to }) => [id, to]));
  const replacements = edits.flatMap(({ to, spans }) =>
    spans.map((span) => ({ ...span, text: to }))
  )
    // An empty span is a placeholder, which takes the claim's new text by itself.
    .filter(({ start, end }) => end > start);
  const claims = draft.claims.map((claim) => ({
    ...claim,
    text: claim.text && (texts.get(claim.id) ?? claim.text),
  }));
  return { ...draft, document: draft.document.edited(replacements), claims };
}
