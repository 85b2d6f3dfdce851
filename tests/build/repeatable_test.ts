/** What is never reused, held to what each engine says of its own functions. */

import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { isRepeatable } from "../../lib/build/keys.ts";
import { run } from "../../lib/workspace/run.ts";
import { forEachEngine } from "../engines/engines.ts";
import { testPostgres } from "../engines/postgres/support.ts";
import { administer } from "../engines/trino/fixture.ts";
import { trinoTest } from "../engines/trino/support.ts";
import { project } from "../support.ts";

/** Those of an engine's unsteady functions whose calls would be reused, less the `harmless`. */
function missed(names, harmless) {
  assert.ok(names.length > 3, `the engine listed only ${names}`);
  return [...new Set(names)]
    .filter((name) => !harmless.test(name) && isRepeatable(`select ${name}()`, []));
}

Deno.test("no function that SQLite does not call deterministic is reused", () => {
  using database = new DatabaseSync(":memory:");
  const names = database.prepare(
    "select name from pragma_function_list where builtin and type = 's' and not flags & 0x800",
  ).all().map(({ name }) => name);
  // It is switched off.
  assert.deepEqual(missed(names, /^load_extension$/), []);
});

Deno.test("no function that DuckDB does not call consistent is reused", async () => {
  const { DuckDBInstance } = await import("@duckdb/node-api");
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  const functions = (await connection.runAndReadAll(
    "select function_name as name, stability, macro_definition as body from duckdb_functions()",
  )).getRowObjects();
  connection.closeSync();
  instance.closeSync();
  const unsteady = new Set(
    functions.filter(({ stability }) => stability && stability !== "CONSISTENT")
      .map(({ name }) => name),
  );
  // These give no value.
  const harmless = /^(error|sleep_ms|write_log)$/;
  const callsOne = (body) =>
    body?.match(/\w+(?=\()|current_\w+/g)
      ?.some((name) => /^current_/.test(name) || unsteady.has(name) && !harmless.test(name));
  const macros = functions.filter(({ body }) => callsOne(body)).map(({ name }) => name);
  // DuckDB's user is always "duckdb".
  assert.deepEqual(
    missed([...unsteady, ...macros.filter((name) => name !== "user")], harmless),
    [],
  );
});

testPostgres("no function that is not immutable is reused", async ({ admin }) => {
  const rows = await admin(`select proname from pg_proc
    where provolatile <> 'i' and not (proargtypes::oid[] || prorettype) && array(
      select oid from pg_type where typname ~ '^(internal|cstring|trigger|void|\\w+_handler)$'
    )`);
  const harmless = new RegExp(`^(${
    [
      // These depend only on the time zone, locale and encoding, which stay the same.
      "(date|time|interval)\\w*|extract|overlaps|in_range|generate_series|make_timestamptz",
      "to_(char|date|number|timestamp|jsonb?|tsvector)|\\w*to_tsquery|get_current_ts_config",
      "ts_(headline|match_\\w+|debug|parse|token_type)|json\\w+|row_to_json|array_to_\\w+",
      "xml|xml_is_well_formed|concat\\w*|format|anytextcat|textanycat|quote_\\w+|convert\\w*",
      "length|money|numeric|\\w+_?send|getdatabaseencoding",
      // These take a type, a cursor or an index that has to be named with its schema.
      "enum_\\w+|aclexplode|oidvectortypes|amvalidate|(brin|gin)_\\w+|currtid2",
    ].join("|")
  })$`);
  assert.deepEqual(missed(rows.flat(), harmless), []);
});

trinoTest("no function that is not deterministic is reused", async () => {
  const functions = await administer("show functions");
  const names = functions.filter((row) => row[4] === false).map(([name]) => name);
  // These are marked so only for the lambda that they take.
  assert.deepEqual(missed(names, /^(map_filter|(map_)?zip_with|reduce|transform\w*)$/), []);
});

Deno.test("a sample, the clock and the session are found however they are spelt", () => {
  const unsteady = [
    "* from t using sample 10%",
    "* from t USING /* a few */ SAMPLE reservoir(5 rows) repeatable (1)",
    "* from t as a tablesample system (10) join t as b using (n)",
    "reservoir_quantile(n, 0.5) from t",
    '"current_date"',
    "timestamp 'today 09:00'",
    "timestamp '09:00 Yesterday'",
    "E'now'::date",
    "$$now$$::date",
    "strftime('%Y' || trim('%m', ' '))",
    "current_user",
    "'other'::regclass",
    "* from histogram(other, n)",
    "1 from t where exists (pivot_wider other on n)",
  ];
  const steady = [
    "sample, current_balance from t join t as u using (sample)",
    "'using sample', 'now and then', 'due today', '2026-01-01 09:00 UTC'",
    "strftime(trim('%Y', ' '), day), histogram(n) from t",
  ];
  const repeatable = (sql) => isRepeatable(`select ${sql}`, ["t"]);
  assert.deepEqual([...unsteady, ...steady].filter(repeatable), steady);
});

const SAMPLES = {
  sqlite: ["t order by random() limit 3"],
  duckdb: ["t using sample 3", "t tablesample 50% (bernoulli)"],
  postgres: ["t tablesample bernoulli (50)"],
  trino: ["t tablesample bernoulli (50)"],
};

forEachEngine("a model or a test that takes a sample is never reused", async (test) => {
  const samples = SAMPLES[test.engine].map((from) => `select n from ${from}`);
  using folder = project({
    "tieout.config.ts": test.config,
    "data/t.csv": `n\n${Array.from({ length: 40 }, (_, i) => i).join("\n")}\n`,
    ...Object.fromEntries(samples.map((sql, i) => [`models/m${i}.sql`, sql])),
    "models/later.sql": "select count(*) as n from m0",
    "checks/t.ts": {
      model: "t",
      columns: { n: ["unique"] },
      tests: samples.map((sql, i) => (
        { name: `s${i}`, sql: `select n from (${sql}) as s where n < 0` }
      )),
    },
  });
  await run({ project: folder.dir });
  const { tables, checks } = await run({ project: folder.dir });
  const results = [...tables, ...checks];
  assert.deepEqual(results.filter(({ status }) => status !== "pass"), []);
  const reused = results.filter(({ reused }) => reused).map(({ id, name }) => id ?? name);
  assert.deepEqual(reused, ["t", "t.n.unique"]);
});

Deno.test("a model and a test are worked out again when their env_var changes", async () => {
  const name = "TIEOUT_TEST_REPEATABLE_LEAST";
  const where = `where n >= {{ env_var('${name}') }}`;
  using folder = project({
    "data/t.csv": "n\n1\n2\n3\n",
    "models/m.sql": `select n from t ${where}`,
    "checks/t.ts": { model: "t", tests: [{ name: "few", sql: `select n from t ${where}` }] },
  });
  const counts = [];
  for (const least of ["2", "3"]) {
    Deno.env.set(name, least);
    const { tables, checks } = await run({ project: folder.dir });
    counts.push([tables.find(({ name }) => name === "m").rows, checks[0].failures]);
  }
  Deno.env.delete(name);
  assert.deepEqual(counts, [[2, 2], [1, 1]]);
});
