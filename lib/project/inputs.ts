/** The files that a project's tables and tests may be made from, found without loading it. */

import { existsSync, statSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { unlessThrown } from "../core/diagnostic.ts";
import { LOG_SUFFIXES } from "../sources/database/files.ts";
import { isFolder, listFolder } from "./files.ts";
import type { Folders } from "./folders.ts";
import type { Table } from "./tables.ts";

/** Hidden files, editors' leftovers, packages, and the index that SQLite rewrites on a read. */
export const NOISE = /^(\.|~\$|#|node_modules$)|(~|\.sw[a-p]|\.tmp|\.log|-shm)$/;
/** The extensions that count in the top folder, which may also hold a run's redirected output. */
export const READ_AT_TOP = /^(|\.[cm]?[jt]s|\.ya?ml)$/;

/** The sessions, and what dbt writes. */
const SKIPPED_FOLDERS = ["sessions", "target", "logs"];

/** The files beside the config that may hold settings. */
export function settingsFiles({ project }: Folders): string[] {
  return entriesOf(project).filter((path) => !isFolder(path) && READ_AT_TOP.test(extname(path)));
}

/** The settings, the data folder and every file in the project's folders, except the sessions. */
export function inputFiles(folders: Folders): string[] {
  const seen = new Set<string>();
  const walk = (path: string): string[] => {
    if (!isFolder(path)) return [path];
    const { dev, ino } = statSync(path, { bigint: true });
    const isSkipped = path === folders.out || existsSync(join(path, "pyvenv.cfg"));
    if (isSkipped || seen.has(`${dev} ${ino}`)) return [];
    seen.add(`${dev} ${ino}`);
    return entriesOf(path).flatMap(walk);
  };
  const data = walk(folders.data);
  const code = entriesOf(folders.project)
    .filter((path) => isFolder(path) && !SKIPPED_FOLDERS.includes(basename(path)))
    .flatMap(walk);
  return [...settingsFiles(folders), ...data, ...code];
}

/** The sources' files, wherever they are. */
export function sourcePaths(tables: readonly Table[]): string[] {
  return tables.filter((table) => "path" in table).flatMap((source) => source.parts ?? [source])
    .flatMap(({ path }) => [path, ...LOG_SUFFIXES.map((suffix) => path + suffix)]);
}

/** Differs once one of these has been written, replaced, added or removed. */
export function stampOf(paths: readonly string[]): string {
  return paths.flatMap((path) => {
    const stat = statOf(path);
    return stat ? [path, stat.ino, stat.size, stat.mtimeMs, stat.ctimeMs] : [];
  }).join("\0");
}

/** Whether one of these has been written or replaced since then. */
export function changedSince(paths: readonly string[], time: Date): boolean {
  return paths.some((path) => {
    const { mtimeMs = 0, ctimeMs = 0 } = statOf(path) ?? {};
    // An mtime can be set to anything, and a ctime comes in whole seconds.
    const isWrite = mtimeMs >= ctimeMs && mtimeMs < ctimeMs + 1000;
    return (isWrite ? mtimeMs : ctimeMs) > time.getTime();
  });
}

/** Undefined for a database's empty write-ahead log too, which even a read creates and removes. */
function statOf(path: string) {
  const stat = existsSync(path) ? statSync(path, { throwIfNoEntry: false }) : undefined;
  return path.endsWith("-wal") && !stat?.size ? undefined : stat;
}

/** A folder that cannot be read holds no input. */
function entriesOf(folder: string): string[] {
  return (unlessThrown(() => listFolder(folder)) ?? []).filter((path) =>
    !NOISE.test(basename(path))
  );
}
