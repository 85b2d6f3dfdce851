import assert from "node:assert/strict";
import { join } from "node:path";
import manifest from "../deno.json" with { type: "json" };
import { project, ROOT } from "./support.ts";

/** A checkout that has this one's support file, tasks and test loader, and `files` round it. */
function checkout(files) {
  const copies = ["support.ts", "fast/load.ts", "fast/part_1.ts", "fast/part_2.ts"].map((file) => [
    `checkout/tests/${file}`,
    Deno.readTextFileSync(join(ROOT, "tests", file)),
  ]);
  const folder = project({
    ...Object.fromEntries(copies),
    "checkout/deno.json": { tasks: manifest.tasks },
    "checkout/tests/worker/none_test.ts": "",
    "checkout/tests/workspace/none_test.ts": "",
    ...files,
  });
  Deno.symlinkSync(join(ROOT, "lib"), folder.path("checkout", "lib"));
  return folder;
}

/** The task's exit code, and its tests as `name ... outcome`. */
async function runTask(folder, task, { strict = "" } = {}) {
  const { code, stdout } = await new Deno.Command(Deno.execPath(), {
    args: ["task", task],
    cwd: folder.path("checkout"),
    env: { NO_COLOR: "1", CI_STRICT: strict },
  }).output();
  const outcomes = new TextDecoder().decode(stdout).match(/(?<==> ).* \.\.\. \w+/g);
  return [code, ...outcomes.sort()];
}

Deno.test("missing shared data fails under CI_STRICT where ../shared exists, and else skips @slow", async () => {
  using folder = checkout({
    "checkout/tests/a_test.ts": `import { testWithShared } from "./support.ts";
      testWithShared("bikes", "it reads", () => {});`,
  });
  const skipped = [0, "it reads (skipped: needs ../shared/data/bikes) ... ignored"];
  assert.deepEqual(await runTask(folder, "test", { strict: "1" }), skipped);
  folder.write({ "shared/README.md": "" });
  assert.deepEqual(await runTask(folder, "test"), skipped);
  assert.deepEqual(await runTask(folder, "test", { strict: "1" }), [1, "it reads ... FAILED"]);
  folder.write({ "shared/data/bikes/hour.csv": "" });
  assert.deepEqual(await runTask(folder, "test", { strict: "1" }), [0, "it reads ... ok"]);
});

Deno.test("each test is in one suite, and a file that does not load fails @slow", async () => {
  using folder = checkout({
    "checkout/tests/a_test.ts": `Deno.test("a", () => {}); Deno.test("b @slow", () => {});`,
    "checkout/tests/deep/er/b_test.ts": `import { testNeeding } from "../../support.ts";
      Deno.test("c", () => {});
      testNeeding("needs a server", "d", () => {});`,
    "checkout/tests/z_test.ts": `Deno.test("e", () => {});`,
    "checkout/tests/worker/a_test.ts": `Deno.test("f", () => {});`,
    "checkout/tests/workspace/a_test.ts": `Deno.test("g", () => {});`,
  });
  const fast = ["a ... ok", "c ... ok", "e ... ok", "f ... ok", "g ... ok"];
  assert.deepEqual(await runTask(folder, "test:all"), [
    0,
    ...[...fast, "b @slow ... ok", "d @slow (skipped: needs a server) ... ignored"].sort(),
  ]);
  assert.deepEqual(await runTask(folder, "test:slow", { strict: "1" }), [
    1,
    "b @slow ... ok",
    "d @slow ... FAILED",
  ]);
  folder.write({ "checkout/tests/bad_test.ts": `import "./absent.ts";` });
  assert.deepEqual(await runTask(folder, "test"), [
    1,
    ...fast,
    "tests/bad_test.ts loads ... FAILED",
  ]);
});
