import assert from "node:assert/strict";
import { experiment, rowsOf } from "../../experiment/support.ts";
import { project } from "../../support.ts";
import { forEachEngine } from "../engines.ts";

const csv = (header, rows) => `${[header, ...rows].join("\n")}\n`;
const countsOf = (found) =>
  Object.fromEntries(
    rowsOf(found, "counts").map((row) => [row.variant, [row.users, row.conversions]]),
  );

forEachEngine("purchases from before exposure make no winner @slow", async ({ config }) => {
  // Each arm has 1,000 users, of whom 100 buy afterwards. In B, 60 others had bought before.
  const rows = (tagged) =>
    ["control", "B"].flatMap((arm) =>
      Array.from({ length: 1000 }, (_, i) => {
        const purchase = (day) => `${arm}${i},${tagged ? arm : ""},purchase,${day} 09:00:00`;
        return [
          `${arm}${i},${arm},view,2026-03-10 12:00:00`,
          ...i < 100 ? [purchase("2026-03-11")] : [],
          ...arm === "B" && i >= 940 ? [purchase("2026-02-01")] : [],
        ];
      }).flat()
    );
  using folder = project({
    "tieout.config.ts": config,
    "data/events.csv": csv("user_id,variant,event,seen", rows(false)),
    "data/tagged.csv": csv("user_id,variant,event,seen", rows(true)),
  });
  for (const table of ["events", "tagged"]) {
    const found = await experiment(folder, { table });
    assert.deepEqual(countsOf(found), { B: [1000, 100], control: [1000, 100] });
    const [{ verdict, uplift }] = rowsOf(found, "verdict");
    assert.deepEqual([verdict, uplift, found.result.release.released], ["continue", 0, true]);
    assert.match(found.result.text, /before the user's exposure: \[60\]/);
  }
  const untimed = await experiment(folder, { time: false });
  assert.deepEqual(countsOf(untimed), { B: [1000, 160], control: [1000, 100] });
  assert.match(untimed.result.text, /: \[scale\].*\n\n.*\n\nThe time of each event was not read/);
});

forEachEngine("exposure with ties, zones, repeats and missing times", async ({ config }) => {
  const events = {
    tie: ["B,Exposure,2026-03-10T12:00:00Z", ",purchase,2026-03-10T12:00:00Z"],
    // By its digits each purchase is on the other side of its exposure.
    west: ["B,exposure,2026-03-10T12:00:00Z", ",purchase,2026-03-10T08:00:00-05:00"],
    east: ["B,exposure,2026-03-10T12:00:00Z", ",purchase,2026-03-10T13:00:00+02:00"],
    instant: ["B,exposure,2026-03-10T12:00:00.5Z", ",purchase,2026-03-10T12:00:00.25Z"],
    again: [
      "B,exposure,2026-03-12T00:00:00Z",
      "B,purchase,2026-03-11T00:00:00Z",
      "B,exposure,2026-03-10T00:00:00Z",
      "B,purchase,2026-03-09T00:00:00Z",
    ],
    browsed: [
      "B,view,2026-03-01T00:00:00Z",
      "B,purchase,2026-03-02T00:00:00Z",
      "B,exposure,2026-03-10T00:00:00Z",
    ],
    undated: ["control,exposure,2026-03-10T00:00:00Z", "control,purchase,"],
    buyer: ["control,exposure,2026-03-10T00:00:00Z", "control,purchase,2026-03-10T00:00:01Z"],
    lost: ["control,exposure,", "control,purchase,2026-03-11T00:00:00Z"],
    unseen: ["B,purchase,2026-03-11T00:00:00Z", "B,purchase,2026-03-12T00:00:00Z"],
    stranger: [",purchase,2026-03-11T00:00:00Z"],
  };
  const rows = Object.entries(events).flatMap(([user, own]) => own.map((row) => `${user},${row}`));
  using folder = project({
    "tieout.config.ts": config,
    "data/events.csv": csv("user_id,variant,event,ts", rows),
  });
  const found = await experiment(folder);
  assert.deepEqual(countsOf(found), { B: [6, 3], control: [2, 1] });
  assert.deepEqual(rowsOf(found, "left_out"), [{
    success: "purchase",
    users_in_several_variants: 0,
    converted_in_several_variants: 0,
    users_in_no_variant: 1,
    events_with_no_user: 0,
    users_never_exposed: 2,
    successes_never_exposed: 3,
    successes_before_exposure: 4,
    successes_with_no_time: 1,
    converted_when_exposed: 1,
    converted_after_exposure: 3,
  }]);
  assert.deepEqual(found.result.release, { released: true, reasons: [] });
});

forEachEngine(
  "times as dates, as numbers, in a model and in a column of their own @slow",
  async ({ config }) => {
    using folder = project({
      "tieout.config.ts": config,
      "data/by_day.csv": csv("user_id,variant,event,day,exposed_at", [
        "1,A,purchase,2026-03-10,2026-03-10 15:00:00",
        "2,A,purchase,2026-03-09,2026-03-10 00:00:00",
        "3,B,purchase,2026-03-11,2026-03-10 23:59:59",
        "4,B,view,2026-03-11,2026-03-10 08:00:00",
        "5,B,purchase,2026-03-11,",
      ]),
      "data/epoch.csv": csv("user_id,variant,event,timestamp", [
        "1,A,view,999999999",
        "1,A,purchase,1000000000",
        "2,A,view,1000000000",
        "2,A,purchase,999999999",
        "3,B,view,5",
        "4,B,purchase,5",
      ]),
      "models/one_each.sql": "select user_id, variant, event, day from by_day",
    });
    const counts = async (table) => countsOf(await experiment(folder, { table }));
    assert.deepEqual(await counts("by_day"), { A: [2, 1], B: [2, 1] });
    assert.deepEqual(await counts("epoch"), { A: [2, 1], B: [1, 0] });
    // Nothing but its one row says when a user was exposed.
    assert.deepEqual(await counts("one_each"), { A: [2, 2], B: [3, 2] });
  },
);
