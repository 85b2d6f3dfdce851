/**
 * The digests of tables, kept between runs because taking one reads every row.
 *
 * A stale digest would let `verify` pass on changed data. So one is reused only for the very table
 * that it was taken from: not after a rebuild, even under the same key, and not with other hidden
 * columns. `integrity.ts` deletes the file if the snapshot was changed outside tieout.
 */

import { join } from "node:path";
import { hashJson } from "../core/hash.ts";
import type { AllowedTable, Engine, TableInfo } from "../engines/engine.ts";
import { CacheFile } from "./cache_file.ts";

interface Entry extends Pick<AllowedTable, "name" | "key" | "hidden"> {
  storageId?: string;
  digest: string;
}

export class DigestCache {
  readonly #file: CacheFile<Entry[]>;
  readonly #engine: Engine;
  #entries: Entry[];

  /** Call it before any table is built: it forgets every digest but those of the `reused` tables. */
  static async open(
    folder: string,
    { engine, reused }: { engine: Engine; reused: ReadonlyMap<string, TableInfo> },
  ): Promise<DigestCache> {
    const cache = new DigestCache(new CacheFile(join(folder, "digests.cache")), engine);
    await cache.#keepOnly(({ name, key }) => reused.get(name)?.key === key);
    return cache;
  }

  private constructor(file: CacheFile<Entry[]>, engine: Engine) {
    this.#file = file;
    this.#engine = engine;
    this.#entries = file.read() ?? [];
  }

  /** Erases each digest that may cover a column hidden since, as a guess could be tested against it. */
  forgetOutdated(tables: Iterable<AllowedTable>): Promise<void> {
    const current = new Set(Array.from(tables, versionOf));
    return this.#keepOnly((entry) => current.has(versionOf(entry)));
  }

  /** The saved digest of `table`, or else the one that `compute` gives, which is then saved. */
  async get(table: AllowedTable, compute: () => Promise<string>): Promise<string> {
    const { name, key, hidden } = table;
    const storageId = await this.#engine.storageId?.(name);
    const saved = this.#entries.find((entry) => entry.name === name);
    if (saved && saved.storageId === storageId && versionOf(saved) === versionOf(table)) {
      return saved.digest;
    }
    const digest = await compute();
    const others = this.#entries.filter((entry) => entry.name !== name);
    this.#entries = [...others, { name, key, hidden, storageId, digest }];
    await this.#file.write(this.#entries);
    return digest;
  }

  async #keepOnly(isCurrent: (entry: Entry) => boolean): Promise<void> {
    if (this.#entries.every(isCurrent)) return;
    this.#entries = this.#entries.filter(isCurrent);
    await this.#file.write(this.#entries);
  }
}

function versionOf({ name, key, hidden }: Omit<Entry, "digest">): string {
  return hashJson([name, key, hidden]);
}
