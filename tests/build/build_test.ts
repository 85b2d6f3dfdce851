import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { query } from "../../lib/workspace/query.ts";
import { run } from "../../lib/workspace/run.ts";
import { problemsOf, showProblem, sqliteProject } from "../support.ts";

async function build(folder, options = {}) {
  const { tables } = await run({ project: folder.dir, ...options });
  return tables.map(({ name, status, rows, reused }) =>
    `${name} ${status} ${rows}${reused ? " reused" : ""}`
  );
}

async function rowsOf(sql, files, options = {}) {
  using folder = sqliteProject(files);
  const { rows, reason, hint } = await query(sql, { project: folder.dir, ...options });
  assert.equal(reason + hint, "");
  return rows;
}

function published(folder, sql) {
  using snapshot = new DatabaseSync(folder.path(".tieout/snapshot.sqlite"));
  return snapshot.prepare(sql).all().map(Object.values);
}

Deno.test("models build in dependency order, whether by ref(), source() or a plain name", async () => {
  using folder = sqliteProject({
    "data/z.csv": "n\n1\n2\n3\n",
    "models/a.sql": "select * from {{ ref('b') }} where n > 2",
    "models/deep/b.sql": "select * from C where n > 1",
    "models/c.sql":
      "{{ config(materialized='table') }} select n, n as a from {{ source('raw', 'z') }}",
    "models/steps/never.sql": "select nonsense",
  });
  assert.deepEqual(await build(folder), ["z pass 3", "c pass 3", "b pass 2", "a pass 1"]);
});

Deno.test("a final comment or semicolon is fine, and a comment makes no dependency", async () => {
  using folder = sqliteProject({
    "models/a.sql": "select 7 as n -- done",
    "models/b.sql": "select 7 as n; -- end",
    "models/c.sql": "-- {{ ref('gone') }}\n/* from a */ select 1",
    "models/d.sql": "-- depends_on: {{ ref('e') }}\nselect 1",
    "models/e.sql":
      "with e(n) as (select 1 union all select n + 1 from e where n < 3) select * from e",
  });
  const { ok, tables } = await run({ project: folder.dir });
  assert.deepEqual(tables.map(({ name, depends_on }) => [name, ...depends_on].join()), [
    "a",
    "b",
    "c",
    "e",
    "d,e",
  ]);
  assert.equal(ok, true);
});

Deno.test("a model may use set, for, if and var(), and a CTE named after the table it refs", async () => {
  const files = {
    "tieout.config.ts": { vars: { least: 1, kinds: ["a", "b"] } },
    "data/orders.csv": "kind,n\na,1\na,2\nb,4\n",
    "models/m.sql": `{% set least = var('least') %}
      with orders as (select * from {{ ref('orders') }} where n >= {{ least }})
      select {% for kind in var('kinds') %}sum(n) filter (where kind = '{{ kind }}') as {{ kind }}
      {%- if not loop.last %}, {% endif %}{% endfor %}, {{ var('unset', 9) }} as c from orders`,
  };
  assert.deepEqual(await rowsOf("select * from m", files), [[3, 4, 9]]);
  assert.deepEqual(await rowsOf("select * from m", files, { vars: { least: "2" } }), [[2, 4, 9]]);
});

Deno.test("a cycle is refused, and shown without the models that only read it", async () => {
  using folder = sqliteProject({
    "models/a.sql": "select * from b",
    "models/b.sql": "select * from a",
    "models/c.sql": "select * from a",
  });
  const [problem, ...others] = await problemsOf(run({ project: folder.dir }));
  assert.match(problem, /^models\/a.sql:1 model-cycle: .*: a -> b -> a \(/);
  assert.deepEqual(others, []);
});

const WRONG_MODELS = [
  ["select *\nfrom ordrs", /^models\/m.sql:2 unknown-model: .*ordrs \(Did you mean "orders"\?\)/],
  [
    "{% set a = 1 -%}\n\nselect id,\n  totl\nfrom orders",
    /^models\/m.sql:4 .*totl \(Did you mean "total"\?\)/,
  ],
  [
    "select id from orders\nunion select id,\nfrom orders",
    /^models\/m.sql:3 .*near "from": syntax error/,
  ],
  ["select id,\n  nope(id) from orders", /^models\/m.sql:2 .*no such function: nope/],
  ["select id, total as ID from orders", /two columns are named "ID"/],
  ["delete from orders", /a model is one SELECT, but this file has DELETE/],
  ["with k as (select 1) delete from orders returning id", /syntax error/],
  ["select 1; drop table orders", /this file has 2 statements/],
  ["-- nothing yet", /this file has no SQL/],
];

for (const [sql, expected] of WRONG_MODELS) {
  Deno.test(`a wrong model is explained and changes nothing: ${JSON.stringify(sql)}`, async () => {
    using folder = sqliteProject({ "data/orders.csv": "id,total\n1,5\n", "models/m.sql": sql });
    const { ok, tables } = await run({ project: folder.dir });
    assert.equal(ok, false);
    assert.match(showProblem(tables[1].problem), expected);
    assert.deepEqual((await query("select * from orders", { project: folder.dir })).rows, [[1, 5]]);
  });
}

Deno.test("after a failure the rest still runs, and the previous snapshot survives whole", async () => {
  using folder = sqliteProject({
    "data/t.csv": "n\n1\n",
    "models/a.sql": "select n from t",
    "models/b.sql": "select n from a",
    "models/c.sql": "select n from t",
    "checks/all.ts": ["a", "c"].map((model) => ({ model, tests: [{ row_count: { max: 1 } }] })),
  });
  await build(folder);
  folder.write({ "data/t.csv": "n\n1\n2\n", "models/a.sql": "select gone from t" });

  const { tables, checks } = await run({ project: folder.dir });
  assert.deepEqual(tables.map(({ status }) => status), ["pass", "error", "skip", "pass"]);
  assert.deepEqual(checks.map(({ status }) => status), ["skip", "fail"]);
  assert.deepEqual(published(folder, "select * from t, a, b, c"), [[1]]);
  assert.deepEqual(published(folder, "select count(*) from t"), [[1]]);
});

Deno.test("a broken CSV and a stopped run both leave the previous snapshot", async () => {
  using folder = sqliteProject({ "data/t.csv": "a,b\n1,2\n", "models/m.sql": "select * from t" });
  await build(folder);
  folder.write({ "data/t.csv": "a,b\n3,4\n5\n" });
  assert.deepEqual(await build(folder), ["t error null", "m skip null"]);

  folder.write({ "data/t.csv": "a,b\n3,4\n" });
  const stop = new AbortController();
  await assert.rejects(build(folder, { signal: stop.signal, onEvent: () => stop.abort() }), {
    name: "AbortError",
  });
  assert.deepEqual(published(folder, "select * from t union all select * from m"), [[1, 2], [
    1,
    2,
  ]]);
});

Deno.test("a table is kept until its file, SQL, variables or upstream change", async () => {
  using folder = sqliteProject({
    "tieout.config.ts": { vars: { least: 1 } },
    "data/t.csv": "n\n1\n2\n",
    "models/a.sql": "select n from t where n >= {{ var('least') }}",
    "models/b.sql": "select n from a",
    "models/clock.sql": "select date('now') as today",
  });
  await build(folder);
  assert.deepEqual(await build(folder), [
    "t pass 2 reused",
    "a pass 2 reused",
    "b pass 2 reused",
    "clock pass 1",
  ]);
  assert.deepEqual(await build(folder, { vars: { least: "2" } }), [
    "t pass 2 reused",
    "a pass 1",
    "b pass 1",
    "clock pass 1",
  ]);
  folder.write({ "data/t.csv": "n\n0\n0\n" });
  assert.deepEqual(await build(folder), ["t pass 2", "a pass 0", "b pass 0", "clock pass 1"]);
});

Deno.test("a table whose file was removed is gone, and what read it is not kept", async () => {
  using folder = sqliteProject({ "data/t.csv": "n\n1\n", "models/m.sql": "select n from t" });
  await build(folder);
  Deno.removeSync(folder.path("data/t.csv"));
  assert.deepEqual(await build(folder), ["m error null"]);
});

Deno.test("a snapshot file that is no database is made again", async () => {
  using folder = sqliteProject({
    "data/t.csv": "n\n1\n",
    ".tieout/snapshot.sqlite": "rubbish".repeat(99),
  });
  assert.deepEqual(await build(folder), ["t pass 1"]);
});

Deno.test("runs in one folder take turns, and each sees its own snapshot", async () => {
  using folder = sqliteProject({ "models/m.sql": "select {{ var('n') }} as n" });
  const answers = await Promise.all(
    [1, 2, 3].map((n) => query("select n from m", { project: folder.dir, vars: { n } })),
  );
  assert.deepEqual(answers.map(({ rows }) => rows), [[[1]], [[2]], [[3]]]);
});

Deno.test("an error raised by a hidden value does not quote it", async () => {
  using folder = sqliteProject({
    "tieout.config.ts": { gateway: { allow: ["m"], hide: ["t.email"] } },
    "data/t.csv": "id,email\n1,a@secret.test\n",
    "models/m.sql": "select json_extract('{}', email) as x from t",
  });
  const result = await run({ project: folder.dir });
  assert.equal(result.tables[1].status, "error");
  assert.doesNotMatch(JSON.stringify(result), /secret/);
});
