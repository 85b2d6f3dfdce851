/** SQL that is written with another engine in mind: it is explained, and never answered wrongly. */

import assert from "node:assert/strict";
import { RESERVED } from "../../../lib/engines/duckdb/errors.ts";
import { run } from "../../../lib/workspace/run.ts";
import { project } from "../../support.ts";
import { withGateway } from "../engines.ts";

const FILES = {
  "data/t.csv": "id,at,End,zip,amount\n1,2026-03-01,2026-03-04,00501,0.10\n",
  "tieout.config.ts": { engine: "duckdb", gateway: { allow: ["t"] } },
};
const quoting = (name) =>
  `${name} is a reserved word. For the column, write "${name}" in double quotes.`;

Deno.test("a query's mistake on DuckDB comes with what to write", async ({ step }) => {
  using folder = project(FILES);
  await withGateway(folder, async (gateway, { engine }) => {
    await step("for a reserved word or a function", async () => {
      const hints = {
        "select id, at from t": quoting("at"),
        "select id from t where at > '2026-01-01'": quoting("at"),
        "select id from t order by at": quoting("at"),
        "select max(end) from t": quoting("End"),
        "select id, from from t": "Correct the SQL.",
        "select rond(amount) from t": 'Did you mean "round"?',
        "select iif(id = 1, 2, 3) from t": "Write if(condition, a, b).",
      };
      for (const [sql, hint] of Object.entries(hints)) {
        assert.equal((await gateway.read(sql)).hint, hint, sql);
      }
      const hintOf = async (cell) => (await gateway.read(`select ${cell} from t`)).hint;
      assert.match(await hintOf(`julianday("at")`), /shipped - ordered/);
      assert.match(await hintOf(`date("at", '+7 days')`), /interval 7 day/);
      assert.match(await hintOf(`"at" like '2026%'`), /^LIKE takes text/);
    });
    await step("for each word that DuckDB takes as a column only in quotes", async () => {
      const { rows } = await engine.read(`select keyword_name from duckdb_keywords()
        where keyword_category in ('reserved', 'type_function')`);
      const refused = [];
      for (const [word] of rows) {
        const result = await engine.read(`select 0, ${word} from (select 7 as "${word}")`)
          .catch(() => undefined);
        if (result?.rows[0]?.[1] !== 7) refused.push(word);
      }
      assert.deepEqual(new Set(refused), RESERVED);
    });
    await step("for a number in quotes that it would round", async () => {
      for (const cell of ["amount >= '0.104'", "id in ('1.4')", "coalesce(amount, '-.001')"]) {
        assert.match((await gateway.read(`select ${cell} from t`)).hint, /without quotes/, cell);
      }
      const { rows } = await gateway.read(`select amount = '0.100', id = '1.0', amount >= 0.104,
        cast('0.104' as decimal(9, 2)), '1.4'::integer, zip = '0.104' from t`);
      assert.deepEqual(rows, [[true, true, false, 0.1, 1, false]]);
    });
  });
});

Deno.test("a test on DuckDB does not take the text 00501 for the number 501", async () => {
  const statuses = {
    "zip = 501": "error",
    "zip in (501, 502)": "error",
    "id + 500 = zip": "error",
    "zip = '501'": "fail",
    "cast(zip as integer) = 501": "pass",
    "length(zip) = 5": "pass",
    "end > '2026-01-01'": "error",
  };
  const queries = [
    "with n as (select [1, 2] as l), m as (select l[1] as a, unnest(l) as b from n) " +
    "select * from m, t where a = 5 or b = 5",
    `select * from (select "End" - "at" as days, year("at") as y from t) where days <> 3 or y = 1`,
    "select max(zip, 2) from t having count(*) = 0",
    "select * from t where zip <> 501",
  ];
  using folder = project({
    ...FILES,
    "checks/t.ts": {
      model: "t",
      tests: [
        ...Object.keys(statuses).map((name) => ({
          expression_is_true: { name, expression: name },
        })),
        ...queries.map((sql, i) => ({ name: `q${i}`, sql })),
      ],
    },
  });
  const { checks } = await run({ project: folder.dir });
  assert.deepEqual(
    checks.map(({ status }) => status),
    [...Object.values(statuses), "pass", "pass", "pass", "error"],
  );
  assert.equal(checks[0].message, "Cannot compare the text column zip with a number");
  assert.equal(checks[6].hint, quoting("End"));
});
