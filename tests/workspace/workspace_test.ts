import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { lockFolder } from "../../lib/build/lock.ts";
import { run } from "../../lib/workspace/run.ts";
import { Workspace } from "../../lib/workspace/workspace.ts";
import { note, QUERY, SALES, TOTAL } from "../drafts/support.ts";
import { project, ROOT } from "../support.ts";

const BY_POLICY = { "tieout.config.ts": { sessions: { auto_approve: ["query", "recommend"] } } };
const planOf = (sql) => [{ ...QUERY, sql }, { step: "S2", kind: "recommend" }];

const view = async (workspace, { edits, ...progress } = {}) =>
  (await workspace.view(await workspace.session("note", { edits }), progress)).result;

/** Fails as soon as the work waits for the snapshot. */
async function withoutSnapshot({ path }, work) {
  using _lock = await lockFolder(path(".tieout"), {});
  return await work({ onEvent: ({ type }) => assert.notEqual(type, "waiting") });
}

Deno.test("a kept workspace judges an edited draft without the snapshot, as a new run would", async () => {
  using p = note(BY_POLICY);
  const workspace = await Workspace.load({ project: p.dir });
  assert.deepEqual((await view(workspace)).release, { released: true, reasons: [] });

  const edits = new Map([[p.path("sessions/note/draft.md"), "Sales came to 60, up 7.\n"]]);
  const unsaved = await withoutSnapshot(p, (progress) => view(workspace, { ...progress, edits }));
  assert.deepEqual(unsaved.held_by, [{ code: "uncited", subject: "7", text: "uncited number 7" }]);

  p.write({
    "sessions/note/draft.md": "Sales came to 61.\n",
    "sessions/note/claims.json": [{ ...TOTAL, text: "61" }],
  });
  const saved = await withoutSnapshot(p, (progress) => view(workspace, progress));
  assert.deepEqual(saved.release.reasons, ["claim C1: mismatch"]);
  assert.deepEqual(saved, (await run({ project: p.dir })).sessions[0]);
  assert.equal(workspace.changes(), undefined);
});

Deno.test("a kept workspace obeys a new plan and a new decision", async () => {
  using p = note(BY_POLICY);
  const workspace = await Workspace.load({ project: p.dir });
  await view(workspace);
  p.write({ "sessions/note/plan.json": planOf("select amount from sales where amount > 10") });
  assert.equal((await view(workspace)).claims[0].actual, 50);
  const header = "step,decision,edited_sql,reviewer,note\n";
  p.write({ "sessions/note/approvals.csv": `${header}S1,edit,select 4 as amount,ana,\n` });
  assert.equal((await view(workspace)).claims[0].actual, 4);
  p.write({ "sessions/note/approvals.csv": `${header}S1,reject,,ana,no\n` });
  assert.equal((await view(workspace)).claims[0].verdict, "not_run");
});

Deno.test("a step that reads the clock runs again on a kept workspace", async () => {
  const sql = "select amount from sales where current_date > '2000-01-01'";
  using p = note({ ...BY_POLICY, "sessions/note/plan.json": planOf(sql) });
  const workspace = await Workspace.load({ project: p.dir });
  await view(workspace);
  const events = [];
  await view(workspace, { onEvent: ({ type }) => events.push(type) });
  assert.deepEqual(events, ["table", "step", "step"]);
});

Deno.test("a kept workspace forgets the variables that a session used to use", async () => {
  using p = note({
    "tieout.config.ts": { vars: { secret: 1 } },
    "sessions/note/plan.json": planOf("select {{ param('secret') }} as amount"),
  });
  const workspace = await Workspace.load({ project: p.dir });
  const used = async () =>
    (await workspace.session("note")).project.variableUses.map((u) => u.name);
  assert.deepEqual(await used(), ["secret"]);
  p.write({ "sessions/note/plan.json": planOf(QUERY.sql) });
  assert.deepEqual(await used(), []);
});

Deno.test("a workspace notices each change of its inputs", async () => {
  const changes = {
    "edited data": (p) => p.write({ "data/sales.csv": `${SALES}east,5\n` }),
    "swapped data": (p) => {
      renameSync(p.path("data"), p.path("was"));
      renameSync(p.path("other"), p.path("data"));
    },
    "a new model": (p) => p.write({ "models/one.sql": "select 1 as n" }),
    "a misplaced checks file": (p) => p.write({ "checks/more.tsx": "" }),
    "a deleted checks file": (p) => Deno.removeSync(p.path("checks/sales.ts")),
    "a source named like an editor's leftover": (p) => p.write({ "data/#visits.csv": "n\n22\n" }),
    "a source outside the data folder": (p) => p.write({ "extra/rates.csv": "n\n22\n" }),
  };
  for (const [name, change] of Object.entries(changes)) {
    using p = note({
      "tieout.config.ts": {
        sources: { rates: { path: "extra/rates.csv" }, visits: { path: "data/#visits.csv" } },
      },
      "data/#visits.csv": "n\n1\n",
      "extra/rates.csv": "n\n1\n",
      "other/sales.csv": SALES,
      "checks/sales.ts": { model: "sales", columns: { region: ["unique"] } },
    });
    const workspace = await Workspace.load({ project: p.dir });
    workspace.project();
    assert.equal(workspace.changes(), undefined, name);
    change(p);
    assert.equal(workspace.changes(), "inputs", name);
  }
});

Deno.test("a workspace notices a change in any other file that loading read", async () => {
  const docs = (text) => `{% docs about %}${text}{% enddocs %}`;
  using p = project({
    "dbt_project.yml": "name: shop\n",
    "tieout.config.ts": { engine: "sqlite" },
    "models/one.sql": "select 1 as n",
    "models/schema.yml": `models:\n  - name: one\n    description: '{{ doc("about") }}'\n`,
    "models/docs.md": docs("One row"),
  });
  const workspace = await Workspace.load({ project: p.dir });
  assert.equal(workspace.project().descriptions.get("one").text, "One row");
  assert.equal(workspace.changes(), undefined);
  p.write({ "models/docs.md": docs("A single row") });
  assert.equal(workspace.changes(), "inputs");
});

Deno.test("an edited helper module needs a new process, and no run uses its old SQL", async () => {
  const helper = (least) => `export const sql = "select * from sales where amount < ${least}";`;
  using p = note({
    ...BY_POLICY,
    "shared/rule.ts": helper(0),
    "checks/_rules.ts": 'export * from "../shared/rule.ts";',
    "checks/sales.ts": `import { sql } from "./_rules.ts";
      export default { model: "sales", tests: [{ name: "large", sql }] };`,
  });
  const workspace = await Workspace.load({ project: p.dir });
  assert.equal((await run({ project: p.dir })).ok, true);
  p.write({ "shared/rule.ts": helper(15) });
  assert.equal(workspace.changes(), "code");
  await assert.rejects(run({ project: p.dir }), ({ problems: [{ code, message }] }) => {
    assert.match(message, /rule\.ts has changed since this process imported it/);
    return code === "changed-helper";
  });
});

const withHelper = (specifier) => ({
  ...BY_POLICY,
  "shared/rule.ts": 'export const sql = "select * from sales where amount < 0";',
  "checks/sales.ts": `import { sql } from "${specifier}";
    import "zod";
    export default { model: "sales", tests: [{ name: "large", sql }] };`,
});

Deno.test("a helper that is imported through the import map is tracked, and a package is not", async () => {
  using p = note(withHelper("@shared/rule.ts"));
  const lib = new URL("../../lib/", import.meta.url);
  const { imports, unstable } = JSON.parse(Deno.readTextFileSync(`${ROOT}/deno.json`));
  using script = project({
    "deno.json": { unstable, imports: { ...imports, "@shared/": `${p.path("shared")}/` } },
    "deno.lock": Deno.readTextFileSync(`${ROOT}/deno.lock`),
    "main.js": `import { helpersOf } from "${lib}project/imported_code.ts";
      import { Workspace } from "${lib}workspace/workspace.ts";
      Deno.chdir(Deno.args[0]);
      const workspace = await Workspace.load({});
      await workspace.plan();
      const before = workspace.changes() ?? null;
      Deno.writeTextFileSync("shared/rule.ts", 'export const sql = "select * from sales";');
      const refused = await (await Workspace.load({})).plan().catch((error) => error);
      const helpers = [...helpersOf(["checks/sales.ts"]).keys()];
      console.log(JSON.stringify([before, workspace.changes(), refused.problems?.[0].code, helpers]));`,
  });
  const args = ["run", "-A", "--cached-only", script.path("main.js"), p.dir];
  const { stdout } = await new Deno.Command(Deno.execPath(), { args, stderr: "inherit" }).output();
  assert.deepEqual(
    JSON.parse(new TextDecoder().decode(stdout)),
    [null, "code", "changed-helper", [p.path("shared/rule.ts")]],
  );
});

Deno.test("a deleted helper outdates only the workspace of its own project", async () => {
  using own = note(withHelper("../shared/rule.ts"));
  using other = note(withHelper("../shared/rule.ts"));
  const workspaces = await Promise.all(
    [own, other].map(({ dir }) => Workspace.load({ project: dir })),
  );
  for (const workspace of workspaces) await workspace.plan();
  Deno.removeSync(own.path("shared/rule.ts"));
  assert.deepEqual(workspaces.map((workspace) => workspace.changes()), ["code", undefined]);
});

Deno.test("a checks file that reads its SQL from a file reads it again on each run", async () => {
  using p = note({
    ...BY_POLICY,
    "checks/_rule.sql": "select * from sales where amount < 0",
    "checks/sales.ts": `const sql = Deno.readTextFileSync(import.meta.dirname + "/_rule.sql");
      export default { model: "sales", tests: [{ name: "large", sql }] };`,
  });
  assert.equal((await run({ project: p.dir })).checks[0].failures, 0);
  p.write({ "checks/_rule.sql": "select * from sales where amount < 15" });
  assert.equal((await run({ project: p.dir })).checks[0].failures, 1);
});
