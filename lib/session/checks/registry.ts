/** The checks that a plan can name. */

import { breakdown } from "./breakdown.ts";
import { correlation } from "./correlation.ts";
import { definition } from "./definition.ts";
import { describe } from "./describe.ts";
import { experiment } from "../../experiment/check.ts";
import { noise } from "./noise.ts";
import { reconcile } from "./reconcile.ts";
import type { StepCheck } from "./step_check.ts";
import { welch } from "./welch.ts";

export const STEP_CHECKS: Record<string, StepCheck> = {
  reconcile,
  noise,
  definition,
  breakdown,
  describe,
  welch,
  correlation,
  experiment,
};
