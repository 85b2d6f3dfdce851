/** SQL that SQLite would answer wrongly is refused, and the rewrite that is offered is right. */

import assert from "node:assert/strict";
import { run } from "../../../lib/workspace/run.ts";
import { project } from "../../support.ts";
import { withGateway } from "../engines.ts";

const FILES = {
  "tieout.config.ts": {
    engine: "sqlite",
    sessions: { auto_approve: ["query", "check", "recommend"] },
    vars: { since: "2026-03-01T08:00:00Z" },
  },
  "data/t.csv": "id,ordered,shipped,day,at,midnight,refunds,orders,zip,paid,amount,doc,blank\n" +
    "1,2026-01-05,2026-11-20,2026-03-01,2026-03-01T09:00:00Z,2026-03-01 00:00:00,11,300,00501," +
    'false,19.99,"{""n"": ""3"", ""word"": ""x""}",\n',
  "models/m.sql": `select date(at) as on_day, max(at) as last_at, strftime('%Y', day) as year,
    count(*) as n, coalesce(null, day, at) as either, case when 1 = 0 then day end as no_day,
    sum(amount) * 2 as twice, refunds / orders as truncated from t`,
};

/** An expression over `t` and `m`, the rewrite that is offered, and its value. */
const REFUSED = [
  ["shipped - ordered", "julianday(shipped) - julianday(ordered)", 319],
  ["at - midnight", "unixepoch(at) - unixepoch(midnight)", 9 * 3600],
  ["ordered + 30", "date(ordered, '+30 days')", "2026-02-04"],
  ["ordered - (id + 4)", "date(ordered, -(id + 4) || ' days')", "2025-12-31"],
  ["1 + at", "datetime(at, '+1 days')", "2026-03-02 09:00:00"],
  ["avg(day)", "date(avg(julianday(day)))", "2026-03-01"],
  ["on_day - ordered", "julianday(on_day) - julianday(ordered)", 55],
  ["max(shipped) - min(ordered)", "julianday(max(shipped)) - julianday(min(ordered))", 319],
  ["cast(day as date)", "date(day)", "2026-03-01"],
  ["cast(day as timestamp)", "datetime(day)", "2026-03-01 00:00:00"],
  ["cast(day as integer)", "cast(substr(day, 1, 4) as integer)", 2026],
  ["cast(zip as string)", "cast(zip as text)", "00501"],
  ["strftime('%Y', day) > 2030", "cast(strftime('%Y', day) as integer) > 2030", 0],
  ["substr(day, 6, 2) in (3, 4)", "cast(substr(day, 6, 2) as integer) in (3, 4)", 1],
  ["year between 2020 and 2030", "cast(year as real) between 2020 and 2030", 1],
  ["case year when 2026 then 1 end", "case cast(year as real) when 2026 then 1 end", 1],
  ["day > 2026", "cast(substr(day, 1, 4) as integer) > 2026", 0],
  ["zip > 60", "cast(zip as real) > 60", 1],
  ["coalesce(zip, 0) > 600", "cast(coalesce(zip, 0) as real) > 600", 0],
  ["sum(zip)", "sum(cast(zip as real))", 501],
  ["count(*) > '0'", "count(*) > 0", 1],
  ["paid <> 'false'", "paid <> false", 0],
  ["at >= '2026-03-01T08:00:00Z'", "at >= '2026-03-01 08:00:00'", 1],
  ["at = '2026-03-01T10:00+01:00'", "at = '2026-03-01 09:00:00'", 1],
  ["at = '2026-03-01 09:00:00.000'", "at = '2026-03-01 09:00:00'", 1],
  ["at = '2026-03-01 09:00'", "at = '2026-03-01 09:00:00'", 1],
  ["day = '2026-03-01T00:00:00Z'", "day = '2026-03-01'", 1],
  ["day = '2026-03-01 00:00:00'", "day = '2026-03-01'", 1],
  ["day = midnight", "datetime(day) = midnight", 1],
  ["date(day) >= midnight", "datetime(date(day)) >= midnight", 1],
  ["on_day < midnight", "datetime(on_day) < midnight", 0],
  ["midnight in (ordered)", "midnight in (datetime(ordered))", 0],
  ["nullif(midnight, day)", "nullif(midnight, datetime(day))", null],
  [
    "midnight between ordered and '2026-03-01'",
    "midnight between ordered and '2026-03-01 00:00:00'",
    1,
  ],
  ["midnight in (select day from t)", "date(midnight) in (select day from t)", 1],
  ["strftime('%Y-%m', day) >= '2026-03-01'", "strftime('%Y-%m', day) >= '2026-03'", 1],
  ["refunds / orders", "cast(refunds as double precision) / orders", 11 / 300],
  [
    "100 * sum(refunds) / sum(orders)",
    "cast(100 * sum(refunds) as double precision) / sum(orders)",
    1100 / 300,
  ],
  ["(n + 2) / nullif(2, 0)", "(cast(n + 2 as double precision)) / nullif(2, 0)", 1.5],
  ["length(zip) / 2", "cast(length(zip) as double precision) / 2", 2.5],
  ["json_extract(doc, '$.n') / 2", "cast(json_extract(doc, '$.n') as double precision) / 2", 1.5],
];

/** An expression, and its value. */
const HARMLESS = [
  ["at >= day and at < '2026-03-02' and day >= '2026-03' and day < '2027'", 1],
  ["day < '2026-03-01 09:00:00' and at <= '2026-03-01 23:59:59.999'", 1],
  ["strftime('%Y', day) = '2026' and day like '2026%' and day <> ''", 1],
  ["strftime('%Y', day) - 1", 2025],
  ["strftime('%Y-%m', day) || '-01' = day", 1],
  ["day || ' 00:00:00' = midnight", 1],
  ["either = midnight", 1],
  ["coalesce(strftime('%Y-%m', day), 'Total') <> 'Total' and coalesce(id, 'none') <> 'none'", 1],
  ["day < datetime('now', '+900 years') and day >= date(day)", 1],
  ["id = '1' and n = '1' and n < '02'", 1],
  ["blank > 5", null],
  ["cast(refunds / 2 as integer)", 5],
  ["refunds * 1.0 / 2 + 10 / 5", 7.5],
  ["cast(refunds as decimal(10, 2)) / 2", 5.5],
  ["coalesce(sum(amount) filter (where id = 2), 1) / 2", 0.5],
  ["truncated", 0],
  ["amount * 1e-2 < 1", 1],
  ["doc ->> 'n' * 1.1", 3.3],
  ["json_extract(doc, '$.n') > 5", 0],
  ["(select id from t limit (select count(*) from t) * 3 / 2)", 1],
];

const QUERIES = [
  "with d as (select shipped as a, ordered as b from t) select a - b from d",
  "select * from (select strftime('%Y', day) as y from t) where y > 2030",
  "select strftime('%Y', day) as y from t group by y having y > 2030",
  "select 1 from t join m on m.last_at = t.day",
  "select 1 from t join (select midnight as day from t) using (day)",
  "select 1 from t natural join (select midnight as day from t)",
  "select day from t except select midnight from t",
  "select 1 from t where (id, day) in (select id, midnight from t)",
  "select 1 from t where exists (select 1 from m where last_at > t.day)",
  "select 1 from t order by shipped - ordered",
  "select sum(id) over (order by shipped - ordered) from t",
  "select day - lag(day) over w from t window w as (order by day)",
  "with p (since) as (values ('2026-03-01T08:00:00Z')) select 1 from t, p where at > since",
  "with u as (select day as d from t union all select at from t) select 1 from u, t where d = at",
  "with recursive c (d) as (select day from t union select d + 1 from c where 0) select * from c",
  "select 1 from t where day >= '01/03/2026'",
  "select 1 from t where day >= 2026-03-01",
  "select 1 from t where zip < day",
  "select no_day - 1 from m",
  "select 1 from t where day <> 'today'",
  "select 1 from t where day >= datetime('now', 'start of day')",
  "select time(at) - time(midnight) from t",
  "select json_extract(doc, '$.word') > 5 from t",
];

Deno.test("SQL that SQLite would answer wrongly", async ({ step }) => {
  using folder = project(FILES);
  await withGateway(folder, async (gateway, { tables }) => {
    const answerTo = (expression) => gateway.read(`select ${expression} from t, m`);
    await step("is refused with a rewrite, which gives the right value", async () => {
      for (const [expression, rewrite, value] of REFUSED) {
        const { status, reason, hint } = await answerTo(expression);
        assert.equal(status, "error", expression);
        assert.match(reason, /\(line 1, column 8 of the query\)$/);
        assert.equal(hint.slice(0, rewrite.length + 7), `Write ${rewrite}.`);
        const answer = await answerTo(rewrite);
        assert.deepEqual([rewrite, answer.reason, answer.rows], [rewrite, "", [[value]]]);
      }
    });
    await step("is found in every clause, and through CTEs, subqueries and models", async () => {
      for (const sql of QUERIES) {
        assert.match(
          `${sql}: ${(await gateway.read(sql)).reason}`,
          /Cannot comp|on a date|as a number/,
        );
      }
    });
    await step("is told from what is harmless", async () => {
      for (const [expression, value] of HARMLESS) {
        const { reason, rows } = await answerTo(expression);
        assert.deepEqual([expression, reason, rows], [expression, "", [[value]]]);
      }
    });
    await step("leaves a model's columns with their true types", () => {
      assert.equal(
        tables.get("m").columns.map(({ type }) => type).join(),
        "date,timestamp,text,integer,timestamp,date,decimal,integer",
      );
    });
    await step("is found in a long list", async () => {
      const { hint } = await answerTo(`zip in (${Array.from({ length: 20_000 }, (_, i) => i)})`);
      assert.match(hint, /^Write cast\(zip as real\) in place of zip\./);
    });
    await step("is refused if it cannot be read, unless the engine says why not", async () => {
      const deep = `${"(".repeat(210)}shipped - ordered${")".repeat(210)}`;
      assert.match((await answerTo(deep)).reason, /cannot be checked, as it is nested too deeply/);
      assert.match((await answerTo("id + + from")).reason, /syntax error/);
    });
  });
});

Deno.test("a model, a test and a step are each refused at their own place", async () => {
  const query = (more) => ({ step: "S1", kind: "query", ...more });
  const late = { expression: "shipped - ordered <= 7" };
  using folder = project({
    ...FILES,
    "models/late.sql": "select id,\n  {{ 'id' }} as twin,\n  shipped - ordered as days\nfrom t",
    "models/steps/recent.sql": "select id from t\nwhere id > 0 and at >= {{ param('since') }}",
    "checks/t.ts": {
      model: "t",
      tests: [
        { expression_is_true: late },
        { name: "old", sql: "select * from t\nwhere strftime('%Y', day) < 2030" },
        { row_count: { min: 0, where: "day = midnight" } },
      ],
    },
    "sessions/file/plan.json": [query({ model: "recent" })],
    "sessions/rule/plan.json": [
      query({ sql: "select date(shipped) as shipped, ordered from t" }),
      { step: "S2", kind: "check", check: "definition", with: late, depends_on: ["S1"] },
    ],
  });
  const { tables, checks, sessions } = await run({ project: folder.dir });
  assert.deepEqual(tables.find(({ name }) => name === "late").problem, {
    code: "misleading-sql",
    message:
      'Cannot build "late": shipped - ordered does arithmetic on a date, which is read as its year',
    place: { file: "models/late.sql", line: 3, column: 3 },
    hint: "Write julianday(shipped) - julianday(ordered). That counts days.",
  });
  assert.deepEqual(checks.map(({ status, hint }) => `${status} ${hint.split(". ")[0]}`), [
    "error Write julianday(shipped) - julianday(ordered)",
    "error Write cast(strftime('%Y', day) as integer) < 2030.",
    "error Write datetime(day) = midnight",
  ]);
  assert.match(checks[1].message, /with a number \(line 2, column 7 of the query\)$/);
  const [file, rule] = sessions.map(({ steps }) => steps.at(-1));
  assert.deepEqual([file.status, file.place, file.hint], [
    "failed",
    { file: "models/steps/recent.sql", line: 2, column: 18 },
    "Write at >= '2026-03-01 08:00:00'.",
  ]);
  assert.deepEqual([rule.status, rule.detail], [
    "failed",
    "shipped - ordered does arithmetic on a date, which is read as its year",
  ]);
});

Deno.test("a refusal quotes no string that could be a hidden value", async () => {
  using folder = project({
    "tieout.config.ts": { engine: "sqlite", gateway: { allow: ["t"], hide: ["t.at"] } },
    "data/t.csv": FILES["data/t.csv"],
    "checks/t.ts": {
      model: "t",
      tests: [{ expression_is_true: { expression: "at <> '2026-03-01T09:00:00Z'" } }],
    },
  });
  const { checks: [{ status, message, hint }] } = await run({ project: folder.dir });
  assert.equal(status, "error");
  assert.doesNotMatch(message + hint, /2026-03-01/);
  const answer = await withGateway(folder, (gateway) => gateway.read("select at - 1 from t"));
  assert.equal(answer.status, "blocked");
});
