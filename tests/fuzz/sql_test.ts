/** Each engine's own parser is the judge of what our scanners make of SQL. */

import { DatabaseSync } from "node:sqlite";
import * as fc from "fast-check";
import { checkFragment } from "../../lib/checks/arguments.ts";
import { Failure } from "../../lib/core/diagnostic.ts";
import { foldNames } from "../../lib/engines/postgres/names.ts";
import { fillParams } from "../../lib/sql/params.ts";
import { renameCtes, tablesRead } from "../../lib/sql/reads.ts";
import { writeLiteral } from "../../lib/sql/spelling.ts";
import { statementsOf } from "../../lib/sql/statements.ts";
import { codeOf } from "../../lib/sql/tokens.ts";
import { forEachEngine } from "../engines/engines.ts";
import { administer } from "../engines/trino/fixture.ts";
import { assertNone, assertShare, oneOf, runs, soup, text } from "./support.ts";

/** The rows of a statement, through a driver alone. */
const DRIVERS = {
  sqlite(resources) {
    const database = resources.use(new DatabaseSync(":memory:", { returnArrays: true }));
    return (sql) => {
      const statement = database.prepare(sql);
      // Of several statements, it would run the first and say nothing.
      if (statement.sourceSQL === sql) return statement.all();
    };
  },
  async duckdb(resources) {
    const { DuckDBInstance } = await import("@duckdb/node-api");
    const instance = resources.adopt(await DuckDBInstance.create(), (one) => one.closeSync());
    const connection = resources.adopt(await instance.connect(), (one) => one.closeSync());
    return async (sql) => (await connection.runAndReadAll(sql)).getRowsJS();
  },
  async postgres(resources, { password_env, ...login }) {
    const { Client } = await import("pg");
    const client = new Client({ ...login, password: Deno.env.get(password_env), ssl: false });
    await resources.adopt(client, () => client.end()).connect();
    return async (text) =>
      (await client.query({ text, rowMode: "array", queryMode: "extended" })).rows;
  },
  trino: () => administer,
};

const STANDARD = [[", '", "'"], [', 0 as "a', '"'], [" --", "\n"], [" --", "\r\n"], [" /*", "*/"]];
const RETURN = [" --", "\r"];
const POSTGRES = [RETURN, [", E'", "'"], [", $$", "$$"], [", $a1$", "$a1$"], [", $é$", "$é$"]];
const QUOTES = {
  sqlite: [...STANDARD, [", 0 as `a", "`"]],
  duckdb: [...STANDARD, ...POSTGRES],
  postgres: [...STANDARD, ...POSTGRES],
  trino: [...STANDARD, RETURN],
};

/** Strings, names and comments around text that may end them early. Each § may be a column. */
function columnsFor(engine, more = []) {
  // Only SQLite reads on past a carriage return, and nests no comments. We read as the others do.
  const disputed = engine === "sqlite" ? [] : ["\r", " /* a */ "];
  const noise = soup([
    ...`'"\`\\;()[]$\nA`,
    "''",
    '"A"',
    "--",
    "$$",
    ", § ",
    ", § ",
    ...disputed,
    ...more,
  ], 4);
  const quoted = fc.tuple(oneOf(...QUOTES[engine]), noise)
    .map(([[open, close], inside]) => open + inside + close);
  return soup([quoted, quoted, ", § ", ...more], 4).map((template) => {
    let next = 700;
    return template.replaceAll("§", () => String(++next));
  });
}

const place = { file: "f", line: 1 };
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const sizeOn = (engine, count) => runs(engine === "trino" ? count / 20 : count);

function unlessRefused(work) {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
  }
}

forEachEngine("strings, names and comments @slow", async ({ engine, config, step }) => {
  await using resources = new AsyncDisposableStack();
  const driver = await DRIVERS[engine](resources, config.engine);
  const ask = (sql) => Promise.try(driver, sql).catch(() => undefined);

  await step("end where the engine ends them, and so does a statement", async () => {
    const sample = await fc.sample(text`select 0${columnsFor(engine)}`, sizeOn(engine, 200));
    const faults = [];
    let count = 0;
    for (const sql of sample) {
      const rows = await ask(sql);
      const [first, ...others] = statementsOf(sql);
      if (!rows) continue;
      count++;
      const numbers = codeOf(first).map(({ text }) => Number(text)).filter((n) => n > 700);
      const sent = engine === "postgres" ? foldNames(first) : first;
      const agrees = others.length === 0 && same(await ask(sent), rows) &&
        same(numbers, rows[0].filter((cell) => typeof cell === "number" && cell > 700));
      if (!agrees) faults.push({ sql, rows, numbers, sent });
    }
    assertNone(faults);
    assertShare("statements ran", { count, of: sample.length, atLeast: 0.4 });
  });

  await step("never let a variable's value be read as SQL", async () => {
    const written = text`select 0${columnsFor(engine, [", {{ param('p') }}"])}`;
    const values = soup([..."'\"`\\\n\r", "*/", "$$", "$a1$", "--", ", 999 ", ", 999 --"], 4);
    const faults = [];
    for (const [sql, p] of await fc.sample(fc.tuple(written, values), sizeOn(engine, 100))) {
      const fill = (p) =>
        unlessRefused(() => fillParams(sql, { params: { p }, literal: writeLiteral, place }));
      const plain = fill("plain") && await ask(fill("plain"));
      const expected = plain?.map((row) => row.map((cell) => cell === "plain" ? p : cell));
      if (plain && !same(await ask(fill(p)), expected)) faults.push({ sql, p });
    }
    assertNone(faults);
  });

  await step("never let a rule out of its parentheses", async () => {
    const escapes = [")) or (0 in (0", ")) or (0 in (0"];
    const rules = columnsFor(engine, escapes).map((list) =>
      list.replaceAll(/ as (?=["`])/g, " + ")
    );
    const faults = [];
    for (const rule of await fc.sample(text`'0' in ('0'${rules})`, sizeOn(engine, 100))) {
      const confined = unlessRefused(() => checkFragment(rule, { key: "where", place }));
      const rows = confined && await ask(`select 1 where 1 = 0 and (${confined}\n)`);
      if (rows?.length > 0) faults.push(rule);
    }
    assertNone(faults);
  });
});

const TABLES = ["a", "b", "constructor", "__proto__"];

/** Every table that one of these reads leaves its name in the answer. */
const { query } = fc.letrec((tie) => {
  const name = oneOf(...TABLES, "B", '"a"');
  const gap = oneOf(" ", "\n", " /* from b */ ", " -- join a\n");
  const table = fc.oneof({ depthIdentifier: "query" }, name, name, text`(${tie("query")})`);
  const joined = oneOf(",", " cross join");
  return {
    query: fc.oneof(
      { maxDepth: 3, depthIdentifier: "query" },
      text`select n from${gap}${name}`,
      text`select x.n || y.n as n from ${table} x${joined}${gap}${table} as y`,
      text`select x.n || y.n as n from (${table} x left join ${table} y on x.n is distinct from 'b')`,
      text`select n || (select max(n) from ${name} y) as n from ${table} x where n not in ('a', n || 'b')`,
      text`select max(n) as n from ${table} x group by n, n union all select n from ${table} y order by n, n`,
      // In a subquery, since SQLite would take a union that reads the CTE's name for endless recursion.
      name.chain((cte) =>
        text`with ${fc.constant(cte)}${oneOf("", "(n)")} as (select n from (${
          tie("query")
        }) z) select x.n || y.n as n from ${fc.constant(cte)} x, ${table} y`
      ),
    ),
  };
});

forEachEngine("a query reads the tables that we say @slow", async ({ engine, config }) => {
  await using resources = new AsyncDisposableStack();
  const driver = await DRIVERS[engine](resources, config.engine);
  const tables = TABLES.map((name) => `${name} as (select '<${name}>' as n)`);
  const ask = (sql) =>
    Promise.try(driver, `with ${tables} select n from (${sql}\n) q order by n`)
      .then(String, () => undefined);
  const sample = await fc.sample(query, sizeOn(engine, 60));
  const faults = [];
  let count = 0;
  for (const sql of sample) {
    const answer = await ask(sql);
    if (answer === undefined) continue;
    count++;
    const read = TABLES.filter((name) => answer.includes(`<${name}>`));
    const said = TABLES.filter((table) => tablesRead(sql).some(({ name }) => name === table));
    const renamed = await ask(renameCtes(sql, new Set(TABLES)));
    if (!same(read, said) || renamed !== answer) faults.push({ sql, read, said, answer, renamed });
  }
  assertNone(faults);
  assertShare("queries ran", { count, of: sample.length, atLeast: 0.5 });
});
