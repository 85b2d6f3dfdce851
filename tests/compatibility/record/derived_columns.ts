/** Records a project in which 0.1.0 left derived columns open. */

import { project } from "../../support.ts";
import { runReleased, saveArchive } from "./archive.ts";

const session = (name, sql) => ({
  [`sessions/${name}/plan.json`]: [
    { step: "S1", kind: "query", sql },
    { step: "S2", kind: "recommend", depends_on: ["S1"] },
  ],
  [`sessions/${name}/draft.md`]: "There are [2](#C1) of them.\n",
  [`sessions/${name}/claims.json`]: [{ id: "C1", text: "2", kind: "value", step: "S1", expr: "n" }],
});

using folder = project({
  "tieout.config.ts": {
    engine: "sqlite",
    gateway: { allow: ["sales", "log"], hide: ["feed.email"] },
    sessions: { auto_approve: ["query", "recommend"] },
  },
  "data/feed.csv": "id,email,region\n1,ann@secret.test,North\n2,bo@secret.test,South\n",
  "models/sales.sql": "select id, email, lower(email) as contact, region from feed",
  "models/log.sql": "{{ config(materialized='incremental', unique_key='id') }}\n" +
    "select id, email as note, region from feed",
  ...session("regions", "select count(distinct region) as n from sales"),
  ...session("contacts", "select count(distinct contact) as n from sales"),
});
for (const name of ["regions", "contacts"]) {
  await runReleased(folder, "release", name, "--label", "first");
}
saveArchive(folder, "derived_columns");
