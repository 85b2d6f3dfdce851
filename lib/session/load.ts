/** Chooses the sessions of a run, and orders them so that a quoted one is judged first. */

import type { Declared } from "../core/declared.ts";
import { type Diagnostic, ProjectError } from "../core/diagnostic.ts";
import { suggest } from "../core/names.ts";
import { ProjectFiles } from "../project/files.ts";
import { type FolderOptions, resolveFolders } from "../project/folders.ts";
import { type Project, requireFolder } from "../project/project.ts";
import { findSession, sessionFolders, straySessionFiles } from "../project/session_files.ts";
import { readDeclarations, unknownDefaults } from "./declaration.ts";
import { loadSession, type Session } from "./session.ts";

export interface SessionSelection {
  /** The sessions to report on, in order. */
  names: string[];
  /** Those, and the ones that they quote, each after all that it quotes. */
  sessions: Session[];
}

interface Choice {
  declared: readonly Declared[];
  /** Names or folders. By default, every session of the project. */
  wanted?: readonly string[];
  /** Loads the steps and drafts of the wanted sessions even if they are frozen. */
  includeFrozen?: boolean;
  problems: Diagnostic[];
}

export async function loadSessions(
  project: Project,
  { declared, wanted, includeFrozen, problems }: Choice,
): Promise<SessionSelection> {
  const folders = sessionFolders(project.files);
  problems.push(...straySessionFiles(project.files));
  const names = (wanted ?? [...folders.keys()]).flatMap((nameOrFolder) => {
    const found = findSession(nameOrFolder, folders);
    if (found) folders.set(found.name, found.folder);
    else problems.push(unknownSession(nameOrFolder, [...folders.keys()]));
    return found?.name ?? [];
  });
  const known = [...folders.keys()];
  const declarations = readDeclarations(declared, { known, problems });
  const placeOfDefault = (...path: PropertyKey[]) => project.placeOf("sessions", ...path);
  problems.push(...unknownDefaults(project.settings.sessions, placeOfDefault));

  const sessions: Session[] = [];
  const seen = new Set<string>();
  const visit = async (name: string, quoting: string[]) => {
    const folder = folders.get(name);
    if (folder === undefined || seen.has(name)) return;
    seen.add(name);
    const declaration = declarations.get(name);
    const session = await loadSession({ name, folder }, {
      project,
      declaration,

      includeFrozen: includeFrozen && names.includes(name),
      problems,
    });
    if (!session) return;
    const chain = [...quoting, name];
    for (const claim of session.draft?.claims ?? []) {
      if (claim.kind !== "quote") continue;
      const { place, session: quoted } = claim;
      if (!folders.has(quoted)) problems.push({ ...unknownSession(quoted, known), place });
      if (chain.includes(quoted)) problems.push({ ...quoteCycle([...chain, quoted]), place });
      await visit(quoted, chain);
    }
    sessions.push(session);
  };
  for (const name of names) await visit(name, []);
  return { names: [...new Set(names)], sessions };
}

/** Finds a session without loading the project. Throws a `ProjectError` if there is none. */
export function locateSession(
  nameOrFolder: string,
  options: FolderOptions,
): { name: string; folder: string } {
  const { project } = resolveFolders(options);
  requireFolder(project, "--project");
  const folders = sessionFolders(new ProjectFiles(project));
  const found = findSession(nameOrFolder, folders);
  if (!found) throw new ProjectError([unknownSession(nameOrFolder, [...folders.keys()])]);
  return found;
}

function unknownSession(name: string, known: string[]): Diagnostic {
  return {
    code: "unknown-session",
    message: `There is no session "${name}"`,
    hint: suggest(name, known),
  };
}

function quoteCycle(chain: string[]): Diagnostic {
  return {
    code: "quote-cycle",
    message: `These sessions quote each other in a circle: ${chain.join(" -> ")}`,
    hint: "Quote only an earlier session. To repeat a number of the same draft, write [text](#ID).",
  };
}
