/** A project with one session, `s`. */

import { run } from "../../lib/workspace/run.ts";
import { project } from "../support.ts";

const HEADER = "step,decision,edited_sql,reviewer,note,decided_at,fingerprint";
export const EVERYTHING = ["query", "check", "recommend"];

export const query = (step, sql, more = {}) => ({ step, kind: "query", sql, ...more });

/** `approvals` are lines of the CSV file. `declare` goes into a checks file. */
export function sessionFiles({ plan, approvals, draft, claims, declare, config = {}, files }) {
  return {
    "data/sales.csv": "month,n,email\n2026-08,4,a@secret.test\n2026-09,6,b@secret.test\n",
    "tieout.config.ts": config,
    ...plan && { "sessions/s/plan.json": plan },
    ...approvals && { "sessions/s/approvals.csv": [HEADER, ...approvals, ""].join("\n") },
    ...draft && { "sessions/s/draft.md": draft },
    ...claims && { "sessions/s/claims.json": claims },
    ...declare && { "checks/s.ts": { session: "s", ...declare } },
    ...files,
  };
}

export async function runSession(parts, options = {}) {
  using folder = project(sessionFiles(parts));
  const result = await run({ project: folder.dir, ...options });
  const session = result.sessions.find(({ name }) => name === "s");
  const statuses = session.steps.map(({ status, detail }) =>
    detail ? `${status}: ${detail}` : status
  );
  return { ...session, ok: result.ok, statuses, result };
}
