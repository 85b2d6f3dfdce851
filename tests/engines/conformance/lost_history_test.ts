import assert from "node:assert/strict";
import { cpSync, existsSync, rmSync } from "node:fs";
import { recordDecision } from "../../../lib/review/record_decision.ts";
import { updateDrafts } from "../../../lib/drafts/update.ts";
import { verify } from "../../../lib/release/verify.ts";
import { project } from "../../support.ts";
import { forEachEngine, forget } from "../engines.ts";
import { feedOf, journal, noteOn, totalIn } from "./history_support.ts";

const same = assert.deepEqual;
const LOST = /(^|,)history of log is lost: release first of \w+ .*--full-refresh --select log`$/;

const reasonsIn = ({ sessions }) =>
  Object.fromEntries(sessions.map(({ name, release }) => [name, release.reasons.join()]));

const quoting = (name, session) => ({
  [`sessions/${name}/draft.md`]: "As we said, {{total}}.\n",
  [`sessions/${name}/claims.json`]: [
    { id: "total", kind: "quote", session, claim: "total", format: "0" },
  ],
});

forEachEngine(
  "a draft is held once the history behind its release is gone @slow",
  async (engine) => {
    const { config, step } = engine;
    using folder = journal(config, {
      ...noteOn("feed", "latest"),
      ...noteOn("log", "source"),
      ...quoting("digest", "note"),
      ...quoting("summary", "source"),
    });
    const signature = { step: "recommend", decision: "approve", reviewer: "finance" };
    for (const session of ["digest", "summary"]) {
      await recordDecision(session, { ...folder.options, ...signature, wording_only: true });
    }
    await folder.check();
    await folder.load("2,5");
    for (const session of ["note", "latest", "summary"]) {
      assert.ok((await folder.release("first", { session })).released);
    }
    assert.match(folder.read("sessions/note/releases/first/final.md"), /is 15\./);

    await step("without its output folder, only a server still has the rows", async () => {
      folder.clean();
      const { sessions } = await folder.check({ session: "note" });
      const found = [totalIn({ sessions }), sessions[0].release.released];
      same(found, typeof config.engine === "string" ? [5, false] : [15, true]);
    });
    await forget(folder);

    await step("5 is not released in place of 15, however often it is tried", async () => {
      for (const _attempt of [1, 2]) {
        const { released, reasons } = await folder.release("second");
        same([released, existsSync(folder.path("sessions/note/releases/second"))], [false, false]);
        assert.match(reasons.join(), LOST);
      }
      const { differences } = await verify("note", folder.options);
      assert.ok(differences.some(({ code }) => code === "changed-data"));
    });

    await step("through quotes too, after a further load, and for no other table", async () => {
      const result = await folder.load("3,1");
      const { note, digest, summary, latest, source } = reasonsIn(result);
      for (const reason of [note, digest, summary, source]) assert.match(reason, LOST);
      same([result.ok, latest], [false, ""]);
    });

    await step("a refresh of another table, or in a trial, accepts nothing", async () => {
      await folder.check({ fullRefresh: true, select: ["total"] });
      folder.write({ "trial/feed.csv": feedOf("9,9") });
      await folder.check({ fullRefresh: true, data: folder.path("trial") });
      assert.match((await folder.release("second")).reasons.join(), LOST);
    });

    await step("--full-refresh accepts the loss, for good", async () => {
      await folder.check({ fullRefresh: true, select: ["log"] });
      assert.ok((await folder.load("4,2")).ok);
      assert.ok((await folder.release("second")).released);
      assert.match(folder.read("sessions/note/releases/second/final.md"), /is 3\./);
    });
  },
);

for (const [what, gateway] of [["table", {}], ["total", { allow: ["total"] }]]) {
  forEachEngine(`a clone that rebuilds the released ${what} has lost nothing`, async (engine) => {
    using folder = journal({ ...engine.config, gateway });
    await folder.check();
    await folder.load("1,10", "2,5");
    assert.ok((await folder.release("first")).released);
    await forget(folder);

    same((await verify("note", folder.options)).differences, []);
    assert.ok((await folder.check()).ok);
    const next = await folder.load("3,1");
    same([next.ok, totalIn(next)], [true, 16]);
    assert.ok((await folder.release("second")).released);

    await forget(folder);
    folder.write({ "then/feed.csv": feedOf("1,10", "2,5") });
    const then = { ...folder.options, label: "first", data: folder.path("then") };
    same((await verify("note", then)).differences, []);
  });
}

forEachEngine("a release rests only on rows that are kept", async ({ config }) => {
  using folder = journal({ ...config, vars: { month: "May" } }, {
    ...noteOn("feed", "latest"),
    "trial/feed.csv": feedOf("9,9"),
  });
  await folder.check();
  const data = folder.path("trial");
  const { reasons } = await folder.release("trial", { data });
  assert.match(reasons.join(), /^rows of log are not kept.*a run with --data is a trial$/);
  assert.ok((await folder.release("trial", { data, session: "latest" })).released);

  folder.feed("2,5");
  folder.write({ "models/broken.sql": "select gone from feed" });
  assert.match((await folder.release("first")).reasons.join(), /"broken" could not be built$/);

  rmSync(folder.path("models/broken.sql"));
  assert.ok((await folder.release("first", { vars: { month: "June" } })).released);
  same(await folder.kept(), ["1,10", "2,5"]);
});

Deno.test("a backup lifts the hold only if it has the released load @slow", async () => {
  using folder = journal({});
  using backups = project();
  const out = folder.path(".tieout");
  const restore = (name) => {
    folder.clean();
    cpSync(backups.path(name), out, { recursive: true });
  };
  await folder.check();
  cpSync(out, backups.path("before"), { recursive: true });
  await folder.load("2,5");
  await folder.release("first");
  cpSync(out, backups.path("after"), { recursive: true });

  restore("before");
  // It soon has as many loads as the release had, and more.
  for (const row of ["3,1", "4,1"]) assert.match(reasonsIn(await folder.load(row)).note, LOST);
  restore("after");
  const result = await folder.check();
  same([result.ok, totalIn(result)], [true, 16]);
});

Deno.test("a table that becomes incremental after a release has lost nothing", async () => {
  using folder = journal({});
  const incremental = folder.read("models/log.sql");
  folder.write({ "models/log.sql": "select * from feed" });
  await folder.release("first");
  folder.write({ "models/log.sql": incremental });
  folder.clean();
  assert.ok((await folder.load("2,5")).ok);
});

Deno.test("an output folder from before the table was incremental accepts no loss", async () => {
  using folder = journal({});
  const incremental = folder.read("models/log.sql");
  const colleague = { out: folder.path("elsewhere") };
  folder.write({ "models/log.sql": "select * from feed" });
  await folder.check(colleague);
  folder.write({ "models/log.sql": incremental });
  await folder.check();
  folder.feed("2,5");
  assert.ok((await folder.release("first")).released);
  assert.match(reasonsIn(await folder.check(colleague)).note, LOST);
});

Deno.test("--update does not write the total of a lost history into a draft", async () => {
  using folder = journal({}, {
    "sessions/note/draft.md": "The total is 15.\n",
    "sessions/note/claims.json": [{
      id: "C",
      text: "15",
      kind: "value",
      step: "S1",
      expr: "amount",
    }],
  });
  await folder.check();
  await folder.load("2,5");
  assert.ok((await folder.release("first")).released);
  folder.clean();
  const [{ heldBy }] = await updateDrafts(folder.options);
  assert.match(heldBy.join(), LOST);
  same(folder.read("sessions/note/draft.md"), "The total is 15.\n");
});

forEachEngine(
  "a new draft is held for history that another's release rested on",
  async (engine) => {
    using folder = journal(engine.config);
    await folder.check();
    await folder.load("2,5");
    assert.ok((await folder.release("first")).released);
    folder.write({
      "checks/note.ts": { session: "note", frozen: true },
      ...noteOn("log", "next"),
      ...noteOn("feed", "latest"),
    });
    assert.ok((await folder.check()).ok);
    await forget(folder);

    const { note, next, latest } = reasonsIn(await folder.check());
    assert.match(next, /^history of log is lost: release first of note /);
    same([note, latest], ["", ""]);
    same((await folder.release("first", { session: "next" })).released, false);
    await folder.check({ fullRefresh: true, select: ["log"] });
    assert.ok((await folder.release("first", { session: "next" })).released);
  },
);

Deno.test("a clone that rebuilds another's released table holds no new draft", async () => {
  using folder = journal({});
  await folder.release("first");
  folder.write(noteOn("log", "next"));
  folder.clean();
  assert.ok((await folder.check({ session: "next" })).ok);
  assert.ok((await folder.load("2,5")).ok);
});

Deno.test("a backup that lacks a later release of another session holds the draft", async () => {
  using folder = journal({}, noteOn("log", "next"));
  using backup = project();
  await folder.release("first");
  cpSync(folder.path(".tieout"), backup.path("out"), { recursive: true });
  folder.feed("2,5");
  await folder.release("first", { session: "next" });
  folder.clean();
  cpSync(backup.path("out"), folder.path(".tieout"), { recursive: true });
  assert.match(reasonsIn(await folder.load("3,1")).note, /is lost: release first of next /);
});
