import assert from "node:assert/strict";
import { recordDecision } from "../../../lib/review/record_decision.ts";
import { run } from "../../../lib/workspace/run.ts";
import { project } from "../../support.ts";
import { forEachEngine, grant } from "../engines.ts";

async function note(config, files) {
  const folder = project({
    "tieout.config.ts": config,
    "data/orders.csv": "amount,paid\n105700,1\n73300,0\n",
    "models/sales.sql": "select amount from orders where paid = 1",
    "models/steps/total.sql": "select sum(amount) as amount from sales",
    "sessions/s/draft.md": "Revenue was {{rev}}.\n",
    "sessions/s/claims.json": [
      { id: "rev", kind: "value", step: "total", expr: "amount", format: "$0,000" },
    ],
    ...files,
  });
  await grant(folder);
  return folder;
}

const replay = async ({ dir }) => (await run({ project: dir })).sessions[0];
const statuses = async (folder) => (await replay(folder)).steps.map(({ status }) => status);

forEachEngine("a signed figure that a model changes needs a new signature", async ({ config }) => {
  using folder = await note(config);
  const approve = (step) =>
    recordDecision("s", { project: folder.dir, step, decision: "approve", reviewer: "finance" });
  await approve("total");
  await approve("recommend");
  assert.equal((await replay(folder)).release.released, true);

  folder.write({ "models/sales.sql": "select amount from orders" });
  const { release, steps } = await replay(folder);
  assert.deepEqual(release.reasons, ["step recommend halted"]);
  assert.deepEqual(steps[1].moved, [{ name: "rev", was: ["$105,700"], now: ["$179,000"] }]);

  await approve("recommend");
  assert.equal((await replay(folder)).release.released, true);
});

forEachEngine(
  "a record with no fingerprint holds only for what it first ran",
  async ({ config }) => {
    using folder = await note(config, {
      "sessions/s/approvals.csv":
        "step,decision,edited_sql,reviewer,note\ntotal,approve,,lead,\nrecommend,approve,,lead,\n",
    });
    assert.deepEqual(await statuses(folder), ["done", "done"]);

    const sql = folder.read("models/steps/total.sql");
    folder.write({
      "models/steps/total.sql": "select sum(amount) as amount from orders",
      "sessions/s/draft.md": "Revenue was {{rev}}, up [87%](#literal).\n",
    });
    assert.deepEqual(await statuses(folder), ["halted", "not_reached"]);
    assert.deepEqual(await statuses(folder), ["halted", "not_reached"]);
    folder.write({ "models/steps/total.sql": sql });
    assert.deepEqual(await statuses(folder), ["done", "halted"]);
  },
);
