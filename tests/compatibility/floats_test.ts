/** 0.1.0 typed sources otherwise. `record/floats.ts` has the project that it stored. */

import assert from "node:assert/strict";
import { Client } from "pg";
import { query } from "../../lib/workspace/query.ts";
import { verify } from "../../lib/release/verify.ts";
import { run } from "../../lib/workspace/run.ts";
import { forEachEngine, forget } from "../engines/engines.ts";
import { restoreArchive } from "./support.ts";

forEachEngine("0.1.0: what rested on floats @slow", async ({ engine, config, step }) => {
  using folder = restoreArchive("floats", config);
  const { options } = folder;
  if (engine === "postgres") {
    const { password_env, ...server } = config.engine;
    const client = new Client({ ...server, password: Deno.env.get(password_env), ssl: false });
    await client.connect();
    // Earlier times must not be taken for those of the login's zone.
    const zone = "alter role current_user set timezone = 'Asia/Tokyo'";
    await client.query(`${folder.read("postgres.sql")};${zone}`).finally(() => client.end());
  }
  const changes = async (session) =>
    (await verify(session, { ...options, label: engine })).differences.map(({ message }) =>
      message
    );

  await step("verifies", async () => assert.deepEqual(await changes("files"), []));

  await step("does not verify once a cell has changed", async () => {
    const written = folder.read("data/orders.csv");
    folder.write({ "data/orders.csv": written.replace(",b,", ",c,") });
    assert.match((await changes("files")).join("|"), /^The data in "lines"[^|]*$/);
    folder.write({ "data/orders.csv": written });
  });

  // Trino's tables have no dump to be restored from.
  if (engine === "trino") return;
  const rowsOf = async (sql) => (await query(sql, options)).rows;

  await step("keeps its incremental rows, once each, and still verifies", async () => {
    assert.deepEqual(await changes("history"), []);
    const { tables, sessions } = await run(options);
    assert.deepEqual(tables.filter(({ status }) => status !== "pass"), []);
    assert.deepEqual(sessions.flatMap(({ release }) => release.reasons), []);
    assert.deepEqual(await rowsOf("select count(*) from appended"), [[3]]);
    assert.deepEqual(await changes("history"), []);
  });

  await step("goes on with exact decimals", async () => {
    const price = engine === "sqlite" ? 0.07 : "12345678901234567.89";
    folder.write({
      "data/feed.csv": `id,price,units,note,seen\n4,${price},1,d,2024-04-04T00:00:00Z\n`,
    });
    await run(options);
    for (const table of ["keyed", "appended"]) {
      assert.deepEqual(await rowsOf(`select price, seen from ${table} order by id`), [
        [19.99, "2024-04-01 02:00:00"],
        [0.125, "2024-04-02 00:00:00"],
        [1.1, "2024-04-03 00:00:00"],
        [price, "2024-04-04 00:00:00"],
      ]);
      assert.deepEqual(await rowsOf(`select amount from ${table} where id = 4`), [[price]]);
    }
  });
});

forEachEngine("0.1.0: history that is built anew is known for what it was", async ({ config }) => {
  using folder = restoreArchive("floats", config);
  Deno.removeSync(folder.path(".tieout"), { recursive: true });
  // Only the latest release counts, and each engine has digests of its own.
  const engine = config.engine.kind ?? config.engine;
  for (const { name } of Deno.readDirSync(folder.path("sessions/history/releases"))) {
    if (name === engine) continue;
    Deno.removeSync(folder.path(`sessions/history/releases/${name}`), { recursive: true });
  }
  const reasons = async (feed) => {
    folder.write({ "data/feed.csv": feed });
    const { sessions } = await run({ ...folder.options, session: "history" });
    await forget(folder);
    return sessions[0].release.reasons;
  };
  const orders = folder.read("data/orders.csv");
  assert.deepEqual(await reasons(orders), []);
  assert.match((await reasons(orders.replace(",b,", ",c,"))).join(), /history of keyed is lost/);
});
