/**
 * A project that names no engine gets the default, which was another one in 0.1.0. If it has releases
 * or incremental rows from that engine, it must say which it wants before anything is built.
 */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { ProjectError } from "../core/diagnostic.ts";
import {
  DEFAULT_ENGINE,
  FORMER_DEFAULT_ENGINE,
  otherSnapshots,
  storeName,
} from "../engines/registry.ts";
import { CONFIG_FILE } from "../project/config.ts";
import type { Project } from "../project/project.ts";
import { storedReleases } from "../project/releases.ts";
import { sessionFolders } from "../project/session_files.ts";
import { hasHistory } from "./loads.ts";

/**
 * Throws a `ProjectError` if a choice is needed. If only disposable tables came from the other engine,
 * it gives a notice for the first run on this one. The caller holds the output folder's lock.
 */
export async function requireEngineChoice(project: Project): Promise<string | undefined> {
  const stored = await storedOnFormerDefault(project);
  if (stored === undefined) {
    const hasRun = existsSync(join(project.folders.out, `snapshot.${FORMER_DEFAULT_ENGINE}`));
    if (project.namesEngine || !hasRun) return;
    return `The project names no engine, so it runs on "${DEFAULT_ENGINE}". If its SQL is written ` +
      `for "${FORMER_DEFAULT_ENGINE}", on which it last ran, name that engine in ${CONFIG_FILE}.`;
  }
  throw new ProjectError([{
    code: "engine-not-named",
    message: `The project names no engine, so it would run on "${DEFAULT_ENGINE}", but ${stored} ` +
      `came from "${FORMER_DEFAULT_ENGINE}". Nothing was changed`,
    hint: `To go on as before, add engine: "${FORMER_DEFAULT_ENGINE}" to ${CONFIG_FILE}. With ` +
      `engine: "${DEFAULT_ENGINE}", earlier releases may not verify, and incremental models ` +
      "must start again.",
  }]);
}

/** Names one such release or table. Undefined if there is none, or if the project names its engine. */
export async function storedOnFormerDefault(project: Project): Promise<string | undefined> {
  const { namesEngine, files, folders, settings } = project;
  if (namesEngine) return;
  for (const session of sessionFolders(files).values()) {
    // A receipt of version 1 names no engine, and was made on the default unless the config named one.
    const former = storedReleases(session).find((release) =>
      "receipt" in release &&
      (release.receipt.version === 1 || release.receipt.engine === FORMER_DEFAULT_ENGINE)
    );
    if (former) return `the release ${files.name(former.folder)}`;
  }
  const snapshots = await otherSnapshots(settings.engine, folders.out);
  const table = snapshots.find(({ store }) => store === storeName(FORMER_DEFAULT_ENGINE))?.tables
    .find((table) => hasHistory(table) && table.rows > 0);
  return table && `the rows of the incremental model "${table.name}"`;
}
