/** The `experiment` check step: should a variant of an A/B test be scaled, rolled back, stopped or left to run? */

import { z } from "zod";
import type { StepCheck } from "../session/checks/step_check.ts";
import type { ExperimentArgs } from "./check_rows.ts";

const args = z.strictObject({
  by: z.string(),
  control: z.union([z.string(), z.number(), z.boolean()]),
  users: z.string(),
  conversions: z.string(),
  alpha: z.number().refine((alpha) => alpha >= 1e-9 && alpha < 0.5, {
    message: "must be at least 1e-9 and less than 0.5",
    params: { hint: "It is the chance of a false result to allow: write 5% as 0.05." },
  }).default(0.05),
  min_uplift: z.number().refine((uplift) => uplift >= 0 && uplift <= 100, {
    message: "must be a fraction from 0 to 100",
    params: { hint: "It is relative to the control's rate: write a gain of 5% as 0.05." },
  }).nullish(),
  planned_users: z.int().positive().nullish(),
  expected_split: z.record(z.string(), z.number().positive().max(1e15)).nullish(),
});

export const experiment: StepCheck<ExperimentArgs> = {
  args,
  inputs: { min: 1, max: 1, meaning: "a query with a row for each variant" },
  async run(inputs, args) {
    // The distributions are slow to load, and most runs have no experiment.
    const { judgeExperiment } = await import("./check_rows.ts");
    return judgeExperiment(inputs[0]!, args);
  },
};
