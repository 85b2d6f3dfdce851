/**
 * `history_0.1.0/` is as tieout 0.1.0 left it after loading `1,10` and then `2,5`, and releasing a
 * note on the total of 15 and a digest that quotes it. Only its snapshot has the first row.
 */

import assert from "node:assert/strict";
import { cpSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { query } from "../../lib/workspace/query.ts";
import { release } from "../../lib/release/release.ts";
import { verify } from "../../lib/release/verify.ts";
import { run } from "../../lib/workspace/run.ts";
import { problemsOf, project } from "../support.ts";

const same = assert.deepEqual;

function stored() {
  const folder = project();
  cpSync(join(import.meta.dirname, "history_0.1.0"), folder.dir, { recursive: true });
  renameSync(folder.path("out"), folder.path(".tieout"));
  const options = { project: folder.dir };
  /** Each draft's total, and whether it is held. */
  const load = async (rows, more) => {
    folder.write({ "data/feed.csv": `id,amount\n${rows}\n` });
    const { sessions } = await run({ ...options, ...more });
    return sessions.map((
      { claims, release },
    ) => [claims[0].actual && Number(claims[0].actual), !release.released]);
  };
  const useEngine = (engine) =>
    folder.write({
      "tieout.config.ts": folder.read("tieout.config.ts").replace(
        /"(sqlite|duckdb)"/,
        `"${engine}"`,
      ),
    });
  return { ...folder, options, load, useEngine };
}

Deno.test("stored rows and releases verify and go on, with no hold", async () => {
  using folder = stored();
  for (const name of ["note", "digest"]) same((await verify(name, folder.options)).differences, []);
  same(await folder.load("3,1"), [[16, false], [16, false]]);
  assert.ok((await release("note", { ...folder.options, label: "second" })).released);
  same(await folder.load("4,1"), [[17, false], [17, false]]);
});

Deno.test("a stored release holds its draft once the output folder is gone", async () => {
  using folder = stored();
  rmSync(folder.path(".tieout"), { recursive: true });
  same(await folder.load("2,5"), [[null, true], [5, true]]);
  same(await folder.load("3,1"), [[null, true], [6, true]]);
  // The digest's own receipt is enough.
  rmSync(folder.path("sessions/note/releases"), { recursive: true });
  same(await folder.load("3,1"), [[6, true], [6, false]]);
  same(await folder.load("3,1", { fullRefresh: true }), [[1, false], [1, false]]);
});

Deno.test("a clone that rebuilds what a stored release had is not held", async () => {
  using folder = stored();
  rmSync(folder.path(".tieout"), { recursive: true });
  same(await folder.load("1,10\n2,5"), [[15, false], [15, false]]);
  same(await folder.load("3,1"), [[16, false], [16, false]]);
});

Deno.test("stored rows stay hidden once their model reads another table", async () => {
  using folder = stored();
  const model = folder.read("models/log.sql");
  folder.write({
    "tieout.config.ts": { engine: "sqlite", gateway: { allow: ["log"], hide: ["feed.amount"] } },
    "data/other.csv": "id,amount\n3,1\n",
    "models/log.sql": model.replace("feed", "other"),
  });
  const { status, reason } = await query("select amount from log", folder.options);
  same(status, "blocked");
  assert.match(reason, /earlier runs may be made from the hidden column feed\.amount/);
});

Deno.test("another engine stops at stored rows, and loses none", async () => {
  using folder = stored();
  rmSync(folder.path(".tieout/figures.json"));
  folder.useEngine("duckdb");
  for (const _attempt of [1, 2]) {
    const [problem] = await problemsOf(run(folder.options));
    assert.match(problem, /rows-at-risk.*rows \(2\).*"log" are in .*"sqlite"/);
  }
  folder.useEngine("sqlite");
  same(await folder.load("3,1"), [[16, false], [16, false]]);
});

Deno.test("a stored snapshot that is damaged, or was a server's, stops the run", async () => {
  using damaged = stored();
  rmSync(damaged.path(".tieout/figures.json"));
  damaged.write({ ".tieout/snapshot.sqlite": "no database, and long enough to have a header" });
  assert.match((await problemsOf(run(damaged.options)))[0], /rows-at-risk.*damaged\.snapshot/);

  using elsewhere = stored();
  rmSync(elsewhere.path(".tieout/snapshot.sqlite"));
  assert.match((await problemsOf(run(elsewhere.options)))[0], /rows-at-risk.*set the engine/);
});
