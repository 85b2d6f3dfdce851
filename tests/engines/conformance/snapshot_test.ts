import assert from "node:assert/strict";
import { query } from "../../../lib/workspace/query.ts";
import { run } from "../../../lib/workspace/run.ts";
import { project } from "../../support.ts";
import { forEachEngine, withGateway } from "../engines.ts";

forEachEngine("a snapshot", async ({ config, step }) => {
  const first = { "data/t.csv": "n\n1\n", "models/m.sql": "select sum(n) as n from t" };
  using folder = project({ "tieout.config.ts": config, "data/u.csv": "n\n7\n", ...first });
  const build = async (options) => {
    const { tables } = await run({ project: folder.dir, ...options });
    const outcomes = tables.map(({ name, status, reused }) => [name, reused ? "reused" : status]);
    return Object.fromEntries(outcomes);
  };
  const ask = async (sql) => {
    const { rows, reason } = await query(sql, { project: folder.dir });
    return reason || rows;
  };

  await step("is built, and kept while its inputs stand", async () => {
    assert.deepEqual(await build(), { t: "pass", u: "pass", m: "pass" });
    assert.deepEqual(await build(), { t: "reused", u: "reused", m: "reused" });
  });

  await step("is left whole by a run that fails or is stopped", async () => {
    folder.write({ "data/t.csv": "n\n2\n", "models/m.sql": "select gone from t" });
    assert.equal(await ask("select n from m"), "table m was not built");

    folder.write({ "models/m.sql": first["models/m.sql"] });
    const stop = new AbortController();
    const onEvent = ({ type, table }) => type === "table" && table.name === "m" && stop.abort();
    await assert.rejects(build({ signal: stop.signal, onEvent }), { name: "AbortError" });

    folder.write(first);
    assert.deepEqual(await build(), { t: "reused", u: "reused", m: "reused" });
    assert.deepEqual(await ask("select t.n, m.n from t, m"), [[1, 1]]);
  });

  await step("mixes kept tables with new ones", async () => {
    folder.write({
      "data/t.csv": "n\n2\n3\n",
      "models/summed.sql": "select m.n + u.n as n from m, u",
    });
    assert.deepEqual(await build(), { t: "pass", u: "reused", m: "pass", summed: "pass" });
    assert.deepEqual(await ask("select summed.n, u.n from summed, u"), [[12, 7]]);
  });

  await step(
    "loses a table with its file, and takes no model that is wrong or writes",
    async () => {
      Deno.removeSync(folder.path("data/u.csv"));
      folder.write({
        "models/twice.sql": "select n, n as N from t",
        "models/writes.sql": "with k as (select 1) delete from t returning n",
        "models/hides.sql": "with k as (delete from t returning n) select n from k",
      });
      const errors = { summed: "error", twice: "error", writes: "error", hides: "error" };
      assert.deepEqual(await build(), { t: "reused", m: "reused", ...errors });
      assert.deepEqual(await ask("select count(*) from t"), [[2]]);
    },
  );
});

/** Tables that differ from each other, if only just. */
const DISTINCT = {
  plain: "a,b\n1,x\n2,y\n",
  swapped: "a,b\n1,y\n2,x\n",
  thrice: "a,b\n1,x\n2,y\n2,y\n2,y\n",
  with_null: "a,b\n1,x\n2,\n",
  with_word: "a,b\n1,x\n2,NULL\n",
  comma_left: 'a,b\n"p,q",r\n',
  comma_right: 'a,b\np,"q,r"\n',
  null_left: "a,b\n,r\n",
  null_right: "a,b\nr,\n",
  near: "a,b\n9007199254740992,3e-1\n",
  next_integer: "a,b\n9007199254740993,3e-1\n",
  next_float: "a,b\n9007199254740992,3.0000000000000004e-1\n",
  empty: "a,b\n",
};

forEachEngine(
  "the digest follows allowed values, and not their order",
  async ({ config }) => {
    const tables = { ...DISTINCT, reordered: "a,b\n2,y\n1,x\n", wider: "a,b,c\n1,x,5\n2,y,6\n" };
    const names = Object.keys(tables);
    using folder = project(
      Object.fromEntries(names.map((name) => [`data/${name}.csv`, tables[name]])),
    );
    const digestsHiding = (hide, of) => {
      folder.write({
        "tieout.config.ts": { ...config, gateway: { allow: names, hide, max_rows: 1 } },
      });
      return withGateway(folder, (gateway) => gateway.digests(of));
    };

    const { reordered, ...others } = await digestsHiding([], names);
    assert.equal(reordered, others.plain);
    assert.equal(new Set(Object.values(others)).size, names.length - 1);
    assert.deepEqual(await digestsHiding(["wider.c"], ["wider"]), { wider: others.plain });
  },
);
