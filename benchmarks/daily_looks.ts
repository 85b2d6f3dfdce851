/** Simulated experiments whose verdicts are read every day. */

import { type Arm, criticalZ, type Pair, pooledRate, pooledZ } from "../lib/stats/proportions.ts";
import { seededRandom } from "../lib/stats/random.ts";
import { decide, type Verdict } from "../lib/experiment/verdict.ts";
import type { Random } from "./city/chance.ts";

export const ALPHA = 0.05;
const SEED = 2026;

export interface Scenario {
  runs: number;
  days: number;
  /** New users of each variant. */
  dailyUsers: number;
  /** The control's true rate. */
  rate: number;
  /** The true uplift of every variant. By default none. */
  uplift?: number;
  variants?: number;
  /** The control gets this many times the users of a variant. */
  controlWeight?: number;
  minUplift?: number;
  plannedUsers?: number;
}

/** The day of a run's first `scale` or `rollback`, for any variant. Infinite if none came. */
export interface FirstCalls {
  /** A variant is dropped once it is told to stop. */
  heeded: number;
  /** It runs on after `stop`. */
  persistent: number;
  /** The first plain p-value below alpha. */
  naive: number;
}

/** Only `calls` count, so that a `rollback` of a better variant is not taken for power. */
export function simulate(scenario: Scenario, calls: Verdict[]): FirstCalls[] {
  const random = seededRandom(SEED);
  return Array.from({ length: scenario.runs }, () => runOnce(scenario, { calls, random }));
}

/** The share of runs that were called by that day. */
export function shareCalled(days: number[], lastDay: number): number {
  return days.filter((day) => day <= lastDay).length / days.length;
}

function runOnce(
  scenario: Scenario,
  { calls, random }: { calls: Verdict[]; random: Random },
): FirstCalls {
  const { dailyUsers, rate, uplift = 0, variants = 1, controlWeight = 1 } = scenario;
  const { minUplift = 0, plannedUsers } = scenario;
  const design = { alpha: ALPHA, variants, minUplift, plannedUsers };
  const control = { users: 0, conversions: 0 };
  const arms = Array.from({ length: variants }, () => ({ ...control, isStopped: false }));
  const first = { heeded: Infinity, persistent: Infinity, naive: Infinity };

  for (let day = 1; day <= scenario.days && first.heeded === Infinity; day++) {
    enrol(control, { users: dailyUsers * controlWeight, rate, random });
    for (const variant of arms) {
      enrol(variant, { users: dailyUsers, rate: rate * (1 + uplift), random });
      const pair = { variant, control };
      if (pooledRate(pair) === 0) continue;
      if (calls.includes(naiveVerdict(pair))) first.naive = Math.min(first.naive, day);
      const { verdict } = decide(pair, design);
      if (verdict === "stop") variant.isStopped = true;
      if (!calls.includes(verdict)) continue;
      first.persistent = Math.min(first.persistent, day);
      if (!variant.isStopped) first.heeded = day;
    }
  }
  return first;
}

function naiveVerdict(pair: Pair): Verdict {
  const z = pooledZ(pair);
  if (Math.abs(z) < criticalZ(ALPHA)) return "continue";
  return z > 0 ? "scale" : "rollback";
}

/** An exact binomial draw, which skips from one conversion to the next. */
function enrol(arm: Arm, { users, rate, random }: { users: number; rate: number; random: Random }) {
  const scale = 1 / Math.log1p(-rate);
  const gap = () => 1 + Math.floor(Math.log(1 - random()) * scale);
  for (let user = gap(); user <= users; user += gap()) arm.conversions++;
  arm.users += users;
}
