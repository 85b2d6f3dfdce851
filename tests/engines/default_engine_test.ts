import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { init } from "../../lib/init/init.ts";
import { query } from "../../lib/workspace/query.ts";
import { release } from "../../lib/release/release.ts";
import { verify } from "../../lib/release/verify.ts";
import { run } from "../../lib/workspace/run.ts";
import { restore } from "../compatibility/support.ts";
import { salesProject } from "../session/sales_project.ts";
import { problemsOf, project } from "../support.ts";

const TOLD = /^engine-not-named: .*add engine: "sqlite" to tieout.config.ts/;

Deno.test("a project that names no engine runs on DuckDB, and init writes that down", async () => {
  using folder = project({ "data/sales.csv": "n\n7\n" });
  const { rows } = await query("select n / 2, version() like 'v%' from sales", {
    project: folder.dir,
  });
  assert.deepEqual(rows, [[3.5, true]]);
  await init({ project: folder.dir });
  assert.match(folder.read("tieout.config.ts"), /engine: "duckdb"/);
});

Deno.test("a release that 0.1.0 made on its default asks for the engine, in a fresh clone too", async () => {
  using shop = await restore("0.1.0", "shop", { engine: undefined });
  rmSync(shop.path(".tieout"), { recursive: true });
  for (const work of [run, (options) => verify("note", options), (o) => query("select 1", o)]) {
    assert.match((await problemsOf(work(shop.options))).join(), TOLD);
  }
  assert.ok(!existsSync(shop.path(".tieout/snapshot.duckdb")));
});

Deno.test("a release says which engine it was made on", async () => {
  const sessions = { auto_approve: ["query", "recommend"] };
  using folder = salesProject();
  const options = { project: folder.dir };
  await release("a", { ...options, label: "default" });
  assert.equal((await run(options)).ok, true);
  folder.write({ "tieout.config.ts": { engine: "sqlite", sessions } });
  await release("b", options);
  folder.write({ "tieout.config.ts": { sessions } });
  assert.match((await problemsOf(run(options))).join(), TOLD);
  folder.write({ "tieout.config.ts": { engine: "duckdb", sessions } });
  assert.equal((await run(options)).ok, true);
});

Deno.test("incremental rows in SQLite ask for the engine, even under --full-refresh, and are kept", async () => {
  using folder = project({
    "tieout.config.ts": { engine: "sqlite" },
    "data/feed.csv": "id\n1\n",
    "models/log.sql": "{{ config(materialized='incremental') }} select id from feed",
  });
  const options = { project: folder.dir };
  await run(options);
  folder.write({ "data/feed.csv": "id\n2\n" });
  Deno.removeSync(folder.path("tieout.config.ts"));
  for (const fullRefresh of [false, true]) {
    assert.match((await problemsOf(run({ ...options, fullRefresh }))).join(), TOLD);
  }
  await init(options);
  assert.match(folder.read("tieout.config.ts"), /engine: "sqlite"/);
  assert.equal((await run(options)).tables.find(({ name }) => name === "log").rows, 2);
});

Deno.test("a project that last ran on SQLite, and stored nothing there, is told once", async () => {
  using folder = project({ "tieout.config.ts": { engine: "sqlite" }, "data/feed.csv": "id\n1\n" });
  const warnings = [];
  const onEvent = ({ type, message }) => type === "warning" && warnings.push(message);
  await run({ project: folder.dir, onEvent });
  Deno.removeSync(folder.path("tieout.config.ts"));
  for (const _ of [1, 2]) assert.equal((await run({ project: folder.dir, onEvent })).ok, true);
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /names no engine, so it runs on "duckdb"/);
});

Deno.test("a SQLite run mentions DuckDB for a large file only @slow", async () => {
  using folder = project({
    "tieout.config.ts": { engine: "sqlite" },
    "data/large.csv": `n\n${"1\n".repeat(500_000)}`,
    "data/small.csv": "n\n1",
    "checks/small.ts": 'export default { model: "small", columns: { n: ["unique"] } };',
  });
  const { tables } = await run({ project: folder.path() });
  const advised = tables.filter(({ notes }) => /duckdb/.test(notes)).map(({ name }) => name);
  assert.deepEqual(advised, ["large"]);
});
