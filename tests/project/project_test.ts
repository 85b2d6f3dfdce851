import assert from "node:assert/strict";
import { run } from "../../lib/workspace/run.ts";
import { problemsOf, project } from "../support.ts";

const DATA = { "data/rentals.csv": "id,zone\n1,North\n" };

async function problems(files, options = {}) {
  using folder = project({ ...DATA, ...files });
  return await problemsOf(run({ project: folder.dir, ...options }));
}

Deno.test("an empty project is refused, and so is a folder that is not there", async () => {
  using folder = project();
  assert.match((await problemsOf(run({ project: folder.dir })))[0], /^empty-project/);
  assert.match((await problemsOf(run({ project: folder.path("gone") })))[0], /^no-such-folder/);
  assert.match((await problems({}, { data: folder.path("gone") }))[0], /Correct --data/);
});

Deno.test("the problems of every file are listed at once, each with its line", async () => {
  assert.deepEqual(
    await problems({
      "tieout.config.ts":
        `const gateway = {\n  max_row: 5,\n  max_seconds: "1",\n};\nexport default {\n  gateway,\n  sources: { rentls: {} },\n  sessions: { auto_approve: ["qery"] },\n} as const;`,
      "models/a.sql": "select *\nfrom {{ ref('rentls') }}",
      "models/b.sql": "select 1,\n{{ var('as_of') }}",
      "checks/a.ts": "export default [\n  { model: 'rentls', columns: { id: ['unique'] } },\n];",
    }),
    [
      'tieout.config.ts:3 invalid-config: Invalid config: "gateway.max_seconds" cannot be "1" (Expected a number.)',
      'tieout.config.ts:2 invalid-config: Invalid config: unknown key "gateway.max_row" (Did you mean "max_rows"?)',
      'tieout.config.ts:8 invalid-config: Invalid config: "sessions.auto_approve[0]" cannot be "qery" (Did you mean "query"?)',
      'models/a.sql:2 unknown-model: No model or source is named "rentls" (Did you mean "rentals"?)',
      'models/b.sql:2 unknown-variable: No variable is named "as_of" (Declare it under vars, or pass --var as_of=VALUE.)',
      'tieout.config.ts:7 unknown-table: The config names "rentls", which is not a source or a model (Did you mean "rentals"?)',
      'checks/a.ts:2 unknown-model: No model or source is named "rentls" (Did you mean "rentals"?)',
    ],
  );
});

const WRONG_FILES = [
  ["tieout.config.ts", "export default {\n  vars: {}\n  gateway: {} };", /:3 invalid-typescript/],
  [
    "tieout.config.ts",
    "\nexport default { vars: missing };",
    /:2 module-failed: .*missing is not defined/,
  ],
  ["tieout.config.ts", { gateway: { hide: ["rentals.zone"] } }, /:3 .*needs gateway.allow too/],
  ["tieout.config.ts", { sessions: { check_defaults: { nois: {} } } }, /:4 .*Did you mean "noise"/],
  ["checks/a.ts", "export const checks = [];", /:1 no-default-export/],
  ["checks/a.ts", "import './gone.ts';\nexport default [];", /:1 module-failed/],
  [
    "checks/a.ts",
    "export default [];\nexport const more = { model: 'rentals' };",
    /:2 unread-checks/,
  ],
  ["checks/a.yml", "models: []", /:1 unread-checks/],
  ["checks/a.tsx", "export default [];", /:1 unread-checks/],
  ["checks/a.cts", "export default [];", /:1 unread-checks/],
  ["checks/a.ts", { session: "gone" }, /:2 unknown-session/],
  ["models/a.sql", "select 1\n{% if %}", /:2 invalid-template/],
  ["models/a.sql", "select 1,\n{{ nothing }}", /:2 invalid-template: .*undefined/],
  ["models/a.sql", "select {{ param('a') }}", /:1 invalid-template/],
  [
    "models/a.sql",
    "\n{{ config(materialised='table') }} select 1",
    /:2 .*Did you mean "materialized"/,
  ],
  [
    "models/a.sql",
    "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
    /1,000,001 loop turns/,
  ],
  ["models/a.sql", new Uint8Array([0x73, 0xe9]), /:1 unreadable-file: .*UTF-8/],
  ["models/Rentals.sql", "select 1", /:1 duplicate-table/],
];

for (const [file, content, expected] of WRONG_FILES) {
  Deno.test(`a wrong ${file} is refused: ${expected.source}`, async () => {
    const found = await problems({ [file]: content });
    assert.equal(found.length, 1, found.join("\n"));
    assert.ok(found[0].startsWith(file), found[0]);
    assert.match(found[0], expected);
  });
}

Deno.test("a variable for the run must be known, and of its default's type", async () => {
  const config = { "tieout.config.ts": { vars: { month: "2026-08", least: 2 } } };
  assert.match((await problems(config, { vars: { moth: "2026-09" } }))[0], /Did you mean "month"/);
  assert.match((await problems(config, { vars: { least: "two" } }))[0], /like its default, 2/);
});

Deno.test("a selection that matches nothing is refused, with the nearest name", async () => {
  assert.deepEqual(await problems({}, { select: ["rentls"] }), [
    'empty-selection: --select "rentls" matches no table, test or session (Did you mean "rentals"?)',
  ]);
});

Deno.test("a selected table is built with what it reads, and only it is tested", async () => {
  using folder = project({
    ...DATA,
    "models/a.sql": "select * from rentals",
    "models/b.sql": "select * from rentals",
    "checks/all.ts": ["rentals", "a", "b"].map((model) => ({ model, columns: { id: ["unique"] } })),
  });
  const { tables, checks } = await run({ project: folder.dir, select: ["a"] });
  assert.deepEqual(tables.map(({ name }) => name), ["rentals", "a"]);
  assert.deepEqual(checks.map(({ id }) => id), ["a.id.unique"]);
});

Deno.test("a selected table's test gets the other tables that it reads", async () => {
  using folder = project({
    ...DATA,
    "data/zones.csv": "zone\nSouth\n",
    "checks/all.ts": {
      model: "rentals",
      columns: { zone: [{ relationships: { to: "zones", field: "zone" } }] },
    },
  });
  const { ok, checks } = await run({ project: folder.dir, select: ["rentals"] });
  assert.deepEqual([ok, checks[0].status], [false, "fail"]);
});

Deno.test("a second run in one process reads an edited checks file", async () => {
  const most = (max) => ({ "checks/a.ts": { model: "rentals", tests: [{ row_count: { max } }] } });
  using folder = project({ ...DATA, ...most(1), "checks/_shared.ts": "export const n = 1;" });
  assert.equal((await run({ project: folder.dir })).ok, true);
  folder.write(most(0));
  assert.equal((await run({ project: folder.dir })).ok, false);
});
