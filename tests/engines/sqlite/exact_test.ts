/** Money on SQLite, against arithmetic in whole cents. */

import assert from "node:assert/strict";
import { project } from "../../support.ts";
import { withGateway } from "../engines.ts";

const CONFIG = { "tieout.config.ts": { engine: "sqlite" } };

const VALUES = [
  ["select customer from ledger group by customer having sum(amount) > 0", []],
  ["select 0.10 + 0.20 - 0.30", [[0]]],
  ["select floor(price * 100), cast(price * 100 as integer) from item", [[1999, 1999]]],
  ["select sum(amount) over (order by n) from ledger", [[0.1], [0.3], [0]]],
  ["select sum(amount) over (order by n rows 1 preceding) from ledger", [[0.1], [0.3], [-0.1]]],
  ["select avg(abs(amount)) = 0.2, total(amount), sum(null + amount) from ledger", [[1, 0, null]]],
  ["select sum(distinct amount) filter (where n < 3) from ledger", [[0.3]]],
  ["select sum(amount) from ledger where n > 3", [[null]]],
  ["select round(1.07 * 2.5, 2), round(-1.005, 2), round(1250, -2)", [[2.68, -1.01, 1300]]],
  ["select 0.3 / 0.1, 0.3 % 0.1, 5.5 % 2, mod(0.7, 0.2), 0.3 / 0", [[3, 0, 1.5, 0.1, null]]],
  ["select cast(1.005 as decimal(10, 2))", [[1.01]]],
  ["select sum(cents / 100.0) from (select 10 as cents union select 20)", [[0.3]]],
  ["select(price)*3-- a\n-/* b */(price+0.01)*-1 from item", [[79.97]]],
  ["select sum(tripled), sum(rounded) from lines where n < 3", [[0.9, 0.3]]],
  ["select 0.1 + 0.2 in sums from (select 1) where 0.1 + 0.2 in (0.3)", [[1]]],
  ["select sum(value), sum(value * 3) from json_each('[0.1, 0.2]')", [[0.3, 0.9]]],
  ["select sum(value + 1) from json_each('[9007199254740991, 0]')", [["9007199254740993"]]],
  [`select ${Array(300).fill("price").join(" + ")} as total from item`, [[5997]]],
  ["select cast(0.1 as double precision) + 0.2", [[0.30000000000000004]]],
];

Deno.test("arithmetic on decimals is exact, or refused", async () => {
  using folder = project({
    ...CONFIG,
    "data/ledger.csv": "n,customer,amount\n1,a,0.10\n2,a,0.20\n3,a,-0.30\n",
    "data/item.csv": "price\n19.99\n",
    "data/sums.csv": "v\n0.3\n",
    "data/vast.csv": `v\n${"9007199254740.99\n".repeat(99)}`,
    "models/lines.sql":
      "select n, amount * 3 as tripled, round(n * 1e-1, 2) as rounded from ledger",
  });
  await withGateway(folder, async (gateway, { engine }) => {
    for (const [sql, rows] of VALUES) {
      const answer = await gateway.read(sql);
      assert.deepEqual([sql, answer.reason, answer.rows], [sql, "", rows]);
      assert.deepEqual((await engine.read(sql)).rows, rows, sql);
    }
    const { columns } = await gateway.read("select SUM(amount), (amount+1) * 2 from ledger");
    assert.deepEqual(columns.map(({ name }) => name), ["SUM(amount)", "(amount+1) * 2"]);
    // 891,712,726,219,358.01 lies between two floats.
    assert.match((await gateway.read("select sum(v) from vast")).reason, /more digits than/);
    await assert.rejects(engine.read("select sum(v) from vast"), /more digits than/);
  });
});

Deno.test("sums, products and roundings of random amounts agree with whole cents", async () => {
  let state = 20260301;
  const below = (limit) => (state = state * 48271 % 2147483647) % limit;
  const spell = (units, scale) => Number(`${units}e-${scale}`);
  const lines = Array.from({ length: 2000 }, (_, id) => (
    { id, group: below(20), cents: below(2e8) - 1e8, count: below(50), rate: below(1000) }
  ));
  const csv = lines.map(({ id, group, cents, count, rate }) =>
    [id, group, spell(cents, 2).toFixed(2), count, spell(rate, 3).toFixed(3)].join()
  );
  using folder = project({ ...CONFIG, "data/t.csv": ["id,g,price,n,rate", ...csv].join("\n") });
  const tax = ({ cents, rate }) =>
    Math.sign(cents) * Math.floor((Math.abs(cents) * rate + 500) / 1000);
  const expected = Array.from({ length: 20 }, (_, g) => {
    const sum = (of) =>
      lines.filter(({ group }) => group === g).reduce((all, one) => all + of(one), 0);
    return [
      spell(sum(({ cents }) => cents), 2),
      spell(sum(({ cents, count }) => cents * count - 1), 2),
      spell(sum(tax), 2),
      sum(({ cents }) => cents),
      sum(({ cents }) => cents) / sum(() => 100),
    ];
  });
  const { rows } = await withGateway(
    folder,
    (gateway) =>
      gateway.read(`select sum(price), sum(price * n - 0.01), sum(round(price * rate, 2)),
      sum(floor(price * 100)), avg(price) from t group by g order by g`),
  );
  assert.deepEqual(rows, expected);
});

Deno.test("a function's fault is the statement's error, each time", async () => {
  using folder = project({ ...CONFIG, "data/t.csv": "name\nx\n" });
  await withGateway(folder, async (gateway, { engine }) => {
    const sql = "select name regexp '(' from t";
    for (let round = 0; round < 2; round++) {
      assert.match((await gateway.read(sql)).reason, /not a valid regular expression/);
      await assert.rejects(engine.read(sql), /not a valid regular expression/);
    }
    assert.deepEqual((await gateway.read("select name regexp 'x' from t")).rows, [[1]]);
  });
});
