import assert from "node:assert/strict";
import { grants } from "../../../lib/workspace/grants.ts";
import { query } from "../../../lib/workspace/query.ts";
import { Client } from "../../../lib/engines/trino/client.ts";
import { TrinoEngine } from "../../../lib/engines/trino/engine.ts";
import { run } from "../../../lib/workspace/run.ts";
import { problemsOf } from "../../support.ts";
import { withGateway, withSnapshot } from "../engines.ts";
import { administer, allPowers, applyRules, grant } from "./fixture.ts";
import { publishedOf, trinoTest } from "./support.ts";

trinoTest("live tables are read in place, under the printed rules alone", async (test) => {
  const { settings, folder, configure } = test;
  configure({
    sources: { nations: { table: "tpch.tiny.nation" }, regions: { table: "TPCH.tiny.region" } },
    gateway: { allow: ["nations", "sizes"], hide: ["nations.comment"] },
  });
  folder.write({
    "models/sizes.sql":
      "select r.name, count(*) as n from nations join regions r using (regionkey) group by 1",
  });
  await withGateway(folder, async (gateway) => {
    const ask = async (sql) => {
      const { status, reason, rows } = await gateway.read(sql);
      return reason ? `${status}: ${reason}` : rows;
    };
    // TPC-H has 25 nations, five to a region.
    assert.deepEqual(await ask("select count(*) from nations"), [[25]]);
    assert.deepEqual(await ask("select n from sizes where name = 'ASIA'"), [[5]]);
    const refused = {
      "select comment from nations": "column nations.comment is not allowed",
      "select name from regions": "table regions is not allowed",
      "select comment from tpch.tiny.nation": "catalog tpch is not allowed",
      "select * from information_schema.views":
        "table memory.information_schema.views is not allowed",
      "with function f() returns int return 1 select f()": "a query may not define a function",
      "-- \rdrop view nations --\nselect 1": "only a SELECT is allowed",
    };
    for (const [sql, reason] of Object.entries(refused)) {
      assert.equal(await ask(sql), `blocked: ${reason}`);
    }
  });

  // The cluster refuses these itself, with no help from tieout.
  const reader = new Client(settings, settings.gateway);
  const schema = await publishedOf(settings);
  for (const sql of ["select comment from nations", "table regions", "drop view sizes"]) {
    await assert.rejects(reader.query(sql, { schema }), /Access Denied/);
  }
});

trinoTest("rules printed after a run cover what a live table's star hides", async (test) => {
  const { settings, folder, configure } = test;
  configure({
    sources: { regions: { table: "tpch.tiny.region" } },
    gateway: { allow: ["twice"], hide: ["twice.remark"] },
  });
  folder.write({
    "models/twice.sql": "select *, upper(remark) as loud from regions as r (n, place, remark)",
  });
  await grant(folder);
  await run({ project: folder.dir });
  await withGateway(folder, async (gateway) => {
    assert.deepEqual((await gateway.read("select place from twice where n = 2")).rows, [["ASIA"]]);
    assert.match(
      (await gateway.read("select loud from twice")).reason,
      /made from regions.comment/,
    );
  });

  // The source is not allowed, and has the hidden column under another name.
  const { user } = settings.gateway;
  const rules = JSON.parse(await grants({ project: folder.dir }));
  rules.catalogs.unshift({ user, catalog: "tpch", allow: "read-only" });
  rules.tables.unshift({ user, catalog: "tpch", privileges: ["SELECT"] });
  await applyRules(rules);
  const [problem] = await problemsOf(query("select 1", { project: folder.dir }));
  assert.match(problem, /can read the hidden column comment of tpch.tiny.region/);
});

trinoTest("a live table is read anew on each run", async ({ settings, folder, configure }) => {
  const table = `${settings.schema}_live.t`;
  await administer(`create schema ${settings.schema}_live`);
  await administer(`create table ${table} as select 1 as n`);
  configure({ sources: { t: { table } } });
  folder.write({ "models/m.sql": "select sum(n) as n from t" });
  const total = async () => (await query("select n from m", { project: folder.dir })).rows;
  assert.deepEqual(await total(), [[1]]);
  await administer(`insert into ${table} values 2`);
  assert.deepEqual(await total(), [[3]]);
});

trinoTest("the gateway refuses a user that can write or read a hidden column", async (test) => {
  const { settings: { schema, gateway: { user } }, folder, configure } = test;
  configure({ gateway: { allow: ["riders"], hide: ["riders.email"] } });
  folder.write({ "data/riders.csv": "id,email\n1,a@secret.test\n" });
  const powers = async () =>
    (await problemsOf(query("select 1", { project: folder.dir }))).map((problem) =>
      / can (.*) \(/.exec(problem)[1].replaceAll(schema, "S").replace(/_\d{14}_\w+/, "_N")
    );
  assert.deepEqual(await powers(), ["read the hidden column email of S_N.riders"]);

  await applyRules({ ...allPowers(user), tables: [{ user, schema, privileges: ["INSERT"] }] });
  assert.deepEqual(await powers(), ["write to memory.S.tieout_table_N"]);

  await applyRules(allPowers(user));
  assert.deepEqual(await powers(), [
    "create tables in S",
    "create tables in S_N",
    "write to memory.S.tieout_table_N",
    "read the hidden column email of S_N.riders",
    "read the hidden column email of memory.S.tieout_table_N",
  ]);

  await grant(folder);
  assert.deepEqual((await query("select id from riders", { project: folder.dir })).rows, [[1]]);
});

trinoTest("another snapshot is blocked, though the rules match it", async (test) => {
  const { settings, folder } = test;
  Deno.mkdirSync(folder.path("elsewhere"));
  await using other = new TrinoEngine(settings, { folder: folder.path("elsewhere") });
  await other.begin(new Map());
  await other.build({ name: "m", sql: "select 1 as n" }, "key");
  const [[schema]] = (await other.read("select current_schema")).rows;
  folder.write({ "models/m.sql": "select 2 as n" });
  const { status, reason } = await query(`select n from ${schema}.m`, { project: folder.dir });
  assert.deepEqual([status, reason], ["blocked", `snapshot ${schema} is not allowed`]);
});

trinoTest("a query past its time or row limit is cancelled in the cluster", async (test) => {
  const { settings, folder } = test;
  folder.write({ "models/m.sql": "select * from unnest(sequence(1, 9999)) as t (n)" });
  const endOfLast = async (start) => {
    const [last] = await administer(
      `select state, error_code from system.runtime.queries
       where "user" = '${settings.gateway.user}' and query like '${start}%' order by created desc`,
    );
    return !last || ["FAILED", "FINISHED"].includes(last[0]) ? last?.[1] : endOfLast(start);
  };
  await withSnapshot(folder, async (snapshot) => {
    await using guard = await snapshot.engine.guard([snapshot.tables.get("m")]);
    const read = (sql, maxSeconds) => guard.read(sql, { maxRows: 2, maxSeconds });
    assert.equal((await read("select a.n + b.n + c.n from m a, m b, m c", 120)).rows.length, 3);
    assert.equal(await endOfLast("select a.n"), "USER_CANCELED");

    // On a busy machine the time can run out in planning, or the cluster's own limit come first.
    const ends = [];
    for (const seconds of [2, 4, 8, 16, 32]) {
      await assert.rejects(
        read("select sum(a.n * 1e0 * b.n * c.n) from m a, m b, m c", seconds),
        { cause: { kind: "timeout" } },
      );
      ends.push(await endOfLast("select sum"));
      if (ends.includes("USER_CANCELED")) return;
    }
    assert.fail(`It was never cancelled, but ended as: ${ends}`);
  });
});

trinoTest("checks need no gateway user, and a query does", async (test) => {
  const { settings, folder, configure } = test;
  configure({ engine: { ...settings, gateway: undefined } });
  folder.write({
    "models/m.sql": "select 1 as n",
    "checks/m.ts": { model: "m", columns: { n: ["unique"] } },
  });
  assert.equal((await run({ project: folder.dir })).ok, true);
  const [problem] = await problemsOf(query("select 1", { project: folder.dir }));
  assert.match(problem, /need a read-only login of their own/);
});
