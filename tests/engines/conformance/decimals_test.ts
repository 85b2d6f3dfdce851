import assert from "node:assert/strict";
import { release } from "../../../lib/release/release.ts";
import { run } from "../../../lib/workspace/run.ts";
import { project } from "../../support.ts";
import { forEachEngine, withGateway } from "../engines.ts";
import { assertCases, casesOf } from "./cases.ts";

const LINES = `id,price,units,rate,fine
1,19.99,3,0.075,0.123456789012345678
2,99999999.99,9000000000000,0.125,9007199254740993
`;

const LARGE = { "data/t.csv": "v\n12345678901234567.89\n0.02\n" };

forEachEngine("decimals", async ({ engine, config, step }) => {
  const types = { price: "decimal(10,2)", ...engine === "sqlite" && { fine: "text" } };
  using folder = project({
    "tieout.config.ts": { ...config, sources: { lines: { types } } },
    "data/lines.csv": LINES,
    "data/ledger.csv": "customer,amount\na,0.10\na,0.20\na,-0.30\n",
    "models/products.sql": "select price, units, rate, price * price * price as cubed from lines",
    "models/totals.sql": "select sum(price) as total from lines",
  });
  await withGateway(folder, async (gateway, snapshot) => {
    const cases = casesOf("decimals", engine);
    const shown = ({ reason, rows }) => reason || JSON.stringify(rows);
    await step(
      "are computed with in full through the gateway",
      () => assertCases(cases, async ({ sql }) => shown(await gateway.read(sql))),
    );
    await step(
      "are computed with in full for the owner",
      () => assertCases(cases, async ({ sql }) => shown(await snapshot.engine.read(sql))),
    );
    if (engine === "sqlite") return;

    await step("that are divided by zero are an error", async () => {
      const { reason } = await gateway.read("select price / (rate - rate) from lines");
      assert.match(reason, /division by zero/i);
    });
    await step("have their declared precision and scale", async () => {
      const sql = engine === "postgres"
        ? "select format_type(atttypid, atttypmod) from pg_attribute " +
          "where attrelid = 'lines'::regclass and attname = 'price'"
        : "select typeof(price) from lines";
      assert.match((await snapshot.engine.read(sql)).rows[0][0], /^(decimal|numeric)\(10,2\)$/i);
    });
    if (engine !== "duckdb") return;

    await step("keep the name of a column that has no alias", async () => {
      const { columns } = await gateway.read("select price * price from lines");
      assert.deepEqual(columns, [{ name: "(price * price)", type: "decimal" }]);
    });
    await step("are refused where a recursive CTE would round them", async () => {
      const { reason, hint } = await gateway.read(`with recursive grown (n, v) as (
        select 1, price from lines union all select n + 1, v * 1.05 from grown where n < 3)
        select * from grown`);
      assert.match(`${reason} ${hint}`, /would round decimals.*recursive CTE/);
    });
  });
});

forEachEngine("a decimal that its type would change is refused", async ({ engine, config }) => {
  const types = { v: "decimal(4,2)" };
  using folder = project({
    "tieout.config.ts": {
      ...config,
      sources: { long: { types }, large: { types }, rounded: { types, round: true } },
    },
    "data/apart.csv": "v\n123456789012345678901234567890.5\n0.0000000001\n",
    "data/large.csv": "v\n99.99\n100\n",
    "data/long.csv": "v\n1.500\n1.005\n",
    "data/rounded.csv": "v\n-1.005\n",
  });
  const { tables } = await run({ project: folder.dir });
  assert.deepEqual(tables.map(({ problem, notes }) => problem?.code ?? notes.join()), [
    engine === "postgres" ? "" : "too-many-digits",
    "value-does-not-fit",
    "value-does-not-fit",
    'Column "v" has 1 value rounded to the 2 decimal places of its type (first on line 2: "-1.005" is -1.01).',
  ]);
});

forEachEngine("digits past a float's reach claims, tests and receipts", async (context) => {
  if (context.engine === "sqlite") return await assertRefusedAsFloat(context.config);
  const total = "12345678901234567.91";
  const claim = (text) => ({
    "sessions/s/draft.md": `The total is [${text}](#C1).\n`,
    "sessions/s/claims.json": [{ id: "C1", text, kind: "value", step: "S1", expr: "total" }],
  });
  using folder = project({
    "tieout.config.ts": { ...context.config, sessions: { auto_approve: ["query", "recommend"] } },
    ...LARGE,
    "checks/t.ts": [{
      model: "t",
      columns: { v: [{ accepted_range: { max_value: "12345678901234567.88", severity: "warn" } }] },
    }],
    "sessions/s/plan.json": [
      { step: "S1", kind: "query", sql: "select sum(v) as total from t" },
      { step: "S2", kind: "recommend", depends_on: ["S1"] },
    ],
    ...claim("12345678901234567.92"),
  });
  const { checks, sessions: [{ claims }] } = await run({ project: folder.dir });
  assert.deepEqual([checks[0].failures, claims[0].verdict, claims[0].actual], [
    1,
    "mismatch",
    total,
  ]);

  folder.write(claim(total));
  await release("s", { project: folder.dir, label: "first" });
  const { steps } = JSON.parse(folder.read("sessions/s/releases/first/receipt.json"));
  assert.deepEqual(steps[0].rows, [{ total }]);
});

async function assertRefusedAsFloat(config) {
  using folder = project({ "tieout.config.ts": config, ...LARGE });
  const { problem } = (await run({ project: folder.dir })).tables[0];
  assert.deepEqual([problem.code, problem.place.line], ["too-many-digits", 2]);
}
