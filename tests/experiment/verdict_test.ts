import assert from "node:assert/strict";
import { ALPHA, shareCalled, simulate } from "../../benchmarks/daily_looks.ts";
import { boundaryOf } from "../../lib/experiment/verdict.ts";
import { criticalZ, sampleRatioP, twoSidedP, upliftInterval } from "../../lib/stats/proportions.ts";

const pair = ([x1, n1, x0, n0]) => ({
  variant: { conversions: x1, users: n1 },
  control: { conversions: x0, users: n0 },
});

function near(found, expected) {
  assert.ok(found === expected || Math.abs(found / expected - 1) < 1e-8, `${found} ≠ ${expected}`);
}

Deno.test("the tails of the normal and chi-squared distributions are scipy's", () => {
  near(twoSidedP(-1), 0.31731050786291415);
  near(twoSidedP(8), 1.244192114854348e-15);
  near(twoSidedP(30), 9.813427854295816e-198);
  near(criticalZ(1e-12), 7.130506848171324);
  const split = (users, weights) =>
    sampleRatioP(users.map((users, i) => ({ users, weight: weights?.[i] ?? 1 })));
  near(split([44700, 45489]), 0.008607987810836262);
  near(split([3060, 2982, 3112, 3083]), 0.38477204294367795);
  near(split([8000, 2000], [90, 10]), 1.270454624040399e-243);
  near(split([500, 500]), 1);
});

Deno.test("the uplift's interval is where statsmodels' score test of a ratio rejects", () => {
  for (
    const [counts, low, high] of [
      [[1100, 10000, 1000, 10000], 0.014417411005803515, 0.19282718956525802],
      [[36, 40, 16, 80], 1.9395691922149938, 6.1522234348660305],
      [[7, 34, 1, 34], 0.22085285351481132, 41.57571760976046],
      [[0, 500, 30, 500], -1, -0.8728228451017959],
      [[30, 500, 0, 500], 6.863047422317496, Infinity],
      [[50, 50, 40, 50], 0.1266812198326912, 0.49336436831400743],
    ]
  ) {
    const found = upliftInterval(pair(counts), 0.05);
    near(found[0], low);
    near(found[1], high);
  }
});

Deno.test("the boundaries are those that scipy finds, the mixture by integrating it", () => {
  const at = (users, plannedUsers) =>
    boundaryOf(pair([users / 10, users, users / 10, users]), { alpha: 0.05, plannedUsers });
  near(at(1000), 3.304797447147382);
  near(at(1_000_000), 3.6735616208554767);
  near(at(10_000, 10_000), 2.3894199690347198);
  near(at(10_000, 20_000), 2.3894199690347198 * Math.SQRT2);
  near(at(10_000, 5000), 2.3894199690347198 * Math.SQRT2);
  near(at(10_000, 100_000), 3.7806554438570545);
  near(at(10_000, 100), 3.7806554438570545);
});

const daily = { runs: 1500, days: 42, dailyUsers: 100, rate: 0.1 };

for (const plannedUsers of [1400, undefined]) {
  for (const variants of [1, 3]) {
    const design = `${variants} against the control, ${plannedUsers ? "past a" : "with no"} plan`;
    Deno.test(`daily looks at A/A tests are wrong within alpha: ${design}`, () => {
      const runs = simulate({ ...daily, plannedUsers, variants }, ["scale", "rollback"]);
      const wrong = (reader) => shareCalled(runs.map((run) => run[reader]), daily.days);
      assert.ok(wrong("persistent") > 0 && wrong("persistent") <= ALPHA, `${wrong("persistent")}`);
      assert.ok(wrong("naive") > 4 * ALPHA);
    });
  }
}

Deno.test("daily looks find a true gain by the end of the plan", () => {
  // z is expected to reach 3.2, which is past 2.39 four times in five.
  const runs = simulate({ ...daily, runs: 500, plannedUsers: 1400, uplift: 0.4 }, ["scale"]);
  assert.ok(shareCalled(runs.map(({ heeded }) => heeded), 14) > 0.75);
});
