/**
 * Finds the rows of an outline that are totals of others. Each row is compared with the runs of rows
 * just above and below it, and with all the rest. Totals that are found count in no further sum, so
 * a grand total is found once its subtotals are.
 */

import {
  addsUp,
  areInSeries,
  type Candidate,
  type Evidence,
  evidenceFor,
  type TotalLabel,
  totalLabelOf,
} from "./evidence.ts";
import { type Entry, isSum, type Measure } from "./outline.ts";

/** Why a row is taken for a total. */
export type Reason = "formula" | "label" | "figures";

/** A row that adds up is a total if the chance of a coincidence is at most this, given its other signs. */
const MOST_CHANCE = {
  word: 2,
  phrase: 0.5,
  unlabelled: 0.5,
  /** It is the first or the last row, and the sum of all the others. */
  grand: 1 / 20,
  /** Such rows divide the whole table into groups. The chance is of all of them at once. */
  groups: 1 / 100,
  other: 1 / 1000,
};
/** What a label counts as in a row that has an id or a date like the others. */
const WEAKER = { word: "phrase", phrase: "other" } as const;
/** How much likelier a coincidence is for each measure that does not add up. */
const PENALTY = { averaging: 2, differing: 10, most: 100 };
/** How many rows back a run may start, unless it starts at the table's edge or at a total. */
const LONGEST_RUN = 30;
/** A sum of fewer rows, in one measure alone, is outweighed by any measure that differs. */
const MANY_PARTS = 4;
/** The least chance that a row which is data is as large as all the others together. */
const RAREST = 1 / 30;
const MOST_ROUNDS = 3;

interface Options {
  measures: readonly Measure[];
  /** The lines that the file itself marks as totals. */
  stated?: ReadonlySet<number>;
  /** The user says that there are totals, so a label or a sum alone is enough. */
  isExpected?: boolean;
}

/** The rows that a candidate is compared with. */
interface Run {
  /** Nearest first. */
  parts: Entry[];
  /** `whole`: all other rows. `group`: all since the edge, a heading or a total. `any`: neither. */
  reach: "whole" | "group" | "any";
}

export function findTotals(entries: readonly Entry[], options: Options): Map<Entry, Reason> {
  return new Search(entries, options).run();
}

/**
 * The first or last row, if each of its figures is the sum of all the others'. Where
 * `findTotals` has passed it, its figures are too round to tell it from data, as in 100, 200, 300.
 */
export function findPossibleTotal(
  entries: readonly Entry[],
  { measures }: Options,
): Entry | undefined {
  const rows = entries.filter(hasFigures);
  if (rows.length < 3) return;
  return [rows.at(-1)!, rows[0]!].find((row) => {
    if (isSum(row)) return false;
    const found = evidenceFor({ row, measures }, rows.filter((other) => other !== row));
    return found.hasOwnLabel && !found.isLikeThem && found.adding > 0 &&
      found.averaging + found.differing === 0;
  });
}

class Search {
  readonly #entries: readonly Entry[];
  readonly #options: Options;
  readonly #found = new Map<Entry, Reason>();
  readonly #totalLabels = new Map<Entry, TotalLabel>();
  /** How many rows lack each label. */
  readonly #blanks: number[] = [];

  constructor(entries: readonly Entry[], options: Options) {
    this.#entries = entries;
    this.#options = options;
    for (const entry of entries) {
      const totalLabels = entry.labels.map(totalLabelOf);
      const totalLabel = totalLabels.includes("word") ? "word" : totalLabels.find(Boolean);
      if (totalLabel) this.#totalLabels.set(entry, totalLabel);
      if (options.stated?.has(entry.line)) this.#found.set(entry, "formula");
      entry.labels.forEach((label, i) => this.#blanks[i] = (this.#blanks[i] ?? 0) + Number(!label));
    }
  }

  run(): Map<Entry, Reason> {
    const orders = [this.#entries, this.#entries.toReversed()];
    for (const order of orders) this.#findGroups(order, MOST_CHANCE.groups);
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const before = this.#found.size;
      for (const order of orders) this.#scanRuns(order);
      this.#findAmongAll();
      if (this.#found.size === before) break;
      this.#learnLabels();
    }
    this.#findByLabelAlone();
    this.#findLoneFigure();
    if (this.#options.isExpected) {
      for (const row of this.#totalLabels.keys()) {
        if (hasFigures(row) && this.#isOnlyNamed(row)) this.#found.set(row, "label");
      }
      for (const order of orders) if (this.#found.size === 0) this.#findGroups(order, Infinity);
    }
    return this.#found;
  }

  /** Compares each row with the runs that end just before it. */
  #scanRuns(order: readonly Entry[]): void {
    const last = order.findLast(hasFigures);
    const stack = new Stack(this.#options.measures);
    for (const row of order) {
      const isTotal = this.#found.has(row) ||
        this.#mayBeTotal(row, stack.top()) && this.#endsRun(row, { stack, isLast: row === last });
      if (isTotal && !this.#found.has(row)) this.#found.set(row, "figures");
      if (isTotal || !hasFigures(row)) stack.startGroup();
      else stack.push(row);
    }
  }

  #endsRun(row: Entry, { stack, isLast }: { stack: Stack; isLast: boolean }): boolean {
    const candidate = this.#candidate(row);
    const group = stack.groupStart();
    if (stack.size - group === 1 && this.#repeatsOnlyPart(row, stack.top()!)) return true;
    return stack.starts().some((start) => {
      if (!stack.addsUpFrom(start, candidate)) return false;
      const reach = start === 0 && isLast ? "whole" : [0, group].includes(start) ? "group" : "any";
      return this.#isTotal(candidate, { parts: stack.from(start), reach });
    });
  }

  /** A quick test that spares most rows of ordinary data, which have an id or a date. */
  #mayBeTotal(row: Entry, neighbour: Entry | undefined): boolean {
    if (!neighbour || isSum(row) || !hasFigures(row)) return false;
    return this.#totalLabels.has(row) ||
      !neighbour.labels.some((label, i) => areInSeries(label, row.labels[i]!));
  }

  /** The subtotal of a group of one row, in a table that has other totals. */
  #repeatsOnlyPart(row: Entry, part: Entry): boolean {
    if (this.#found.size === 0 || this.#totalLabels.has(part)) return false;
    if (!row.figures.every((figure, i) => (figure || 0) === (part.figures[i] || 0))) return false;
    return this.#totalLabels.has(row) || isUnlabelled(evidenceFor(this.#candidate(row), [part]));
  }

  #isTotal(candidate: Candidate, { parts, reach }: Run): boolean {
    const evidence = evidenceFor(candidate, parts);
    const { adding, averaging, differing, isLikeThem, lacks } = evidence;
    const { totalLabel } = candidate;
    if (adding === 0 || isLikeThem && !totalLabel) return false;
    // A coincidence has as many chances as there are rows like this one, and runs for each.
    const amongRows = (rows: number) => reach === "any" ? rows * parts.length : 1;
    const penalty = Math.min(
      PENALTY.averaging ** averaging * PENALTY.differing ** differing,
      PENALTY.most,
    );
    const chance = evidence.chance * penalty;
    if (totalLabel) {
      const most = MOST_CHANCE[isLikeThem ? WEAKER[totalLabel] : totalLabel];
      const adjusted = evidence.chance * (totalLabel === "phrase" ? 1 + differing : 1);
      return adjusted * amongRows(this.#totalLabels.size) <= most;
    }
    if (isUnlabelled(evidence)) {
      const rows = Math.min(...lacks.map((index) => this.#blanks[index]!));
      return chance * amongRows(rows) <= MOST_CHANCE.unlabelled;
    }
    if (differing > 0 && adding === 1 && parts.length < MANY_PARTS) return false;
    if (reach !== "whole") return chance * amongRows(this.#entries.length) <= MOST_CHANCE.other;
    // It is rare for one row to be as large as many others together.
    const rarity = Math.max(RAREST, (2 / parts.reduce((rows, part) => rows + part.rows, 0)) ** 3);
    return chance * rarity / (lacks.length > 0 ? 10 : 1) <= MOST_CHANCE.grand;
  }

  /** Takes each row that is the sum of those since the last such row, if that leaves none over. */
  #findGroups(order: readonly Entry[], mostChance: number): void {
    const rows = order.filter(hasFigures);
    const stack = new Stack(this.#options.measures);
    const totals: Entry[] = [];
    // Data that repeats has the same coincidence again.
    const chances = new Map<string, number>();
    for (const row of rows) {
      const candidate = this.#candidate(row);
      const starts = row === rows.at(-1) ? [stack.groupStart(), 0] : [stack.groupStart()];
      const evidence = (this.#mayBeTotal(row, stack.top()) ? starts : [])
        .filter((start) => stack.addsUpFrom(start, candidate))
        .map((start) => evidenceFor(candidate, stack.from(start)))
        .find(({ adding, differing, isLikeThem }) => adding > differing && !isLikeThem);
      if (!evidence && !this.#found.has(row)) {
        stack.push(row);
        continue;
      }
      totals.push(row);
      stack.startGroup();
      if (!evidence) continue;
      const isMarked = candidate.totalLabel || this.#found.has(row) || isUnlabelled(evidence);
      const key = `${isMarked ? row.line : row.figures}`;
      chances.set(key, evidence.chance * (isMarked ? MOST_CHANCE.groups : 1));
    }
    const isDivided = stack.groupStart() === stack.size &&
      (totals.length > 1 || mostChance === Infinity);
    if (!isDivided || chances.values().reduce((a, b) => a * b, 1) > mostChance) return;
    for (const row of totals) if (!this.#found.has(row)) this.#found.set(row, "figures");
  }

  /** A total that sorting has put among its parts is the largest of them. */
  #findAmongAll(): void {
    const rows = this.#entries.filter((row) => hasFigures(row) && !this.#found.has(row));
    const largest = new Set(this.#options.measures.map((_, i) => {
      const sizeOf = (row?: Entry) => row && !isSum(row) && Math.abs(row.figures[i]!) || 0;
      return rows.reduce((best, row) => sizeOf(row) > sizeOf(best) ? row : best, rows[0]);
    }));
    for (const row of largest) {
      if (!row || isSum(row) || this.#found.has(row)) continue;
      const parts = rows.filter((other) => other !== row && !this.#found.has(other));
      const reach = parts.length >= MANY_PARTS ? "whole" : "group";
      if (this.#isTotal(this.#candidate(row), { parts, reach })) this.#found.set(row, "figures");
    }
  }

  /** A label that only totals of this table have had so far is its word for "total". */
  #learnLabels(): void {
    const counts = new Map<string, { all: number; totals: number }>();
    for (const row of this.#entries) {
      for (const label of row.labels.filter(Boolean)) {
        const { all = 0, totals = 0 } = counts.get(label) ?? {};
        counts.set(label, { all: all + 1, totals: totals + Number(this.#found.has(row)) });
      }
    }
    const isLearnt = (label: string) => {
      const { all = 1, totals = 0 } = counts.get(label) ?? {};
      return totals >= all / 2 && totals > 1;
    };
    for (const row of this.#entries) {
      if (!this.#totalLabels.has(row) && row.labels.some(isLearnt)) {
        this.#totalLabels.set(row, "phrase");
      }
    }
  }

  /**
   * Not every total adds up: it may be stale, or cover rows that are not listed. So "Total" is one
   * in the last row, and in the first if it is larger than the rest together.
   */
  #findByLabelAlone(): void {
    const rows = this.#entries.filter((row) => hasFigures(row) || row.labels.some(isNumeral));
    const [first, ...rest] = rows;
    if (!first || rest.length === 0) return;
    if (this.#isOnlyNamed(rest.at(-1)!)) this.#found.set(rest.at(-1)!, "label");
    const parts = rest.filter((row) => !this.#found.has(row));
    const exceeds = (figure: number, i: number) =>
      figure > parts.reduce((sum, { figures }) => sum + Math.abs(figures[i]! || 0), 0);
    if (parts.length > 1 && this.#isOnlyNamed(first) && first.figures.some(exceeds)) {
      this.#found.set(first, "label");
    }
  }

  /** The total of one figure among zeros is not evidence, but a last row with no label still is. */
  #findLoneFigure(): void {
    const [last, ...parts] = this.#entries.filter(hasFigures).reverse();
    if (!last || this.#found.size > 0 || parts.length < (this.#options.isExpected ? 1 : 2)) return;
    const evidence = evidenceFor(this.#candidate(last), parts);
    const isSame = evidence.averaging + evidence.differing === 0 && last.figures.some(Boolean);
    if (isSame && isUnlabelled(evidence)) this.#found.set(last, "figures");
  }

  /** Its first label is a word for "total", and nothing has yet shown it to be one. */
  #isOnlyNamed(row: Entry): boolean {
    return !this.#found.has(row) && totalLabelOf(row.labels.find(Boolean) ?? "") === "word";
  }

  #candidate(row: Entry): Candidate {
    return { row, totalLabel: this.#totalLabels.get(row), measures: this.#options.measures };
  }
}

/** The rows so far that are not totals, with their running sums. */
class Stack {
  readonly #rows: Entry[] = [];
  readonly #sums: { figures: number[]; rows: number }[];
  /** Where each group starts. */
  readonly #groups = [0];

  constructor(measures: readonly Measure[]) {
    this.#sums = [{ figures: measures.map(() => 0), rows: 0 }];
  }

  get size(): number {
    return this.#rows.length;
  }

  top(): Entry | undefined {
    return this.#rows.at(-1);
  }

  push(row: Entry): void {
    const { figures, rows } = this.#sums.at(-1)!;
    this.#rows.push(row);
    this.#sums.push({
      figures: figures.map((sum, i) => sum + (row.figures[i]! || 0)),
      rows: rows + row.rows,
    });
  }

  startGroup(): void {
    if (this.groupStart() < this.size) this.#groups.push(this.size);
  }

  groupStart(): number {
    return this.#groups.at(-1)!;
  }

  /** Where a run may start. The first row or two may be totals that are yet to be found. */
  starts(): number[] {
    const starts = [...this.#groups.slice(-LONGEST_RUN).reverse(), 0, 1, 2];
    for (let length = 1; length <= LONGEST_RUN; length++) starts.push(this.size - length);
    return starts;
  }

  /** Whether some measure of the candidate is the sum of two or more rows, from `start` on. */
  addsUpFrom(start: number, candidate: Candidate): boolean {
    const [before, after] = [this.#sums[start], this.#sums.at(-1)!];
    if (!before || after.rows - before.rows < 2) return false;
    const rows = after.rows - before.rows;
    return after.figures.some((sum, index) =>
      addsUp(candidate, { index, sum: sum - before.figures[index]!, rows })
    );
  }

  /** Nearest first. */
  from(start: number): Entry[] {
    return this.#rows.slice(start).reverse();
  }
}

export function hasFigures({ figures }: Entry): boolean {
  return !figures.every(Number.isNaN);
}

function isNumeral(label: string): boolean {
  return /^\d+$/.test(label);
}

function isUnlabelled({ lacks, hasOwnLabel }: Evidence): boolean {
  return lacks.length > 0 && !hasOwnLabel;
}
