import assert from "node:assert/strict";
import * as fc from "fast-check";
import { experiment } from "../../lib/experiment/check.ts";
import { shared, testWithShared } from "../support.ts";
import { checkStep, table } from "../session/checks/support.ts";

const named = { by: "g", control: "a", users: "n", conversions: "x" };

/** The check on rows of variant, users and conversions that are already fetched. */
function judge(rows, args = {}) {
  const columns = [["g", "text"], ["n", "float"], ["x", "float"]]
    .map(([name, type]) => ({ name, type }));
  const input = { step: "S1", columns, rows: rows.map(([g, n, x]) => ({ g, n, x })) };
  return experiment.run([input], experiment.args.parse({ ...named, ...args }));
}

async function compare([control, variant], args) {
  return (await judge([["a", ...control], ["b", ...variant]], args)).rows[0];
}

function assertSevenDigits(row, expected, id) {
  for (const [name, value] of Object.entries(expected)) {
    const isNear = row[name] !== null && Math.abs(row[name] - value) <= 1e-8 * Math.abs(value);
    assert.ok(isNear, `${id}: ${name} is ${row[name]}, not ${value}`);
  }
}

function readCsv(name) {
  const [, ...lines] = Deno.readTextFileSync(shared("upworthy-ab", name)).trim().split("\n");
  return lines.map((line) => line.split(","));
}

testWithShared("stats-reference", "experiment: the published z-tests agree", async () => {
  const reference = JSON.parse(Deno.readTextFileSync(shared("stats-reference", "reference.json")));
  assert.equal(reference.two_proportion_z.length, 6);
  for (const { id, x1, n1, x2, n2, recomputed } of reference.two_proportion_z) {
    const { z, p_two_sided: p_value, ci95_low: ci_low, ci95_high: ci_high } = recomputed;
    assertSevenDigits(await compare([[n2, x2], [n1, x1]]), { z, p_value, ci_low, ci_high }, id);
  }
});

testWithShared(
  "upworthy-ab",
  "experiment: all 5,295 Upworthy tests agree with R @slow",
  async () => {
    const arms = Map.groupBy(readCsv("question_vs_statement.csv"), ([id]) => id);
    const expected = readCsv("computed_ztests.csv");
    assert.equal(expected.length, 5295);
    for (const [id, ...figures] of expected) {
      const [z, p_value, ci_low, ci_high] = figures.map(Number);
      const rows = arms.get(id).map(([, question, n, x]) => [question, Number(n), Number(x)]);
      const found = await judge(rows, { control: "no" });
      assertSevenDigits(found.rows[0], { z, p_value, ci_low, ci_high }, id);
    }
  },
);

const usual = [10_000, 1000];
const large = [1_000_000, 100_000];
const plan = { planned_users: 10_000 };

const VERDICTS = [
  [[usual, [10_000, 1200]], {}, "scale", /^Significantly better than the control, by 20%\.$/],
  [[usual, [10_000, 800]], {}, "rollback", /^Significantly worse than the control, by 20%\.$/],
  [[usual, [10_000, 1200]], { min_uplift: 0.2 }, "scale", /may still be less than the 20% wanted/],
  [[usual, [10_000, 1200]], { min_uplift: 0.21 }, "continue", /^Signif.*less than the 21% wanted/],
  [[usual, [10_000, 1200]], { min_uplift: 0.21, ...plan }, "stop", /21% is not ruled out/],
  [[large, [1_000_000, 102_000]], { min_uplift: 0.05 }, "stop", /^Signif.*a gain is ruled out/],
  [[large, large], { min_uplift: 0.05 }, "stop", /^A gain of 5% or more is ruled out\.$/],
  [[usual, usual], { min_uplift: 0.1 }, "continue", /ends below the 10% wanted, but/],
  [[usual, usual], {}, "continue", /no sample would decide it/],
  [[usual, usual], plan, "stop", /^The planned sample is reached, and no difference/],
  [[usual, [9999, 1000]], plan, "continue", /calls for 1 more user per variant/],
  // Here z is 2.53: enough at the plan, but not before it, long after it, or with none.
  [[usual, [10_000, 1110]], plan, "scale", /by 11%/],
  [[usual, [10_000, 1110]], { planned_users: 20_000 }, "continue", /±3\.38 and is 2\.53/],
  [[usual, [10_000, 1110]], { planned_users: 5000 }, "stop", /leaves out zero.*past the plan/],
  [[usual, [10_000, 1110]], {}, "continue", /leaves out zero, but to allow for repeated looks/],
  [[usual, [10_000, 1110]], { ...plan, alpha: 0.01 }, "stop", /no difference has been shown/],
  // One conversion in ten comes by chance to one such variant in ten, though z is 2.85.
  [[[10_000, 100], [10, 1]], { planned_users: 10 }, "stop", /such small counts/],
  [[[500, 0], [500, 60]], {}, "scale", /which has no conversions/],
  [[[500, 60], [500, 0]], {}, "rollback", /by 100%/],
];

Deno.test("experiment: each line of the verdict table, with its reason", async () => {
  for (const [counts, args, verdict, reason] of VERDICTS) {
    const row = await compare(counts, args);
    assert.deepEqual([counts, args, row.verdict, row.passed], [counts, args, verdict, true]);
    assert.match(row.reason, reason);
  }
});

Deno.test("experiment: significant follows the boundary, not the p-value or the verdict", async () => {
  const outcome = async (conversions, args) => {
    const row = await compare([usual, [10_000, conversions]], args);
    return [row.significant, row.p_value < 0.05, row.verdict];
  };
  // Here z is 2.53, 4.52 and -4.94. The boundary is 2.39 at the plan, and about 3.07 with none.
  assert.deepEqual(await outcome(1110), [false, true, "continue"]);
  assert.deepEqual(await outcome(1110, plan), [true, true, "scale"]);
  assert.deepEqual(await outcome(1200, { min_uplift: 0.21 }), [true, true, "continue"]);
  assert.deepEqual(await outcome(800), [true, true, "rollback"]);
});

Deno.test("experiment: several variants share alpha, and keep their plain p-values", async () => {
  const alone = await compare([usual, [10_000, 1110]], plan);
  const { rows } = await judge([["c", ...usual], ["b", 10_000, 1110], ["a", ...usual]], plan);
  assert.deepEqual(rows.map(({ variant }) => variant), ["b", "c"]);
  assert.deepEqual([alone.verdict, rows[0].verdict], ["scale", "stop"]);
  assert.equal(rows[0].p_value, alone.p_value);
  assert.match(rows[0].reason, /for 2 variants/);
});

Deno.test("experiment: users_needed leads to the plan, or else to a verdict", async () => {
  const needed = async (...given) => (await compare(...given)).users_needed;
  assert.equal(await needed([usual, [9000, 900]], { planned_users: 12_000 }), 3000);
  assert.equal(await needed([usual, [10_000, 1200]], { planned_users: 12_000 }), 0);
  assert.equal(await needed([usual, usual]), null);
  const hundreds = (10_000 + await needed([usual, [10_000, 1100]])) / 100;
  const at = async (k) => (await compare([[100 * k, 10 * k], [100 * k, 11 * k]])).verdict;
  assert.equal(await at(Math.ceil(hundreds) - 1), "continue");
  assert.equal(await at(Math.ceil(hundreds)), "scale");
});

const [a, b] = [["a", 100, 10], ["b", 100, 12]];
const FAULTS = [
  [[], "S1 has no rows"],
  [[a], "S1 has no variant but the control"],
  [[["A", 100, 10], b], 'S1 has no row for the control, where "g" is "a"'],
  [[a, b, [null, 5, 1]], '"g" is NULL in S1'],
  [[a, b, b], 'S1 has 2 rows for "b"'],
  [[a, ["b", 100, null]], '"x" of "b" is NULL, not a count'],
  [[a, ["b", 100, 0.12]], '"x" of "b" is 0.12, not a count'],
  [[["a", -1, 0], b], '"n" of "a" is -1, not a count'],
  [[a, ["b", 100, 101]], '"b" has more conversions (101) than users (100)'],
  [[a, ["b", 0, 0]], '"b" has no users'],
  [
    [["a", 9, 0], ["b", 9, 0]],
    'no user of "b" or the control converted, so there is nothing to compare',
  ],
  [
    [["a", 9, 9], ["b", 9, 9]],
    'every user of "b" or the control converted, so there is nothing to compare',
  ],
  [[a, b], '"expected_split" gives "b" no share', { a: 1 }],
  [[a, b], '"c" is in "expected_split" but has no users', { a: 1, b: 1, c: 1 }],
  [
    [["a", 5200, 500], ["b", 4800, 900]],
    "the users are not split as expected (p < 0.001): " +
    '"a" has 52% instead of 50%, "b" has 48% instead of 50%',
    { a: 50, b: 50 },
  ],
];

Deno.test("experiment: bad counts fail the check with a reason, and give no verdict", async () => {
  for (const [rows, detail, expected_split] of FAULTS) {
    const found = await judge(rows, { expected_split });
    assert.equal(found.detail, detail);
    assert.ok(found.hint && found.rows.length > 0);
    for (const { passed, verdict, p_value, significant, reason } of found.rows) {
      assert.equal(significant, null);
      assert.deepEqual(
        { passed, verdict, p_value, reason },
        { passed: false, verdict: null, p_value: null, reason: `No verdict: ${detail}.` },
      );
    }
  }
});

Deno.test("experiment: an uneven split that was meant passes", async () => {
  const row = await compare([[9030, 900], [970, 100]], { expected_split: { a: 0.9, b: 0.1 } });
  assert.deepEqual([row.passed, row.verdict], [true, "continue"]);
});

Deno.test("experiment: an alpha in percent stops the run", async () => {
  await assert.rejects(
    checkStep("experiment", { queries: [table("g, n, x")], args: { ...named, alpha: 5 } }),
    /less than 0\.5/,
  );
});

Deno.test("experiment: any counts give finite cells, and a reason that fits them", async () => {
  const arm = fc.tuple(
    fc.oneof(...[20, 2000, 2e9].map((max) => fc.integer({ min: 1, max }))),
    fc.oneof(fc.constantFrom(0, 1), fc.integer({ min: 80, max: 140 }).map((n) => n / 1000)),
  ).map(([users, rate]) => [users, Math.round(users * rate)]);
  const args = fc.record({
    min_uplift: fc.constantFrom(null, 0.02, 0.3),
    planned_users: fc.constantFrom(null, 10, 1000),
  });
  await fc.assert(
    fc.asyncProperty(fc.tuple(arm, arm), args, async (counts, args) => {
      const row = await compare(counts, args);
      assert.doesNotMatch(Object.values(row).join(), /NaN|Infinity|∞/);
      if (!row.passed) return;
      const isSignificant = row.significant;
      assert.equal(isSignificant, row.reason.startsWith("Significantly "));
      const leavesOutZero = row.uplift_low > 0 || row.uplift_high !== null && row.uplift_high < 0;
      const waldLeavesOutZero = row.ci_low > 0 || row.ci_high < 0;
      assert.equal(leavesOutZero, row.p_value < 0.05);
      assert.equal(row.users_needed === 0, row.verdict !== "continue");
      if (["scale", "rollback"].includes(row.verdict)) assert.ok(isSignificant);
      if (isSignificant) assert.ok(leavesOutZero);
      if (isSignificant && !waldLeavesOutZero) assert.match(row.reason, /includes zero, but/);
      if (!isSignificant && (leavesOutZero || waldLeavesOutZero)) {
        assert.match(row.reason, /leaves out zero, but/);
      }
    }),
    { seed: 1, numRuns: 2000 },
  );
});
