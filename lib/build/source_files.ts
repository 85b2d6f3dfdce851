/** The state of a project's data files at the start of a run. */

import { join } from "node:path";
import type { Project } from "../project/project.ts";
import type { SourceTable } from "../project/sources.ts";
import { logsOf } from "../sources/database/files.ts";
import { type FileVersion, isStill, versionOf } from "./file_versions.ts";
import { Memo } from "./memo.ts";

interface Saved {
  epoch: string;
  files: [path: string, version: FileVersion][];
}

export class SourceFiles {
  readonly #versions: ReadonlyMap<string, FileVersion>;
  /** By a source's path: its files, and the logs that hold part of their content. */
  readonly #parts: ReadonlyMap<string, string[]>;
  /** Part of every key. A full refresh starts a new one, which outdates all that any engine kept. */
  readonly epoch: string;

  static async survey(
    project: Project,
    { isFullRefresh, isTrial }: { isFullRefresh: boolean; isTrial: boolean },
  ): Promise<SourceFiles> {
    const memo = await Memo.open<Saved>(join(project.folders.out, "files.cache"));
    const saved = isFullRefresh ? { epoch: crypto.randomUUID(), files: [] } : memo.read();
    const known = new Map(saved?.files);
    const sources = project.tables.filter((table) => "path" in table);
    const parts = new Map(sources.map((source) => [source.path, partsOf(source)]));
    const versions = new Map<string, FileVersion>();
    for (const path of [...parts.values()].flat()) {
      versions.set(path, await versionOf(path, known.get(path)));
    }
    const epoch = saved?.epoch ?? "";
    // A new epoch would make the next real run take in its last increment again.
    if (!(isFullRefresh && isTrial)) await memo.write({ epoch, files: [...versions] });
    return new SourceFiles(epoch, { parts, versions });
  }

  private constructor(
    epoch: string,
    files: { parts: Map<string, string[]>; versions: Map<string, FileVersion> },
  ) {
    this.epoch = epoch;
    this.#parts = files.parts;
    this.#versions = files.versions;
  }

  /** Each of the source's files, followed by its logs. */
  versionsOf({ path }: SourceTable): FileVersion[] {
    return this.#parts.get(path)!.map((part) => this.#versions.get(part)!);
  }

  async hasChanged(source: SourceTable): Promise<boolean> {
    const parts = this.#parts.get(source.path)!;
    if (partsOf(source).join() !== parts.join()) return true;
    const still = await Promise.all(parts.map((part) => isStill(part, this.#versions.get(part)!)));
    return still.includes(false);
  }
}

function partsOf(source: SourceTable): string[] {
  return (source.parts ?? [source]).flatMap(({ path }) => [path, ...logsOf(path)]);
}
