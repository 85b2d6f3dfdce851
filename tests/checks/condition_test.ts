import assert from "node:assert/strict";
import { check } from "./support.ts";

const CSV = "id,name,amount,flag,end\n1,a,5,1,1\n2,b,-3,1,1\n";

const STATUSES = {
  "id + 5": "error",
  "flag * 1": "error",
  "amount": "error",
  "length(name) + 1": "error",
  "abs(amount)": "error",
  "(select count(*) from t)": "error",
  "case when id > 0 then 2 end": "error",
  "id > 0 and (flag or not amount)": "error",
  "not name": "error",
  "id = 2 or 1": "error",
  "name = 'a' or 'b'": "error",
  "0 < amount < 10": "error",
  "id = (1) = (flag)": "error",
  "not -amount": "error",
  "id between 1 and 2 and amount": "error",
  "0 < amount and amount < 10": "fail",
  "not flag": "fail",
  "flag and true and end": "pass",
  "id between 1 and 2 and amount >= -3": "pass",
  "(id > 0) = (flag <> 0)": "pass",
  "id << 1 > 1 and '[1]' ->> 0 = 1": "pass",
  "case when id = 1 and flag then amount > 0 else amount < 0 end": "pass",
  "coalesce(id > 0, false) and name not like 'z%' and id + 1 is not null": "pass",
  "exists (select 1 from t where id > 1 and id < 3) -- or 5": "pass",
};

Deno.test("an expression that is no condition is an error, and not a pass", async () => {
  const tests = Object.keys(STATUSES).map((name) => ({
    expression_is_true: { name, expression: name },
  }));
  const results = await check(CSV, { tests });
  assert.deepEqual(
    Object.fromEntries(results.map(({ id, status }) => [id.slice(2), status])),
    STATUSES,
  );
  assert.equal(results[0].message, "id + 5 gives a value, where true or false is needed");
});

Deno.test("a where that is no condition is an error", async () => {
  const tests = ["id - 2", "amount", "flag"].map((where) => ({
    row_count: { name: where, where, min: 1 },
  }));
  const results = await check(CSV, { tests });
  assert.deepEqual(results.map(({ status }) => status), ["error", "error", "pass"]);
});
