/** What the tools do. Only a fresh process loads this. */

import type { Chart } from "../explore/chart.ts";
import { exploreClaims } from "../explore/claims.ts";
import { findingsOfRun } from "../explore/findings.ts";
import type { NotebookOptions } from "../explore/notebook.ts";
import { proposePlan } from "../explore/propose.ts";
import { exploreCheck, exploreQuery, type StepAnswer } from "../explore/steps.ts";
import { describeData } from "../explore/schema.ts";
import type { ChartSettings } from "../charts/spec.ts";
import type { Progress } from "../core/progress.ts";
import { openWorkspace } from "../workspace/workspace.ts";

/** An agent's arguments travel apart from the options, so that none can stand in for one. */
function action<Args, Result>(act: (args: Args, options: NotebookOptions) => Promise<Result>) {
  return ({ args, options }: { args: Args; options: NotebookOptions }, progress: Progress) =>
    act(args, { ...options, ...progress });
}

export default {
  schema: action((_: unknown, options) => describeData(options)),
  query: action(exploreQuery),
  check: action(exploreCheck),
  claims: action(exploreClaims),
  propose: action(proposePlan),
  chart: action(
    async (args: { id: string } & ChartSettings, options): Promise<Chart | StepAnswer> => {
      const { exploreChart } = await import("../explore/chart.ts");
      return await exploreChart(args, options);
    },
  ),
  run: action(async ({ select }: { select?: string[] }, options) => {
    const workspace = await openWorkspace(options);
    return findingsOfRun(await workspace.execute(await workspace.plan({ select }), options));
  }),
};
