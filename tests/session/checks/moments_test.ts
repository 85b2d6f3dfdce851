// What describe, welch and correlation share. Expected values are scipy's and numpy's.
import assert from "node:assert/strict";
import { run } from "../../../lib/workspace/run.ts";
import { project, shared, testWithShared } from "../../support.ts";
import { checkStep, table } from "./support.ts";

const groups = { by: "g", value: "n", groups: ["a", "b"] };

function assertClose(row, expected, tolerance = 1e-7) {
  for (const [name, value] of Object.entries(expected)) {
    assert.ok(Math.abs(row[name] / value - 1) <= tolerance, `${name}: ${row[name]}, not ${value}`);
  }
}

async function welchBothWays(a, b) {
  const queries = [table("g, n", ...a.map((n) => `'a', ${n}`), ...b.map((n) => `'b', ${n}`))];
  const rows = [];
  for (const fetch of [true, false]) {
    rows.push((await checkStep("welch", { queries, args: groups, fetch })).rows[0]);
  }
  return rows;
}

testWithShared(
  "stats-reference",
  "welch: every reference case agrees to seven digits",
  async () => {
    const cases = JSON.parse(Deno.readTextFileSync(shared("stats-reference", "reference.json")));
    assert.equal(cases.welch_t.length, 5);
    for (const { x, y, recomputed, published } of cases.welch_t) {
      const { t, df, p_two_sided: p_value, ci95_low: ci_low, ci95_high: ci_high } = recomputed;
      for (const row of await welchBothWays(x, y)) {
        assertClose(row, { t, df, p_value, ci_low, ci_high });
        if (published.t_squared) assertClose(row, { t: Math.sqrt(published.t_squared) });
      }
    }
  },
);

Deno.test("welch: a tiny p-value keeps its digits, at any scale of the values", async () => {
  for (const scale of [1, 1e-200, 1e140]) {
    const sample = (value) => Array.from({ length: 100 }, (_, i) => value(i) * scale);
    for (const row of await welchBothWays(sample((i) => i % 7), sample((i) => i % 5 + 12))) {
      assertClose(row, {
        difference: -11.05 * scale,
        df: 177.637515903,
        p_value: 1.38055729177e-98,
      });
    }
  }
});

Deno.test("what is no number, or too large a one, fails the step", async () => {
  const checks = { welch: groups, correlation: { x: "m", y: "n" } };
  const cases = {
    "'n/a'": /finite numbers/,
    "1e999": /finite numbers/,
    "-1e200": /beyond 1e\+150/,
  };
  for (const [check, args] of Object.entries(checks)) {
    for (const [odd, reason] of Object.entries(cases)) {
      const queries = [table("g, m, n", "'a', 1, 1", `'a', 2, ${odd}`, "'b', 3, 4", "'b', 5, 6")];
      for (const fetch of [true, false]) {
        const { status, detail } = await checkStep(check, { queries, args, fetch });
        assert.equal(status, "failed");
        assert.match(detail, reason);
      }
    }
  }
});

Deno.test("welch: labels whose order JSON loses stop the run", async () => {
  const args = { ...groups, groups: { 2026: "a", 2025: "b" } };
  await assert.rejects(checkStep("welch", { queries: [table("g, n")], args }), /whole number/);
});

Deno.test("a column that is named twice stops the run", async () => {
  const queries = [table("n")];
  await assert.rejects(checkStep("correlation", { queries, args: { x: "n", y: "N" } }), /another/);
  await assert.rejects(checkStep("describe", { queries, args: { columns: ["n", "N"] } }), /once/);
});

const check = (name, args) => ({
  step: name,
  kind: "check",
  check: name,
  with: args,
  depends_on: ["S1"],
});

testWithShared("airbnb-sf", "do superhosts score higher?", async () => {
  const cite = (id, text, expr) => ({ id, text, kind: "value", step: "welch", expr });
  const sql = "select host_is_superhost, review_scores_rating as rating, price from listings";
  const session = (rows) => ({
    [`sessions/${rows}/plan.json`]: [
      { step: "S1", kind: "query", sql, rows },
      check("welch", {
        by: "host_is_superhost",
        value: "rating",
        groups: { superhost: "t", other: "f" },
        allow_null: true,
      }),
      check("correlation", { x: "price", y: "rating", allow_null: true }),
      check("describe", { columns: ["price"] }),
      { step: "answer", kind: "recommend", depends_on: ["welch"] },
    ],
    [`sessions/${rows}/draft.md`]: "Superhosts score 97.4 and others 93.9, a gap of 3.5. " +
      "That leaves out 1,421 unrated listings. The median price is 150.\n",
    [`sessions/${rows}/claims.json`]: [
      cite("C1", "97.4", "mean_superhost"),
      cite("C2", "93.9", "mean_other"),
      cite("C3", "3.5", "difference"),
      cite("C4", "1,421", "nulls"),
      { ...cite("C5", "150", "median"), step: "describe", where: { column: "price" } },
    ],
  });
  using folder = project({
    "tieout.config.ts": {
      gateway: { max_rows: 10_000 },
      sessions: { auto_approve: ["query", "check", "recommend"] },
    },
    "data/listings.csv": Deno.readFileSync(shared("airbnb-sf", "listings.csv")),
    ...session(true),
    ...session(false),
  });
  const { sessions } = await run({ project: folder.dir });
  assert.deepEqual(sessions.map(({ release }) => release.reasons), [[], []]);
  for (const { steps: [, welch, correlation, describe] } of sessions) {
    assertClose(welch.rows[0], {
      ...{ n_superhost: 2667, n_other: 3058, t: 20.7418664417, df: 4135.73298941 },
      ...{ p_value: 5.36842663905e-91, ci_low: 3.17986029924, ci_high: 3.84373624432 },
    });
    assertClose(correlation.rows[0], {
      ...{ n: 5725, pearson: 0.102723774056, spearman: 0.259360660119, p_value: 6.62788336643e-15 },
    });
    assertClose(describe.rows[0], {
      ...{
        count: 7146,
        distinct: 475,
        mean: 213.309823678,
        stddev: 311.375499159,
        q1: 100,
        q3: 235,
      },
    });
  }
});

Deno.test("two million values near a billion agree to nine digits @slow", async () => {
  const sql = `select i % 2 as g, (i * 997 % 10007) // 100 + i * 31 % 10009 as y,
    1e9 + (i * 997 % 10007 + i % 2 * 20) / 1e3 as x
    from (select a.n * 2000 + b.n as i from counting a, counting b where a.n < 1000) as numbered`;
  using folder = project({
    "tieout.config.ts": {
      engine: "duckdb",
      gateway: { max_seconds: 120 },
      sessions: { auto_approve: ["query", "check"] },
    },
    "data/counting.csv": `n\n${Array.from({ length: 2000 }, (_, n) => n).join("\n")}\n`,
    "sessions/s/plan.json": [
      { step: "S1", kind: "query", sql, rows: false },
      check("welch", { by: "g", value: "x", groups: [0, 1] }),
      check("correlation", { x: "x", y: "y" }),
      check("describe", { columns: ["x"] }),
    ],
  });
  const { sessions: [{ steps }] } = await run({ project: folder.dir });
  assert.deepEqual(steps.map(({ detail }) => detail), ["", "", "", ""]);
  const [welch, correlation, describe] = steps.slice(1).map(({ rows }) => rows[0]);
  assertClose({ ...welch, r: correlation.pearson, p: correlation.p_value, ...describe }, {
    ...{ difference: -0.019892512995839162, t: -4.8692387899470715, df: 1999997.9999925178 },
    ...{ p_value: 1.1203748988545475e-6, ci_low: -0.02789964394813311, count: 2e6 },
    ...{ r: 0.010036545695835399, p: 9.956156263291461e-46, stddev: 2.8887904864524483 },
  }, 1e-9);
  assertClose(correlation, { spearman: 0.01000709829491642 }, 1e-9);
  assert.deepEqual(
    [describe.distinct, describe.mean, describe.q1, describe.median, describe.q3],
    [10027, 1000000005.0130116, 1000000002.511, 1000000005.013, 1000000007.515],
  );
});

Deno.test("a source column that one bad cell made text gives no statistic", async () => {
  const checks = [
    check("welch", { ...groups, allow_null: true }),
    check("noise", { ...groups, allow_null: true }),
    check("correlation", { x: "m", y: "n", allow_null: true }),
    check("breakdown", { period: "g", from: "a", to: "b", segment: "m", value: "n" }),
    check("experiment", { by: "g", control: "a", users: "m", conversions: "n" }),
  ];
  const plan = (rows) => [{ step: "S1", kind: "query", sql: "select * from t", rows }, ...checks];
  using folder = project({
    "tieout.config.ts": { sessions: { auto_approve: ["query", "check"] } },
    "data/t.csv": "g,m,n\na,50,1\nb,60,1O\n",
    "sessions/fetched/plan.json": plan(true),
    "sessions/unfetched/plan.json": plan(false),
  });
  const { sessions } = await run({ project: folder.dir });
  assert.deepEqual(
    sessions.map(({ steps }) => steps.slice(1).map(({ status, detail }) => [status, detail])),
    ['holds "1O"', "is of type text"].map((found) =>
      checks.map(() => ["failed", `"n" of S1 must hold finite numbers, but ${found}`])
    ),
  );
});
