/** Comparisons and ranks: what facts that differ in a label or a measure show. */

import type { Decimal } from "../../core/decimal.ts";
import { findNamed } from "../../core/names.ts";
import type { Sense } from "../../prose/context/direction.ts";
import { isIn, type Period, showPeriod } from "../../prose/periods.ts";
import { termOf } from "../../prose/terms.ts";
import { CLEAR } from "../wording/sentences.ts";
import { nounsOf, type Subject, THE_REST, within } from "./clues.ts";
import {
  ANY,
  type Clue,
  coverOf,
  type Fact,
  groupedBy,
  isAdditive,
  isTotal,
  isUnit,
  labelsOf,
  levelOf,
  likeliest,
  movementOf,
  scoreOf,
  showLevel,
  showSubject,
  type Slice,
  type Wanted,
} from "./facts.ts";
import type { Test } from "./find.ts";
import { agreed, type Finding, NO_RIVAL, unsettled } from "./findings.ts";
import { changesOf, lacking, type Lookup, seriesOf } from "./over_time.ts";

/** What one side of a comparison amounts to, by each measure of it that the words may mean. */
interface Size {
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
  return { sizes: [level.value], message, facts };
}

/** In a long table with no periods, only the purpose can say that the values are changes. */
function isOfChanges(facts: Fact[], { source }: Lookup): boolean {
  return source.isLong && !facts[0]!.period && !movementOf(facts[0]!.names) &&
    /\b(?:growth|change|difference between \d{4})/i.test(source.table.step.purpose ?? "");
}

/** Undefined where the measures of size disagree. */
function exceeds(a: Size, b: Size, sense: Sense): boolean | undefined {
  const each = new Set(
    a.sizes.map((size, i) => size.cmp(b.sizes[i] ?? size) === (sense === "up" ? 1 : -1)),
  );
  return each.size === 1 ? each.has(true) : undefined;
}

/** The facts of a period. One that has no year is taken in the year of the words around, or the last. */
function during(facts: Fact[], period: Period | undefined, { around }: Subject): Fact[] {
  if (!period || facts.every((fact) => !fact.period)) return facts;
  const inside = facts.filter((fact) => fact.period && isIn(fact.period, period));
  const years = new Set(inside.map((fact) => fact.period!.year));
  const year = years.has(around?.year) ? around?.year : Math.max(...years.values().map(Number));
  return years.size > 1 ? inside.filter((fact) => fact.period!.year === year) : inside;
}

/** Whether a step with no periods is of another time than the one that the words name. */
function isUndatedFor({ source, subject }: Lookup): Period | undefined {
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
function contest(given: Contest, lookup: Lookup): Finding {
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
function inGroupOf(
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

// "A was higher than B".

/** Two slices that a comparison may set against each other. */
export interface Pair {
  own: Slice;
  other: Slice;
  /** The axes on which they differ. */
  axes: number[];
  score: number;
}

const MOST_SLICES = 80;
/** What counts against a pair for each axis on which its slices differ. */
const PER_DIFFERENCE = 0.15;

export function pairsOf(slices: Slice[], { subject, source }: Lookup): Pair[] {
  const { statement: { test, trigger, sentence: { tokens } }, clues } = subject;
  const side = test?.kind === "comparison" ? test.other : undefined;
  const left = clues.filter(({ at }) => !side || at < side.first);
  const right = clues.filter(({ at }) => side && within(at, side));
  const shared = clues.filter(({ at }) => side && at > side.last);
  const isOfRest = !side ||
    tokens.slice(side.first, side.last + 1).some(({ word }) => THE_REST.test(word));
  const best = (some: Clue[]) =>
    slices.map((slice) => ({
      slice,
      rank: scoreOf(slice, clues) + scoreOf(slice, some),
      score: scoreOf(slice, some),
    }))
      .sort((a, b) => b.rank - a.rank).slice(0, MOST_SLICES);
  // With no "than", it is "South was higher" or "was higher in South".
  const isSubject = (at: number) =>
    at < trigger.first ||
    tokens.slice(trigger.last + 1, at).some(({ word }, i) =>
      i < 2 && /^(?:in|among|for)$/.test(word)
    );
  const names = (some: Clue[]) => new Set<Wanted>(some.map(({ name }) => name));
  const [ours, theirs] = [
    names(side ? left : left.filter(({ at }) => isSubject(at))),
    names(right),
  ];
  const measures = source.measures;
  const isPlain = (name: Wanted) => isTotal(name) || isUnit(name);
  const others = best(right);

  return likeliest(
    best(left).flatMap(({ slice: own, score }) =>
      others.flatMap(({ slice: other, score: more }) => {
        const axes = own.names.keys().filter((axis) => own.names[axis] !== other.names[axis])
          .toArray();
        const isSaid = axes.every((axis) => {
          const [a, b] = [own.names[axis], other.names[axis]];
          const isUnlabelled = a === ANY && b === undefined || a === undefined && b === ANY;
          if (!ours.has(a)) return isUnlabelled || isPlain(a) && (isPlain(b) || theirs.has(b));
          const isMain = axes.every((i) =>
            i === axis || !ours.has(own.names[i]) && !theirs.has(other.names[i])
          );
          return theirs.has(b) ||
            (isMain ? isOfRest && !isPlain(b) && axis !== measures : isPlain(b));
        });
        if (!isSaid || !axes.some((axis) => ours.has(own.names[axis]))) return [];
        if (!isOfRest && !axes.some((axis) => theirs.has(other.names[axis]))) return [];
        const alike = own.names.filter((_, axis) => !axes.includes(axis));
        const common = coverOf(alike, shared).values().reduce((a, b) => a + b, 0);
        return {
          own,
          other,
          axes,
          score: score + more + common + Math.min(own.cost, other.cost) -
            PER_DIFFERENCE * axes.length,
        };
      })
    ),
  );
}

export function comparison(
  { own, other, axes }: Pair,
  { test: { sense, ofChange, other: side }, ...lookup }: Lookup & {
    test: Test & { kind: "comparison" };
  },
): Finding {
  const { periods } = lookup.subject;
  const theirs = periods.find(({ at }) => side && within(at, side));
  const isApart = theirs && periods.some(({ period }) => !isIn(period, theirs.period));
  // A period after "than" that is the only one is that of both sides.
  const subject = {
    ...lookup.subject,
    periods: isApart || !theirs ? periods : [{ ...theirs, isBase: false }],
  };
  return contest({
    own: own.facts,
    // A long table may hold several breakdowns, and "the rest" are those of the subject's own.
    others: lookup.source.isLong ? inGroupOf(own, { ...lookup, others: other.facts }) : other.facts,
    axes,
    ofChange,
    otherPeriod: isApart ? theirs.period : undefined,
    judge: (ours, others) =>
      agreed(
        others.map((one) => ({
          // What fell did not "rise less".
          holds: ofChange && !lookup.source.isLong && !ours.sizes[0]!.gt(0) && sense === "down"
            ? undefined
            : exceeds(ours, one, sense),
          message: `${ours.message}, and ${one.message}`,
          facts: [...ours.facts, ...one.facts],
        })),
        { doubt: "it holds against some of the others, and not against all" },
      ),
  }, { ...lookup, subject });
}

// "A was the largest".

type Rank = Test & { kind: "rank" };

const GRAINS = new Set(["day", "week", "month", "quarter", "year"].map(termOf));

/** With `among`, it is one of that many that are said to lead together. */
export function rank(
  slice: Slice,
  { test, among, ...lookup }: Lookup & { test: Rank; among: number },
): Finding {
  const { subject, source } = lookup;
  const axes = test.isOfPeriods ? [] : rankedAxes(slice, lookup);
  const cut = cutOf(slice.facts[0]!, { source, test });
  if (
    cut === "top" && source.table.rows.length === 1 && test.place === 1 && !isUndatedFor(lookup)
  ) {
    const { facts } = slice;
    const level = levelOf(during(facts, subject.periods[0]?.period, subject), source);
    if (level) {
      const message = `${showSubject(facts, source)} is ${
        showLevel(level)
      }, which its query puts first`;
      return { holds: true, message, facts };
    }
  }
  if (axes.length === 0) return rankOfPeriod(slice.facts, { ...lookup, test, among });
  const findings = axes.map((axis) => {
    const all = rivalsOf(slice, { axis, source });
    const judged = (others: Fact[]) =>
      contest({
        own: slice.facts,
        others,
        axes: [axis],
        ofChange: test.ofChange,
        judge: (own, rest) => placeOf(own, { rest, test, among, isCut: cut === "other" }),
      }, lookup);
    // A store may be ranked among all stores, or among those of its city.
    const near = inGroupOf(slice, { others: all, source });
    const readings = near.length < all.length && !source.isLong ? [all, near] : [near];
    return agreed(readings.map(judged), {
      doubt: "the words do not say among which rows it is ranked",
    });
  });
  return agreed(findings, {
    doubt: `the words do not say whether ${
      labelsOf(slice.facts, source) || subject.statement.kind
    } is ranked by one label or another`,
  });
}

/**
 * `top`: the query keeps only the rows that lead by this fact's measure, so the first of them leads all.
 * `other`: it keeps some other rows, which show nobody's place.
 */
function cutOf(
  { field }: Fact,
  { source, test }: Pick<Lookup, "source"> & { test: Rank },
): "top" | "other" | undefined {
  const { sql, columns } = source.table.step;
  if (!/\b(?:limit\s+\d+|rows?\s+only)\s*;?\s*$/i.test(sql ?? "")) return;
  const [, key = "", order = "asc"] =
    /^.*\border\s+by\s+(?:\w+\.)?"?(\w+)"?(?:\s+(asc|desc))?\s*(?:,|nulls|limit|fetch)[^()]*$/is
      .exec(sql!) ?? [];
  const column = columns[Number(key) - 1] ?? findNamed(columns, key);
  const isTop = column === field.column && !test.ofChange &&
    (order.toLowerCase() === "desc") === (test.sense === "up");
  return isTop ? "top" : "other";
}

/** The facts that differ from a slice on one axis, and in nothing else that the words name. */
function rivalsOf(
  slice: Slice,
  { axis, source }: Pick<Lookup, "source"> & { axis: number },
): Fact[] {
  return source.all.filter(({ names }) =>
    names[axis] !== slice.names[axis] && !isTotal(names[axis]) &&
    slice.names.every((name, i) => i === axis || name === ANY || names[i] === name)
  );
}

const COPULA = /^(?:is|are|was|were|occurred|came)$/;

/** The axes along which the subject may be ranked. None means that it is ranked among periods. */
function rankedAxes(slice: Slice, { subject, source }: Lookup): number[] {
  const { names } = slice;
  const { statement: { sentence: { tokens }, trigger, first, last }, clues, settings } = subject;
  const isNoun = (axis: number, at: number) =>
    nounsOf(source.table.labels[axis]!.column, settings).includes(tokens[at]?.term ?? "");
  const named = names.slice(0, source.measures).flatMap((name, axis) => {
    const [clue] = clues.filter((one) => one.name === name).sort((a, b) => b.strength - a.strength);
    return clue && !isTotal(name) && !isUnit(name) && !movementOf([name]) ? { axis, clue } : [];
  });
  if (GRAINS.has(tokens[trigger.last + 1]?.term ?? "")) return [];
  const nouns = named.filter(({ axis }) =>
    tokens.some((_, at) =>
      at >= first && at <= last && isNoun(axis, at) &&
      !clues.some(({ tokens }) => tokens.includes(at))
    )
  );
  if (nouns.length > 0) return nouns.map(({ axis }) => axis);

  // "The highest rate was in North", "North had the highest rate", "the rate in North was highest".
  const verb = tokens.findIndex(({ word }, at) =>
    at > trigger.last && at <= last && COPULA.test(word)
  );
  const isPredicate = /^(?:in|among|for|at|on)$/.test(tokens[trigger.last + 1]?.word ?? "") &&
    tokens[trigger.first - 1]?.word !== "the";
  const from = verb >= 0 ? verb : isPredicate ? trigger.last : undefined;
  const own = named.filter(({ clue }) => clue.at >= 0);
  const placed = own.filter(({ clue }) =>
    from === undefined ? clue.at < trigger.first : clue.at > from
  );
  const isOfPeriod = subject.periods.some(({ isOwn, at }) =>
    isOwn && (from === undefined ? at === first : at > from)
  );
  if (placed.length === 0 && isOfPeriod || tokens[trigger.first - 1]?.word === "its") return [];
  // "Men most often did X" ranks X, since one of two would be said to do it "more often".
  const hasMany = ({ axis }: { axis: number }) =>
    new Set(rivalsOf(slice, { axis, source }).map(({ names }) => names[axis])).size > 1;
  const isAdverb = /^(?:most|least)$/.test(tokens[trigger.last]!.word) && !placed.some(hasMany);
  const likely =
    [isAdverb ? own.filter(hasMany) : [], placed, own, named].find((some) => some.length > 0) ?? [];
  const clear = likely.filter(({ clue }) => clue.strength >= CLEAR);
  // Of a group and its member, it is the member that is ranked.
  const candidates = (clear.length > 0 ? clear : likely).map(({ axis }) => axis);
  return candidates.filter((axis) =>
    !named.some((other) =>
      other.axis !== axis && isWithin(names[other.axis], { group: names[axis], source }) &&
      !(isWithin(names[axis], { group: names[other.axis], source }) && axis > other.axis)
    )
  );
}

function isWithin(
  member: Wanted,
  { group, source }: Pick<Lookup, "source"> & { group: Wanted },
): boolean {
  return source.all.every(({ names }) =>
    !names.some((name) => name === member) || names.some((name) => name === group)
  );
}

function rankOfPeriod(
  facts: Fact[],
  { test, among, subject, source }: Lookup & { test: Rank; among: number },
): Finding {
  const series = seriesOf(facts, source);
  const [named, scope] = subject.periods.map(({ period }) => period)
    .sort((a, b) =>
      Object.keys(b).length - Object.keys(a).length ||
      Number(Boolean(b.month)) - Number(Boolean(a.month))
    );
  const period = named ?? subject.around;
  if (!period || series.length < 2) return unsettled("the words do not say what is ranked");
  const points = series.filter((point) => !scope || isIn(point.period, scope));
  const sizes = points.flatMap((point, i): (Size & { period: Period })[] => {
    const found = { ...point, message: `${showSubject(facts, source)} is ${showLevel(point)}` };
    const before = points[i - 1];
    if (!test.ofChange) return [{ ...found, sizes: [point.value] }];
    if (!before) return [];
    const size = point.value.minus(before.value).times(test.ofChange === "up" ? 1 : -1);
    const message = `${showSubject(facts, source)} went from ${showLevel(before)} to ${
      showLevel(point)
    }`;
    return [{
      ...found,
      message,
      sizes: [size, before.value.gt(0) ? size.div(before.value) : size],
    }];
  });
  const [own, second] = sizes.filter((size) => isIn(size.period, period));
  if (!own || second || sizes.length < 2) return lacking(period);
  return placeOf(own, {
    rest: sizes.filter((size) => size !== own),
    test,
    among,
    isCut: cutOf(facts[0]!, { source, test }) === "other",
  });
}

function placeOf(
  own: Size,
  { rest, test, among, isCut }: { rest: Size[]; test: Rank; among: number; isCut: boolean },
): Finding {
  const { sense, place, ofChange } = test;
  const facts = [own, ...rest].flatMap((one) => one.facts);
  const findings = own.sizes.map((size, i): Finding => {
    const sign = sense === "up" ? 1 : -1;
    const ahead = rest.filter(({ sizes }) => sizes[i]!.cmp(size) === sign);
    const position = `number ${ahead.length + 1} of ${rest.length + 1} from the ${
      sense === "up" ? "top" : "bottom"
    }`;
    const leader = ahead.reduce((a, b) => b.sizes[i]!.cmp(a.sizes[i]!) === sign ? b : a, own);
    const message = `${own.message}, ${position}${leader === own ? "" : `; ${leader.message}`}`;
    // "The biggest fall" must be a fall.
    if (ofChange && !size.gt(0)) return { holds: false, message: own.message, facts };
    const holds = ahead.length + 1 >= place && ahead.length + 1 < place + among;
    // "The highest rates were in A" may leave out those that were higher still.
    if (!holds && test.isLoose && ahead.length * 2 <= rest.length) return { message, facts };
    if (holds && rest.some(({ sizes }) => sizes[i]!.eq(size)) && among === 1) {
      return { message: `${message}, but it is a tie`, facts };
    }
    return isCut && ahead.length + 1 < place + among
      ? { message: `${message}, but the query keeps only its first rows`, facts }
      : { holds, message, facts };
  });
  const { holds, message } = agreed(findings, {
    doubt: "it depends on how the change is measured",
  });
  return { holds, message, facts };
}
