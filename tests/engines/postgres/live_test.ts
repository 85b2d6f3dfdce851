/** A live table that is written to during a run. */

import assert from "node:assert/strict";
import { testPostgres } from "./support.ts";

/** An order with a negative amount breaks the one test. */
async function shop({ admin, owner, folder, configure, psql }) {
  await admin(`create table orders (amount int); insert into orders values (10), (20);
    grant all on orders to ${owner}`);
  configure({
    sources: { orders: { table: "public.orders" } },
    sessions: { auto_approve: ["query", "recommend"] },
  });
  folder.write({
    "checks/orders.ts": {
      model: "orders",
      columns: { amount: [{ accepted_range: { min_value: 0 } }] },
    },
  });
  return {
    /** psql returns once the change is committed, and holds up the run until then. */
    after: (isDue, sql) => ({ onEvent: (event) => void (isDue(event) && psql(sql)) }),
    writeNote: (table, total) =>
      folder.write({
        "sessions/note/plan.json": [
          { step: "S1", kind: "query", sql: `select sum(amount) as total from ${table}` },
          { step: "S2", kind: "recommend" },
        ],
        "sessions/note/draft.md": `Sales came to ${total}.\n`,
        "sessions/note/claims.json": [{
          id: "C1",
          text: `${total}`,
          kind: "value",
          step: "S1",
          expr: "total",
        }],
      }),
  };
}

const isBuilt = (name) => ({ type, table }) => type === "table" && table.name === name;

testPostgres("a step reads the rows that the tests saw", async (test) => {
  const { after, writeNote } = await shop(test);
  writeNote("orders", 30);
  const { ok, sessions: [note] } = await test.check(
    after(({ type }) => type === "check", "insert into orders values (-5)"),
  );
  assert.deepEqual([ok, note.steps[0].rows, note.release.released], [true, [{ total: 30 }], true]);
  assert.deepEqual(await test.admin("select sum(amount)::int from orders"), [[25]]);
  assert.deepEqual(
    await test.admin("select tablename::text from pg_tables where schemaname ~ '^tieout'"),
    [["_tieout_tables"]],
  );
});

testPostgres("the tests see the rows that a model was built from", async (test) => {
  const { after, writeNote } = await shop(test);
  await test.admin("insert into orders values (-5)");
  test.folder.write({ "models/sales.sql": "select amount from orders" });
  writeNote("sales", 25);
  const { checks, sessions: [note] } = await test.check(
    after(isBuilt("sales"), "delete from orders where amount < 0"),
  );
  assert.deepEqual([checks[0].status, note.release.released], ["fail", false]);
});

testPostgres("no increment is kept of rows that the tests did not see", async (test) => {
  const { after } = await shop(test);
  await test.admin("insert into orders values (-5)");
  test.folder.write({
    "models/kept.sql": "{{ config(materialized='incremental') }} select amount from orders",
  });
  const { checks } = await test.check(
    after(isBuilt("kept"), "delete from orders where amount < 0"),
  );
  assert.equal(checks[0].status, "fail");
  assert.deepEqual(await test.admin("select to_regclass('tieout.kept')"), [[null]]);
});

testPostgres("with no session or increment, a table is tested where it is", async (test) => {
  const { after } = await shop(test);
  const { checks } = await test.check(after(isBuilt("orders"), "insert into orders values (-5)"));
  assert.equal(checks[0].status, "fail");
});

testPostgres("a copy that fails shows no hidden value", async (test) => {
  const { admin, owner, configure, check } = test;
  (await shop(test)).writeNote("orders", 30);
  await admin(`create table raw as select 1 as amount, 'secret' as card;
    create view typed as select amount, card::int from raw; grant select on typed to ${owner}`);
  const problem = async (hide) => {
    configure({
      sources: { orders: { table: "public.typed" } },
      gateway: { allow: ["orders"], hide },
    });
    return (await check()).tables[0].problem.message;
  };
  assert.match(await problem([]), /"secret"/);
  assert.doesNotMatch(await problem(["orders.card"]), /secret/);
});
