import assert from "node:assert/strict";
import { grants } from "../../../lib/workspace/grants.ts";
import { query } from "../../../lib/workspace/query.ts";
import { run } from "../../../lib/workspace/run.ts";
import { problemsOf } from "../../support.ts";
import { administer, allPowers, applyRules } from "./fixture.ts";
import { trinoTest } from "./support.ts";

const privileges = ["SELECT", "GRANT_SELECT"];

trinoTest("a row filter or a column mask is refused, however it is reached", async (test) => {
  const { settings: { schema, user }, folder, configure } = test;
  const live = `${schema}live`;
  const rows = "select * from (values (1, 'open'), (1, 'shut'), (null, 'shut')) as t (id, zone)";
  await administer(`create schema ${live}`);
  for (const name of ["filtered", "masked"]) {
    await administer(`create table ${live}.${name} as ${rows}`);
  }
  const views = {
    of_invoker: `security invoker as select * from ${live}.filtered`,
    whole: `security definer as select * from ${live}.filtered`,
    unmasked: `security invoker as select zone from ${live}.masked`,
  };
  for (const [name, sql] of Object.entries(views)) {
    await administer(`create view ${live}.${name} ${sql}`);
  }
  const rules = allPowers(user);
  rules.tables.unshift(
    { user, schema: live, table: "filtered", privileges, filter: "zone = 'open'" },
    { user, schema: live, table: "masked", privileges, columns: [{ name: "id", mask: "7" }] },
  );
  await applyRules(rules);
  const names = ["filtered", "masked", ...Object.keys(views)];
  configure({
    sources: Object.fromEntries(names.map((name) => [name, { table: `${live}.${name}` }])),
  });
  folder.write({
    "models/named.sql": `select id from ${live}.filtered as f`,
    "checks/whole.ts": {
      model: "whole",
      columns: { id: ["not_null"] },
      tests: [{ name: "named", sql: `select 1 as n from ${live}.filtered where id is null` }],
    },
  });
  const { tables, checks } = await run({ project: folder.dir });
  const filter = `a row filter shows "${user}" only part of memory.${live}.filtered`;
  const causeOf = (
    { name, rows, problem, notes },
  ) => [name, problem?.message.replace(/^.*?: /, "") ?? rows ?? notes];
  assert.deepEqual(Object.fromEntries(tables.map(causeOf)), {
    filtered: filter,
    masked: `a column mask changes what "${user}" sees of memory.${live}.masked.id`,
    of_invoker: filter,
    whole: 3,
    unmasked: 3,
    named: ["needs filtered"],
  });
  assert.deepEqual(checks.map(({ status }) => status), ["fail", "skip"]);

  configure({ sources: { whole: { table: `${live}.whole` } } });
  const direct = await run({ project: folder.dir });
  assert.deepEqual(causeOf(direct.tables.find(({ name }) => name === "named")), ["named", filter]);
  assert.deepEqual([direct.checks[1].status, direct.checks[1].message], ["error", filter]);
});

trinoTest("a query that a row filter narrows for the gateway is refused", async ({ folder }) => {
  folder.write({ "models/m.sql": "select * from (values 1, 2, 3) as t (n)" });
  const rules = JSON.parse(await grants({ project: folder.dir }));
  rules.tables.find(({ table }) => table === "m").filter = "n = 1";
  await applyRules(rules);
  const { status, reason } = await query("select count(*) from m", { project: folder.dir });
  assert.equal(status, "blocked");
  assert.match(reason, /^a row filter shows "\w+_gateway" only part of memory\.\w+\.m$/);
});

trinoTest("a run stops if a proxy keeps the record of a query from it", async (test) => {
  const { settings, folder, configure } = test;
  await using proxy = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    async (request) => {
      const { pathname } = new URL(request.url);
      if (pathname.startsWith("/v1/query")) return new Response(null, { status: 404 });
      const { method, headers } = request;
      const body = method === "POST" ? await request.text() : undefined;
      const reply = await fetch(settings.url + pathname, { method, headers, body });
      return new Response(await reply.text() || null, { status: reply.status });
    },
  );
  configure({ engine: { ...settings, url: `http://127.0.0.1:${proxy.addr.port}` } });
  folder.write({ "models/m.sql": "select 1 as n" });
  const problems = await problemsOf(run({ project: folder.dir }));
  assert.match(problems.join(), /Cannot tell whether Trino filtered .* HTTP 404/);
});
