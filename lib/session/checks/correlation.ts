/** Do two columns rise and fall together? */

import { z } from "zod";
import { sameName } from "../../core/names.ts";
import { counted } from "../../core/wording.ts";
import { coefficientOf, pValueOf } from "../../stats/t_tests.ts";
import { type JointMoments, scatterOf } from "../../stats/moments.ts";
import { observe } from "./observations.ts";
import { type Fault, floats, nullFault, nullsCell, oneRow, type StepCheck } from "./step_check.ts";

const FEWEST_ROWS = 3;

const args = z.strictObject({
  x: z.string(),
  y: z.string(),
  allow_null: z.boolean().optional(),
}).refine(({ x, y }) => !sameName(x, y), {
  path: ["y"],
  message: 'must be another column than "x"',
  params: { hint: "A column always correlates perfectly with itself." },
});

type Args = z.infer<typeof args>;

export const correlation: StepCheck<Args> = {
  args,
  inputs: { min: 1, max: 1, meaning: "a query with a row for each observation" },
  async run(inputs, args) {
    const input = inputs[0]!;
    const terms = { ...args, step: input.step, columns: [args.x, args.y] };
    const seen = await observe(input, { columns: terms.columns });
    const joint = await seen.jointMoments();
    const fault = nullFault(seen.nulls, terms) ?? spreadFault(joint, terms);
    return oneRow([
      { name: "n", type: "integer", value: joint.x.n },
      ...floats({
        pearson: fault ? undefined : coefficientOf(joint),
        spearman: fault ? undefined : coefficientOf(await seen.rankMoments()),
        p_value: fault ? undefined : await pValueOf(joint),
      }),
      ...nullsCell(seen.nulls, args),
    ], fault);
  },
};

function spreadFault(joint: JointMoments, terms: Args & { step: string }): Fault | undefined {
  const { step, x, y } = terms;
  const { n } = joint.x;
  if (n < FEWEST_ROWS) {
    return {
      detail: `${step} has ${counted(n, "row")} with both "${x}" and "${y}"`,
      hint: `A correlation needs ${FEWEST_ROWS} or more. Check the filters of ${step}.`,
    };
  }
  const constant = (["x", "y"] as const).find((axis) => scatterOf(joint[axis]) === 0);
  return constant && {
    detail: `"${terms[constant]}" does not vary in ${step}`,
    hint: `A constant correlates with nothing. Check the filters of ${step}.`,
  };
}
