/** `record/lax_approvals.ts` has the project that 0.1.0 stored. */

import assert from "node:assert/strict";
import { verify } from "../../lib/release/verify.ts";
import { run } from "../../lib/workspace/run.ts";
import { restoreArchive } from "./support.ts";

Deno.test("0.1.0: a release verifies although its approvals would not publish today", async () => {
  using folder = restoreArchive("lax_approvals", { engine: "sqlite" });
  for (const session of ["a", "b"]) {
    assert.deepEqual((await verify(session, folder.options)).differences, []);
  }
  const { sessions } = await run(folder.options);
  assert.deepEqual(sessions.map(({ steps }) => steps.at(-1).status), ["halted", "halted"]);
});
