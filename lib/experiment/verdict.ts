/**
 * The verdict on one variant of an experiment, from the counts and the design alone. The test stays
 * valid however often the results are looked at.
 */

import {
  type Arm,
  bisect,
  criticalZ,
  type Pair,
  pooledRate,
  pooledZ,
  ratioZ,
  upliftOf,
} from "../stats/proportions.ts";

export type Verdict = "scale" | "rollback" | "stop" | "continue";

/** What is fixed before an experiment starts. */
export interface StatisticalDesign {
  /** For all variants and all looks together. */
  alpha: number;
  /** How many variants are compared with the control. */
  variants: number;
  minUplift: number;
  plannedUsers?: number;
}

interface Evidence {
  z: number;
  /** How far from zero `z` must be to be significant. */
  boundary: number;
  /** The uplift found is at least `minUplift`. */
  isWorthwhile: boolean;
  /** The uplift is significantly less than `minUplift`. */
  isFutile: boolean;
  isPlanReached: boolean;
}

/** The first line that applies decides. docs/experiments.md has the same table. */
const TABLE = [
  { rule: "worse", verdict: "rollback", applies: (e) => e.z <= -e.boundary },
  { rule: "better", verdict: "scale", applies: (e) => e.z >= e.boundary && e.isWorthwhile },
  { rule: "futile", verdict: "stop", applies: (e) => e.isFutile },
  { rule: "finished", verdict: "stop", applies: (e) => e.isPlanReached },
  { rule: "open", verdict: "continue", applies: (_) => true },
] as const satisfies { rule: string; verdict: Verdict; applies(evidence: Evidence): boolean }[];

export interface Decision extends Evidence {
  rule: typeof TABLE[number]["rule"];
  verdict: Verdict;
  /** `z` is past the boundary, on either side. */
  isSignificant: boolean;
}

/** More users than any experiment will have. */
const OUT_OF_REACH = 1e10;

export function decide(
  pair: Pair,
  { alpha, variants, minUplift, plannedUsers }: StatisticalDesign,
): Decision {
  const boundary = boundaryOf(pair, { alpha: alpha / variants, plannedUsers });
  const evidence = {
    z: pooledZ(pair),
    boundary,
    isWorthwhile: upliftOf(pair) >= minUplift,
    isFutile: ratioZ(pair, 1 + minUplift) <= -boundary,
    isPlanReached: smallerArm(pair) >= (plannedUsers ?? Infinity),
  };
  const { rule, verdict } = TABLE.find(({ applies }) => applies(evidence))!;
  return { ...evidence, rule, verdict, isSignificant: Math.abs(evidence.z) >= boundary };
}

/**
 * How many more users the smaller arm needs: up to the plan or, with none, until a verdict if the
 * rates stay as they are. Infinite if they would never give one.
 */
export function usersNeeded(pair: Pair, design: StatisticalDesign): number {
  const users = smallerArm(pair);
  const isDecidedAt = (size: number) =>
    decide(grown(pair, size / users), design).verdict !== "continue";
  if (isDecidedAt(users)) return 0;
  if (design.plannedUsers !== undefined) return design.plannedUsers - users;
  if (!isDecidedAt(OUT_OF_REACH)) return Infinity;
  return Math.ceil(bisect(isDecidedAt, [users, OUT_OF_REACH])) - users;
}

function grown({ variant, control }: Pair, factor: number): Pair {
  const grow = (arm: Arm) => ({ users: arm.users * factor, conversions: arm.conversions * factor });
  return { variant: grow(variant), control: grow(control) };
}

/** The part of alpha that is spent around the planned sample. The rest covers all other sizes. */
const PLANNED_SHARE = 0.9;
/** The spread of the log odds ratios that the open-ended boundary is quickest to find. */
const EFFECT_SPREAD = 0.2;
/** Where an arm expects fewer of either outcome, z is too far from normal for a low boundary. */
const FEWEST_EXPECTED = 5;

/**
 * How large z must be to be significant. With no true difference, the chance that z is ever that
 * large, over any number of looks, is at most alpha. docs/experiments.md derives both boundaries.
 */
export function boundaryOf(
  pair: Pair,
  { alpha, plannedUsers }: { alpha: number; plannedUsers?: number },
): number {
  if (plannedUsers === undefined) return openEnded(pair, alpha);
  return Math.min(
    openEnded(pair, alpha * (1 - PLANNED_SHARE)),
    isSparse(pair) ? Infinity : aroundPlan(smallerArm(pair) / plannedUsers, alpha * PLANNED_SHARE),
  );
}

/** The users of the arm that has fewer. */
export function smallerArm({ variant, control }: Pair): number {
  return Math.min(variant.users, control.users);
}

/** Whether so few converted, or so few did not, that only an extreme z can be trusted. */
export function isSparse(pair: Pair): boolean {
  const rate = pooledRate(pair);
  return smallerArm(pair) * Math.min(rate, 1 - rate) < FEWEST_EXPECTED;
}

/**
 * O'Brien and Fleming's boundary up to the plan, and its mirror image past it. It is crossed at
 * most 8/3 times as often as its lowest point would be at a single look.
 */
function aroundPlan(progress: number, alpha: number): number {
  return criticalZ(alpha * 3 / 8) * Math.sqrt(Math.max(progress, 1 / progress));
}

/** Robbins's normal mixture: the z at which the mean likelihood ratio reaches 1 / alpha. */
function openEnded(pair: Pair, alpha: number): number {
  const rate = pooledRate(pair);
  const information = rate * (1 - rate) / (1 / pair.variant.users + 1 / pair.control.users);
  const r = information * EFFECT_SPREAD ** 2;
  return Math.sqrt((1 + 1 / r) * (Math.log1p(r) - 2 * Math.log(alpha)));
}
