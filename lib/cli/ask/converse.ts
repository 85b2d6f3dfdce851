/** Runs the agents and, where a person is at the terminal, asks for each decision they wait on. */

import { pendingSteps } from "../../review/review.ts";
import { ask, type AskEvent, type Outcome, resume, type ResumeOptions } from "../../copilot/ask.ts";
import type { ProjectOptions } from "../../project/project.ts";
import { joinLines } from "../../report/text.ts";
import type { View } from "../../report/view.ts";
import { print, stdout, withProgress } from "../output.ts";
import { askName, walkSteps } from "../review/walk.ts";
import { answerLines } from "./lines.ts";

type Start =
  | { question: string; session?: string; follow?: string; pages?: string[] }
  | { resume: string };

interface Terminal {
  options: ProjectOptions;
  reviewer?: string;
  view: View;
  isAttended: boolean;
}

export async function converse(start: Start, terminal: Terminal): Promise<Outcome> {
  const { options, view, isAttended } = terminal;
  let isAnnounced = false;
  const telling = (work: (options: ResumeOptions) => Promise<Outcome>) =>
    withProgress((onProgress) => {
      const onEvent = (event: AskEvent) => {
        if (event.type === "run") return onProgress(event.event);
        if (event.type === "session" && isAnnounced) return;
        isAnnounced = true;
        onProgress({ type: "waiting", message: newsOf(event) });
      };
      return work({ ...options, onEvent });
    });

  let outcome = await telling((options) =>
    "resume" in start ? resume(start.resume, options) : ask(start.question, {
      ...options,
      session: start.session,
      follow: start.follow,
      pages: start.pages,
    })
  );
  let reviewer: string | null | undefined = terminal.reviewer?.trim() || undefined;
  while (isAttended && outcome.status === "awaiting_review") {
    const session = outcome.folder;
    if (outcome.result) print(stdout, joinLines(["", ...answerLines(outcome.result), ""]));
    reviewer ??= askName();
    if (reviewer === null) break;
    const items = await pendingSteps(session, options);
    const left = await walkSteps(items, { session, reviewer, options, view });
    if (left.length > 0) return { ...outcome, steps: left.map(({ step }) => step) };
    outcome = await telling((options) => resume(session, options));
  }
  return outcome;
}

function newsOf(event: Exclude<AskEvent, { type: "run" }>): string {
  if (event.type === "agent") {
    return `${[event.agent, event.step].filter(Boolean).join(" ")}: ${event.message}`;
  }
  return `Session ${event.session}. If this stops, go on with: tieout ask --resume ${event.session}`;
}
