/** Looks a statement up in the steps' rows. It has a verdict only if every likely reading gives the same. */

import type { CitedCells, StatementResult } from "../../core/result.ts";
import { listed } from "../../core/wording.ts";
import { type Period, startOf } from "../../prose/periods.ts";
import { termOf } from "../../prose/terms.ts";
import { CLEAR } from "../wording/sentences.ts";
import { isMeasure, type Vocabulary } from "../wording/vocabulary.ts";
import { nounsOf, type Subject, within } from "./clues.ts";
import { comparison, pairsOf } from "./comparisons.ts";
import { ifCovered } from "./coverage.ts";
import {
  type Clue,
  type Fact,
  type Facts,
  factsOf,
  isTotal,
  likeliest,
  movementOf,
  scoreOf,
  showSubject,
  type Slice,
  slicesOf,
} from "./facts.ts";
import { wordsOf } from "./find.ts";
import { type Test } from "./triggers.ts";
import { agreed, every, type Finding, negated, unsettled } from "./findings.ts";
import { direction, type Lookup, record, seriesOf, streak } from "./over_time.ts";
import { narrowedMeasure, partsOf } from "./parts.ts";
import { rank } from "./ranks.ts";

export type Resolution = Pick<StatementResult, "verdict" | "message" | "cells">;

export function resolve(subject: Subject, { tables }: Vocabulary): Resolution {
  const found = [...tables.values()].map(factsOf).filter((source) => canAnswer({ subject, source }))
    .map((source) => ({ source, ...inStep({ subject, source }) }));
  const decided = found.filter(({ holds }) => holds !== undefined);
  const cited = decided.filter(({ source }) => subject.steps.has(source.table.step.step));
  // A step that has no word for it says nothing, but one that is in doubt counts against the others.
  const heard = cited.length > 0 ? cited : decided;
  if (heard.length === 0) {
    const [nearest] = found.sort((a, b) => nearness(b, subject) - nearness(a, subject));
    const message = nearest?.message ?? "no step has rows to look it up in";
    return { verdict: "unresolved", message, cells: nearest ? cellsOf(nearest) : [] };
  }
  const steps = listed(heard.map(({ source }) => source.table.step.step));
  const { holds, message } = agreed(heard, { doubt: `the steps ${steps} do not agree on it` });
  return {
    verdict: holds === undefined ? "unresolved" : holds ? "true" : "false",
    message,
    cells: holds === undefined ? [] : cellsOf(heard[0]!),
  };
}

/** Where the measure is known, if only from the words around, a step that lacks it cannot answer. */
function canAnswer({ subject, source: { all, isLong, table } }: Lookup): boolean {
  const measures = subject.clues.filter(({ name }) => isMeasure(name));
  return all.length > 0 && (isLong || measures.every(({ strength }) => strength < CLEAR) ||
    table.fields.some((field) => measures.some(({ name }) => name === field.name)));
}

/** How likely a step is the one that was meant, and so has the most useful reason. */
function nearness(
  { source: { table }, facts }: Finding & { source: Facts },
  { steps, clues }: Subject,
): number {
  const isOwn = ({ name }: Clue) =>
    table.fields.some((field) => field.name === name) ||
    table.labels.some(({ dimension }) => dimension === name.dimension);
  return clues.filter(isOwn).length + Number(steps.has(table.step.step)) + Math.sign(facts.length);
}

function cellsOf({ source, facts }: { source: Facts; facts: Fact[] }): CitedCells[] {
  if (facts.length === 0) return [];
  return [{
    step: source.table.step.step,
    rows: [...new Set(facts.map(({ row }) => row))].sort((a, b) => a - b),
    columns: [...new Set(facts.map(({ field }) => field.column.name))],
  }];
}

function inStep({ subject, source }: Lookup): Finding {
  const { test, isNegated } = subject.statement;
  if (!test) return unsettled("its words do not say which way the numbers must lie");
  const read = narrowedMeasure({ subject, source });
  if ("message" in read) return read;
  return every(
    partsOf(read).map((part) => {
      const testing = { subject: part, source, test };
      const finding = ifCovered(tested(testing), testing);
      return isNegated ? negated(finding) : ifHeldBefore(finding, testing);
    }),
  );
}

const CONTINUES = /^(?:again|still|remain(?:s|ed)?|stay(?:s|ed)|continue[sd]?|kept|keeps)$/;

/** "Rose again" and "remained the largest" also say that it was so in the period before. */
function ifHeldBefore(finding: Finding, testing: Testing): Finding {
  const { subject, source, test: { sense } } = testing;
  const { statement } = subject;
  const word = wordsOf(statement).find((word) => CONTINUES.test(word));
  const isLevel = sense === "flat" || sense === "unchanged";
  if (!finding.holds || !word || isLevel || statement.streak) return finding;
  const now = latestOf(finding.facts);
  const around = now &&
    latestOf(source.all.filter(({ period }) => period && startOf(period) < startOf(now)));
  const earlier = around && tested({ ...testing, subject: { ...subject, periods: [], around } });
  return earlier?.holds ? finding : {
    message: `${finding.message}, but for "${word}" the rows must show it in the period before too`,
    facts: finding.facts,
  };
}

function latestOf(facts: Fact[]): Period | undefined {
  return facts.flatMap(({ period }) => period ?? []).sort((a, b) => startOf(b) - startOf(a))[0];
}

const OF_SHARES = new Set(
  "likely likelihood probability proportion rate share prevalent risk common often frequently"
    .split(" ").map(termOf),
);

type Testing = Lookup & { test: Test };

/** One of the things that "all regions" stands for. */
interface Member {
  axis: number;
  name: Fact["names"][number];
}

/** One way to take the words. Given a `member`, `judge` looks only at that one's facts. */
interface Reading {
  slice: Slice;
  judge(member?: Member): Finding;
}

function tested(testing: Testing): Finding {
  const { subject, source, test } = testing;
  const { quantifier } = subject.statement;
  const axis = quantifiedAxis(testing);
  if (axis === undefined) {
    // "Both North and South" has been split, and "higher than all others" needs no more.
    const isSpent = (subject.together || source.isWordy || test.kind === "rank") &&
        /all|both/.test(quantifier?.means ?? "") ||
      test.kind === "comparison" && test.other && within(quantifier?.noun ?? -1, test.other);
    if (quantifier && !isSpent) return unsettled("the rows do not show which ones it is said of");
    return ofReadings(readingsOf(testing), { source, judge: (reading) => reading.judge() });
  }
  if (test.kind === "rank") return unsettled(UNREAD);
  if (axis === "periods") {
    const judge = ({ slice }: Reading) => inEveryPeriod(slice.facts, testing);
    return ofReadings(readingsOf(testing), { source, judge });
  }
  const { dimension } = source.table.labels[axis]!;
  const clues = subject.clues.filter(({ name }) => name.dimension !== dimension);
  const readings = readingsOf({ ...testing, subject: { ...subject, clues } }, { each: axis });
  return ofReadings(readings, {
    source,
    judge({ slice, judge }) {
      const names = new Set(slice.facts.map(({ names }) => names[axis]));
      return quantified(
        [...names].map((name) => ({ name, finding: judge({ axis, name }) })),
        subject,
      );
    },
  });
}

/** With `each`, every name on that axis is to be judged by itself, and so their total is left out. */
function readingsOf(testing: Testing, { each }: { each?: number } = {}): Reading[] {
  const { subject, source, test } = testing;
  const { statement, clues } = subject;
  const slices = slicesFor(testing).filter(({ names }) =>
    each === undefined || !isTotal(names[each])
  );
  const plain = likeliest(slices.map((slice) => ({ slice, score: scoreOf(slice, clues) })))
    .map(({ slice }): Reading => ({
      slice,
      judge: (member) => bySelf(narrowed(slice, member), testing),
    }));
  if (test.kind !== "comparison") return plain;
  if (statement.streak) return [];

  const paired = () =>
    pairsOf(slices, testing).map((pair): Reading => ({
      slice: pair.own,
      judge: (member) =>
        comparison({
          ...pair,
          own: narrowed(pair.own, member),
          other: narrowed(pair.other, member),
        }, { ...testing, test }),
    }));
  const { other } = test;
  if (!other) {
    // "South had higher costs" may set it against the others, or against the period before.
    const isDated = !source.isLong && !test.ofChange &&
      plain.some(({ slice }) => seriesOf(slice.facts, source).length > 1);
    return [...paired(), ...isDated ? plain : []];
  }
  const own = new Set(clues.filter(({ at }) => !within(at, other)).map(({ name }) => name));
  const namesOther = clues.some(({ name, at, strength, tokens }) =>
    strength >= CLEAR && tokens[0]! >= 0 && within(at, other) && !own.has(name)
  );
  const namesTime = subject.lag !== undefined ||
    subject.periods.some(({ at }) => within(at, other));
  return namesTime && !namesOther && !test.ofChange ? plain : paired();
}

/** A column of changes counts for this much more, where there are no periods to work one out from. */
const HOLDS_CHANGE = 0.2;

function slicesFor({ subject: { statement, clues }, source, test }: Testing): Slice[] {
  const words = statement.sentence.tokens.slice(statement.first, statement.last + 1);
  const wantsShare = words.some(({ term }) => OF_SHARES.has(term));
  const wantsChange = test.kind === "direction" ||
    "ofChange" in test && test.ofChange !== undefined;
  const slices = slicesOf(source, { clues, wantsShare, wantsChange });
  if (!wantsChange) return slices;
  return slices.flatMap((slice) => {
    const isDated = slice.facts[0]!.period !== undefined;
    if (movementOf(slice.names)) {
      return isDated && !source.isLong ? slice : { ...slice, cost: slice.cost - HOLDS_CHANGE };
    }
    return isDated || source.isLong && test.kind !== "direction" ? slice : [];
  });
}

const grouped = new WeakMap<Slice, Map<Member["name"], Fact[]>>();

function narrowed(slice: Slice, member: Member | undefined): Slice {
  if (!member) return slice;
  const groups = grouped.getOrInsertComputed(
    slice,
    () => Map.groupBy(slice.facts, ({ names }) => names[member.axis]),
  );
  return { ...slice, facts: groups.get(member.name) ?? [] };
}

/** Any test but a comparison of one slice with another. "Higher than in May" is a direction. */
function bySelf(slice: Slice, testing: Testing): Finding {
  const { test, subject: { statement } } = testing;
  const { sense } = test;
  if (statement.streak) {
    const isRun = test.kind === "direction" && (sense === "up" || sense === "down");
    return isRun ? streak(slice.facts, { ...testing, sense }) : unsettled(UNREAD);
  }
  if (test.kind === "rank") return rank(slice, { ...testing, test });
  if (test.kind === "record") return record(slice.facts, { ...testing, sense: test.sense });
  return direction(slice.facts, { ...testing, sense });
}

const UNREAD = "tieout cannot look up a statement of this form";

/** Where the words name no measure, it is false if it fails for the step's first one and for most. */
function ofReadings(
  readings: Reading[],
  { source, judge }: Pick<Lookup, "source"> & { judge(reading: Reading): Finding },
): Finding {
  if (readings.length === 0) {
    return unsettled(`${source.table.step.step} has no rows that its words compare`);
  }
  const doubt = "it holds for some of the rows that it may mean, and not for others";
  const measures = [...Map.groupBy(readings, ({ slice }) => slice.names[source.measures]).values()]
    .map((some) => agreed(some.map(judge), { doubt }));
  const failing = measures.filter(({ holds }) => holds === false);
  if (failing[0] === measures[0] && failing.length * 2 > measures.length) return failing[0]!;
  return agreed(measures, { doubt: "it depends on the measure, which the words do not name" });
}

// "All regions", "no region", "only North", "every month".

function quantifiedAxis({ subject, source }: Lookup): number | "periods" | undefined {
  const { statement: { quantifier, sentence: { tokens }, test }, clues, settings } = subject;
  if (!quantifier) return;
  const { noun, means } = quantifier;
  const side = test?.kind === "comparison" ? test.other : undefined;
  if (
    side && within(noun, side) ||
    test?.kind === "rank" && means !== "only" && noun > subject.statement.trigger.last &&
      tokens[noun - 1]?.word === "all"
  ) return;
  if (/^(?:day|week|month|quarter|year)s?$/.test(tokens[noun]!.word)) return "periods";
  const axis = source.table.labels.findIndex(({ column, dimension }) =>
    nounsOf(column, settings).includes(tokens[noun]!.term.replace(/^!/, "")) ||
    means === "only" && clues.some(({ name, at }) => at === noun && name.dimension === dimension)
  );
  return axis < 0 ? undefined : axis;
}

function quantified(
  members: { name: Fact["names"][number]; finding: Finding }[],
  { statement, clues }: Subject,
): Finding {
  const { means } = statement.quantifier!;
  const named = new Set(clues.filter(({ strength }) => strength >= CLEAR).map(({ name }) => name));
  const isNamed = members.some(({ name }) => named.has(name!));
  if (members.length < 2 || means === "both" && members.length > 2) {
    return unsettled("the rows do not show which ones it is said of");
  }
  // "All regions but South" and "no region except North" are as "only".
  const isException = wordsOf(statement).some((word) => word === "except" || word === "but");
  if (isNamed !== (means === "only" || isException)) return unsettled(UNREAD);
  return every(
    members.map(({ name, finding }) =>
      (means === "all" || means === "both") !== named.has(name!) ? finding : negated(finding)
    ),
  );
}

function inEveryPeriod(facts: Fact[], { test, subject, source }: Lookup & { test: Test }): Finding {
  const series = seriesOf(facts, source);
  const { means } = subject.statement.quantifier!;
  if (
    test.kind !== "direction" || means === "only" || subject.periods.length > 0 || series.length < 3
  ) {
    return unsettled(
      series.length < 3
        ? `the rows do not have ${showSubject(facts, source)} period by period`
        : UNREAD,
    );
  }
  const findings = series.slice(1).map(({ period }, i) => {
    const pair = [...series[i]!.facts, ...series[i + 1]!.facts];
    const finding = direction(pair, {
      source,
      subject: { ...subject, around: period },
      sense: test.sense,
    });
    return means === "none" ? negated(finding) : finding;
  });
  return every(findings);
}
