/** A project in another folder, on real data. The yearly totals were counted in Python. */

import assert from "node:assert/strict";
import { project, shared, testWithShared } from "../support.ts";
import { check, faultyChecks, faultyClaims, rowCounts, stepsOf } from "./outcome.ts";

const year = (year) => ({ step: "yearly", where: { year }, expr: "rides" });
const quietest = (expr) => ({ step: "quietest", where: {}, expr });
const query = (step, fields) => ({ step, kind: "query", depends_on: [], ...fields });

const FILES = {
  "tieout.config.ts": {
    sessions: { auto_approve: ["query", "check", "recommend"] },
  },
  "models/days.sql": `
    select dteday as date, 2011 + yr as year, casual, registered, cnt as rides, hum as humidity
    from {{ ref('day') }}`,
  "models/steps/yearly.sql": "select year, sum(rides) as rides from days group by year order by 1",
  "checks/days.ts": [{
    model: "days",
    columns: {
      date: ["unique", "not_null"],
      humidity: [{ accepted_range: { min_value: 0.01, max_value: 1, severity: "warn" } }],
    },
    tests: [
      { row_count: { min: 731, max: 731 } },
      { expression_is_true: { expression: "rides = casual + registered" } },
    ],
  }, {
    model: "hour",
    columns: { dteday: [{ relationships: { to: "days", field: "date" } }] },
  }],
  "sessions/growth/plan.json": [
    query("yearly", { model: "yearly" }),
    query("hourly", { sql: "select 2011 + yr as year, hr, cnt as rides from hour", rows: false }),
    query("quietest", { sql: "select date, rides from days order by rides limit 1" }),
    {
      step: "agree",
      kind: "check",
      check: "reconcile",
      depends_on: ["yearly", "hourly"],
      with: { by: "year", value: "rides" },
    },
    { step: "note", kind: "recommend", depends_on: ["yearly", "quietest", "agree"] },
  ].map((step) => ({ ...step, agent: "analyst", purpose: `The ${step.step} step` })),
  "sessions/growth/draft.md": `Rides grew 64.9%, from 1,243,103 to 2,049,576, for 3,292,679 in all.
The quietest day, 29 October, had 22.
`,
  "sessions/growth/claims.json": [
    { id: "growth", text: "64.9%", kind: "pct_change", from: year(2011), to: year(2012) },
    { id: "before", text: "1,243,103", kind: "value", ...year(2011) },
    { id: "after", text: "2,049,576", kind: "value", ...year(2012) },
    { id: "all", text: "3,292,679", kind: "value", ...year(2011), where: {}, agg: "sum" },
    { id: "storm", text: "29 October", kind: "text", ...quietest("date") },
    { id: "storm-rides", text: "22", kind: "value", ...quietest("rides") },
  ],
};

const checkNote = ({ dir }) => check(["--data", shared("bike-sharing")], { dir });

testWithShared("bike-sharing", "a note on other data is released @slow", async () => {
  using bikes = project(FILES);
  const { code, tables, checks, sessions: [session] } = await checkNote(bikes);

  assert.deepEqual(rowCounts(tables), { day: 731, days: 731, hour: 17_379 });
  assert.deepEqual(faultyChecks(checks), [["days.humidity.accepted_range", "warn", 1]]);
  assert.deepEqual(stepsOf(session).agree.rows, [{ passed: true, diffs: { 2011: 0, 2012: 0 } }]);
  assert.deepEqual(session.release, { released: true, reasons: [] });
  assert.equal(code, 0);
});

testWithShared("bike-sharing", "the same note is held once its model loses a day", async () => {
  const model = `${FILES["models/days.sql"]} where dteday <> '2012-10-29'`;
  using bikes = project({ ...FILES, "models/days.sql": model });
  const { code, sessions: [session] } = await checkNote(bikes);

  assert.deepEqual(stepsOf(session).agree.rows, [{ passed: false, diffs: { 2011: 0, 2012: 22 } }]);
  assert.deepEqual(faultyClaims(session), {
    "after": "mismatch",
    "all": "mismatch",
    "storm": "mismatch",
    "storm-rides": "mismatch",
  });
  assert.deepEqual([code, session.release.released], [1, false]);
});
