import assert from "node:assert/strict";
import { plotLines } from "../../lib/experiment/terminal.ts";
import { readRules } from "../../lib/cli/commands/experiment.ts";
import { eventsCsv } from "../experiment/support.ts";
import { project } from "../support.ts";

Deno.test("experiment prints the verdict first, and none once a data test fails", async () => {
  using folder = project({
    "data/events.csv": eventsCsv({ control: [2000, 200], B: [2000, 280] }) +
      "x,B,view\nx,control,view\n",
  });
  const args = ["experiment", "events", "--success", "purchase", "--reviewer", "tester"];
  const { code, stdout } = await folder.tieout(...args);
  assert.equal(code, 0);
  assert.match(stdout, /^Verdict: scale\. Roll "B" out\.\n/);
  // 14% over 10%, and z = 0.04 / sqrt(0.12 × 0.88 / 1000) = 3.892, whose p is 0.000099.
  assert.match(stdout, /B +\+40\.0% +\+18\.\d% to \+66\.\d% +< 0\.0001 +│ +─+●─+\n/);
  assert.match(stdout, /1 user seen in more than one variant\n[^]*SQL\n +select variant/);
  assert.doesNotMatch(stdout, /Warning: The verdict/);

  folder.write({ "checks/events.ts": { model: "events", columns: { user_id: ["unique"] } } });
  const held = await folder.tieout(...args);
  assert.equal(held.code, 1);
  assert.match(held.stdout, /^No verdict\.\n.*test events\.user_id\.unique failed/);
  assert.doesNotMatch(held.stdout, /scale|Chart:/);
});

Deno.test("experiment warns under a verdict that users seen in both variants could explain", async () => {
  const crossed = Array.from({ length: 15 }, (_, i) => `u0-${i},B,view\n`).join("");
  using folder = project({
    "data/events.csv": eventsCsv({ control: [1000, 16], B: [1000, 16] }) + crossed,
  });
  const { stdout } = await folder.tieout(
    "experiment",
    "events",
    "--success=purchase",
    "--reviewer=tester",
  );
  assert.match(stdout, /^Verdict: .*\n.*\nWarning: .* 15 users seen .*, of whom 15 converted\./);
});

Deno.test("shares, counts and splits are read as people type them, or refused", () => {
  const problems = [];
  const typed = {
    alpha: ".1",
    minUplift: "2.9 %",
    plannedUsers: "20,000",
    expectedSplit: "A=90%, B=10%",
  };
  assert.deepEqual([readRules(typed, problems), problems], [
    { alpha: 0.1, min_uplift: 0.029, planned_users: 20000, expected_split: { A: 90, B: 10 } },
    [],
  ]);
  readRules(
    { alpha: "95%", minUplift: "5", plannedUsers: "1,5", expectedSplit: "50/50" },
    problems,
  );
  assert.deepEqual(problems.map(({ message }) => message), [
    '--alpha cannot be "95%"',
    '--min-uplift cannot be "5"',
    '--planned-users cannot be "1,5"',
    '--expected-split cannot be "50/50"',
  ]);
});

Deno.test("intervals are drawn on one scale, with zero marked", () => {
  assert.deepEqual(
    plotLines([{ low: -10, value: -4, high: 2 }, { low: 10, value: 20, high: 30 }]),
    [
      "──────●───┼──                            ",
      "          │         ──────────●──────────",
    ],
  );
});

Deno.test("experiment says beside the verdict what the times could not settle @slow", async () => {
  const rows = ["A,view,1", "A,purchase,1", "A,purchase,"].map((row) => `1,${row}`)
    .concat("2,B,purchase,1", "2,B,view,2", "3,B,view,2", "3,B,purchase,3", "4,A,view,1");
  using folder = project({ "data/events.csv": `user,variant,event,ts\n${rows.join("\n")}\n` });
  const args = ["experiment", "events", "--success=purchase", "--reviewer=tester"];
  const { stdout } = await folder.tieout(...args);
  assert.match(
    stdout,
    /^Verdict: .*\n.*\nWarning: .* 1 success event with no time.*\nWarning: .* 1 user whose success has the same time/,
  );
  assert.match(stdout, /1 success event before the user's exposure\n[^]*Time: ts\. Exposure: /);
  const untimed = await folder.tieout(...args, "--no-time");
  assert.match(untimed.stdout, /^Verdict: .*\n.*\nWarning: The time of each event was not read/);
});
