import assert from "node:assert/strict";
import { run } from "../../lib/workspace/run.ts";
import { forEachEngine } from "../engines/engines.ts";
import { project } from "../support.ts";
import { salesProject } from "./sales_project.ts";

const salesTests = (...tests) => ({ "checks/sales.ts": { model: "sales", tests } });
const atLeast = (min, more) => ({ row_count: { min, name: `min${min}`, ...more } });

forEachEngine("failFast stops at a broken model, and at a failed test", async ({ config }) => {
  using p = project({
    "tieout.config.ts": config,
    "data/sales.csv": "n\n1\n",
    "models/bad.sql": "select nothing from sales",
    "models/later.sql": "select * from bad",
    ...salesTests(atLeast(9), ...[10, 11, 12, 13, 14, 15, 16, 17, 18].map((min) => atLeast(min))),
  });
  const broken = await run({ project: p.dir, failFast: true });
  assert.deepEqual(broken.tables.map(({ status }) => status), ["pass", "error"]);
  assert.deepEqual([broken.not_run.tables, broken.not_run.checks.length], [["later"], 10]);
  const failed = await run({ project: p.dir, failFast: true, select: ["sales"] });
  assert.deepEqual([failed.ok, failed.checks.length, failed.not_run.checks.length], [false, 1, 9]);
});

Deno.test("failFast replays no session after a failure, and changes no passing run", async () => {
  using p = salesProject(salesTests(atLeast(1)));
  const left = async () => (await run({ project: p.dir, failFast: true })).not_run?.sessions;
  assert.equal(await left(), undefined);
  p.write({ "data/sales.csv": "n\n1\n" });
  assert.deepEqual(await left(), ["b"]);
  p.write(salesTests(atLeast(9)));
  assert.deepEqual(await left(), ["a", "b"]);
});

Deno.test("failFast goes past a failure that a session pins", async () => {
  const expect = { reasons: ["test sales.min9 failed"] };
  using p = salesProject({
    ...salesTests(atLeast(9)),
    "checks/pins.ts": [{ session: "a", expect }, { session: "b", expect }],
  });
  assert.equal((await run({ project: p.dir, failFast: true })).ok, true);
});

Deno.test("warnError fails a warning and holds the draft, for that run only", async () => {
  using p = salesProject(salesTests(atLeast(9, { severity: "warn" })));
  for (const warnError of [false, true, false]) {
    const { ok, checks, sessions } = await run({ project: p.dir, warnError });
    assert.deepEqual(
      [ok, checks[0].status, sessions[0].release.reasons],
      warnError ? [false, "fail", ["test sales.min9 failed"]] : [true, "warn", []],
    );
  }
});
