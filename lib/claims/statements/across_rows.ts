/** Sets facts that differ in a label or a measure against each other, for comparisons and ranks. */

import type { Decimal } from "../../core/decimal.ts";
import type { Sense } from "../../prose/context/direction.ts";
import { isIn, type Period, showPeriod } from "../../prose/periods.ts";
import type { Subject } from "./clues.ts";
import {
  ANY,
  type Fact,
  groupedBy,
  isAdditive,
  levelOf,
  movementOf,
  showLevel,
  showSubject,
  type Slice,
} from "./facts.ts";
import { agreed, type Finding, NO_RIVAL, unsettled } from "./findings.ts";
import { changesOf, lacking, type Lookup } from "./over_time.ts";

/** What one side of a comparison amounts to, by each measure of it that the words may mean. */
export interface Size {
  sizes: Decimal[];
  message: string;
  facts: Fact[];
}

function sizeOf(
  facts: Fact[],
  { ofChange, ...lookup }: Lookup & { ofChange?: Sense },
): Size | Finding {
  if (ofChange && !isOfChanges(facts, lookup)) {
    const changes = changesOf(facts, lookup);
    if (!Array.isArray(changes)) return changes;
    const sizes = changes.flatMap(({ sizes }) => [sizes[0]!, sizes.at(-1)!]);
    return { ...changes[0]!, sizes: sizes.map((size) => ofChange === "up" ? size : size.neg()) };
  }
  const level = levelOf(facts, lookup.source);
  if (!level) return unsettled(`several rows have ${showSubject(facts, lookup.source)}`);
  const message = `${showSubject(facts, lookup.source)} is ${showLevel(level)}`;
  const isGap = facts[0]!.names.some((name) => name && GAP.test(name.text));
  return { sizes: [level.value, isGap ? level.value.abs() : level.value], message, facts };
}

/** The largest of these may be the one that is furthest below zero. */
const GAP = /\b(?:differences?|diff|gaps?|variances?|deficits?|loss(?:es)?)\b/i;

/** In a long table with no periods, only the purpose can say that the values are changes. */
function isOfChanges(facts: Fact[], { source }: Lookup): boolean {
  return source.isLong && !facts[0]!.period && !movementOf(facts[0]!.names) &&
    /\b(?:growth|change|difference between \d{4})/i.test(source.table.step.purpose ?? "");
}

/** The facts of a period. One that has no year is taken in the year of the words around, or the last. */
export function during(facts: Fact[], period: Period | undefined, { around }: Subject): Fact[] {
  if (!period || facts.every((fact) => !fact.period)) return facts;
  const inside = facts.filter((fact) => fact.period && isIn(fact.period, period));
  const years = new Set(inside.map((fact) => fact.period!.year));
  const year = years.has(around?.year) ? around?.year : Math.max(...years.values().map(Number));
  return years.size > 1 ? inside.filter((fact) => fact.period!.year === year) : inside;
}

/** Whether a step with no periods is of another time than the one that the words name. */
export function isUndatedFor({ source, subject }: Lookup): Period | undefined {
  if (source.isLong || source.all.some(({ period }) => period)) return;
  const { sql, purpose } = source.table.step;
  const own = subject.periods.find(({ isOwn }) => isOwn)?.period;
  const isInQuery = own &&
    (/\bwhere\b/i.test(sql ?? "") && subject.steps.has(source.table.step.step) ||
      purpose?.includes(showPeriod({ ...own, year: own.month ? undefined : own.year })));
  return isInQuery ? undefined : own;
}

interface Contest {
  /** The subject's facts, and those of each thing that it is set against. */
  own: Fact[];
  others: Fact[];
  /** The axes on which the others differ from each other. */
  axes: number[];
  ofChange?: Sense;
  /** Where the two sides are of different periods: that of the others. */
  otherPeriod?: Period;
  judge(own: Size, others: Size[]): Finding;
}

/** Sets like against like: the facts are summed over what the words leave open, or must agree on it. */
export function contest(given: Contest, lookup: Lookup): Finding {
  const { subject, source } = lookup;
  const { axes, ofChange, otherPeriod, judge } = given;
  const named = subject.periods.filter(({ period }) => period !== otherPeriod);
  const undated = isUndatedFor(lookup);
  if (undated) return lacking(undated);
  const isOverTime = ofChange !== undefined;
  const period = isOverTime ? undefined : named[0]?.period ?? subject.around;
  const isDated = given.own.some((fact) => fact.period);
  if (!isOverTime && isDated && (named.length > 1 || named[0]?.isBase)) {
    return unsettled("it names a range of periods");
  }
  const [own, others] = [
    during(given.own, period, subject),
    during(given.others, otherPeriod ?? period, subject),
  ];
  if (own.length === 0 || others.length === 0) {
    return period && given.others.length > 0 ? lacking(otherPeriod ?? period) : NO_RIVAL;
  }

  const judged = (some: Fact[], rest: Fact[]): Finding => {
    const sizes = [some, ...groupedBy(rest, axes).values()]
      .map((facts) => sizeOf(facts, { ...lookup, ofChange }));
    const missing = sizes.find((size) => !("sizes" in size));
    const [first, ...more] = sizes as Size[];
    return missing ?? judge(first!, more);
  };
  const canSum = isAdditive(source, own[0]!);
  // An axis on which the sides have no name in common only describes them.
  const open = own[0]!.names.keys().filter((axis) => {
    const ours = new Set(own.map(({ names }) => names[axis]));
    return !canSum && ours.size > 1 && !axes.includes(axis) &&
      others.some(({ names }) => ours.has(names[axis]));
  }).toArray();
  const isByPeriod = !isOverTime && !otherPeriod && !(canSum && period);
  const keyOf = (fact: Fact) =>
    [
      ...open.map((axis) => fact.names[axis]?.text),
      isByPeriod && fact.period && showPeriod(fact.period),
    ]
      .join("\n");
  const theirs = Map.groupBy(others, keyOf);
  const findings = [...Map.groupBy(own, keyOf)].flatMap(([key, some]) =>
    theirs.has(key) ? judged(some, theirs.get(key)!) : []
  );
  return agreed(findings.reverse(), {
    doubt: isByPeriod && isDated && open.length === 0
      ? "it depends on the period, which the words do not name"
      : "it holds for some of the rows that it may mean, and not for others",
  });
}

/** The others that share each unnamed label that all the slice's facts have, if there are any. */
export function inGroupOf(
  { names, facts }: Slice,
  { others, source }: Pick<Lookup, "source"> & { others: Fact[] },
): Fact[] {
  return names.reduce((kept, wanted, axis) => {
    const own = facts[0]!.names[axis];
    if (
      wanted !== ANY || source.unique.has(axis) || facts.some((fact) => fact.names[axis] !== own)
    ) return kept;
    const alike = kept.filter((fact) => fact.names[axis] === own);
    return alike.length > 0 ? alike : kept;
  }, others);
}
