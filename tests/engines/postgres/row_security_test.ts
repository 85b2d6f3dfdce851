import assert from "node:assert/strict";
import { testPostgres } from "./support.ts";

const REFUSED = /row-level security policy for table "(\w+)"/;
const TESTED = { columns: { id: ["unique", "not_null"] } };

/** Three rows, of which the policy shows the one that passes both tests. */
const protectedTable = (name, layout = "") =>
  `create table ${name} (id int, zone text) ${layout};
  ${layout && `create table ${name}_all partition of ${name} default;`}
  insert into ${name} values (1, 'open'), (1, 'shut'), (null, 'shut');
  alter table ${name} enable row level security;
  create policy shown on ${name} using (zone = 'open')`;

const reading = (table) =>
  `returns table (id int) language sql as 'select id from public.${table}'`;

function declare({ folder, configure }, names) {
  configure({
    sources: Object.fromEntries(names.map((name) => [name, { table: `public.${name}` }])),
  });
  folder.write({ "checks/all.ts": names.map((model) => ({ model, ...TESTED })) });
}

testPostgres("a source that a row policy would narrow is refused", async (test) => {
  const { admin, owner, check } = test;
  await admin(
    protectedTable("plain"),
    protectedTable("parted", "partition by list (zone)"),
    protectedTable("forced"),
    `alter table forced owner to ${owner}; alter table forced force row level security`,
    `create role ${owner}_other; grant select on plain to ${owner}_other`,
    `create view of_another as table plain; alter view of_another owner to ${owner}_other`,
    "create view of_invoker with (security_invoker) as table plain",
    `create function ids() ${reading("plain")}; create view of_function as select * from ids()`,
    `create function their_ids() ${reading("plain")} security definer`,
    `alter function their_ids owner to ${owner}_other`,
    "create view of_definer as select * from their_ids()",
    `grant select on all tables in schema public to ${owner}`,
  );
  const causes = {
    plain: "plain",
    parted: "parted",
    forced: "forced",
    of_another: "plain",
    of_invoker: "plain",
    of_function: "plain",
    of_definer: "plain",
  };
  declare(test, Object.keys(causes));
  const { tables, checks } = await check();
  assert.deepEqual(
    Object.fromEntries(
      tables.map(({ name, problem }) => [name, REFUSED.exec(problem?.message)?.[1]]),
    ),
    causes,
  );
  for (const { problem } of tables) assert.match(problem.hint, /BYPASSRLS/);
  assert.deepEqual([...new Set(checks.map(({ status }) => status))], ["skip"]);
});

testPostgres("each way out of a row policy tests every row", async (test) => {
  const { admin, owner, check, ask } = test;
  await admin(
    protectedTable("plain"),
    protectedTable("owned"),
    `alter table owned owner to ${owner}`,
    `create view whole as table plain; grant select on plain, whole to ${owner}`,
  );
  const assertWhole = async (names) => {
    declare(test, names);
    const { checks } = await check();
    assert.deepEqual(
      checks.map(({ status, failures, examined }) => [status, failures, examined]),
      names.flatMap(() => [["fail", 2, 2], ["fail", 1, 3]]),
    );
    for (const name of names) {
      assert.deepEqual((await ask(`select count(*) from ${name}`)).rows, [[3]]);
    }
  };
  await assertWhole(["owned", "whole"]);
  await admin(`alter role ${owner} bypassrls`);
  await assertWhole(["plain"]);
});

testPostgres(
  "a test or a model that reaches a protected table itself is an error",
  async (test) => {
    const { admin, owner, folder, check } = test;
    await admin(
      protectedTable("plain"),
      `grant select on plain to ${owner}; create function ids() ${reading("plain")}`,
      `alter role ${owner} set row_security = on`,
    );
    folder.write({
      "models/one.sql": "select 1 as id",
      "models/called.sql": "select id from public.ids()",
      "checks/one.ts": {
        model: "one",
        tests: [
          { name: "named", sql: "select id from public.plain where id is null" },
          { name: "called", sql: "select id from public.ids() where id is null" },
          { expression_is_true: { expression: "(select count(*) from public.plain) = 1" } },
        ],
      },
    });
    const { tables, checks } = await check();
    const problems = [tables.find(({ name }) => name === "called").problem, ...checks];
    assert.deepEqual(checks.map(({ status }) => status), ["error", "error", "error"]);
    for (const { message, hint } of problems) {
      assert.match(message, REFUSED);
      assert.match(hint, /BYPASSRLS/);
    }
  },
);

testPostgres("a query that a row policy would narrow for the gateway is refused", async (test) => {
  const { admin, owner, reader, configure, ask } = test;
  await admin(
    protectedTable("plain"),
    "create view of_invoker with (security_invoker) as table plain",
    `grant select on plain, of_invoker to ${owner}, ${reader}; alter role ${owner} bypassrls`,
  );
  configure({ sources: { seen: { table: "public.of_invoker" } } });
  const { status, reason, hint } = await ask("select count(*) from seen");
  assert.equal(status, "blocked");
  assert.match(reason, REFUSED);
  assert.match(hint, /security_invoker/);
});
