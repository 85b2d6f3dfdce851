/**
 * Turns a cited note into a template, which writes the same note for another period.
 *
 * Each cited number becomes a placeholder here. `periods.ts` counts the periods from one variable,
 * `ranks.ts` finds the names that follow from a rank, and `directions.ts` the words that may turn.
 * `steps.ts` makes sure that the figures move too. What cannot be filled in stays, and is listed.
 */

import { Decimal } from "../../../core/decimal.ts";
import { type Diagnostic, ProjectError } from "../../../core/diagnostic.ts";
import { allowsRelease } from "../../../core/outcome.ts";
import {
  type Edit,
  fillAt,
  overlap,
  type Span,
  unfilledOffset,
} from "../../../documents/document.ts";
import { readDocument } from "../../../documents/formats.ts";
import { headerScaleOf } from "../../../prose/headers.ts";
import { periodsIn, readPeriod } from "../../../prose/periods.ts";
import { writeLike } from "../../../prose/quantity.ts";
import {
  type Claim,
  type ClaimInput,
  claimSchema,
  parseClaims,
  type Selection,
  selectionsOf,
  variablesOf,
} from "../../claim.ts";
import type { Draft, Evidence } from "../../draft.ts";
import { judgeDraft, type Judgement } from "../../judge.ts";
import { isNumericClaim } from "../../measure.ts";
import type { Sentence } from "../../wording/sentences.ts";
import { LABEL_FORMATS } from "../format.ts";
import { liveFaults, textsOf } from "../live.ts";
import { directionWordsIn } from "./directions.ts";
import { type Kept, type LiveWords, type Note, readNote, type Use } from "../note.ts";
import { periodWords, relativeWhere, type Timeline, timelineOf } from "./periods.ts";
import { holdersIn, holderWords, rankedWhere } from "./ranks.ts";
import { type Steps, stepsNotFollowing } from "./steps.ts";

export interface Template {
  text: string;
  claims: ClaimInput[];
  timeline?: Timeline;
  /** How many places of the text are filled in. */
  live: Record<"numbers" | "periods" | "names" | "directions", number>;
  kept: Kept[];
}

interface Given extends Steps {
  evidence: Evidence;
  /** The draft's claims as they are written, in the same order. */
  written: ClaimInput[];
}

/** Throws a `ProjectError` if the note does not tie out, or its template would not be safe to use. */
export function templateOf(draft: Draft, given: Given): Template {
  const judged = judgeDraft(draft, given.evidence);
  requireNone(faultsOf(judged), {
    code: "note-not-tied-out",
    lead: "A template is made from a note that ties out",
    hint:
      'Fix that, or give the --var that the note was written for. "tieout cite" proposes claims.',
  });
  const used = new Set([
    ...draft.claims.flatMap(variablesOf),
    ...given.steps.values().flatMap(({ variables }) => variables),
    ...draft.document.placeholders.flatMap(({ kind, name }) => kind === "variable" ? name : []),
  ]);
  const timeline = timelineOf(readNote(draft, { ...given, judged }), { used });
  const vars = { ...given.evidence.vars, ...timeline && { [timeline.name]: timeline.value } };
  const evidence = { ...given.evidence, vars };
  const note = readNote(draft, { evidence, judged });
  const writer = new TemplateWriter(draft, note);

  const holders = holdersIn({ note, timeline });
  const live = (selection: Selection, sentence?: Sentence) => {
    const where = rankedWhere(selection, sentence && holders.get(sentence));
    return relativeWhere({ ...selection, where }, { note, timeline });
  };
  const directions = directionWordsIn(note, live);
  const turning = new Set(directions.flatMap(({ claim, use }) => claim && use ? use : []));
  const written = new Map(draft.claims.map((claim, i) => [claim, given.written[i]!]));
  const usesOf = Map.groupBy(note.uses, ({ claim }) => claim);
  for (const [claim, input] of written) {
    if (!usesOf.has(claim)) writer.keepClaim(input);
    for (const use of usesOf.get(claim) ?? []) {
      // A fall that may become a rise is a change.
      const kind = claim.kind === "pct_fall" && turning.has(use) && { kind: "pct_change" };
      const moved = withWhere(
        { ...input, ...kind } as ClaimInput,
        claim,
        (one) => live(one, use.sentence),
      );
      writer.addUse(use, { input, moved });
    }
  }
  for (const words of holderWords(holders, { note, timeline })) writer.addWords(words, "names");
  const periods = timeline && periodWords(note, timeline);
  for (const words of periods?.live ?? []) writer.addWords(words, "periods");
  for (const words of periods?.kept ?? []) writer.keepWords(words, words.reason);
  for (const { claim, ...words } of directions) {
    if (claim) writer.addWords({ ...words, claim, name: "direction" }, "directions");
    else writer.keepWords(words, "it stays as typed, and holds the note if the direction turns");
  }
  writer.keepStatements();

  const template = { ...writer.finish(), timeline };
  const { draft: made, blocks } = verified(template, { draft, evidence, note });
  const selections = [
    ...made.claims.flatMap(selectionsOf).map(({ selection }) => selection),
    ...blocks.map(({ step }) => ({ step, where: {} })),
  ];
  const stepsKept = timeline ? stepsNotFollowing(selections, { ...given, note, timeline }) : [];
  return { ...template, kept: [...stepsKept, ...template.kept] };
}

function withWhere(
  input: ClaimInput,
  claim: Claim,
  whereOf: (selection: Selection) => Selection["where"],
): ClaimInput {
  const copy = structuredClone(input);
  for (const { path, selection } of selectionsOf(claim)) {
    if (Object.keys(selection.where).length === 0) continue;
    const part = path.reduce<object>((part, key) => Reflect.get(part, key), copy);
    Object.assign(part, { where: whereOf(selection) });
  }
  return copy;
}

const UNBACKED = "no step gives it, so it stays as typed";

/** Collects the edits and the claims. The first edit of a place stands. */
class TemplateWriter {
  readonly #edits: Edit[] = [];
  readonly #claims: ClaimInput[] = [];
  readonly #kept: Kept[] = [];
  readonly #live = { numbers: 0, periods: 0, names: 0, directions: 0 };
  /** Ids, by the name that they were made from and what the claim says. */
  readonly #ids = new Map<string, string>();
  readonly #counts = new Map<string, number>();
  readonly #reserved: Set<string>;
  /** 1 for each character that belongs to a claim. */
  readonly #taken: Uint8Array;
  /** 1 where a name or a direction is filled in. */
  readonly #follows: Uint8Array;

  constructor(readonly draft: Draft, readonly note: Note) {
    this.#reserved = new Set(draft.claims.map(({ id }) => id));
    this.#taken = new Uint8Array(note.document.text.length);
    this.#follows = new Uint8Array(note.document.text.length);
    for (const { start, end } of note.document.fills) this.#taken.fill(1, start, end);
  }

  keepClaim(input: ClaimInput): void {
    this.#claims.push(input);
  }

  /** `moved` is the claim with its periods and ranks made relative. */
  addUse(use: Use, { input, moved }: { input: ClaimInput; moved: ClaimInput }): void {
    const { claim, mention, sentence: { passage } } = use;
    this.#taken.fill(1, mention.start, mention.end);
    const fill = fillAt(this.note.document, mention.start);
    const span = fill?.placeholder ?? this.#unfilled(mention);
    const canEdit = fill ? fill.placeholder.kind === "claim" : this.draft.document.canEdit(span);
    const { id: _id, text: _text, context: _context, ...bare } = moved;
    const live = canEdit ? this.#withFormat(bare, use) : undefined;
    const isLinked = passage.anchors.some((anchor) =>
      overlap(passage.excerpt(anchor).source, mention)
    );
    const keepsId = !this.#counts.has(claim.id) ||
      this.#ids.get(JSON.stringify([claim.id, live])) === claim.id;
    if (live && (keepsId || !isLinked || !this.#isPartOfLink(use))) {
      const id = this.#add(live, { name: claim.id, isOwn: true });
      this.#edits.push({ start: span.start, end: span.end, text: id, isPlaceholder: true });
      this.#live[isNumericClaim(claim) ? "numbers" : "names"]++;
      return;
    }
    // Its words stay, so what it cites must stay too if they name a period.
    const { id: _, context, ...typed } = periodsIn(mention.text).length > 0 ? input : moved;
    const canLink = canEdit && !isLinked && !fill;
    const kept = { ...typed, ...!canLink && context && { context } };
    const name = { name: claim.id, isOwn: true };
    const id = canLink || !this.#counts.has(claim.id) ? this.#add(kept, name) : claim.id;
    if (canLink) this.#edits.push({ ...span, text: mention.text, linkTo: id });
    const reason = selectionsOf(claim).length > 0
      ? "no format writes it so. It stays as typed, and holds the note once it is untrue"
      : UNBACKED;
    this.#kept.push({ line: mention.line, subject: `"${mention.text}"`, reason });
  }

  /** As the 8 of `[8 days](#C4)` is. Such a link names the claim's own id, and no copy's. */
  #isPartOfLink({ mention, sentence: { passage } }: Use): boolean {
    return !passage.anchors.some((anchor) => {
      const { source } = passage.excerpt(anchor);
      return source.start === mention.start && source.end === mention.end;
    });
  }

  /** The claim with the first format that gives back what the note has. */
  #withFormat(bare: LiveWords["claim"], use: Use): LiveWords["claim"] | undefined {
    const { claim, mention: { text }, numeral, sentence: { passage } } = use;
    if (claim.format !== undefined) return bare;
    if (!isNumericClaim(claim) && claim.kind !== "text" && claim.kind !== "var") return;
    const quantity = numeral?.quantity;
    // "583" does not show how to write a thousand.
    const isShort = quantity?.form === "digits" && quantity.unit === "" &&
      quantity.style.power === 0 && quantity.value.abs().lt(1000);
    const formats = !isNumericClaim(claim)
      ? readPeriod(text) || quantity ? [text, ...LABEL_FORMATS] : [...LABEL_FORMATS, text]
      : isShort
      ? [writeLike(quantity, new Decimal(quantity.value.isNegative() ? -1234 : 1234)), text]
      : [text];
    const power = quantity && headerScaleOf(quantity, passage)?.power;
    const scaled = power && (bare.kind === "value" || bare.kind === "formula")
      ? [{ ...bare, expr: `(${bare.expr}) / ${10 ** power}` }]
      : [];
    return [bare, ...scaled].flatMap((one) => formats.map((format) => ({ format, ...one })))
      .find((one) => this.#writes(one, text));
  }

  #writes(input: LiveWords["claim"], text: string): boolean {
    const { data } = claimSchema.safeParse({ ...input, id: "trial" });
    const place = this.note.document.placeOf(0);
    const written = data && textsOf({ ...data, text: "", place }, this.note.sources);
    return written?.text === text || written?.unsigned === text;
  }

  addWords(words: LiveWords, sort: keyof Template["live"]): void {
    const { sentence: { passage }, span, name, claim } = words;
    const { source, text } = passage.excerpt(span);
    if (this.#taken.subarray(source.start, source.end).includes(1)) return;
    const edit = this.#unfilled(source);
    const isFree = this.draft.document.canEdit(edit) && passage.kind !== "aside" &&
      !this.draft.document.isInLink(edit);
    if (!isFree) return this.keepWords(words, "it is in a link or in other markup");
    if (!this.#writes(claim, text)) return this.keepWords(words, "no format writes it so");
    this.#taken.fill(1, source.start, source.end);
    if (sort !== "periods") this.#follows.fill(1, source.start, source.end);
    this.#edits.push({ ...edit, text: this.#add(claim, { name }), isPlaceholder: true });
    this.#live[sort]++;
  }

  keepWords({ sentence, span }: Pick<LiveWords, "sentence" | "span">, reason: string): void {
    const { text, line, start, end } = sentence.passage.excerpt(span).source;
    if (this.#taken.subarray(start, end).includes(1)) return;
    this.#follows.fill(1, start, end);
    this.#kept.push({ line, subject: `"${text}"`, reason });
  }

  keepStatements(): void {
    for (const { text, line, start, end, verdict, cells } of this.note.statements) {
      if (
        verdict === "true" && (cells.length === 0 || this.#follows.subarray(start, end).includes(1))
      ) continue;
      const reason = verdict === "true"
        ? "it stays as typed, and holds the note once it is untrue"
        : "the rows do not settle it, so only a person can tell whether it still holds";
      this.#kept.push({ line, subject: `"${text}"`, reason });
    }
  }

  finish(): Omit<Template, "timeline"> {
    return {
      text: this.draft.document.edited(this.#edits).text,
      claims: this.#claims,
      live: this.#live,
      kept: this.#kept.sort((a, b) => a.line! - b.line!),
    };
  }

  /** Equal claims share an id. With `isOwn`, `name` is the id that the claim has in the note. */
  #add(claim: LiveWords["claim"], { name, isOwn }: { name: string; isOwn?: boolean }): string {
    return this.#ids.getOrInsertComputed(JSON.stringify([name, claim]), () => {
      const stem = isOwn ? name : name.replaceAll(/[^\p{L}\p{N}]+/gu, "-");
      let [id, count] = ["", this.#counts.get(stem) ?? 0];
      do id = ++count === 1 ? stem : `${stem}.${count}`; while (
        this.#reserved.has(id) && !(isOwn && count === 1)
      );
      this.#counts.set(stem, count);
      this.#reserved.add(id);
      this.#claims.push({ id, ...claim });
      return id;
    });
  }

  #unfilled({ start, end }: Span): Span {
    const from = unfilledOffset(this.note.document, start);
    return { start: from, end: from + end - start };
  }
}

type Fault = Pick<Diagnostic, "message" | "place">;

function faultsOf({ claims, uncited, statements = [], blocks, filled }: Judgement): Fault[] {
  const at = ({ start }: Span) => filled.document.placeOf(start);
  return [
    ...claims.filter((claim) => !allowsRelease(claim))
      .map(({ id, message, place }) => ({ message: `claim ${id}: ${message}`, place })),
    ...uncited.map((one) => ({ message: `${one.text} has no claim`, place: at(one) })),
    ...statements.filter(({ verdict }) => verdict === "false")
      .map((one) => ({ message: `"${one.text}" is false: ${one.message}`, place: at(one) })),
    ...blocks.filter(({ status }) => status !== "ok").map(({ message, place }) => ({
      message,
      place,
    })),
  ];
}

function requireNone(faults: Fault[], about: { code: string; lead: string; hint: string }): void {
  const { code, lead, hint } = about;
  if (faults.length === 0) return;
  throw new ProjectError(
    faults.map(({ message, place }) => ({ code, message: `${lead}, but ${message}`, place, hint })),
  );
}

/** Fills the template in for the note's own period, which must give the note. */
function verified(
  { text, claims }: Template,
  { draft, evidence, note }: { draft: Draft; evidence: Evidence; note: Note },
): { draft: Draft; blocks: Judgement["blocks"] } {
  const document = readDocument({ file: draft.document.file, text });
  const problems: Diagnostic[] = [];
  const declared = claims.map((value) => ({ value, placeOf: () => document.placeOf(0) }));
  const made = { ...draft, document, claims: parseClaims(declared, { ...evidence, problems }) };
  problems.push(...liveFaults(made, evidence.vars));
  const about = {
    code: "template-differs",
    lead: "The template must give back the note",
    hint: "Nothing was written. Reword that part of the note, or write its placeholder by hand.",
  };
  requireNone(problems, about);
  const judged = judgeDraft(made, evidence);
  const [before, after] = [note.document.runs, judged.filled.document.runs];
  const at = (before.length < after.length ? after : before)
    .findIndex((_, i) => before[i]?.text !== after[i]?.text);
  const place = note.document.placeOf(before[at]?.origins[0]?.start ?? 0);
  const differences = at < 0 ? [] : [{ message: `it writes "${after[at]?.text ?? ""}"`, place }];
  requireNone([...differences, ...faultsOf(judged)], about);
  return { draft: made, blocks: judged.blocks };
}
