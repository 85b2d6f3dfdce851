import assert from "node:assert/strict";
import { check, problemsOf, tallies, variants } from "./support.ts";

const HUNDRED = `n\n${Array.from({ length: 100 }, (_, i) => i + 1).join("\n")}\n`;

Deno.test("thresholds are exact, error_if is tried first, and failures ignores them", async () => {
  const cases = [
    [{}, "fail"],
    [{ error_if: ">7" }, "warn"],
    [{ error_if: ">=7" }, "fail"],
    [{ error_if: ">7%" }, "warn"],
    [{ error_if: ">= 7 %" }, "fail"],
    [{ error_if: ">6.9%" }, "fail"],
    [{ error_if: ">10", warn_if: ">7" }, "pass"],
    [{ warn_if: ">50" }, "fail"],
    [{ severity: "warn", error_if: ">1" }, "warn"],
    [{ severity: "warn", warn_if: ">7" }, "pass"],
  ];
  const options = cases.map(([option]) => ({ min_value: 8, ...option }));
  const results = await check(HUNDRED, { columns: { n: variants("accepted_range", options) } });
  assert.deepEqual(tallies(results), cases.map(([, status]) => [status, 7, 100]));
  assert.equal(results[1].message, "n is not >= 8 in 7 of 100 rows; short of error_if >7");
  assert.equal(results[0].sample.length, 5);
});

Deno.test("a percentage is of the rows that meet where", async () => {
  const results = await check(HUNDRED, {
    columns: {
      n: [{ accepted_range: { min_value: 2, where: "n <= 4 -- few", error_if: ">20%" } }],
    },
  });
  assert.deepEqual(tallies(results), [["fail", 1, 4]]);
});

Deno.test("every test fails on a header-only source, unless that is allowed", async () => {
  for (const [allow_empty, status] of [[false, "fail"], [true, "pass"]]) {
    const results = await check("n\n", {
      columns: {
        n: [
          { unique: { allow_empty } },
          { not_null: { allow_empty, error_if: ">5" } },
          { accepted_values: { values: [1], allow_empty } },
          { accepted_range: { min_value: 1, allow_empty } },
          { relationships: { to: "t", field: "n", allow_empty } },
        ],
      },
      tests: [
        { expression_is_true: { expression: "n > 1", allow_empty } },
        { row_count: { max: 5, allow_empty } },
        { sql: "select * from t", allow_empty },
      ],
    });
    assert.deepEqual(tallies(results), Array(8).fill([status, 0, 0]));
  }
});

Deno.test("a where that matches nothing, or a key that is always NULL, examines no rows", async () => {
  const results = await check("n,k\n1,\n", {
    columns: { n: [{ not_null: { where: "n > 5", severity: "warn" } }], k: ["unique"] },
  });
  assert.deepEqual(results.map(({ status, message }) => [status, message]), [
    ["warn", 'No rows were examined: no row of t meets its "where"'],
    ["fail", "No rows were examined: every value is NULL; skipped 1 NULL"],
  ]);
});

Deno.test("a numeric rule on a text column is an error", async () => {
  const results = await check("zip,n\n00501,501\n", {
    columns: {
      zip: [
        ...variants("accepted_range", [{ min_value: 2 }, { min_value: "2" }, { min_value: "n" }]),
        { accepted_values: { values: [501] } },
        { relationships: { to: "t", field: "n" } },
        { not_null: { where: "zip < 9" } },
      ],
    },
    tests: variants("expression_is_true", [
      { expression: "zip between 0 and 9" },
      { expression: "9 > zip" },
      { expression: "length(zip) = 5 and 5 = length(zip) and zip <> 'zip > 1'" },
    ]),
  });
  assert.deepEqual(results.map(({ status }) => status), [...Array(8).fill("error"), "pass"]);
  assert.equal(results[0].message, "Cannot compare the text column zip with 2");
});

Deno.test("an unknown column or table is an error that suggests the name", async () => {
  const results = await check("zone\nnorth\n", {
    columns: {
      zoen: [{ not_null: { severity: "warn" } }],
      zone: [{ relationships: { to: "stations", field: "zoen" } }],
    },
    tests: [{ expression_is_true: { expression: "zoen <> ''" } }, {
      sql: "select 1 from statoins",
    }],
  }, { "data/stations.csv": "zone\nnorth\n" });
  assert.deepEqual(
    results.map(({ status, hint }) => [status, hint.match(/zone|stations/)?.[0]]),
    [["error", "zone"], ["error", "zone"], ["error", "zone"], ["error", "stations"]],
  );
});

Deno.test("among thousands of rules, broken ones err and the rest still report @slow", async () => {
  const broken = new Map([[3, "nope > 0"], [1500, "count(*) > 0"], [2099, "n >"]]);
  const options = Array.from({ length: 2100 }, (_, i) => ({
    expression: broken.get(i) ?? `n <> ${i}`,
  }));
  const results = await check("n\n1\n700\n", { tests: variants("expression_is_true", options) });
  assert.equal(results.length, 2100);
  assert.deepEqual(
    results.flatMap(({ status }, i) => status === "pass" ? [] : [[i, status]]),
    [[1, "fail"], [3, "error"], [700, "fail"], [1500, "error"], [2099, "error"]],
  );
});

Deno.test("a check is skipped when any table that it reads was not built", async () => {
  const results = await check("n\n1\n", {
    columns: { n: ["not_null", { relationships: { to: "bad", field: "n" } }] },
    tests: [
      { sql: "select * from bad" },
      { expression_is_true: { expression: "n in (select n from {{ ref('bad') }})" } },
    ],
  }, { "models/bad.sql": "select nope as n from t" });
  assert.deepEqual(results.map(({ status, message }) => [status, message]), [
    ["pass", ""],
    ...Array(3).fill(["skip", "bad was not built"]),
  ]);
});

Deno.test("a query that fails on a later row is an error, not a shorter result", async () => {
  const results = await check(
    "path\n$\nbad\n$\n",
    `const sql = "select json_extract('{}', path) as x from t";
    export default { model: "t", tests: [
      { expression_is_true: { expression: "json_extract('{}', path) is not null" } },
      { name: "rows", sql: sql + " where x is null" },
      { name: "assertion", sql, assert() {} },
    ] };`,
  );
  assert.deepEqual(results.map(({ status }) => status), ["error", "error", "error"]);
});

Deno.test("a sql test cannot write", async () => {
  const results = await check(
    "n\n1\n",
    `export default { model: "t", tests: [
      { name: "a", sql: "delete from t returning n" },
      { name: "b", sql: "with k as (select 1) delete from t", assert() {} },
      { name: "c", sql: "select n from t", assert: (rows) => rows.length === 1 },
    ] };`,
  );
  assert.deepEqual(results.map(({ status }) => status), ["error", "error", "pass"]);
});

Deno.test("no result shows a hidden value", async () => {
  const results = await check(
    "id,email\n1,SECRET@x\n2,SECRET@x\n",
    `const tell = (rows) => { throw new Error(JSON.stringify(rows)); };
    export default [{ model: "t",
      columns: {
        email: ["unique", { accepted_values: { values: ["secret@x"] } }],
        id: [{ accepted_range: { max_value: 1 } }],
      },
      tests: [
        { expression_is_true: { expression: "email <> 'SECRET@x'" } },
        { name: "star", sql: "select 0 as id, '' as x where 0 union all select * from t" },
        { name: "renamed", sql: "select upper(email) as zone from t" },
        { name: "thrown", sql: "select email as e from t", assert: tell },
        { name: "engine", sql: "select 1 from t where json_extract('{}', email)" },
        { expression_is_true: { name: "scan", expression: "json_extract('{}', email)" } },
        { name: "harmless", sql: "select id from t", assert: tell },
        { name: "typo", sql: "select emial from t" },
      ],
    }, { model: "copy", columns: { contact: ["unique"] } }];`,
    {
      "models/copy.sql": "select id, email as contact from t",
      "tieout.config.ts": { gateway: { allow: ["t"], hide: ["t.email"] } },
    },
  );
  assert.doesNotMatch(JSON.stringify(results), /secret/i);
  const ids = [{ id: 1 }, { id: 2 }];
  assert.deepEqual(results.slice(0, -1).map(({ status, sample }) => [status, sample]), [
    ["fail", ids],
    ["fail", ids],
    ["fail", [{ id: 2 }]],
    ["fail", ids],
    ...Array(3).fill(["fail", undefined]),
    ...Array(2).fill(["error", undefined]),
    ["fail", ids],
    ["error", undefined],
  ]);
  assert.match(results[5].message, /left out, as they could show a hidden value/);
  assert.match(results[10].message, /emial/);
  assert.equal(results[11].failures, 2);
});

Deno.test("a hidden column named in single quotes has no sample", async () => {
  const results = await check("id,email\n1,SECRET@x\n", {
    tests: [{ sql: "select t.'Email' as e from t" }],
  }, { "tieout.config.ts": { gateway: { allow: ["t"], hide: ["t.email"] } } });
  assert.deepEqual(results.map(({ status, sample }) => [status, sample]), [["fail", undefined]]);
  assert.doesNotMatch(JSON.stringify(results), /SECRET/);
});

Deno.test("a date is not compared with a number", async () => {
  const results = await check("day\n2026-01-05\n", {
    columns: {
      day: [
        ...variants("accepted_range", [{ min_value: "01/01/2027" }, { min_value: "2027-1-1" }]),
        ...variants("expression_is_true", [{ expression: ">= 2027" }, {
          expression: "julianday(day) - julianday(day) < 1",
        }]),
      ],
    },
  });
  assert.deepEqual(results.map(({ status }) => status), ["error", "error", "error", "pass"]);
});

Deno.test("a date without its quotes is refused", async () => {
  const problems = await problemsOf({ tests: [{ sql: "select * from t where b < 2027-01-01" }] });
  assert.deepEqual(problems.map(({ message, hint }) => [message, hint]), [
    ['"sql" holds 2027-01-01, which SQL reads as a subtraction', "Write '2027-01-01'."],
  ]);
});
