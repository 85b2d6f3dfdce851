/** The one answer to "has this changed?", for a kept workspace and for the last saved run. */

import { join } from "node:path";
import { hashJson, sha256 } from "../core/hash.ts";
import type { RunResult } from "../core/result.ts";
import { CONFIG_FILE } from "../project/config.ts";
import { filesUnder } from "../project/files.ts";
import type { Folders } from "../project/folders.ts";
import { hasHelperChanged, helpersOf, whatReadsOutside } from "../project/imported_code.ts";
import {
  changedSince,
  inputFiles,
  settingsFiles,
  sourcePaths,
  stampOf,
} from "../project/inputs.ts";
import type { Project } from "../project/project.ts";
import { filesAt } from "../project/sources.ts";
import type { Session } from "../session/session.ts";

/** Each hash differs once one of its files has been written, replaced, added or removed. */
export interface InputHashes {
  /** The files beside the config, and the helpers that the config imports. */
  settings: string;
  /** The files that loading read, and the checks files' helpers. */
  code: string;
  /** The data folder, the sources outside it, and every other file in the project's folders. */
  data: string;
}

/** What a run was made from. `sessions` has a `sessionHash` by name. */
export interface RunInputs extends InputHashes {
  sessions: Record<string, string>;
}

/** A project's files, other than its sessions, as they were when this was made. */
export class ProjectInputs {
  readonly #folders: Folders;
  readonly #began = new Date();
  readonly #configHelpers: string[];
  readonly #checksHelpers: string[];
  #found: Pick<Project, "tables"> & { code: string[] } = { code: [], tables: [] };
  hashes: InputHashes;

  /** Make it before the project is read, so that no change can slip in between. */
  constructor(folders: Folders) {
    this.#folders = folders;
    this.#configHelpers = [...helpersOf([join(folders.project, CONFIG_FILE)]).keys()];
    this.#checksHelpers = [...helpersOf(filesUnder(join(folders.project, "checks"))).keys()];
    this.hashes = this.#hashNow();
  }

  /** Only a loaded project knows all its files, wherever they are. Call this straight after loading. */
  addFilesOf({ tables, files }: Project): void {
    this.#found = { code: files.paths().sort(), tables };
    const { settings, code, data } = this.hashes;
    // A file that was written during the load gets a hash that nothing will match.
    const hashOf = (paths: string[]) => changedSince(paths, this.#began) ? "?" : stampHash(paths);
    this.hashes = {
      settings,
      code: code + hashOf(this.#found.code),
      data: data + hashOf(sourcePaths(tables)),
    };
  }

  /** See `Workspace.changes`. */
  changes(): "code" | "inputs" | undefined {
    const helpers = [...this.#configHelpers, ...this.#checksHelpers];
    if (hasHelperChanged(helpers)) return "code";
    if (hashJson(this.#hashNow()) === hashJson(this.hashes)) return;
    return whatReadsOutside(helpers) === "helper" ? "code" : "inputs";
  }

  #hashNow(): InputHashes {
    // A glob may match other files than it did.
    const tables = this.#found.tables.map((table) =>
      "path" in table && table.settings.path
        ? { ...table, ...filesAt(table.settings.path, this.#folders) }
        : table
    );
    return {
      settings: stampHash([...settingsFiles(this.#folders), ...this.#configHelpers]),
      code: stampHash(this.#checksHelpers) + stampHash(this.#found.code),
      data: stampHash(inputFiles(this.#folders)) + stampHash(sourcePaths(tables)),
    };
  }
}

/** Empty if there are no such files. */
function stampHash(paths: readonly string[]): string {
  const stamp = stampOf(paths);
  return stamp && sha256(stamp);
}

/** These are not part of a result, because they differ from one checkout to the next. */
const RUN_INPUTS = new WeakMap<RunResult, RunInputs>();

export function noteInputs(
  result: RunResult,
  { project, sessions }: { project: InputHashes; sessions: readonly Session[] },
): void {
  const hashes = sessions.map((session) => [session.name, sessionHash(session)]);
  RUN_INPUTS.set(result, { ...project, sessions: Object.fromEntries(hashes) });
}

/** Undefined unless `Workspace.run` gave the result. */
export function inputsOf(result: RunResult): RunInputs | undefined {
  return RUN_INPUTS.get(result);
}

/** Differs once the plan, draft, claims or approvals do, or the release of a frozen session. */
export function sessionHash({ written, steps, unanswered, frozen }: Session): string {
  const fingerprints = steps.map(({ fingerprint }) => fingerprint);
  return hashJson([written, fingerprints, unanswered, frozen?.label, frozen?.differences]);
}
