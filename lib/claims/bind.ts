/** Decides which claim answers for each occurrence in a draft. */

import { interiorOf } from "../prose/numerals.ts";
import type { Anchor, Span } from "../documents/document.ts";
import { type Excerpt, inReadingOrder, type Numeral, type Passage } from "../prose/scan.ts";
import { type Claim, LITERAL } from "./claim.ts";
import { isNumericClaim } from "./measure.ts";

/** A stretch of the draft that a claim answers for. */
export interface Occurrence extends Excerpt {
  passage: Passage;
  /** Those that start within it. */
  numerals: Numeral[];
}

interface Binding {
  /** By claim id, in reading order. One bound by name may differ from the claim's text. */
  occurrences: Map<string, Occurrence[]>;
  literals: Excerpt[];
  uncited: Excerpt[];
}

/** A passage while it is being bound. */
interface PassageState {
  passage: Passage;
  numeralAt: Map<number, Numeral>;
  /** The offsets that lie within a numeral, a date or an identifier. */
  inside: Set<number>;
  /** 1 for each character that belongs to a link or a claim. */
  taken: Uint8Array;
}

/**
 * Links bind first, by name. The remaining claims take one occurrence each, in reading order. What
 * a reader cannot see, in a comment, is no occurrence.
 */
export function bind(passages: Passage[], claims: readonly Claim[]): Binding {
  const binding: Binding = { occurrences: new Map(), literals: [], uncited: [] };
  const states = passages.map((passage) => ({
    passage,
    numeralAt: new Map(passage.numerals.map((numeral) => [numeral.start, numeral])),
    inside: interiorOf([...passage.numerals, ...passage.setAside]),
    taken: new Uint8Array(passage.text.length),
  }));
  const byId = new Map(claims.map((claim) => [claim.id, claim]));
  const headings = new Set(
    passages.filter((one) => one.kind === "heading").map(({ text }) => slug(text)),
  );
  for (const state of states) bindLinks(state, { byId, headings, binding });

  // Reversed, so that each text's next claim is the last of its list.
  const waiting = phrasesOf(claims.filter(({ id }) => !binding.occurrences.has(id)).reverse());
  for (const state of states) {
    bindTexts(state, { waiting, binding });
    for (const numeral of state.passage.numerals) {
      if (!state.taken[numeral.start]) binding.uncited.push(numeral);
    }
  }
  for (const found of [binding.literals, binding.uncited]) {
    found.sort((a, b) => inReadingOrder(a.source, b.source));
  }
  return binding;
}

export function sameText(a: string, b: string): boolean {
  return normalized(a) === normalized(b);
}

function bindLinks(
  state: PassageState,
  { byId, headings, binding }: {
    byId: Map<string, Claim>;
    headings: Set<string>;
    binding: Binding;
  },
): void {
  for (const anchor of state.passage.anchors) {
    const claim = byId.get(anchor.name);
    if (!claim && anchor.name !== LITERAL && headings.has(slug(anchor.name))) continue;
    const linked = state.passage.excerpt(widened(anchor, state.inside));
    state.taken.fill(1, linked.start, linked.end);

    const numerals = numeralsIn(linked, state);
    const parts = numerals.length > 0 ? numerals : [linked];
    if (claim && !linked.hidden) {
      // In `[8 days](#C4)` the claim answers for the 8; a label must be the whole link.
      const isWhole = claim.kind === "text" || sameText(linked.text, claim.text);
      const bound = binding.occurrences.getOrInsert(claim.id, []);
      bound.push(...(isWhole ? [linked] : parts).map((part) => occurrenceAt(part, state)));
    } else if (anchor.name === LITERAL) binding.literals.push(linked);
    else binding.uncited.push(...parts);
  }
}

function bindTexts(
  state: PassageState,
  { waiting, binding }: { waiting: Phrases<Claim>; binding: Binding },
): void {
  const { passage, inside, taken } = state;
  const setAside = new Set(passage.setAside.map(({ start }) => start));
  for (const { start, end, items } of matchesIn(passage.text, waiting)) {
    const claim = items.at(-1);
    if (!claim || inside.has(start) || inside.has(end)) continue;
    if (taken.subarray(start, end).includes(1)) continue;
    if (setAside.has(start) && isNumericClaim(claim)) continue;
    const occurrence = occurrenceAt({ start, end }, state);
    if (occurrence.hidden) continue;
    items.pop();
    taken.fill(1, start, end);
    binding.occurrences.set(claim.id, [occurrence]);
  }
}

/** A link around part of a numeral links all of it: `-[5](#C1)k` says -5k. */
function widened({ start, end }: Anchor, inside: Set<number>): Span {
  while (inside.has(start)) start--;
  while (inside.has(end)) end++;
  return { start, end };
}

function occurrenceAt(span: Span, state: PassageState): Occurrence {
  const { passage } = state;
  return { ...passage.excerpt(span), passage, numerals: numeralsIn(span, state) };
}

function numeralsIn({ start, end }: Span, { numeralAt }: PassageState): Numeral[] {
  const offsets = Array.from({ length: end - start }, (_, index) => start + index);
  return offsets.flatMap((offset) => numeralAt.get(offset) ?? []);
}

/** Renderers differ in what they keep of a heading's spaces and punctuation. */
function slug(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

// Finds many claims' texts in a passage in one pass.

/** A tree of texts, a token to each level, with the items whose text ends at this one. */
interface Phrases<T> {
  items: T[];
  next: Map<string, Phrases<T>>;
}

const TOKEN = /[\p{L}\p{M}]+|\p{N}+|\s+|[^]/gu;

/** Text as it is compared: neither how it wraps nor which minus it uses makes a difference. */
export function normalized(text: string): string {
  return text.normalize().replace(/\s+/g, " ").replace(/[−–]/g, "-").replaceAll("’", "'");
}

function phrasesOf<T extends { text: string }>(items: readonly T[]): Phrases<T> {
  const root: Phrases<T> = { items: [], next: new Map() };
  for (const item of items) {
    let level = root;
    for (const { key } of tokensOf(item.text)) {
      level = level.next.getOrInsertComputed(key, () => ({ items: [], next: new Map() }));
    }
    level.items.push(item);
  }
  return root;
}

/** Each whole-word match in reading order, the longest first of those that start together. */
function* matchesIn<T>(text: string, phrases: Phrases<T>): Generator<Span & { items: T[] }> {
  const tokens = tokensOf(text);
  for (const [first, { start }] of tokens.entries()) {
    const matches = [];
    let level: Phrases<T> | undefined = phrases;
    for (let i = first, token = tokens[i]; level && token; token = tokens[++i]) {
      level = level.next.get(token.key);
      if (level?.items.length) matches.push({ start, end: token.end, items: level.items });
    }
    yield* matches.reverse();
  }
}

function tokensOf(text: string): (Span & { key: string })[] {
  return Array.from(text.matchAll(TOKEN), ({ 0: token, index }) => ({
    key: normalized(token),
    start: index,
    end: index + token.length,
  }));
}
