/** A question becomes an ordinary session: planned, written as SQL, approved, run and narrated. */

import { basename, join, relative, resolve } from "node:path";
import { describeData } from "../explore/schema.ts";
import { soundProject } from "../workspace/sound_project.ts";
import { Failure } from "../core/diagnostic.ts";
import { LIMITS, requireWithin } from "../core/limits.ts";
import type { RunEvent } from "../core/result.ts";
import type { Project } from "../project/project.ts";
import { locateSession } from "../session/load.ts";
import { Budget, BudgetSpent } from "./budget.ts";
import { advance } from "./loop/advance.ts";
import type { Desk } from "./loop/desk.ts";
import { lockSession, makeFolder } from "./loop/folder.ts";
import { earlierText } from "./loop/follow.ts";
import { type Inquiry, notAsked, readInquiry, saveInquiry } from "./loop/inquiry.ts";
import { watchApprovals } from "./loop/watch_approvals.ts";
import { type Model, openModel } from "./models/model.ts";
import type { AskOptions, Ending, Outcome, ResumeOptions } from "./outcome.ts";
import { pageAddresses } from "./pages/addresses.ts";
import { Trace } from "./trace/trace.ts";

export type { AskEvent, AskOptions, Finding, Outcome, ResumeOptions } from "./outcome.ts";

/** Goes as far as it can without a person. Throws a `ProjectError` or a `Failure`. */
export async function ask(asked: string, options: AskOptions = {}): Promise<Outcome> {
  const { folder, ...job } = await pose(asked, options);
  return work(folder, job);
}

/** Saves a question as a new session, for `resume` to work on. Throws as `ask` does. */
export async function pose(asked: string, options: AskOptions): Promise<Job & { folder: string }> {
  const { session: name, within, follow, pages: given, ...rest } = options;
  const question = asked.trim();
  requireWithin(LIMITS.question, { of: "The question", found: question.length });
  if (question === "") {
    throw new Failure({
      code: "invalid-question",
      message: "The question is empty",
      hint: "Ask one thing, in a sentence or two.",
    });
  }
  const pages = given && pageAddresses(given);
  const project = await soundProject(rest, { needsTables: true });
  const earlier = follow === undefined ? undefined : locateSession(follow, rest).folder;
  const parent = resolve(within ?? join(project.folders.project, "sessions"));
  const folder = await makeFolder(parent, { question, name });
  const follows = earlier && relative(folder, earlier);
  await saveInquiry(folder, { version: 1, question, follows, pages, tasks: [], findings: [] });
  return { folder, project, options: rest };
}

/** Goes on from wherever the session stopped. Throws a `ProjectError` or a `Failure`. */
export async function resume(nameOrFolder: string, options: ResumeOptions = {}): Promise<Outcome> {
  const { name, folder } = locateSession(nameOrFolder, options);
  if (!readInquiry(folder)) throw notAsked(name);
  const project = await soundProject(options, { needsTables: true });
  return work(folder, { project, options });
}

interface Job {
  project: Project;
  options: ResumeOptions;
}

async function work(folder: string, job: Job): Promise<Outcome> {
  using _lock = await lockSession(folder);
  const session = basename(folder);
  const inquiry = readInquiry(folder)!;
  const trace = await Trace.open(folder);
  job.options.onEvent?.({ type: "session", session, folder });
  if (trace.events.length === 0) trace.record({ kind: "question", text: inquiry.question });

  const ending = await advance(deskOf(folder, { ...job, inquiry, trace })).catch(
    (error): Ending => {
      if (!(error instanceof BudgetSpent)) throw error;
      return { status: "budget_spent", message: `${error.problem.message}. ${error.problem.hint}` };
    },
  );
  trace.record({ kind: "outcome", status: ending.status, detail: detailOf(ending) });
  return { ...ending, session, folder, question: inquiry.question, findings: inquiry.findings };
}

function deskOf(
  folder: string,
  { project, options: { onEvent, ...rest }, inquiry, trace }:
    & Job
    & { inquiry: Inquiry; trace: Trace },
): Desk {
  const options = { ...rest, onEvent: (event: RunEvent) => onEvent?.({ type: "run", event }) };
  const { copilot } = project.settings;
  const budget = new Budget(copilot.budget, trace);
  const model = once(() =>
    openModel(copilot, { trace, budget, signal: rest.signal, cwd: project.folders.project })
  );
  const askModel: Model["ask"] = (question) => {
    const asking = async () => (await model()).ask(question);
    return copilot.model.provider === "command" ? watchApprovals(folder, asking) : asking();
  };
  return {
    folder,
    inquiry,
    project,
    options,
    trace,
    model: { name: copilot.model.name, ask: askModel },
    data: once(() => describeData(options)),
    earlier: once(() => earlierText({ folder, inquiry, project, options })),
    say: (agent, news) => onEvent?.({ type: "agent", agent, ...news }),
  };
}

function detailOf(ending: Ending): string | undefined {
  if ("message" in ending) return ending.message;
  if ("steps" in ending) return ending.steps.join(", ");
  if ("reasons" in ending) return ending.reasons.join("; ");
}

function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => made ??= make();
}
