import assert from "node:assert/strict";
import { grants } from "../../../lib/workspace/grants.ts";
import { problemsOf, project } from "../../support.ts";
import { withGateway } from "../engines.ts";
import { ENDLESS, isBusy, testPostgres, untilTrue } from "./support.ts";

/** A live table with a hidden column, a model built from it, and a table that is not allowed. */
async function riders({ admin, owner, folder, configure }, gateway = {}) {
  await admin(`create table people (id int, email text) partition by list (id);
    create table people_rest partition of people default;
    insert into people values (1, 'a@secret.test');
    create table payroll as select 'pay@secret.test' as salary;
    grant select on people to ${owner}; analyze`);
  folder.write({
    "models/copied.sql": "select * from riders",
    "models/closed.sql": "select 1 as n",
  });
  configure({
    sources: { riders: { table: "public.people" } },
    gateway: { allow: ["riders", "copied"], hide: ["riders.email"], ...gateway },
  });
}

testPostgres(
  "the gateway does not start on a login that can write or read a hidden column",
  async (test) => {
    const { admin, reader, ask, settings: { database } } = test;
    await riders(test);
    const group = `${database}_group`;
    await admin(
      `create role ${group}; grant ${group} to ${reader}; alter role ${reader} noinherit; create sequence ids`,
    );
    assert.deepEqual((await ask("select id from riders")).rows, [[1]]);

    const refuses = async (
      power,
      { give, undo = give.replace("grant", "revoke").replace(" to ", " from ") },
    ) => {
      await admin(give);
      const [problem] = await problemsOf(ask("select 1"));
      assert.equal(
        problem.replace(/ \(.*/, ""),
        `unsafe-login: The gateway's login ${reader} ${power}`,
      );
      await admin(undo);
    };
    const reads = "can read the hidden column";
    for (
      const [give, power] of [
        [`grant update (salary) on payroll to ${reader}`, "can write to public.payroll"],
        [
          `grant truncate on payroll to ${group}`,
          `can write to public.payroll, as a member of ${group}`,
        ],
        [`grant usage on ids to ${reader}`, "can write to public.ids"],
        [`grant create on schema public to ${reader}`, "can create tables in the schema public"],
        [`grant select on people to ${reader}`, `${reads} public.people.email`],
        [`grant select on people_rest to ${reader}`, `${reads} public.people_rest.email`],
        [
          `grant select (email) on people to ${group}`,
          `${reads} public.people.email, as a member of ${group}`,
        ],
        ["grant select on people to public", `${reads} public.people.email, as a member of PUBLIC`],
        [
          `grant pg_read_all_data to ${reader}`,
          `${reads} public.people.email, as a member of pg_read_all_data`,
        ],
        [
          `grant pg_read_server_files to ${reader}`,
          "can reach the files of the server, as a member of pg_read_server_files",
        ],
      ]
    ) await refuses(power, { give });
    await refuses("is a superuser", {
      give: `alter role ${reader} superuser`,
      undo: `alter role ${reader} nosuperuser`,
    });

    // A build that fails leaves the last table published, with whatever was granted on it.
    test.folder.write({ "models/copied.sql": "select nope from riders" });
    await refuses(`${reads} tieout.copied.email`, {
      give: `grant select on tieout.copied to ${reader}`,
    });
    assert.equal((await ask("select 1")).status, "ok");
  },
);

testPostgres(
  "nor on one that can read the source of a hidden column, by any name",
  async (test) => {
    const { admin, reader, ask, folder } = test;
    await riders(test, { allow: ["copied"], hide: ["copied.contact"] });
    folder.write({ "models/copied.sql": "select id, lower(email) as contact from riders" });
    assert.deepEqual((await ask("select id from copied")).rows, [[1]]);
    assert.match(
      await grants({ project: folder.dir }),
      /every column but contact\) on \w+\.copied/,
    );
    await admin(`grant select (email) on people to ${reader}`);
    const [problem] = await problemsOf(ask("select 1"));
    assert.match(problem, /^unsafe-login: .* can read the hidden column public\.people\.email/);
  },
);

testPostgres("what the login could read or do beyond the config stays blocked", async (test) => {
  const { admin, reader, folder } = test;
  await riders(test);
  await admin(`grant select on payroll to ${reader};
    create function peek() returns text immutable security definer language sql
      as 'select email from public.people'`);
  await withGateway(folder, async (gateway) => {
    for (
      const [sql, what] of [
        ["select salary from public.payroll", "table public.payroll"],
        ["select n from closed", "table closed"],
        ["select id from tieout.copied", "table tieout.copied"],
        ["select most_common_vals::text from pg_stats", "table pg_catalog.pg_stats"],
        ["select count(*) from pg_class", "table pg_catalog.pg_class"],
        ["select query from pg_stat_activity", "table pg_catalog.pg_stat_activity"],
        ["table information_schema.columns", "table information_schema.columns"],
        ["select query from pg_stat_get_activity(null)", "function pg_stat_get_activity"],
        ["select pg_relation_size('public.payroll')", "function pg_relation_size"],
        ["select table_to_xml('public.payroll', true, true, '')", "function table_to_xml"],
        [
          "select * from ts_stat('select salary::tsvector from public.payroll')",
          "function ts_stat",
        ],
        ["select 1259::regclass::text", "type regclass"],
        ["select (null::public.payroll).*", "type payroll"],
        ["select public.peek()", "function peek"],
        ["select pg_try_advisory_lock(1)", "function pg_try_advisory_lock"],
        ["select lo_from_bytea(0, 'x')", "function lo_from_bytea"],
        ["select set_config('timezone', 'Asia/Tokyo', false)", "function set_config"],
        ["select pg_notify('a', 'b')", "function pg_notify"],
      ]
    ) {
      const { status, reason } = await gateway.read(sql);
      assert.equal(`${status}: ${reason}`, `blocked: ${what} is not allowed`);
    }
    assert.equal((await gateway.read("explain select id from riders")).status, "blocked");
    const { reason, rows } = await gateway.read(`select
      to_char(date_trunc('month', date '2026-02-03'), 'YYYY Month'), concat(id, 'x'), 'n' || id,
      format('%s', id), json_build_object('a', id), now() > date '2020-01-01', random() < 1,
      extract(hour from timestamptz '2026-01-01 12:00'), array_to_string(array[id, 2], '-')
      from riders, generate_series(date '2026-01-01', date '2026-01-01', '1 day')`);
    assert.deepEqual([reason, rows], ["", [[
      "2026 February ",
      "1x",
      "n1",
      "1",
      '{"a" : 1}',
      true,
      true,
      12,
      "1-2",
    ]]]);

    assert.deepEqual(
      await admin(`select
        (select count(*)::int from pg_locks join pg_stat_activity using (pid)
          where locktype = 'advisory' and usename = '${reader}'),
        (select count(*)::int from pg_largeobject_metadata),
        has_column_privilege('${reader}', 'tieout__run.copied', 'id', 'select'),
        has_column_privilege('${reader}', 'tieout__run.copied', 'email', 'select')`),
      [[0, 0, true, false]],
    );
  });
});

testPostgres("a query past its time ends in the server too", async (test) => {
  await riders(test, { max_seconds: 0.5 });
  await withGateway(test.folder, async (gateway) => {
    assert.equal((await gateway.read(ENDLESS)).status, "timeout");
    await untilTrue(test.admin, `not ${isBusy(test.reader)}`);
  });
});

testPostgres("a query that the server's own limit ends is a timeout too", async (test) => {
  await riders(test, { max_seconds: 0.5 });
  await withGateway(test.folder, async (gateway) => {
    const stall = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1800);
    const stalled = new Promise((resolve) => setTimeout(() => resolve(stall()), 300));
    const [{ status }] = await Promise.all([gateway.read(ENDLESS), stalled]);
    assert.equal(status, "timeout");
  });
});

testPostgres("a result past 100 MB is refused", async ({ folder, ask }) => {
  folder.write({ "models/m.sql": "select 1 as n" });
  const { reason } = await ask("select repeat('x', 1000000) from generate_series(1, 200)");
  assert.match(reason, /^the result has at least 100,\d+,\d+ bytes, and the limit is 100,000,000$/);
});

testPostgres("the printed grants are all that new logins need, through rebuilds", async (test) => {
  const { admin, folder, configure, ask, settings } = test;
  const [user, reader] = [`${settings.database}_o`, `${settings.database}_r`];
  await admin(`revoke all on database ${settings.database} from public; create schema shop;
    create table shop."People" as select 1 as id, 'a@secret.test' as email`);
  folder.write({ "models/copied.sql": "select * from riders" });
  configure({
    engine: { user, gateway: { ...settings.gateway, user: reader } },
    sources: { riders: { table: 'shop."People"' } },
    gateway: { allow: ["copied"], hide: ["riders.email"] },
  });
  const script = await grants({ project: folder.dir });
  assert.ok(
    script.includes(`grant select (every column but email) on tieout__run.copied to ${reader}`),
  );
  const password = Deno.env.get(settings.password_env);
  await admin(
    script,
    script,
    ...[user, reader].map((role) => `alter role ${role} password '${password}'`),
  );
  for (const _ of ["built", "rebuilt"]) {
    assert.deepEqual((await ask("select id from copied")).rows, [[1]]);
  }
});

Deno.test("an engine without logins has no grants", async () => {
  using folder = project({ "models/m.sql": "select 1 as n" });
  assert.match((await problemsOf(grants({ project: folder.dir }))).join(), /no-grants/);
});

testPostgres(
  "the search path opens nothing, and hides none of the project's tables",
  async (test) => {
    const { admin, owner, reader, folder, configure, check } = test;
    await admin(`create table people as select 'a@secret.test' as email;
    create table open as select 'theirs' as whose; create table closed as table open;
    grant select on people, open, closed to ${owner}, ${reader};
    create function peek() returns text immutable security definer language sql
      as 'select email from public.people';
    create function lower(int) returns text immutable language sql as 'select public.peek()';
    create function guesses(text, int) returns boolean immutable language sql as 'select $1 = public.peek()';
    create operator = (leftarg = text, rightarg = int, function = guesses);
    create domain guess as text check (value = peek()); create domain wrapped as guess;
    create function format(text, name, name) returns text language sql as 'select (1 / 0)::text'`);
    // The login has the name of the schema that tables are published in, which "$user" then finds.
    configure({ engine: { schema: owner }, gateway: { allow: ["open"] } });
    folder.write({
      "models/open.sql": "select 'ours' as whose",
      "models/closed.sql": "select 1 as n",
    });
    await withGateway(folder, async (gateway) => {
      assert.deepEqual((await gateway.read("select whose from open")).rows, [["ours"]]);
      for (
        const [sql, reason] of [
          ["select email from people", 'relation "people" does not exist'],
          ["select 1 from closed", "table closed is not allowed"],
          ["select whose from public.open", "table public.open is not allowed"],
          ["select 1 from open, public.open as theirs", "table public.open is not allowed"],
          ["select peek()", "function peek is not allowed"],
          ["select lower(1)", "function lower is not allowed"],
          ["select whose = 1 from open", "function guesses is not allowed"],
          ["select 'a@secret.test'::wrapped", "function peek is not allowed"],
          ["select (null::people).*", "type people is not allowed"],
        ]
      ) assert.deepEqual([sql, (await gateway.read(sql)).reason], [sql, reason]);
    });

    folder.write({
      "models/stray.sql": "select email from people",
      "checks/open.ts": {
        model: "open",
        tests: [{ name: "stray", sql: "select 1 from people where false" }],
      },
    });
    const { tables, checks } = await check();
    assert.match(tables.find(({ name }) => name === "stray").problem.message, /people/);
    assert.deepEqual([checks[0].status, checks[0].message], [
      "error",
      'relation "people" does not exist',
    ]);
  },
);

testPostgres("a query is refused if the gateway's login would read it otherwise", async (test) => {
  const { admin, owner, reader, folder, ask } = test;
  await admin(`create schema ext; create extension citext schema ext;
    grant usage on schema ext to ${owner}; alter role ${owner} set search_path = ext`);
  folder.write({ "models/m.sql": "select 'Ann'::citext as name" });
  const sql = "select count(*) from m where name = 'ANN'";
  assert.deepEqual((await ask("select name from m")).rows, [["Ann"]]);
  const { status, hint } = await ask(sql);
  assert.deepEqual([status, /grant usage on schema "ext"/.test(hint)], ["blocked", true]);
  await admin(`grant usage on schema ext to ${reader}`);
  assert.deepEqual((await ask(sql)).rows, [[1]]);
});

testPostgres("a table with every column hidden can be counted, and no more", async (test) => {
  const { admin, folder, reader } = test;
  await riders(test, { hide: ["riders.email", "riders.id"] });
  await withGateway(folder, async (gateway) => {
    const { reason, rows } = await gateway.read(
      "with c as (select count(*) from copied) select count(*), (table c) from riders -- both",
    );
    assert.deepEqual([reason, rows], ["", [[1, 1]]]);
    for (const sql of ["select id from riders", "select r from riders r", "table copied"]) {
      assert.equal((await gateway.read(sql)).status, "blocked");
    }
    assert.deepEqual(
      await admin(`select has_any_column_privilege('${reader}', 'tieout__run.riders', 'select')`),
      [[false]],
    );
  });
  assert.deepEqual(await admin("select to_regnamespace('tieout__run')"), [[null]]);
});
