import assert from "node:assert/strict";
import { run } from "../../lib/workspace/run.ts";
import { problemsOf } from "../support.ts";
import { nursery, refusals, verdicts } from "./support.ts";

const onPrice = (tests) => ({
  "models/schema.yml": `models: [{ name: pots, columns: [{ name: price, tests: [${tests}] }] }]`,
});

Deno.test("a test's config() wins over dbt_project.yml, and loses to its YAML entry", async () => {
  using p = nursery({
    "macros/cheap.sql": `{% test cheap(model, column_name) %}{{ config(severity='error') }}
      select * from {{ model }} where {{ column_name }} > 9 {% endtest %}`,
    ...onPrice("cheap, { cheap: { config: { severity: warn } } }, unique"),
  }, "data_tests: { +severity: warn }");
  assert.deepEqual(await verdicts(p), {
    "pots.price.cheap": "fail 1",
    "pots.price.cheap_2": "warn 1",
    "pots.price.unique": "warn 1",
  });
});

Deno.test("a macro that only dbt itself would call is named", async () => {
  using p = nursery({
    "macros/dbt.sql": [
      "default__test_unique",
      "duckdb__test_not_null",
      "get_where_subquery",
      "snowflake__test_unique",
      "test_mine",
      "default__test_mine",
    ].map((name) => `{% macro ${name}() %}{% endmacro %}`).join("\n"),
  });
  const refusal = "dbt-unsupported: tieout does not support a macro that replaces dbt's";
  assert.deepEqual(await refusals(p), [
    `macros/dbt.sql:1 ${refusal} test_unique`,
    `macros/dbt.sql:2 ${refusal} test_not_null`,
    `macros/dbt.sql:3 ${refusal} get_where_subquery`,
  ]);
});

Deno.test("a project's own test_unique runs in place of the built-in test", async () => {
  using p = nursery({
    "macros/unique.sql":
      "{% macro test_unique(model, column_name) %}select * from {{ model }}{% endmacro %}",
    ...onPrice("unique"),
  });
  assert.deepEqual(await verdicts(p), { "pots.price.unique": "fail 5" });
});

Deno.test("a flag that makes a test's warning an error is named", async () => {
  for (const flag of ["warn_error: true", "warn_error_options: { error: all }"]) {
    using p = nursery({}, `flags: { ${flag} }`);
    assert.deepEqual(await refusals(p), [
      "dbt_project.yml:2 dbt-unsupported: tieout does not support a flag that turns warnings into errors",
    ]);
  }
  using p = nursery({}, "flags: { warn_error_options: { error: [NoNodesForSelectionCriteria] } }");
  assert.deepEqual(await verdicts(p), {});
});

Deno.test("a source whose seed is disabled points to that seed", async () => {
  using p = nursery({
    "models/sources.yml": "sources: [{ name: shed, schema: main, tables: [{ name: raw_beds }] }]",
    "models/beds.sql": "select *\nfrom {{ source('shed', 'raw_beds') }}",
  }, "seeds: { nursery: { raw_beds: { +enabled: false } } }");
  const [problem, reader] = await problemsOf(run({ project: p.dir }));
  assert.match(problem, /Enable the seed seeds\/raw_beds\.csv/);
  assert.match(reader, /^models\/beds\.sql:2/);
});
