/** Tells a real run from a trial, which sees the next increment and does not keep it. */

import { type Diagnostic, ProjectError } from "../core/diagnostic.ts";
import { hashJson } from "../core/hash.ts";
import type { TableInfo } from "../engines/engine.ts";
import { resolveFolders } from "../project/folders.ts";
import { withUpstream } from "../project/graph.ts";
import { isIncrementalModel } from "../project/model.ts";
import { loadProject, type Project } from "../project/project.ts";

/** Undefined for a real run, and wherever there is no incremental table to protect. */
export async function whyTrial(
  project: Project,
  { published, keepsIncrements }: { published: readonly TableInfo[]; keepsIncrements: boolean },
): Promise<string | undefined> {
  if (!project.tables.some(isIncrementalModel) && !published.some(({ history }) => history)) return;
  if (!keepsIncrements) return "only check and release keep an increment";
  const { folders } = project;
  if (folders.data !== resolveFolders({ project: folders.project }).data) {
    return "a run with --data is a trial";
  }
  if (await variablesChangeRows(project)) {
    return "a run whose --var changes an incremental model, or its input, is a trial";
  }
}

/** A variable that the project cannot load without has no default, and is part of the load. */
async function variablesChangeRows(project: Project): Promise<boolean> {
  const given = Object.entries(project.overrides);
  if (given.length === 0) return false;
  const loadWith = async (vars: typeof given) => {
    const problems: Diagnostic[] = [];
    const options = { project: project.folders.project, vars: Object.fromEntries(vars) };
    try {
      const loaded = await loadProject(options, problems);
      return problems.length === 0 ? loaded : undefined;
    } catch (error) {
      if (!(error instanceof ProjectError)) throw error;
    }
  };
  let plain = await loadWith([]);
  if (!plain) {
    let needed = given;
    for (const variable of given) {
      const fewer = needed.filter((other) => other !== variable);
      const loaded = await loadWith(fewer);
      if (loaded) [plain, needed] = [loaded, fewer];
    }
  }
  return plain !== undefined && incrementalInputs(plain) !== incrementalInputs(project);
}

/** A hash of how the incremental models, and all that they read, are defined. */
function incrementalInputs({ tables }: Project): string {
  const names = withUpstream(tables, tables.filter(isIncrementalModel).map(({ name }) => name));
  const definitions = tables.filter(({ name }) => names.has(name)).map((table) => {
    if (table.kind === "model") return [table.name, [table.sql, table.incrementSql, table.config]];
    return [table.name, "path" in table ? [table.path, table.settings] : table.table];
  });
  return hashJson(Object.fromEntries(definitions));
}
