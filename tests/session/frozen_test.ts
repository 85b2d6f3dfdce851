import assert from "node:assert/strict";
import { verify } from "../../lib/release/verify.ts";
import { run } from "../../lib/workspace/run.ts";
import { releasable, RELEASE, released } from "../release/releasable.ts";

const FROZEN = { declare: { frozen: true } };
const NEW_LOAD = { "data/sales.csv": "month,n,email\n2026-08,5,a@secret.test\n" };

async function reasons(folder) {
  const { ok, sessions } = await run({ project: folder.dir });
  const all = sessions.flatMap(({ release }) => release.reasons);
  assert.equal(ok, all.length === 0);
  return all;
}

Deno.test("a frozen session passes after a load, which verify still names", async () => {
  using folder = await released(FROZEN);
  const log = folder.read(".tieout/audit/s.jsonl");
  folder.write(NEW_LOAD);
  const { code, stdout } = await folder.tieout("check");
  assert.match(stdout, /frozen at release r1 and not replayed: it matches its receipt/);
  assert.equal(code, 0);
  assert.equal(folder.read(".tieout/audit/s.jsonl"), log);
  assert.equal((await verify("s", { project: folder.dir })).differences[0].code, "changed-data");
});

Deno.test("a frozen session outlives the variables that its queries name", async () => {
  using folder = await released(FROZEN);
  folder.write({ "tieout.config.ts": {} });
  assert.equal((await folder.tieout("check")).code, 0);
});

Deno.test("a frozen session with no release fails", async () => {
  using folder = releasable(FROZEN);
  assert.deepEqual(await reasons(folder), ['The session "s" has no release']);
});

Deno.test("a frozen session fails when its release or what was written changes", async () => {
  using folder = await released(FROZEN);
  const cases = [
    [`${RELEASE}/receipt.json`, '"text": "4"', '"text": "5"', /receipt.json was edited/],
    [`${RELEASE}/receipt.json`, '"version": 2', '"version": 99', /needs a newer tieout/],
    [`${RELEASE}/receipt.json`, "{", "<<<", /receipt.json is damaged/],
    [`${RELEASE}/final.md`, "4", "5", /final.md is not the file that was released/],
    [`${RELEASE}/audit.jsonl`, "policy", "someone", /entry 1 was edited/],
    ["sessions/s/draft.md", "4", "5", /^The draft has changed/],
    ["sessions/s/claims.json", "2026-08", "2026-09", /^The claims have changed/],
    ["sessions/s/plan.json", "avg", "max", /^The plan has changed/],
  ];
  for (const [name, from, to, reason] of cases) {
    const original = folder.read(name);
    folder.write({ [name]: original.replace(from, to) });
    assert.match((await reasons(folder)).join(), reason);
    folder.write({ [name]: original });
  }
  assert.deepEqual(await reasons(folder), []);
});

Deno.test("a frozen session is quoted from its receipt, while that is sound", async () => {
  using folder = await released(FROZEN);
  folder.write({
    ...NEW_LOAD,
    "sessions/t/draft.md": "Our earlier note said [4](#Q).",
    "sessions/t/claims.json": [{ id: "Q", text: "4", kind: "quote", session: "s", claim: "C1" }],
  });
  const quote = async () =>
    (await run({ project: folder.dir, session: "t" })).sessions[0].claims[0];
  assert.deepEqual((await quote()).quoted, { session: "s", claim: "C1", verdict: "ok" });
  assert.equal((await quote()).verdict, "ok");
  folder.edit(`${RELEASE}/final.md`, (text) => `${text}More.`);
  assert.notEqual((await quote()).verdict, "ok");
});
