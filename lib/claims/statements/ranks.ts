/** "A was the largest": among which rows or periods A is ranked, and what place it has. */

import { sum } from "../../core/decimal.ts";
import { findNamed } from "../../core/names.ts";
import { grainOf, isIn, type Period } from "../../prose/periods.ts";
import { termOf } from "../../prose/terms.ts";
import { showNumber } from "../measure.ts";
import { CLEAR, PERIODS } from "../wording/sentences.ts";
import { contest, during, inGroupOf, isUndatedFor, type Size } from "./across_rows.ts";
import { nounsOf } from "./clues.ts";
import {
  ANY,
  type Clue,
  type Fact,
  groupedBy,
  isAdditive,
  isTotal,
  isUnit,
  labelsOf,
  levelOf,
  movementOf,
  SHARE,
  showLevel,
  showSubject,
  type Slice,
  type Wanted,
} from "./facts.ts";
import { type Statement, wordsOf } from "./find.ts";
import type { Test } from "./triggers.ts";
import { agreed, type Finding, ifOfThatSize, unsettled } from "./findings.ts";
import { lacking, type Lookup, seriesOf } from "./over_time.ts";

type Rank = Test & { kind: "rank" };

const GRAINS = new Set(["day", "week", "month", "quarter", "year"].map(termOf));

export function rank(
  slice: Slice,
  { test, ...lookup }: Lookup & { test: Rank },
): Finding {
  const { subject, source } = lookup;
  const axes = test.isOfPeriods ? [] : rankedAxes(slice, lookup);
  const cut = cutOf(slice.facts[0]!, { source, test });
  if (
    cut === "top" && source.table.rows.length === 1 && !test.isMajority && test.place === 1 &&
    !isUndatedFor(lookup)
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
  if (axes.length === 0 && test.isMajority) {
    return unsettled("the words do not say of what it is a part");
  }
  if (axes.length === 0) return rankOfPeriod(slice.facts, { ...lookup, test });
  // A statistical table lists wholes beside their parts, and things of several kinds in one column.
  const isLoose = test.isLoose || source.isWordy;
  const findings = axes.map((axis) => {
    const all = rivalsOf(slice, { axis, source });
    const among = subject.together?.get(source.table.labels[axis]!.dimension) ?? 1;
    const judged = (others: Fact[]) =>
      contest({
        own: slice.facts,
        others,
        axes: [axis],
        ofChange: test.ofChange,
        judge: (own, rest) =>
          test.isMajority
            ? majorityOf(own, { rest, source, isWhole: !cut && among === 1 })
            : placeOf(own, {
              rest,
              test: { ...test, isLoose },
              among,
              isCut: cut === "other",
              statement: subject.statement,
            }),
      }, lookup);
    // A store may be ranked among all stores, or among those of its city.
    const near = inGroupOf(slice, { others: all, source });
    // A long table may hold several breakdowns, but one of only two has no "most".
    const isOwnBreakdown = source.isLong && groupedBy(near, [axis]).size > 1;
    const readings = near.length < all.length && !isOwnBreakdown ? [all, near] : [near];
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
  // The noun of "for high priority" only completes a name, unlike that of "the largest region".
  const endsName = (clue: Clue, at: number) =>
    at > 0 && clue.tokens.includes(at - (tokens[at - 1]!.word === "-" ? 2 : 1));
  const nouns = named.filter(({ axis, clue }) =>
    tokens.some((_, at) =>
      at >= first && at <= last && isNoun(axis, at) && !endsName(clue, at) &&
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
  { test, subject, source }: Lookup & { test: Rank },
): Finding {
  const series = seriesOf(facts, source);
  const [named, given] = subject.periods.map(({ period }) => period)
    .sort((a, b) =>
      Object.keys(b).length - Object.keys(a).length ||
      Number(Boolean(b.month)) - Number(Boolean(a.month))
    );
  const period = named ?? subject.around;
  if (named && series.length < 2) return lacking(named);
  if (!period || series.length < 2) return unsettled("the words do not say what is ranked");
  // Under "September 2026", the busiest day is that of September 2026.
  const { heading, around } = subject;
  const isUnder = heading && grainOf(heading) !== grainOf(period) && !test.ofChange &&
    series.some((point) => isIn(point.period, period) && isIn(point.period, heading));
  const scope = given ?? (isUnder ? heading : undefined);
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
  const alike = sizes.filter((size) => isIn(size.period, period));
  const [own, second] = alike.length > 1 && around?.year !== undefined
    ? alike.filter((size) => size.period.year === around.year)
    : alike;
  if (!own || second || sizes.length < 2) return lacking(period);
  const placeAmong = (rivals: Size[]) =>
    placeOf(own, {
      rest: rivals.filter((size) => size !== own),
      test,
      statement: subject.statement,
      among: subject.together?.get(PERIODS) ?? 1,
      isCut: cutOf(facts[0]!, { source, test }) === "other",
    });
  const finding = placeAmong(sizes);
  const { year, month, day } = own.period;
  const ofMonth = sizes.filter(({ period }) => period.year === year && period.month === month);
  return !scope && day && finding.holds === false && ofMonth.length > 1 && placeAmong(ofMonth).holds
    ? unsettled("the words do not say whether it is ranked in its month, or among all days")
    : finding;
}

/** "Most of" is more than all the rest together. With `isWhole`, the rest are all there. */
function majorityOf(
  own: Size,
  { rest, source, isWhole }: Pick<Lookup, "source"> & { rest: Size[]; isWhole: boolean },
): Finding {
  const [size, others] = [own.sizes[0]!, sum(rest.map(({ sizes }) => sizes[0]!))];
  const facts = [own, ...rest].flatMap((one) => one.facts);
  const message = `${own.message}, and the others come to ${showNumber(others)}`;
  const isShare = facts[0]!.names.some((name) => SHARE.test(name?.text ?? ""));
  const isMost = size.gt(others) && (!isShare || size.gt(50) && size.plus(others).lte(101));
  const isSum = isAdditive(source, facts[0]!);
  const isSettled = isWhole && (isSum || isMost && (isShare || source.isWordy));
  return { holds: isSettled ? isMost : undefined, message, facts };
}

/** With `among`, it is one of that many that are said to lead together. */
function placeOf(
  own: Size,
  { rest, test, among, isCut, statement }: {
    rest: Size[];
    test: Rank;
    among: number;
    isCut: boolean;
    statement: Statement;
  },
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
    if (!holds && test.isLoose && (ahead.length - among + 1) * 2 <= rest.length) {
      return { message, facts };
    }
    const ties = rest.filter(({ sizes }) => sizes[i]!.eq(size)).length;
    if (holds && ahead.length + ties + 1 >= place + among) {
      return { message: `${message}, but it is a tie`, facts };
    }
    if (isCut && ahead.length + 1 < place + among) {
      return { message: `${message}, but the query keeps only its first rows`, facts };
    }
    // "By far" is about the lead over the next one.
    const [next] = wordsOf(statement).join(" ").includes("by far")
      ? rest.map(({ sizes }) => sizes[i]!).filter((one) => one.cmp(size) === -sign)
        .sort((a, b) => b.cmp(a) * sign)
      : [];
    const share = next?.gt(0) ? size.minus(next).div(next) : undefined;
    return ifOfThatSize({ holds, message, facts }, { share, statement });
  });
  const { holds, message } = agreed(findings, {
    doubt: "it depends on how the change is measured",
  });
  return { holds, message, facts };
}
