/** Looks a statement up in the steps' rows. It has a verdict only if every likely reading gives the same. */

import type { CitedCells, StatementResult } from "../../core/result.ts";
import { listed } from "../../core/wording.ts";
import { termOf } from "../../prose/terms.ts";
import { CLEAR } from "../wording/sentences.ts";
import type { Vocabulary } from "../wording/vocabulary.ts";
import { comparison, pairsOf, rank } from "./across_rows.ts";
import { nounsOf, type Subject, unexplainedIn, within } from "./clues.ts";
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
import type { Test } from "./find.ts";
import { agreed, every, type Finding, negated, unsettled } from "./findings.ts";
import { direction, type Lookup, record, seriesOf, streak } from "./over_time.ts";

export type Resolution = Pick<StatementResult, "verdict" | "message" | "cells">;

export function resolve(subject: Subject, { tables }: Vocabulary): Resolution {
  const found = [...tables.values()].map(factsOf).filter(({ all }) => all.length > 0)
    .map((source) => ({ source, ...inStep({ subject, source }) }));
  const settled = found.filter(({ holds }) => holds !== undefined);
  const cited = settled.filter(({ source }) => subject.steps.has(source.table.step.step));
  // A step that has no word for it says nothing, but one that is in doubt counts against the others.
  const heard = cited.length > 0 ? cited : settled;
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
  const parts = partsOf(subject);
  return every(parts.map((part) => {
    const lookup = { subject: part, source };
    const finding = ifUnderstood(tested({ ...lookup, test, among: parts.length }), lookup);
    return isNegated ? negated(finding) : finding;
  }));
}

const MOST_PARTS = 12;

/** "North and South grew" is two statements, and so is "revenue rose in May and June". */
function partsOf(subject: Subject): Subject[] {
  const { statement: { sentence: { tokens }, quantifier }, clues, periods } = subject;
  const listOf = <T extends { first: number; last: number }>(items: T[]) => {
    const isNext = (a: T, b: T | undefined) =>
      b !== undefined && b.first > a.last && /^(?:, |and |or |nor )+(?:in |the |for )*$/.test(
        tokens.slice(a.last + 1, b.first).map(({ word }) => `${word} `).join(""),
      );
    return items.filter((one, i) =>
      isNext(one, items[i + 1]) || i > 0 && isNext(items[i - 1]!, one)
    );
  };
  const clear = clues.filter(({ strength, tokens }) => strength >= CLEAR && tokens[0]! >= 0)
    .map((clue) => ({ clue, first: clue.tokens[0]!, last: clue.tokens.at(-1)! }));
  let parts = [subject];
  for (const alike of Map.groupBy(clear, ({ clue }) => clue.name.dimension).values()) {
    const list = quantifier?.means === "only" ? [] : listOf(alike);
    const isListed = (clue: Clue) => list.some((one) => clue.tokens.some((i) => within(i, one)));
    // A longer name may have the whole list in it.
    const isOneName = clues.some(({ tokens, strength }) =>
      strength >= CLEAR && list.every(({ first }) => tokens.includes(first))
    );
    const isSplit = parts[0]!.clues.filter(isListed).length < clues.filter(isListed).length;
    if (list.length === 0 || isOneName || isSplit || parts.length * list.length > MOST_PARTS) {
      continue;
    }
    parts = parts.flatMap((part) =>
      list.map((own) => {
        const others = list.filter((one) => one !== own);
        const read = new Set([
          ...part.statement.read,
          ...others.flatMap(({ clue }) => clue.tokens),
        ]);
        const kept = part.clues.filter((clue) =>
          !isListed(clue) || clue.tokens.every((i) => !others.some((one) => within(i, one)))
        );
        return { ...part, clues: kept, statement: { ...part.statement, read } };
      })
    );
  }
  const times = listOf(
    periods.filter(({ isOwn }) => isOwn).map((when) => ({ when, first: when.at, last: when.last })),
  );
  if (times.length === 0 || times.length > MOST_PARTS || times.some(({ when }) => when.isBase)) {
    return parts;
  }
  return parts.flatMap((part) => times.map(({ when }) => ({ ...part, periods: [when] })));
}

const OF_SHARES = new Set(
  "likely likelihood probability proportion rate share prevalent risk common often frequently"
    .split(" ").map(termOf),
);

/** `among` is the number of things that the clause says it of together. */
type Testing = Lookup & { test: Test; among: number };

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
  const { subject, source, test, among } = testing;
  const { quantifier } = subject.statement;
  const axis = quantifiedAxis(testing);
  if (axis === undefined) {
    // "Both North and South" has been split, and "higher than all others" needs no more.
    const isSpent = (among > 1 || source.isLong || test.kind === "rank") &&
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
  const isException = statement.sentence.tokens.some(({ word }, i) =>
    within(i, statement) && word === "except"
  );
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

/** A long table's labels are paraphrased, so this share of the words will do to call a statement true. */
const ENOUGH = 0.4;

/** A finding stands only if its facts are what the words are about. */
function ifUnderstood(finding: Finding, { subject, source }: Lookup): Finding {
  const { holds, facts } = finding;
  if (holds === undefined) return finding;
  const { words, explained } = unexplainedIn(subject, { facts, source });
  const isFalse = holds === subject.statement.isNegated;
  // Where a long table's total was taken for want of a name, the words may yet be about one part.
  const tookTotal = facts[0]!.names.some((name) =>
    name && isTotal(name) && !subject.clues.some((clue) => clue.name === name)
  );
  if (source.isLong && isFalse && tookTotal) {
    return { message: `${finding.message}, but the words may mean another row`, facts };
  }
  const share = explained / (explained + words.length || 1);
  const isEnough = source.isLong && !isFalse && share >= ENOUGH &&
    words.every(({ kind }) => kind === "word");
  if (words.length === 0 || isEnough) {
    return finding;
  }
  return unsettled(
    `${source.table.step.step} has nothing called ${listed(words.map(({ text }) => `"${text}"`))}`,
  );
}
