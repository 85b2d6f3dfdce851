import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { query } from "../../lib/workspace/query.ts";
import { problemsOf, sqliteProject } from "../support.ts";

const RIDERS = {
  "data/riders.csv":
    "id,zone,email\n1,North,a@secret.test\n2,North,b@secret.test\n3,South,c@secret.test\n4,,d@secret.test\n",
  "data/payroll.csv": "id,salary\n1,pay@secret.test\n",
  "models/northern.sql": "select * from riders where zone = 'North'",
  "tieout.config.ts": {
    gateway: { allow: ["riders", "northern"], hide: ["riders.email"], max_rows: 3 },
  },
};

Deno.test("columns keep their types through a model and the gateway", async () => {
  using folder = sqliteProject({
    "data/t.csv":
      "i,d,f,s,b,day,at\n9007199254740993,2.50,1e+03,007,true,2026-01-02,2026-01-02 03:04:05\n",
    "models/m.sql": "select *, i - 9007199254740992 as one, date(day, '+1 day') as next from t",
  });
  const { columns, rows } = await query("select * from m", { project: folder.dir });
  assert.equal(
    columns.map(({ type }) => type).join(),
    "integer,decimal,float,text,boolean,date,timestamp,integer,date",
  );
  assert.deepEqual(rows, [[
    "9007199254740993",
    2.5,
    1000,
    "007",
    true,
    "2026-01-02",
    "2026-01-02 03:04:05",
    1,
    "2026-01-03",
  ]]);
});

Deno.test("the file that queries open loses a column's values as soon as it is hidden", async () => {
  using folder = sqliteProject({ ...RIDERS, "tieout.config.ts": {} });
  const open = await query("select max(email), max(salary) from riders, payroll", {
    project: folder.dir,
  });
  assert.deepEqual(open.rows, [["d@secret.test", "pay@secret.test"]]);

  folder.write({ "tieout.config.ts": RIDERS["tieout.config.ts"] });
  await query("select count(*) from riders", { project: folder.dir });
  assert.doesNotMatch(folder.read(".tieout/allowed.sqlite"), /secret/);
  using copy = new DatabaseSync(folder.path(".tieout/allowed.sqlite"));
  assert.deepEqual({ ...copy.prepare("select count(*) n, count(email) e from riders").get() }, {
    n: 4,
    e: 0,
  });
});

Deno.test("a misspelt hidden column stops the run, and does not leave the real one open", async () => {
  const config = { gateway: { allow: ["riders"], hide: ["riders.emial"] } };
  using folder = sqliteProject({ ...RIDERS, "tieout.config.ts": config });
  assert.deepEqual(await problemsOf(query("select email from riders", { project: folder.dir })), [
    'tieout.config.ts:8 unknown-hidden-column: gateway.hide names "riders.emial", but riders has no such column (Did you mean "email"?)',
  ]);
});

Deno.test("a query sees new data, and never a table that could not be rebuilt", async () => {
  using folder = sqliteProject({
    "data/t.csv": "n\n1\n",
    "models/m.sql": "select sum(n) as n from t",
  });
  const ask = () => query("select n from m", { project: folder.dir });
  assert.deepEqual((await ask()).rows, [[1]]);
  folder.write({ "data/t.csv": "n\n2\n" });
  assert.deepEqual((await ask()).rows, [[2]]);
  folder.write({ "models/m.sql": "select gone from t" });
  const { status, reason } = await ask();
  assert.deepEqual([status, reason], ["error", "table m was not built"]);
});

Deno.test("a query past gateway.max_seconds is a timeout", async () => {
  using folder = sqliteProject({
    ...RIDERS,
    "tieout.config.ts": { gateway: { max_seconds: 0.1 } },
  });
  const { status, reason } = await query(
    "with recursive n(i) as (select 1 union all select i from n) select count(*) from n",
    { project: folder.dir },
  );
  assert.deepEqual([status, reason], ["timeout", "the query ran longer than 0.1 s"]);
});

Deno.test("a built table that is named with a wrong schema is not said to be unbuilt", async () => {
  for (const engine of ["sqlite", "duckdb"]) {
    using folder = sqliteProject({
      ...RIDERS,
      "tieout.config.ts": { ...RIDERS["tieout.config.ts"], engine },
    });
    const { status, reason, hint } = await query("select id from public.riders", {
      project: folder.dir,
    });
    assert.deepEqual(
      [status, reason, hint],
      ["error", "no such table: public.riders", 'Did you mean "riders"?'],
    );
  }
});
