import assert from "node:assert/strict";
import { ProjectError } from "../../lib/core/diagnostic.ts";
import { run } from "../../lib/workspace/run.ts";
import { sqliteProject } from "../support.ts";

/** The results of `checks` on a table `t` that holds `csv`. A string is the checks file itself. */
export async function check(csv, checks, files = {}) {
  using dir = sqliteProject({
    "data/t.csv": csv,
    "checks/t.ts": typeof checks === "string" ? checks : { model: "t", ...checks },
    ...files,
  });
  return (await run({ project: dir.dir })).checks;
}

/** Each result as `[status, failures, examined]`. */
export function tallies(results) {
  return results.map(({ status, failures, examined }) => [status, failures, examined]);
}

/** The problems that stop a run with these checks. */
export async function problemsOf(checks) {
  const error = await check("a,b\n1,x\n", checks).then(() => undefined, (thrown) => thrown);
  assert.ok(error instanceof ProjectError, `expected the project to be refused, got ${error}`);
  return error.problems;
}

/** Gives each test a name, so that one column can have the same test many times. */
export function variants(test, options) {
  return options.map((one, i) => ({ [test]: { name: `${test} ${i}`, ...one } }));
}
