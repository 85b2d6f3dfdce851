import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { release } from "../../lib/release/release.ts";
import { Database } from "../../lib/engines/duckdb/database.ts";
import { isDamage } from "../../lib/engines/duckdb/errors.ts";
import { problemsOf, project } from "../support.ts";
import { assertRefused, finish } from "./command.ts";
import { assertResultOf, HISTORY, ledger, loadsTakenIn } from "./ledger.ts";
import { fractions } from "./trials.ts";

/** Every file that one run leaves for the next, but for the audit log. */
function cacheOf(folder) {
  return readdirSync(folder.path(".tieout"), { recursive: true }).sort()
    .filter((name) => !/^audit|results\.json$|^junit|lock|^\.gitignore/.test(name))
    .filter((name) => statSync(folder.path(".tieout", name)).isFile());
}

const DAMAGES = [
  (bytes, at) => bytes.subarray(0, at),
  (bytes, at) => Buffer.from(bytes).fill("\x02rubbish", at, Math.min(at + 4096, bytes.length)),
];

const EDITORS = {
  sqlite(path, sql) {
    using database = new DatabaseSync(path);
    database.exec(sql);
  },
  async duckdb(path, sql) {
    await using database = await Database.open(path);
    await database.run(sql);
  },
};

/** The data that a step read, as the audit log identifies it. */
function digestIn(folder) {
  return JSON.parse(folder.read(".tieout/audit/s.jsonl").trim().split("\n").at(-2)).data;
}

for (const [engine, edit] of Object.entries(EDITORS)) {
  const snapshot = `.tieout/snapshot.${engine}`;

  Deno.test(`${engine}: no file of the cache is believed once it is cut or overwritten @slow`, async () => {
    using folder = ledger(engine);
    folder.load("red");
    await folder.check();
    const digest = digestIn(folder);
    assert.ok(digest && cacheOf(folder).length >= 5);
    for (const [round, share] of fractions(1).entries()) {
      for (const [i, name] of cacheOf(folder).entries()) {
        const path = folder.path(".tieout", name);
        const bytes = readFileSync(path);
        writeFileSync(path, DAMAGES[(round + i) % 2](bytes, Math.floor(share * bytes.length)));
        assertResultOf("red", await folder.check());
        assert.deepEqual(digestIn(folder), digest, name);
      }
    }
  });

  Deno.test(`${engine}: rows that are edited in the snapshot or its copy turn nothing green @slow`, async () => {
    using folder = ledger(engine);
    folder.load("red");
    await folder.check();
    const copy = cacheOf(folder).find((name) => /^allowed.*\.(sqlite|duckdb)$/.test(name));
    await edit(folder.path(".tieout", copy), "update paid set amount = 1");
    assertResultOf("red", await folder.check());

    await edit(folder.path(snapshot), "update sales set amount = 1, id = rowid");
    folder.write({ "models/paid.sql": "select id, amount from sales where id is not null" });
    const { stdout, stderr } = await finish(folder, ["check", "--format", "json"]);
    assertResultOf("red", JSON.parse(stdout));
    assert.match(stderr, /was changed outside tieout/);
    assert.ok((await folder.check()).tables.every(({ reused }) => reused));
  });

  Deno.test(`${engine}: an older snapshot gives its incremental rows, and nothing else @slow`, async () => {
    using folder = ledger(engine, HISTORY);
    using backup = project();
    await folder.check();
    cpSync(folder.path(".tieout"), backup.dir, { recursive: true });
    folder.load("red");
    await folder.check();
    for (const name of cacheOf(folder).filter((name) => name.startsWith(`snapshot.${engine}`))) {
      rmSync(folder.path(".tieout", name));
      cpSync(backup.path(name), folder.path(".tieout", name));
    }
    const restored = await folder.check();
    assertResultOf("red", restored);
    assert.equal(loadsTakenIn(restored), 2);

    // A run that fails publishes nothing, so the one after it must still doubt what it finds.
    await edit(folder.path(snapshot), "update sales set amount = 1, id = rowid");
    folder.write({ "models/paid.sql": "select gone from sales" });
    await folder.check();
    folder.write({ "models/paid.sql": "select id, amount from sales where id is not null" });
    const edited = await folder.check();
    assertResultOf("red", edited);
    assert.equal(loadsTakenIn(edited), 2);
  });

  Deno.test(`${engine}: a snapshot that cannot be opened is set aside, and stops the run @slow`, async () => {
    using folder = ledger(engine, HISTORY);
    await folder.check();
    const damaged = readFileSync(folder.path(snapshot)).fill(7, 0, 20);
    writeFileSync(folder.path(snapshot), damaged);
    for (const _run of [1, 2]) {
      const [problem] = await problemsOf(folder.check());
      assert.match(problem, /rows-at-risk.*"history".* is kept as .tieout\/damaged.snapshot/);
    }
    writeFileSync(folder.path(snapshot), "damaged a second time, while the first is the only copy");
    rmSync(folder.path(`${snapshot}.wal`), { force: true });
    await problemsOf(folder.check());
    const result = await folder.check({ fullRefresh: true });
    assertResultOf("green", result);
    assert.match(result.tables.find(({ name }) => name === "history").notes.join(), /from scratch/);
    assert.ok(damaged.equals(readFileSync(folder.path(`.tieout/damaged.snapshot.${engine}`))));
  });
}

Deno.test("duckdb: an increment outlives the loss of the write-ahead log @slow", async () => {
  using folder = ledger("duckdb", HISTORY);
  await folder.check();
  folder.load("red");
  await folder.check();
  rmSync(folder.path(".tieout/snapshot.duckdb.wal"), { force: true });
  folder.load("green");
  assert.equal(loadsTakenIn(await folder.check()), 3);
});

Deno.test("DuckDB's trouble with a disk or a lock is no damage, whatever the file is called", () => {
  const messages = [
    `IO Error: Could not write file "/p/snapshot.duckdb.wal": No space left on device`,
    `IO Error: Cannot open file "/p/snapshot.duckdb.wal": Permission denied`,
    `IO Error: Could not set lock on file "/corruption/snapshot.duckdb": Conflicting lock is held ` +
    "in /home/walter/duckdb (PID 7)",
  ];
  assert.deepEqual(messages.filter(isDamage), []);
});

Deno.test("damage inside the audit log stops a release and fails verify, and stays as found @slow", async () => {
  using folder = ledger("sqlite");
  await release("s", { project: folder.dir, label: "first" });
  const path = folder.path(".tieout/audit/s.jsonl");
  const damaged = readFileSync(path).fill(0xff, 10, 50);
  writeFileSync(path, damaged);

  assertRefused(await finish(folder, ["release", "s"]), ["damaged-log"]);
  const { code, stdout } = await finish(folder, ["verify", "s"]);
  assert.equal(code, 1);
  assert.match(stdout, /line 1 is not a log entry/);
  assert.ok(damaged.equals(readFileSync(path).subarray(0, damaged.length)));
});
