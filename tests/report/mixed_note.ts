/** A project whose session `note` has something of each kind that is checked, and that is signed for. */

import { project } from "../support.ts";

export const CONFIG = { sessions: { auto_approve: ["query", "recommend"] } };

const cell = (region, month, expr = "revenue") => (
  { kind: "value", step: "sales", where: { region, month }, expr }
);

const DRAFT = `# Sales

North's revenue was [47,300](#C1) in September.

South made [31,900](#C2).

Before that, North's was [50,021](#C3).

South's revenue fell in September.

North's revenue rose in March.

Inflation is [3.1%](#C4), and we plan for [52,030](#C5).
`;

const CLAIMS = [
  { id: "C1", ...cell("North", "2026-09") },
  { id: "C2", ...cell("South", "2026-09") },
  { id: "C3", ...cell("North", "2026-08"), check_words: false },
  { id: "C4", kind: "external", source: "Statistics office" },
  { id: "C5", ...cell("North", "2026-09", "revenue * 1.1") },
];

export function mixedNote({ draft = DRAFT, claims = CLAIMS, config = CONFIG } = {}) {
  return project({
    "tieout.config.ts": config,
    "data/orders.csv": "region,month,revenue,orders\n" +
      "North,2026-08,50021,5\nNorth,2026-09,47300,4\nSouth,2026-08,35017,3\nSouth,2026-09,31900,2\n" +
      "Zembla,2026-08,20411,1\nZembla,2026-09,20411,1\n",
    "sessions/note/plan.json": [
      { step: "sales", kind: "query", sql: "select * from orders" },
      { step: "recommend", kind: "recommend" },
    ],
    "sessions/note/draft.md": draft,
    "sessions/note/claims.json": claims,
  });
}
