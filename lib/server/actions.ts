/** What start-up, Overview, Review and Tools do. Only a fresh process loads this. */

import { describeResult, wholeResult } from "../explore/inspect.ts";
import { runAndSave } from "../overview/last_run.ts";
import { openWorkspace } from "../workspace/workspace.ts";
import { overview } from "../overview/overview.ts";
import { previewThrough, reviewItems } from "../review/review.ts";
import { type DecisionInput, recordDecision } from "../review/decision.ts";
import { reviewQueue } from "../review/queue.ts";
import { namedReviewers } from "../review/reviewers.ts";
import { describeThrough } from "../explore/schema.ts";
import type { ChartSettings } from "../charts/spec.ts";
import type { ResultSet } from "../core/value.ts";
import { renderEdit } from "../session/step_sql.ts";
import type { Acting, Reading } from "./desk/table.ts";

export default {
  reviewers: (_: object, options: Acting) => namedReviewers(options),

  overview: (_: object, options: Acting) => overview(options),
  run: (_: object, options: Acting) => runAndSave(options),

  queue: (_: object, { gateway, options }: Reading) => reviewQueue(gateway, options),
  async steps({ folder }: { folder: string }, { gateway, options }: Reading) {
    const opened = await (await openWorkspace(options)).session(folder);
    return { steps: await reviewItems(opened.session.steps, { ...opened, gateway }) };
  },
  async preview({ folder, sql }: { folder: string; sql: string }, { gateway, options }: Reading) {
    const { session } = await (await openWorkspace(options)).session(folder);
    return await previewThrough(gateway, renderEdit(sql, session));
  },
  decide: ({ folder, ...decision }: { folder: string } & DecisionInput, options: Acting) =>
    recordDecision(folder, { ...decision, ...options }),

  schema: (_: object, reading: Reading) => describeThrough(reading.gateway, reading),
  query: async ({ sql }: { sql: string }, { gateway }: Reading) =>
    gateway.withCause(await gateway.read(sql)),
  describe: (args: { sql: string; columns?: string[] }, { gateway }: Reading) =>
    describeResult(gateway, args),
  wholeResult: ({ sql }: { sql: string }, { gateway }: Reading) => wholeResult(gateway, sql),
  async chart({ settings, result }: { settings: ChartSettings; result: ResultSet }) {
    const { planChart } = await import("../charts/plan.ts");
    const { drawSvg } = await import("../charts/draw.ts");
    const spec = planChart(settings, result);
    return { description: spec.description ?? "", svg: await drawSvg(spec) };
  },
};
