/** One session, loaded with its project, and not run. */

import type { Project, ProjectOptions } from "../project/project.ts";
import { prepare, type Prepared } from "./run.ts";
import { decide } from "../session/decision.ts";
import type { Session } from "../session/session.ts";
import type { Step } from "../session/step.ts";

export interface OpenSession {
  project: Project;
  session: Session;
  /** The sessions whose claims it repeats, in the order in which they run. */
  quoted: Session[];
}

/** Opens it even if frozen. Throws a `ProjectError` if the project is wrong or lacks it. */
export async function openSession(
  nameOrFolder: string,
  options: ProjectOptions,
): Promise<OpenSession> {
  const prepared = await prepare({ ...options, session: nameOrFolder, thaw: true });
  const quoted = prepared.sessions.sessions.slice(0, -1);
  return { project: prepared.project, session: chosenSession(prepared), quoted };
}

/** The one that the option `session` named. It comes after those that it quotes. */
export function chosenSession({ sessions }: Prepared): Session {
  return sessions.sessions.at(-1)!;
}

export function undecidedSteps(session: Session): Step[] {
  return session.steps.filter((step) => "halt" in decide(step, session));
}
