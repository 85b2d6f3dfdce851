/** A session in a route is a name that the project lists, and never a path. */

import { reviewableFolders } from "../review/reviewable.ts";
import { suggest } from "../core/names.ts";
import { ProjectFiles } from "../project/files.ts";
import { resolveFolders } from "../project/folders.ts";
import { sessionFolders } from "../project/session_files.ts";
import type { Desk } from "./desk/desk.ts";
import { Refusal } from "./refusal.ts";

/** The folder of a session in `sessions/`, which any action takes. Refuses other names with 404. */
export function sessionFolder({ options }: Desk, name: string): string {
  return listed(name, sessionFolders(new ProjectFiles(resolveFolders(options).project)));
}

/** The same, for a notebook too. */
export function reviewFolder({ options }: Desk, name: string): string {
  return listed(name, reviewableFolders(options));
}

function listed(name: string, folders: ReadonlyMap<string, string>): string {
  const folder = folders.get(name);
  if (folder !== undefined) return folder;
  throw new Refusal(404, {
    code: "unknown-session",
    message: `There is no session "${name}"`,
    hint: suggest(name, [...folders.keys()]),
  });
}
