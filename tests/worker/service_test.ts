import assert from "node:assert/strict";
import { WorkerPool } from "../../lib/worker/worker_pool.ts";
import { releasable } from "../release/releasable.ts";
import { project } from "../support.ts";

const PEOPLE = { "data/people.csv": "id,email,phone\n1,ann@x.test,555\n" };
const hiding = (list) => `export default { gateway: { allow: ["people"], hide: ${list} } };`;

/** The columns that a query may read, of the two that can be hidden. */
async function readable(worker) {
  const statusOf = async (name) => (await worker.query(`select ${name} from people`)).status;
  return { email: await statusOf("email"), phone: await statusOf("phone") };
}

const reading = (p) => `[Deno.readTextFileSync(${JSON.stringify(p.path("hidden.txt"))})]`;

/** Ways to write a config that hides one column. `far` is a folder outside the project. */
const CONFIGS = {
  "the config": (p, _, column) => p.write({ "tieout.config.ts": hiding(`["${column}"]`) }),
  "a module that it imports from outside the project"(p, far, column) {
    far.write({ "hidden.ts": [column] });
    const config = `import hide from ${JSON.stringify(far.path("hidden.ts"))}; ${hiding("hide")}`;
    if (column === "people.email") p.write({ "tieout.config.ts": config });
  },
  "a file that it reads"(p, _, column) {
    p.write({ "hidden.txt": column });
    if (column === "people.email") p.write({ "tieout.config.ts": hiding(reading(p)) });
  },
  "a file that its helper reads"(p, _, column) {
    p.write({ "hidden.txt": column });
    if (column !== "people.email") return;
    p.write({
      "helper.ts": `export default ${reading(p)};`,
      "tieout.config.ts": `import hide from "./helper.ts"; ${hiding("hide")}`,
    });
  },
};

for (const [name, hide] of Object.entries(CONFIGS)) {
  Deno.test(`an edit of ${name} holds from the next call @slow`, async () => {
    using p = project(PEOPLE);
    using far = project();
    await using pool = new WorkerPool({ project: p.dir });
    hide(p, far, "people.email");
    assert.deepEqual(await readable(pool.shared()), { email: "blocked", phone: "ok" });
    hide(p, far, "people.phone");
    assert.deepEqual(await readable(pool.shared()), { email: "ok", phone: "blocked" });
  });
}

for (const engine of ["sqlite", "duckdb"]) {
  Deno.test(`${engine}: a query process that is used again knows only the new snapshot`, async () => {
    using p = project({ ...PEOPLE, "tieout.config.ts": { engine } });
    await using pool = new WorkerPool({ project: p.dir });
    const worker = pool.shared();
    assert.deepEqual((await worker.query("select email from people")).rows, [["ann@x.test"]]);
    p.write({
      "data/people.csv": "id,email,phone\n2,bo@x.test,556\n",
      "tieout.config.ts": { engine, gateway: { allow: ["people"], hide: ["people.email"] } },
    });
    assert.deepEqual((await worker.query("select id from people")).rows, [[2]]);
    assert.deepEqual(await readable(worker), { email: "blocked", phone: "ok" });
  });
}

Deno.test("an assertion sees no state from an earlier run, in its own file or a helper", async () => {
  using p = project({
    ...PEOPLE,
    "checks/_seen.ts": "export const seen = [];",
    "checks/people.ts": `import { seen } from "./_seen.ts";
      let runs = 0;
      const assert = (rows) => seen.push(rows) === 1 && ++runs === 1;
      export default { model: "people", tests: [{ name: "once", sql: "select id from people", assert }] };`,
  });
  await using pool = new WorkerPool({ project: p.dir });
  for (let run = 1; run <= 3; run++) {
    const { checks } = await pool.exclusive().run({}, () => {});
    assert.deepEqual(checks.map(({ status }) => status), ["pass"], `run ${run}`);
  }
});

const ORDERS = { "checks/orders.ts": { model: "orders", columns: { id: ["unique"] } } };
const runIn = (pool) => pool.exclusive().run({}, () => {});

Deno.test("a glob's new matches are seen by the next view and the next run", async () => {
  using far = project();
  const sources = { orders: { path: far.path("*", "orders.csv") } };
  using p = project({ ...ORDERS, "tieout.config.ts": { sources } });
  await using pool = new WorkerPool({ project: p.dir });
  const count = async () => (await pool.shared().query("select count(*) from orders")).rows;
  await assert.rejects(count(), ({ problems }) => problems[0].code === "invalid-source");
  far.write({ "2026-08/orders.csv": "id\n1\n" });
  assert.deepEqual(await count(), [[1]]);
  assert.equal((await runIn(pool)).ok, true);
  far.write({ "2026-09/orders.csv": "id\n1\n" });
  assert.deepEqual(await count(), [[2]]);
  assert.equal((await runIn(pool)).ok, false);
});

Deno.test("a run reads even a file that no kept workspace watches", async () => {
  using p = project({ "data/orders.csv": "id\n1\n1\n", "models/one.sql": "select 1 as n" });
  await using pool = new WorkerPool({ project: p.dir });
  assert.equal((await runIn(pool)).ok, true);
  // It is named like an editor's leftover.
  p.write({ "checks/#orders.ts": ORDERS["checks/orders.ts"] });
  assert.equal((await runIn(pool)).ok, false);
});

Deno.test("a release reads even a file that no kept workspace watches", async () => {
  using p = releasable();
  await using pool = new WorkerPool({ project: p.dir });
  const release = (label) => pool.exclusive().release(p.path("sessions/s"), { label });
  assert.equal((await release("r1")).released, true);
  const atMostFive = { accepted_range: { max_value: 5 } };
  p.write({ "checks/#sales.ts": { model: "sales", columns: { n: [atMostFive] } } });
  assert.deepEqual((await release("r2")).reasons, ["test sales.n.accepted_range failed"]);
});

const UNFOLLOWED = {
  computed: 'const env = "prod"; const { sql } = await import(`./_${env}.ts`);',
  "with a query": 'import { sql } from "./_prod.ts?v=1";',
};

for (const [name, code] of Object.entries(UNFOLLOWED)) {
  Deno.test(`an edit holds from the next run if the module's import is ${name}`, async () => {
    const rule = (id) => `export const sql = "select * from people where id = ${id}";`;
    using p = project({
      ...PEOPLE,
      "checks/_prod.ts": rule(2),
      "checks/people.ts":
        `${code} export default { model: "people", tests: [{ name: "t", sql }] };`,
    });
    await using pool = new WorkerPool({ project: p.dir });
    assert.equal((await runIn(pool)).checks[0].status, "pass");
    p.write({ "checks/_prod.ts": rule(1) });
    assert.equal((await runIn(pool)).checks[0].status, "fail");
  });
}
