import assert from "node:assert/strict";
import { describeData } from "../../lib/explore/schema.ts";
import { problemsOf, project } from "../support.ts";

const described = (descriptions) =>
  project({
    "tieout.config.ts": {
      gateway: { allow: ["people", "copy"], hide: ["people.email"] },
      descriptions,
    },
    "data/people.csv": "id,email\n1,a@example.com\n",
    "data/pay.csv": "id,salary\n1,5\n",
    "models/copy.sql": "select * from people",
  });

Deno.test("what is hidden or not allowed is not described", async () => {
  using folder = described({
    People: "One row a person",
    "people.ID": "Their number",
    "people.email": "Secret",
    "copy.email": "Secret",
    pay: "Secret",
    "pay.salary": "Secret",
  });
  const { tables, sql_tips, ...rest } = await describeData({ project: folder.dir });
  assert.match(sql_tips, /A month is strftime\(day/);
  assert.deepEqual(rest, { engine: "duckdb", glossary: {}, not_in_data: [] });
  assert.deepEqual(tables.toSorted((a, b) => a.name.localeCompare(b.name)), [
    { name: "copy", columns: [{ name: "id", type: "integer" }] },
    {
      name: "people",
      description: "One row a person",
      columns: [{ name: "id", type: "integer", description: "Their number" }],
    },
  ]);
});

Deno.test("describing what is not there is an error, whose hint names nothing hidden", async () => {
  using folder = described({ peple: "…", "people.idd": "…", "people.emial": "…" });
  assert.deepEqual(await problemsOf(describeData({ project: folder.dir })), [
    'tieout.config.ts:12 unknown-table: The config describes "peple", which is not a source or model (Did you mean "people"?)',
    'tieout.config.ts:13 unknown-column: The config describes "people.idd", but people has no such column (Did you mean "id"?)',
    'tieout.config.ts:14 unknown-column: The config describes "people.emial", but people has no such column (Choose from: id.)',
  ]);
});

Deno.test("dbt's descriptions stand where the config has none", async () => {
  using folder = project({
    "tieout.config.ts": { engine: "sqlite", descriptions: { "m.b": "From the config" } },
    "dbt_project.yml": "name: shop\n",
    "models/m.sql": "select 1 as a, 2 as b",
    "models/schema.yml": "models:\n- name: m\n  description: A model\n  columns:\n" +
      "  - { name: A, description: From dbt }\n  - { name: b, description: From dbt }\n",
  });
  const { tables: [{ description, columns }] } = await describeData({ project: folder.dir });
  assert.deepEqual(
    [description, ...columns.map((column) => column.description)],
    ["A model", "From dbt", "From the config"],
  );
});
