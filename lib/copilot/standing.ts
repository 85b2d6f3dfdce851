/** Where a question stands now. No model is asked, and a draft is judged afresh. */

import { openSession } from "../workspace/open_session.ts";
import { replaySession } from "../workspace/replay.ts";
import { pendingSteps, type ReviewItem, toItem } from "../review/review.ts";
import type { RunResult } from "../core/result.ts";
import type { ProjectOptions } from "../project/project.ts";
import { isUnanswered, isUnplanned } from "../project/session_files.ts";
import { endingOf } from "./loop/advance.ts";
import { readInquiry } from "./loop/inquiry.ts";
import type { Ending } from "./outcome.ts";
import { readTrace } from "./trace/trace.ts";

export interface Standing {
  /** `reviewed`: the decisions that it waited for are made. `stopped`: it broke off. Resume both. */
  status: Ending["status"] | "reviewed" | "stopped";
  /** Why it is held, declined, out of budget or stopped. */
  reasons: string[];
  /** Every step of the plan. Only one that needs a decision has a `preview`. */
  steps: ReviewItem[];
  /** Once there is a finished draft: what `check --session` gives. */
  run?: RunResult;
  /** How long each step took in that run. */
  seconds?: Record<string, number>;
}

/** Throws a `ProjectError` or a `Failure`. */
export async function standingOf(folder: string, options: ProjectOptions): Promise<Standing> {
  const declined = readInquiry(folder)?.declined;
  if (declined) return { status: "declined", reasons: [declined.message], steps: [] };
  const steps = isUnplanned(folder) ? [] : await stepsOf(folder, options);
  if (!isUnanswered(folder)) {
    const timed = new Map<string, number>();
    const replay = await replaySession(folder, {
      ...options,
      viewing: true,
      // It runs after the sessions that it quotes, and so overwrites their steps.
      onEvent: (event) => event.type === "step" && timed.set(event.step.step, event.seconds),
    });
    const ending = endingOf(replay);
    const reasons = ending.status === "held" ? ending.reasons : [];
    return {
      status: ending.status,
      reasons,
      steps,
      run: replay.run,
      seconds: Object.fromEntries(timed),
    };
  }
  if (steps.some(({ pending }) => pending !== undefined)) {
    return { status: "awaiting_review", reasons: [], steps };
  }
  return { ...await lastEnding(folder), steps };
}

async function stepsOf(folder: string, options: ProjectOptions): Promise<ReviewItem[]> {
  const { session } = await openSession(folder, options);
  const pending = await pendingSteps(folder, options);
  return session.steps.map((step) =>
    pending.find((item) => item.step === step.step) ?? toItem(step, session)
  );
}

async function lastEnding(folder: string): Promise<Pick<Standing, "status" | "reasons">> {
  const last = (await readTrace(folder)).at(-1);
  if (last?.kind === "outcome") {
    const { status, detail = "" } = last;
    if (status === "awaiting_review") return { status: "reviewed", reasons: [] };
    if (status === "held" || status === "budget_spent") return { status, reasons: [detail] };
  }
  return { status: "stopped", reasons: last?.kind === "reply" && last.error ? [last.error] : [] };
}
