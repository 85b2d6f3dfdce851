import assert from "node:assert/strict";
import { problemsOf } from "../../support.ts";
import { withGateway } from "../engines.ts";
import { testPostgres } from "./support.ts";

const outcomes = ({ tables }) =>
  Object.fromEntries(
    tables.map((
      { name, rows, reused, problem },
    ) => [name, problem?.message ?? `${rows} ${reused ? "kept" : "made"}`]),
  );

testPostgres(
  "a live table is read anew on every run, and is left free",
  async ({ admin, owner, folder, configure, check, ask }) => {
    await admin(
      `create table orders (id int, "Zone" varchar(9)); insert into orders values (1, 'a')`,
      `grant select on orders to ${owner}`,
    );
    configure({ sources: { sales: { table: "public.orders" }, gone: { table: "public.nope" } } });
    folder.write({
      "models/zones.sql": "select distinct zone from sales",
      "models/sneaky.sql": "select id from public.orders",
    });
    assert.deepEqual(outcomes(await check()), {
      sales: "1 made",
      zones: "1 made",
      gone: 'Cannot read "gone" from public.nope: relation "public.nope" does not exist',
      sneaky:
        'Cannot build "sneaky": public.orders is not a source: declare it as sources.NAME.table, and read it by that name',
    });

    configure({ sources: { sales: { table: "public.orders" } } });
    Deno.removeSync(folder.path("models/sneaky.sql"));
    await check();
    await admin("insert into orders values (2, 'B')");
    assert.deepEqual(outcomes(await check()), { sales: "2 made", zones: "2 made" });
    const { columns, rows } = await ask("select zone from sales order by 1");
    assert.deepEqual([columns, rows], [[{ name: "Zone", type: "text" }], [["a"], ["B"]]]);
    await admin("drop table orders"); // Fails if a view of tieout's still depends on it.
  },
);

testPostgres(
  "a model writes nothing, whatever it calls",
  async ({ admin, owner, folder, check }) => {
    await admin(`create table log (n int); create sequence ids; grant all on log, ids to ${owner};
    create function note() returns int language sql as 'insert into public.log values (1) returning n';
    create function disguised() returns int stable language plpgsql as 'begin return public.note(); end';
    create function folded() returns int immutable language plpgsql as 'begin return public.note(); end';
    create function next_id() returns bigint language sql as $$select nextval('public.ids')$$;
    create function blob() returns oid language plpgsql as 'begin return lo_create(0); end'`);
    const models = {
      plain: "select public.note() as n",
      in_cte: "with k as materialized (select public.note() as n) select max(n) as n from k",
      in_from: "select n from public.note() as n",
      disguised: "select public.disguised() as n",
      folded: "select public.folded() as n",
      counter: "select public.next_id() as n",
      blob: "select public.blob() as n",
      built_in: "select nextval('public.ids') as n",
      deleting: "with k as (delete from public.log returning n) select n from k",
    };
    for (const [name, sql] of Object.entries(models)) folder.write({ [`models/${name}.sql`]: sql });
    const { tables } = await check();
    assert.equal(tables.length, 9);
    for (const { name, problem } of tables) {
      assert.match(
        problem?.message ?? `${name} was built`,
        /read-only|a model cannot|only a SELECT/,
      );
    }
    assert.deepEqual(
      await admin(
        "select (select count(*)::int from log), (select count(*)::int from pg_largeobject_metadata), is_called from ids",
      ),
      [[0, 0, false]],
    );
  },
);

testPostgres(
  "what a user's function gave is never reused, nor what was built on it",
  async ({ admin, folder, check, ask }) => {
    const define = (n) =>
      admin(`create or replace function rate() returns int language sql as 'select ${n}'`);
    folder.write({
      "models/a.sql": "select public.rate() as n",
      "models/b.sql": "select n from a",
      "models/c.sql": "select 1 as n",
    });
    await define(1);
    await check();
    await define(2);
    assert.deepEqual(outcomes(await check()), { a: "1 made", b: "1 made", c: "1 kept" });
    assert.deepEqual((await ask("select n from b")).rows, [[2]]);
  },
);

testPostgres(
  "a schema that tieout did not make is never touched",
  async ({ admin, owner, folder, check }) => {
    folder.write({ "models/m.sql": "select 1 as n" });
    for (const schema of ["tieout", "tieout__run"]) {
      await admin(
        `set role ${owner}; create schema ${schema}; create table ${schema}.m as select 7`,
      );
      assert.match(
        (await problemsOf(check())).join(),
        new RegExp(`^foreign-schema: The schema ${schema} `),
      );
      assert.deepEqual(await admin(`table ${schema}.m`), [[7]]);
      assert.deepEqual(
        await admin("select nspname::text from pg_namespace where nspname ~ '^tieout'"),
        [[schema]],
      );
      await admin(`drop schema ${schema} cascade`);
    }
  },
);

testPostgres(
  "the swap is whole or nothing, and drops no one's view",
  async ({ admin, folder, check }) => {
    const write = (n) =>
      folder.write({ "models/a.sql": `select ${n} as n`, "models/b.sql": `select ${n} as n` });
    const published = () => admin("select a.n, b.n from tieout.a, tieout.b");
    write(1);
    await check();
    await admin("create view mine as table tieout.b");
    write(2);
    assert.match((await problemsOf(check())).join(), /view public.mine depends on table tieout.b/);
    assert.deepEqual(await published(), [[1, 1]]);
    await admin("drop view mine");
    await check();
    assert.deepEqual(await published(), [[2, 2]]);
    await admin("drop table tieout.a");
    assert.deepEqual(outcomes(await check()), { a: "1 made", b: "1 kept" });
  },
);

testPostgres(
  "a second writer waits, though it has another output folder",
  async ({ folder, check }) => {
    folder.write({ "models/m.sql": "select 1 as n" });
    const waiting = Promise.withResolvers();
    const onEvent = (event) => event.type === "waiting" && waiting.resolve(event.message);
    let second;
    await withGateway(folder, async (gateway) => {
      second = check({ out: folder.path("elsewhere"), onEvent });
      assert.equal(
        await Promise.race([waiting.promise, second]),
        "Waiting for another run in the schema tieout",
      );
      assert.deepEqual((await gateway.read("select n from m")).rows, [[1]]);
    });
    assert.equal((await second).ok, true);
  },
);

// The server is in Chatham's time zone, writes German dates, rounds floats and sorts as Swedes do.
testPostgres(
  "values are exact, whatever the server's time zone and locale",
  async ({ folder, ask }) => {
    folder.write({
      "data/t.csv":
        'Start Date,word\n2026-01-02,b\n2026-01-03,\\.\n2026-01-04,Z\n2026-01-05,"\\N"\n',
      "models/words.sql": `select 'a' as word union all select word from t`,
    });
    const { columns, rows } = await ask(`select
    timestamptz '2026-01-02 23:30:00.5-02', min("Start Date"), max(t."START DATE") as "Last ""Day""",
    0.1::float8 + 0.2::float8, 12345678901234567890.10, 0.10, 100.0, 0.0000001, 'NaN'::float8,
    '\\x01ff'::bytea, E'\\'"Kept"', (select string_agg(word, ' ' order by word collate "C") from words) from t`);
    assert.deepEqual(rows, [[
      "2026-01-03 01:30:00.500",
      "2026-01-02",
      "2026-01-05",
      0.30000000000000004,
      "12345678901234567890.1",
      0.1,
      100,
      1e-7,
      "NaN",
      "01ff",
      `'"Kept"`,
      "Z \\. \\N a b",
    ]]);
    assert.equal(columns[2].name, 'Last "Day"');
  },
);

testPostgres(
  "a test that calls a function of the user's is never reused",
  async ({ admin, folder, check }) => {
    const define = (cap) =>
      admin(`create or replace function public.fits(bigint) returns boolean immutable
        language sql as 'select $1 <= ${cap}'`);
    await define(5);
    await admin("create operator public.!# (rightarg = bigint, function = public.fits)");
    await admin("create domain public.small as bigint check (public.fits(value))");
    folder.write({
      "data/t.csv": "n\n3\n",
      "checks/t.ts": {
        model: "t",
        tests: [
          { expression_is_true: { name: "rule", expression: "public.fits(n)" } },
          {
            expression_is_true: {
              name: "where",
              expression: "n < 0",
              where: "not public.fits(n)",
              allow_empty: true,
            },
          },
          { name: "query", sql: "select * from t where not public.fits(n)" },
          { name: "operator", sql: "select * from t where not (operator(public.!#) n)" },
          { name: "cast", sql: "select * from t where n::public.small < 0" },
          { name: "long cast", sql: "select * from t where cast(n as public.small) < 0" },
          { name: "no schema", sql: "select * from t where not fits(n)" },
          { expression_is_true: { name: "built in", expression: "abs(n) = 3" } },
        ],
      },
    });
    const statuses = ({ checks }) => checks.map(({ status }) => status).join(" ");
    assert.equal(statuses(await check()), "pass pass pass pass pass pass pass pass");
    await define(2);
    const second = await check();
    assert.equal(statuses(second), "fail fail fail fail error error fail pass");
    assert.equal(second.checks.at(-1).reused, true);
  },
);
