/** One session's run, for the commands that go on from its results. */

import type { ProjectToBuild } from "../build/keys.ts";
import type { Progress } from "../core/progress.ts";
import type { RunResult, SessionResult } from "../core/result.ts";
import type { Project, ProjectOptions } from "../project/project.ts";
import { execute, type Keeping, prepare, type Viewing } from "./run.ts";
import type { Session } from "../session/session.ts";
import { chosenSession } from "./open_session.ts";

export interface Replay {
  project: Project;
  session: Session;
  /** The sessions that it quotes, directly or not. */
  quoted: Session[];
  result: SessionResult;
  run: RunResult;
}

interface ReplayOptions
  extends
    ProjectOptions,
    Progress,
    Viewing,
    Keeping,
    Pick<Session, "verifying">,
    Pick<ProjectToBuild, "replaysVersion1"> {
  /** A session with no plan runs every approved saved query, and not only those that it cites. */
  everySavedQuery?: boolean;
}

/** Replays it even if frozen. Throws a `ProjectError` if the project is wrong or lacks it. */
export async function replaySession(nameOrFolder: string, options: ReplayOptions): Promise<Replay> {
  const prepared = await prepare({ ...options, session: nameOrFolder, thaw: true });
  for (const session of prepared.sessions.sessions) session.verifying = options.verifying;
  const project: ProjectToBuild = options.replaysVersion1
    ? asVersion1(prepared.project)
    : prepared.project;
  const run = await execute({ ...prepared, project }, options);
  const session = chosenSession(prepared);
  const quoted = prepared.sessions.sessions.filter((other) => other !== session);
  return { project, session, quoted, result: run.sessions[0]!, run };
}

function asVersion1(project: Project): ProjectToBuild {
  const tables = project.tables.map((table) =>
    "path" in table ? { ...table, isVersion1: true } : table
  );
  return { ...project, tables, replaysVersion1: true };
}
