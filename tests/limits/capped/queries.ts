import assert from "node:assert/strict";
import { tablesRead } from "../../../lib/sql/reads.ts";
import { forEachEngine, withGateway } from "../../engines/engines.ts";
import { project } from "../../support.ts";
import { assertRefusal, times } from "../refusal.ts";

const RESULT = ["at least", "100,000,000"];

/** SQL for a text of so many characters. Trino makes none past 1 MB, and so has no giant cell. */
const TEXT = {
  sqlite: (length) => `hex(zeroblob(cast((${length}) / 2 as integer)))`,
  duckdb: (length) => `repeat('${"x".repeat(100)}', (${length}) // 100)`,
  postgres: (length) => `repeat('${"x".repeat(100)}', cast((${length})::int / 100 as integer))`,
  trino: (length) => `rpad('x', ${length}, 'y')`,
};

forEachEngine("a query and its result are held to their limits", async ({ engine, config }) => {
  using folder = project({
    "tieout.config.ts": { ...config, gateway: { max_seconds: 600 } },
    "data/t.csv": `n\n${times(2000, (n) => n).join("\n")}\n`,
  });
  const text = TEXT[engine];
  await withGateway(folder, async (gateway) => {
    const refuses = async (sql, status, size) => {
      const answer = await gateway.read(sql);
      assertRefusal(answer, size);
      assert.deepEqual([answer.status, answer.rows], [status, []]);
    };
    await refuses("select 1".padEnd(1_000_001), "blocked", ["1,000,001", "1,000,000"]);
    // Together these are more than the heap can hold.
    await refuses(`select ${text("300000 + n")} as a from t`, "error", RESULT);
    if (engine !== "trino") await refuses(`select ${text(101e6)} as a`, "error", RESULT);

    assert.deepEqual((await gateway.read("select 1".padEnd(1_000_000))).rows, [[1]]);
    assert.equal((await gateway.read(`select ${text(1e6)} as a`)).rows[0][0].length, 1e6);
    if (engine !== "sqlite") return;
    await refuses(`select ${text(550e6)}`, "error", RESULT);
    await refuses(
      "select replace(hex(zeroblob(1e5)), '0', char(1)) from t limit 90",
      "error",
      RESULT,
    );
    const { reason } = await gateway.read(`select ${"1 + ".repeat(500)}1, ${"1,".repeat(30_000)},`);
    assert.equal(reason, 'near ",": syntax error');
  });
});

Deno.test("the tables of deeply nested SQL are found", () => {
  assert.equal(tablesRead("select * from t, (".repeat(50_000)).length, 50_000);
});
