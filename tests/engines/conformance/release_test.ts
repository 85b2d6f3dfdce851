import assert from "node:assert/strict";
import { run } from "../../../lib/workspace/run.ts";
import { project } from "../../support.ts";
import { forEachEngine, grant } from "../engines.ts";

/** `sales` has lost one of the three orders in `ledger`, and is not built from it. */
const NOTE = {
  "models/steps/total.sql": "select sum(amount) as amount from sales",
  "sessions/note/draft.md": "Sales were 30.\n",
  "sessions/note/claims.json": [
    { id: "C1", text: "30", kind: "value", step: "total", expr: "amount" },
  ],
  "data/ledger.csv": "id,amount\n1,10\n2,20\n3,5\n",
  "data/feed.csv": "id,amount\n1,10\n2,20\n",
  "models/sales.sql": "select * from {{ ref('feed') }}",
};
const sessions = { auto_approve: ["query", "recommend"] };

forEachEngine("a test holds a draft through every table that it reads", async ({ config }) => {
  const missing = (from) => `select id from ledger where id not in (select id from ${from})`;
  const holding = [
    { equal_rowcount: { name: "rowcount", compare_model: "sales" } },
    { name: "sql", sql: missing("sales") },
    { name: "upstream", sql: missing("{{ ref('feed') }}") },
    { name: "broken", sql: "select gone from sales" },
    { expression_is_true: { name: "expression", expression: "id in (select id from SALES)" } },
    { row_count: { name: "where", min: 3, where: "id in (select id from sales)" } },
  ];
  using folder = project({
    ...NOTE,
    "tieout.config.ts": { ...config, sessions },
    "models/doubled.sql": "select amount * 2 as amount from sales",
    "checks/ledger.ts": [{
      model: "ledger",
      columns: { id: [{ relationships: { name: "key", to: "sales", field: "id" } }] },
      tests: [
        ...holding,
        { row_count: { name: "elsewhere", min: 9 } },
        { name: "mild", sql: missing("sales"), severity: "warn" },
      ],
    }, {
      model: "doubled",
      unit_tests: [{ name: "unit", given: { sales: [{ amount: 1 }] }, expect: [{ amount: 3 }] }],
    }],
  });
  await grant(folder);
  const { checks, sessions: [note] } = await run({ project: folder.dir });
  assert.deepEqual(checks.filter(({ status }) => status === "pass"), []);
  assert.deepEqual(note.release.reasons, [
    "test ledger.key failed",
    "test ledger.rowcount failed",
    "test ledger.sql failed",
    "test ledger.upstream failed",
    "test ledger.broken did not run",
    "test ledger.expression failed",
    "test ledger.where failed",
  ]);
});

forEachEngine("a dbt singular test counts for each of its refs", async ({ config }) => {
  const { "data/ledger.csv": ledger, "data/feed.csv": feed, ...note } = NOTE;
  using folder = project({
    ...note,
    "tieout.config.ts": { ...config, sessions },
    "dbt_project.yml": "name: shop\n",
    "seeds/ledger.csv": ledger,
    "seeds/feed.csv": feed,
    "tests/all_booked.sql":
      "select id from {{ ref('ledger') }} except select id from {{ ref('sales') }}",
  });
  await grant(folder);
  const reasons = async (options) =>
    (await run({ project: folder.dir, ...options })).sessions[0].release.reasons;
  assert.deepEqual(await reasons(), ["test ledger.all_booked failed"]);
  assert.deepEqual(await reasons({ exclude: ["ledger.all_booked"] }), [
    "test ledger.all_booked did not run",
  ]);
});
