import assert from "node:assert/strict";
import { run } from "../../lib/workspace/run.ts";
import { project, shared, testWithShared } from "../support.ts";
import { check, problemsOf, tallies } from "./support.ts";

const UPSTREAM = "dbt-utils-schema-tests";

for (const engine of ["sqlite", "duckdb"]) {
  testWithShared(UPSTREAM, `${engine}: dbt-utils' own cases, under both rules`, async () => {
    const cases = JSON.parse(Deno.readTextFileSync(shared(UPSTREAM, "expected.json")));
    assert.equal(cases.length, 40);
    // One row of this file is all NULL, as a dbt seed reads it.
    const sources = { data_not_null_proportion: { empty_rows: "keep" } };
    const files = { "tieout.config.ts": { engine, sources } };
    for (const { name } of Deno.readDirSync(shared(UPSTREAM))) {
      if (name.endsWith(".csv")) files[`data/${name}`] = Deno.readFileSync(shared(UPSTREAM, name));
    }
    const expected = {};
    files["checks/upstream.ts"] = ["strict", "dbt"].flatMap((rules) =>
      cases.map(({ n, table, only_columns, column, test, ...one }) => {
        const model = only_columns ? `narrowed_${n}` : table;
        if (only_columns) files[`models/${model}.sql`] = `select ${only_columns} from ${table}`;
        const name = `${rules} ${n}`;
        const tests = [{ [`dbt_utils.${test}`]: { name, ...one.arguments } }];
        expected[`${model}.${name}`] = one.expected;
        return { model, rules, ...column ? { columns: { [column]: tests } } : { tests } };
      })
    );
    using folder = project(files);
    const { checks } = await run({ project: folder.dir });
    assert.deepEqual(Object.fromEntries(checks.map(({ id, status }) => [id, status])), expected);
  });
}

Deno.test("a group that the other table lacks is named", async () => {
  const tests = [{ equal_rowcount: { compare_model: "u", group_by_columns: ["zone"] } }];
  const [result] = await check("zone\nnorth\nsouth\n", { tests }, {
    "data/u.csv": "zone\nnorth\n",
  });
  assert.equal(result.message, 'The row count differs from that of u by 1 row for zone "south"');
  assert.deepEqual(result.sample, [{ zone: "south", rows_here: 1, rows_there: 0 }]);
});

Deno.test("7 values in 100 rows are a proportion of exactly 0.07", async () => {
  const columns = { a: [{ not_null_proportion: { at_least: 0.07, at_most: 0.07 } }] };
  const results = await check(`a,b\n${"1,1\n".repeat(7)}${",1\n".repeat(93)}`, { columns });
  assert.deepEqual(tallies(results), [["pass", 0, 100]]);
});

Deno.test("recency is reused under a pinned clock, and never under the real one", async () => {
  const recent = { field: "at", datepart: "day", interval: 2 };
  using folder = project({
    "tieout.config.ts": { vars: { as_of: "2001-01-02" } },
    "data/old.csv": "at\n2001-01-01\n",
    "data/fresh.csv": `at\n${new Date().toISOString().slice(0, 10)}\n`,
    "checks/all.ts": [
      { model: "fresh", tests: [{ recency: recent }] },
      { model: "old", tests: [{ recency: recent }] },
      { model: "old", tests: [{ recency: { ...recent, name: "p", now: "{{ var('as_of') }}" } }] },
    ],
  });
  const outcomes = async (vars) =>
    (await run({ project: folder.dir, vars })).checks.map((c) => `${c.status} ${c.reused}`);
  await outcomes();
  assert.deepEqual(await outcomes(), ["pass false", "fail false", "pass true"]);
  assert.equal((await outcomes({ as_of: "2001-01-04" }))[2], "fail false");
});

Deno.test("a table's rules reach each of its tests, and a test's own win", async () => {
  const range = { min_value: 0 };
  const results = await check("a,b\n1,1\n,1\n", {
    rules: "dbt",
    columns: {
      a: [{ "dbt_utils.accepted_range": range }, "dbt_utils.at_least_one", "not_null"],
      b: [{ unique: { where: "b > 1" } }, { not_null: { where: "b > 1", rules: "strict" } }],
    },
  });
  assert.deepEqual(results.map(({ id, status }) => `${id} ${status}`), [
    "t.a.accepted_range pass",
    "t.a.at_least_one pass",
    "t.a.not_null fail",
    "t.b.unique pass",
    "t.b.not_null fail",
  ]);
});

Deno.test("wrong arguments are refused before anything runs", async () => {
  const problems = await problemsOf({
    tests: [
      { "dbt_utils.equalty": {} },
      { recency: { field: "a", datepart: "huor", interval: 1 } },
      { equality: { compare_model: "t", compare_columns: ["a"], exclude_columns: ["b"] } },
      { equal_rowcount: { compare_model: "t", group_by_columns: ["a) or (b"] } },
    ],
  });
  assert.deepEqual(problems.map(({ hint }) => hint), [
    'Did you mean "dbt_utils.equality"?',
    'Did you mean "hour"?',
    "Keep one.",
    "Remove it.",
  ]);
});

Deno.test("a row of separators alone is left out with a note, unless it is kept as NULLs", async () => {
  const outcome = async (settings) => {
    using folder = project({
      "tieout.config.ts": { sources: { t: settings } },
      "data/t.csv": "a,b\n1,2\n\n,\n3,4\n",
    });
    const [{ rows, notes }] = (await run({ project: folder.dir })).tables;
    return [rows, notes.join().match(/on line \d+/)?.[0]];
  };
  assert.deepEqual(await outcome({}), [2, "on line 4"]);
  assert.deepEqual(await outcome({ empty_rows: "drop" }), [2, undefined]);
  assert.deepEqual(await outcome({ empty_rows: "keep" }), [3, undefined]);
});

for (const [engine, stray] of [["sqlite", "9e999"], ["duckdb", "cast('nan' as double)"]]) {
  Deno.test(`${engine}: ${stray} is no step of sequential_values`, async () => {
    const results = await check("n\n1.5\n2.5\n", {
      model: "m",
      columns: { n: ["sequential_values"] },
    }, {
      "tieout.config.ts": { engine },
      "models/m.sql": `select cast(n as double) as n from t union all select ${stray}`,
    });
    assert.deepEqual(tallies(results), [["fail", 1, 3]]);
  });
}
