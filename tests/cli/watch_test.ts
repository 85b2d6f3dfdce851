import assert from "node:assert/strict";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { project, ROOT } from "../support.ts";

/** `until` reads standard error up to a matching line or, with none, to its end. */
function watching(p) {
  const child = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", join(ROOT, "main.ts"), "check", "--watch", "--project", p.dir],
    stdout: "null",
    stderr: "piped",
  }).spawn();
  const lines = createInterface(Readable.fromWeb(child.stderr))[Symbol.asyncIterator]();
  const until = async (pattern) => {
    const seen = [];
    for (let next = await lines.next(); !next.done; next = await lines.next()) {
      seen.push(next.value);
      if (pattern?.test(next.value)) break;
    }
    return seen.filter(Boolean);
  };
  return {
    until,
    async [Symbol.asyncDispose]() {
      child.kill("SIGKILL");
      await Promise.all([child.status, until()]);
    },
  };
}

Deno.test("--watch reruns for an imported module and a far source, never for output @slow", async () => {
  using far = project({ "t.csv": "id\n1\n" });
  using p = project({
    "tieout.config.ts": { sources: { t: { path: far.path("t.csv") } } },
    "limits.ts": "export const min = 1;",
    "checks/t.ts": `import { min } from "../limits.ts";
      export default { model: "t", tests: [{ row_count: { min } }] };`,
  });
  await using watcher = watching(p);
  const next = async () => {
    const [first] = await watcher.until(/^Watching/);
    return [first, JSON.parse(p.read(".tieout/results.json")).ok];
  };
  assert.deepEqual(await next(), ["Watching for changes. Ctrl-C stops.", true]);
  p.write({ ".tieout/x.csv": "", "log.txt": "", "checks/.t.ts.swp": "" });
  p.write({ "limits.ts": "export const min = 2;" });
  assert.deepEqual(await next(), ["limits.ts changed", false]);
  far.write({ "t.csv": "id\n1\n2\n" });
  assert.deepEqual(await next(), [`${far.path("t.csv")} changed`, true]);
});

Deno.test("a busy run dies with a watcher that is killed", async () => {
  using p = project({
    "data/t.csv": "id\n1\n",
    "checks/t.ts": 'console.error("busy"); while (true);',
  });
  // The run shares the pipe, so disposal, which reads to its end, returns only once both are gone.
  await using watcher = watching(p);
  assert.deepEqual(await watcher.until(/busy/), ["busy"]);
});

Deno.test("--watch reports a wrong project, and goes on once it is fixed", async () => {
  using p = project({ "data/t.csv": "id\n1\n", "tieout.config.ts": { colour: true } });
  await using watcher = watching(p);
  const isOk = () => JSON.parse(p.read(".tieout/results.json")).ok;
  assert.match((await watcher.until(/^Watching/))[0], /^error\[invalid-config\]/);
  assert.equal(isOk(), false);
  p.write({ "tieout.config.ts": {} });
  await watcher.until(/^Watching/);
  assert.equal(isOk(), true);
});

Deno.test("--watch reruns when a glob outside the project gets a new match @slow", async () => {
  using far = project({ "a/t.csv": "id\n1\n" });
  using p = project({
    "tieout.config.ts": { sources: { t: { path: far.path("*", "t.csv") } } },
    "checks/t.ts": { model: "t", columns: { id: ["unique"] } },
  });
  await using watcher = watching(p);
  const isOk = () => JSON.parse(p.read(".tieout/results.json")).ok;
  await watcher.until(/^Watching/);
  assert.equal(isOk(), true);
  far.write({ "b/t.csv": "id\n1\n" });
  await watcher.until(/^Watching/);
  assert.equal(isOk(), false);
});
