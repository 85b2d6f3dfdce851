/** 11 of 300 is 3.7%, or the SQL is refused. It is never 3%. */

import assert from "node:assert/strict";
import { run } from "../../../lib/workspace/run.ts";
import { project } from "../../support.ts";
import { forEachEngine } from "../engines.ts";

const DATA = "refunds,orders\n11,300\n";
const rule = (expression) => ({ expression_is_true: { name: expression, expression } });
const plan = (value) => [{ step: "S1", kind: "query", sql: `select ${value} as v from t` }];

forEachEngine("a test or a step never drops a fraction unasked", async ({ engine, config }) => {
  using folder = project({
    "tieout.config.ts": { ...config, sessions: { auto_approve: ["query"] } },
    "data/t.csv": DATA,
    "models/halves.sql": "select orders / 2 as half from t",
    "checks/t.ts": [{
      model: "t",
      tests: [
        rule("refunds / orders < 0.01"),
        rule("cast(refunds as double precision) / orders < 0.01"),
        rule("cast(orders / refunds as integer) = 27"),
      ],
    }, {
      model: "halves",
      unit_tests: [{ name: "even", given: { t: [{ orders: 8 }] }, expect: [{ half: 4 }] }],
    }],
    "sessions/a/plan.json": plan("100 * sum(refunds) / sum(orders)"),
    "sessions/b/plan.json": plan("cast(100 * sum(refunds) as double precision) / sum(orders)"),
  });
  const { checks, sessions } = await run({ project: folder.dir });
  const [plain, rewritten] = sessions.map(({ steps }) => steps[0]);
  assert.deepEqual(rewritten.rows, [{ v: 1100 / 300 }]);
  const first = engine === "duckdb" ? "fail" : "error";
  assert.deepEqual(checks.map(({ status }) => status), [first, "fail", "pass", "pass"]);
  if (engine === "duckdb") return assert.deepEqual(plain.rows, rewritten.rows);

  assert.equal(
    checks[0].hint,
    "Write cast(refunds as double precision) / orders. " +
      "If that is meant, write cast(refunds / orders as integer).",
  );
  assert.equal(plain.status, "failed");
  assert.match(
    plain.hint,
    /^Write cast\(100 \* sum\(refunds\) as double precision\) \/ sum\(orders\)\./,
  );
});

forEachEngine("a dbt project's test divides as its warehouse does", async ({ engine, config }) => {
  using folder = project({
    "tieout.config.ts": config,
    "dbt_project.yml": "name: shop\n",
    "seeds/t.csv": DATA,
    "tests/few.sql": "select * from {{ ref('t') }} where refunds / orders >= 0.01",
  });
  const { checks: [{ status }] } = await run({ project: folder.dir });
  assert.equal(status, { sqlite: "error", duckdb: "fail" }[engine] ?? "pass");
});
