import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Decimal } from "../../../lib/core/decimal.ts";
import { run } from "../../../lib/workspace/run.ts";
import { breakdown } from "../../../lib/session/checks/breakdown.ts";
import { seededRandom } from "../../../lib/stats/random.ts";
import { ROOT, shared, sqliteProject, testWithShared } from "../../support.ts";
import { EVERYTHING, query } from "../fixture.ts";
import { checkStep, table } from "./support.ts";

const args = { period: "m", from: "a", to: "b", segment: "s", value: "n", exposure: "days" };

const WEEKENDS = `
with weekend as (
  select substr(start_date, 1, 7) as m, start_date, zone
  from rentals left join stations using (station_id)
  where strftime('%w', start_date) in ('0', '6')
), calendar as (select m, count(distinct start_date) as days from weekend group by m)
select m, days, 1 as n, case when zone <> 'Riverside' then 'Other zones' else zone end as s
from weekend join calendar using (m)`;

testWithShared("bramblequay", "breakdown: the fall of 85 has its four parts, cited", async () => {
  const parts = [
    ["−42.75", { part: "exposure" }],
    ["−57.5", { segment: "Riverside" }],
    ["+4", { segment: "Other zones" }],
    ["+11.25", { part: "unplaced" }],
  ];
  const months = { ...args, from: "2026-08", to: "2026-09" };
  using folder = sqliteProject({
    "tieout.config.ts": {
      vars: { as_of: "2026-10-01 00:00:00", min_minutes: 2 },
      sessions: { auto_approve: EVERYTHING },
    },
    "models/rentals.sql": readFileSync(join(ROOT, "models/rentals.sql"), "utf8"),
    "sessions/s/plan.json": [
      query("S1", WEEKENDS, { rows: false }),
      { step: "S2", kind: "check", check: "breakdown", with: months, depends_on: ["S1"] },
      { step: "S3", kind: "recommend", depends_on: ["S2"] },
    ],
    "sessions/s/draft.md": `The parts are ${parts.map(([text]) => text).join(", ")}, in all −85.`,
    "sessions/s/claims.json": [
      ...parts.map(([text, where]) => ({ text, where })),
      { text: "−85", agg: "sum" },
    ].map((claim, i) => ({ id: `C${i}`, kind: "value", step: "S2", expr: "change", ...claim })),
  });
  const { sessions: [session] } = await run({
    project: folder.dir,
    data: shared("bramblequay", "data"),
  });
  assert.deepEqual(session.claims.map(({ actual }) => actual), [-42.75, -57.5, 4, 11.25, -85]);
  assert.deepEqual(session.release, { released: true, reasons: [] });
});

Deno.test("breakdown: the parts add up exactly, whatever the values and exposures", async () => {
  const random = seededRandom(7);
  const upTo = (most) => Math.ceil(random() * most);
  const columns = [["m", "text"], ["s", "text"], ["n", "decimal"], ["days", "integer"]]
    .map(([name, type]) => ({ name, type }));
  const sum = (numbers) => Decimal.sum(0, ...numbers);
  for (let trial = 0; trial < 300; trial++) {
    const [days, size] = [{ a: upTo(366), b: upTo(366) }, 10 ** upTo(9)];
    const rows = ["a", "b"].flatMap((m) =>
      Array.from({ length: upTo(12) }, () => ({
        m,
        s: [null, ..."pqrstuv"][upTo(8) - 1],
        n: (upTo(size) - size / 5) / 100,
        days: days[m],
      }))
    );
    const of = (m, keep = () => true) =>
      sum(rows.filter((row) => row.m === m && keep(row)).map(({ n }) => n));
    const { rows: found, detail } = await breakdown.run([{ step: "S1", columns, rows }], args);
    assert.equal(detail, "");

    const change = of("b").minus(of("a"));
    assert.equal(sum(found.map((row) => row.change)).toString(), change.toString());
    for (const { part, segment, total_change, change: own } of found) {
      assert.equal(total_change, change.toNumber());
      if (part === "exposure") continue;
      const rate = (m) => of(m, ({ s }) => s === segment).toNumber() / days[m];
      assert.ok(Math.abs(own - (rate("b") - rate("a")) * days.a) <= size * 1e-11);
    }
  }
});

Deno.test("breakdown: one period twice stops the run", async () => {
  await assert.rejects(
    checkStep("breakdown", { queries: [table("m, s, n, days")], args: { ...args, to: "a" } }),
    /must be another period than "from"/,
  );
});
