import assert from "node:assert/strict";
import { release } from "../../lib/release/release.ts";
import { recordDecision } from "../../lib/review/record_decision.ts";
import { run } from "../../lib/workspace/run.ts";
import { salesProject } from "./sales_project.ts";

const QUOTE = { id: "Q", text: "30", kind: "quote", session: "a", claim: "C1" };

const quoting = (files) => salesProject({ "sessions/b/claims.json": [QUOTE], ...files });

const sign = ({ dir }) =>
  recordDecision("b", { project: dir, step: "recommend", decision: "approve", reviewer: "me" });

async function reasonsOfB({ dir }) {
  return (await run({ project: dir, session: "b" })).sessions[0].release.reasons;
}

Deno.test("no policy releases a quote, which could carry a number that nobody signed", async () => {
  using folder = quoting({
    "sessions/a/claims.json": [{ id: "C1", text: "30", kind: "assumption" }],
  });
  assert.deepEqual(await reasonsOfB(folder), ["step recommend halted"]);
  await sign(folder);
  assert.deepEqual(await reasonsOfB(folder), []);
});

const FAULTS = {
  "test sales.n.accepted_range failed": {
    "checks/sales.ts": { model: "sales", columns: { n: [{ accepted_range: { max_value: 15 } }] } },
  },
  "check same failed": {
    "sessions/a/plan.json": [
      { step: "total", kind: "query", sql: "select 'all' as shop, sum(n) as n from sales" },
      { step: "parts", kind: "query", sql: "select 'all' as shop, n from sales where n > 15" },
      {
        step: "same",
        kind: "check",
        check: "reconcile",
        depends_on: ["total", "parts"],
        with: { by: "shop", value: "n" },
      },
      { step: "recommend", kind: "recommend" },
    ],
    "tieout.config.ts": { sessions: { auto_approve: ["query", "check", "recommend"] } },
  },
};

for (const [reason, files] of Object.entries(FAULTS)) {
  Deno.test(`a signed quote is held when the session that it quotes has "${reason}"`, async () => {
    using folder = quoting();
    await sign(folder);
    assert.deepEqual(await reasonsOfB(folder), []);

    folder.write(files);
    const { sessions: [a, b] } = await run({ project: folder.dir });
    assert.deepEqual([a.claims[0].verdict, a.release.reasons], ["ok", [reason]]);
    assert.equal(b.claims[0].message, `Claim C1 of a rests on data that did not pass: ${reason}`);
    const outcome = await release("b", { project: folder.dir });
    assert.deepEqual(outcome.reasons, ["claim Q: not_run"]);
  });
}
