/** Finds a true number that is said of the wrong row, which no claim's verdict would notice. */

import { writeLabel } from "../../claims/live/format.ts";
import { termsIn } from "../prompt_text.ts";
import type { Cell, CitableResult } from "./cells.ts";
import type { Composed } from "./compose.ts";

type Citation = Composed["citations"][number];

/** A word of a sentence, or the citation that replaces it. */
type Piece = string | Citation;

export function misplacedCells({ text, citations }: Composed, results: CitableResult[]): string[] {
  const byPlaceholder = new Map(citations.map((one) => [`{{${one.claim.id}}}`, one]));
  return text.split(/(?<=[.!?])\s|\n/).flatMap((sentence) => {
    const pieces = sentence.split(/(\{\{C\d+\}\}| )/).map((one) => byPlaceholder.get(one) ?? one);
    return results.flatMap(({ shown }) => [...borrowed(pieces, shown), ...swapped(pieces, shown)]);
  });
}

/** The sentence names one row and gives none of its figures, but gives one of a row unnamed. */
function borrowed(pieces: Piece[], rows: Cell[][]): string[] {
  const cited = pieces.filter((piece) => typeof piece !== "string").flatMap(({ cells }) => cells);
  const named = rows.filter((row) => isNamed(row, pieces));
  const meant = named.find((row) => !row.some((cell) => isFigure(cell) && cited.includes(cell)));
  const unnamed = rows.filter((row) => !named.includes(row)).flat();
  return figuresIn(pieces).flatMap(({ written, cell }) => {
    const right = meant?.find(({ name }) => name === cell.name);
    return right && unnamed.includes(cell)
      ? `${written} is from another row than the one its sentence names, which has {{${right.id}}}. Name its row, or cite that cell.`
      : [];
  });
}

/** The sentence names rows in one order, and gives their figures of one column in another. */
function swapped(pieces: Piece[], rows: Cell[][]): string[] {
  const figures = figuresIn(pieces).flatMap(({ written, cell }) => {
    const row = rows.find((row) => row.includes(cell));
    if (!row || !isNamed(row, pieces)) return [];
    const namedAt = pieces.findIndex((_, last) => isNamed(row, pieces.slice(0, last + 1)));
    return { written, cell, namedAt };
  }).filter(({ cell }, i, all) => all.findIndex((one) => one.cell === cell) === i);
  return figures.flatMap(({ written, cell, namedAt }, i) => {
    const later = figures.slice(i + 1)
      .find((other) => other.cell.name === cell.name && other.namedAt < namedAt);
    return later
      ? `${written} and ${later.written} are in another order than their rows are named. Put each beside its own row.`
      : [];
  });
}

/** The figures that are cited by themselves, in reading order. */
function figuresIn(pieces: Piece[]): { written: string; cell: Cell }[] {
  return pieces.filter((piece) => typeof piece !== "string")
    .flatMap(({ claim, written, cells: [cell] }) =>
      claim.kind === "value" && !claim.agg && cell && isFigure(cell) ? { written, cell } : []
    );
}

function isFigure(cell: Cell): boolean {
  return cell.isNumber && !isKey(cell);
}

/** A year or an hour can name a row, as a label does. */
function isKey({ reference, name }: Cell): boolean {
  return Object.hasOwn(reference.where, name);
}

function isNamed(row: Cell[], pieces: Piece[]): boolean {
  const words = pieces.map((piece) =>
    typeof piece === "string"
      ? piece
      : ` ${piece.cells.filter((cell) => !isFigure(cell)).map(({ value }) => value).join(" ")} `
  ).join("");
  const key = row.filter(isKey);
  return key.length > 0 && key.every((label) => mentions(words, label));
}

function mentions(words: string, { value }: Cell): boolean {
  const isMonth = /^\d{4}-\d\d(?:-01)?$/.test(String(value));
  const names = { [String(value)]: "", ...isMonth && { [writeLabel(value, "MMMM")]: "" } };
  return Object.keys(termsIn(words, names)).length > 0;
}
