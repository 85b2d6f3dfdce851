import assert from "node:assert/strict";
import { sortsByOthers, sortsWithoutLimit } from "../../lib/sql/order.ts";

const result = { columns: ["Region", "n", "cost"], shown: ["Region", "n"] };
const select = "select s.area as region, count(*) n, sum(cost) as cost from sales s group by 1";
const judge = (ending) => sortsByOthers(`${select} ${ending}`, result);

Deno.test("a sort by shown columns, or none, adds nothing to the cells", () => {
  const endings = [
    "",
    "order by n desc",
    'ORDER BY "Region" asc nulls last, 2 limit 5;',
    "order by count(*) desc, s.area",
    "order by s.n fetch first 3 rows only",
    "having max(cost) > (select cost from sales order by cost limit 1) -- order by cost",
  ];
  assert.deepEqual(endings.filter(judge), []);
});

Deno.test("a sort by anything else is found", () => {
  const endings = [
    "order by cost",
    "order by 3 desc",
    "order by region, sum(cost) desc limit 3",
    "order by coalesce(n, cost)",
    "order by s.n * cost",
    "order by all",
    "order by n using <",
  ];
  assert.deepEqual(endings.filter(judge), endings);
});

Deno.test("a sort with no limit is told from a limited one, and from an inner one", () => {
  const open = ["order by n", "union (select 1, 2, 3 limit 1) order by 1", "order by n using <"];
  const others = ["", "order by n fetch first row only", "union (from t order by n)"];
  const found = [...open, ...others].filter((ending) => sortsWithoutLimit(`${select} ${ending}`));
  assert.deepEqual(found, open);
});
