/** What a project holds, or what a selection picks from it. It runs nothing and writes nothing. */

import type { ProjectOptions } from "../project/project.ts";
import type { SelectionOptions } from "../project/selection.ts";
import type { Resource } from "../project/selector.ts";
import { openWorkspace } from "../workspace/workspace.ts";

/** Throws a `ProjectError` if the project or a selector is wrong. */
export async function listResources(
  options: ProjectOptions & Omit<SelectionOptions, "session">,
): Promise<Resource[]> {
  return (await (await openWorkspace(options)).plan(options)).selection.resources;
}
