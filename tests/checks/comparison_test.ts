import assert from "node:assert/strict";
import { run } from "../../lib/workspace/run.ts";
import { sqliteProject } from "../support.ts";

const STATUSES = {
  "at <= '2026-03-05T09:00:00'": "error",
  "'05/03/2027' > at": "error",
  "at between '2026-03-05' and '2026-03-05T09:00'": "error",
  "open <> 'false'": "error",
  "open not in ('false')": "error",
  "zip > id": "error",
  "id = 1 and id < zip": "error",
  "at <= '2026-03-05 09:00:00'": "fail",
  "at >= '2026-03' and at like '2026%' and open = false": "pass",
  "zip || '' <> 'x' and cast(zip as integer) > id and length(zip) > id": "pass",
};

Deno.test("a comparison that SQLite would make as text is an error, and not a pass", async () => {
  const tests = Object.keys(STATUSES).map((name) => ({
    expression_is_true: { name, expression: name },
  }));
  using folder = sqliteProject({
    "data/t.csv": "id,zip,at,open\n1,00501,2026-03-05 10:00:00,false\n",
    "checks/t.ts": { model: "t", tests },
  });
  const { checks } = await run({ project: folder.dir });
  assert.deepEqual(
    Object.fromEntries(checks.map(({ id, status }) => [id.slice(2), status])),
    STATUSES,
  );
});
