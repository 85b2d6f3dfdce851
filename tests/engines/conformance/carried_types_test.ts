import assert from "node:assert/strict";
import { DuckDBInstance } from "@duckdb/node-api";
import { query } from "../../../lib/workspace/query.ts";
import { run } from "../../../lib/workspace/run.ts";
import { project } from "../../support.ts";
import { forEachEngine } from "../engines.ts";

const LOG = "{{ config(materialized='incremental') }}\nselect * from {{ ref('feed') }}";

async function load(folder, files) {
  folder.write(files);
  return (await run({ project: folder.dir })).tables.find(({ name }) => name === "log");
}

forEachEngine("an incremental table keeps each load's digits", async ({ engine, config }) => {
  using folder = project({ "tieout.config.ts": config, "models/log.sql": LOG });
  const large = engine === "sqlite" ? 1234567.5 : "12345678901234567.5";
  for (const amount of ["1.5e-7", large, "0.125", "3"]) {
    assert.equal((await load(folder, { "data/feed.csv": `amount\n${amount}\n` })).status, "pass");
  }
  const rows = async () =>
    (await query("select amount from log order by 1", { project: folder.dir })).rows;
  assert.deepEqual((await rows()).flat(), [1.5e-7, 0.125, 3, large]);

  if (engine === "sqlite") return;
  const { problem } = await load(folder, { "data/feed.csv": "amount\n2.5e-7\n" });
  assert.match(problem.message, /earlier rows of its column amount have more digits/);
});

forEachEngine("an incremental table's JSON text becomes a list", async ({ engine, config }) => {
  using folder = project({ "models/log.sql": LOG, "data/.keep": "" });
  const connection = await (await DuckDBInstance.create()).connect();
  for (const [tag, types] of [["a", { tags: "text" }], ["b", {}]]) {
    await connection.run(
      `copy (select ['${tag}'] as tags) to '${folder.path("data/feed.parquet")}'`,
    );
    const settings = { ...config, sources: { feed: { types } } };
    assert.equal((await load(folder, { "tieout.config.ts": settings })).status, "pass");
  }
  const first = engine === "sqlite" ? "tags ->> 0" : "tags[1]";
  const { rows } = await query(`select ${first} from log order by 1`, { project: folder.dir });
  assert.deepEqual(rows, [["a"], ["b"]]);
});
