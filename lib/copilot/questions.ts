/** What has been asked of a project, and what could be. It builds nothing and runs nothing. */

import { loadEach } from "../workspace/each_session.ts";
import { undecidedSteps } from "../workspace/open_session.ts";
import { overview } from "../overview/overview.ts";
import { soundProject } from "../workspace/sound_project.ts";
import { collecting } from "../core/diagnostic.ts";
import type { ProjectOptions } from "../project/project.ts";
import { isUnanswered, sessionFolders } from "../project/session_files.ts";
import type { Session } from "../session/session.ts";
import { readInquiry } from "./loop/inquiry.ts";
import { isScripted } from "./models/scripted.ts";
import { readTrace } from "./trace/trace.ts";

interface Questions {
  model: { name: string; scripted: boolean };
  examples: string[];
  /** The newest first, and then the experiments that no question began. */
  questions: Listed[];
}

export interface Listed {
  session: string;
  question: string | null;
  asked_at: string | null;
  /** `released` and `held` are the overview's. One that it finds unchecked is `drafted`. */
  state: "awaiting_review" | "declined" | "unfinished" | "released" | "held" | "drafted";
}

/** Throws a `ProjectError` if the project is wrong. A damaged session is left to the overview. */
export async function listQuestions(options: ProjectOptions): Promise<Questions> {
  const project = await soundProject(options);
  const folders = sessionFolders(project.files);
  const { sessions: judged } = await overview(options);
  const questions: Listed[] = [];
  for (const { name, session } of await loadEach(project, folders)) {
    const listed = await collecting([], () => listing(folders.get(name)!, session));
    if (!listed) continue;
    const { state } = judged.find((one) => one.name === name) ?? {};
    if (listed.state === "drafted" && (state === "released" || state === "held")) {
      listed.state = state;
    }
    questions.push({ session: name, ...listed });
  }
  const { model: { name }, examples } = project.settings.copilot;
  const timeOf = ({ asked_at }: Listed) => asked_at ? Date.parse(asked_at) : 0;
  return {
    model: { name, scripted: isScripted(name) },
    examples,
    questions: questions.sort((a, b) => timeOf(b) - timeOf(a)),
  };
}

async function listing(
  folder: string,
  session: Session | undefined,
): Promise<Omit<Listed, "session"> | undefined> {
  const inquiry = readInquiry(folder);
  const isExperiment = session?.steps.some((s) => s.kind === "check" && s.name === "experiment");
  if (!inquiry && !isExperiment) return;
  let state: Listed["state"] = isUnanswered(folder) ? "unfinished" : "drafted";
  if (inquiry?.declined) state = "declined";
  else if (session && undecidedSteps(session).length > 0) state = "awaiting_review";
  const [first] = await readTrace(folder);
  return { question: inquiry?.question ?? null, asked_at: first?.at ?? null, state };
}
