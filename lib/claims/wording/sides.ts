/**
 * For a claim on several cells, whether the words have each on its own side: the subject is the
 * numerator or the `to`, and what it is compared with is the denominator or the `from`.
 */

import { directionOf, isComparative } from "../../prose/context/direction.ts";
import { isIn, showPeriod } from "../../prose/periods.ts";
import { cellsOf, type Cited, numberOf, periodsOf } from "./cited.ts";
import type { Doubt, Reading } from "./computed.ts";
import type { Cue } from "./context.ts";
import { isNear } from "./nearest.ts";
import { CLEAR, spanOf } from "./sentences.ts";
import { isMeasure } from "./vocabulary.ts";

/** What stands between a number and the thing that it is measured against. */
const TO_BASE =
  /^(?:(?:\p{L}+ ){0,2}than|times(?: as \p{L}+(?: \p{L}+)? as)?|as \p{L}+ as|above|below|(?<loosely>of|per))(?: (?:that|those|of|the|in|for))*$/u;

const TOGETHER =
  /^(?:total|totall?ed|overall|combined|altogether|together|all|across|both|with|plus|includ\w+)$/;

export function doubtsOfSides(reading: Reading): Doubt[] {
  const { context, cited, computed: { subject, base } } = reading;
  if (subject.length + base.length < 2 && cited.length < 2) return [];
  const cues = context.cues.filter((cue) =>
    cue.strength >= CLEAR && cue.role !== "excluded" && !cue.isPattern
  );
  return [...Map.groupBy(cues, ({ dimension }) => dimension)].flatMap(([dimension, all]) => {
    const [{ name, period }] = all as [Cue];
    const column = cited.flatMap(({ table }) => table.labels)
      .find((label) => label.dimension === dimension)?.column;
    // `period_agreement.ts` and `movement.ts` have the periods of a change.
    if (period ? cited.some(({ end }) => end) : !column && !isMeasure(name!)) return [];
    const near = all.filter(isNear);
    const nearest = near.length > 0 ? near : all.filter((cue) => cue.distance === all[0]!.distance);
    const found = checkSides(nearest, { ...reading, isLabel: column !== undefined });
    if (!found) return [];
    return { aspect: period ? "period" : column ? "label" : "measure", column, ...found };
  });
}

function has(cells: Cited[], { name, period }: Cue): boolean {
  return cells.some((one) =>
    period
      ? periodsOf(one).some((own) => isIn(own, period))
      : one.fields.some((field) => field.name === name) ||
        one.rows.some(({ labels }) => labels.includes(name))
  );
}

const shown = ({ name, period }: Cue) => name?.text ?? showPeriod(period!);

/** For the cues of one dimension. An empty result leaves it unchecked. */
function checkSides(
  cues: Cue[],
  reading: Reading & { isLabel: boolean },
): Pick<Doubt, "objection" | "suspicion"> | undefined {
  const { context, cited, computed: { kind, subject, base }, written, isLabel } = reading;
  const links = new Map(cues.map((cue) => [cue, linkTo(cue, reading)]));
  const bases = cues.filter((cue) => links.get(cue));
  const subjects = cues.filter((cue) => !links.get(cue) && cue.role === "subject");
  const isSure = (cue: Cue) => isNear(cue) && cue.isBinding;
  const stray = subjects.some((cue) => has(subject, cue))
    ? undefined
    : subjects.find((cue) => has(cited, cue));
  if (base.length === 0) {
    if (!isLabel) return;
    if (stray && isSure(stray)) {
      return { objection: `${written} is not worked out from ${shown(stray)}` };
    }
    const isWhole = subject.every((one) => cues.some((cue) => has([one], cue)));
    const [part, other] = cues;
    if (isWhole || !has(subject, part!)) return stray && {};
    const isOnlyPart = kind === "sum" && !other && isSure(part!) && part!.role === "subject" &&
      !context.own.some(({ word }) => TOGETHER.test(word));
    return isOnlyPart
      ? { objection: `The words name only ${shown(part!)}, but ${written} adds others to it` }
      : {};
  }

  const foreign = bases.find((cue) => links.get(cue) === "firm" && !has(cited, cue));
  if (isLabel && foreign && !bases.some((cue) => has(cited, cue))) {
    return {
      objection: `The draft sets ${written} against ${
        shown(foreign)
      }, which the claim does not cite`,
    };
  }
  if (kind === "difference") {
    const objection = wrongOrder([subjects[0], bases[0]], reading);
    if (objection) return { objection };
    // Which is taken from which is a matter of sign, so either may come first.
    const isEachNamed = [subject, base].every((side) => cues.some((cue) => has(side, cue)));
    return isLabel && !isEachNamed && stray ? {} : undefined;
  }
  // "3 times smaller" turns a ratio over.
  const isTurned = context.own.some(({ word }, i) =>
    /^(?:lower|less|fewer|smaller)$/.test(word) &&
    /^(?:times|x)$/.test(context.own[i - 1]?.word ?? "")
  );
  if (isTurned) return isLabel ? {} : undefined;
  const inverted = bases.some((cue) => has(base, cue))
    ? undefined
    : bases.find((cue) => has(subject, cue));
  if (stray && isSure(stray) && inverted) {
    const [top, bottom] = [inverted, stray].map(shown);
    return {
      objection:
        `The draft sets ${bottom} against ${top}, but ${written} is ${top} against ${bottom}`,
    };
  }
  if (stray && isSure(stray) && kind === "share" && isLabel) {
    return {
      objection: `${written} is not ${shown(stray)}'s share, but that of what the claim divides`,
    };
  }
  if (stray?.period && !cues.some((cue) => has(subject, cue))) {
    return {
      suspicion: `The words name only ${shown(stray)}, which is what ${written} is set against`,
    };
  }
  // In "the ratio of South to North" both are named, and nothing here reads which is which.
  const [first] = subjects.toSorted((a, b) => a.first - b.first);
  const opensWithBase = isLabel && first && !has(subject, first) && has(base, first);
  return inverted || opensWithBase ? {} : undefined;
}

/** `firm` after "times", "above" or "than". "Of" and "per" lead to other things as well. */
function linkTo(cue: Cue, { context, quantity }: Reading): "firm" | "loose" | undefined {
  const { sentence, number } = context;
  if (cue.sentence !== sentence || cue.first <= number.last || cue.first - number.last > 8) return;
  const between = sentence.tokens.slice(number.last + 1, cue.first).map(({ word }) => word);
  if (quantity.unit === "x" && !/^(?:times|than|in|for)$/.test(between[0] ?? "")) {
    if (!between.includes("than")) between.unshift("times");
  }
  const found = TO_BASE.exec(between.join(" "));
  return found ? found.groups?.loosely ? "loose" : "firm" : undefined;
}

/** "South had $15,400 more than North", where South has less. */
function wrongOrder(
  [first, second]: (Cue | undefined)[],
  { context: { sentence, number }, computed: { subject, base } }: Reading,
): string | undefined {
  const direction = directionOf(sentence.passage, spanOf(number, sentence));
  if (!first || !second || !direction || !isComparative(direction) || direction.negated) return;
  const [own, other] = [first, second].map((cue) => {
    const [cell, more] = cellsOf([...subject, ...base].filter((one) => has([one], cue)));
    return cell && !more ? numberOf(cell) : undefined;
  });
  if (subject.length + base.length > 2 || !own || !other || own.eq(other)) return;
  if (own.gt(other) === (direction.sense === "up")) return;
  return `The draft says "${direction.word}", but ${shown(first)} has ${own} and ${
    shown(second)
  } ${other}`;
}
