/** Loads sessions one by one, so that a broken one hides no other. */

import { type Diagnostic, ProjectError } from "../core/diagnostic.ts";
import { loadDeclarations } from "../project/declarations.ts";
import type { Project } from "../project/project.ts";
import { loadSessions } from "../session/load.ts";
import type { Session } from "../session/session.ts";

export interface LoadedSession {
  /** As it was asked for. */
  name: string;
  /** Absent if there are `problems`. */
  session?: Session;
  /** Those whose claims it repeats. */
  quoted: Session[];
  problems: Diagnostic[];
}

/** `folders` is by name. Throws a `ProjectError` if a checks file cannot be read. */
export async function loadEach(
  project: Project,
  folders: Iterable<[name: string, folder: string]>,
): Promise<LoadedSession[]> {
  const shared: Diagnostic[] = [];
  const { sessions: declared } = await loadDeclarations(project, shared);
  if (shared.length > 0) throw new ProjectError(shared);
  const loaded: LoadedSession[] = [];
  for (const [name, folder] of folders) {
    const problems: Diagnostic[] = [];
    const { sessions } = await loadSessions(project, { declared, wanted: [folder], problems });
    // A session comes after those that it quotes.
    const session = problems.length === 0 ? sessions.pop() : undefined;
    loaded.push({ name, session, quoted: sessions, problems });
  }
  return loaded;
}
