import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { questionStatus } from "../../lib/copilot/status.ts";
import { overview, runAndSave } from "../../lib/overview/overview.ts";
import { saveReports } from "../../lib/report/saved.ts";
import { run } from "../../lib/workspace/run.ts";
import { headline } from "../../lib/server/pages/overview_page.tsx";
import { testPostgres } from "../engines/postgres/support.ts";
import { planOf, shop } from "../server/shop.ts";

const CONFIG = { vars: { least: 0 }, sessions: { auto_approve: ["query", "recommend"] } };

/** Saves a run that passes, as `check` does. */
async function check({ dir, path }, options = {}) {
  const result = await run({ project: dir, ...options });
  assert.equal(result.ok, true);
  await saveReports(result, { folder: path(".tieout"), view: { project: dir } });
  return result;
}

async function standing({ dir }, options = {}) {
  const found = await overview({ project: dir, ...options });
  const { state } = found.sessions.find(({ name }) => name === "note");
  return [headline(found), state, ...found.last_run.caveats];
}

Deno.test("a run that skips only a test is no pass of the project", async () => {
  using p = shop({
    "tieout.config.ts": CONFIG,
    "models/other.sql": "select 1 as id from sales",
    "checks/other.ts": { model: "other", columns: { id: ["unique"] } },
  });
  const { scope } = await check(p, { exclude: ["other.id.unique"] });
  assert.deepEqual(scope, { exclude: ["other.id.unique"] });
  assert.deepEqual(await standing(p), ["Checked in part", "released", "partial"]);
});

Deno.test("a run speaks only for its own variables and data", async () => {
  using p = shop({ "tieout.config.ts": CONFIG, "old/sales.csv": "region,amount\nnorth,60\n" });
  const other = ["Last run on other inputs", "unchecked", "other_inputs"];
  const passed = ["The last run passed", "released"];
  for (const options of [{ vars: { least: "5" } }, { data: p.path("old") }]) {
    await check(p, options);
    assert.deepEqual([await standing(p), await standing(p, options)], [other, passed]);
  }
  assert.equal((await check(p, { data: p.path("data"), vars: {}, select: [] })).scope, undefined);
  assert.deepEqual(await standing(p), passed);
  assert.deepEqual(await standing(p, { vars: { least: "5" } }), other);
});

Deno.test("a run that read the clock is not taken to be current", async () => {
  const where = "where current_date > '2000-01-01'";
  for (
    const files of [
      { "models/paid.sql": `select region, amount from sales ${where}` },
      {
        "checks/new.ts": {
          model: "sales",
          tests: [{ name: "n", sql: `select 1 ${where} and 1 = 0` }],
        },
      },
      {
        "data/loads.csv": "at\n2020-01-01\n",
        "checks/loads.ts": {
          model: "loads",
          columns: { at: [{ freshness: { error_after: { count: 90000, period: "day" } } }] },
        },
      },
      { "sessions/note/plan.json": planOf(`select sum(amount) as total from paid ${where}`) },
    ]
  ) {
    using p = shop({ "tieout.config.ts": CONFIG, ...files });
    await check(p);
    assert.deepEqual(await standing(p), ["Passed on the data as it was then", "released", "live"]);
  }
});

Deno.test("a new session outdates a run, and an open question does not", async () => {
  using p = shop({ "tieout.config.ts": CONFIG });
  await check(p);
  p.write({ "sessions/q/plan.json": planOf("select 1").slice(0, 1) });
  assert.deepEqual(await standing(p), ["Changed since the last run", "released", "changed"]);
  p.write({ "sessions/q/unanswered.txt": "" });
  assert.deepEqual(await standing(p), ["The last run passed", "released"]);
  Deno.removeSync(p.path("sessions/q/plan.json"));
  assert.deepEqual(await standing(p), ["The last run passed", "released"]);
});

testPostgres(
  "a run of a live table is not taken to be current",
  async ({ admin, owner, folder, configure }) => {
    await admin("create table orders as select 1 as id", `grant select on orders to ${owner}`);
    configure({ sources: { sales: { table: "public.orders" } } });
    await check(folder);
    assert.deepEqual((await overview({ project: folder.dir })).last_run.caveats, ["live"]);
  },
);

const EDIT = "step,decision,edited_sql,reviewer,note\nS1,edit,select 60 as total,ana,\n";

const CHANGES = {
  "a swapped data folder": ({ path }) => {
    renameSync(path("data"), path("was"));
    renameSync(path("other"), path("data"));
  },
  "a deleted checks file": ({ path }) => Deno.removeSync(path("checks/more.ts")),
  "an edited approval": (p) => p.write({ "sessions/note/approvals.csv": EDIT.replace("60", "61") }),
};

for (const [name, change] of Object.entries(CHANGES)) {
  Deno.test(`${name} outdates a run`, async () => {
    using p = shop({
      "tieout.config.ts": CONFIG,
      "other/sales.csv": "region,amount\nnorth,61\n",
      "checks/more.ts": { model: "sales", columns: { amount: ["not_null"] } },
      "sessions/note/approvals.csv": EDIT,
    });
    await check(p);
    assert.deepEqual(await standing(p), ["The last run passed", "released"]);
    change(p);
    assert.deepEqual(await standing(p), ["Changed since the last run", "unchecked", "changed"]);
  });
}

Deno.test("an unsigned draft awaits review only if a signature would release it", async () => {
  using p = shop({ "tieout.config.ts": { sessions: { auto_approve: ["query"] } } });
  const stateAfterRun = async () => {
    await runAndSave({ project: p.dir });
    const { sessions: [{ state, pending }] } = await overview({ project: p.dir });
    const { status } = await questionStatus(p.path("sessions/note"), { project: p.dir });
    return [state, status, pending];
  };
  assert.deepEqual(await stateAfterRun(), ["awaiting_review", "awaiting_review", ["S2"]]);
  p.write({ "data/sales.csv": "region,amount\nnorth,61\n" });
  assert.deepEqual(await stateAfterRun(), ["held", "held", ["S2"]]);
});
