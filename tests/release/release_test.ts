import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { release } from "../../lib/release/release.ts";
import { pendingSteps } from "../../lib/review/review.ts";
import { recordDecision } from "../../lib/review/record_decision.ts";
import { verify } from "../../lib/release/verify.ts";
import { writeRelease } from "../../lib/project/releases.ts";
import { problemsOf, project, ROOT } from "../support.ts";
import { CHART, releasable, RELEASE, released } from "./releasable.ts";

Deno.test("a release holds the text, charts, page, log and receipt, and no hidden value", async () => {
  using folder = await released({ draft: `We sold [4](#C1) in August.\n${CHART}` });
  const names = readdirSync(folder.path(RELEASE)).sort();
  assert.deepEqual(
    names,
    ["audit.jsonl", "chart-1.png", "chart-1.svg", "final.md", "receipt.json", "report.html"],
  );
  assert.equal(
    folder.read(`${RELEASE}/final.md`),
    "We sold 4 in August.\n\n![Sales by month](chart-1.png)\n",
  );
  assert.equal(folder.read(`${RELEASE}/chart-1.png`).slice(1, 4), "PNG");
  for (const name of names) {
    const text = folder.read(`${RELEASE}/${name}`);
    assert.ok(!text.includes("secret.test") && !text.includes(folder.dir), name);
  }
});

Deno.test("the command refuses a held draft with exit 1, and writes nothing", async () => {
  using folder = releasable({ draft: "We sold [4](#C1), and then 7." });
  const { code, stdout } = await folder.tieout("release", "s");
  assert.equal(code, 1);
  assert.match(stdout, /s is held for 1 reason\n {2}- uncited number 7\n/);
  assert.ok(!existsSync(folder.path("sessions/s/releases")));
});

Deno.test("the label defaults to the date, and only this run's entries are carried", async () => {
  using folder = await released();
  const today = () => new Date().toISOString().split("T")[0];
  const before = today();
  const { label } = await release("s", { project: folder.dir });
  assert.ok([before, today()].includes(label));
  const lines = folder.read(`sessions/s/releases/${label}/audit.jsonl`).trim().split("\n");
  assert.deepEqual(lines.map((line) => JSON.parse(line).seq), [4, 5, 6]);
  // "r1" sorts after a date: the latest is chosen by time.
  assert.equal((await verify("s", { project: folder.dir })).label, label);
});

Deno.test("an unsafe or taken label is refused", async () => {
  using folder = await released();
  const refusal = async (label) =>
    (await problemsOf(release("s", { project: folder.dir, label })))[0];
  for (
    const label of ["", "..", "../x", "a/b", "a\\b", ".x", "x.", "a b", "NUL.md", "x".repeat(65)]
  ) {
    assert.match(await refusal(label), /^invalid-label/);
  }
  for (const label of ["r1", "R1"]) assert.match(await refusal(label), /^label-taken/);
});

Deno.test("of two releases at once under one label, one wins whole", async () => {
  using folder = releasable();
  const both = await Promise.allSettled(
    [1, 2].map(() => release("s", { project: folder.dir, label: "r1" })),
  );
  assert.deepEqual(
    both.map(({ reason }) => reason?.problems[0].code ?? "released").sort(),
    ["label-taken", "released"],
  );
  assert.deepEqual(readdirSync(folder.path("sessions/s/releases")), ["r1"]);
  assert.deepEqual((await verify("s", { project: folder.dir })).differences, []);
});

Deno.test("a writer killed between two files leaves no release, and the label free", async () => {
  using folder = project();
  const target = folder.path("releases/r1");
  const script = `
    import { writeRelease } from "./lib/project/releases.ts";
    function* files() {
      yield ["final.md", "half"];
      Deno.kill(Deno.pid, "SIGKILL");
    }
    await writeRelease(Deno.args[0], files());`;
  const args = ["eval", script, target];
  const { signal } = await new Deno.Command(Deno.execPath(), { args, cwd: ROOT }).output();
  assert.equal(signal, "SIGKILL");
  assert.ok(!existsSync(target));
  await writeRelease(target, new Map([["final.md", "whole"]]));
  assert.equal(Deno.readTextFileSync(join(target, "final.md")), "whole");
});

Deno.test("nothing is released on a damaged log", async () => {
  using folder = await released();
  folder.edit(".tieout/audit/s.jsonl", (log) => log.replace('"done"', '"failed"'));
  const [problem] = await problemsOf(release("s", { project: folder.dir, label: "r2" }));
  assert.match(problem, /^damaged-log: .* entry 1 was edited/);
});

Deno.test("a released page names a test that warned, without its offending rows", async () => {
  using folder = releasable();
  const rule = { name: "spot check", sql: "select 'row' || 'mark' as x", severity: "warn" };
  folder.write({ "checks/spot.ts": { model: "sales", tests: [rule] } });
  await release("s", { project: folder.dir, label: "r1" });
  const page = folder.read(`${RELEASE}/report.html`);
  assert.ok(page.includes("spot check") && !page.includes("rowmark"));
});

Deno.test("a receipt says whether the draft's signature covers its figures", async () => {
  using folder = releasable();
  const options = { project: folder.dir };
  const signed = async (label, wording_only) => {
    const [{ fingerprint }] = (await pendingSteps("s", { ...options, all: true })).slice(-1);
    const decision = { step: "S3", decision: "approve", reviewer: "finance", fingerprint };
    await recordDecision("s", { ...options, ...decision, wording_only });
    await release("s", { ...options, label });
    const { steps } = JSON.parse(folder.read(`sessions/s/releases/${label}/receipt.json`));
    return steps.at(-1).approval.covers_figures;
  };
  assert.deepEqual([await signed("words", true), await signed("figures", false)], [
    undefined,
    true,
  ]);
});
