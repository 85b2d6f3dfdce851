import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { query } from "../../../lib/workspace/query.ts";
import { run } from "../../../lib/workspace/run.ts";
import { project } from "../../support.ts";

/** In each, SQLite reads the table `t` where the other engines see a comment or a string. */
const DISPUTED = [
  ["select /* /* */ e from t -- */\nwhere 1", /does not nest comments/],
  ["select -- \r '\n e from t -- '", /carriage return/],
  ["select e as [it's] from t", /name in brackets/],
  ["select e'\\' from t -- '", /has no E'…'/],
  ["select (select e from t where $a$ is null and $a$ is null)", /has no E'…'/],
];
const FILES = {
  "tieout.config.ts": { engine: "sqlite", gateway: { allow: ["t"] } },
  "data/t.csv": "e\n7\n",
};

Deno.test("SQL that SQLite reads otherwise than the scan is no model, test or query", async () => {
  using database = new DatabaseSync(":memory:", { returnArrays: true });
  database.exec("create table t as select 7 as e");
  using folder = project(FILES);
  for (const [sql, reason] of DISPUTED) {
    assert.deepEqual(database.prepare(sql).all(), [[7]]);
    const answer = await query(sql, { project: folder.dir });
    assert.equal(answer.status, "error");
    assert.match(JSON.stringify(answer), reason);
  }
  for (const [i, [sql]] of DISPUTED.entries()) folder.write({ [`models/m${i}.sql`]: sql });
  const [[sql, nested]] = DISPUTED;
  folder.write({ "checks/t.ts": { model: "t", tests: [{ name: "none", sql }] } });
  const { tables, checks } = await run({ project: folder.dir });
  for (const [i, [, reason]] of DISPUTED.entries()) {
    const model = tables.find(({ name }) => name === `m${i}`);
    assert.equal(model.status, "error");
    assert.match(JSON.stringify(model), reason);
  }
  assert.equal(checks[0].status, "error");
  assert.match(JSON.stringify(checks[0]), nested);
});

Deno.test("comments and names that SQLite reads as the scan does are let through", async () => {
  using folder = project(FILES);
  const sql =
    "select /* data/*.csv */ [e] as [net sales] -- it's\r\n from t /**/ where '[' <> '$$'";
  assert.deepEqual((await query(sql, { project: folder.dir })).rows, [[7]]);
});
