import assert from "node:assert/strict";
import { existsSync, utimesSync, writeFileSync } from "node:fs";
import { recordDecision } from "../../lib/review/record_decision.ts";
import { verify } from "../../lib/release/verify.ts";
import { ENDLESS } from "../processes.ts";
import { assertRefused, finish, start, untilBusy } from "./command.ts";
import {
  assertNoOtherReport,
  assertResultOf,
  assertTidy,
  HISTORY,
  ledger,
  LOADS,
  loadsTakenIn,
} from "./ledger.ts";

/** A test that keeps a run in its testing stage until there is a file `go`. */
const PAUSE = {
  "checks/pause.ts": `export default { model: "sales", tests: [{
    name: "pause",
    sql: "select 1 as n",
    async assert() {
      console.error("paused");
      const go = new URL("../go", import.meta.url);
      while (!await Deno.stat(go).catch(() => false)) await new Promise((on) => setTimeout(on, 10));
    },
  }] };`,
};

Deno.test("checks, a release and a review at once each do their work @slow", async () => {
  using folder = ledger("duckdb", HISTORY);
  const [one, two, ...others] = await Promise.all([
    ["check", "--format", "json"],
    ["check", "--format", "json"],
    ["release", "s"],
    ["review", "s", "--step", "S1", "--decision", "approve", "--reviewer", "first"],
  ].map((args) => finish(folder, args)));
  for (const { stdout } of [one, two]) {
    assertResultOf("green", JSON.parse(stdout));
    assert.equal(loadsTakenIn(JSON.parse(stdout)), 1);
  }
  const [released, reviewed] = others;
  assert.equal(reviewed.code, 0, reviewed.stderr);
  if (released.code === 0) assert.ok((await verify("s", { project: folder.dir })).verified);
  else assertRefused(released, ["decided-meanwhile"]);
  assertNoOtherReport("green", folder);
  await assertTidy(folder);
});

Deno.test("a check that waited and is then killed leaves no report of the one before it @slow", async () => {
  using folder = ledger("sqlite", PAUSE);
  await using first = start(folder, ["check"]);
  await first.says("paused");
  folder.write({ "models/endless.sql": ENDLESS });
  await using second = start(folder, ["check"]);
  await second.says("Waiting for another run");

  folder.write({ go: "" });
  assert.equal((await first.ended).code, 0);
  await untilBusy(second.pid);
  second.kill();
  await second.ended;
  assert.deepEqual(
    ["results.json", "junit.xml"].filter((f) => existsSync(folder.path(".tieout", f))),
    [],
  );
});

Deno.test("a rejection that is recorded while a release is being made stops it @slow", async () => {
  using folder = ledger("sqlite", PAUSE);
  await using releasing = start(folder, ["release", "s"]);
  await releasing.says("paused");
  const rejection = { step: "S2", decision: "reject", note: "not yet", reviewer: "first" };
  await recordDecision("s", { project: folder.dir, ...rejection });
  folder.write({ go: "" });
  assertRefused(await releasing.ended, ["decided-meanwhile"]);
  assert.ok(!existsSync(folder.path("sessions/s/releases")));
});

for (const engine of ["sqlite", "duckdb"]) {
  Deno.test(`${engine}: a source that is rewritten in place as it is read is not kept @slow`, async () => {
    using folder = ledger(engine);
    const path = folder.path("data/sales.csv");
    const overwrite = (csv) => {
      writeFileSync(path, csv, { flag: "r+" });
      utimesSync(path, 1e9 + 0.5, 1e9 + 0.5);
    };
    // A new amount in each row and at each write, so that no two contents are alike.
    const contentAt = (n) =>
      LOADS.green.csv.replace(/,1\n/g, (_, at) => `,${(n >> at % 13) % 10}\n`);
    overwrite(LOADS.green.csv);
    await folder.check();

    let outcome;
    let writes = 0;
    do {
      outcome = undefined;
      finish(folder, ["check", "--format", "json"]).then((ended) => outcome = ended);
      while (!outcome) {
        overwrite(contentAt(++writes));
        await new Promise((resolve) => setTimeout(resolve, 3));
      }
      assert.equal(outcome.code, 1, outcome.stderr);
      assert.ok(writes < 20_000, "no run saw the file change");
    } while (!outcome.stdout.includes("it changed while it was read"));
    const { checks, sessions } = JSON.parse(outcome.stdout);
    assert.deepEqual(checks.map(({ status }) => status), ["skip", "skip"]);
    assert.equal(sessions[0].release.released, false);

    for (const load of ["green", "red"]) {
      overwrite(LOADS[load].csv);
      assertResultOf(load, await folder.check());
    }
  });
}
