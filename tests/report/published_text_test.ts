import assert from "node:assert/strict";
import { finalMarkdown } from "../../lib/report/markdown/draft.ts";
import { run } from "../../lib/run.ts";
import { salesProject } from "../session/sales_project.ts";

/** Each is checked as 30, and a browser would draw it with its digits or neighbours reordered. */
const REORDERED = [
  "Sales were \u202e30\u202c.",
  "Sales were &#x202E;30&#x202C;.",
  "Sales were \u20673\u200f0\u2069.",
  "Sales were \u200f3\u061c0.",
];

Deno.test("a published number has its digits in the order that was checked", async () => {
  using folder = salesProject();
  for (const draft of REORDERED) {
    folder.write({ "sessions/a/draft.md": draft });
    const result = await run({ project: folder.dir, session: "a" });
    assert.ok(result.ok);
    assert.equal(finalMarkdown(result.sessions[0], {}), "Sales were 30.\n");
  }
});
