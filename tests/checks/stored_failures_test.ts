import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { run } from "../../lib/workspace/run.ts";
import { forEachEngine } from "../engines/engines.ts";
import { project, sqliteProject } from "../support.ts";

const FOLDER = ".tieout/stored_failures";

forEachEngine("every offending row is stored, less what is hidden", async ({ config }) => {
  const ids = [1, 2, 3, 4, 5, 6, 7];
  using p = project({
    "tieout.config.ts": { ...config, gateway: { allow: ["t"], hide: ["t.email"] } },
    "data/t.csv": `id,note,email\n${ids.map((id) => `${id},=1+${id},p${id}@x.test\n`).join("")}`,
    "checks/t.ts": {
      model: "t",
      columns: { id: ["unique", { accepted_range: { max_value: 0 } }] },
      tests: [{ name: "renamed", sql: "select email as e from t" }],
    },
  });
  await run({ project: p.dir });
  assert.ok(!existsSync(p.path(FOLDER)));
  const { checks } = await run({ project: p.dir, storeFailures: true });
  const file = `${FOLDER}/t.id.accepted_range.csv`;
  assert.deepEqual(checks.map(({ stored }) => stored), [
    undefined,
    { file, rows: 7, truncated: false },
    undefined,
  ]);
  assert.deepEqual(readdirSync(p.path(FOLDER)), ["t.id.accepted_range.csv"]);
  assert.equal(p.read(file), `id,note\n${ids.map((id) => `${id},'=1+${id}\n`).join("")}`);
});

Deno.test("a file is cut at 100,000 rows, has a safe name, and goes with the next run @slow", async () => {
  const upTo = (most) =>
    `with recursive r(n) as (select 1 union all select n + 1 from r where n < ${most}) select n from r`;
  using p = project({
    "data/t.csv": "id\n1\n",
    "checks/t.ts": {
      model: "t",
      tests: [{ name: "../a", sql: upTo(100_000) }, { name: "..?a", sql: upTo(100_001) }],
    },
  });
  const { checks } = await run({ project: p.dir, storeFailures: true });
  assert.deepEqual(checks.map(({ stored }) => [stored.rows, stored.truncated]), [
    [100_000, false],
    [100_000, true],
  ]);
  assert.equal(readdirSync(p.path(FOLDER)).length, 2);
  await run({ project: p.dir });
  assert.ok(!existsSync(p.path(FOLDER)));
});

Deno.test("the terminal names each file, and a refused run removes them", async () => {
  // It runs one test at a time, so the second is not reached.
  using p = sqliteProject({
    "data/t.csv": "id\n1\n1\n",
    "checks/t.ts": { model: "t", columns: { id: [{ unique: { severity: "warn" } }, "not_null"] } },
  });
  const { code, stdout } = await p.tieout(
    "check",
    "--store-failures",
    "--warn-error",
    "--fail-fast",
  );
  assert.equal(code, 1);
  assert.match(stdout, /t\.id\.unique\.csv {2}2 rows\n\nStopped at .* Not run: 1 check\.\n/);
  assert.equal((await p.tieout("check", "--select", "gone")).code, 2);
  assert.ok(!existsSync(p.path(FOLDER)));
});

Deno.test("a test of groups stores every offending group", async () => {
  using p = project({
    "data/t.csv": "g,n\na,1\nb,1\nc,1\nd,1\ne,1\nf,1\nok,1\nok,2\n",
    "checks/t.ts": { model: "t", columns: { n: [{ not_constant: { group_by_columns: ["g"] } }] } },
  });
  const { checks } = await run({ project: p.dir, storeFailures: true });
  const lines = p.read(checks[0].stored.file).trim().split("\n");
  assert.deepEqual(lines.map((line) => line.split(",")[0]), [..."gabcdef"]);
});
