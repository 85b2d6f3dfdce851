/** A session whose steps have run, and the narrator let loose on it with scripted replies. */

import { Budget } from "../../../lib/copilot/budget.ts";
import { openModel } from "../../../lib/copilot/models/model.ts";
import { writeAnswer } from "../../../lib/copilot/narrator/write_answer.ts";
import { Trace } from "../../../lib/copilot/trace/trace.ts";
import { copilotKeys } from "../../../lib/project/copilot_settings.ts";
import { run } from "../../../lib/workspace/run.ts";
import { scriptedServer } from "../scripted_server.ts";

/** Its cells: C1 August, C2 1256, C3 September, C4 942. */
export const BY_MONTH = "select month, sum(n) as orders from sales group by 1 order by 1";

/** Policy approves everything, so only the narrator's own guards can stop a release. */
export function shop({ sql = BY_MONTH, steps = [], config = {}, files = {} } = {}) {
  return {
    "tieout.config.ts": { sessions: { auto_approve: ["query", "check", "recommend"] }, ...config },
    "data/sales.csv": "month,city,n\n2026-08,Oslo,1000\n2026-08,Lima,256\n" +
      "2026-09,Oslo,900\n2026-09,Pune,42\n",
    "sessions/a/plan.json": [{ step: "S1", kind: "query", sql }, ...steps],
    ...files,
  };
}

export async function narrated(folder, script, question = "How did orders change?") {
  await using server = scriptedServer({
    ...script,
    narrator: script.narrator.map((text) => typeof text === "function" ? text : { text }),
  });
  const settings = copilotKeys.copilot.parse({ model: server.model });
  const trace = await Trace.open(folder.path("sessions", "a"));
  const model = await openModel(settings, { trace, budget: new Budget(settings.budget, trace) });
  const replay = async () => (await run({ project: folder.dir, session: "a" })).sessions[0];
  const { steps } = await replay();
  const log = () => folder.read(".tieout/audit/a.jsonl");
  const before = log();
  const options = { project: folder.dir, session: "a", question, steps, model, trace };
  const written = await writeAnswer(options);
  const logged = log().slice(before.length);
  return { ...written, logged, requests: server.requests, trace, result: await replay() };
}

/** What a reader sees. */
export const plain = ({ text }) => text.replace(/\[([^\]]*)\]\(#\w+\)/g, "$1").trim();
