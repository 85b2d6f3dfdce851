/** A step's cells as facts, and the sets of them that a statement's words may mean. */

import { type Decimal, sum } from "../../core/decimal.ts";
import { senseOfName } from "../../prose/context/direction.ts";
import { type Period, showPeriod } from "../../prose/periods.ts";
import { showNumber } from "../measure.ts";
import { numberIn } from "../rows.ts";
import {
  type Field,
  isVague,
  type Name,
  periodOfCell,
  type Table,
  valueOfCell,
} from "../wording/vocabulary.ts";
import { canBeAdded } from "./totals.ts";

/** A cell that holds a number. */
export interface Fact {
  row: number;
  field: Field;
  value: Decimal;
  /** One for each label column, and last its measure. An index into these is an axis. */
  names: (Name | undefined)[];
  period?: Period;
}

export interface Facts {
  table: Table;
  all: Fact[];
  /** The axis of the measures. */
  measures: number;
  /** The axes that have another name in every row, and so cannot pair one row with another. */
  unique: Set<number>;
  /** Its one measure is called "value", so that its labels and its purpose say what is measured. */
  isLong: boolean;
  /** It is long, and a writer puts its many or lengthy labels in other words, as with a statistical table. */
  isWordy: boolean;
}

/** A label column whose values are the names of measures. */
const NAMES_MEASURE = /^(?:metric|measure|kpi|variable)(?:[_ ]?name)?$/i;
const PHRASE = /\S(?: \p{Ll}\S*){3}/u;
const MOST_PLAIN_LABELS = 3;

const known = new WeakMap<Table, Facts>();

export function factsOf(table: Table): Facts {
  return known.getOrInsertComputed(table, () => {
    const all = table.rows.flatMap((one, row) =>
      table.fields.flatMap((field) => {
        const value = numberIn(valueOfCell(one, field));
        const names = [...one.labels, field.name];
        return value ? { row, field, value, names, period: periodOfCell(one, field) } : [];
      })
    );
    const unique = table.labels.keys().filter((axis) =>
      new Set(table.rows.map(({ labels }) => labels[axis])).size === table.rows.length
    );
    const isLong = table.fields.every(({ name }) => /^(?:obs )?value$/i.test(name.text));
    const isWordy = isLong && !table.labels.some(({ column }) => NAMES_MEASURE.test(column)) &&
      (table.labels.length > MOST_PLAIN_LABELS ||
        table.rows.some(({ labels }) => labels.some((name) => name && PHRASE.test(name.text))));
    return { table, all, measures: table.labels.length, unique: new Set(unique), isLong, isWordy };
  });
}

/** A word, a heading or a cited number that points to a name. */
export interface Clue {
  name: Name;
  /** The tokens that it explains. One from outside the clause has an index of its own, below zero. */
  tokens: number[];
  strength: number;
  /** Where it stands in the sentence, or -1. */
  at: number;
}

/** Any name that the words do not give. */
export const ANY = "any";
export type Wanted = Name | undefined | typeof ANY;

/** The facts that are alike in all that the words name. */
export interface Slice {
  names: Wanted[];
  facts: Fact[];
  /** What counts against it: each name that the words leave out. */
  cost: number;
}

const TOTAL = /^(?:grand )?(?:total|all|overall|both|combined)\b/i;
export const SHARE =
  /(?<!\d)%|\b(?:percent\w*|pct|proportion|rates?|shares?|probability|prevalence)\b/i;
const UNCERTAINTY = /\b(?:confidence|ci|standard error|std err|se|p value|margin of error)\b/i;

export function isTotal(name: Wanted): boolean {
  return name === undefined || name !== ANY && TOTAL.test(name.text);
}

/** A name such as "percent" or "number" gives only the unit of its cells. */
export function isUnit(name: Wanted): boolean {
  return name !== ANY && name !== undefined && !isTotal(name) && !/\bothers?\b/i.test(name.text) &&
    name.spellings.some(({ weights }) => weights.size > 0 && weights.keys().every(isVague));
}

export function movementOf(names: Wanted[]) {
  return names.map((name) => name && name !== ANY && senseOfName(name.text)).findLast(Boolean) ||
    undefined;
}

const COST = { unnamed: 0.1, unit: 0.03, total: 0.01, noShare: 0.16, count: 0.4 };

const kinds = new WeakMap<Facts, number[]>();

/** For each fact, a number that it shares with those that differ from it only in ordinary labels. */
function kindsOf(source: Facts): number[] {
  return kinds.getOrInsertComputed(source, () => {
    const keys = new Map<string, number>();
    const isOrdinary = (name: Name) =>
      !isTotal(name) && !isUnit(name) && !movementOf([name]) && !SHARE.test(name.text) &&
      !UNCERTAINTY.test(name.text);
    const ids = new Map<Name | undefined, number>();
    const idOf = (name: Name | undefined, axis: number) =>
      ids.getOrInsertComputed(
        name,
        () => name && axis !== source.measures && isOrdinary(name) ? -1 : ids.size,
      );
    return source.all.map(({ names }) => keys.getOrInsert(names.map(idOf).join(), keys.size));
  });
}

/** With `wantsShare`, the words are of a likelihood or a proportion, which a count does not show. */
export function slicesOf(
  source: Facts,
  { clues, wantsShare, wantsChange }: { clues: Clue[]; wantsShare: boolean; wantsChange: boolean },
): Slice[] {
  const { all, measures } = source;
  const named = new Set<Wanted>(clues.map(({ name }) => name));
  const ids = new Map<Wanted, number>();
  const kept = new Map<Name | undefined, Wanted | null>();
  const keep = (name: Name | undefined, axis: number) =>
    kept.getOrInsertComputed(name, () => {
      if (name === undefined) return name;
      const isClear = () => clues.some((clue) => clue.name === name && clue.strength > 0.9);
      if (UNCERTAINTY.test(name.text) && !isClear()) return null;
      const isKept = axis === measures || named.has(name) || isTotal(name) || isUnit(name) ||
        wantsChange && movementOf([name]) || wantsShare && SHARE.test(name.text);
      return isKept ? name : ANY;
    });
  const slices = new Map<string, Slice>();
  const sliceOf = (fact: Fact) => {
    const names = fact.names.map(keep);
    if (!names.every((name) => name !== null)) return null;
    const key = names.map((name) => ids.getOrInsert(name, ids.size)).join();
    return slices.getOrInsertComputed(key, () => {
      const costs = names.map((name, axis) => {
        if (name === undefined || axis === measures || name !== ANY && named.has(name)) return 0;
        return isTotal(name) ? COST.total : isUnit(name) ? COST.unit : COST.unnamed;
      });
      const isShare = fact.names.some((name) => SHARE.test(name?.text ?? ""));
      const isCount = fact.names.some((name) => /\b(?:number|count)\b/i.test(name?.text ?? ""));
      const ofKind = !wantsShare || isShare ? 0 : isCount ? COST.count : COST.noShare;
      const cost = costs.reduce((a, b) => a + b, ofKind);
      return { names, facts: [], cost };
    });
  };
  // Facts of one kind whose labels the words do not name are in one slice, which is worked out once.
  const unnamed: (Slice | null)[] = [];
  const isNamed = (name: Wanted, axis: number) => axis !== measures && named.has(name);
  kindsOf(source).forEach((kind, i) => {
    const fact = all[i]!;
    const slice = fact.names.some(isNamed) ? sliceOf(fact) : unnamed[kind] ??= sliceOf(fact);
    slice?.facts.push(fact);
  });
  return [...slices.values()];
}

/** For each token, how well one of these names explains it. */
export function coverOf(names: Wanted[], clues: Clue[]): Map<number, number> {
  const cover = new Map<number, number>();
  for (const { name, tokens, strength } of clues) {
    if (!names.includes(name)) continue;
    for (const i of tokens) cover.set(i, Math.max(cover.get(i) ?? 0, strength));
  }
  return cover;
}

export function scoreOf({ names, cost }: Slice, clues: Clue[]): number {
  return coverOf(names, clues).values().reduce((a, b) => a + b, -cost);
}

/** Readings that score within this of the best are as likely, and must agree. */
const MARGIN = 0.06;

export function likeliest<T extends { score: number }>(readings: T[]): T[] {
  const best = readings.reduce((most, { score }) => Math.max(most, score), -Infinity);
  return readings.filter(({ score }) => score > best - MARGIN);
}

/** Groups facts by their names on some axes. */
export function groupedBy(facts: Fact[], axes: number[]): Map<string, Fact[]> {
  return Map.groupBy(facts, ({ names }) => axes.map((axis) => names[axis]?.text).join("\n"));
}

/** One fact, or the sum of several. */
export interface Level {
  value: Decimal;
  facts: Fact[];
}

export function isAdditive({ isLong }: Facts, { field, names }: Fact): boolean {
  const { name: { text }, column } = field;
  return !isLong && canBeAdded(text) && !SHARE.test(text) && !/margin|growth/i.test(text) &&
    !column.unit && !names.some(isUnit);
}

/** Undefined for no fact, or for several that cannot be added up. */
export function levelOf(facts: Fact[], source: Facts): Level | undefined {
  const [first, second] = facts;
  if (!first || second && !isAdditive(source, first)) return;
  return { value: sum(facts.map(({ value }) => value)), facts };
}

/** The labels that the facts share, as in "South, Online". */
export function labelsOf(facts: Fact[], { measures, unique }: Facts): string {
  const names = facts[0]!.names.slice(0, measures).map((name, axis) =>
    facts.every((fact) => fact.names[axis] === name) ? name : undefined
  );
  const telling = names.filter((name, axis) => name && !unique.has(axis));
  return (telling.length > 0 ? telling : names).flatMap((name) => name?.text ?? []).join(", ");
}

/** "revenue of South", or "total revenue" for a sum with no label of its own. */
export function showSubject(facts: Fact[], source: Facts): string {
  const [labels, measure] = [labelsOf(facts, source), facts[0]!.field.name.text];
  const isSum = facts.some(({ names }) => names.some((name, i) => name !== facts[0]!.names[i]));
  return labels ? `${measure} of ${labels}` : isSum ? `total ${measure}` : measure;
}

/** "31900 in September 2026" */
export function showLevel({ value, facts }: Level): string {
  const periods = new Set(facts.map(({ period }) => period && showPeriod(period)));
  const [only] = periods;
  return `${showNumber(value)}${periods.size === 1 && only ? ` in ${only}` : ""}`;
}
