/**
 * The versions of a project's data files at the start of a run. A file is hashed only when its size
 * and times cannot show whether it has changed.
 */

import { join } from "node:path";
import { unlessThrown } from "../core/diagnostic.ts";
import type { Project } from "../project/project.ts";
import type { SourceTable } from "../project/sources.ts";
import { logsOf } from "../sources/database/files.ts";
import { CacheFile } from "./cache_file.ts";
import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

interface Saved {
  epoch: string;
  files: [path: string, version: FileVersion][];
}

export interface SourceFiles {
  /** Part of every key. A full refresh starts a new one, which outdates all that any engine kept. */
  epoch: string;
  /** Each of the source's files, followed by its logs. */
  versionsOf(source: SourceTable): FileVersion[];
  hasChanged(source: SourceTable): Promise<boolean>;
}

export async function scanSourceFiles(
  project: Project,
  { isFullRefresh, isTrial }: { isFullRefresh: boolean; isTrial: boolean },
): Promise<SourceFiles> {
  const cache = new CacheFile<Saved>(join(project.folders.out, "files.cache"));
  const saved = isFullRefresh ? { epoch: crypto.randomUUID(), files: [] } : cache.read();
  const known = new Map(saved?.files);
  const sources = project.tables.filter((table) => "path" in table);
  const parts = new Map(sources.map((source) => [source.path, partsOf(source)]));
  const versions = new Map<string, FileVersion>();
  for (const path of [...parts.values()].flat()) {
    versions.set(path, await versionOf(path, known.get(path)));
  }
  const epoch = saved?.epoch ?? "";
  // A new epoch would make the next real run take in its last increment again.
  if (!(isFullRefresh && isTrial)) await cache.write({ epoch, files: [...versions] });
  return {
    epoch,
    versionsOf: ({ path }) => parts.get(path)!.map((part) => versions.get(part)!),
    async hasChanged(source) {
      const paths = parts.get(source.path)!;
      if (partsOf(source).join() !== paths.join()) return true;
      const unchanged = paths.map((path) => isUnchanged(path, versions.get(path)!));
      return (await Promise.all(unchanged)).includes(false);
    },
  };
}

/** A source's files, and the logs that hold part of their content. */
function partsOf(source: SourceTable): string[] {
  return (source.parts ?? [source]).flatMap(({ path }) => [path, ...logsOf(path)]);
}

/** Up to this size a hash takes too little time to notice. */
export const SMALL_BYTES = 16_000_000;
/**
 * How long a ctime can stay the same. Deno gives it in whole seconds, and a file system whose mtime
 * has no fraction either may count in twos.
 */
const TICK_MS = { fine: 1_050, coarse: 2_050 };

export interface FileVersion {
  /** Equal ids mean equal content. */
  id: string;
  bytes: number;
  /** Its inode, size, mtime and ctime. */
  stamp: string;
  /**
   * The clock had moved on since the last write, so any later one changes the stamp. If not, the
   * file is what git calls racily clean.
   */
  isSettled: boolean;
}

/** `known` is what this gave for the same path in an earlier run. */
export async function versionOf(path: string, known?: FileVersion): Promise<FileVersion> {
  let { state, settlesIn } = statusOf(path);
  if (known?.isSettled && known.stamp === state.stamp) return known;
  // Waiting out the tick is quicker than hashing the file before the load, after it and next run.
  if (state.bytes > SMALL_BYTES && !state.isSettled && settlesIn <= TICK_MS.coarse) {
    await sleep(settlesIn + 1);
    state = statusOf(path).state;
  }
  // A large file that is new, or has another size, is loaded whatever its hash. One of the same size
  // may only have been touched or copied.
  const isClearlyNew = state.bytes > SMALL_BYTES && state.bytes !== known?.bytes;
  if (isClearlyNew && state.isSettled) return { ...state, id: state.stamp };
  const hash = await hashFile(path).catch(() => undefined);
  // A file that cannot be read matches no key, and loading it then says what is wrong.
  if (hash === undefined) return { ...state, id: crypto.randomUUID(), isSettled: false };
  return { ...state, id: hash };
}

/** Whether the file has been left alone since `version` was taken. */
export async function isUnchanged(path: string, version: FileVersion): Promise<boolean> {
  if (statusOf(path).state.stamp !== version.stamp) return false;
  return version.isSettled || version.id === await hashFile(path).catch(() => version.id);
}

function statusOf(path: string): { state: Omit<FileVersion, "id">; settlesIn: number } {
  const now = Date.now();
  const stat = unlessThrown(() => statSync(path, { bigint: true }));
  if (!stat) return { state: { bytes: 0, stamp: "missing", isSettled: false }, settlesIn: 0 };
  const tick = stat.mtimeMs % 1000n === 0n ? TICK_MS.coarse : TICK_MS.fine;
  // Unlike mtime, ctime cannot be set: a copy that keeps the times still changes it.
  const settlesIn = Number(stat.ctimeMs) + tick - now;
  const stamp = [stat.ino, stat.size, stat.mtimeNs, stat.ctimeNs].join();
  return { state: { bytes: Number(stat.size), stamp, isSettled: settlesIn <= 0 }, settlesIn };
}

async function hashFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  const buffer = new Uint8Array(1 << 18);
  using file = await Deno.open(path);
  for (let size; (size = await file.read(buffer)) !== null;) hash.update(buffer.subarray(0, size));
  return hash.digest("hex");
}
