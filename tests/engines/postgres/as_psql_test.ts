/** The same SQL gives what psql gives the building login, in a query, a model and a test. */

import assert from "node:assert/strict";
import { withGateway } from "../engines.ts";
import { testPostgres } from "./support.ts";

const asPrinted = (rows) =>
  rows.map((row) =>
    row.map((cell) => typeof cell === "boolean" ? String(cell)[0] : String(cell ?? ""))
  );

const statuses = ({ checks }) => checks.map(({ status }) => status).join(" ");
const live = (...names) =>
  Object.fromEntries(names.map((name) => [name, { table: `public.${name}` }]));

/**
 * Each query gives one value named `v`. It is asked through the gateway, built as a model, and run
 * as a test that passes only on psql's answer. `expected` shows that the case is the intended one.
 */
async function answersAsPsql({ folder, psql, check }, cases) {
  const queries = Object.keys(cases);
  const printed = queries.map((sql) => psql(sql));
  assert.deepEqual(printed, Object.values(cases).map((expected) => [[expected]]));
  queries.forEach((sql, i) => {
    const [[text]] = psql(`select v::text from (${sql}) as q`);
    const differs =
      `select * from (${sql}) as q where v::text collate "C" is distinct from '${text}'`;
    folder.write({
      [`models/m${i}.sql`]: sql,
      [`checks/m${i}.ts`]: { model: `m${i}`, tests: [{ name: "same", sql: differs }] },
    });
  });
  const { tables, checks } = await check();
  assert.deepEqual(tables.flatMap(({ problem }) => problem?.message ?? []), []);
  assert.deepEqual(
    checks.map(({ status, message }) => status + message),
    queries.map(() => "pass"),
  );
  await withGateway(folder, async (gateway) => {
    for (const [i, sql] of queries.entries()) {
      for (const asked of [sql, `select v from m${i}`]) {
        const { reason, rows } = await gateway.read(asked);
        assert.deepEqual([asked, reason, asPrinted(rows)], [asked, "", printed[i]]);
      }
    }
  });
}

// The server sorts as Swedes do, with "ä" after "z".
testPostgres("text has the database's collation, or its column's", async (test) => {
  const { admin, owner, folder, configure, ask } = test;
  await admin(
    `create collation caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
    create table people (name text, english text collate "en-US-x-icu", bytes text collate "C", loose text collate caseless);
    insert into people select n, n, n, n from unnest('{Zoe,adam,Adam,ärla,émile}'::text[]) as n;
    grant select on people to ${owner}`,
  );
  configure({ sources: live("people") });
  folder.write({
    "data/words.csv": "word\nZoe\némile\nadam\n",
    "models/passed.sql": "select * from people",
  });
  await answersAsPsql(test, {
    "select min(name) as v from people": "adam",
    "select max(name) as v from people": "ärla",
    "select max(english) as v from people": "Zoe",
    "select min(bytes) as v from people": "Adam",
    "select upper(name) as v from people where name like '%mile'": "ÉMILE",
    "select count(*) as v from people where name ilike 'É%'": "1",
    "select count(distinct loose) as v from people": "4",
    "select count(*) as v from people where loose = 'ADAM'": "2",
    "select count(*) as v from people where name = 'ADAM' collate caseless": "2",
    "with recursive r(s) as (select 'a'::text union all select s || name from r, people where s = 'a') select count(*) as v from r":
      "6",
  });
  const { rows } = await ask(`with recursive r(s) as (
      select 'x'::text union all select s || word from r, words where s = 'x')
    select min(word), max(upper(word)) filter (where word like '%mile'), (select count(*) from r),
      (select max(english) from passed), (select count(distinct loose) from passed)
    from words join people on word = english`);
  assert.deepEqual(rows, [["adam", "ÉMILE", 4, "Zoe", 4]]);
});

testPostgres("extensions, domains and enums are found on the login's search path", async (test) => {
  const { admin, owner, reader, configure } = test;
  await admin(`create schema "Ext"; grant usage on schema "Ext" to ${owner}, ${reader};
    alter role ${owner} set search_path = public, "Ext"; set search_path = public, "Ext";
    create extension citext schema "Ext"; create extension hstore; create extension pg_trgm;
    alter role ${owner} set pg_trgm.similarity_threshold = 0.1;
    create domain address as citext check (value like '%@%');
    create type size as enum ('small', 'medium', 'large');
    create table users (email citext, backup address, size size, code char(4), tags hstore);
    insert into users values ('Ann@x.test', 'ANN@X.TEST', 'large', 'ab', 'a=>1'), ('ann@X.test', 'bo@x.test', 'small', 'ab  ', 'b=>2');
    grant select on users to ${owner}`);
  configure({ sources: { users: { table: "users" } } });
  await answersAsPsql(test, {
    "select count(*) as v from users where email = 'ANN@x.test'": "2",
    "select count(*) as v from users a join users b on a.email = b.backup": "2",
    "select count(*) as v from users where email in ('ANN@X.test'::address) and backup like 'ann%'":
      "1",
    "select max(size) as v from users where size > 'small'::size": "large",
    "select max(code) as v from users where code = 'ab'": "ab  ",
    "select max(tags -> 'b') as v from users": "2",
    "select count(*) as v from users where email::text % 'annabel'": "2",
  });
});

testPostgres("the building login's settings hold for the gateway's too", async (test) => {
  const { admin, owner, reader, configure, ask } = test;
  await admin(`alter role ${owner} set timezone = 'America/New_York';
    alter role ${owner} set lc_time = 'de_DE.UTF-8'; alter role ${owner} set app.shop = 'north';
    alter role ${reader} set timezone = 'Asia/Tokyo'; alter role ${reader} set datestyle = 'YMD';
    create table sales as select timestamptz '2024-04-01 02:00+00' as at, 'north' as shop;
    alter database ${test.settings.database} set plpgsql.variable_conflict = use_column;
    create function shop_now() returns text language plpgsql
      as $$begin return current_setting('app.shop', true); end$$;
    create view mine as select * from sales where shop = shop_now();
    grant select on sales, mine to ${owner}`);
  configure({ sources: live("sales", "mine") });
  await answersAsPsql(test, {
    "select to_char(at::date, 'DD TMMonth') as v from sales": "31 März",
    "select count(*) as v from sales where at < '2024-04-01'": "1",
    "select extract(month from date '03/04/2024') as v": "4",
    "select count(*) as v from mine": "1",
  });
  const moments = [
    "2024-11-03 05:30:00.250",
    "2024-11-03 06:30:00",
    "2025-01-01 00:00:00.000001",
    "1800-01-01 00:00:00",
    "0001-01-01 01:00:00",
    "290000-03-01 00:00:00",
  ];
  const { rows } = await ask(
    `select ${moments.map((one) => `timestamptz '${one}+00'`)}, timestamptz 'infinity'`,
  );
  assert.deepEqual(rows, [[...moments, "infinity"]]);
});

for (
  const [locale, amounts, printed] of [
    ["ja_JP.UTF-8", [5000, -7], "￥5,000"],
    ["de_DE.UTF-8", [1234567.5, -0.07], "1.234.567,50 €"],
    ["C", [5000, -0.07], "$5,000.00"],
  ]
) {
  testPostgres(`money is its amount under ${locale}`, async (test) => {
    const { admin, owner, folder, configure, ask, check, psql, settings } = test;
    const [most, least] = amounts;
    await admin(`alter database ${settings.database} set lc_monetary = '${locale}'`);
    await admin(`create table bills as select unnest(array[${amounts}]::numeric[])::money as due;
      grant select on bills to ${owner}`);
    assert.deepEqual(psql("select max(due) from bills"), [[printed]]);
    const sum = Number(psql("select sum(due)::numeric from bills"));
    configure({ sources: live("bills") });
    const tests = (off) => [
      { accepted_range: { name: `range${off}`, min_value: least + off } },
      { accepted_values: { name: `values${off}`, values: [most, least + off] } },
      { aggregate_in_range: { name: `sum${off}`, aggregate: "sum", min_value: sum + off } },
      { aggregate_in_range: { name: `avg${off}`, aggregate: "avg", min_value: sum / 2 + off } },
    ];
    folder.write({
      "models/owed.sql": "select due from bills",
      "checks/owed.ts": { model: "owed", columns: { due: [...tests(0), "unique", ...tests(1)] } },
    });
    for (const _ of ["first", "again"]) {
      assert.equal(statuses(await check()), "pass pass pass pass pass fail fail fail fail");
    }
    const { columns, rows } = await ask(
      `select due, due::numeric, due = '${printed}', sum(due) over () from owed order by 1 desc`,
    );
    assert.deepEqual(rows, [[most, most, true, sum], [least, least, false, sum]]);
    assert.equal(columns[0].type, "decimal");
  });
}

testPostgres("built-in tests keep their meaning in any zone and collation", async (test) => {
  const { admin, owner, folder, configure, check } = test;
  // In the server's zone, both moments are on 2 March.
  await admin(`create extension citext; create domain moment as timestamptz;
    create collation caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
    create table t (at moment, plain timestamp, mail citext, loose text collate caseless, code char(3));
    insert into t values ('2026-03-01 23:00+00', '2026-03-01 23:00', 'a', 'a', 'a'),
      ('2026-03-02 01:00+00', '2026-03-02 01:00', 'A', 'A', 'A');
    grant select on t to ${owner}`);
  configure({ sources: live("t") });
  const now = "2026-03-02 03:30:00";
  const ofMoments = (id) => [
    { accepted_range: { min_value: "2026-03-01 23:00:00", max_value: "2026-03-02 01:00:00" } },
    { no_missing_dates: { from: "2026-03-01", to: "2026-03-02" } },
    { freshness: { name: `three${id}`, now, error_after: { count: 3, period: "hour" } } },
    { freshness: { name: `two${id}`, now, error_after: { count: 2, period: "hour" } } },
  ];
  const ofText = (id) => [
    { matches_regex: { name: `lower${id}`, pattern: "[a-z] *" } },
    { matches_regex: { name: `either${id}`, pattern: "[a-zA-Z] *" } },
    "unique",
  ];
  const recent = (interval) => ({
    recency: { name: `r${interval}`, field: "at", datepart: "hour", interval, now },
  });
  folder.write({
    "checks/t.ts": {
      model: "t",
      columns: {
        at: ofMoments(1),
        plain: ofMoments(2),
        mail: ofText(1),
        loose: ofText(2),
        code: ofText(3),
      },
      tests: [recent(3), recent(2)],
    },
  });
  assert.equal(
    statuses(await check()),
    "pass pass pass fail ".repeat(2) + "fail pass fail ".repeat(2) + "fail pass pass pass fail",
  );
});

testPostgres("nothing is reused after a setting that it could depend on changes", async (test) => {
  const { admin, owner, folder, check, ask } = test;
  const day = "timestamptz '2024-04-01 02:00+00'::date";
  folder.write({
    "models/m.sql": `select ${day} as day`,
    "checks/m.ts": {
      model: "m",
      tests: [{ name: "april", sql: `select * from m where ${day} < '2024-04-01'` }],
    },
  });
  await check();
  assert.deepEqual((await check()).checks.map(({ status, reused }) => [status, reused]), [[
    "pass",
    true,
  ]]);
  await admin(`alter role ${owner} set timezone = 'America/New_York'`);
  assert.equal(statuses(await check()), "fail");
  assert.deepEqual((await ask("select day from m")).rows, [["2024-03-31"]]);
});

testPostgres("a digest is the same under any collation, zone and currency", async (test) => {
  const { admin, owner, folder, configure } = test;
  const digests = () =>
    withGateway(
      folder,
      async (gateway) => Object.values(await gateway.digests(["t", "english", "v"])),
    );
  await admin(`create table t as select unnest('{b,Z,ä}'::text[]) as name, 5::money as due,
      timestamptz '2024-04-01 02:00+00' as at, array[timestamptz '2024-04-01 02:00+00'] as ats;
    create table english as select name collate "en-US-x-icu", due, at, ats from t;
    create view v as select * from t where at::date = '2024-03-31';
    alter role ${owner} set timezone = 'America/New_York';
    alter role ${owner} set lc_monetary = 'ja_JP.UTF-8';
    grant select on t, english, v to ${owner}`);
  configure({ sources: live("t", "english", "v") });
  const [first, ...others] = await digests();
  assert.deepEqual(others, [first, first]);
  await admin(`alter role ${owner} set timezone = 'UTC'; alter role ${owner} reset lc_monetary`);
  const [table, english, emptyView] = await digests();
  assert.deepEqual([table, english], [first, first]);
  assert.notEqual(emptyView, first);
});

testPostgres("a check step gives the same in the server as on fetched rows", async (test) => {
  const { admin, owner, folder, configure, check } = test;
  await admin(`create extension citext; create table t (who citext, code char(3), due money);
    insert into t values ('Ann', 'a', 1), ('ann', 'a', 2), ('Bo', 'b', 4); grant select on t to ${owner}`);
  configure({ sources: live("t"), sessions: { auto_approve: ["query", "check"] } });
  for (const rows of [true, false]) {
    const query = (step, sql) => ({ step, kind: "query", sql, rows });
    const reconcile = (step, args) => ({
      step,
      kind: "check",
      check: "reconcile",
      depends_on: ["all", "none"],
      with: { value: "due", tolerance: 9, ...args },
    });
    folder.write({
      [`sessions/${rows}/plan.json`]: [
        query("all", "select * from t"),
        query("none", "select who, code, due * 0 as due from t"),
        reconcile("who", { by: "who" }),
        reconcile("code", { by: "code", groups: ["a  "] }),
      ],
    });
  }
  const { sessions } = await check();
  const diffs = ({ steps }) =>
    steps.slice(2).map(({ rows, detail }) => Object.values(rows?.[0].diffs ?? { detail }).sort());
  assert.deepEqual(sessions.map(diffs), [[[-1, -2, -4], [-3]], [[-1, -2, -4], [-3]]]);
});
