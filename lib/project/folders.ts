/** Where a project's files are, and how messages name them. */

import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { ProjectError, unlessThrown } from "../core/diagnostic.ts";

export interface FolderOptions {
  /** The project's folder. By default, the working directory. */
  project?: string;
  /** Another folder of sources, in place of the project's `data/`. */
  data?: string;
  /** Where everything generated goes, in place of the project's `.tieout/`. */
  out?: string;
}

export type Folders = Required<FolderOptions>;

export const DEFAULT_OUT = ".tieout";

/** What a run removes from the output folder. Other programs use these names too. */
const REMOVED = ["report.html", "results.json", "run_results.json", "junit.xml", "stored_failures"];
/** A run creates one of these lock files before it writes anything, and never removes it. */
const LOCKS = ["lock", "lock.reports"];

/** Absolute paths. A relative option counts from the working directory. */
export function resolveFolders(options: FolderOptions): Folders {
  const project = resolve(options.project ?? ".");
  return { project, data: resolve(options.data ?? join(project, "data")), out: outFolder(options) };
}

export function outFolder({ project = ".", out }: FolderOptions): string {
  return resolve(out ?? join(project, DEFAULT_OUT));
}

/** Where outside agents' notebooks are kept. */
export function notebooksFolder(options: FolderOptions): string {
  return join(outFolder(options), "notebooks");
}

/** Whether tieout may remove files there: it is the default folder, or a run has used it. */
export function isOutFolder(folder: string): boolean {
  return basename(folder) === DEFAULT_OUT || LOCKS.some((name) => existsSync(join(folder, name)));
}

/**
 * Makes the output folder if it is missing. One that holds nothing else is kept out of git, since the
 * snapshot has hidden columns. Throws a `ProjectError` if somebody else's file is in the way.
 */
export async function makeOutFolder(folder: string): Promise<void> {
  let nearest = folder;
  while (!existsSync(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
  if (!statSync(nearest).isDirectory()) {
    throw new ProjectError([{
      code: "not-a-folder",
      message: `The output needs a folder, and ${nearest} is a file`,
      hint: "Name a folder with --out. To save a report as a file, redirect standard output.",
    }]);
  }
  await Deno.mkdir(folder, { recursive: true });
  const present = readdirSync(folder);
  const inTheWay = REMOVED.filter((name) => present.includes(name));
  if (inTheWay.length > 0 && !isOutFolder(folder)) {
    throw new ProjectError([{
      code: "out-folder-in-use",
      message: `${folder} has ${inTheWay.join(" and ")}, which a run there would replace or remove`,
      hint: "Give --out a folder of its own, or move those away.",
    }]);
  }
  if (present.length === 0 || basename(folder) === DEFAULT_OUT) {
    await Deno.writeTextFile(join(folder, ".gitignore"), "*\n");
  }
}

/** Relative to the project for a file inside it, with `/` on every system; otherwise absolute. */
export function displayPath(path: string, project: string): string {
  const inside = relative(project, path);
  return inside.startsWith(`..${sep}`) || isAbsolute(inside) ? path : inside.replaceAll(sep, "/");
}

/** With links followed, unless it leads nowhere. */
export function realPath(path: string): string {
  return unlessThrown(() => realpathSync(path)) ?? path;
}

/** A folder is within itself. */
export function isWithin(path: string, folder: string): boolean {
  const inside = relative(folder, path);
  return inside.split(sep)[0] !== ".." && !isAbsolute(inside);
}
