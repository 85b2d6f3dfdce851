/** A note on three sales: north 10, south 20 and west 30, so 60 in all. */

import { project } from "../support.ts";

export const TOTAL = {
  id: "C1",
  text: "60",
  kind: "value",
  step: "S1",
  agg: "sum",
  expr: "amount",
};
export const SALES = "region,amount\nnorth,10\nsouth,20\nwest,30\n";
export const QUERY = { step: "S1", kind: "query", sql: "select region, amount from sales" };

/** Its query is approved by policy. An undefined file is left out. */
export function note(files = {}) {
  const all = {
    "tieout.config.ts": { sessions: { auto_approve: ["query"] } },
    "data/sales.csv": SALES,
    "sessions/note/plan.json": [QUERY, { step: "S2", kind: "recommend", depends_on: ["S1"] }],
    "sessions/note/draft.md": "Sales came to 60.\n",
    "sessions/note/claims.json": `[\n  ${JSON.stringify(TOTAL)}\n]\n`,
    ...files,
  };
  return project(Object.fromEntries(Object.entries(all).filter(([, one]) => one !== undefined)));
}

export const UNBOUND = "step,decision,edited_sql,reviewer,note\nS2,approve,,tester,\n";
