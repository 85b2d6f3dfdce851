/** Works out new texts for the numbers of a draft that have gone stale. */

import { partitionPoint } from "../../core/partition_point.ts";
import type { ClaimResult } from "../../core/result.ts";
import { type Document, type Span, unfilledOffset } from "../../documents/document.ts";
import type { Draft, Evidence } from "../draft.ts";
import { judgeDraft } from "../judge.ts";

interface Refresh {
  text: string;
  changes: Change[];
  /** Stale claims in a sentence whose direction has changed. A person has to reword those. */
  left: string[];
}

export interface Change {
  id: string;
  from: string;
  to: string;
}

type Edit = Change & { spans: Span[] };

export function refreshDraft(draft: Draft, evidence: Evidence): Refresh {
  const { made, left } = editsFor(draft, evidence);
  return {
    text: apply(made, draft).document.text,
    changes: made.map(({ id, from, to }) => ({ id, from, to })),
    left,
  };
}

/** The changes of `refreshDraft`, each with a function that gives the draft with it alone. */
export function correctionsOf(draft: Draft, evidence: Evidence): (Change & { text(): string })[] {
  return editsFor(draft, evidence).made
    .map((edit) => ({ ...edit, text: () => apply([edit], draft).document.text }));
}

function editsFor(draft: Draft, evidence: Evidence): { made: Edit[]; left: string[] } {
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

  // "Fell from 256 to 171" is true to itself, so a change of direction may show only once the new numbers are in.
  const after = judgeDraft(apply(edits, draft), evidence);
  const sentenceAt = sentenceFinder(draft.document);
  const sentencesOf = ({ id }: { id: string }) =>
    (spans.get(id) ?? []).map(({ start }) => sentenceAt(start));
  const turned = new Set(
    [...before.claims, ...after.claims].filter(hasTurned).flatMap(sentencesOf),
  );
  const isLeft = (claim: { id: string }) =>
    sentencesOf(claim).some((sentence) => turned.has(sentence));

  const left = before.claims.filter((claim) => claim.verdict === "mismatch" && isLeft(claim));
  return { made: edits.filter((edit) => !isLeft(edit)), left: left.map(({ id }) => id) };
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

/** Gives the number of the sentence, or the table's row, that an offset is in. */
function sentenceFinder({ runs }: Document): (offset: number) => number {
  const segmenter = new Intl.Segmenter("en", { granularity: "sentence" });
  const starts = runs.flatMap(({ text, origins, cell }) => {
    if (cell) return cell.table[cell.row]?.find((one) => one.text)?.origins[0]?.start ?? [];
    const sentences = segmenter.segment(text.replaceAll(/[\r\n]/g, " "));
    return Array.from(sentences, ({ index }) => origins[index]?.start ?? 0);
  }).sort((a, b) => a - b);
  return (offset) => partitionPoint(starts, (start) => start <= offset);
}
