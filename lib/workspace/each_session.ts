// Superseded by `Workspace`. This goes once its callers use it.
import type { Project } from "../project/project.ts";
import { openWorkspace } from "./workspace.ts";
export async function loadEach(project: Project, folders: Iterable<[string, string]>) {
  const options = { project: project.folders.project, out: project.folders.out };
  return await (await openWorkspace({ ...options, vars: project.overrides })).sessions(folders);
}
