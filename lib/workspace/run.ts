/** `run()`: the library's entry point, and what `tieout check` does. */

import type { Strictness } from "../checks/test_data.ts";
import type { Progress } from "../core/progress.ts";
import type { RunResult } from "../core/result.ts";
import type { FolderOptions } from "../project/folders.ts";
import type { ProjectOptions } from "../project/project.ts";
import type { SelectionOptions } from "../project/selection.ts";
import { openWorkspace } from "./workspace.ts";

export interface RunOptions
  extends
    FolderOptions,
    Pick<ProjectOptions, "vars" | "strict">,
    SelectionOptions,
    Strictness,
    Progress {
  /** Reuse no table and no test result from an earlier run. */
  fullRefresh?: boolean;
}

/**
 * Runs a project. A failed test is a result; a wrong project rejects with a `ProjectError`, before
 * anything is changed.
 */
export async function run(options: RunOptions = {}): Promise<RunResult> {
  const workspace = await openWorkspace(options);
  return await workspace.run(await workspace.plan(options), { ...options, keepsIncrements: true });
}
