import assert from "node:assert/strict";
import { problemsOf, tieout } from "../support.ts";
import { EVERYTHING, query, runSession } from "./fixture.ts";

const TOTAL = { id: "C1", text: "10", kind: "value", step: "total", expr: "n" };

/** One analyst's session: a saved query, a draft and its claims, with no plan and no approvals. */
function note({ declare, files, ...parts } = {}) {
  return {
    draft: "We sold 10.",
    claims: [TOTAL],
    declare: { auto_approve: EVERYTHING, ...declare },
    files: {
      "data/other.csv": "n\n1\n",
      "models/clean.sql": "select * from sales",
      "models/steps/total.sql": "select sum(n) as n from clean",
      "models/steps/uncited.sql": "select nonsense",
      ...files,
    },
    ...parts,
  };
}

const tests = (model, ...list) => ({ "checks/t.ts": { model, tests: list } });
const TOO_FEW = { row_count: { min: 9 } };

Deno.test("with no plan, the cited queries run and a sound draft is released", async () => {
  const { steps, release, ok } = await runSession(note());
  assert.deepEqual(steps.map(({ step }) => step), ["total", "recommend"]);
  assert.deepEqual([release, ok], [{ released: true, reasons: [] }, true]);
});

Deno.test("with no plan, a saved query cannot share the last step's name and decision", async () => {
  const files = { "models/steps/recommend.sql": "select sum(n) as n from clean" };
  const clash = note({ files, claims: [{ ...TOTAL, step: "recommend" }] });
  assert.match((await problemsOf(runSession(clash))).join(), /saved query is named "recommend"/);
});

Deno.test("a release in a folder that is not there names the folder", async () => {
  const { code, stderr } = await tieout(["release", "note", "--project", "no/such/project"]);
  assert.equal(code, 2);
  assert.match(stderr, /There is no folder .*such/);
});

Deno.test("the reasons to hold come in order: checks, claims, numbers, tests, the recommend step", async () => {
  const check = (step, depends_on, expression) => ({
    step,
    kind: "check",
    check: "definition",
    depends_on,
    with: { expression },
  });
  const { release, ok } = await runSession(note({
    draft: "We sold 11, which is 15% more.",
    claims: [{ ...TOTAL, text: "11" }],
    plan: [
      query("total", "select sum(n) as n from clean"),
      check("K1", ["total"], "n > 99"),
      check("K2", ["total"], "n > 0"),
      { step: "R", kind: "recommend", depends_on: ["K2"] },
    ],
    approvals: ["K2,reject,,lead,,,"],
    files: tests("sales", TOO_FEW, { name: "broken", sql: "select gone from sales" }),
  }));
  assert.deepEqual([ok, release.released], [false, false]);
  assert.deepEqual(release.reasons, [
    "check K1 failed",
    "check K2 did not run",
    "claim C1: mismatch",
    "uncited number 15%",
    "test sales.row_count failed",
    "test sales.broken did not run",
    "step R skipped",
  ]);
});

Deno.test("a warning, or a failure on a table that the session does not rest on, holds nothing", async () => {
  const warned = await runSession(
    note({ files: tests("sales", { row_count: { min: 9, severity: "warn" } }) }),
  );
  const elsewhere = await runSession(note({ files: tests("other", TOO_FEW) }));
  assert.deepEqual([warned.release.released, warned.ok], [true, true]);
  assert.deepEqual([elsewhere.release.released, elsewhere.ok], [true, false]);
});

Deno.test("a test that was left out of the selection holds the release", async () => {
  const parts = note({ files: tests("sales", { row_count: { min: 1 } }) });
  const { release } = await runSession(parts, { select: ["s", "other"] });
  assert.deepEqual(release.reasons, ["test sales.row_count did not run"]);
  assert.equal((await runSession(parts, { select: ["s"] })).release.released, true);
});

Deno.test("the policy never signs for an assumption or a literal, and a person can", async () => {
  const assumed = {
    draft: "We sold 10. Try 15%.",
    claims: [TOTAL, { id: "C2", text: "15%", kind: "assumption" }],
  };
  for (const parts of [assumed, { draft: "We sold 10. Ask in [2 weeks](#literal)." }]) {
    assert.deepEqual((await runSession(note(parts))).release.reasons, ["step recommend halted"]);
    const signed = await runSession(note({ ...parts, approvals: ["recommend,approve,,lead,,,"] }));
    assert.equal(signed.release.released, true);
  }
});

Deno.test("a signature is void once the draft or a claim changes", async () => {
  const { fingerprint } = (await runSession(note())).steps[1];
  const approvals = [`recommend,approve,,lead,,,${fingerprint}`];
  const released = async (parts) =>
    (await runSession(note({ approvals, ...parts }))).release.released;
  assert.equal(await released({}), true);
  assert.equal(await released({ draft: "We gave away 10." }), false);
  assert.equal(await released({ claims: [{ ...TOTAL, expr: "n + 0" }] }), false);
});

Deno.test("a pinned session passes only while it is held for exactly those reasons", async () => {
  const outcome = async (draft, reasons, files) => {
    const { ok, release } = await runSession(
      note({ draft, files, declare: { expect: { reasons } } }),
    );
    return { ok, released: release.released };
  };
  const held = { ok: true, released: false };
  assert.deepEqual(await outcome("We sold 10 of 12.", ["uncited number 12"]), held);
  assert.deepEqual(
    await outcome("We sold 10.", ["test sales.row_count failed"], tests("sales", TOO_FEW)),
    held,
  );
  assert.deepEqual(await outcome("We sold 10 of 12 or 13.", ["uncited number 12"]), {
    ok: false,
    released: false,
  });
  assert.deepEqual(await outcome("We sold 10.", ["uncited number 12"]), {
    ok: false,
    released: true,
  });
});

Deno.test("a session run alone still gets the verdict of the one that it quotes", async () => {
  const files = {
    "sessions/wrong/draft.json": { text: "We sold 12.", claims: [{ ...TOTAL, text: "12" }] },
  };
  const { result, claims, ok } = await runSession(
    note({
      draft: "We sold 10, not 12.",
      claims: [TOTAL, { id: "C2", text: "12", kind: "quote", session: "wrong", claim: "C1" }],
      config: { sessions: { auto_approve: EVERYTHING } },
      approvals: ["recommend,approve,,lead,,,"],
      files,
    }),
    { session: "s" },
  );
  assert.deepEqual([result.sessions.length, ok], [1, true]);
  assert.deepEqual(claims[1].quoted, { session: "wrong", claim: "C1", verdict: "mismatch" });
});
