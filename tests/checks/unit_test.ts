import assert from "node:assert/strict";
import { run } from "../../lib/workspace/run.ts";
import { problemsOf, project } from "../support.ts";

function shop(tests, files = {}) {
  return project({
    "data/sales.csv": "id,zip,amount,email\n1,00501,1.5,real@secret.test\n",
    "models/lines.sql": "select * from sales where id > {{ var('above', 0) }}",
    "checks/unit.ts": {
      model: "lines",
      unit_tests: tests.map((test, i) => ({ name: `t${i}`, ...test })),
    },
    ...files,
  });
}

const checksOf = async ({ dir }, options) => (await run({ project: dir, ...options })).checks;
const amounts = (...list) => list.map((amount) => ({ id: 1, amount }));

Deno.test("a diff pairs near rows, and lists the others", async () => {
  using p = shop([{
    given: { sales: [{ id: 1, amount: 2 }, { id: 2, amount: 3 }, { id: 9, amount: 9 }] },
    expect: [{ id: 5, amount: 5 }, { id: 2, amount: 4 }, { id: 1, amount: 2 }],
  }]);
  const [{ status, failures, message, sample }] = await checksOf(p);
  assert.deepEqual([status, failures], ["fail", 3]);
  assert.equal(
    message,
    "Expected 3 rows and got 3: 1 with another amount, 1 missing, 1 unexpected",
  );
  assert.deepEqual(sample.map(Object.values), [
    ["missing", 5, 5],
    ["expected", 2, 4],
    ["got", 2, 3],
    ["unexpected", 9, 9],
  ]);
});

Deno.test("each row is matched once, and a tolerance covers only fractions", async () => {
  using p = shop([
    { given: { sales: amounts(1, 2) }, expect: amounts(1.5, 0.5), tolerance: 0.5 },
    { given: { sales: amounts(1, 1) }, expect: amounts(1) },
    { given: { sales: amounts(1, 2) }, expect: amounts(1, 1) },
    { given: { sales: amounts(1) }, expect: [{ id: 2 }], tolerance: 5 },
    { given: { sales: amounts(null) }, expect: amounts(0), tolerance: 5 },
    { given: { sales: amounts(1, 2) }, expect: [{ id: 1 }, { id: 1, amount: 2 }] },
    { given: { sales: [{ id: 1, zip: "00501" }] }, expect: [{ zip: 501 }] },
    { given: { sales: [] }, expect: [{}] },
  ]);
  const statuses = (await checksOf(p)).map(({ status }) => status);
  assert.deepEqual(statuses, ["pass", ...Array(7).fill("fail")]);
});

Deno.test("given text compares as the real column's does, and 400 rows fit @slow", async () => {
  const sales = Array.from({ length: 400 }, (_, id) => ({ id, zip: String(id) }));
  using p = shop([{ given: { sales }, expect: [{ id: 7 }] }], {
    "models/lines.sql": "select id from sales where zip = '7'",
  });
  assert.equal((await checksOf(p))[0].status, "pass");
});

Deno.test("a wrong column or value is an error that names it", async () => {
  using p = shop([
    { given: { sales: [{ amont: null }] }, expect: [] },
    { given: { sales: [] }, expect: [{ amont: 1 }] },
    { given: { sales: [{ id: 1.5 }] }, expect: [] },
  ]);
  const checks = await checksOf(p);
  assert.deepEqual(checks.map(({ status, message }) => `${status}: ${message}`), [
    'error: sales has no column "amont"',
    'error: "expect" names "amont", but lines gives no such column',
    "error: Given row 1 of sales has 1.5 for id, which is not a valid integer",
  ]);
  assert.deepEqual(checks.slice(0, 2).map((c) => c.hint), Array(2).fill('Did you mean "amount"?'));
});

Deno.test("a test that could read real rows, or sets nothing, is refused", async () => {
  const given = { sales: [] };
  using p = shop([
    { given: {}, expect: [] },
    { given: { sale: [] }, expect: [] },
    { given, expect: [], vars: { abov: 1 } },
    { given },
  ], {
    "models/direct.sql": "select * from main.sales",
    "checks/z.ts": ["direct", "sales"]
      .map((model) => ({ model, unit_tests: [{ name: "t", given, expect: [] }] })),
  });
  const problems = await problemsOf(run({ project: p.dir }));
  const expected = [
    /gives no rows for sales/,
    /"sale" is not an input of lines \(Did you mean "sales"/,
    /sets "abov".*Did you mean "above"/,
    /"expect" is missing/,
    /cannot give rows for main\.sales/,
    /"sales" is a source/,
  ];
  assert.equal(problems.length, expected.length);
  expected.forEach((pattern, i) => assert.match(problems[i], pattern));
});

Deno.test("a hidden column is compared but not shown", async () => {
  const sale = (email) => [{ id: 1, email }];
  using p = shop([{ given: { sales: sale("a@secret.test") }, expect: sale("b@secret.test") }], {
    "tieout.config.ts": { gateway: { allow: ["sales"], hide: ["sales.email"] } },
  });
  const [check] = await checksOf(p);
  assert.equal(check.status, "fail");
  assert.doesNotMatch(JSON.stringify(check), /secret/);
});

Deno.test("a verdict is reused only while the SQL under test stands", async () => {
  const sql = (n) => `select id + {{ ${n} if var('on', false) else 0 }} as id from sales`;
  const test = { given: { sales: [{ id: 1 }] }, vars: { on: true }, expect: [{ id: 2 }] };
  using p = shop([test], { "models/lines.sql": sql(1) });
  const outcome = async () => (await checksOf(p)).flatMap((c) => [c.status, c.reused]);
  assert.deepEqual([await outcome(), await outcome()], [["pass", false], ["pass", true]]);
  p.write({ "models/lines.sql": sql(2) });
  assert.deepEqual(await outcome(), ["fail", false]);
});

Deno.test("a failed unit test of a step query holds the draft that cites it", async () => {
  const test = { name: "t", given: { sales: [{ id: 3 }] }, vars: { low: 3 }, expect: [{ n: 1 }] };
  using p = shop([], {
    "tieout.config.ts": { vars: { low: 0 }, sessions: { auto_approve: ["query", "recommend"] } },
    "models/steps/tally.sql": "select count(*) as n from lines where id > {{ param('low') }}",
    "checks/unit.ts": [
      { model: "tally", unit_tests: [{ ...test, given: { lines: test.given.sales } }] },
      { session: "s", claims: [{ id: "C1", text: "1", kind: "value", step: "tally", expr: "n" }] },
    ],
    "sessions/s/draft.md": "There was 1 sale.",
  });
  const { sessions: [{ release }] } = await run({ project: p.dir });
  assert.deepEqual(release.reasons, ["test tally.t failed"]);
});
