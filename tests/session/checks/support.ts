/** Runs check steps through the whole harness. */

import assert from "node:assert/strict";
import { run } from "../../../lib/workspace/run.ts";
import { sqliteProject } from "../../support.ts";

/** A query that returns these rows of SQL literals, or none. */
export function table(columns, ...rows) {
  const body = rows.length > 0
    ? `values ${rows.map((row) => `(${row})`).join(", ")}`
    : `select ${columns.split(",").map(() => "1").join(", ")} where 1 = 0`;
  return `with t(${columns}) as (${body}) select * from t`;
}

/** The result of a check step over `queries`, which are the steps S1, S2 and so on. */
export async function checkStep(check, { queries, args, fetch = true, gateway = {} }) {
  const steps = queries.map((sql, i) => ({ step: `S${i + 1}`, kind: "query", sql, rows: fetch }));
  const depends_on = steps.map(({ step }) => step);
  using folder = sqliteProject({
    "tieout.config.ts": { gateway, sessions: { auto_approve: ["check", "query"] } },
    "data/unused.csv": "n\n1\n",
    "sessions/s/plan.json": [...steps, { step: "C", kind: "check", check, with: args, depends_on }],
  });
  const { sessions } = await run({ project: folder.dir });
  return sessions[0].steps.at(-1);
}

/** Tests that a check gives the same `row` and `detail` on fetched rows and in the engine. */
export function testBothWays(check, cases) {
  for (const [name, { queries, args, row, detail = "" }] of Object.entries(cases)) {
    Deno.test(`${check}: ${name}`, async () => {
      for (const fetch of [true, false]) {
        const step = await checkStep(check, { queries, args, fetch });
        assert.deepEqual(
          { fetch, status: step.status, rows: step.rows, detail: step.detail },
          { fetch, status: row ? "done" : "failed", rows: row ? [row] : null, detail },
        );
      }
    });
  }
}
