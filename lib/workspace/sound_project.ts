/** A project with nothing wrong, for the actions that load no checks and no sessions with it. */

import { type Diagnostic, ProjectError } from "../core/diagnostic.ts";
import {
  emptyProject,
  loadProject,
  type Project,
  type ProjectOptions,
} from "../project/project.ts";

/** Throws a `ProjectError` with all that is wrong. With `needsTables`, having none is wrong too. */
export async function soundProject(
  options: ProjectOptions,
  { needsTables = false } = {},
): Promise<Project> {
  const problems: Diagnostic[] = [];
  const project = await loadProject(options, problems);
  if (needsTables && project.scope.tables.size === 0) problems.push(emptyProject(project));
  if (problems.length > 0) throw new ProjectError(problems);
  return project;
}
