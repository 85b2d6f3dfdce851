import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openEngine } from "../../../lib/engines/registry.ts";
import { project, ROOT } from "../../support.ts";
import { withGateway } from "../engines.ts";

const LIMITS = { maxRows: 100, maxSeconds: 20 };
const RIDERS = `from (values (1, 'N', 'ann@example.com'), (2, 'S', 'bo@example.com'))
  v(id, zone, email)`;

const open = ({ dir }) => openEngine("duckdb", { folder: dir, guarded: false });
const rowsOf = async (engine, sql) => (await engine.read(sql)).rows;

async function begun(folder, keys = {}) {
  const engine = await open(folder);
  await engine.begin(new Map(Object.entries(keys)));
  return engine;
}

Deno.test("values are exact, for the owner and through the guard", async () => {
  using folder = project();
  await using engine = await begun(folder);
  const cases = [
    [
      "170141183460469231731687303715884105727",
      "integer",
      "170141183460469231731687303715884105727",
    ],
    ["7::hugeint", "integer", 7],
    ["12.50", "decimal", 12.5],
    ["100.00", "decimal", 100],
    ["0.00", "decimal", 0],
    ["-0.0000001", "decimal", -1e-7],
    ["-0.12345678901234567891::decimal(20, 20)", "decimal", "-0.12345678901234567891"],
    ["9007199254740993.10", "decimal", "9007199254740993.1"],
    ["0.1::float", "float", 0.1],
    ["'nan'::double", "float", "NaN"],
    ["'-inf'::double", "float", "-Infinity"],
    ["timestamptz '2026-07-01 00:30:00.5+02'", "timestamp", "2026-06-30 22:30:00.500"],
    ["timestamptz '2026-07-01 00:30:00+02'::date", "date", "2026-06-30"],
    ["'1969-12-31 23:59:59.123456789'::timestamp_ns", "timestamp", "1969-12-31 23:59:59.123456789"],
    ["date '0987-01-02'", "date", "0987-01-02"],
    ["'infinity'::date", "date", "infinity"],
    ["time '03:04:05'", "text", "03:04:05"],
    ["interval 2 day", "text", "2 days"],
    ["[1, null]", "text", "[1, NULL]"],
    ["{a: 9007199254740993, b: 'x, y'}", "text", "{'a': 9007199254740993, 'b': 'x, y'}"],
    ["'\\x00\\xFF'::blob", "text", "00ff"],
    ["'a' || chr(0) || 'b'", "text", "a\0b"],
  ];
  const sql = `select ${cases.map(([value], i) => `${value} as c${i}`)}`;
  const table = await engine.build({ name: "t", sql }, "1");
  await using guard = await engine.guard([{ ...table, hidden: [] }]);
  for (
    const { columns, rows } of [await engine.read("from t"), await guard.read("from t", LIMITS)]
  ) {
    assert.deepEqual(cases.map(([value], i) => [value, columns[i].type, rows[0][i]]), cases);
  }
});

Deno.test("the owner's SQL cannot write, read a file or fetch an extension", async () => {
  using folder = project({ "x.csv": "a\n1\n" });
  await using engine = await begun(folder);
  await engine.build({ name: "t", sql: "select 1 as n" }, "1");
  const [file, out] = [join(folder.dir, "x.csv"), join(folder.dir, "out.csv")];
  for (
    const sql of [
      "drop table t",
      "select 1; drop table t",
      "with gone as (delete from t returning n) select * from gone",
      "with more as (insert into t values (2) returning n) select 1",
      "with gone as (delete from t returning n) pivot gone on n",
      "pivot query('with gone as (delete from t returning n) from gone') on n",
      "create table u as pivot t on n",
      `copy t to '${out}'`,
      `with c as (copy t to '${out}') select 1`,
      `select * from '${file}'`,
      `select * from read_csv('${file}')`,
      "select * from checkpoint()",
    ]
  ) {
    await assert.rejects(engine.read(sql), (error) => error.cause.kind === "refused", sql);
    await assert.rejects(engine.build({ name: "u", sql }, "1"), { name: "SqlError" }, sql);
  }
  assert.deepEqual(await rowsOf(engine, "select n, 'update' from t"), [[1, "update"]]);
  assert.ok(!existsSync(out));
  const settings = "select value from duckdb_settings() where name like 'auto%known_extensions'";
  assert.deepEqual(await rowsOf(engine, settings), [["false"], ["false"]]);
});

Deno.test("a PIVOT with no IN list builds, and runs unless it reads a hidden column", async () => {
  using folder = project();
  await using engine = await begun(folder);
  const riders = await engine.build({ name: "All riders", sql: RIDERS }, "1");
  const sql = `pivot (select id, zone from "All riders") on zone using sum(id)`;
  const { columns, rows } = await engine.build({ name: "wide", sql }, "1");
  assert.deepEqual([columns.map(({ name }) => name), rows], [["N", "S"], 1]);
  await using guard = await engine.guard([{ ...riders, hidden: ["email"] }]);
  const reads = { "All riders": ["id", "zone"] };
  assert.deepEqual(await guard.read(`${sql}; -- end`, LIMITS), { columns, rows: [[1, 2]], reads });
  for (const on of ["email using sum(id) group by zone", "zone using sum(id)"]) {
    await assert.rejects(guard.read(`pivot "All riders" on ${on}`, LIMITS), {
      message: "column All riders.email is not allowed",
    });
  }
});

Deno.test("the guard runs DuckDB's own kinds of query", async () => {
  using folder = project();
  await using engine = await begun(folder);
  const riders = await engine.build({ name: "riders", sql: RIDERS }, "1");
  const cased = await engine.build({ name: "cased", sql: "select 'a' collate nocase as s" }, "1");
  await using guard = await engine.guard([{ ...riders, hidden: ["email"] }, {
    ...cased,
    hidden: [],
  }]);
  for (
    const [sql, rows] of [
      ["select * exclude (email) from main.riders where id = 1", [[1, "N"]]],
      ["from riders select columns('z.*') qualify row_number() over (order by id) = 2", [["S"]]],
      ["select max from (summarize select id from riders)", [["2"]]],
      ["select sum(n) from riders, range(id) r(n)", [[1]]],
      ["select list_transform([id], lambda x: x + 1)[1] from riders order by all", [[2], [3]]],
      ["select a.id from riders a asof join riders b on a.id > b.id", [[2]]],
      ["select count(*) from query_table('cased') where s = 'A'", [[1]]],
      ["select value from (unpivot (select id from riders) on id) order by 1", [[1], [2]]],
    ]
  ) {
    assert.deepEqual((await guard.read(sql, LIMITS)).rows, rows, sql);
  }
  assert.match(String((await guard.read("explain select id from riders", LIMITS)).rows), /riders/);
  await assert.rejects(guard.read("explain analyze from riders", LIMITS), /email is not allowed/);
  await assert.rejects(
    guard.read("explain analyze create table t (n int)", LIMITS),
    /only a SELECT/,
  );
});

Deno.test("the guard's files hold no hidden value, even one that was allowed before", async () => {
  using folder = project();
  await using engine = await begun(folder);
  const riders = await engine.build({ name: "riders", sql: RIDERS }, "1");
  const copies = join(folder.dir, "allowed");
  for (const hidden of [[], ["email"]]) {
    await using guard = await engine.guard([{ ...riders, hidden }]);
    await guard.read("select id from riders", LIMITS);
    const bytes = readdirSync(copies).map((file) => readFileSync(join(copies, file), "latin1"));
    assert.equal(bytes.join().includes("ann@"), hidden.length === 0);
  }
});

Deno.test("a run killed midway leaves the published tables, and none of its own", async () => {
  using folder = project();
  {
    await using engine = await begun(folder);
    await engine.build({ name: "t", sql: "select 'old' as s" }, "1");
    await engine.publish();
  }
  const registry = new URL("../../../lib/engines/registry.ts", import.meta.url);
  const code = `const { openEngine } = await import("${registry}");
    const engine = await openEngine("duckdb", { folder: ${JSON.stringify(folder.dir)} });
    await engine.begin(new Map([["t", "2"]]));
    for (const name of ["t", "u"]) await engine.build({ name, sql: "select 'new' as s" }, "2");
    Deno.kill(Deno.pid, "SIGKILL");`;
  const killed = await new Deno.Command(Deno.execPath(), { args: ["eval", code], cwd: ROOT })
    .output();
  assert.equal(killed.signal, "SIGKILL");
  await using engine = await begun(folder, { t: "1", u: "2" });
  assert.deepEqual(await rowsOf(engine, "from t"), [["old"]]);
  await assert.rejects(engine.read("from u"), { message: "no such table: u" });
});

Deno.test("a damaged snapshot is replaced", async () => {
  for (const file of ["snapshot.duckdb", "snapshot.duckdb.wal"]) {
    using folder = project();
    await (await begun(folder))[Symbol.asyncDispose]();
    writeFileSync(join(folder.dir, file), "not a database".repeat(2000));
    await using engine = await begun(folder);
    assert.equal((await engine.build({ name: "t", sql: "from range(3)" }, "1")).rows, 3);
  }
});

Deno.test("an error points at its token, and suggests no column", async () => {
  using folder = project();
  await using engine = await begun(folder);
  await engine.build({ name: "riders", sql: RIDERS }, "1");
  await assert.rejects(engine.read("select emial from riders"), {
    message: "no such column: emial",
  });
  const hint = 'Did you mean "floor"?';
  const cases = [["select 1,\n  'é' frm x", "x"], ["select\n  flor(1)", "flor", { hint }]];
  for (const [sql, token, more] of cases) {
    await assert.rejects(engine.build({ name: "t", sql }, "1"), {
      cause: { kind: "invalid", offset: sql.lastIndexOf(token), ...more },
    });
  }
});

Deno.test("without --allow-ffi, the message names that flag", async () => {
  using folder = project({ "tieout.config.ts": { engine: "duckdb" }, "models/m.sql": "select 1" });
  const flags = ["--allow-read", "--allow-write", "--allow-env", "--allow-run"];
  const args = ["run", ...flags, "main.ts", "check", "--project", folder.dir];
  const { code, stderr } = await new Deno.Command(Deno.execPath(), { args, cwd: ROOT }).output();
  assert.equal(code, 2);
  assert.match(new TextDecoder().decode(stderr), /missing-permission.*--allow-ffi/);
});

Deno.test("a division by zero is an error, since NaN and infinity would pass a lower bound", async () => {
  using folder = project();
  await using engine = await begun(folder);
  const table = await engine.build({ name: "t", sql: "select 0 as n" }, "1");
  await using guard = await engine.guard([{ ...table, hidden: [] }]);
  for (const ratio of ["n / n", "1.5::double / n", "1 // n", "1.5::double % n"]) {
    const sql = `select ${ratio} >= 0 as holds from t`;
    await assert.rejects(engine.read(sql), /division by zero: .*nullif/, sql);
    await assert.rejects(engine.build({ name: "u", sql }, "1"), /division by zero/, sql);
    await assert.rejects(guard.read(sql, LIMITS), /division by zero/, sql);
  }
  const guarded = "select 1 / nullif(n, 0), case when n <> 0 then 1 / n end from t";
  assert.deepEqual(await rowsOf(engine, guarded), [[null, null]]);
});

Deno.test("what is computed from a decimal is one, unless it is a quotient", async () => {
  using folder = project({
    "tieout.config.ts": { engine: "duckdb" },
    "data/t.csv": "price\n0.1\n0.2\n",
  });
  await withGateway(folder, async (gateway) => {
    for (
      const [select, type] of [
        ["price", "decimal"],
        ["distinct t.price", "decimal"],
        ["*", "decimal"],
        ["price, price::text", "decimal"],
        ["sum(price) as price", "decimal"],
        ['sum(price) "price"', "decimal"],
        ["price / 3 price", "float"],
        ["price: avg(price)", "float"],
        ["* replace (price * 3 as price)", "decimal"],
      ]
    ) {
      const { columns } = await gateway.read(`select ${select} from t`);
      assert.deepEqual(columns[0], { name: "price", type }, select);
    }
  });
});
