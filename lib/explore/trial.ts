/** Loads what an agent wrote as a session, before any of it is kept. */

import { join } from "node:path";
import { type Diagnostic, ProjectError } from "../core/diagnostic.ts";
import { jsonText } from "../core/save.ts";
import { type RunPlan } from "../workspace/execute.ts";
import {
  openWorkspace,
  sessionPlan,
  Workspace,
  type WorkspaceOptions,
} from "../workspace/workspace.ts";
import type { Session } from "../session/session.ts";
import type { PlannedStep } from "./notebook.ts";

interface Writing {
  name: string;
  steps: readonly PlannedStep[];
  draft?: string;
  claims?: readonly unknown[];
  /** The text of `approvals.csv`. */
  approvals?: string;
}

/** Text by file name. */
export function filesOf({ steps, draft, claims, approvals }: Writing): Record<string, string> {
  return {
    "plan.json": jsonText(steps),
    ...draft !== undefined && { "draft.md": draft },
    ...claims?.length && { "claims.json": jsonText(claims) },
    ...approvals !== undefined && { "approvals.csv": approvals },
  };
}

/** Throws a `ProjectError` if the writing or the project is wrong. */
export async function tryOut(
  writing: Writing,
  options: WorkspaceOptions,
): Promise<{ workspace: Workspace; prepared: RunPlan; session: Session }> {
  const parent = await Deno.makeTempDir({ prefix: "tieout-" });
  const folder = join(parent, writing.name);
  const isOurs = ({ place }: Diagnostic) => place?.file.startsWith(folder);
  try {
    await Deno.mkdir(folder);
    for (const [file, text] of Object.entries(filesOf(writing))) {
      await Deno.writeTextFile(join(folder, file), text);
    }
    const workspace = await openWorkspace(options);
    const prepared = await workspace.plan({ session: folder });
    return { workspace, prepared, session: sessionPlan(prepared).session };
  } catch (error) {
    if (!(error instanceof ProjectError)) throw error;
    // Nobody can open those files, so a place in them is no help.
    throw new ProjectError(
      error.problems.map((problem) => isOurs(problem) ? { ...problem, place: undefined } : problem),
    );
  } finally {
    await Deno.remove(parent, { recursive: true });
  }
}
