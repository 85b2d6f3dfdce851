/** The results that `check` leaves in the output folder. */

import { join } from "node:path";
import type { Progress } from "../core/progress.ts";
import type { RunResult } from "../core/result.ts";
import { outFolder, resolveFolders } from "../project/folders.ts";
import type { ProjectOptions } from "../project/project.ts";
import { readRunInputs, RESULTS, saveReports, takeOverReports } from "../report/saved.ts";
import { refusedRun } from "../report/test_case.ts";
import type { RunInputs } from "../workspace/changes.ts";
import type { WorkspaceOptions } from "../workspace/workspace.ts";
import { run } from "../workspace/run.ts";
import { knownProblems } from "../workspace/problems.ts";

export interface LastRun {
  began: Date;
  result: RunResult;
  /** Absent for a run that was refused, or saved by an earlier tieout. */
  inputs?: RunInputs;
}

/** Runs everything and saves the reports, as `check` does. Throws a `ProjectError`. */
export async function runAndSave(options: WorkspaceOptions & Progress): Promise<RunResult> {
  const { project, data, out: folder } = resolveFolders(options);
  using _reports = await takeOverReports(options);
  const saving = { folder, view: { project, data }, began: new Date() };
  const result = await run(options).catch(async (error) => {
    const problems = knownProblems(error);
    if (problems) await saveReports(refusedRun(problems), saving);
    throw error;
  });
  await saveReports(result, saving);
  return result;
}

/** Undefined if there is none, or none that this version can read. */
export async function readLastRun(
  options: ProjectOptions,
): Promise<LastRun | undefined> {
  try {
    using file = await Deno.open(join(outFolder(options), RESULTS));
    const { mtime } = await file.stat();
    const text = await new Response(file.readable).text();
    const result: RunResult | null = JSON.parse(text);
    if (!mtime || result?.version !== 1) return;
    return { began: mtime, result, inputs: await readRunInputs(outFolder(options), text) };
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound || error instanceof SyntaxError)) throw error;
  }
}
