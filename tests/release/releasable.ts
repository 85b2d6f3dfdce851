/** A project whose session `s` is fit to release. */

import { release } from "../../lib/release/release.ts";
import { query, sessionFiles } from "../session/fixture.ts";
import { project } from "../support.ts";

export const SQL = "select month, n from sales where month <= {{ param('month') }}";
export const RELEASE = "sessions/s/releases/r1";

export const planOf = (sql) => [
  query("S1", sql),
  query("S2", "select avg(n) / 3 as third from sales"),
  { step: "S3", kind: "recommend" },
];

export function releasable(parts = {}) {
  return project(sessionFiles({
    config: {
      vars: { month: "2026-09" },
      gateway: { allow: ["sales"], hide: ["sales.email"] },
      sessions: { auto_approve: ["query", "recommend"] },
    },
    plan: planOf(SQL),
    draft: "# Sales\n\nWe sold [4](#C1) in August.\n",
    claims: [
      { id: "C1", text: "4", kind: "value", step: "S1", where: { month: "2026-08" }, expr: "n" },
    ],
    ...parts,
  }));
}

/** The same project, with the release `r1`. */
export async function released(parts = {}, options = {}) {
  const folder = releasable(parts);
  await release("s", { project: folder.dir, label: "r1", ...options });
  const edit = (name, change) => folder.write({ [name]: change(folder.read(name)) });
  return { ...folder, edit };
}

export const CHART = "\n```chart\nstep: S1\nintent: comparison\ntitle: Sales by month\n```\n";
