/** How well one row's figures and labels bear out that it is the total of some others. */

import { areInSeries, type Wording } from "./labels.ts";
import { type Entry, isSum, type Measure, stepOf, unitOf } from "./outline.ts";

export interface Evidence {
  /** How likely it is that the figures agree so well by accident. */
  chance: number;
  /** How many measures add up, could be averages of the rows, or are neither. */
  adding: number;
  averaging: number;
  differing: number;
  /** It has an id, a date or a label like those of the rows. */
  isLikeThem: boolean;
  /** The labels that all the rows have and it lacks, by index. */
  lacks: number[];
  /** It has a label that the rows do not share. */
  hasOwnLabel: boolean;
}

export interface Candidate {
  row: Entry;
  wording?: Wording;
  measures: readonly Measure[];
}

/** A labelled total may be this far out: its parts may be rounded to tens, or one suppressed. */
const LOOSE = 0.03;
/** Rounding explains no more of a total than this. */
const MOST_ROUNDING = 0.02;
const LABELS_COMPARED = 50;

/** Whether a measure of the row is `sum`, give or take the rounding of so many `rows`. */
export function addsUp(
  { row, wording, measures }: Candidate,
  { index, sum, rows }: { index: number; sum: number; rows: number },
): boolean {
  const size = Math.abs(row.figures[index]!);
  const gap = Math.abs(row.figures[index]! - sum);
  if (!(gap < size * LOOSE)) return false;
  if (wording) return true;
  const { step } = measures[index]!;
  const rounding = step * Math.min(rows / 2, Math.sqrt(rows)) + unitOf([size]) / 2;
  return gap <= Math.min(rounding, size * MOST_ROUNDING) + size * 1e-12;
}

/** Takes `parts` nearest first. */
export function weigh(candidate: Candidate, parts: readonly Entry[]): Evidence {
  return { ...weighFigures(candidate, parts), ...weighLabels(candidate.row, parts) };
}

function weighFigures(candidate: Candidate, parts: readonly Entry[]) {
  const counts = { adding: 0, averaging: 0, differing: 0 };
  const rows = parts.reduce((count, part) => count + part.rows, 0);
  // Columns in proportion, such as a price and its tax, agree by one and the same accident.
  const chances = new Map<string, number>();
  candidate.measures.forEach(({ unit }, index) => {
    const figure = candidate.row.figures[index]!;
    if (Number.isNaN(figure)) return;
    let [sum, size, least, most] = [0, 0, Infinity, -Infinity];
    for (const part of parts) {
      const value = part.figures[index]! || 0;
      sum += value;
      size += Math.abs(value);
      least = Math.min(least, value / part.rows);
      most = Math.max(most, value / part.rows);
    }
    const largest = Math.max(most, -least);
    const rest = Math.min(size - largest, Math.abs(figure));
    const gap = Math.abs(figure - sum);
    // Zeros, or one value among them, add up whatever the row is.
    if (rest < unit / 2 && gap < unit / 2) return;
    if (gap < rest / 2 && addsUp(candidate, { index, sum, rows })) {
      counts.adding++;
      const step = stepOf(parts.map(({ figures }) => figures[index]! || 0), unit);
      const chance = (2 * gap + step) / (2 * rest);
      const share = (largest / size).toFixed(3);
      chances.set(share, Math.min(chance, chances.get(share) ?? 1));
    } else if (figure >= least && figure <= most && (unit < 1 || least === most)) {
      counts.averaging++;
    } else counts.differing++;
  });
  return { ...counts, chance: chances.values().reduce((a, b) => a * b, 1) };
}

function weighLabels(row: Entry, parts: readonly Entry[]) {
  const nearest = parts.values().filter((part) => !isSum(part)).take(LABELS_COMPARED).toArray();
  const found = { isLikeThem: false, hasOwnLabel: false, lacks: [] as number[] };
  row.labels.forEach((label, index) => {
    const theirs = nearest.map(({ labels }) => labels[index]!);
    if (theirs.every((other) => other === label)) return;
    if (label === "") return void (theirs.includes("") || found.lacks.push(index));
    found.hasOwnLabel = true;
    const isOneOfSeveral = theirs.includes(label) && theirs.some((one) => one && one !== label);
    found.isLikeThem ||= isOneOfSeveral || theirs.some((other) => areInSeries(label, other));
  });
  return found;
}
