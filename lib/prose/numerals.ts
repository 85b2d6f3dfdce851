/**
 * Finds the numerals in plain text. A numeral takes in everything that could change its meaning,
 * whether or not it can be read, so that `$1.2M` is never taken for 1.2.
 */

import { type DraftHints, findNotQuantities } from "./not_quantities.ts";
import { type Run, type Span, spanOf } from "../documents/document.ts";
import { findNumberWords, quantityAt } from "./spans.ts";
import { type Quantity, readQuantity } from "./quantity.ts";

interface Finding extends Span {
  /** Why it is not a quantity, if it is set aside. */
  setAside?: string;
}

/** Every numeral of a run in order, those that are not quantities with the reason. */
export function findNumerals(
  run: Run,
  { locale, ...hints }: DraftHints & { locale?: string } = {},
): Finding[] {
  const numerals = numeralsInDigits(run.text, { locale });
  if (run.kind === "code") return numerals.map((span) => ({ ...span, setAside: "code" }));

  const aside = setAsideAmong(numerals, { run, hints });
  const inAside = offsetsIn(aside);
  const inDigits = numerals.filter(({ start }) => !inAside.has(start));
  const taken = offsetsIn([...aside, ...inDigits]);
  const inWords = findNumberWords(run.text)
    .filter((span) => offsetsIn([span]).isDisjointFrom(taken));
  return [...inDigits, ...inWords, ...aside].sort((a, b) => a.start - b.start);
}

/** The offsets at which a cut would split one of the spans. */
export function interiorOf(spans: readonly Span[]): Set<number> {
  return offsetsIn(spans.map(({ start, end }) => ({ start: start + 1, end })));
}

function offsetsIn(spans: readonly Span[]): Set<number> {
  const offsets = new Set<number>();
  for (const { start, end } of spans) {
    for (let offset = start; offset < end; offset++) offsets.add(offset);
  }
  return offsets;
}

/** "May 25%" holds no date, nor does "May [25](#C1)": its author says that it is a number. */
function setAsideAmong(
  numerals: readonly Span[],
  { run, hints }: { run: Run; hints: DraftHints },
): Finding[] {
  const inNumeral = interiorOf(numerals);
  const linkEdges = new Set(run.anchors.flatMap(({ start, end }) => [start, end]));
  const aside: Finding[] = [];
  for (const { reason, ...span } of findNotQuantities(run, hints)) {
    if (span.start < (aside.at(-1)?.end ?? 0)) continue;
    if (inNumeral.has(span.start) || inNumeral.has(span.end)) continue;
    const isPhrase = /^(?:date|reference|pattern)/.test(reason);
    if (isPhrase && !interiorOf([span]).isDisjointFrom(linkEdges)) continue;
    aside.push({ ...span, setAside: reason });
  }
  return aside;
}

/** Numerals that overlap are one, which may then have no reading. */
function numeralsInDigits(text: string, options: { locale?: string }): Span[] {
  const numerals: Span[] = [];
  for (const digit of text.matchAll(/\p{N}/gu)) {
    const last = numerals.at(-1);
    if (last && digit.index < last.end) continue;
    const { start, end } = quantityAt(text, digit.index, options) ?? spanOf(digit);
    if (last && start < last.end) last.end = end;
    else numerals.push({ start, end });
  }
  return numerals;
}

// The first end of a range, which leaves its scale and unit to the second: "10 to 12 percent".

interface End extends Span {
  text: string;
  quantity?: Quantity;
}

const JOINER = /^(?:\s?[-–—‐‑]\s?|-?\s(?:to|or|through)\s|-to-)$/i;
const BETWEEN = /\bbetween\s(?:(?:about|around|roughly|approximately)\s)?$/i;

/** What follows the last digit, or the words of scale and unit that end a number in words. */
const SUFFIX =
  /(?<=\d)\D+$|(?:\s(?:hundred|thousand|[mb]illion|trillion|per\s?cent|percentage\spoints?))+$/i;

/**
 * What `first` says if it opens a range that `second` closes, in `text`. A far larger first end
 * keeps its own scale: "from 900 to 1.2 million" starts at 900.
 */
export function readFirstEnd(
  [first, second]: [End, End],
  { text, locale }: { text: string; locale?: string },
): Quantity | undefined {
  if (!first.quantity || !second.quantity || SUFFIX.test(first.text)) return;
  const between = text.slice(first.end, second.start);
  const isRange = JOINER.test(between) ||
    (/^\sand\s$/i.test(between) &&
      BETWEEN.test(text.slice(Math.max(0, first.start - 30), first.start)));
  const suffix = SUFFIX.exec(second.text)?.[0];
  if (!isRange || suffix === undefined || !["digits", "words"].includes(first.quantity.form)) {
    return;
  }
  if (second.quantity.unit !== "" && /\p{Sc}/u.test(first.text)) return;

  const shared = readQuantity(first.text + suffix, { locale });
  if (!shared) return;
  const size = shared.value.abs();
  const isAlike = size.lte(second.quantity.value.abs().times(10)) ||
    (shared.unit !== "" && size.lte(100));
  return isAlike ? shared : undefined;
}
