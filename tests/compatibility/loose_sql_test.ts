/** `record/loose_sql.ts` has the project that 0.1.0 stored. */

import assert from "node:assert/strict";
import { verify } from "../../lib/release/verify.ts";
import { run } from "../../lib/workspace/run.ts";
import { restoreArchive } from "./support.ts";

Deno.test("0.1.0: a release verifies although its SQL is refused today", async () => {
  using folder = restoreArchive("loose_sql", { engine: "sqlite" });
  for (let round = 0; round < 2; round++) {
    assert.deepEqual((await verify("a", folder.options)).differences, []);
    // Nothing that the replay built is taken for today's.
    const { tables } = await run(folder.options);
    assert.equal(tables.find(({ name }) => name === "lines").problem.code, "misleading-sql");
  }
});

Deno.test("0.1.0: a row that was computed in floats is not added again as a decimal", async () => {
  using folder = restoreArchive("loose_sql", { engine: "sqlite" });
  const { tables } = await run(folder.options);
  assert.equal(tables.find(({ name }) => name === "kept").rows, 1);
});
