import assert from "node:assert/strict";
import { overview, runAndSave } from "../../lib/overview/overview.ts";
import { pendingSteps } from "../../lib/review/review.ts";
import { recordDecision } from "../../lib/review/record_decision.ts";
import { renderHtml } from "../../lib/report/html/page.tsx";
import { run } from "../../lib/workspace/run.ts";
import { problemsOf, project } from "../support.ts";

const SALES = "region,amount,cost\nNorth,60000,1\nSouth,45700,2\n";
const fence = (kind, body) => `\n\`\`\`${kind}\nstep: regions\n${body}\n\`\`\`\n`;
const TABLE = fence("table", "columns: [region, amount]");
const CHART = fence("chart", "x: region\ny: amount");

function note(draft = "Revenue was {{rev}}.\n", config = {}) {
  const rev = { id: "rev", kind: "value", step: "total", expr: "amount", format: "$0,000" };
  return project({
    "tieout.config.ts": {
      vars: { month: "August" },
      sessions: { auto_approve: ["query"] },
      ...config,
    },
    "data/sales.csv": SALES,
    "models/steps/total.sql": "select sum(amount) as amount from sales",
    "models/steps/regions.sql": "select region, amount, cost from sales",
    "sessions/s/draft.md": draft,
    "sessions/s/claims.json": draft.includes("{{rev}}") ? [rev] : [],
  });
}

const sign = ({ dir }, more) =>
  recordDecision("s", {
    project: dir,
    step: "recommend",
    decision: "approve",
    reviewer: "finance",
    ...more,
  });
const lastStep = async ({ dir }, options) =>
  (await run({ project: dir, ...options })).sessions[0].steps.at(-1);
const pageOf = async ({ dir }) => await renderHtml(await run({ project: dir }), {});
const load = (folder, text) => folder.write({ "data/sales.csv": text });

Deno.test("review shows the draft as filled in, with its verdicts and sources", async () => {
  using folder = note(`In {{ var('month') }}, revenue was {{rev}}, up 7%.\n${TABLE}${CHART}`);
  const { code, stdout } = await folder.tieout("review", "s");
  assert.equal(code, 1);
  assert.match(stdout, /\| In August, revenue was \$105,700, up 7%\./);
  assert.match(
    stdout,
    /ok +\$105,700 +rev +amount of total is 105700\n +words not checked: measure, unit\n +uncited +7% /,
  );
  assert.equal(stdout.match(/\| South +\| +45700 +\|/g).length, 2);
  assert.doesNotMatch(stdout, /\{\{|"kind"/);
});

Deno.test("a signature holds for the same figures, and the log names none of them @slow", async () => {
  using folder = note();
  await sign(folder);
  assert.match(await pageOf(folder), /Approved by finance on [^(]+\(name typed\)/);

  load(folder, SALES.replace("45700", "119000"));
  const { code, stdout } = await folder.tieout("check");
  assert.equal(code, 1);
  assert.match(stdout, /rev was \$105,700, and is now \$179,000/);
  assert.doesNotMatch(await pageOf(folder), /pproved by finance/);
  assert.doesNotMatch(folder.read(".tieout/audit/s.jsonl"), /105,700|179,000/);
  const [item] = await pendingSteps("s", { project: folder.dir });
  assert.deepEqual(item.moved, [{ name: "rev", was: ["$105,700"], now: ["$179,000"] }]);

  load(folder, "region,amount,cost\nEast,105700.2,9\n");
  assert.equal((await lastStep(folder)).status, "done");
  assert.deepEqual(await pendingSteps("s", { project: folder.dir }), []);
});

Deno.test("a signature covers variables, and the cells that a table or chart shows", async () => {
  using folder = note(`Sales in {{ var('month') }}:\n${TABLE}${CHART}`);
  await sign(folder);
  assert.deepEqual((await lastStep(folder, { vars: { month: "May" } })).moved, [
    { name: "var('month')", was: ["August"], now: ["May"] },
  ]);

  load(folder, "region,amount,cost\nSouth,45700,8\nNorth,60000,9\n");
  assert.equal((await lastStep(folder)).status, "done");

  load(folder, "region,amount,cost\nSouth,60000,1\nNorth,45700,2\n");
  const swap = { was: ["North | 60000", "South | 45700"], now: ["North | 45700", "South | 60000"] };
  assert.deepEqual((await lastStep(folder)).moved, [
    { name: "table 1 (regions)", ...swap },
    { name: "chart 1 (regions)", ...swap },
  ]);

  Deno.removeSync(folder.path("sessions/s/reviewed"), { recursive: true });
  const { status, moved } = await lastStep(folder);
  assert.deepEqual([status, moved], ["halted", undefined]);
});

Deno.test("the last digits of a float do not void a signature, and a cent does", async () => {
  using folder = note(`Sales:\n${TABLE}${CHART}`);
  const statusWith = async (amount) => {
    folder.write({ "models/steps/regions.sql": `select 'North' as region, ${amount} as amount` });
    return (await lastStep(folder)).status;
  };
  await statusWith("0.1 + 0.2");
  await sign(folder);
  assert.equal(await statusWith("0.3"), "done");
  await statusWith("12345678901234.56");
  await sign(folder);
  assert.equal(await statusWith("12345678901234.57"), "halted");
});

Deno.test("--wording-only lets the figures move, and no page says that they were approved", async () => {
  using folder = note();
  const decision = ["--step", "recommend", "--decision", "approve", "--reviewer", "finance"];
  assert.equal((await folder.tieout("review", "s", ...decision, "--wording-only")).code, 0);
  load(folder, SALES.replace("45700", "119000"));
  const { code, stdout } = await folder.tieout("check");
  assert.equal(code, 0);
  assert.match(stdout, /wording approved by finance/);
  const page = await pageOf(folder);
  assert.match(page, /Wording approved by finance/);
  assert.doesNotMatch(page, /Approved by finance/);

  folder.write({ "sessions/s/draft.md": "Revenue was only {{rev}}.\n" });
  assert.equal((await lastStep(folder)).status, "halted");
});

Deno.test("nobody signs figures that have moved since they were read, or are missing", async () => {
  using folder = note();
  const [{ fingerprint }] = await pendingSteps("s", { project: folder.dir });
  load(folder, SALES.replace("45700", "1"));
  assert.match((await problemsOf(sign(folder, { fingerprint }))).join(), /stale-fingerprint/);

  folder.write({ "tieout.config.ts": "export default {};" });
  const { code, stderr } = await folder.tieout(
    ...["review", "s", "--step", "recommend", "--decision", "approve", "--reviewer", "finance"],
  );
  assert.equal(code, 2);
  assert.match(stderr, /figures-missing.*rev cannot be filled in/);
  assert.throws(() => folder.read("sessions/s/approvals.csv"), Deno.errors.NotFound);
});

Deno.test("no policy stands in for a signature whose figures have moved", async () => {
  using folder = note(undefined, { sessions: { auto_approve: ["query", "recommend"] } });
  await sign(folder);
  load(folder, SALES.replace("45700", "1"));
  await runAndSave({ project: folder.dir });
  const state = async () => (await overview({ project: folder.dir })).sessions[0].state;
  assert.equal(await state(), "awaiting_review");
  await sign(folder);
  assert.equal(await state(), "unchecked");
  await runAndSave({ project: folder.dir });
  assert.equal(await state(), "released");
});

Deno.test("a reviewer's own SQL halts if a variable changes what it says", async () => {
  using folder = note(undefined, { vars: { least: 0 } });
  const sql = "select sum(amount) as amount from sales\r\nwhere amount > {{ var('least') }}";
  await sign(folder, { step: "total", decision: "edit", sql });
  const statusWith = async (vars) =>
    (await run({ project: folder.dir, vars })).sessions[0].steps[0].status;
  assert.deepEqual([await statusWith({}), await statusWith({ least: 50000 })], ["done", "halted"]);
});

for (const engine of ["sqlite", "duckdb"]) {
  Deno.test(`${engine}: a signature covers the order of a ranking`, async () => {
    using folder = note(`Best first:\n${fence("table", "columns: [region]")}`, { engine });
    folder.write({ "models/steps/regions.sql": "select * from sales order by amount desc" });
    await sign(folder);
    load(folder, SALES.replace("45700", "45800"));
    assert.equal((await lastStep(folder)).status, "done");

    load(folder, SALES.replace("45700", "99000"));
    assert.deepEqual((await lastStep(folder)).moved, [
      { name: "table 1 (regions)", was: ["1. North", "2. South"], now: ["1. South", "2. North"] },
    ]);
  });
}

Deno.test("a scripted approval names the fingerprint that review showed", async () => {
  using folder = note(undefined, { engine: "sqlite" });
  const [{ fingerprint }] = await pendingSteps("s", { project: folder.dir });
  const flags = ["--step", "recommend", "--decision", "approve", "--reviewer", "finance"];
  const { stdout } = await folder.tieout("review", "s", ...flags);
  assert.equal(stdout, `Recorded: approve recommend, fingerprint ${fingerprint}\n`);
});
