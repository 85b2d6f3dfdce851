import assert from "node:assert/strict";
import { run } from "../../../lib/workspace/run.ts";
import { project, ROOT, shared, testWithShared } from "../../support.ts";
import { checkStep, table } from "./support.ts";

const args = { by: "g", value: "n", groups: ["a", "b"] };
const rows = ["'a', 1", "'a', 1", "'b', 4", "'b', 5", "'b', 6", "'c', null"];

Deno.test("noise: anything but two different groups stops the run", async () => {
  for (const groups of [["a"], ["a", "b", "c"], { x: "a", y: "a" }, { x: "a", X: "b" }]) {
    await assert.rejects(
      checkStep("noise", { queries: [table("g, n")], args: { ...args, groups } }),
      /must name two different groups/,
    );
  }
});

Deno.test("noise: more distinct values than the gateway returns fail the step", async () => {
  const { status, rows: found } = await checkStep("noise", {
    queries: [table("g, n", ...rows)],
    args,
    fetch: false,
    gateway: { max_rows: 3 },
  });
  assert.deepEqual([status, found], ["failed", null]);
});

testWithShared("bramblequay", "the published case has 38,015 of 43,758 splits", async () => {
  using out = project();
  const { sessions } = await run({
    project: ROOT,
    out: out.dir,
    data: shared("bramblequay", "data"),
    session: shared("bramblequay", "session"),
  });
  const [reconciled, tested] = sessions[0].steps.slice(5, 7).map(({ rows }) => rows[0]);
  assert.deepEqual(reconciled, { passed: false, diffs: { "2026-08": 0, "2026-09": -9 } });
  assert.deepEqual(tested, {
    passed: true,
    n_aug: 10,
    mean_aug: 18.1,
    n_sep: 8,
    mean_sep: 18.5,
    p_value: 38_015 / 43_758,
    method: "exact",
  });
});
