import assert from "node:assert/strict";
import { mock } from "node:test";
import { run } from "../../../lib/workspace/run.ts";
import { project } from "../../support.ts";
import { forEachEngine, withGateway } from "../engines.ts";

const upTo = (count) => Array.from({ length: count }, (_, i) => i + 1);

forEachEngine("a source with as many columns as are allowed @slow", async ({ engine, config }) => {
  const numbers = upTo(2000);
  using folder = project({
    "tieout.config.ts": config,
    "data/wide.csv": `${numbers.map((n) => `c${n}`)}\n${numbers}\n${numbers}\n`,
    "models/copy_of.sql": "select * from wide",
  });
  if (engine === "postgres") {
    const { tables: [wide] } = await run({ project: folder.dir });
    return assert.match(wide.problem.message, /at most 1600 columns/);
  }
  await withGateway(folder, async (gateway) => {
    assert.deepEqual((await gateway.read("select count(*) from wide")).rows, [[2]]);
    assert.deepEqual((await gateway.read("select * from copy_of limit 1")).rows, [numbers]);
  });
});

Deno.test("on SQLite, a correlated subquery reads each row about once, in a test or a model", async () => {
  const rows = 500;
  // SQLite's ln() calls Math.log, so each row that the subquery looks at is counted.
  const orphans = `select * from orders as o where not exists (
    select 1 from customers as c where ln(c.id) >= 0 and c.id = o.customer)`;
  using folder = project({
    "tieout.config.ts": { engine: "sqlite" },
    "data/orders.csv": `customer\n${upTo(rows + 3).join("\n")}\n`,
    "data/customers.csv": `id\n${upTo(rows).join("\n")}\n`,
    "models/orphans.sql": orphans,
    "checks/orders.ts": [{ model: "orders", tests: [{ name: "known", sql: orphans }] }],
  });
  const log = mock.method(Math, "log");
  const { tables, checks } = await run({ project: folder.dir }).finally(() => log.mock.restore());
  assert.deepEqual([tables.find(({ name }) => name === "orphans").rows, checks[0].failures], [
    3,
    3,
  ]);
  const visits = log.mock.callCount();
  assert.ok(visits >= 2 * rows && visits < 10 * rows, `${visits} visits`);
});
