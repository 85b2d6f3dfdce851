import assert from "node:assert/strict";
import { elementsOf } from "../report/results.ts";
import { project, tieout } from "../support.ts";

const SHOP = {
  "data/orders.csv": "id\n1\n2\n",
  "checks/orders.ts": { model: "orders", columns: { id: ["unique"] } },
};

Deno.test("a passing run exits 0 and saves what it prints, whatever a checks file logs", async () => {
  using p = project({
    ...SHOP,
    "checks/orders.ts": `console.log("hello"); export default ${
      JSON.stringify(SHOP["checks/orders.ts"])
    };`,
  });
  const { code, stdout, stderr } = await p.tieoutProcess("check", "--format", "json");
  assert.deepEqual([code, JSON.parse(stdout).ok, stderr], [0, true, "hello\n"]);
  assert.equal(p.read(".tieout/results.json"), stdout);
  assert.deepEqual(elementsOf(p.read(".tieout/junit.xml"))[0], {
    tag: "testsuites",
    name: "tieout",
    tests: "2",
    failures: "0",
    errors: "0",
    skipped: "0",
  });
});

Deno.test("a failing run exits 1 and prints each format asked for, uncoloured in a pipe", async () => {
  using p = project({
    "shop/data/orders.csv": "id\n1\n1\n",
    "shop/checks/orders.ts": SHOP["checks/orders.ts"],
  });
  const args = ["check", "--project", "shop", "--format", "pretty,github"];
  const { code, stdout } = await tieout(args, { cwd: p.dir, env: { NO_COLOR: "" } });
  assert.equal(code, 1);
  assert.match(stdout, /\n1 passed, 1 failed\n::error file=shop\/checks\/orders.ts,line=\d+,.*\n$/);
  assert.ok(!stdout.includes("\x1b"));
});

Deno.test("exit 2 replaces green reports, for a wrong project and for a wrong flag", async () => {
  for (
    const [files, flags, code] of [
      [{ "tieout.config.ts": { engin: "sqlite" } }, [], "invalid-config"],
      [{}, ["--selct", "orders"], "invalid-usage"],
    ]
  ) {
    using p = project(SHOP);
    assert.equal((await p.tieout("check")).code, 0);
    p.write(files);
    const refused = await p.tieout("check", ...flags, "--format", "json");
    const { ok, problems } = JSON.parse(refused.stdout);
    assert.deepEqual([refused.code, ok, problems.map((problem) => problem.code)], [2, false, [
      code,
    ]]);
    assert.ok(refused.stderr.startsWith(`error[${code}]`));
    assert.equal(p.read(".tieout/results.json"), refused.stdout);
    assert.equal(elementsOf(p.read(".tieout/junit.xml"))[0].errors, "1");
  }
});

Deno.test("--select may be repeated", async () => {
  const unique = (model) => ({ model, columns: { id: ["unique"] } });
  using p = project({
    "data/a.csv": "id\n1\n",
    "data/b.csv": "id\n1\n",
    "data/c.csv": "id\n1\n",
    "checks/all.ts": ["a", "b", "c"].map(unique),
  });
  const { stdout } = await p.tieout("check", "--select", "a", "--select", "c", "--format", "json");
  assert.deepEqual(JSON.parse(stdout).checks.map(({ id }) => id), ["a.id.unique", "c.id.unique"]);
});
