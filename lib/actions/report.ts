/** Reports for people. Each comes from a run of its own, never from saved results. */

import { join } from "node:path";
import type { RunResult } from "../core/result.ts";
import { saveFile } from "../core/save.ts";
import { makeOutFolder, outFolder } from "../project/folders.ts";
import { renderHtml } from "../report/html/page.tsx";
import { PAGE, takeOverReports } from "../report/saved.ts";
import { type RunOptions, runProject } from "../run.ts";

/** Runs the project and saves its page. A run that is refused or killed leaves no older page. */
export async function writeReport(
  options: Omit<RunOptions, "select">,
): Promise<{ path: string; result: RunResult }> {
  const folder = outFolder(options);
  using _page = await takeOverReports({ ...options, only: PAGE });
  const ranAt = new Date();
  const result = await runProject(options);
  const path = join(folder, PAGE);
  await makeOutFolder(folder);
  await saveFile(path, await renderHtml(result, { ranAt }));
  return { path, result };
}
