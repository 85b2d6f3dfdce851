import assert from "node:assert/strict";
import { recordDecision } from "../../lib/review/record_decision.ts";
import { run } from "../../lib/workspace/run.ts";
import { project } from "../support.ts";

const sales = (south) =>
  `month,region,revenue\n2026-08,North,41200\n2026-08,South,35800\n2026-09,North,47300\n2026-09,South,${south}\n`;
const SOUTH = { step: "regions", where: { month: "2026-09", region: "South" }, expr: "revenue" };

function note(draft) {
  return project({
    "tieout.config.ts": { sessions: { auto_approve: ["query", "recommend"] } },
    "data/sales.csv": sales(31900),
    "models/steps/regions.sql": "select month, region, revenue from sales",
    "sessions/s/draft.md": `South made {{south}}. ${draft}\n`,
    "sessions/s/claims.json": [{ id: "south", kind: "value", ...SOUTH, format: "$0,000" }],
  });
}

const resultOf = async ({ dir }) => (await run({ project: dir })).sessions[0];
const sign = ({ dir }, more) =>
  recordDecision("s", {
    project: dir,
    step: "recommend",
    decision: "approve",
    reviewer: "finance",
    ...more,
  });

Deno.test("a true statement is released, and held when the next load makes it false", async () => {
  using folder = note("South's revenue fell.");
  await sign(folder, { wording_only: true });
  assert.deepEqual((await resultOf(folder)).release, { released: true, reasons: [] });

  folder.write({ "data/sales.csv": sales(36000) });
  assert.deepEqual((await resultOf(folder)).held_by, [
    {
      code: "statement",
      subject: "South's revenue fell",
      text: `false statement "South's revenue fell"`,
    },
  ]);
  const { code, stdout } = await folder.tieout("check");
  assert.equal(code, 1);
  assert.match(
    stdout,
    /revenue of South went from 35800 in August 2026 to 36000 in September 2026/,
  );
});

Deno.test("an unresolved statement needs a person, who signs the figures with it", async () => {
  using folder = note("North was the best region.");
  const halt = async () => {
    const { halt, detail } = (await resultOf(folder)).steps.at(-1);
    return `${halt}: ${detail}`;
  };
  assert.match(
    await halt(),
    /^statements_unsigned: no approval record.*"North was the best region"/,
  );
  await sign(folder, { wording_only: true });
  assert.match(await halt(), /^statements_unsigned: only the wording was signed/);
  await sign(folder);
  const { release, statements } = await resultOf(folder);
  assert.deepEqual([release.released, statements.map(({ verdict }) => verdict)], [true, [
    "unresolved",
  ]]);
});
