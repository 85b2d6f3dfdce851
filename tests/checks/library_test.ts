import assert from "node:assert/strict";
import { TESTS } from "../../lib/checks/registry.ts";
import { run } from "../../lib/workspace/run.ts";
import { seededRandom } from "../../lib/stats/random.ts";
import { strongestShift } from "../../lib/stats/share_shift.ts";
import { project } from "../support.ts";
import { check, problemsOf, variants } from "./support.ts";

const LIMITS = { minChange: 0.05, alpha: 0.001 };

Deno.test("every test in lib/checks/tests is in the registry, under its own name", async () => {
  const folder = new URL("../../lib/checks/tests/", import.meta.url);
  const defined = {};
  for (const { name: file } of Deno.readDirSync(folder)) {
    for (const [name, test] of Object.entries(await import(new URL(file, folder).href))) {
      if (test.schema) defined[name.replace(/[A-Z]/g, "_$&").toLowerCase()] = test;
    }
  }
  const { sql_test: sql, ...named } = defined;
  assert.ok(sql);
  assert.deepEqual(Object.keys(named).sort(), Object.keys(TESTS).sort());
  assert.deepEqual(Object.keys(named).filter((name) => named[name] !== TESTS[name]), []);
});

Deno.test("stable_shares finds the example's false starts unasked, and nothing else", async () => {
  const csv = Deno.readTextFileSync(new URL("../../data/rentals_raw.csv", import.meta.url));
  const short = { of: "out_of_range", min_value: 2, date: "start_date", period: "day" };
  const results = await check(csv, {
    columns: {
      duration_min: variants("stable_shares", [short, { ...short, known_shifts: ["2026-08-16"] }]),
      rider_type: [{ stable_shares: { of: "categories", date: "start_date" } }],
      start_hour: [{ stable_shares: { of: "out_of_range", max_value: 17, date: "start_date" } }],
    },
  });
  assert.deepEqual(results.map(({ status }) => status), ["fail", "pass", "pass", "pass"]);
  assert.match(results[0].message, /from 0\.0% to .*, starting with 2026-08-16$/);
});

Deno.test("a steady share raises no more false alarms than allowed", () => {
  const random = seededRandom(1);
  const draw = (rows, share) => Array.from({ length: rows }).filter(() => random() < share).length;
  const alarms = Array.from({ length: 1000 }).filter((_, i) => {
    const share = [0.01, 0.1, 0.5][i % 3];
    const series = Array.from({ length: 60 }, () => ({ rows: 20, hits: draw(20, share) }));
    return strongestShift(series, LIMITS);
  });
  assert.ok(alarms.length <= 1, `${alarms.length} false alarms`);
});

Deno.test("one odd period in a long history is a shift", () => {
  const series = Array.from({ length: 301 }, (_, i) => ({ rows: 100, hits: i === 150 ? 60 : 10 }));
  const { evidence: _, ...shift } = strongestShift(series, LIMITS);
  assert.deepEqual(shift, { at: 150, lasts: false, usual: 0.1, found: 0.6 });
});

Deno.test("the sample of a test with known offenders holds only the new ones", async () => {
  const [result] = await check("id,n\n1,-1\n2,-2\n3,3\n", {
    columns: { n: [{ accepted_range: { min_value: 0, known: { id: [1] } } }] },
  });
  assert.deepEqual(result.sample, [{ n: -2, id: 2 }]);
});

Deno.test("arguments under which a test would mislead are refused", async () => {
  const day = { count: 1, period: "day" };
  for (
    const [test, message] of [
      [{ matches_regex: { pattern: "a)|(?:.*" } }, /Invalid regular expression/],
      [{ matches_regex: { pattern: "\\bx" } }, /holds \\b/],
      [{ string_length: { min: 0 } }, /no bound/],
      [{ freshness: {} }, /no limit/],
      [{ freshness: { error_after: day, error_if: ">5" } }, /passes or fails whole/],
      [{ freshness: { error_after: day, known: { a: [1] } } }, /no offending rows/],
      [{ no_missing_dates: { error_if: ">5%" } }, /cannot be a share/],
      [{ stable_shares: { of: "out_of_range", date: "a" } }, /no bound/],
      [{ unique: { known: { a: [1], b: ["x"] } } }, /same columns in every key/],
      [{ unique: { known: [{}] } }, /same columns in every key/],
    ]
  ) assert.match((await problemsOf({ columns: { b: [test] } }))[0].message, message);
});

const configWith = (test, name = "small") => `export default { tests: { ${name}: ${test} } };`;

Deno.test("a team's test is reused until the SQL that it writes changes", async () => {
  const below = (limit) => configWith(`{ holds: ({ column }) => column + " < ${limit}" }`);
  using folder = project({
    "data/t.csv": "n\n5\n",
    "checks/t.ts": { model: "t", columns: { n: ["small"] } },
  });
  const outcomes = [];
  for (const limit of [9, 9, 3]) {
    Deno.writeTextFileSync(`${folder.dir}/tieout.config.ts`, below(limit));
    const [{ id, status, reused }] = (await run({ project: folder.dir })).checks;
    outcomes.push([id, status, reused]);
  }
  assert.deepEqual(outcomes, [
    ["t.n.small", "pass", false],
    ["t.n.small", "pass", true],
    ["t.n.small", "fail", false],
  ]);
});

Deno.test("a team's test that is wrongly defined or used stops the run", async () => {
  const good = '{ args: { most: "number" }, holds: ({ column, most }) => column + "<" + most }';
  for (
    const [config, use, expected] of [
      [configWith(good), "small", /"most" is missing/],
      [configWith(good), "smal", /Did you mean "small"/],
      [configWith(good), { small: { most: "1" } }, /"most" cannot be "1"/],
      [configWith("{ holds: ({ colum }) => colum }"), "small", /it asks for "colum"/],
      [configWith("{ holds() {} }"), "small", /returned no SQL/],
      [configWith("{}"), "unique", /either "holds" or "offenders"/],
      [configWith('{ holds: () => "1 = 1" }', "unique"), "unique", /name of a built-in test/],
    ]
  ) {
    await assert.rejects(
      check("n\n5\n", { columns: { n: [use] } }, { "tieout.config.ts": config }),
      ({ problems: [{ message, hint }] }) => (assert.match(`${message} ${hint}`, expected), true),
    );
  }
});
