import assert from "node:assert/strict";
import { Workspace } from "../../lib/workspace/workspace.ts";
import { chainFaults, readLog } from "../../lib/audit/log.ts";
import { run } from "../../lib/workspace/run.ts";
import { EVERYTHING, query, sessionFiles } from "../session/fixture.ts";
import { sha256, sqliteProject } from "../support.ts";

const LOG = ".tieout/audit/s.jsonl";
const config = {
  vars: { month: "2026-09" },
  gateway: { allow: ["sales"], hide: ["sales.email"] },
  sessions: { auto_approve: EVERYTHING },
};
const sales = (...rows) => ({ "data/sales.csv": ["month,n,email", ...rows, ""].join("\n") });
const withPlan = (plan, more = {}) => sqliteProject(sessionFiles({ plan, config, ...more }));

/** Runs the project, and gives the entries that this run added. */
async function logged(folder) {
  await run({ project: folder.dir });
  const { entries, faults } = await readLog(folder.path(LOG));
  assert.deepEqual([...faults, ...chainFaults(entries)], []);
  return entries.filter((entry) => entry.run === entries.at(-1).run);
}

Deno.test("every step is logged, with who decided and the SQL proposed and run", async () => {
  using folder = withPlan([
    query("S1", "select n from sales where month = {{ param('month') }}", {
      agent: "analyst",
      purpose: "One\nmonth",
    }),
    query("S2", "select 1 as n"),
    query("S3", "select email from sales"),
    query("S4", "select 4"),
    query("S5", "select 5"),
    query("S6", "select 6"),
  ], { approvals: ["S2,edit,select 2 as n,lead,,,", "S4,reject,,lead,No,,", "S5,maybe,,lead,,,"] });
  const entries = await logged(folder);
  assert.deepEqual(entries.map((e) => [e.seq, e.status, e.approval?.reviewer, e.sql]), [
    [1, "done", "policy", "select n from sales where month = '2026-09'"],
    [2, "done", "lead", "select 2 as n"],
    [3, "blocked", "policy", "select email from sales"],
    [4, "rejected", "lead", null],
    [5, "halted", undefined, null],
    [6, "not_reached", undefined, null],
  ]);
  const [first, edited] = entries;
  assert.deepEqual(
    [first.agent, first.purpose, first.params],
    ["analyst", "One\nmonth", { month: "2026-09" }],
  );
  assert.deepEqual(
    [edited.proposed_sql, edited.proposed_sha256, edited.sql_sha256],
    ["select 1 as n", sha256("select 1 as n"), sha256("select 2 as n")],
  );
  assert.deepEqual((await logged(folder)).map(({ seq }) => seq), [7, 8, 9, 10, 11, 12]);
});

Deno.test("a check step logs the SQL that it ran and the data that it read", async () => {
  using folder = withPlan([
    query("S1", "select n from sales", { rows: false }),
    {
      step: "S2",
      kind: "check",
      check: "definition",
      depends_on: ["S1"],
      with: { expression: "n >= 5" },
    },
  ]);
  const [unfetched, check] = await logged(folder);
  const { sql, sql_sha256 } = check.queries.at(-1);
  assert.match(sql, /n >= 5.*select n from sales/s);
  assert.equal(sql_sha256, sha256(sql));
  assert.deepEqual([check.passed, Object.keys(check.data)], [false, ["sales"]]);
  assert.deepEqual([unfetched.result_sha256, unfetched.data], [null, check.data]);
});

Deno.test("hashes follow the allowed values, and neither row order nor hidden values", async () => {
  using folder = withPlan([query("S1", "select month, n from sales")]);
  const hashesAfter = async (...rows) => {
    folder.write(sales(...rows));
    const [{ result_sha256, data }] = await logged(folder);
    return [result_sha256, data.sales];
  };
  // Computed with Python's json and hashlib. Receipts hold such hashes, so these must never change.
  const original = [
    "5466fbdcee406650bb7c653c562290c8a6916e8a3d826a24304f60d3d604cfd1",
    "623ba4660b837d0810e9df9f5c2257698301bd590e34ca0b529c7daa6bd2eb2c",
  ];
  assert.deepEqual(await hashesAfter("2026-08,4,a@secret", "2026-09,6,b@secret"), original);
  assert.deepEqual(await hashesAfter("2026-08,4,a@secret", "2026-09,6,b@secret"), original);
  assert.deepEqual(await hashesAfter("2026-09,6,c@secret", "2026-08,4,"), original);
  assert.deepEqual(await hashesAfter("2026-08,4,1", "2026-09,6,2"), original);
  const changed = [
    await hashesAfter("2026-08,6,a@secret", "2026-09,4,b@secret"),
    await hashesAfter("2026-08,4,", "2026-09,6,", "2026-09,6,", "2026-09,6,"),
    await hashesAfter("2026-08,4,", "2026-09,,"),
  ];
  assert.equal(new Set([original, ...changed].flat()).size, 8);
  assert.doesNotMatch(folder.read(LOG), /secret/);
});

Deno.test("the digest tells apart values that look alike", async () => {
  const rows = [
    ["null", "1"],
    ["'null'", "1"],
    ["''", "1"],
    ["'1'", "1"],
    ["1", "1"],
    ["x'31'", "1"],
    ["0.3", "1"],
    ["0.30000000000000004", "1"],
    ["9007199254740992", "1"],
    ["9007199254740993", "1"],
    ["'a,b'", "'c'"],
    ["'a'", "'b,c'"],
    ["'a' || char(0) || 'b'", "'b,c'"],
  ];
  const files = Object.fromEntries(
    rows.map(([a, b], i) => [`models/t${i}.sql`, `select ${a} as a, ${b} as b`]),
  );
  using folder = withPlan([query("S1", `select count(*) from ${rows.map((_, i) => `t${i}`)}`)], {
    files,
    config: { sessions: config.sessions },
  });
  const [{ data }] = await logged(folder);
  assert.equal(new Set(Object.values(data)).size, rows.length);
});

Deno.test("the digest of a very wide table reaches its last column @slow", async () => {
  const names = Array.from({ length: 1100 }, (_, i) => `c${i}`);
  const csv = (last) => `${names}\n${names.map(() => 1).with(-1, last)}\n`;
  using folder = withPlan([query("S1", "select count(*) from a, b, c")], {
    files: { "data/a.csv": csv(1), "data/b.csv": csv(1), "data/c.csv": csv(2) },
    config: { sessions: config.sessions },
  });
  const [{ data: { a, b, c } }] = await logged(folder);
  assert.equal(a, b);
  assert.notEqual(a, c);
});

Deno.test("hiding a column takes it out of a digest that was already kept", async () => {
  using folder = withPlan([query("S1", "select count(*) from sales")]);
  const digestHiding = async (...hide) => {
    folder.write({ "tieout.config.ts": { ...config, gateway: { allow: ["sales"], hide } } });
    await folder.tieout("check");
    return (await readLog(folder.path(LOG))).entries.at(-1).data.sales;
  };
  const open = await digestHiding();
  assert.notEqual(await digestHiding("sales.month", "sales.n", "sales.email"), open);
});

Deno.test("a run that stops midway has logged the steps that it finished", async () => {
  using folder = withPlan([query("S1", "select 1"), query("S2", "select 2")]);
  const stop = new AbortController();
  const onEvent = ({ type }) => type === "step" && stop.abort();
  await assert.rejects(run({ project: folder.dir, signal: stop.signal, onEvent }));
  assert.deepEqual((await readLog(folder.path(LOG))).entries.map(({ step }) => step), ["S1"]);
});

Deno.test("check reports a damaged log, and keeps every byte of it", async () => {
  using folder = withPlan([query("S1", "select 1")], { files: { [LOG]: "not a log" } });
  const { stderr } = await folder.tieout("check");
  assert.match(stderr, /The audit log \.tieout\/audit\/s\.jsonl is damaged: a line at its end/);
  assert.match(folder.read(LOG), /^not a log\n\{"version":1,"seq":1,/);
});

Deno.test("a run that cannot be logged does not pass", async () => {
  using folder = withPlan([query("S1", "select 1")], { files: { [`${LOG}/file`]: "" } });
  const { code, stderr } = await folder.tieoutProcess("check");
  assert.equal(code, 2);
  assert.match(stderr, /s\.jsonl/);
  assert.doesNotMatch(stderr, /\n\s+at /);
});

Deno.test("a run that is only looked at is logged whole if any of it is new", async () => {
  const plan = [
    query("S1", "select 1 as n"),
    query("S2", "select n from sales"),
    query("S3", "select 3 as n"),
  ];
  using folder = withPlan(plan);
  const view = async () => {
    const workspace = await Workspace.load({ project: folder.dir });
    await workspace.view(await workspace.session("s"));
    return (await readLog(folder.path(LOG))).entries.map(({ step }) => step).join(" ");
  };
  assert.deepEqual([await view(), await view()], ["S1 S2 S3", "S1 S2 S3"]);
  folder.write(sales("2026-08,77,a@secret"));
  assert.equal(await view(), "S1 S2 S3 S1 S2 S3");
});
