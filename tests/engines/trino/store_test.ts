import assert from "node:assert/strict";
import { query } from "../../../lib/workspace/query.ts";
import { TrinoEngine } from "../../../lib/engines/trino/engine.ts";
import { run } from "../../../lib/workspace/run.ts";
import { problemsOf } from "../../support.ts";
import { administer, grant } from "./fixture.ts";
import { contentsOf, publishedOf, trinoTest } from "./support.ts";

const storedIn = (contents, { schema }) =>
  contents[schema].filter((name) => name.startsWith("tieout_table_"));

trinoTest("a new snapshot shares unchanged tables, and the old one goes", async (test) => {
  const { settings, folder } = test;
  folder.write({ "data/t.csv": "n\n1\n", "models/m.sql": "select n + 1 as n from t" });
  await grant(folder);
  await run({ project: folder.dir });
  const [first, old] = [await contentsOf(settings), await publishedOf(settings)];
  await run({ project: folder.dir });
  assert.deepEqual(await contentsOf(settings), first);

  folder.write({ "models/m.sql": "select n + 2 as n from t" });
  await run({ project: folder.dir });
  const [second, current] = [await contentsOf(settings), await publishedOf(settings)];
  assert.notEqual(current, old);
  assert.deepEqual(Object.keys(second), [settings.schema, current]);
  const shared = storedIn(second, settings).map((name) => first[settings.schema].includes(name));
  assert.deepEqual(shared.toSorted(), [false, true]);
  assert.deepEqual(await administer(`select n from ${current}.m`), [[3]]);

  folder.write({ "data/t.csv": "n\n5\n", "models/m.sql": "select n / 0 as n from t" });
  assert.equal((await run({ project: folder.dir })).ok, false);
  assert.deepEqual(await contentsOf(settings), second);
  assert.deepEqual(await administer(`select n from ${current}.t`), [[1]]);
});

trinoTest("abandoned snapshots go, and all else stays", async ({ settings, folder }) => {
  const { schema } = settings;
  const abandon = async (out) => {
    Deno.mkdirSync(out);
    const engine = new TrinoEngine(settings, { folder: out });
    await engine.begin(new Map());
    await engine.build({ name: "t", sql: "select 1 as n" }, "key");
    return (await engine.read("select current_schema")).rows[0][0];
  };
  const killed = await abandon(folder.path(".tieout"));
  const elsewhere = await abandon(folder.path("elsewhere"));
  const stamp = "20200101000000_0123456789abcdef";
  for (
    const sql of [
      `create schema ${schema}_${stamp}`,
      `create table ${schema}.tieout_table_${stamp} as select 1 as n`,
      `create schema ${schema}_archive`,
      `create table ${schema}.tieout_table_mine as select 1 as n`,
      `create table ${killed}.my_table as select 1 as n`,
      `create view ${killed}.my_view as select 1 as n`,
    ]
  ) await administer(sql);

  folder.write({ "models/m.sql": "select 2 as n" });
  await run({ project: folder.dir });
  const { [schema]: home, ...others } = await contentsOf(settings);
  assert.deepEqual(others, {
    [await publishedOf(settings)]: ["m"],
    [killed]: ["my_table", "my_view"],
    [elsewhere]: ["t"],
    [`${schema}_archive`]: [],
  });
  assert.deepEqual(home.map((name) => name.replace(/\d{14}_\w+/, "STAMP")), [
    "tieout_published",
    "tieout_table_STAMP",
    "tieout_table_STAMP",
    "tieout_table_mine",
  ]);
  assert.deepEqual(await administer(`select n from ${elsewhere}.t`), [[1]]);
});

trinoTest("somebody else's tieout_published is not replaced", async ({ settings, folder }) => {
  const view = `${settings.schema}.tieout_published`;
  await administer(`create schema ${settings.schema}`);
  await administer(`create view ${view} as select 7 as n`);
  folder.write({ "models/m.sql": "select 1 as n" });
  const [problem] = await problemsOf(run({ project: folder.dir }));
  assert.match(problem, /tieout_published exists, and tieout did not make it/);
  assert.deepEqual(await administer(`select * from ${view}`), [[7]]);
});

trinoTest("a stored table that was dropped is built again", async ({ settings, folder }) => {
  folder.write({ "models/m.sql": "select 1 as n" });
  await run({ project: folder.dir });
  const [stored] = storedIn(await contentsOf(settings), settings);
  await administer(`drop table ${settings.schema}.${stored}`);
  assert.deepEqual((await query("select n from m", { project: folder.dir })).rows, [[1]]);
});

trinoTest("a file of several batches arrives whole, and as text", async ({ folder }) => {
  const note = `it's "${"x".repeat(100)}" \\ é😀\n'); --`;
  const cell = `"${note.replaceAll('"', '""')}"`;
  const lines = Array.from({ length: 10_000 }, (_, i) => `${i + 1},0.1,${cell}\n`);
  folder.write({ "data/t.csv": `n,price,note\n${lines.join("")}` });
  const sql = "select count(*), sum(n), sum(price), min(note), max(note) from t";
  const { rows } = await query(sql, { project: folder.dir });
  assert.deepEqual(rows, [[10_000, 50_005_000, 1000, note, note]]);
});

trinoTest("a file past the limit is refused", async ({ folder }) => {
  folder.write({ "data/t.csv": `a,b,c,d\n${"1,2,3,4\n".repeat(500_001)}` });
  const { tables: [{ problem }] } = await run({ project: folder.dir });
  assert.match(
    problem.message,
    /Trino: it has at least 2,000,004 cells, and the limit is 2,000,000/,
  );
});

trinoTest("numbers are exact, and times do not follow the server's zone", async ({ folder }) => {
  folder.write({ "models/m.sql": "select null as nothing, 1 + 1" });
  const { rows } = await query(
    `select -9223372036854775807, decimal '12345678901234567890.123456789', decimal '2.50', nan(),
       timestamp '2026-01-01 00:30:00.123456 Europe/Paris', timestamp '2026-01-01 10:00:00.5',
       cast(from_unixtime(0) as date), array[1, 2], * from m`,
    { project: folder.dir },
  );
  assert.deepEqual(rows, [[
    ...["-9223372036854775807", "12345678901234567890.123456789", 2.5, "NaN"],
    ...["2025-12-31 23:30:00.123456", "2026-01-01 10:00:00.500", "1970-01-01", "[1,2]", null, 2],
  ]]);
});
