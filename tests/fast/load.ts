/**
 * `deno task test` loads the test files in a few parts. Deno would give each file an isolate, in
 * which to compile `lib/` and start query processes anew, and that costs more than most files' tests.
 */

import { globSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { reuseQueryProcesses } from "../../lib/engines/process/pool.ts";
import { ROOT } from "../support.ts";

/** These test what a process remembers of the code that it has imported. The task runs them apart. */
const APART = ["tests/worker/**", "tests/workspace/**"];

/** Registers the tests of the part at `path`. Each other test file is in exactly one part. */
export async function loadPart(path) {
  // As the resident worker does. Starting one is most of what a small run costs.
  reuseQueryProcesses();
  const parts = globSync("part_*.ts", { cwd: import.meta.dirname }).sort();
  const part = parts.indexOf(basename(path));
  const files = globSync("tests/**/*_test.ts", { cwd: ROOT, exclude: APART }).sort();
  for (const file of files.filter((_, index) => index % parts.length === part)) {
    try {
      await import(pathToFileURL(join(ROOT, file)).href);
    } catch (error) {
      Deno.test(`${file} loads`, () => Promise.reject(error));
    }
  }
}
