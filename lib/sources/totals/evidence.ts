/** Weighs how strongly one row's figures and labels suggest that it is the total of some others. */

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
  totalLabel?: TotalLabel;
  measures: readonly Measure[];
}

/** A labelled total may be this far out: its parts may be rounded to tens, or one suppressed. */
const LOOSE = 0.03;
/** Rounding explains no more of a total than this. */
const MOST_ROUNDING = 0.02;
const LABELS_COMPARED = 50;

/** Whether a measure of the row is `sum`, give or take the rounding of so many `rows`. */
export function addsUp(
  { row, totalLabel, measures }: Candidate,
  { index, sum, rows }: { index: number; sum: number; rows: number },
): boolean {
  const size = Math.abs(row.figures[index]!);
  const gap = Math.abs(row.figures[index]! - sum);
  if (!(gap < size * LOOSE)) return false;
  if (totalLabel) return true;
  const { step } = measures[index]!;
  const rounding = step * Math.min(rows / 2, Math.sqrt(rows)) + unitOf([size]) / 2;
  return gap <= Math.min(rounding, size * MOST_ROUNDING) + size * 1e-12;
}

/** Takes `parts` nearest first. */
export function evidenceFor(candidate: Candidate, parts: readonly Entry[]): Evidence {
  return { ...weighFigures(candidate, parts), ...weighLabels(candidate.row, parts) };
}

function weighFigures(candidate: Candidate, parts: readonly Entry[]) {
  const counts = { adding: 0, averaging: 0, differing: 0 };
  const rows = parts.reduce((count, part) => count + part.rows, 0);
  // Columns in proportion, such as a price and its tax, agree by one and the same coincidence.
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

/** `word`: the label is a word for "total". `phrase`: it starts or ends with one, or is like "All". */
export type TotalLabel = "word" | "phrase";

const WORDS = [
  "(?:grand |running |sub[- ]?|sous[- ]|del)?tota(?:l|ls|le|les|li|lt|al|is|ux)",
  "total (?:general|geral|général)|totale (?:generale|complessivo)|eindtotaal|totalsumma",
  "sum|sums|suma|summa|soma|somme|somma|delsumma|(?:gesamt|zwischen|end)?summe",
  "gesamt|gesamtergebnis|insgesamt|zusammen|i ?alt|yhteensä|välisumma|samtals|kokku|kopā|iš viso",
  "razem|ogółem|łącznie|celkem|součet|spolu|skupaj|ukupno|összesen|(?:genel |ara )?toplam",
  "итого|итог|всего|общий итог|разом|всього|усього|общо|укупно|σύνολο",
  "jumlah|kabuuan|jumla|tổng|tổng cộng|รวม|รวมทั้งหมด|कुल|योग|মোট",
  'المجموع|الإجمالي|مجموع|جمع|جمع کل|סה["״]כ|סך הכל',
  "[合总總総小共][计計]|計|[합총소]계",
].join("|");
const LOOSE_WORDS =
  "all|overall|combined|ytd|alle|ergebnis|tous|toutes|ensemble|todos|todas|tutti|" +
  "(?:gesamt|totaa?l)\\p{L}+";
const MARKS = String.raw`[\s*_=:：.\-–—]*`;

const WORD = new RegExp(String.raw`^${MARKS}(?:${WORDS})\s*(?:\(.*\))?${MARKS}$`, "u");
const PHRASE = new RegExp(
  String.raw`^${MARKS}(?:${WORDS}|${LOOSE_WORDS})(?![\p{L}\d'’-])` +
    String
      .raw`|(?:(?<!\p{L})(?:${WORDS}|ergebnis)|[合总總総小][计計]|集計|汇总)\s*(?:\(.*\))?${MARKS}$`,
  "u",
);

/** Takes a label in lower case. */
export function totalLabelOf(label: string): TotalLabel | undefined {
  if (/[^\d\s:./-]/.test(label) && PHRASE.test(label)) return WORD.test(label) ? "word" : "phrase";
}

const PERIOD =
  /\b(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|^\p{Ll}$|\d+/gu;

/** Whether two labels count through one series, as ids, dates, months and letters do. */
export function areInSeries(a: string, b: string): boolean {
  return a !== b && a.replace(PERIOD, "0") === b.replace(PERIOD, "0");
}
