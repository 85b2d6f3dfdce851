import assert from "node:assert/strict";
import * as fc from "fast-check";
import { pendingSteps } from "../../lib/review/review.ts";
import { recordDecision } from "../../lib/review/record_decision.ts";
import { cardLines } from "../../lib/cli/terminal/review_card.ts";
import { renderPretty } from "../../lib/report/pretty.ts";
import { appendApproval, recordsIn } from "../../lib/session/approvals.ts";
import { query, runSession, sessionFiles } from "../session/fixture.ts";
import { problemsOf, project } from "../support.ts";

const plan = [query("S1", "select 1")];
// printf 'select 1' | sha256sum
const SELECT_1 = "822ae07d4783158bc1912bb623e5107cc9002d519e1143a9c200ed6ee18b6d0f";
const approve = (folder, more) =>
  recordDecision("s", {
    project: folder.dir,
    step: "S1",
    decision: "approve",
    reviewer: "lead",
    ...more,
  });
const cardOf = async (folder) =>
  cardLines((await pendingSteps("s", { project: folder.dir }))[0], {}).join("\n");

Deno.test("with no plan, a saved query is placed at its own file", async () => {
  using folder = project({
    "models/steps/total.sql": "select 7 as n",
    "sessions/s/draft.md": "It is 7.",
    "sessions/s/claims.json": [{ id: "C1", text: "7", kind: "value", step: "total", expr: "n" }],
  });
  const steps = await pendingSteps("s", { project: folder.dir });
  assert.deepEqual(steps.map(({ place }) => place), [
    { file: "models/steps/total.sql", line: 1 },
    { file: "sessions/s/draft.md", line: 1 },
  ]);
});

Deno.test("a changed step shows its diff, unless the kept text was altered", async () => {
  using folder = project(sessionFiles({ plan }));
  assert.equal((await approve(folder)).fingerprint, SELECT_1);
  assert.deepEqual(await pendingSteps("s", { project: folder.dir }), []);
  folder.write({ "sessions/s/plan.json": [query("S1", "select 2")] });
  assert.match(await cardOf(folder), /stale fingerprint.*-select 1\n +\+select 2/s);
  for (const altered of [{ sql: "select 2 " }, "<<<<<<<"]) {
    folder.write({ [`sessions/s/reviewed/${SELECT_1}.json`]: altered });
    assert.match(await cardOf(folder), /no intact copy/);
  }
});

Deno.test("the reviewer of a draft sees its assumptions, literals and changes", async () => {
  const draft = "Expect 15% within [2 weeks](#literal).\n";
  const claims = [{ id: "C1", text: "15%", kind: "assumption" }];
  using folder = project(sessionFiles({ draft, claims }));
  assert.match(
    await cardOf(folder),
    /\| Expect 15%.*"15%": an assumption, claim C1\n +"2 weeks": said to state no finding, line 1/s,
  );
  const record = await approve(folder, { step: "recommend" });
  await appendApproval(folder.path("sessions/s"), {
    ...record,
    decision: "pending",
    fingerprint: "",
  });
  folder.write({ "sessions/s/draft.md": draft.replace("Expect", "Fear") });
  assert.match(await cardOf(folder), /-Expect 15%.*\n +\+Fear 15%/);
});

Deno.test("an unsound decision is refused, and nothing is written", async () => {
  using folder = project(sessionFiles({ plan }));
  for (
    const [input, expected] of [
      [{ decision: "aprove" }, /Did you mean "approve"/],
      [{ sql: "select 2" }, /would not run/],
      [{ decision: "edit", sql: " " }, /has no SQL/],
      [{ decision: "reject" }, /has no note/],
      [{ reviewer: " " }, /has no reviewer/],
      [{ fingerprint: "" }, /has changed since/],
    ]
  ) assert.match((await problemsOf(approve(folder, input))).join(), expected);
  await assert.rejects(approve(folder, { step: "S11" }), /has no step "S11"/);
  await assert.rejects(
    approve(folder, { decision: "edit", sql: "select {{ param('x') }}" }),
    /"x"/,
  );
  assert.throws(() => folder.read("sessions/s/approvals.csv"), Deno.errors.NotFound);
});

Deno.test("an approval that carries edited SQL halts", async () => {
  const { statuses } = await runSession({ plan, approvals: ["S1,approve,select 2,lead,,,"] });
  assert.match(statuses[0], /^halted: an approval with edited SQL/);
});

Deno.test("a record with no fingerprint shows as unbound, and can be refused", async () => {
  const unbound = { plan, approvals: ["S1,approve,,lead,,,"] };
  const bound = { plan, approvals: [`S1,approve,,lead,,,${SELECT_1}`] };
  const config = { sessions: { require_fingerprint: true } };
  const shown = async (parts) => renderPretty((await runSession(parts)).result, { project: "." });
  assert.match(await shown(unbound), /pass +step S1 +1 row, unbound/);
  assert.match(await shown({ ...unbound, config }), /FAIL +step S1 +halted: unbound record/);
  assert.match(await shown({ ...bound, config }), /pass +step S1 +1 row\n/);
});

Deno.test("SQL is read back exactly as it was written, however the file was saved", async () => {
  using folder = project();
  const unit = fc.constantFrom(..."'\"-=+@,;|\t\n a");
  const start = fc.constantFrom(
    "",
    "\uFEFFstep,decision,edited_sql,reviewer,note\r\n",
    "Reviewer;Decision;Edited SQL;Note;Decided at;Fingerprint;Step\n",
    "sep=;\nstep;decision;edited_sql;reviewer;note\n",
  );
  const property = fc.asyncProperty(start, fc.string({ unit }), async (text, edited_sql) => {
    folder.write({ "approvals.csv": text });
    const record = { step: "S1", decision: "edit", reviewer: "lead", note: "", fingerprint: "" };
    await appendApproval(folder.dir, { ...record, edited_sql });
    const read = recordsIn(folder.read("approvals.csv"), "approvals.csv");
    assert.deepEqual(read.map((record) => record.edited_sql), [edited_sql]);
  });
  await fc.assert(property, { seed: 4, numRuns: 200, examples: [["", "'-- a"], ["", "-- a"]] });
});
