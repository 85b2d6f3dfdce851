/** Takes a session from wherever it stands to the next point where it ends or needs a person. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { openSession, undecidedSteps } from "../../workspace/open_session.ts";
import { type Replay, replaySession } from "../../workspace/replay.ts";
import { reasonFor } from "../../core/outcome.ts";
import type { StepResult } from "../../core/result.ts";
import { isUnanswered, UNANSWERED_FILE } from "../../project/session_files.ts";
import { awaitPerson } from "../../session/record.ts";
import { FIGURES_MOVED } from "../../session/decision.ts";
import type { Session } from "../../session/session.ts";
import { untestedDifference } from "../audit/untested.ts";
import { sheetsOf } from "../narrator/cells.ts";
import { finishSaving } from "../narrator/save.ts";
import { writeAnswer } from "../narrator/write_answer.ts";
import { type Ending, whyNotDone } from "../outcome.ts";
import { webDoubts } from "../search/numbers.ts";
import type { Desk } from "./desk.ts";
import { saveInquiry } from "./inquiry.ts";
import { PLAN_FILE } from "./plan_file.ts";
import { propose } from "./propose.ts";
import { auditAndRepair } from "./repair.ts";

export async function advance(desk: Desk): Promise<Ending> {
  const { folder, options } = desk;
  const early = await planned(desk);
  if (early) return early;
  if (isUnanswered(folder)) {
    await finishSaving(folder);
    const { session } = await openSession(folder, options);
    const stopped = session.draft ? undefined : await answer(desk);
    if (stopped) return stopped;
    await handOver(desk);
  }
  return endingOf(await replaySession(folder, options));
}

/** Sees to it that there is a plan, or gives the ending that comes before one. */
async function planned(desk: Desk): Promise<Ending | undefined> {
  if (desk.inquiry.pages) return (await import("../pages/design.ts")).designTest(desk);
  return existsSync(join(desk.folder, PLAN_FILE)) ? undefined : propose(desk);
}

/** Runs the plan until the audit rewrites nothing, then has the draft written. */
async function answer(desk: Desk): Promise<Ending | undefined> {
  const { folder, options, model, trace, inquiry: { question } } = desk;
  let steps: StepResult[];
  do {
    const waiting = undecided((await openSession(folder, options)).session);
    if (waiting.length > 0) return { status: "awaiting_review", steps: waiting };
    ({ steps } = (await replaySession(folder, options)).result);
  } while (await auditAndRepair(steps, desk));

  const isCitable = sheetsOf(steps).length > 0;
  if (!isCitable || steps.some(({ status }) => status === "halted")) {
    const reasons = steps.filter(({ status }) => status !== "done").map(whyNotDone);
    return { status: "held", reasons: reasons.length > 0 ? reasons : ["no step reads the data"] };
  }
  desk.say("narrator", { message: "Writing the answer" });
  await writeAnswer({ ...options, question, session: folder, steps, model, trace });
}

/** Puts every doubt that is left before a person, and only then lets the draft be released. */
async function handOver({ folder, options, inquiry, project }: Desk): Promise<void> {
  const { session } = await openSession(folder, options);
  const step = session.steps.at(-1)!.step;
  inquiry.findings = inquiry.findings
    .filter(({ code }) => code !== "untested-difference" && code !== "web-number")
    .concat(webDoubts({ inquiry, project }));
  const message = untestedDifference(inquiry.question, session);
  if (message) inquiry.findings.push({ step, code: "untested-difference", message });
  await saveInquiry(folder, inquiry);
  const doubts = inquiry.findings.map(({ step, message }) => `${step}: ${message}`);
  if (doubts.length > 0) {
    // The narrator may have left objections of its own there.
    const notes = [
      session.approvals.get(step)?.note ?? "",
      `Unresolved by the audit: ${doubts.join(" ")}`,
    ];
    await awaitPerson(folder, { step, note: notes.join(" ").trim() });
  }
  await Deno.remove(join(folder, UNANSWERED_FILE));
}

export function endingOf({ session, result, run }: Replay): Ending {
  const { released = false, reasons = [] } = result.release ?? {};
  if (released) return { status: "released", result, run };
  const last = result.steps.at(-1)!;
  const waiting = last.detail === FIGURES_MOVED ? [last.step] : undecided(session);
  // Nobody is asked to sign for a draft that would be held all the same.
  const isSound = reasons.every((reason) => reason === reasonFor.recommendStep(last));
  return waiting.length > 0 && (isSound || waiting[0] !== last.step)
    ? { status: "awaiting_review", steps: waiting, ...isSound && { result } }
    : { status: "held", reasons, result, run };
}

function undecided(session: Session): string[] {
  return undecidedSteps(session).map(({ step }) => step);
}
