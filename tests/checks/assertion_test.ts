import assert from "node:assert/strict";
import { join } from "node:path";
import manifest from "../../deno.json" with { type: "json" };
import { project, ROOT } from "../support.ts";
import { check } from "./support.ts";

const CSV = "n\n1\n-2\n";

const checksFile = (...tests) =>
  `export default { model: "t", tests: [${
    tests.map((test, i) => `{ name: "a${i}", sql: "select n from t", ${test} }`).join(", ")
  }] };`;

/** Imported as a package is, so that its code cannot be followed. */
const LIBRARY = `data:text/javascript,${
  encodeURIComponent(`export function expect(actual) {
    const toBe = (wanted) => { if (actual !== wanted) throw new Error("differs"); };
    return new class Expectation {
      toBe = toBe;
      to = this;
      be = this;
      equal(wanted) { toBe(wanted); return this; }
      get true() { return this.equal(true); }
    }();
  }`)
}`;

const PRELUDE = `import assert from "node:assert/strict";
  import { isDeepStrictEqual } from "node:util";
  import { expect, expect as renamed } from "${LIBRARY}";
  import * as library from "${LIBRARY}";
  import { importedFind, importedHasTwo } from "./_helpers.ts";
  const pause = () => new Promise((go) => setTimeout(go, 1));
  const isPositive = (row) => row.n > 0;
  function requirePositive(row) { if (row.n <= 0) throw new Error("not positive"); }
  function forgetful(rows: unknown[]) { rows.length === 2; }
  async function later(rows) { await pause(); assert.equal(rows.length, 2); }
  const walk = (rows) => rows.length ? (requirePositive(rows[0]), walk(rows.slice(1))) : undefined;
  const hasLength = (length) => (rows) => assert.equal(rows.length, length);
`;

const HELPERS =
  `export const importedFind = (rows: { n: number }[]) => rows.find((r) => r.n === 99)!;
  export function importedHasTwo(rows) { if (rows.length !== 2) throw new Error("not two"); }`;

/** Each assertion's result on a table `t` of these numbers, by its code. */
async function resultsOf(assertions, numbers) {
  const results = await check(
    `n\n${numbers.join("\n")}\n`,
    PRELUDE + checksFile(...assertions.map((code) => `assert: ${code}`)),
    { "checks/_helpers.ts": HELPERS },
  );
  assert.equal(results.length, assertions.length);
  return assertions.map((code, i) => ({ code, ...results[i] }));
}

const codesWithout = (status, results) =>
  results.filter((one) => one.status !== status).map(({ code, message }) => [code, message]);

/** Each holds for the numbers 1 and 2, and not for -1, 2 and 3. */
const SOUND = [
  "(rows) => rows.length === 2",
  "(rows) => rows.every(isPositive)",
  "(rows) => assert.deepEqual(rows, [{ n: 1 }, { n: 2 }])",
  "(rows) => assert.match(String(rows[0].n), /^1/)",
  "(rows) => void assert(rows.length === 2)",
  "(rows) => rows.length > 0 && assert.equal(rows[0].n, 1)",
  "(rows) => rows.forEach((r) => assert.ok(r.n > 0))",
  "(rows) => rows.forEach(requirePositive)",
  "(rows) => rows.map((r) => assert.ok(r.n > 0))",
  "(rows) => rows.filter((r) => r.n < 0).forEach((r) => assert.fail(`${r.n}`))",
  "(rows) => expect(rows.length).toBe(2)",
  "(rows) => library.expect(rows.length).toBe(2)",
  "(rows) => { rows.every((r) => renamed(r.n > 0).to.be.true); }",
  "(rows) => expect(rows.length).to.equal(2)",
  "(rows) => expect(rows.length === 2).to.be.true",
  "(rows) => { expect(rows.length === 2).to.be.true; }",
  "(rows) => { const two = expect(rows.length === 2); two.to.be.true; }",
  "(rows) => { for (const r of rows) requirePositive(r); }",
  "(rows) => { if (rows.length !== 2) return false; }",
  "(rows) => { if (rows.length === 2) return; return rows.every(isPositive); }",
  "(rows) => { if (rows.length === 2) return true; throw new Error('no'); }",
  "(rows) => { if (rows.length === 0) return true; assert.equal(rows.length, 2); }",
  "(rows) => { rows.length === 2 || assert.fail('no'); }",
  "(rows) => { let sum = 0; rows.forEach((r) => sum += r.n); return sum === 3; }",
  "(rows) => { const seen = new Set(); rows.forEach((r) => seen.add(r.n)); return seen.size === 2; }",
  "(rows) => { rows.sort((a, b) => a.n - b.n); assert.equal(rows[0].n, 1); }",
  "(rows) => { try { assert.equal(rows.length, 2); } catch { return false; } }",
  "(rows) => { rows.forEach((r) => JSON.parse(`1${r.n}`)); }",
  "function (rows) { const own = (r) => assert.ok(r.n > 0); rows.forEach(own); }",
  "(rows) => importedHasTwo(rows)",
  "(rows) => walk(rows)",
  "importedHasTwo",
  "importedHasTwo.bind(null)",
  "hasLength(2)",
  "later",
  "(rows) => later(rows)",
  "async (rows) => { await later(rows); }",
  "(rows) => pause().then(() => assert.equal(rows.length, 2))",
  "(rows) => Promise.all(rows.map(async (r) => { await pause(); assert.ok(r.n > 0); }))",
  "(rows) => new Promise((yes, no) => rows.length === 2 ? yes() : no(new Error('no')))",
  "(rows) => { queueMicrotask(() => assert.equal(rows.length, 2)); }",
];

Deno.test("an assertion that checks its rows passes on good ones, and fails on bad ones", async () => {
  assert.deepEqual(codesWithout("pass", await resultsOf(SOUND, [1, 2])), []);
  assert.deepEqual(codesWithout("fail", await resultsOf(SOUND, [-1, 2, 3])), []);
});

/** By a part of the message that each must get. */
const UNSOUND = {
  "undefined or an empty list": [
    "(rows) => rows.find((r) => r.n === 99)",
    "async (rows) => await rows.find((r) => r.n === 99)",
    "(rows) => rows.filter((r) => r.n === 99)",
    "(rows) => rows[9]",
    "(rows) => rows[0].misspelt",
    "(rows) => rows[9]?.n.toFixed().startsWith('1')",
    "(rows) => rows[9] && rows[9].n > 0",
    "(rows) => rows.map((r) => r.misspelt)",
    "(rows) => new Map(rows.map((r) => [r.n, true])).get(99)",
    "(rows) => pause().then(() => rows.at(9))",
    "(rows) => { assert.ok(rows); const found = rows.find((r) => r.n === 99); return found; }",
    "(rows) => importedFind(rows)",
  ],
  "no way to fail": [
    "() => {}",
    "async function () {}",
    "() => undefined",
    "(rows) => { const isFine = rows.length === 9; }",
    "(rows) => { console.log('rows: %d', rows.length); }",
    "(rows) => { if (rows.length === 9) return true; }",
    "(rows) => { if (rows.length === 9) return rows[0].n > 0; }",
    "(rows) => rows.forEach((r) => { if (r.n < 0) return false; })",
    "(rows) => { const never = () => assert.fail(); }",
    "(rows) => { try { assert.equal(rows.length, 9); } catch {} }",
    "(rows) => Promise.all(rows.map(async () => {}))",
  ],
  "drops it": [
    "(rows) => { rows.length === 9; }",
    "(rows) => { rows.every(isPositive); }",
    "(rows) => { assert.ok(rows); rows.every((r) => r.n > 0); }",
    "(rows) => rows.forEach((r) => r.n > 0)",
    "(rows) => rows.forEach(isPositive)",
    "(rows) => { rows.forEach((r) => { if (r.n < 0) return false; }); return true; }",
    "(rows) => !rows.some((r) => { r.n < 0; })",
    "(rows) => { if (rows.length !== 9) new Error('not thrown'); }",
    "(rows) => { isDeepStrictEqual(rows, []); }",
    "(rows) => { isPositive(rows[1]); }",
    "(rows) => { isDeepStrictEqual(structuredClone(rows), []); }",
    "(rows) => { rows.every((r) => assert.ok(r.n > 0)); }",
    "(rows) => { assert.fail; }",
    "forgetful",
    "(rows) => forgetful(rows)",
  ],
  "matcher": [
    "(rows) => expect(rows.length === 9)",
    "(rows) => { expect(rows.length === 9); }",
    "(rows) => { expect(rows.length).toBe; }",
    "(rows) => { renamed(rows.length).toBe; }",
    "(rows) => { renamed(rows.length === 9); }",
    "(rows) => { library.expect(rows.length === 9); }",
    "(rows) => { expect(rows.length).to.equal; }",
  ],
  "without calling it": ["(rows) => expect(rows.length).toBe", "(rows) => hasLength(9)"],
  "does not wait": [
    "(rows) => { later(rows); }",
    "(rows) => rows.forEach(async (r) => { await new Promise(() => {}); assert.ok(r.n > 0); })",
    "(rows) => { new Promise(() => {}).then(() => assert.fail()); }",
  ],
  "only prints": ["(rows) => console.assert(rows.length === 2)"],
  "returned data": [
    "(rows) => rows.filter(({ n }) => n < 0)",
    "(rows) => rows.find(({ n }) => n < 0)",
    "(rows) => rows.map(({ n }) => n > 0)",
    "(rows) => rows.length - 2",
    "(rows) => null",
    "(rows) => new Set(rows)",
    "(rows) => new Error('returned')",
    "function* (rows) { assert.fail(); }",
  ],
};

Deno.test("an assertion that plainly checked nothing is an error", async () => {
  const wanted = Object.entries(UNSOUND).flatMap(([why, codes]) => codes.map(() => why));
  const results = await resultsOf(Object.values(UNSOUND).flat(), [1, -2]);
  assert.deepEqual(codesWithout("error", results), []);
  const unexplained = results.filter(({ message }, i) => !message.includes(wanted[i]));
  assert.deepEqual(unexplained.map(({ code, message }) => [code, message]), []);
});

Deno.test("max_seconds stops an assertion however it hangs, and the run goes on @slow", async () => {
  const endless = [
    "() => new Promise(() => {})",
    "() => { while (true) {} }",
    "async () => { while (true) await null; }",
    "async () => { await new Promise((go) => setTimeout(go, 1)); while (true) {} }",
    "() => /(a+)+b/.test('a'.repeat(99))",
  ];
  const tests = endless.map((code) => `max_seconds: 0.1, assert: ${code}`);
  using folder = project({
    "data/t.csv": CSV,
    "checks/t.ts": checksFile(...tests, "assert: (rows) => rows.length === 2"),
  });
  // With the permissions of `deno task check`.
  const flags = ["--allow-read", "--allow-write", "--allow-env", "--allow-run", "--allow-ffi"];
  const { stdout, code } = await new Deno.Command(Deno.execPath(), {
    args: ["run", ...flags, join(ROOT, "main.ts"), "check", "--format", "json"],
    cwd: folder.dir,
  }).output();
  const { checks } = JSON.parse(new TextDecoder().decode(stdout));
  assert.deepEqual(checks.map(({ status, message }) => [status, message]), [
    ...endless.map(() => ["error", "The assertion had not finished after 0.1 s"]),
    ["pass", ""],
  ]);
  assert.equal(code, 1);
});

Deno.test("assertions share state, and what they print is not taken for a verdict", async () => {
  const print = `Deno.stdout.writeSync(new TextEncoder().encode('{"kind":"ready"}'))`;
  const results = await check(
    CSV,
    "let total = 0;" + checksFile(
      `assert(rows) { ${print}; rows.forEach(({ n }) => total += n); return total === -1; }`,
      "assert: () => total === -1",
    ),
  );
  assert.deepEqual(results.map(({ status }) => status), ["pass", "pass"]);
});

Deno.test("an assertion runs with its helpers as they are now @slow", async () => {
  using folder = project({
    "data/t.csv": CSV,
    "checks/t.ts": 'import { wanted } from "./_wanted.ts";' +
      checksFile("assert: (rows) => rows.length === wanted"),
  });
  const statuses = [];
  for (const wanted of [2, 3]) {
    folder.write({ "checks/_wanted.ts": `export const wanted = ${wanted};` });
    const { stdout } = await folder.tieoutProcess("check", "--format", "json");
    statuses.push(JSON.parse(stdout).checks[0].status);
  }
  assert.deepEqual(statuses, ["pass", "fail"]);
});

Deno.test("an assertion can import through the project's own deno.json @slow", async () => {
  using folder = project({
    "data/t.csv": CSV,
    "deno.json": JSON.stringify({
      imports: { ...manifest.imports, tieout: join(ROOT, "lib/mod.ts"), mine: "./checks/_mine.ts" },
    }),
    "checks/_mine.ts": "export const wanted = 2;",
    "checks/t.ts": 'import { wanted } from "mine";' +
      checksFile("assert: (rows) => rows.length === wanted"),
    "script.ts": `import { run } from "tieout";
      console.log((await run()).checks[0].status);`,
  });
  Deno.copyFileSync(join(ROOT, "deno.lock"), folder.path("deno.lock"));
  const { stdout } = await new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "script.ts"],
    cwd: folder.dir,
  }).output();
  assert.equal(new TextDecoder().decode(stdout), "pass\n");
});

Deno.test("a checks file that gives other tests on its second load is an error", async () => {
  const [{ status, message }] = await check(
    CSV,
    checksFile(`assert: Deno.pid === ${Deno.pid} ? () => false : () => true`),
  );
  assert.equal(status, "error");
  assert.match(message, /gave other tests than the first time$/);
});

Deno.test("an assertion is not handed rows that have lost a column", async () => {
  const [{ status, message }] = await check(
    CSV,
    'export default { model: "t", tests: [{ name: "a", sql: "select n, 1 n from t", assert() {} }] };',
  );
  assert.equal(status, "error");
  assert.match(message, /^Two columns are named "n"/);
});

Deno.test("a project's code that exits with 0 does not pass the run", async () => {
  const results = await check(CSV, checksFile("assert: () => Deno.exit(0)", "assert: () => true"));
  assert.deepEqual(results.map(({ status, message }) => [status, message]), [
    ["error", "The assertion ended its process before it gave a verdict"],
    ["pass", ""],
  ]);
  using folder = project({ "data/t.csv": CSV, "checks/t.ts": "process.exit(0);" });
  const result = await folder.tieoutProcess("check");
  assert.equal(result.code, 2);
  assert.match(result.stderr, /ended the process before the run was over/);
});
