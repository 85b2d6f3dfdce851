import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { release } from "../../lib/release/release.ts";
import { pendingSteps } from "../../lib/review/review.ts";
import { recordDecision } from "../../lib/review/record_decision.ts";
import { run } from "../../lib/workspace/run.ts";
import { salesProject } from "./sales_project.ts";

const approvals = (...lines) => `step,decision,edited_sql,reviewer,note\n${lines.join("\n")}\n`;

Deno.test("an approval with no fingerprint replays, and publishes only once reviewed", async () => {
  using folder = salesProject({
    "sessions/a/approvals.csv": approvals("total,approve,,lead,", "recommend,approve,,lead,"),
  });
  const options = { project: folder.dir };
  assert.equal((await run(options)).ok, true);
  const { code, stdout } = await folder.tieout("release", "a");
  assert.equal(code, 1);
  assert.match(stdout, /step total: its approval has no fingerprint.*"tieout review a"/s);
  assert.ok(!existsSync(folder.path("sessions/a/releases")));

  const pending = await pendingSteps("a", options);
  assert.deepEqual(pending.map(({ step }) => step), ["total", "recommend"]);
  for (const { step } of pending) {
    await recordDecision("a", { ...options, step, decision: "approve", reviewer: "lead" });
  }
  assert.equal((await release("a", options)).released, true);
});

Deno.test("an approval with no fingerprint does not publish through a quote", async () => {
  using folder = salesProject({
    "sessions/a/approvals.csv": approvals("total,approve,,lead,"),
    "sessions/b/claims.json": [{ id: "C1", text: "30", kind: "quote", session: "a", claim: "C1" }],
  });
  const signature = { step: "recommend", decision: "approve", reviewer: "lead" };
  await recordDecision("b", { project: folder.dir, ...signature });
  const { reasons, hint } = await release("b", { project: folder.dir });
  assert.deepEqual(reasons, ["step total of a: its approval has no fingerprint"]);
  assert.match(hint, /"tieout review a"/);
});

Deno.test("a new record with no fingerprint starts from the step as it then is", async () => {
  using folder = salesProject({ "sessions/a/approvals.csv": approvals("total,approve,,lead,") });
  const status = async () => (await run({ project: folder.dir })).sessions[0].steps[0].status;
  assert.equal(await status(), "done");
  folder.write({ "models/steps/total.sql": "select sum(n) as n from sales where n > 0" });
  assert.equal(await status(), "halted");
  folder.write({ "sessions/a/approvals.csv": approvals("total,approve,,lead,new filter") });
  assert.equal(await status(), "done");
});
