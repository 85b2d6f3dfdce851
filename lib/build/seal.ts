/**
 * Tells whether an engine's files are as the last run left them. A table's key says what it was made
 * from, and not that nobody has edited, damaged or replaced it since.
 */

import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Progress } from "../core/progress.ts";
import { COPIES_FILE, SNAPSHOT_FILE } from "../engines/database_file.ts";
import { SMALL_BYTES } from "./file_versions.ts";
import { Memo } from "./memo.ts";

const SEALED = [SNAPSHOT_FILE, COPIES_FILE];
/** What is worked out from the snapshot's rows, and kept under their keys. */
const DERIVED = [COPIES_FILE, /^(checks|digests)\.cache$/];
/** A run that is killed leaves this, and its engine recovers the files. */
const IN_USE = "in use";

export class Seal implements AsyncDisposable {
  readonly #folder: string;
  readonly #memo: Memo<string>;
  #isBroken: boolean;

  /** The caller holds the folder's lock, and disposes of the seal after the engine. */
  static async open(folder: string, { onEvent }: Progress): Promise<Seal> {
    const memo = await Memo.open<string>(join(folder, "seal.cache"));
    const left = memo.read();
    const files = sealedFiles(folder);
    const isBroken = files.length > 0 && left !== IN_USE && left !== stateOf(folder);
    if (!isBroken) await memo.write(IN_USE);
    else for (const path of namedIn(folder, DERIVED)) rmSync(path, { recursive: true });
    if (isBroken && left !== undefined) {
      const message = `The snapshot in ${folder} was changed outside tieout, and is built again. ` +
        "An incremental model goes on from the rows that it has there.";
      onEvent?.({ type: "warning", message });
    }
    return new Seal(folder, { memo, isBroken });
  }

  private constructor(folder: string, found: { memo: Memo<string>; isBroken: boolean }) {
    this.#folder = folder;
    this.#memo = found.memo;
    this.#isBroken = found.isBroken;
  }

  /** No table that can be built again may be kept. */
  get isBroken(): boolean {
    return this.#isBroken;
  }

  /** For when a snapshot has been published. Until then, the doubted tables are still there. */
  mend(): void {
    this.#isBroken = false;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    try {
      if (!this.#isBroken) await this.#memo.write(stateOf(this.#folder));
    } catch {
      // This must not hide why the run ended. It leaves what a killed run does, or a broken seal.
    }
  }
}

/** By content where that is quick. Neither way minds a copy of the folder that keeps its times. */
function stateOf(folder: string): string {
  const files = sealedFiles(folder).map((path) => ({ path, ...statSync(path) }));
  const isSmall = files.reduce((sum, { size }) => sum + size, 0) <= SMALL_BYTES;
  const hash = createHash("sha256");
  for (const { path, size, mtimeMs } of files) {
    hash.update(`${path.slice(folder.length)} ${size}\n`);
    hash.update(isSmall ? readFileSync(path) : `${mtimeMs}\n`);
  }
  return hash.digest("hex");
}

function sealedFiles(folder: string): string[] {
  const filesAt = (path: string): string[] =>
    statSync(path).isDirectory() ? namedIn(path, [/^/]).flatMap(filesAt) : [path];
  return namedIn(folder, SEALED).flatMap(filesAt);
}

function namedIn(folder: string, patterns: RegExp[]): string[] {
  return readdirSync(folder).filter((name) => patterns.some((form) => form.test(name))).sort()
    .map((name) => join(folder, name));
}
