import assert from "node:assert/strict";
import { run } from "../../lib/workspace/run.ts";
import { problemsOf, project } from "../support.ts";

Deno.test("a key written twice is refused, since the first would be lost", async () => {
  using folder = project({
    "data/t.csv": "n\n1\n1\n",
    "checks/t.ts":
      'export default { model: "t", columns: {\nn: ["unique"],\n"n": ["not_null"] } };',
    "sessions/s/plan.json":
      '[{ "step": "A", "kind": "query", "sql": "select 1",\n"sql": "select 2" }]',
  });
  const problems = await problemsOf(run({ project: folder.dir }));
  assert.deepEqual(problems.map((problem) => problem.split(" is written")[0]), [
    'checks/t.ts:3 repeated-key: "n"',
    'sessions/s/plan.json:2 repeated-key: "sql"',
  ]);
});
