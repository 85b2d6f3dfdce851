import assert from "node:assert/strict";
import { renderRunResults } from "../../lib/report/run_results.ts";
import { refusedRun } from "../../lib/report/test_case.ts";
import { run } from "../../lib/workspace/run.ts";
import { project } from "../support.ts";

const rowsOf = (result) =>
  JSON.parse(renderRunResults(result)).results
    .map(({ unique_id, status, failures }) => `${unique_id} ${status} ${failures}`);

// The ids are those that dbt 1.11 wrote for the same declarations.
Deno.test("a dbt project's results have dbt's ids", async () => {
  using p = project({
    "dbt_project.yml": "name: jaffle_shop\n",
    "seeds/raw_orders.csv": "id\n1\n7\n",
    "models/customers.sql": "select 1 as customer_id",
    "models/orders.sql": "select id as customer_id from {{ ref('raw_orders') }}",
    "tests/no_debts.sql": "select nothing_here from {{ ref('orders') }}",
    "models/schema.yml": `
sources:
  - name: raw
    schema: main
    tables:
      - name: raw_orders
        columns:
          - name: id
            tests:
              - not_null: { name: has_id }
              - accepted_values:
                  arguments: { values: [1, 2.5, "'3'"], quote: false }
                  config: { severity: warn }
models:
  - name: orders
    columns:
      - name: customer_id
        tests: [{ relationships: { to: "ref('customers')", field: customer_id } }]
unit_tests:
  - name: sums
    model: orders
    given: [{ input: "ref('raw_orders')" }]
    expect: { rows: [{ customer_id: 1 }, { customer_id: 7 }] }`,
  });
  assert.deepEqual(rowsOf(await run({ project: p.dir })).sort(), [
    "model.jaffle_shop.customers success null",
    "model.jaffle_shop.orders success null",
    "seed.jaffle_shop.raw_orders success null",
    "test.jaffle_shop.has_id.ebd174e795 pass 0",
    "test.jaffle_shop.no_debts error null",
    "test.jaffle_shop.relationships_orders_customer_id__customer_id__ref_customers_.c6ec7f58f2 fail 1",
    "test.jaffle_shop.source_accepted_values_raw_raw_orders_id__False__1__2_5___3_.361596139b warn 1",
    "unit_test.jaffle_shop.orders.sums pass 0",
  ]);
});

Deno.test("a broken model, a held draft and a refused run all show as failures", async () => {
  using p = project({
    "data/t.csv": "id\n1\n",
    "models/bad.sql": "select nope from t",
    "checks/c.ts": { model: "bad", columns: { id: ["unique"] } },
    "sessions/s/draft.md": "There were 12 sales.",
  });
  const rows = rowsOf(await run({ project: p.dir }));
  assert.deepEqual(rows.slice(0, 3), [
    "seed.tieout.t success null",
    "model.tieout.bad error null",
    "test.tieout.bad.id.unique skipped null",
  ]);
  assert.equal(rows.at(-1), "test.tieout.s.release fail 1");
  assert.deepEqual(rowsOf(refusedRun([{ code: "no-tests", message: "", hint: "" }])), [
    "operation.tieout.no-tests.1 error null",
  ]);
});
