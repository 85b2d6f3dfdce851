import assert from "node:assert/strict";
import { join } from "node:path";
import { EVERYTHING, query, sessionFiles } from "../session/fixture.ts";
import { project, ROOT } from "../support.ts";
import { elementsOf } from "./results.ts";

/** Runs the hook under `deno test`, and gives the exit code and each test's name and failure. */
async function denoTest(files) {
  using p = project({
    ...files,
    "project_test.ts": `import { testProject } from "tieout";
      await testProject({ project: import.meta.dirname });`,
  });
  const config = join(ROOT, "deno.json");
  const args = [
    "test",
    "-A",
    "--no-check",
    "--config",
    config,
    "--junit-path",
    "out.xml",
    "project_test.ts",
  ];
  const { code } = await new Deno.Command(Deno.execPath(), { args, cwd: p.dir }).output();
  const elements = elementsOf(p.read("out.xml"));
  const tests = elements.flatMap(({ tag, name }, i) =>
    tag === "testcase" ? [[name, elements[i + 1]?.tag === "failure" ? "failed" : "passed"]] : []
  );
  return { code, tests };
}

Deno.test("under deno test, each result is a test of its own", async () => {
  const files = {
    "data/orders.csv": "id\n1\n1\n",
    "checks/orders.ts": { model: "orders", columns: { id: ["not_null", "unique"] } },
  };
  assert.deepEqual(await denoTest(files), {
    code: 1,
    tests: [
      ["table orders", "passed"],
      ["check orders.id.not_null", "passed"],
      ["check orders.id.unique", "failed"],
    ],
  });
});

Deno.test("under deno test, a project that cannot run is a failing test", async () => {
  const files = { "data/orders.csv": "id\n1\n", "tieout.config.ts": { engin: "sqlite" } };
  assert.deepEqual(await denoTest(files), {
    code: 1,
    tests: [["project invalid-config", "failed"]],
  });
});

Deno.test("under deno test, a false statement is a failing test @slow", async () => {
  const { code, tests } = await denoTest(sessionFiles({
    config: { sessions: { auto_approve: EVERYTHING } },
    plan: [query("S1", "select month, n as orders from sales"), { step: "S2", kind: "recommend" }],
    // They went from 4 to 6.
    draft: "Orders fell in September.\n",
  }));
  assert.equal(code, 1);
  const failed = tests.filter(([, outcome]) => outcome === "failed").map(([name]) => name);
  assert.equal(failed.length, 2);
  assert.match(failed[0], /statement .*Orders fell in September/);
  assert.match(failed[1], /release/);
});
