import assert from "node:assert/strict";
import { cpSync, readdirSync, rmSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import * as fc from "fast-check";
import { isRepeatable } from "../../lib/build/keys.ts";
import { DECIDING_FOLDERS, hashCode } from "../../lib/build/cache_file.ts";
import { run } from "../../lib/workspace/run.ts";
import { forEachEngine } from "../engines/engines.ts";
import { project, ROOT } from "../support.ts";

async function reusedIn(folder, options) {
  const { tables, checks } = await run({ project: folder.dir, ...options });
  return [...tables, ...checks].filter(({ reused }) => reused).map(({ id, name }) => id ?? name);
}

const FILES = {
  "data/t.csv": "n,email\n1,a@secret.test\n1,b@secret.test\n",
  "checks/t.ts": { model: "t", columns: { n: ["unique", "not_null"] } },
};
const ALL = ["t", "t.n.unique", "t.n.not_null"];

forEachEngine("unchanged work is reused until a full refresh", async ({ config }) => {
  using folder = project({ ...FILES, "tieout.config.ts": config });
  assert.deepEqual(await reusedIn(folder), []);
  folder.write(FILES);
  assert.deepEqual(await reusedIn(folder), ALL);
  assert.deepEqual(await reusedIn(folder, { fullRefresh: true }), []);
  assert.deepEqual(await reusedIn(folder), ALL);
});

Deno.test("the report says what was reused, and a reused failure still fails", async () => {
  using folder = project(FILES);
  await folder.tieout("check");
  const { code, stdout } = await folder.tieout("check");
  assert.equal(code, 1);
  assert.match(stdout, /FAIL +t\.n\.unique .*, reused\n +pass +t\.n\.not_null +2 rows, reused/);
  assert.doesNotMatch((await folder.tieout("check", "--full-refresh")).stdout, /reused/);
});

Deno.test("an assertion, an error, the clock and whatever is built on it always run again", async () => {
  using folder = project({
    "data/t.csv": "day\n2020-01-01\n",
    "models/clock.sql": "select current_date as day",
    "models/later.sql": "select * from clock",
    "models/catalog.sql": "select count(*) as n from sqlite_master",
    "checks/t.ts": `export default [{ model: "later", columns: { day: ["not_null"] } }, {
      model: "t",
      columns: { gone: ["unique"], day: [{ not_null: { where: "day < current_date" } }] },
      tests: [
        { name: "steady", sql: "select * from t where day is null" },
        { name: "asserted", sql: "select * from t", assert: () => true },
        { name: "timed", sql: "select * from t where day > date('now')" },
        { name: "joined", sql: "select * from t join later using (day)" },
        { name: "by a string", sql: "select * from 'later' where day is null" },
      ],
    }];`,
  });
  await reusedIn(folder);
  assert.deepEqual(await reusedIn(folder), ["t", "t.steady"]);
});

Deno.test("SQL that reads anything but its own tables is not repeatable", () => {
  const outside = ["public.t", "other", "read_csv('a.csv')", "'a.csv'", "t, app.latest()"];
  const inside = [
    "t",
    "T join t u using (n)",
    "(with k as (select 1) select * from k)",
    "range(3)",
  ];
  const repeatable = (from) => isRepeatable(`select * from ${from}`, ["t"]);
  assert.deepEqual([...outside, ...inside].filter(repeatable), inside);
});

Deno.test("hiding a column takes its values out of the results and the cache", async () => {
  using folder = project(FILES);
  assert.match(JSON.stringify(await run({ project: folder.dir })), /secret/);
  folder.write({ "tieout.config.ts": { gateway: { allow: ["t"], hide: ["t.email"] } } });
  assert.doesNotMatch(JSON.stringify(await run({ project: folder.dir })), /secret/);
  assert.doesNotMatch(folder.read(".tieout/checks.cache"), /secret/);
});

Deno.test("a damaged cache is not believed, and is made again", async () => {
  using folder = project(FILES);
  await reusedIn(folder);
  const sound = folder.read(".tieout/checks.cache");
  for (const damaged of [sound.replace('"fail"', '"pass"'), sound.slice(0, -9), "", "null"]) {
    folder.write({ ".tieout/checks.cache": damaged, ".tieout/files.cache": damaged.slice(9) });
    assert.deepEqual(await reusedIn(folder), ["t"]);
    assert.deepEqual(await reusedIn(folder), ALL);
  }
});

Deno.test("the tool's version covers all the code that builds and tests", () => {
  const lib = join(ROOT, "lib");
  const isCovered = (file) => DECIDING_FOLDERS.includes(file.split(sep)[0]);
  const imported = readdirSync(lib, { recursive: true })
    .filter((file) => isCovered(file) && file.endsWith(".ts"))
    .flatMap((file) =>
      [...Deno.readTextFileSync(join(lib, file)).matchAll(/"(\.\.?\/\S*\.tsx?)"/g)]
        .map(([, target]) => relative(lib, join(lib, dirname(file), target)))
    );
  assert.deepEqual(imported.filter((file) => !isCovered(file)), []);

  using copy = project();
  cpSync(lib, copy.dir, { recursive: true });
  const before = hashCode(copy.dir);
  copy.write({ "checks/tests/keys.ts": `${copy.read("checks/tests/keys.ts")}//` });
  assert.notEqual(hashCode(copy.dir), before);
});

const tests = (model, list) => ({ model, columns: { n: list } });
const sqlTest = (more) =>
  `export default { model: "t", tests: [{ name: "s", sql: "select * from u where n > {{ var('least') }}", ${more} }] };`;

/** What each file can become. Several are of one size, and null removes the file. */
const VERSIONS = {
  "data/t.csv": ["n,e\n1,x\n2,y\n", "n,e\n2,x\n2,y\n", "n,e\n3,x\n,zz\n", "n,e\n1,x\n2\n", "n,e\n"],
  "data/u.csv": ["n\n1\n2\n", "n\n1\n3\n", "n\n0\n0\n"],
  "models/a.sql": [
    "select * from t where n >= {{ var('least') }}",
    "select n + 1 as n, e from t",
    "select n, e as copy from t",
    "select gone from t",
  ],
  "models/b.sql": ["select * from a", "select n from u", "select * from c"],
  "models/c.sql": ["select 2 as n", "select 3 as n", null],
  "checks/a.ts": [
    tests("a", [{ unique: { name: "one" } }]),
    tests("a", [{ not_null: { name: "one" } }]),
    tests("a", [{ unique: { name: "one", severity: "warn" } }]),
    null,
  ],
  "checks/b.ts": [
    tests("b", [{ relationships: { to: "u", field: "n" } }, { accepted_range: { max_value: 2 } }]),
    tests("b", [{ accepted_range: { max_value: 1 } }]),
    tests("b", [{ accepted_range: { max_value: 1, where: "n < 2" } }]),
  ],
  "checks/t.ts": [sqlTest(""), sqlTest("assert: () => true"), sqlTest("error_if: '>1'")],
  "tieout.config.ts": [
    { vars: { least: 1 } },
    { vars: { least: 2 } },
    { vars: { least: 1 }, sources: { u: { types: { n: "float" } } } },
    { vars: { least: 1 }, gateway: { allow: ["a"], hide: ["t.e"] } },
  ],
};

const edit = fc.oneof(
  ...Object.entries(VERSIONS).map(([file, all]) =>
    fc.tuple(fc.constant(file), fc.constantFrom(...all))
  ),
);
const step = fc.record({
  edits: fc.array(edit, { maxLength: 2 }),
  options: fc.constantFrom({}, {}, {}, {}, { select: ["b"] }, { vars: { least: 0 } }, {
    fullRefresh: true,
  }),
});

Deno.test("any sequence of edits gives the same result cached as fresh @slow", async () => {
  const reused = { tables: 0, checks: 0 };
  const plain = (result) =>
    JSON.stringify(result, (key, part) => key === "reused" || key === "moved" ? undefined : part);
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 8 }), async (steps) => {
      using folder = project(
        Object.fromEntries(Object.entries(VERSIONS).map(([f, [v]]) => [f, v])),
      );
      await run({ project: folder.dir });
      for (const [i, { edits, options }] of steps.entries()) {
        for (const [file, content] of edits) {
          if (content === null) rmSync(folder.path(file), { force: true });
          else folder.write({ [file]: content });
        }
        const cached = await run({ project: folder.dir, ...options });
        const fresh = await run({ project: folder.dir, ...options, out: folder.path(`fresh${i}`) });
        assert.equal(plain(cached), plain(fresh));
        for (const kind in reused) reused[kind] += cached[kind].filter((one) => one.reused).length;
      }
    }),
    { seed: 5, numRuns: 20 },
  );
  assert.ok(reused.tables > 100 && reused.checks > 50, JSON.stringify(reused));
});

Deno.test("a user's files in the output folder are neither removed nor taken for the snapshot", async () => {
  using folder = project({
    "data/t.csv": "n\n1\n",
    "out/allowed-users.txt": "mine",
    "out/snapshot.png": "mine",
  });
  const options = { project: folder.dir, out: folder.path("out") };
  await run(options);
  assert.equal(folder.read("out/allowed-users.txt"), "mine");
  folder.write({ "out/snapshot.png": "redrawn" });
  assert.deepEqual((await run(options)).tables.map(({ reused }) => reused), [true]);
});
