/** Tells whether a draft's evidence may be out of date, without loading the project. */

import { isFolder, listFolder } from "../project/files.ts";
import { type FolderOptions, resolveFolders } from "../project/folders.ts";
import { inputFiles, stampOf } from "../project/inputs.ts";

export interface Watch {
  /** A session's folder stands for the files in it. */
  sessions: string[];
  sources: string[];
  stamp: string;
}

export function watch(watched: Omit<Watch, "stamp">, options: FolderOptions): Watch {
  const sessions = watched.sessions.flatMap(listFolder).filter((path) => !isFolder(path));
  const paths = [...inputFiles(resolveFolders(options)), ...sessions, ...watched.sources];
  return { ...watched, stamp: stampOf(paths) };
}

export function hasChanged(watches: Watch[], options: FolderOptions): boolean {
  return watches.some((earlier) => watch(earlier, options).stamp !== earlier.stamp);
}
