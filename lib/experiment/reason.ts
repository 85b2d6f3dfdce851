/** Explains a verdict in words, including why it may differ from what the intervals suggest. */

import { counted } from "../core/wording.ts";
import { type Decision, isSparse, smallerArm, type StatisticalDesign } from "./verdict.ts";
import { type Interval, type Pair, upliftOf } from "../stats/proportions.ts";

interface Comparison {
  pair: Pair;
  design: StatisticalDesign;
  decision: Decision;
  differenceInterval: Interval;
  upliftInterval: Interval;
  usersNeeded: number;
}

export function reasonOf(found: Comparison): string {
  return [mainReason(found), ...caveats(found), outlook(found)].filter(Boolean).join(" ");
}

export function percent(fraction: number): string {
  return `${(100 * fraction).toLocaleString("en-US", { maximumSignificantDigits: 4 })}%`;
}

function mainReason({ pair, design, decision }: Comparison): string {
  const uplift = upliftOf(pair);
  const by = Number.isFinite(uplift)
    ? `by ${percent(Math.abs(uplift))}`
    : "which has no conversions";
  const better = `Significantly better than the control, ${by}`;
  const short = decision.z >= decision.boundary &&
    `${better}, but that is less than the ${percent(design.minUplift)} wanted`;
  switch (decision.rule) {
    case "worse":
      return `Significantly worse than the control, ${by}.`;
    case "better":
      return `${better}.`;
    case "futile":
      return short
        ? `${short}, and so large a gain is ruled out.`
        : `A gain of ${percent(design.minUplift)} or more is ruled out.`;
    case "finished":
      return short
        ? `${short}, and the planned sample is reached.`
        : "The planned sample is reached, and no difference has been shown.";
    case "open":
      return short ? `${short}.` : "Not enough data yet.";
  }
}

/** The intervals are those of one look at one variant, so they can promise more than the verdict. */
function caveats(found: Comparison): string[] {
  const { design: { minUplift }, decision: { z, boundary, verdict, isSignificant } } = found;
  const [low, high] = found.upliftInterval;
  const wanted = percent(minUplift);
  const withoutZero = [found.differenceInterval, found.upliftInterval]
    .filter(([low, high]) => low > 0 || high < 0);
  const notes: [applies: boolean, text: string][] = [
    [
      !isSignificant && withoutZero.length > 0,
      `${withoutZero.length === 1 ? "One" : "The"} interval leaves out zero, but ${
        whyStricter(found)
      }, z must be beyond ` +
      `±${(Math.ceil(boundary * 100) / 100).toFixed(2)} and is ${Math.trunc(z * 100) / 100}.`,
    ],
    [
      isSignificant && withoutZero.length < 2,
      "The interval of the difference includes zero, but is rough on such counts: " +
      "go by that of the uplift.",
    ],
    [
      verdict === "scale" && low < minUplift,
      `The true gain may still be less than the ${wanted} wanted.`,
    ],
    [
      verdict === "continue" && minUplift > 0 && high < minUplift,
      `The interval ends below the ${wanted} wanted, but not by enough to allow for repeated looks.`,
    ],
    [
      verdict === "stop" && minUplift > 0 && high >= minUplift,
      `A gain of ${wanted} is not ruled out.`,
    ],
  ];
  return notes.filter(([applies]) => applies).map(([, text]) => text);
}

function whyStricter({ pair, design: { variants, plannedUsers = Infinity } }: Comparison): string {
  const causes = [
    smallerArm(pair) > plannedUsers ? "repeated looks, also past the plan" : "repeated looks",
    ...variants > 1 ? [`${variants} variants`] : [],
    ...isSparse(pair) ? ["such small counts"] : [],
  ];
  return `to allow for ${causes.join(", and for ")}`;
}

function outlook({ decision, design, usersNeeded }: Comparison): string {
  if (decision.verdict !== "continue") return "";
  if (!Number.isFinite(usersNeeded)) {
    return "At these rates no sample would decide it: set a planned sample or a minimum uplift.";
  }
  const more = `${counted(usersNeeded, "more user")} per variant`;
  return design.plannedUsers === undefined
    ? `If the rates hold, about ${more} will decide it.`
    : `The plan calls for ${more}.`;
}
