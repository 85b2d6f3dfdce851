/** `check --watch`: runs the checks in the worker, and again after each change. */

import { existsSync } from "node:fs";
import { dirname, extname, join, matchesGlob, relative, resolve, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ProjectError } from "../core/diagnostic.ts";
import type { RunResult } from "../core/result.ts";
import { isFolder } from "../project/files.ts";
import { displayPath, type Folders, isWithin, resolveFolders } from "../project/folders.ts";
import { NOISE, READ_AT_TOP } from "../project/inputs.ts";
import type { ProjectOptions } from "../project/project.ts";
import { RESULTS } from "../report/saved.ts";
import { joinLines, oneLine } from "../report/text.ts";
import { WorkerPool } from "../worker/worker_pool.ts";
import type { ProjectService } from "../worker/service.ts";
import { print, stderr } from "./output.ts";
import { EXIT } from "./subcommand.ts";

/** Goes on until the process is stopped. It returns only if there is no project to watch. */
export async function watch(
  { session, ...options }: ProjectOptions & { session?: string },
  runOnce: (worker: ProjectService) => Promise<void>,
): Promise<typeof EXIT.refused> {
  const folders = resolveFolders(options);
  if (isWithin(folders.project, folders.out) || isWithin(folders.data, folders.out)) {
    throw new ProjectError([{
      code: "invalid-flag",
      message: "--watch ignores the output folder, and that holds the project or its data",
      hint: "Give --out a folder of its own.",
    }]);
  }
  const changes = new FileWatcher(folders, session && isFolder(session) ? [resolve(session)] : []);
  await using workers = new WorkerPool(options);
  while (true) {
    await runOnce(workers.exclusive());
    if (!isFolder(folders.project)) return EXIT.refused;
    for (const file of await filesRead(folders.out)) {
      changes.include(resolve(folders.project, file));
    }
    print(stderr, "Watching for changes. Ctrl-C stops.\n");
    const changed = displayPath(await changes.next(), folders.project);
    print(stderr, joinLines(["", oneLine(`${changed} changed`), ""]));
  }
}

/** The config may take a source from anywhere, and only a run has read the config. */
async function filesRead(out: string): Promise<string[]> {
  const saved = await Deno.readTextFile(join(out, RESULTS)).catch(() => undefined);
  return saved ? (JSON.parse(saved) as RunResult).tables.map(({ file }) => file) : [];
}

/** A save or a copy is many events. They count as one change once this long passes without any. */
const QUIET_MS = 150;

/** Waits for a change to any file that a run could read. */
class FileWatcher {
  readonly #folders: Folders;
  readonly #trees: string[];
  readonly #files = new Set<string>();
  readonly #watched = new Set<string>();
  #firstChange = Promise.withResolvers<void>();
  #changed: string[] = [];

  /** `others` are folders to watch besides the project's and the data's. */
  constructor(folders: Folders, others: string[]) {
    this.#folders = folders;
    this.#trees = [folders.data, ...others, folders.project];
    for (const tree of this.#trees) this.#watch(tree, { recursive: true });
  }

  /** Watches a source's file, wherever it is. For a glob, also the folders that it may match. */
  include(file: string): void {
    let path = file;
    for (; /[*?[{]/.test(dirname(path)); path = dirname(path)) this.#files.add(path);
    this.#files.add(path);
    if (!this.#trees.some((tree) => isWithin(file, tree))) {
      this.#watch(dirname(path), { recursive: path !== file });
    }
  }

  /** A path that has changed since the last call returned. It waits for one if need be. */
  async next(): Promise<string> {
    await this.#firstChange.promise;
    const changed = this.#changed;
    for (let seen = 0; seen !== changed.length; await sleep(QUIET_MS)) seen = changed.length;
    this.#firstChange = Promise.withResolvers();
    this.#changed = [];
    // Many programs save by renaming a temporary file, whose name would tell the reader nothing.
    return changed.find((path) => existsSync(path)) ?? changed[0]!;
  }

  async #watch(folder: string, options: { recursive: boolean }): Promise<void> {
    if (this.#watched.has(folder) || !isFolder(folder)) return;
    this.#watched.add(folder);
    for await (const { kind, paths } of Deno.watchFs(folder, options)) {
      this.#changed.push(...paths.filter((path) => this.#matters(path, kind)));
      if (this.#changed.length > 0) this.#firstChange.resolve();
    }
  }

  #matters(path: string, kind: Deno.FsEvent["kind"]): boolean {
    const { project, out } = this.#folders;
    if (kind === "access" || isWithin(path, out) || isWithin(out, path)) return false;
    // Reading a SQLite source can make and remove its log. Only a writer fills it.
    if (path.endsWith("-wal") && kind !== "modify") return false;
    const file = path.replace(/-wal$/, "");
    if ([...this.#files].some((glob) => file === glob || matchesGlob(file, glob))) return true;
    const tree = this.#trees.find((tree) => isWithin(path, tree));
    if (tree === undefined) return false;
    if (relative(tree, path).split(sep).some((part) => NOISE.test(part))) return false;
    return tree !== project || dirname(path) !== project ||
      READ_AT_TOP.test(extname(path));
  }
}
