/** Is the difference between two groups' means more than chance would give? */

import { toValue } from "../../core/decimal.ts";
import { permutationTest } from "../../stats/permutation.ts";
import { meanOf, sizeOf } from "../../stats/sample.ts";
import { keyOf, readSamples } from "./inputs.ts";
import { floats, oneRow, type StepCheck } from "./step_check.ts";
import { findMissing, labelled, summaryOf, type TwoGroups, twoGroups } from "./two_groups.ts";

export const noise: StepCheck<TwoGroups> = {
  args: twoGroups,
  inputs: { min: 1, max: 1, meaning: "a query with a row for each observation" },
  async run(inputs, args) {
    const input = inputs[0]!;
    const named = labelled(args.groups);
    const samples = await readSamples(input, {
      by: [args.by],
      value: args.value,
      groups: named.map(([, group]) => [group]),
    });
    const sides = named.map(([label, group]) => {
      const { tally = [], nulls = 0 } = samples.get(keyOf([group])) ?? {};
      const mean = meanOf(tally);
      return { label, group, tally, nulls, n: sizeOf(tally), mean: mean ? toValue(mean) : null };
    });
    const { cells: nulls, fault } = await findMissing(input, { ...args, sides });
    const test = fault ? undefined : permutationTest(sides[0]!.tally, sides[1]!.tally);
    return oneRow([
      ...sides.flatMap(summaryOf),
      ...floats({ p_value: test?.pValue }),
      { name: "method", type: "text", value: test?.method ?? null },
      ...nulls,
    ], fault);
  },
};
