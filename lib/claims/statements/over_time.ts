/** Rises and falls, records and streaks: what facts that differ in their period show. */

import type { Decimal } from "../../core/decimal.ts";
import { counted } from "../../core/wording.ts";
import type { Sense } from "../../prose/context/direction.ts";
import { grainOf, isIn, type Period, showPeriod, startOf } from "../../prose/periods.ts";
import type { Subject } from "./clues.ts";
import {
  type Fact,
  type Facts,
  groupedBy,
  isAdditive,
  type Level,
  levelOf,
  movementOf,
  showLevel,
  showSubject,
} from "./facts.ts";
import type { Test } from "./triggers.ts";
import { agreed, type Finding, ifOfThatSize, unsettled } from "./findings.ts";

/** A statement, and the step that it is looked up in. */
export interface Lookup {
  subject: Subject;
  source: Facts;
}

export interface Point extends Level {
  period: Period;
}

/** The facts as one series if they can be added up, and otherwise as one for each set of names. */
function linesOf(facts: Fact[], source: Facts): Fact[][] {
  if (facts.length === 0 || isAdditive(source, facts[0]!)) return [facts];
  const axes = facts[0]!.names.keys().filter((axis) => !source.unique.has(axis)).toArray();
  return [...groupedBy(facts, axes).values()];
}

/** From the earliest period. Empty if a period has several facts that cannot be added up. */
export function seriesOf(facts: Fact[], source: Facts): Point[] {
  const dated = facts.filter(({ period }) => period);
  const points = Map.groupBy(dated, ({ period }) => showPeriod(period!)).values().map((some) => {
    const level = levelOf(some, source);
    return level && { ...level, period: some[0]!.period! };
  }).toArray();
  if (!points.every((point) => point !== undefined)) return [];
  // Months without a year stand in the order of their rows, since January may follow December.
  const hasYears = points.every(({ period }) => period.year !== undefined);
  const isDescending = points.every(({ period }, i) =>
    i === 0 || startOf(period) < startOf(points[i - 1]!.period)
  );
  const wraps = points.some(({ period }, i) =>
    period.month === 1 && points[i - 1]?.period.month === 12
  );
  return hasYears || isDescending || !wraps
    ? points.sort((a, b) => startOf(a.period) - startOf(b.period))
    : points;
}

/** The index of the point that a named period is. A longer period is none of them. */
function indexOf(period: Period, series: Point[], { around }: Pick<Subject, "around">): number {
  const last = (wanted: Period) =>
    series.findLastIndex((point) =>
      isIn(point.period, wanted) && grainOf(point.period) === grainOf(wanted)
    );
  const inYear = around?.year === undefined ? -1 : last({ year: around.year, ...period });
  return inYear >= 0 ? inYear : last(period);
}

/** The point that the statement is about, and whether anything but its being the last says so. */
function endOf(series: Point[], subject: Subject): { at: number; isNamed: boolean } | Finding {
  const [named, second] = subject.periods.filter(({ isBase }) => !isBase);
  if (second) return unsettled("it names several periods");
  if (named) {
    const at = indexOf(named.period, series, subject);
    return at < 0 ? lacking(named.period) : { at, isNamed: true };
  }
  const { around } = subject;
  if (!around) return { at: series.length - 1, isNamed: false };
  const at = series.findLastIndex(({ period }) => isIn(period, around));
  return at < 0
    ? lacking(around)
    : { at, isNamed: grainOf(series[at]!.period) === grainOf(around) };
}

export function lacking(period: Period): Finding {
  return unsettled(`the rows have no figure for ${showPeriod(period)} as such`);
}

/** Each pair of an earlier and a later point that the words may mean. */
function endsOf(series: Point[], subject: Subject): [Point, Point][] | Finding {
  const end = endOf(series, subject);
  if ("message" in end) return end;
  const { lag, periods } = subject;
  const to = series[end.at]!;
  const [base, second] = periods.filter(({ isBase }) => isBase);
  if (second) return unsettled("it names several periods");
  if (base) {
    const earlier = indexOf(base.period, series.slice(0, end.at), {});
    const at = earlier >= 0 ? earlier : indexOf(base.period, series, subject);
    return at < 0 || at === end.at ? lacking(base.period) : [[series[at]!, to]];
  }
  const from = lag
    ? series.find(({ period }) => {
      const days = startOf(to.period) - startOf(period);
      return days >= lag.days[0]! && days <= lag.days[1]!;
    })
    : series[end.at - 1];
  if (!from) return unsettled(`the rows have nothing to compare ${showPeriod(to.period)} with`);
  return end.isNamed || lag ? [[from, to]] : [[from, to], [series[0]!, to]];
}

/** How far something moved, by each measure of that which the words may mean. */
export interface Change {
  sizes: Decimal[];
  /** The last of `sizes`, where that is a share of the earlier level. */
  share?: Decimal;
  message: string;
  facts: Fact[];
}

/** One change for each reading of the periods. A column that holds a change is taken as it is. */
export function changesOf(facts: Fact[], { subject, source }: Lookup): Change[] | Finding {
  const series = seriesOf(facts, source);
  const name = showSubject(facts, source);
  const positive = movementOf(facts[0]!.names);
  const { sentence: { tokens }, read } = subject.statement;
  // In "growth fell" it is the growth that moves, and not what grew.
  const isOfItself = subject.clues.some((clue) =>
    facts[0]!.names.includes(clue.name) &&
    clue.tokens.some((i) =>
      i >= 0 && !read.has(i) && movementOf([{ ...clue.name, text: tokens[i]!.word }])
    )
  );
  if (positive && !isOfItself) {
    const end = series.length > 0 ? endOf(series, subject) : undefined;
    if (end && "message" in end) return end;
    const level = end ? series[end.at] : levelOf(facts, source);
    if (!level || subject.lag && !/yoy|mom|qoq|wow/i.test(name)) {
      return unsettled(`the rows do not say which change "${name}" is`);
    }
    const size = positive === "up" ? level.value : level.value.neg();
    return [{ sizes: [size], message: `${name} is ${showLevel(level)}`, facts: level.facts }];
  }
  if (series.length < 2) return unsettled(`the rows do not have ${name} for two periods`);
  const ends = endsOf(series, subject);
  if (!Array.isArray(ends)) return ends;
  return ends.map(([from, to]) => {
    const size = to.value.minus(from.value);
    const share = from.value.gt(0) ? size.div(from.value) : undefined;
    const message = `${name} went from ${showLevel(from)} to ${showLevel(to)}`;
    return {
      sizes: share ? [size, share] : [size],
      share,
      message,
      facts: [...from.facts, ...to.facts],
    };
  });
}

/** A change of up to the first share is flat, and one of more than the second is not. */
const FLAT = [0.01, 0.05] as const;

function moves(size: Decimal, sense: Sense): boolean {
  return sense === "up" ? size.gt(0) : size.lt(0);
}

export function direction(
  facts: Fact[],
  { sense, ...lookup }: Lookup & Pick<Test & { kind: "direction" }, "sense">,
): Finding {
  const findings = linesOf(facts, lookup.source).map((line) => {
    const changes = changesOf(line, lookup);
    if (!Array.isArray(changes)) return changes;
    const each = changes.map(({ sizes: [size], share, message, facts }): Finding => {
      if (sense === "up" || sense === "down") {
        return ifOfThatSize({ holds: moves(size!, sense), message, facts }, {
          share,
          statement: lookup.subject.statement,
        });
      }
      const isSmall = size!.isZero() || sense === "flat" && share?.abs().lte(FLAT[0]);
      const isLarge = share?.abs().gt(sense === "flat" ? FLAT[1] : FLAT[0]);
      return { holds: isSmall || (isLarge ? false : undefined), message, facts };
    });
    return agreed(each, { doubt: "it depends on the period, which the words do not name" });
  });
  return agreed(findings, {
    doubt: "it holds for some of the rows that it may mean, and not for others",
  });
}

export function streak(
  facts: Fact[],
  { sense, subject, source }: Lookup & { sense: Sense },
): Finding {
  const { length, isExact } = subject.statement.streak!;
  const findings = linesOf(facts, source).map((line): Finding => {
    const series = seriesOf(line, source);
    const name = showSubject(line, source);
    if (series.length < 2 || subject.lag || movementOf(line[0]!.names)) {
      return unsettled(`the rows do not have ${name} period by period`);
    }
    const end = endOf(series, subject);
    if ("message" in end) return end;
    let start = end.at;
    while (start > 0 && moves(series[start]!.value.minus(series[start - 1]!.value), sense)) start--;
    const run = end.at - start;
    const seen = series.slice(Math.max(0, start - 1), end.at + 1);
    const message = `${name} ${sense === "up" ? "rose" : "fell"} ${
      counted(run, "time")
    } in a row up to ${showPeriod(series[end.at]!.period)}`;
    const found = { message, facts: seen.flatMap(({ facts }) => facts) };
    if (hasGap(seen)) return { ...found, message: `${message}, but the rows skip a period` };
    if (run < length && start === 0) {
      return { ...found, message: `${message}, and the rows go no further back` };
    }
    return { ...found, holds: isExact ? run === length : run >= length };
  });
  return agreed(findings, {
    doubt: "it holds for some of the rows that it may mean, and not for others",
  });
}

const LONGEST = { day: 1, week: 7, month: 31, quarter: 92, half: 184, year: 366 };

function hasGap(series: { period: Period }[]): boolean {
  return series.some(({ period }, i) =>
    i > 0 && startOf(period) - startOf(series[i - 1]!.period) > LONGEST[grainOf(period)!]
  );
}

/** A query with one of these may have left out the period that holds the record. */
const LEAVES_ROWS_OUT =
  /\blimit\b|\b(?:where|having)\b[^]*(?:[<>]|\bbetween\b|\bin\s*\(|\blike\b|\b(?:19|20)\d\d\b)/i;

/** "A record", or "the highest since March". */
export function record(
  facts: Fact[],
  { sense, subject, source }: Lookup & { sense: Sense },
): Finding {
  const since = subject.periods.find(({ isBase }) => isBase)?.period;
  const findings = linesOf(facts, source).map((line): Finding => {
    const series = seriesOf(line, source);
    const name = showSubject(line, source);
    if (series.length < 2) return unsettled(`the rows do not have ${name} for two periods`);
    const end = endOf(series, subject);
    if ("message" in end) return end;
    const own = series[end.at]!;
    const start = since
      ? series.slice(0, end.at).findLastIndex(({ period }) => isIn(period, since))
      : -1;
    const isAfter = ({ period }: Point) =>
      !since || start >= 0 || startOf(period) > startOf({ year: own.period.year, ...since });
    const earlier = series.slice(start + 1, end.at).filter(isAfter);
    const beating = earlier.findLast(({ value }) => moves(value.minus(own.value), sense));
    const said = `${name} is ${showLevel(own)}`;
    if (beating) {
      const message = `${said}, and was ${showLevel(beating)}`;
      return { holds: false, message, facts: [...beating.facts, ...own.facts] };
    }
    const seen = [...earlier, own];
    const isWhole = since
      ? start >= 0 && !hasGap([series[start]!, ...seen])
      : earlier.length > 0 && !LEAVES_ROWS_OUT.test(source.table.step.sql ?? "");
    const message = `${said}, the ${sense === "up" ? "highest" : "lowest"} of ${
      counted(seen.length, "period")
    } from ${showPeriod(seen[0]!.period)}`;
    return isWhole
      ? { holds: true, message, facts: seen.flatMap(({ facts }) => facts) }
      : unsettled(`${message}, but the rows may not go back far enough`);
  });
  return agreed(findings, {
    doubt: "it holds for some of the rows that it may mean, and not for others",
  });
}
