/** Do two groups' means differ, by Welch's t-test? */

import { meanIn, type Moments, scatterOf } from "../../stats/moments.ts";
import { welchTest } from "../../stats/t_tests.ts";
import { observe } from "./observations.ts";
import { type Fault, floats, oneRow, type StepCheck } from "./step_check.ts";
import {
  findMissing,
  groupsOf,
  labelled,
  type Side,
  summaryOf,
  type TwoGroups,
  twoGroups,
} from "./two_groups.ts";

type Measured = Side & { moments: Moments };

/** An object puts keys that are whole numbers first, and in ascending order, however it is written. */
const args = twoGroups.refine(
  ({ groups }) => Array.isArray(groups) || !Object.keys(groups).some((key) => /^\d+$/.test(key)),
  {
    path: ["groups"],
    message: "must not have a whole number as a label, which loses its place in the order",
    params: { hint: 'Write a list, such as [2026, 2025], or labels such as "y2026".' },
  },
);

export const welch: StepCheck<TwoGroups> = {
  args,
  inputs: { min: 1, max: 1, meaning: "a query with a row for each observation" },
  proposed: ({ groups }) => ({ groups: labelled(groups) }),
  async run(inputs, args) {
    const input = inputs[0]!;
    const sides: Measured[] = [];
    for (const [label, group] of labelled(args.groups)) {
      const seen = await observe(input, { columns: [args.value], within: { by: args.by, group } });
      const moments = await seen.moments();
      const mean = moments.n > 0 ? meanIn(moments) : null;
      sides.push({ label, group, moments, n: moments.n, mean, nulls: seen.nulls });
    }
    const missing = await findMissing(input, { ...args, sides });
    const fault = missing.fault ?? spreadFault(sides, { ...args, step: input.step });
    const test = fault ? undefined : await welchTest(sides[0]!.moments, sides[1]!.moments);
    return oneRow([
      ...sides.flatMap(summaryOf),
      ...floats({
        difference: test?.difference,
        t: test?.t,
        df: test?.df,
        p_value: test?.pValue,
        ci_low: test?.low,
        ci_high: test?.high,
      }),
      ...missing.cells,
    ], fault);
  },
};

function spreadFault(
  sides: Measured[],
  { step, by, value }: TwoGroups & { step: string },
): Fault | undefined {
  const lone = sides.filter(({ n }) => n < 2);
  if (lone.length > 0) {
    return {
      detail: `${step} has only one value where "${by}" is ${groupsOf(lone)}`,
      hint: `Each group needs two or more. ${step} must return observations, not their totals.`,
    };
  }
  if (sides.some(({ moments }) => scatterOf(moments) > 0)) return;
  return {
    detail: `"${value}" does not vary within either group of ${step}`,
    hint: "A t-test measures a difference against the spread within the groups, and there is none.",
  };
}
