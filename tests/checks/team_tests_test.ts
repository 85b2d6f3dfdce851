import assert from "node:assert/strict";
import { check } from "./support.ts";

Deno.test("a team's test that never finishes writing its SQL is refused", async () => {
  const config = "export default { tests: { endless: { holds() { for (;;); } } } };";
  await assert.rejects(
    check("n\n1\n", { columns: { n: ["endless"] } }, { "tieout.config.ts": config }),
    /The test "endless" cannot be used: it had not finished after 5 s/,
  );
});
