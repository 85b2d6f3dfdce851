// Superseded by `Workspace`. This goes once its callers use it.
import { openWorkspace, type WorkspaceOptions } from "./workspace.ts";
import type { Progress } from "../core/progress.ts";
export type { Replay } from "./workspace.ts";
export async function replaySession(
  nameOrFolder: string,
  options: WorkspaceOptions & Progress & { viewing?: boolean },
) {
  const workspace = await openWorkspace(options);
  const plan = await workspace.session(nameOrFolder);
  return await (options.viewing ? workspace.view(plan, options) : workspace.replay(plan, options));
}
