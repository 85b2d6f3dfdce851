import assert from "node:assert/strict";
import { check, tallies, variants } from "./support.ts";

Deno.test("unique counts every row that shares a value, and says how many NULLs it skipped", async () => {
  const [{ sql, place, ...result }, strict] = await check("n,id\n1,7\n2,8\n3,7\n4,\n5,\n6,7\n", {
    columns: { id: ["unique", { unique: { name: "strict", allow_null: false } }] },
  });
  assert.deepEqual(result, {
    id: "t.id.unique",
    table: "t",
    status: "fail",
    severity: "error",
    examined: 4,
    failures: 3,
    reused: false,
    message: "id is repeated in 3 of 4 rows; skipped 2 NULLs",
    sample: [{ id: 7, n: 1 }, { id: 7, n: 3 }, { id: 7, n: 6 }],
  });
  assert.match(sql, /having count/);
  assert.deepEqual([place.file, place.line], ["checks/t.ts", 5]);
  assert.deepEqual(tallies([strict]), [["fail", 5, 6]]);
});

Deno.test("a NULL offends each rule about values unless it is allowed", async () => {
  const both = (test, args) => variants(test, [args, { ...args, allow_null: true }]);
  const results = await check("status,lo,hi\nopen,4,9\n,4,\n", {
    columns: {
      status: both("accepted_values", { values: ["open", "shut"] }),
      hi: [...both("accepted_range", { min_value: 0 }), ...both("not_null", {})],
    },
    tests: both("expression_is_true", { expression: "hi > lo" }),
  });
  const [fails, passes] = [["fail", 1, 2], ["pass", 0, 2]];
  assert.deepEqual(tallies(results), [fails, passes, fails, passes, fails, fails, fails, passes]);
  assert.equal(results[0].message, 'status is not one of "open", "shut" in 1 of 2 rows');
  assert.match(results[0].hint, /NULL is the cause in 1 row: set allow_null/);
});

Deno.test("row_count counts the rows that are missing or too many", async () => {
  const results = await check("n\n1\n2\n3\n", {
    tests: variants("row_count", [{ min: 3, max: 3 }, { min: 5 }, { max: 1, where: "n > 1" }]),
  });
  assert.deepEqual(results.map(({ status, failures, message }) => [status, failures, message]), [
    ["pass", 0, ""],
    ["fail", 2, "Found 3 rows, expected at least 5"],
    ["fail", 1, "Found 2 rows, expected at most 1"],
  ]);
});

Deno.test("an assertion gets ordered rows as objects, and fails by throwing, rejecting or false", async () => {
  const results = await check(
    "n\n1\n2\n",
    `import assert from "node:assert/strict";
    const sql = "select n from t order by n desc";
    export default { model: "t", tests: [
      { name: "a", sql, assert: (rows) => assert.deepEqual(rows, [{ n: 2 }, { n: 1 }]) },
      { name: "b", sql, assert: (rows) => assert.equal(rows.length, 3, "not three") },
      { name: "c", sql, assert: async () => { await null; throw "late"; } },
      { name: "d", sql, assert: (rows) => rows.length === 3 },
      { name: "e", assert: () => {}, sql:
        "with recursive r(i) as (select 0 union all select i + 1 from r where i < 100000) select i from r" },
    ] };`,
  );
  assert.deepEqual(results.map(({ status, message }) => [status, message.split("\n")[0]]), [
    ["pass", ""],
    ["fail", "The assertion failed: not three"],
    ["fail", "The assertion failed: late"],
    ["fail", "The assertion failed: it returned false"],
    ["error", "The query returned 100,001 rows, and an assertion takes at most 100,000"],
  ]);
});

Deno.test("a hint names padding, letter case or float noise, and only when it is the cause", async () => {
  const open = [{ accepted_values: { values: ["open"] } }];
  const results = await check("pad,caps,other,x\nopen ,Open,shut,0.1\n", [], {
    "data/p.csv": "k\nopen\n",
    "models/m.sql": "select *, x + 2e-1 as total from t",
    "checks/t.ts": {
      model: "m",
      columns: {
        pad: open,
        caps: [...open, { relationships: { to: "p", field: "k" } }],
        other: open,
        total: [{ accepted_range: { max_value: 0.3 } }],
      },
      tests: variants("expression_is_true", [{ expression: "total = 0.3" }, {
        expression: "pad = 'open'",
      }]),
    },
  });
  assert.deepEqual(results.map(({ hint }) => hint?.match(/padding|letter case|float noise/)[0]), [
    "padding",
    "letter case",
    "letter case",
    undefined,
    "float noise",
    "float noise",
    "padding",
  ]);
});
