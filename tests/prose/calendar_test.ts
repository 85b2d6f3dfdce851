import assert from "node:assert/strict";
import { offsetOf, periodKey, shifted, writePeriodLike } from "../../lib/prose/calendar.ts";
import { readPeriod } from "../../lib/prose/periods.ts";

Deno.test("periods are counted across the ends of months and years", () => {
  for (
    const [from, offset, unit, to] of [
      ["2026-01", -1, undefined, "2025-12"],
      ["2024-02-28", 2, undefined, "2024-03-01"],
      ["2021-W01", -1, undefined, "2020-W53"],
      ["2026-Q1", -5, undefined, "2024-Q4"],
      ["2026-H2", 1, undefined, "2027-H1"],
      ["2026", -1, undefined, "2025"],
      ["FY2026-Q1", -1, undefined, "FY2025-Q4"],
      ["2026-05", -1, "quarter", "2026-Q1"],
      ["2026-Q3", 2, "month", "2026-09"],
      ["January", -1, undefined, "December"],
    ]
  ) {
    assert.equal(periodKey(shifted(readPeriod(from), { offset, unit })), to);
    assert.equal(offsetOf(readPeriod(to), readPeriod(from)), offset, `${from} to ${to}`);
  }
});

Deno.test("a period is written in the manner of an example, or not at all", () => {
  const day = readPeriod("2027-11-02");
  for (
    const [example, written] of [
      ["August", "November"],
      ["AUG '26", "NOV '27"],
      ["Sept. 2026", "Nov. 2027"],
      ["Q3 2026", "Q4 2027"],
      ["2026-Q3", "2027-Q4"],
      ["third quarter of 2026", "fourth quarter of 2027"],
      ["1st half", "2nd half"],
      ["Saturday 15th May", "Tuesday 2nd November"],
      ["May 15, 2026", "November 2, 2027"],
      ["2026/08", "2027/11"],
      ["week 9", "week 44"],
      ["2026", "2027"],
      ["a record August", undefined],
    ]
  ) assert.equal(writePeriodLike(example, day), written);
  assert.equal(writePeriodLike("August", readPeriod("2026-Q3")), undefined);
  assert.equal(writePeriodLike("August 2026", readPeriod("May")), undefined);
  assert.equal(writePeriodLike("Q1 FY26", readPeriod("FY2025-Q4")), "Q4 FY25");
});
