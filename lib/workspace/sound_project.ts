// Superseded by `Workspace`. This goes once its callers use it.
import { openWorkspace, type WorkspaceOptions } from "./workspace.ts";
export async function soundProject(options: WorkspaceOptions, { needsTables = false } = {}) {
  const workspace = await openWorkspace(options);
  return needsTables ? workspace.projectWithTables() : workspace.project();
}
