import assert from "node:assert/strict";
import { checkFragment } from "../../lib/checks/arguments.ts";
import { fillParams } from "../../lib/sql/params.ts";
import { namesIn, renameCtes, tablesRead } from "../../lib/sql/reads.ts";
import { writeLiteral } from "../../lib/sql/spelling.ts";
import { statementsOf } from "../../lib/sql/statements.ts";
import { isVolatile } from "../../lib/sql/volatile.ts";

const place = { file: "f", line: 1 };

Deno.test("an escape string, a dollar string and a nested comment are read whole", () => {
  for (
    const quoted of [
      "E'a\\'; ('",
      "$$'; ($$",
      "$é1$';$é1$",
      "--'\r1",
      "/* /* */ '; ( */ 1",
      "/* a/*.sql */ 1",
    ]
  ) {
    assert.equal(statementsOf(`select ${quoted}; select 2`).length, 2, quoted);
    assert.equal(checkFragment(`x = ${quoted}`, { key: "where", place }), `x = ${quoted}`);
  }
  assert.equal(statementsOf("select name'\\'; select 2").length, 2);
  assert.throws(
    () => checkFragment("x = E'a') or (1 = 1", { key: "where", place }),
    /did not open/,
  );
});

Deno.test("what stands in brackets counts as a name and as a list", () => {
  assert.deepEqual([...namesIn("[id, email]")], ["id, email", "id", "email"]);
  assert.equal(isVolatile("select [day, current_date]"), true);
});

Deno.test("a query with no select list reads its table", () => {
  for (const sql of ["table a", "from a", "pivot a on b", "select * from (table a) as k"]) {
    assert.deepEqual(tablesRead(sql).map(({ name }) => name), ["a"], sql);
  }
});

Deno.test("a renamed CTE keeps its old name as an alias, and tables and columns keep theirs", () => {
  assert.equal(
    renameCtes("with a as (select a from a) select a.a from a join a b on 1 in a", new Set(["a"])),
    'with "tieout_cte_a" as (select a from a) select a.a from "tieout_cte_a" as a ' +
      'join "tieout_cte_a" b on 1 in "tieout_cte_a"',
  );
});

Deno.test("param() is refused wherever its value could leave its quotes", () => {
  const fill = (sql) =>
    fillParams(sql.replace("?", "{{ param('p') }}"), {
      params: { p: "x" },
      literal: writeLiteral,
      place,
    });
  for (const sql of ["E?", "E'a'\n?", "E'\\' ? '", "$$ ? $$", "$é$ ? $é$", "[?]", "--\r?"]) {
    assert.throws(() => fill(sql), / is (where|inside|right after) /, sql);
  }
  assert.equal(fill("E'\\'' || ?"), "E'\\'' || 'x'");
  assert.equal(fill("/* /* */ ? */"), "/* /* */ {{ param('p') }} */");
});
