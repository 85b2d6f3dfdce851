/** Records a release that 0.1.0 made of a draft whose words would hold it today. */

import { project } from "../../support.ts";
import { runReleased, saveArchive } from "./archive.ts";

const revenue = (region, month) => ({ step: "sales", where: { region, month }, expr: "revenue" });
const [august, september] = ["2026-08", "2026-09"].map((month) => revenue("North", month));

using folder = project({
  "tieout.config.ts": { sessions: { auto_approve: ["query", "recommend"] } },
  "data/orders.csv": "region,month,revenue\nNorth,2026-08,50000\nNorth,2026-09,47300\n" +
    "South,2026-08,35000\nSouth,2026-09,31900\n",
  "models/steps/sales.sql": "select region, month, revenue from orders",
  "sessions/note/draft.md": [
    "South revenue was $47,300 in September.",
    "The difference for South was {{C2}}.",
    "South's revenue rose in September.",
    "North's revenue rose in March.",
    "The plan for North is 55,000. The target for North is 55,000.\n",
  ].join("\n\n"),
  "sessions/note/claims.json": [
    { id: "C1", text: "$47,300", kind: "value", ...september },
    { id: "C2", format: "0,000", kind: "change", from: august, to: september },
    { id: "C3", text: "55,000", kind: "value", ...august, expr: "revenue * 1.1" },
    { id: "C4", text: "55,000", kind: "value", ...august, expr: "revenue + 5000" },
  ],
});
await runReleased(folder, "release", "note", "--label", "first");
saveArchive(folder, "unread_words");
