/** Makes a project of a folder of data files. */

import { storedOnFormerDefault } from "../build/default_engine.ts";
import { findHidden, headersOf, type HiddenColumns } from "../build/hidden.ts";
import { lockFolder } from "../build/lock.ts";
import { collecting, type Diagnostic, ProjectError } from "../core/diagnostic.ts";
import { sameName } from "../core/names.ts";
import { DEFAULT_ENGINE, FORMER_DEFAULT_ENGINE } from "../engines/registry.ts";
import { CONFIG_FILE } from "../project/config.ts";
import { isFolder } from "../project/files.ts";
import { type FolderOptions, resolveFolders } from "../project/folders.ts";
import { emptyProject, type Project } from "../project/project.ts";
import { denoJsonText, travelsWith } from "./deno_json.ts";
import { findPersonal, type PersonalColumn } from "./personal.ts";
import { profileSource, type TableProfile } from "./profile.ts";
import { proposeTests } from "./propose.ts";
import { Scaffold } from "./scaffold.ts";
import { type Found, survey } from "./survey.ts";
import {
  checksText,
  configText,
  FIRST_SESSION,
  ignoreText,
  SAMPLE,
  sessionFiles,
} from "./templates.ts";
import { wordsOf } from "./words.ts";

export interface Initialized {
  /** Paths in the project. */
  written: string[];
  kept: string[];
  /** There was no data, and so a made-up file was written. */
  sample: boolean;
  /** Likely personal columns: those that the config hides, and those that a kept one leaves open. */
  hidden: PersonalColumn[];
  exposed: PersonalColumn[];
  /** Why files did not load. Their tables got no checks, and no place on the allowlist. */
  problems: Diagnostic[];
}

const LONGEST_STEM = 60;

/** Throws a `ProjectError`, before any file is written, if what the folder holds is wrong. */
export async function init(options: Omit<FolderOptions, "out"> = {}): Promise<Initialized> {
  const scaffold = new Scaffold(resolveFolders(options).project);
  const hasConfig = scaffold.has(CONFIG_FILE);
  let found = await survey(options);
  const sample = found.sources.length === 0 && found.project.tables.length === 0;
  if (sample) {
    if (hasConfig || options.data !== undefined) {
      throw new ProjectError([noData(found.project, options)]);
    }
    await scaffold.add(SAMPLE);
    found = await survey(options);
  }
  const files = await headersOf(
    found.project.hidden.length > 0 ? found.project.tables.filter((t) => "path" in t) : [],
  );
  const hidden = await findHidden(found.project, files);
  const { tables, personal, problems } = await study(found, hidden);
  const { allow: allowed } = found.project.settings.gateway;
  const allow = tables.map(({ name }) => name)
    .filter((name) => allowed?.some((other) => sameName(name, other)) ?? true);

  const engine = await engineFor(found.project);
  await scaffold.add({
    [CONFIG_FILE]: configText({ engine, sources: found.paths, allow, personal }),
  });
  await addChecks(tables, { scaffold, tested: found.tested });
  // The policy must never come to cover a draft or a query that somebody else wrote.
  if (allow.length > 0 && !found.sessions.includes(FIRST_SESSION)) {
    await scaffold.add(sessionFiles(allow), [`sessions/${FIRST_SESSION}`]);
  } else if (allow.length > 0) scaffold.kept.push(`sessions/${FIRST_SESSION}`);
  const isOurs = await scaffold.add({ "deno.json": denoJsonText(scaffold.root) }, ["deno.jsonc"]);
  await scaffold.add({ ".gitignore": ignoreText(isOurs && !travelsWith(scaffold.root)) });

  const isHidden = ({ table, column }: PersonalColumn) =>
    !hasConfig || hidden.causeOf(table, column) !== undefined;
  return {
    written: scaffold.written,
    kept: scaffold.kept,
    sample,
    hidden: personal.filter(isHidden),
    exposed: personal.filter((column) => !isHidden(column)),
    problems,
  };
}

/** A folder that has been run with no config keeps the engine that its releases or rows came from. */
async function engineFor(project: Project): Promise<string> {
  using _lock = isFolder(project.folders.out) ? await lockFolder(project.folders.out, {}) : null;
  return await storedOnFormerDefault(project) ? FORMER_DEFAULT_ENGINE : DEFAULT_ENGINE;
}

async function study({ sources }: Found, already: HiddenColumns) {
  const tables: TableProfile[] = [];
  const personal: PersonalColumn[] = [];
  const problems: Diagnostic[] = [];
  for (const source of sources) {
    const hidden = already.namesIn(source.name);
    const known = problems.length;
    const guessed = await findPersonal({ ...source, hidden }, problems);
    personal.push(...guessed);
    if (problems.length > known) continue;
    hidden.push(...guessed.map(({ column }) => column.toLowerCase()));
    await collecting(problems, async () => tables.push(await profileSource({ ...source, hidden })));
  }
  return { tables, personal, problems };
}

async function addChecks(
  tables: TableProfile[],
  { scaffold, tested }: { scaffold: Scaffold; tested: Found["tested"] },
): Promise<void> {
  for (const table of tables) {
    const own = tested.get(table.name.toLowerCase());
    if (own !== undefined) {
      if (!scaffold.kept.includes(own)) scaffold.kept.push(own);
      continue;
    }
    // A file whose name starts with _ or a dot would never be run.
    const stem = [...wordsOf(table.name).replaceAll(" ", "_")].slice(0, LONGEST_STEM).join("") ||
      "table";
    let file = `checks/${stem}.ts`;
    for (let n = 2; scaffold.has(file); n++) file = `checks/${stem}_${n}.ts`;
    await scaffold.add({ [file]: checksText(table.name, proposeTests(table, tables)) });
  }
}

function noData(project: Project, { data }: FolderOptions): Diagnostic {
  return data === undefined ? emptyProject(project) : {
    code: "no-data",
    message: `There are no data files in ${data}`,
    hint: "Correct --data, or leave it out to start from a sample.",
  };
}
