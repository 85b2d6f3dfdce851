// Superseded by `Workspace`. This goes once its callers use it.
import { openWorkspace, type WorkspaceOptions } from "./workspace.ts";
import type { RunPlan } from "./execute.ts";
export { undecidedSteps } from "../session/decision.ts";
export async function openSession(nameOrFolder: string, options: WorkspaceOptions) {
  return await (await openWorkspace(options)).session(nameOrFolder);
}
export function chosenSession({ sessions }: RunPlan) {
  return sessions.sessions.at(-1)!;
}
