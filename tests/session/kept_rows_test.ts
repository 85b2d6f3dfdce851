import assert from "node:assert/strict";
import { LIMITS } from "../../lib/core/limits.ts";
import { readDocument } from "../../lib/documents/formats.ts";
import { KeptRows } from "../../lib/session/run_steps.ts";
import { judgeSession } from "../../lib/session/run_sessions.ts";

Deno.test("a check whose rows find no room has not passed, and holds the draft", () => {
  const row = { passed: true, reason: "x".repeat(1_000_000) };
  const rows = Array(LIMITS.keptRows.most / 1_000_000).fill(row);
  const outcome = new KeptRows().admit({ status: "done", passed: true, rows });
  const steps = [{ step: "S2", kind: "check", reads: [], ...outcome }];
  const document = readDocument({ text: "All is well.\n", file: "draft.md" });
  const { release } = judgeSession({ name: "s", draft: { document, claims: [] } }, {
    evidence: { steps, vars: {} },
    tests: [],
    tables: [],
  });
  assert.deepEqual(release, { released: false, reasons: ["check S2 did not run"] });
});
