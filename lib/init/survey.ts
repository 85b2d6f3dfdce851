/** What a folder holds before `init` adds to it. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Declared, isRecord } from "../core/declared.ts";
import { type Diagnostic, ProjectError } from "../core/diagnostic.ts";
import { CONFIG_FILE } from "../project/config.ts";
import { loadDeclarations } from "../project/declarations.ts";
import { type FolderOptions, resolveFolders } from "../project/folders.ts";
import { loadProject, type Project, requireFolder } from "../project/project.ts";
import { repeatedNames } from "../project/tables.ts";
import type { Source, SourceSettings } from "../sources/source.ts";
import { findData } from "./find_data.ts";

export interface Found {
  project: Project;
  sources: Omit<Source, "hidden">[];
  /** The `sources` that a new config needs, for the files outside `data/`. */
  paths: [string, Pick<SourceSettings, "path" | "table">][];
  /** The checks file of each table that has one, by the table's name in lower case. */
  tested: Map<string, string>;
  /** The sessions that checks files declare. */
  sessions: string[];
}

/** Makes the folder if it is missing. Throws a `ProjectError` with all that is wrong in it. */
export async function survey(options: FolderOptions): Promise<Found> {
  const { project: root, data } = resolveFolders(options);
  if (options.data !== undefined) requireFolder(data, "--data");
  if (existsSync(join(root, "dbt_project.yml"))) throw new ProjectError([IS_DBT]);
  await Deno.mkdir(root, { recursive: true });

  // Only a new config can point to files. Under one that is kept, `--data` is as in `check`.
  const hasConfig = existsSync(join(root, CONFIG_FILE));
  const problems: Diagnostic[] = [];
  const project = await loadProject(hasConfig ? options : { project: root }, problems);
  const own = project.tables.filter((table) => "path" in table);
  const folder = options.data !== undefined ? data : own.length === 0 ? root : undefined;
  const others = hasConfig || folder === undefined
    ? []
    : (await findData(folder, { project: root, problems }))
      .filter(({ path }) => !own.some((source) => source.path === path));
  problems.push(...repeatedNames([...project.tables, ...others]));

  const declared = await loadDeclarations(project, problems);
  // A model may read a file that only the new config will make a source.
  const wrong = problems.filter(({ code }) => others.length === 0 || code !== "unknown-model");
  if (wrong.length > 0) throw new ProjectError(wrong);
  return {
    project,
    sources: [...own, ...others],
    paths: others.map((
      { name, settings: { path, table } },
    ) => [name, { path, ...table && { table } }]),
    tested: new Map(
      declared.tables.map((one) => [named(one, "model").toLowerCase(), one.placeOf().file]),
    ),
    sessions: declared.sessions.map((one) => named(one, "session")),
  };
}

const IS_DBT: Diagnostic = {
  code: "dbt-project",
  message: "This folder is a dbt project, which needs no init",
  hint: 'Run "tieout check" on it as it is.',
};

function named({ value }: Declared, key: string): string {
  return isRecord(value) ? String(value[key]) : "";
}
