/** The first steps of a test's plan. They list the names that the metric agent may choose from. */

import { commonestSql, type EventTable } from "../../experiment/events.ts";
import { openSession, undecidedSteps } from "../../workspace/open_session.ts";
import { withGateway } from "../../workspace/query.ts";
import { replaySession } from "../../workspace/replay.ts";
import { withoutJinja } from "../../session/step_sql.ts";
import type { Desk } from "../loop/desk.ts";
import { type Ending, whyNotDone } from "../outcome.ts";
import type { Names } from "./metric.ts";

const MOST_NAMES = 100;
const LISTS = ["events", "variants"] as const;

/** They give no counts, so that a metric cannot be picked for its result. */
export function namingSteps({ table, event, variant }: EventTable, desk: Desk): Promise<object[]> {
  const most = Math.min(MOST_NAMES, desk.project.settings.gateway.max_rows);
  const columns = { events: event, variants: variant };
  return withGateway(desk.options, ({ dialect }) =>
    LISTS.map((step) => ({
      step,
      kind: "query",
      agent: "planner",
      purpose: `List the names of the ${step}, which the model will be shown`,
      sql: withoutJinja(commonestSql({ table, column: columns[step], most }, dialect)),
    })));
}

/** Runs those steps once each has a decision. A reviewer's edit decides what is listed. */
export async function readNames({ folder, options }: Desk): Promise<Names | Ending> {
  const { session } = await openSession(folder, options);
  const waiting = undecidedSteps(session);
  if (waiting.length > 0) {
    return { status: "awaiting_review", steps: waiting.map(({ step }) => step) };
  }
  const { steps } = (await replaySession(folder, options)).result;
  const names: Names = { events: [], variants: [] };
  const reasons = LISTS.flatMap((list) => {
    const step = steps.find(({ step }) => step === list);
    if (!step) return `the plan has no step ${list}`;
    if (step.status !== "done") return whyNotDone(step);
    const cells = (step.rows ?? []).map((row) => row[step.columns[0]!.name]).filter((cell) =>
      cell !== null
    );
    names[list] = cells.slice(0, MOST_NAMES).map(String);
    return cells.length > 0 ? [] : `step ${list} found no name`;
  });
  return reasons.length > 0 ? { status: "held", reasons } : names;
}
