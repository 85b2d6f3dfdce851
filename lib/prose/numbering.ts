/** Finds numbering that is typed as text: of sections, of items and of a table's rows. */

import { type Cell, type Run, type Span, spanOf } from "../documents/document.ts";

/** How much of a run's start is read, in characters. */
const REACH = 80;

/** The numbers that a draft's headings and paragraphs open with. */
export function openingsIn(runs: readonly Run[]): Set<string> {
  return new Set(runs.flatMap((run) => openingOf(run)?.[0].replace(/\.0$/, "") ?? []));
}

/** A number that may be that of a section, or of an item typed as text: "Trend 2: …". */
function openingOf({ kind, text }: Run): RegExpExecArray | null {
  const named = /(?<=^[^\p{L}\p{N}]{0,8}\p{Lu}\p{L}+\s#?)\d\d?(?=\s?[:–—-]\s\p{L})/u
    .exec(text.slice(0, REACH));
  if (named && kind !== "cell") return named;
  if (kind === "heading") {
    return /(?<=^[^\p{L}\p{N}]{0,8})\d\d?(?:\.\d\d?)*(?=[.)]\s?\p{L}|\s(?:[-–:|]\s)?\p{Lu})/u.exec(
      text.slice(0, REACH),
    );
  }
  return kind === "paragraph"
    ? /(?<=^[^\p{L}\p{N}]{0,4})\d\d?(?=[.)]\s?\p{Lu})/u.exec(text.slice(0, REACH))
    : null;
}

/** Whether the draft has the number before it, the one after it, or the one that it is part of. */
function isInSequence(number: string, openings: ReadonlySet<string>): boolean {
  const parts = number.replace(/\.0$/, "").split(".").map(Number);
  const [above, last] = [parts.slice(0, -1), parts.at(-1)!];
  const neighbours = [[...above, last - 1], [...above, last + 1], ...last === 1 ? [above] : []];
  return neighbours.some((one) => openings.has(one.join(".")));
}

/** Under "#" or "No.", the rows count up from 1. A rank is a finding. */
function isRowNumber({ table, row }: Cell): boolean {
  return /^(?:#|No\.?|S[lr]?\.? ?No\.?|S\/N|Step|Phase)?$/i.test(table[0]?.[0]?.text ?? "") &&
    new RegExp(`^${row}(?:\\.?$|\\.\\s)`).test(table[row]?.[0]?.text ?? "") &&
    /^2(?:\.?$|\.\s)/.test(table[2]?.[0]?.text ?? "");
}

/** Numbering that is typed as text: "2. Method" in a heading, "1) this; 2) that". */
export function listMarkers(run: Run, openings: ReadonlySet<string>): Span[] {
  const { text, kind, cell } = run;
  if (cell?.column === 0 && isRowNumber(cell)) return Array.from(text.matchAll(/^\d+/g), spanOf);
  const printed = printedRowNumbers(text);
  if (printed.length > 0) return printed;
  const inline = Array.from(text.matchAll(
    /(?<=(?:^|\n|[:;,.]\s|\b(?:and|or)\s)\(?)\d\d?(?=\)\s\p{L})|(?<=^|\n)\d\d?(?=\.\s?\p{Lu})/gu,
  ));
  if (inline.length > 1 && inline.every(([n], index) => Number(n) === index + 1)) {
    return inline.map(spanOf);
  }
  const opening = openingOf(run);
  // "3 Key findings" counts them, whatever the other headings do.
  const mayCount = opening && /^\d+\s\p{L}/u.test(text.slice(opening.index));
  if (opening && !mayCount && isInSequence(opening[0], openings)) return [spanOf(opening)];
  const marked = kind === "heading"
    ? /(?<=^[^\p{L}\p{N}]{0,8})\d\d?(?:\.\d\d?)*(?=[.)](?:\s|\p{Lu})|\uFE0F?\u20E3)/gu
    : /(?<=^\()\d\d?(?=\)\s\p{Lu})|(?<=^[^\p{L}\p{N}]{0,8})\d(?=\uFE0F?\u20E3)/gu;
  return Array.from(text.matchAll(marked), spanOf);
}

/** R numbers the rows of a tibble from 1, under the line of its columns' types. */
function printedRowNumbers(text: string): Span[] {
  const numbers: Span[] = [];
  let next: number | undefined;
  for (const { 0: line, index } of text.matchAll(/[^\n]+/g)) {
    const [written, number] = /^(?:#[#>])? *(\d+)(?= +\S)/.exec(line) ?? [];
    if (written && number && Number(number) === next) {
      numbers.push({ start: index + written.length - number.length, end: index + written.length });
      next++;
    } else next = /^(?:#[#>])? *<(?:dbl|int|chr|fct|ord|lgl|date|dttm)>/.test(line) ? 1 : undefined;
  }
  return numbers;
}
