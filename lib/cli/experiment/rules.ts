/** The numbers among the flags of `experiment`, as people type them. */

import type { Question } from "../../experiment/survey.ts";
import type { Diagnostic } from "../../core/diagnostic.ts";
import { repeatedName } from "../../core/names.ts";
import { invalidValue } from "../flags.ts";

export interface RuleFlags {
  alpha?: string;
  minUplift?: string;
  plannedUsers?: string;
  expectedSplit?: string;
}

/** A flag that cannot be read adds to `problems`. */
export function readRules(flags: RuleFlags, problems: Diagnostic[]) {
  const read = <T>(
    name: keyof RuleFlags,
    { parse, hint }: { parse(text: string): T | undefined; hint: string },
  ) => {
    const text = flags[name];
    if (text === undefined) return;
    const value = parse(text.trim());
    if (value !== undefined) return value;
    const flag = name.replace(/[A-Z]/, (capital) => `-${capital.toLowerCase()}`);
    problems.push(invalidValue(`--${flag}`, { value: text, hint }));
  };
  return {
    alpha: read("alpha", {
      parse: (text) => within(shareIn(text), [1e-9, 0.5]),
      hint: "Write the chance of a false result, below 50%: 5% or 0.05.",
    }),
    min_uplift: read("minUplift", {
      parse: (text) => within(shareIn(text), [0, 100]),
      hint: "Write a gain relative to the control's rate: 2% or 0.02.",
    }),
    planned_users: read("plannedUsers", {
      parse: (text) => within(countIn(text), [1, Number.MAX_SAFE_INTEGER]),
      hint: "Write a whole number of users for each variant, such as 20000.",
    }),
    expected_split: read("expectedSplit", {
      parse: splitIn,
      hint: 'Write "even", or give each variant one weight: control=90,new=10.',
    }),
  };
}

const NUMBER = /^(\d*\.?\d+)\s*(%?)$/;

/** A bare 1 or more is refused: it is more likely a percentage than a doubling. */
function shareIn(text: string): number {
  const [, digits, percent] = NUMBER.exec(text) ?? [];
  if (percent) return Number(`${digits}e-2`);
  return Number(digits) < 1 ? Number(digits) : NaN;
}

function countIn(text: string): number {
  return /^(\d+|\d{1,3}(,\d{3})+)$/.test(text) ? Number(text.replaceAll(",", "")) : NaN;
}

function splitIn(text: string): Question["expected_split"] {
  if (text.toLowerCase() === "even") return "even";
  const weights = text.split(",").map((part) => {
    const [, name = "", weight = ""] = /^(.+)=(.+)$/.exec(part) ?? [];
    return [name.trim(), Number(NUMBER.exec(weight.trim())?.[1])] as const;
  });
  const isSound = weights.every(([, weight]) => weight > 0 && weight <= 1e15) &&
    repeatedName(weights.map(([name]) => name)) === undefined;
  return isSound ? Object.fromEntries(weights) : undefined;
}

/** From `least`, and below `limit`. */
function within(number: number, [least, limit]: [number, number]): number | undefined {
  return number >= least && number < limit ? number : undefined;
}
