/** All that has steps to decide on, found without loading the project. */

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { listFolder, ProjectFiles } from "../project/files.ts";
import { type FolderOptions, notebooksFolder, resolveFolders } from "../project/folders.ts";
import { sessionFolders } from "../project/session_files.ts";

/** By name, the folder of each session and then of each notebook, which is `notebook:NAME`. */
export function reviewableFolders(options: FolderOptions): Map<string, string> {
  const notebooks = listFolder(notebooksFolder(options))
    .filter((folder) => existsSync(join(folder, "plan.json")))
    .map((folder) => [`notebook:${basename(folder)}`, folder] as const);
  const sessions = sessionFolders(new ProjectFiles(resolveFolders(options).project));
  return new Map([...sessions, ...notebooks.filter(([name]) => !sessions.has(name))]);
}
