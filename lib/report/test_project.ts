/** A project's results as native Deno tests. */

import { ProjectError } from "../core/diagnostic.ts";
import { isFailure } from "../core/outcome.ts";
import type { RunResult } from "../core/result.ts";
import { run, type RunOptions } from "../workspace/run.ts";
import { explainCase, refusedRun, testCasesOf } from "./test_case.ts";
import { oneLine } from "./text.ts";

/**
 * Runs a project and registers a top-level `Deno.test` for each table, check, step, claim, uncited
 * number, statement and release decision. Each problem of a project that cannot run is a failing test.
 *
 * ```ts ignore
 * await testProject({ project: import.meta.dirname! });
 * ```
 */
export async function testProject(options: RunOptions): Promise<void> {
  const view = { project: options.project ?? ".", data: options.data };
  for (const test of testCasesOf(await runOrRefuse(options))) {
    Deno.test({
      name: oneLine(test.title),
      ignore: test.status === "skip",
      fn() {
        if (isFailure(test)) throw withoutStack(explainCase(test, view));
        if (test.status === "warn") console.warn(`Warning: ${explainCase(test, view)}`);
      },
    });
  }
}

async function runOrRefuse(options: RunOptions): Promise<RunResult> {
  try {
    return await run(options);
  } catch (error) {
    if (error instanceof ProjectError) return refusedRun(error.problems);
    throw error;
  }
}

/** A stack would point into this file, and the explanation already points at the user's. */
function withoutStack(message: string): Error {
  return Object.assign(new Error(message), { stack: `Error: ${message}` });
}
