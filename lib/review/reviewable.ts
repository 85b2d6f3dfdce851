/** Who may review and what can be reviewed, found even if the rest of the project is broken. */

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { listFolder, ProjectFiles } from "../project/files.ts";
import { type FolderOptions, notebooksFolder, resolveFolders } from "../project/folders.ts";
import { sessionFoldersOf } from "../project/session_files.ts";
import { type Diagnostic, type Place, ProjectError } from "../core/diagnostic.ts";
import { loadConfig } from "../project/config.ts";

/** By name, the folder of each session and then of each notebook, which is `notebook:NAME`. */
export function reviewableFolders(options: FolderOptions): Map<string, string> {
  const notebooks = listFolder(notebooksFolder(options))
    .filter((folder) => existsSync(join(folder, "plan.json")))
    .map((folder) => [`notebook:${basename(folder)}`, folder] as const);
  const sessions = sessionFoldersOf(options);
  return new Map([...sessions, ...notebooks.filter(([name]) => !sessions.has(name))]);
}

/** Throws a `ProjectError` if the config is wrong, as a reviewer could then be missing. */
export async function namedReviewers(
  options: FolderOptions,
): Promise<{ name: string; token_env: string; place: Place }[]> {
  const problems: Diagnostic[] = [];
  const config = await loadConfig(new ProjectFiles(resolveFolders(options).project), problems);
  if (!config || problems.length > 0) throw new ProjectError(problems);
  return Object.entries(config.settings.serve.reviewers).map(([name, { token_env }]) => ({
    name,
    token_env,
    place: config.placeOf("serve", "reviewers", name),
  }));
}
