/** Records a release that 0.1.0 made on SQLite, from SQL that is refused today and from floats. */

import { project } from "../../support.ts";
import { runReleased, saveArchive } from "./archive.ts";

using folder = project({
  "tieout.config.ts": { sessions: { auto_approve: ["query", "check", "recommend"] } },
  "data/orders.csv": "ordered,shipped,price,refunds,items\n2026-01-05,2026-11-20,0.10,11,300\n",
  "models/lines.sql": "select *, price * 3 as tripled, shipped - ordered as days from orders",
  "models/kept.sql": "{{ config(materialized='incremental') }} select price * 3 as v from orders",
  "checks/lines.ts": {
    model: "lines",
    tests: [{ expression_is_true: { expression: "refunds / items < 0.01" } }],
  },
  "sessions/a/plan.json": [
    {
      step: "S1",
      kind: "query",
      sql:
        "select 100 * sum(refunds) / sum(items) as share, floor(19.99 * 100) as cents from lines",
    },
    { step: "S2", kind: "recommend", depends_on: ["S1"] },
  ],
  "sessions/a/draft.md": "The share was 3.\n",
  "sessions/a/claims.json": [{ id: "C1", text: "3", kind: "value", step: "S1", expr: "share" }],
});
await runReleased(folder, "release", "a", "--label", "first");
saveArchive(folder, "loose_sql");
