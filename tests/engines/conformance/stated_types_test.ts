/** The types that a file or a seed states, as each engine has them. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { DuckDBInstance } from "@duckdb/node-api";
import { run } from "../../../lib/workspace/run.ts";
import { project, shared, testWithShared } from "../../support.ts";
import { forEachEngine, withGateway } from "../engines.ts";
import { assertCases, casesOf } from "./cases.ts";

const ITEMS = String.raw`select
  19.99::decimal(10,2) as price, timestamptz '2024-04-01 02:00:00+00' as seen,
  timestamp '2024-04-01 02:00:00' as wall, ['red', 'b"l\ue'] as tags, [1.10, null] as parts,
  {amount: 12345678901234567.89, tag: 'é'} as fee, map {'k': 2} as counts, 0.1::float as share,
  7::integer as days, date '2024-01-01' as placed,
  uuid '00000000-0000-0000-0000-0000000000ff' as id`;

async function writeFiles(folder) {
  const instance = await DuckDBInstance.create(folder.path("files/shop.duckdb"));
  const connection = await instance.connect();
  await connection.run(`create table items as ${ITEMS}; create table other as from items;
    copy items to '${folder.path("files/items.parquet")}'`);
  connection.closeSync();
  instance.closeSync();
}

forEachEngine("a file's types @slow", async ({ engine, config, step }) => {
  const database = { path: "files/shop.duckdb", table: "items" };
  const typed = {
    stored: database,
    again: { ...database, table: "other" },
    parquet: { path: "files/items.parquet" },
    // DuckDB reads neither of these itself.
    trimmed: { ...database, trim: true },
    parts: { path: "files/*.parquet" },
  };
  using folder = project({
    "tieout.config.ts": { ...config, sources: typed },
    "files/.keep": "",
    "data/offsets.csv": "seen\n2024-03-31T22:00:00-04:00\n",
    "data/zulu.jsonl": '{"seen": "2024-04-01T02:00:00Z"}\n',
    "data/late.csv": `seen\n${"2024-04-01 02:00:00\n".repeat(5000)}2024-04-01 02:00:00Z\n`,
  });
  await writeFiles(folder);
  await withGateway(folder, async (gateway) => {
    const cases = casesOf("stated_types", engine);
    const check = (table, cases) =>
      step(`reach the engine from ${table}`, () =>
        assertCases(cases, async ({ sql }) => {
          const { reason, rows } = await gateway.read(sql.replace("items", table));
          return reason || JSON.stringify(rows);
        }));
    for (const table of Object.keys(typed)) await check(table, cases);
    const zoned = cases.filter(({ sql }) => sql.includes("distinct"));
    for (const table of ["offsets", "zulu", "late"]) await check(table, zoned);
  });
});

forEachEngine("a file's UUIDs can be tested as text", async ({ config }) => {
  const tests = [{ matches_regex: { pattern: "[0-9a-f-]{36}" } }, {
    matches_regex: { name: "no", pattern: "1" },
  }];
  using folder = project({
    "tieout.config.ts": { ...config, sources: { items: { path: "files/items.parquet" } } },
    "files/.keep": "",
    "checks/items.ts": [{ model: "items", columns: { id: tests } }],
  });
  await writeFiles(folder);
  const { checks } = await run({ project: folder.dir });
  assert.deepEqual(checks.map(({ status }) => status), ["pass", "fail"]);
});

forEachEngine("a seed has its column_types", async ({ engine, config }) => {
  using folder = project({
    "tieout.config.ts": config,
    "dbt_project.yml": `name: shop
seeds:
  shop:
    +column_types:
      price: decimal(10, 2)
      cost: numeric
      seen: timestamp with time zone
      tags: varchar[]
`,
    "seeds/items.csv": "price,cost,seen,tags\n19.985,2.0005,2024-04-01 02:00:00," +
      (engine === "postgres" ? '"{red,blue}"' : '"[red, blue]"'),
  });
  await withGateway(folder, async (gateway) => {
    const rowOf = async (cells) => (await gateway.read(`select ${cells} from items`)).rows[0];
    // To DuckDB, and so to dbt on it, a bare numeric has three decimal places.
    assert.deepEqual(await rowOf("price, cost"), [19.99, engine === "duckdb" ? 2.001 : 2.0005]);
    if (engine === "sqlite") return;
    assert.deepEqual(await rowOf("cast(seen at time zone 'America/New_York' as date)"), [
      "2024-03-31",
    ]);
    if (engine !== "trino") assert.deepEqual(await rowOf("tags[2]"), ["blue"]);
  });
});

// From Python's decimal module, with each price rounded to 3 places. Unrounded, it is 12,532,421.94.
testWithShared(
  "adventureworks",
  "real seeds give dbt's revenue on the default engine",
  async () => {
    const seed = (name) => readFileSync(shared("adventureworks", "oltp", `${name}.csv`));
    using folder = project({
      "dbt_project.yml": "name: shop\nseeds:\n  shop:\n    lines:\n" +
        "      +column_types: { unitprice: numeric }\n",
      "seeds/lines.csv": seed("salesorderdetail"),
      "seeds/orders.csv": seed("salesorderheader"),
    });
    await withGateway(folder, async (_, { engine }) => {
      const { rows } = await engine.read(
        "select sum(unitprice * orderqty) from lines join orders using (salesorderid)",
      );
      assert.deepEqual(rows, [[12532422.464]]);
    });
  },
);

forEachEngine("a SQLite column of a large integer and a fraction is exact", async (context) => {
  using folder = project({ "tieout.config.ts": context.config, "data/.keep": "" });
  const database = new DatabaseSync(folder.path("data/shop.sqlite"));
  database.exec("create table t (v); insert into t values (9007199254740993), (0.5)");
  database.close();
  if (context.engine === "sqlite") {
    assert.equal((await run({ project: folder.dir })).tables[0].problem.code, "too-many-digits");
    return;
  }
  await withGateway(folder, async (gateway) => {
    assert.deepEqual((await gateway.read("select sum(v) from t")).rows, [["9007199254740993.5"]]);
  });
});
