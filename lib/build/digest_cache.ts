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

export interface DigestCache {
  /** Erases each digest that may cover a column hidden since, as a guess could be tested against it. */
  forgetOutdated(tables: Iterable<AllowedTable>): Promise<void>;
  /** The saved digest of `table`, or else the one that `compute` gives, which is then saved. */
  get(table: AllowedTable, compute: () => Promise<string>): Promise<string>;
}

/** Call it before any table is built: it forgets every digest but those of the `reused` tables. */
export async function openDigestCache(
  folder: string,
  { engine, reused }: { engine: Engine; reused: ReadonlyMap<string, TableInfo> },
): Promise<DigestCache> {
  const file = new CacheFile<Entry[]>(join(folder, "digests.cache"));
  let entries = file.read() ?? [];
  const keepOnly = async (isCurrent: (entry: Entry) => boolean) => {
    if (!entries.every(isCurrent)) await file.write(entries = entries.filter(isCurrent));
  };
  await keepOnly(({ name, key }) => reused.get(name)?.key === key);
  return {
    forgetOutdated(tables) {
      const current = new Set(Array.from(tables, versionOf));
      return keepOnly((entry) => current.has(versionOf(entry)));
    },
    async get(table, compute) {
      const { name, key, hidden } = table;
      const storageId = await engine.storageId?.(name);
      const saved = entries.find((entry) => entry.name === name);
      if (saved && saved.storageId === storageId && versionOf(saved) === versionOf(table)) {
        return saved.digest;
      }
      const digest = await compute();
      const others = entries.filter((entry) => entry.name !== name);
      entries = [...others, { name, key, hidden, storageId, digest }];
      await file.write(entries);
      return digest;
    },
  };
}

function versionOf({ name, key, hidden }: Omit<Entry, "digest">): string {
  return hashJson([name, key, hidden]);
}
