import assert from "node:assert/strict";
import { namesIn, tablesRead } from "../../lib/sql/reads.ts";
import { statementsOf, subquery } from "../../lib/sql/statements.ts";
import { isVolatile } from "../../lib/sql/volatile.ts";

const READS = [
  ["select * from a", "a"],
  ['select * from A x, "B b" y join `c` on x.id = c.id, [d]', "a,b b,c,d"],
  ["select rentals, b from a where rentals > 1 order by b, rentals", "a"],
  ["select (select max(n) from b), 1 from a where x in (select x from c) or y in d", "b,a,c,d"],
  ["select * from (a join b using (id)), (select 1 from c), d", "a,b,c,d"],
  ["select * from main.a join other.schema.b on a.x = b.x", "a,b"],
  ["with a as (select 1), b(n) as (select * from a) select * from b, c", "c"],
  ["with a as (select * from a) select * from a", "a"],
  ["with a as not materialized (select 1) select * from a, main.a", "a"],
  ["with recursive n(i) as (select 1 union all select i + 1 from n) select * from n", ""],
  ["select * from (with a as (select 1) select * from a), a", "a"],
  ["select extract(year from day), substring(b from 2) from a", "a"],
  ["select x is distinct from b from a join c on a.x is not distinct from d", "a,c"],
  ["select 'from b' /* from c */ from a -- join d", "a"],
  ["select * from json_each(b), a, lateral (select 1 from c)", "a,c"],
  ["select * from a union select * from b except select * from c", "a,b,c"],
  ["select * from a join b on a.x in (c, d) and f(e, g) group by h, i", "a,b"],
  ["select * from query_table('A'), query_table(['b', 'main.c'], true), d", "d,a,b,c"],
  ["select query, 'query(''from b'')' from query('from a where x = ''from c''')", "a"],
  ["select query_to_xml('select 1 from a', true, true, '')", "a"],
  ["select * from 'A' join b on a.x = {{ param('x') }}", "a,b"],
  // The parser does not know all of these, and must still find their tables.
  ["select x from only a, b for update", "a,b"],
  ["select x operator(s.+) y, (select 1 from a) from b, c order by d, e", "a,b,c"],
  ["select extract(year of x from day) from a join b on a.x == == 1, c", "a,b,c"],
  ["select * from a match_recognize (partition by b, c), (d as of 1, e) join f", "a,d,e,f"],
  ["with a as (select $x from b), c as (select * from a) select * from c, d", "b,d"],
  ["with recursive a as (select * from a, b) cycle n set m, c as (from a) select * from c", "b"],
  ["select $x from (with a as (select $y) select * from a), a", "a"],
  ["explain with a as (select * from b) select * from a", "b"],
  ["select * from (summarize a), (describe b); select * from c", "a,b,c"],
];

for (const [sql, expected] of READS) {
  Deno.test(`the tables of: ${sql}`, () => {
    assert.equal(tablesRead(sql).map(({ name }) => name).join(), expected);
  });
}

Deno.test("a star that selects columns is told from one that counts or multiplies", () => {
  assert.deepEqual(
    ["select *", "select t.*", "select a, *", "select count(*)", "select 2 * 3"]
      .map((sql) => namesIn(sql).has("*")),
    [true, true, true, false, false],
  );
});

Deno.test("only a semicolon outside strings, names and comments ends a statement", () => {
  assert.deepEqual(statementsOf(`select ';', "a;b", 'it''s;' /* ; */ x; -- ; end`), [
    `select ';', "a;b", 'it''s;' /* ; */ x`,
  ]);
  assert.deepEqual(statementsOf(";select 1;; select 2"), ["select 1", " select 2"]);
  assert.deepEqual(statementsOf("-- nothing\n;"), []);
});

Deno.test("a subquery cannot close its own parentheses", () => {
  assert.equal(subquery("select ')' -- done"), "(\nselect ')'\n)");
  assert.throws(() => subquery("select 1) union (select 2"), /parentheses/);
  assert.throws(() => subquery("select 1; select 2"), /2 statements/);
});

Deno.test("SQL that reads the clock or draws a random number is volatile", () => {
  const volatile = [
    "date('NOW')",
    "current_date",
    "random()",
    "unixepoch()",
    "strftime('%s')",
    "now()",
  ];
  const steady = ["date(day)", "'nowhere'", "now", "strftime('%w', day)", "1 -- random()"];
  assert.deepEqual([...volatile, ...steady].filter((sql) => isVolatile(`select ${sql}`)), volatile);
});
