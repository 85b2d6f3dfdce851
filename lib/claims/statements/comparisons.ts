/** "A was higher than B": which facts are A and B, and whether it was. */

import { sum } from "../../core/decimal.ts";
import type { Sense } from "../../prose/context/direction.ts";
import { isIn } from "../../prose/periods.ts";
import { showNumber } from "../measure.ts";
import { contest, inGroupOf, type Size } from "./across_rows.ts";
import { THE_REST, within } from "./clues.ts";
import {
  ANY,
  type Clue,
  coverOf,
  isAdditive,
  isTotal,
  isUnit,
  likeliest,
  scoreOf,
  SHARE,
  type Slice,
  type Wanted,
} from "./facts.ts";
import { wordsOf } from "./find.ts";
import { type Test } from "./triggers.ts";
import { agreed, type Finding, ifOfThatSize } from "./findings.ts";
import type { Lookup } from "./over_time.ts";

/** Two slices that a comparison may set against each other. */
export interface Pair {
  own: Slice;
  other: Slice;
  /** The axes on which they differ. */
  axes: number[];
  score: number;
}

const LEADS_TO_SUBJECT = /^(?:(?:likely|often|common|frequent|prevalent|\S+s) )?(?:in|among|for)\b/;
const MOST_SLICES = 80;
/** What counts against a pair for each axis on which its slices differ. */
const PER_DIFFERENCE = 0.15;

export function pairsOf(slices: Slice[], { subject, source }: Lookup): Pair[] {
  const { statement: { test, trigger, sentence: { tokens } }, clues } = subject;
  const side = test?.kind === "comparison" ? test.other : undefined;
  // "Compared with North, South was higher".
  const isFronted = side !== undefined && side.first < trigger.first;
  const left = clues.filter(({ at }) => !side || at < side.first || isFronted && at > side.last);
  const right = clues.filter(({ at }) => side && within(at, side));
  const shared = clues.filter(({ at }) => side && !isFronted && at > side.last);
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
    LEADS_TO_SUBJECT.test(tokens.slice(trigger.last + 1, at).map(({ word }) => word).join(" "));
  const names = (some: Clue[]) => new Set<Wanted>(some.map(({ name }) => name));
  const [ours, theirs] = [
    names(side ? left : left.filter(({ at }) => isSubject(at))),
    // What both sides say alike does not tell them apart.
    names(
      right.filter(({ name, strength }) =>
        !left.some((one) => one.name === name && one.at >= 0 && one.strength >= strength)
      ),
    ),
  ];
  const repeated = names(right.filter(({ strength }) => strength > 0.99));
  const measures = source.measures;
  const isPlain = (name: Wanted) => isTotal(name) || isUnit(name);
  const isShare = ({ facts }: Slice) => SHARE.test(facts[0]!.field.name.text);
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
          // "Women who work" against "women who do not" are women on both sides.
          if (repeated.has(a) && !theirs.has(b)) return false;
          const isMain = axes.every((i) =>
            i === axis || !ours.has(own.names[i]) && !theirs.has(other.names[i])
          );
          return theirs.has(b) ||
            (isMain ? isOfRest && !isPlain(b) && axis !== measures : isPlain(b));
        });
        // In "than its costs were in South", South is one side's, and may not be dropped.
        const isLeftOut = shared.some(({ name, strength }) =>
          strength > 0.99 && !source.isLong && ![...own.names, ...other.names].includes(name)
        );
        if (isLeftOut || !isSaid || !axes.some((axis) => ours.has(own.names[axis]))) return [];
        if (!isOfRest && !axes.some((axis) => theirs.has(other.names[axis]))) return [];
        // In "a higher rate than South customers", no rate is set against a count of customers.
        if (axes.length > 1 && isShare(own) !== isShare(other)) return [];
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
  const { source, subject: { statement } } = lookup;
  // "The rest" may be each of the others, or their sum.
  const isOfSum = !ofChange && wordsOf(statement).includes("rest");
  const against = (ours: Size, one: Size): Finding => {
    const [size, base] = [ours.sizes[0]!, one.sizes[0]!];
    // What fell did not "rise less".
    const isNoRise = ofChange && !source.isLong && !size.gt(0) && sense === "down";
    // Shares are as often told apart by their points as by their ratio.
    const isAmount = !ofChange && base.gt(0) && isAdditive(source, ours.facts[0]!);
    return ifOfThatSize({
      holds: isNoRise ? undefined : exceeds(ours, one, sense),
      message: `${ours.message}, and ${one.message}`,
      facts: [...ours.facts, ...one.facts],
    }, { share: isAmount ? size.minus(base).div(base) : undefined, statement });
  };
  return contest({
    own: own.facts,
    // A long table may hold several breakdowns, and "the rest" are those of the subject's own.
    others: source.isLong ? inGroupOf(own, { ...lookup, others: other.facts }) : other.facts,
    axes,
    ofChange,
    otherPeriod: isApart ? theirs.period : undefined,
    judge: (ours, others) =>
      agreed(
        [...others, ...isOfSum && isAdditive(source, ours.facts[0]!) ? [sumOf(others)] : []].map((
          one,
        ) => against(ours, one)),
        { doubt: "it holds against some of the others, and not against all" },
      ),
  }, { ...lookup, subject });
}

/** Undefined where the measures of size disagree. */
function exceeds(a: Size, b: Size, sense: Sense): boolean | undefined {
  const each = new Set(
    a.sizes.map((size, i) => size.cmp(b.sizes[i] ?? size) === (sense === "up" ? 1 : -1)),
  );
  return each.size === 1 ? each.has(true) : undefined;
}

function sumOf(parts: Size[]): Size {
  const total = sum(parts.map(({ sizes }) => sizes[0]!));
  const facts = parts.flatMap((part) => part.facts);
  return { sizes: [total, total], message: `the rest come to ${showNumber(total)}`, facts };
}
