import assert from "node:assert/strict";
import { query } from "../../../lib/workspace/query.ts";
import { run } from "../../../lib/workspace/run.ts";
import { problemsOf, project, ROOT, showProblem } from "../../support.ts";
import { forEachEngine, grant } from "../engines.ts";

function driving(folder) {
  const build = async (options) => {
    const { tables } = await run({ project: folder.dir, ...options });
    return Object.fromEntries(tables.map((table) => [table.name, table]));
  };
  const ask = async (sql) => {
    const { rows, reason } = await query(sql, { project: folder.dir });
    return reason || rows;
  };
  return { build, ask };
}

forEachEngine("views and ephemeral models are tested, and keep columns hidden", async (engine) => {
  using folder = project({
    "tieout.config.ts": {
      ...engine.config,
      gateway: { allow: ["passing", "shown"], hide: ["people.email"] },
    },
    "data/people.csv": "id,email\n1,a@example.org\n1,b@example.org\n",
    "models/passing.sql": "{{ config(materialized='ephemeral') }} select * from people",
    "models/shown.sql": "{{ config(materialized='view') }} select * from {{ ref('passing') }}",
    "checks/ids.ts": ["passing", "shown"].map((model) => ({ model, columns: { id: ["unique"] } })),
  });
  await grant(folder);
  const result = await run({ project: folder.dir });
  assert.deepEqual(result.checks.map(({ failures }) => failures), [2, 2]);
  assert.doesNotMatch(JSON.stringify(result), /example\.org/);
  const { ask } = driving(folder);
  assert.deepEqual(await ask("select sum(id) from shown"), [[2]]);
  assert.equal(await ask("select email from shown"), "column shown.email is not allowed");
  assert.equal(await ask("select id from passing"), "table passing is ephemeral");
});

forEachEngine("an incremental model with a key", async ({ config, step }) => {
  const model = (columns) =>
    `{{ config(materialized='incremental', unique_key=['day', 'id']) }}
    with fresh as (select * from feed) select ${columns} from fresh
    {% if is_incremental() %} where day >= (select max(day) from {{ this }}) {% endif %};`;
  const feed = (rows) => ({ "data/feed.csv": `day,id,n\n${rows.join("\n")}\n` });
  using folder = project({
    "tieout.config.ts": config,
    ...feed(["2026-01-01,1,1", "2026-01-02,1,2"]),
    "models/Log.sql": model("day, id, n"),
    "models/total.sql": "select sum(n) as n from log",
  });
  const { build, ask } = driving(folder);

  await step("adds and replaces rows, and keeps those that left its input", async () => {
    assert.deepEqual((await build()).Log.notes, ["built from scratch"]);
    folder.write(feed(["2025-12-31,1,1000", "2026-01-02,1,20", "2026-01-02,2,300"]));
    const { Log } = await build();
    assert.deepEqual(Log.notes, ["rows: 2 before, 3 now"]);
    assert.deepEqual(Log.columns.map(({ type }) => type), ["date", "integer", "integer"]);
    assert.deepEqual(await ask("select n from total"), [[321]]);
    assert.ok(Object.values(await build()).every(({ reused }) => reused));
  });

  await step("takes nothing from a run that fails or is stopped", async () => {
    folder.write(feed(["2026-01-02,2,5", "2026-01-02,2,6", "2026-01-03,,7"]));
    const { Log, total } = await build();
    assert.match(
      showProblem(Log.problem),
      /Log.sql:1 .*is NULL in 1 row and is repeated in 2 rows/,
    );
    assert.equal(total.status, "skip");

    folder.write(feed(["2026-01-03,9,9"]));
    const stop = new AbortController();
    const onEvent = ({ table }) => table?.name === "Log" && stop.abort();
    await assert.rejects(build({ signal: stop.signal, onEvent }), { name: "AbortError" });
  });

  await step("survives a full refresh of other tables", async () => {
    folder.write(feed(["2026-01-01,1,1", "2026-01-02,1,2"]));
    assert.deepEqual(Object.keys(await build({ select: ["feed"], fullRefresh: true })), ["feed"]);
    await build({ select: ["total"], fullRefresh: true });
    // The input of the first build again, and yet another total.
    assert.deepEqual(await ask("select n from total"), [[303]]);
  });

  await step("says what changed, and starts again only when told to", async () => {
    folder.write({ "models/Log.sql": model("day, id, n, 1 as extra") });
    assert.match((await build()).Log.problem.message, /its columns changed \(extra is new\)/);
    folder.write({ "models/Log.sql": model("day, id, n * 10 as n") });
    const { Log } = await build();
    assert.deepEqual([Log.status, Log.rows], ["warn", 3]);
    assert.match(Log.notes[1], /its SQL has changed/);
    assert.equal((await build({ fullRefresh: true })).Log.status, "pass");
    assert.deepEqual(await ask("select n from total"), [[30]]);
  });

  await step("is not dropped with its model", async () => {
    folder.write({ "models/Log.sql": "select * from feed" });
    assert.match((await problemsOf(build()))[0], /"Log" is no longer an incremental model/);
    assert.equal((await build({ fullRefresh: true })).Log.status, "pass");
  });
});

forEachEngine("a run that is killed leaves an incremental model's rows", async ({ config }) => {
  using folder = project({
    "tieout.config.ts": config,
    "data/feed.csv": "n\n1\n",
    "models/log.sql": "{{ config(materialized='incremental') }} select n from feed",
  });
  const { build, ask } = driving(folder);
  await build();
  folder.write({
    "data/feed.csv": "n\n20\n",
    "killed.ts": `import { run } from "${import.meta.resolve("../../../lib/workspace/run.ts")}";
      const onEvent = ({ table }) => table?.rows === 2 && Deno.kill(Deno.pid, "SIGKILL");
      await run({ project: import.meta.dirname, onEvent });`,
  });
  const args = ["run", "-A", "--config", `${ROOT}/deno.json`, folder.path("killed.ts")];
  assert.equal((await new Deno.Command(Deno.execPath(), { args }).output()).signal, "SIGKILL");
  folder.write({ "data/feed.csv": "n\n300\n" });
  assert.deepEqual(await ask("select sum(n) from log"), [[301]]);
});

forEachEngine("an incremental model with no key", async ({ config, step }) => {
  const model = (from) => `{{ config(materialized='incremental') }} select * from ${from}`;
  using folder = project({
    "tieout.config.ts": config,
    "data/feed.csv": "code,email,n\n007,a,\n",
    "models/log.sql": model("feed"),
  });
  const { build, ask } = driving(folder);

  await step("appends, and types a column that had no values", async () => {
    await build();
    folder.write({ "data/feed.csv": "code,email,n\n008,b,5\n008,b,5\n" });
    const { log } = await build();
    assert.deepEqual([log.rows, log.columns[2].type], [3, "integer"]);
  });

  await step("keeps its rows and adds none when every key changes", async () => {
    const gateway = { allow: ["log"], hide: ["feed.email"] };
    folder.write({ "tieout.config.ts": { ...config, gateway } });
    // What an upgrade does to it.
    Deno.removeSync(folder.path(".tieout/files.cache"));
    await grant(folder);
    const { log } = await build();
    assert.deepEqual([log.rows, log.reused], [3, false]);
    assert.match(log.notes[1], /nothing was added/);
    assert.equal(await ask("select email from log"), "column log.email is not allowed");
  });

  await step("refuses another type, and keeps earlier rows hidden on another input", async () => {
    folder.write({ "data/feed.csv": "code,email,n\n7,c,1\n" });
    assert.match((await build()).log.problem.message, /code changed from text to integer/);
    folder.write({ "data/other.csv": "code,email,n\n009,d,1\n", "models/log.sql": model("other") });
    assert.equal((await build()).log.rows, 4);
    assert.match(await ask("select email from log"), /earlier runs .* hidden column feed\.email/);
    assert.deepEqual(await ask("select max(code) from log"), [["009"]]);
  });
});
