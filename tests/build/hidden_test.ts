import assert from "node:assert/strict";
import { grants } from "../../lib/workspace/grants.ts";
import { init } from "../../lib/init/init.ts";
import { query } from "../../lib/workspace/query.ts";
import { describeData } from "../../lib/explore/schema.ts";
import { run } from "../../lib/workspace/run.ts";
import { problemsOf, project } from "../support.ts";

const PEOPLE = "id,email,status,zone\n1,a@secret.test,new,North\n2,b@secret.test,old,South\n";

function projectOf(models, { hide, reveal, ...config }, files = {}) {
  const allow = ["people", ...Object.keys(config.sources ?? {}), ...Object.keys(models)];
  return project({
    "tieout.config.ts": { ...config, gateway: { allow: [...new Set(allow)], hide, reveal } },
    "data/people.csv": PEOPLE,
    ...Object.fromEntries(Object.entries(models).map(([name, sql]) => [`models/${name}.sql`, sql])),
    ...files,
  });
}

/** What an agent is told that it may read. */
async function openIn(...made) {
  using folder = projectOf(...made);
  const { tables } = await describeData({ project: folder.dir });
  return Object.fromEntries(
    tables.map(({ name, columns }) => [name, columns.map((c) => c.name).join(" ")]),
  );
}

Deno.test("a listed column hides the columns whose values it holds, and no mere condition", async () => {
  const sources = {
    "email || zone": "id status",
    "case when status = 'new' then email end": "id status zone",
    "case when status = 'new' then 1 else 0 end": "id email zone",
    "count(email) over (partition by zone)": "id email status zone",
  };
  for (const [sql, open] of Object.entries(sources)) {
    const models = { m: `select id, ${sql} as x from people` };
    assert.deepEqual(await openIn(models, { hide: ["m.x"] }), { people: open, m: "id" }, sql);
  }
});

Deno.test("a column that is derived from a hidden one does not hide its other sources", async () => {
  const models = { m: "select email || zone as x, zone from people" };
  assert.deepEqual(await openIn(models, { hide: ["people.email"] }), {
    people: "id status zone",
    m: "zone",
  });
});

Deno.test("stars are matched by position, and a key that equals a hidden one is hidden", async () => {
  const models = {
    stacked: "select * from leads union all select * from people",
    joined: "select p.id, l.address, l.town from people p join leads l on l.address = p.email",
  };
  const config = { hide: ["people.email"], sources: { leads: {} } };
  const files = { "data/leads.csv": "n,address,stage,town\n7,a@secret.test,cold,Ely\n" };
  assert.deepEqual(await openIn(models, config, files), {
    leads: "n address stage town",
    people: "id status zone",
    stacked: "n stage town",
    joined: "id town",
  });
});

Deno.test("a row that is looked up by a hidden value's range is hidden", async () => {
  const models = {
    on_range: "select id, band from people join bands on email between low and high",
    reversed: "select id, b.band from bands b join people p on p.email >= b.low",
    listed: "select id, band from people, bands where email >= low and email < high",
    unrelated: "select id, band from people join bands on status >= low and email like 'a%'",
  };
  const config = { hide: ["people.email"], sources: { bands: {} } };
  const files = { "data/bands.csv": "low,high,band\na,b,first\nb,z,rest\n" };
  assert.deepEqual(await openIn(models, config, files), {
    bands: "low high band",
    people: "id status zone",
    on_range: "id",
    reversed: "id",
    listed: "id",
    unrelated: "id band",
  });
});

Deno.test("a second source of the same file hides the same cells under its own names", async () => {
  const sources = {
    people: { path: "data/people.csv" },
    renamed: { path: "data/*.csv", skip: 1, columns: ["n", "address", "s", "z"] },
  };
  assert.deepEqual(await openIn({}, { hide: ["people.email"], sources }), {
    people: "id status zone",
    renamed: "n s z",
  });
});

Deno.test("a hidden column's name stays hidden downstream, until it is revealed", async () => {
  const models = { m: "select id, zone as email from people", n: "select email from m" };
  const hide = ["people.email"];
  assert.deepEqual(await openIn(models, { hide }), { people: "id status zone", m: "id", n: "" });
  assert.deepEqual(await openIn(models, { hide, reveal: ["M.Email"] }), {
    people: "id status zone",
    m: "id email",
    n: "email",
  });
});

Deno.test("an increment that reads its own table's hidden column hides what it makes", async () => {
  const log = `{{ config(materialized='incremental') }} select id, email as now, zone,
    {% if is_incremental() %} (select max(now) from {{ this }}) {% else %} '' {% endif %} as was
    from people`;
  assert.equal((await openIn({ log }, { hide: ["people.email"] })).log, "id zone");
});

Deno.test("SQL that cannot be traced hides all that it selects, and the refusal says why", async () => {
  const models = { m: "summarize people" };
  using folder = projectOf(models, { engine: "duckdb", hide: ["people.email"] });
  const { reason } = await query("select max from m", { project: folder.dir });
  assert.equal(
    reason,
    "column m.max is not allowed: it may be made from the hidden column people.email, and tieout " +
      'cannot trace models/m.sql (line 1 as rendered: "summarize" was not expected)',
  );
});

Deno.test("a table that is passed to a function counts as read", async () => {
  const test = { name: "all", sql: "select * from query_table(people)" };
  const checks = { "checks/c.ts": { model: "people", tests: [test] } };
  using folder = projectOf({}, { engine: "duckdb", hide: ["people.email"] }, checks);
  const result = await run({ project: folder.dir });
  assert.equal(result.checks[0].failures, 2);
  assert.doesNotMatch(JSON.stringify(result), /secret/);
});

Deno.test("a pivot that would name its columns after hidden values is not built", async () => {
  const models = { m: "select * from (pivot people on email using count(*) group by zone)" };
  using folder = projectOf(models, { engine: "duckdb", hide: ["people.email"] });
  const result = await run({ project: folder.dir });
  assert.equal(result.tables[1].problem.code, "hidden-headings");
  assert.doesNotMatch(JSON.stringify(result), /secret/);
});

Deno.test("no sample or source error shows a value under another name, whatever is selected", async () => {
  const models = { m: "select id, lower(email) as contact from people" };
  const checks = {
    "checks/c.ts": { model: "people", tests: [{ expression_is_true: { expression: "id < 0" } }] },
  };
  using folder = projectOf(models, { hide: ["m.contact"] }, checks);
  const { checks: [{ sample }] } = await run({ project: folder.dir, select: ["people"] });
  assert.deepEqual(Object.keys(sample[0]), ["id", "status", "zone"]);

  const sources = { people: { types: { email: "integer" } } };
  using broken = projectOf(models, { hide: ["m.contact"], sources });
  const result = await run({ project: broken.dir });
  assert.match(result.tables[0].problem.message, /a hidden value/);
  assert.doesNotMatch(JSON.stringify(result), /secret/);
});

Deno.test("an entry of gateway.reveal must name a real column that is not listed as hidden", async () => {
  const refusals = {
    "peple.zone": /unknown-table: The config names "peple".*Did you mean "people"/,
    "people.zon": /unknown-revealed-column: gateway.reveal names "people.zon".*Did you mean "zone"/,
    "people.EMAIL": /hidden-and-revealed: "people.EMAIL" is in both/,
    "zone": /Write it as "table.column"/,
  };
  for (const [entry, refusal] of Object.entries(refusals)) {
    using folder = projectOf({}, { hide: ["people.email"], reveal: [entry] });
    assert.match((await problemsOf(run({ project: folder.dir }))).join(), refusal);
  }
});

Deno.test("grants leave out derived columns and their sources, with no server", async () => {
  const engine = {
    kind: "trino",
    url: "http://127.0.0.1:1",
    catalog: "lake",
    user: "builder",
    gateway: { user: "reader" },
  };
  const models = {
    m: "select id, lower(address) as contact, substr(address, 9) as domain from live",
    stacked: "select id, status, zone, zone as z from people union all select * from people",
  };
  const sources = { live: { table: "crm.contacts" } };
  const settings = { engine, sources, hide: ["m.contact", "people.email"], reveal: ["m.domain"] };
  using folder = projectOf(models, settings);
  const denied = JSON.parse(await grants({ project: folder.dir })).tables
    .filter(({ user, table }) => user === "reader" && table)
    .map(({ table, columns }) => [table, columns.map(({ name }) => name)]);
  assert.deepEqual(Object.fromEntries(denied), {
    people: ["email"],
    live: ["address"],
    m: ["contact"],
    stacked: ["status"],
  });
});

Deno.test("a model's error is left out only if the model computes with a hidden column", async () => {
  const models = {
    plain: "with p as (select * from people) select cast(zone as int) as n from p order by id",
    filtered: "select id from people p where cast(cast(p as varchar) as int) > 0",
    sorted: "select id from people order by cast(email as int)",
    joined: "select n from people natural join (select 1 as n, 2 as email)",
  };
  using folder = projectOf(models, { engine: "duckdb", hide: ["people.email"] });
  const result = await run({ project: folder.dir });
  const messages = Object.fromEntries(result.tables.map((one) => [one.name, one.problem?.message]));
  assert.match(messages.plain, /North/);
  for (const name of ["filtered", "sorted", "joined"]) assert.match(messages[name], /left out/);
  assert.doesNotMatch(JSON.stringify(result), /secret/);
});

Deno.test("init proposes no test that lists the values of a hidden column's source", async () => {
  const rows = Array.from({ length: 200 }, (_, i) => `${i},${i % 2 ? "asthma" : "gout"}\n`);
  const checksOf = async (hide) => {
    const files = { "data/people.csv": `id,kind\n${rows.join("")}` };
    using folder = projectOf(
      { m: "select id, upper(kind) as ailment from people" },
      { hide },
      files,
    );
    await init({ project: folder.dir });
    return folder.read("checks/people.ts");
  };
  assert.match(await checksOf([]), /asthma/);
  assert.doesNotMatch(await checksOf(["m.ailment"]), /asthma/);
});
