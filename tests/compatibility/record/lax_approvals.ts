/** Records releases that 0.1.0 made on approvals which would not publish today. */

import { salesProject } from "../../session/sales_project.ts";
import { runReleased, saveArchive } from "./archive.ts";

using folder = salesProject({
  "sessions/a/approvals.csv": "step,decision,edited_sql,reviewer,note\nrecommend,approve,,lead,\n",
  "sessions/b/claims.json": [{ id: "C1", text: "30", kind: "quote", session: "a", claim: "C1" }],
});
await runReleased(folder, "check");
folder.write({ "sessions/a/draft.md": "Sales came to 30.\n" });
for (const name of ["a", "b"]) await runReleased(folder, "release", name, "--label", "first");
saveArchive(folder, "lax_approvals");
