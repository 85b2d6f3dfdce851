/** From a question and two pages to the session that `tieout experiment` would write. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { timingText } from "../../experiment/advice.ts";
import { experimentDraft } from "../../experiment/write_up.ts";
import type { EventNames } from "../../experiment/events.ts";
import { experimentPlan, STEPS } from "../../experiment/steps.ts";
import { resolveDesign } from "../../experiment/design.ts";
import { withGateway } from "../../workspace/query.ts";
import { Failure } from "../../core/diagnostic.ts";
import { saveFile } from "../../core/save.ts";
import { isUnanswered } from "../../project/session_files.ts";
import { claimsText } from "../../report/claims_text.ts";
import { clip } from "../context/as_data.ts";
import type { Desk } from "../loop/desk.ts";
import { saveInquiry } from "../loop/inquiry.ts";
import { PLAN_FILE, savedSteps, savePlan } from "../loop/plan_file.ts";
import { probing } from "../loop/probe.ts";
import type { Ending } from "../outcome.ts";
import { chooseEventTable } from "./event_table.ts";
import { type Metric, proposeMetric } from "./metric.ts";
import { namingSteps, readNames } from "./names.ts";
import { seenPages } from "./record.ts";

/** Writes the plan, the draft and its claims, or gives the ending that comes before them. */
export async function designTest(desk: Desk): Promise<Ending | undefined> {
  const { folder, inquiry } = desk;
  if (inquiry.declined) return { status: "declined", ...inquiry.declined };
  if (!isUnanswered(folder)) return;

  if (!inquiry.events || !existsSync(join(folder, PLAN_FILE))) {
    await seenPages(desk);
    const found = await chooseEventTable(desk);
    if (!found) return decline("a table of events, each with its user and variant", desk);
    await savePlan(folder, await namingSteps(found, desk));
    const { table, user, variant, event } = found;
    inquiry.events = { table, user: user.name, variant: variant.name, event: event.name };
    await saveInquiry(folder, inquiry);
  }
  if (!inquiry.metric) {
    const names = await readNames(desk);
    if ("status" in names) return names;
    const metric = await proposeMetric(names, desk);
    if (!metric.success) return decline("an event that shows whether the change worked", desk);
    inquiry.metric = metric;
    await saveInquiry(folder, inquiry);
  }
  return writeTest({ ...inquiry.events, ...inquiry.metric }, desk);
}

async function writeTest(
  { difference, ...question }: EventNames & Metric,
  desk: Desk,
): Promise<Ending | undefined> {
  const { folder, options, say } = desk;
  const written = await withGateway(options, async (gateway) => {
    const probe = probing(gateway, { desk, purpose: "See whether the test can be judged" });
    try {
      // A variant that the data calls the control is the control, whatever the model says.
      const found = await resolveDesign(probe, { ...question, control: undefined }).catch(
        (error) => {
          if (error.problem?.code !== "unknown-control") throw error;
          return resolveDesign(probe, question);
        },
      );
      return { found, steps: experimentPlan(found.design, gateway.dialect) };
    } catch (error) {
      if (error instanceof Failure) return error;
      throw error;
    }
  });
  if (written instanceof Failure) {
    const { code, message, hint } = written.problem;
    // A question has no flags, and which column is the time is not for a model to guess.
    const command = `Judge the test with "tieout experiment" on the table ${question.table}`;
    const reason = code === "unclear-time" ? `${message}. ${command}. ${hint}` : message;
    return { status: "held", reasons: [reason] };
  }

  const { success, control, timing } = written.found.design;
  const choice = `The metric is "${success}" and the control "${control}". ` +
    (timing ? `${timingText(timing)} ` : "") +
    `The model says of the pages: ${clip(difference, 300)}`;
  say("metric", { message: choice });
  const added = written.steps.map((step) => ({
    ...step,
    agent: "metric",
    ...step.step === STEPS.counts && { purpose: `${step.purpose}. ${choice}` },
  }));
  // A person may have edited these. After a crash, some of the others are there already.
  const plan = await savedSteps(folder);
  const kept = plan.filter(({ step }) => !added.some((other) => other.step === step));

  const { text, claims } = experimentDraft(written.found);
  await saveFile(join(folder, "claims.json"), claimsText(claims));
  await savePlan(folder, [...kept, ...added]);
  // Last, since a run passes over an unanswered session only while it has no draft.
  await saveFile(join(folder, "draft.md"), text);
}

async function decline(missing: string, { folder, inquiry }: Desk): Promise<Ending> {
  const message = `The data cannot answer this. Missing: ${missing}`;
  inquiry.declined = { cause: "not_computable", message };
  await saveInquiry(folder, inquiry);
  return { status: "declined", ...inquiry.declined };
}
