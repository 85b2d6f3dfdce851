import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { recordDecision } from "../../lib/review/record_decision.ts";
import { verify } from "../../lib/release/verify.ts";
import { run } from "../../lib/workspace/run.ts";
import { restore } from "../compatibility/support.ts";
import { forEachEngine } from "../engines/engines.ts";
import { project } from "../support.ts";
import { eventsCsv, experiment, refusal, rowsOf } from "./support.ts";

const WIN = { control: [500, 50], B: [500, 110] };
const SESSION = "sessions/events-purchase";
const withEvents = (arms, more) => project({ "data/events.csv": eventsCsv(arms), ...more });

forEachEngine("an experiment counts users, and keeps names as text", async ({ config }) => {
  const variant = "<b>50% *off*</b> [x](y) {{C1}} `'; --";
  const success = "it's {{ 1 }} {% if %} -- {# \\";
  const header = 'Who,"The ""arm"" {{x}}",order';
  const strays = ["both,control,view", "both,other,view", ",control,view", "  ,control,view"];
  using folder = project({
    "tieout.config.ts": config,
    "data/each_user.csv": eventsCsv({ control: [40, 4], [variant]: [50, 9] }, { header, success }) +
      [...strays, "lost,,view", ` u0-39 , control , ${success.toUpperCase()} `].join("\n"),
  });
  const columns = { user: "who", variant: 'The "arm" {{x}}', event: "order" };
  const found = await experiment(folder, { table: "each_user", ...columns, success });

  assert.deepEqual(found.result.release, { released: true, reasons: [] });
  assert.deepEqual(
    new Set(rowsOf(found, "counts")),
    new Set([{ variant, users: 50, conversions: 9 }, {
      variant: "control",
      users: 40,
      conversions: 5,
    }]),
  );
  assert.deepEqual(rowsOf(found, "left_out"), [
    {
      success,
      users_in_several_variants: 1,
      converted_in_several_variants: 0,
      users_in_no_variant: 1,
      events_with_no_user: 2,
    },
  ]);
  assert.ok(found.result.text.includes("\\<b\\>50% \\*off\\*\\</b\\> \\[x\\](y) {{C1}} \\`'; --"));
});

Deno.test("the session replays on new data, and its verdict follows the data @slow", async () => {
  using folder = withEvents(WIN);
  const first = await experiment(folder, { min_uplift: 0.5, planned_users: 1000 });
  const approvals = folder.read(`${SESSION}/approvals.csv`);
  assert.deepEqual(
    first.result.steps.map(({ approval: { reviewer, bound } }) => [reviewer, bound]),
    Array(4).fill(["tester", true]),
  );
  assert.match(
    folder.read(".tieout/experiments/events-purchase.svg"),
    /Uplift against the control/,
  );
  // 110 conversions against 50 is an uplift of 120%, at a z of 5.2.
  assert.match(folder.read(".tieout/experiments/events-purchase.svg"), />100%<.*>120% \(/s);
  assert.match(first.result.text, /p-value: \[\\< 0\.0001\]/);

  const days = [
    ["scale", WIN],
    ["continue", { control: [50, 5], B: [50, 6] }],
    ["continue", { control: [20, 2], B: [20, 0] }],
    // Its p-value is below alpha, and it is short of the sequential boundary.
    ["continue", { control: [300, 30], B: [300, 47] }],
    ["rollback", { control: [500, 110], B: [500, 50] }],
    ["stop", { control: [1000, 100], B: [1000, 101] }],
    ["stop", { control: [1000, 400], B: [1000, 490] }],
  ];
  for (const [verdict, arms] of days) {
    folder.write({ "data/events.csv": eventsCsv(arms) });
    const { sessions: [{ release, text }] } = await run({ project: folder.dir });
    assert.deepEqual(release, { released: true, reasons: [] });
    assert.deepEqual(text.match(/\b(scale|continue|rollback|stop)\b/g), [verdict]);
  }
  const again = await experiment(folder, { min_uplift: 0.5, planned_users: 1000, reviewer: "" });
  assert.equal(again.rewritten, false);
  assert.equal(folder.read(`${SESSION}/approvals.csv`), approvals);
});

Deno.test("a change is written only with a name, which signs the changed steps alone @slow", async () => {
  using folder = withEvents(WIN);
  assert.match(await refusal(experiment(folder, { reviewer: " " })), /^no-reviewer/);
  assert.equal(existsSync(folder.path("sessions")), false);
  await experiment(folder);
  assert.match(
    await refusal(experiment(folder, { alpha: 0.1, reviewer: "" })),
    /settings .* differ/,
  );

  folder.write({ "data/events.csv": eventsCsv({ ...WIN, C: [500, 50] }) });
  const { result, rewritten } = await experiment(folder, { alpha: 0.1, reviewer: "second" });
  assert.deepEqual(
    [rewritten, result.release.released, result.steps.map(({ approval }) => approval.reviewer)],
    [true, true, ["tester", "tester", "second", "second"]],
  );
});

Deno.test("another's session, an edit, a rejection and a freeze are left as they are @slow", async () => {
  using folder = withEvents(WIN, {
    "sessions/mine/plan.json": [{ step: "S", kind: "query", sql: "select 1" }],
  });
  assert.match(
    await refusal(experiment(folder, { session: "mine" })),
    /not written by this command/,
  );
  assert.match(await refusal(experiment(folder, { session: "../up" })), /^invalid-session-name/);

  await experiment(folder);
  for (const name of ["plan.json", "draft.md", "claims.json"]) {
    const [file, text] = [`${SESSION}/${name}`, folder.read(`${SESSION}/${name}`)];
    folder.write({ [file]: ` ${text}` });
    assert.match(await refusal(experiment(folder, { alpha: 0.1 })), RegExp(`edited: ${name}`));
    assert.equal(folder.read(file), ` ${text}`);
    folder.write({ [file]: text.replaceAll("\n", "\r\n") });
  }
  assert.equal((await experiment(folder, { reviewer: "" })).result.release.released, true);

  const rejection = { step: "counts", decision: "reject", note: "bots", reviewer: "analyst" };
  await recordDecision("events-purchase", { project: folder.dir, ...rejection });
  assert.match(await refusal(experiment(folder)), /analyst has written "reject" for counts/);
  folder.write({ "checks/frozen.ts": { session: "events-purchase", frozen: true } });
  assert.match(await refusal(experiment(folder)), /is frozen/);
});

Deno.test("a control with no conversions is compared by the difference", async () => {
  using folder = withEvents({ A: [40, 0], B: [40, 2] });
  const { result } = await experiment(folder);
  assert.deepEqual(result.release, { released: true, reasons: [] });
  assert.match(result.text, /Difference in rate: \[\+5\.00 percentage points\]/);
});

Deno.test("a wrong split holds the draft, and removes the last chart", async () => {
  using folder = withEvents(WIN);
  const { chart } = await experiment(folder, { expected_split: "even" });
  folder.write({ "data/events.csv": eventsCsv({ control: [500, 50], B: [300, 110] }) });
  const { result } = await experiment(folder, { expected_split: "even" });
  assert.deepEqual([result.release.reasons[0], existsSync(chart)], ["check verdict failed", false]);
});

Deno.test("a question that does not fit the data is refused, with what would @slow", async () => {
  using folder = withEvents({ old: [5, 1], new: [5, 2] }, {
    "data/one.csv": eventsCsv({ control: [5, 1] }),
    "data/cased.csv": eventsCsv({ control: [5, 1], Control: [5, 1] }),
    "data/hidden.csv": eventsCsv(WIN, { header: "email,variant,event" }),
    "data/closed.csv": eventsCsv(WIN),
    "tieout.config.ts": {
      gateway: { allow: ["events", "one", "cased", "hidden"], hide: ["hidden.email"] },
    },
  });
  const cases = [
    [{ table: "event" }, /Did you mean "events"/],
    [{ table: "closed" }, /table closed is not allowed/],
    [{ table: "hidden", user: "email" }, /no column "email" that .*Choose from: variant, event/],
    [{ user: "userid", event: "evnt" }, /Did you mean "user_id".*\n.*Did you mean "event"/],
    [{ user: "variant" }, /^repeated-column/],
    [{ success: "purchse" }, /Did you mean "purchase"\? .*: view, purchase\./],
    [{ success: undefined }, /with --success .*: view, purchase\./],
    [{}, /Name it with --control\. Choose from: new, old/],
    [{ control: "olde" }, /Did you mean "old"/],
    [{ control: "old", expected_split: { old: 1 } }, /no share to the variant "new"/],
    [{ table: "one" }, /only the variant "control"/],
    [{ table: "cased" }, /"Control" and "control", which differ only in letter case/],
  ];
  for (const [question, said] of cases) {
    assert.match(await refusal(experiment(folder, question)), said);
  }
  assert.equal(existsSync(folder.path("sessions")), false);
});

Deno.test("a time or an exposure that is not clear is asked for @slow", async () => {
  const table = (header, [early, late]) =>
    `user_id,variant,event,${header}\n1,A,view,${late}\n1,A,purchase,${early}\n` +
    `2,B,view,${early}\n2,B,purchase,${late}\n`;
  const two = ["2026-03-01 10:00:00,2026-03-09", "2026-03-02 10:00:00,2026-03-08"];
  using folder = project({
    "data/events.csv": table("sent,received", two),
    "data/usual.csv": table("Event Time,signup_date", two),
    "data/clock.csv": table("time", ["9:05", "10:00"]),
    "data/mixed.csv": table("ts,assigned_at", ["1,2026-03-01", "2,2026-03-01"]),
    "data/slow.csv": table("load_time", [1, 2]),
    "data/plain.csv": eventsCsv(WIN),
  });
  const cases = [
    [{}, /^unclear-time: .*--time, .*Choose from: sent, received/],
    [{ time: "snt" }, /Did you mean "sent"/],
    [{ time: "sent", exposure: "veiw" }, /no event "veiw" .*Did you mean "view"/],
    [{ time: "sent", exposure: "purchase" }, /no event "purchase" that could be the exposure/],
    [{ table: "clock" }, /"time" of "clock" is text/],
    [{ table: "slow" }, /^unclear-time: .*--no-time .*load_time/],
    [{ table: "mixed" }, /only one is a number/],
    [{ table: "plain", exposure: "view" }, /without the time of each event/],
  ];
  for (const [question, said] of cases) {
    assert.match(await refusal(experiment(folder, question)), said);
  }
  assert.equal(existsSync(folder.path("sessions")), false);

  const converted = async (question) =>
    rowsOf(await experiment(folder, question), "counts").map(({ conversions }) => conversions);
  assert.deepEqual(await converted({ time: "sent", exposure: "VIEW" }), [0, 1]);
  assert.deepEqual(await converted({ time: "received" }), [1, 0]);
  assert.deepEqual(await converted({ table: "usual" }), [0, 1]);
});

for (const engine of ["sqlite", "duckdb"]) {
  Deno.test(`${engine}: a time under an unusual name is asked about, not passed over`, async () => {
    const table = (header, cells) =>
      `user_id,variant,event,${header}\n` +
      ["1,control,view", "1,control,purchase", "2,new,view", "2,new,purchase"]
        .map((row, i) => `${row},${cells[i % 2]}\n`).join("");
    const times = {
      seconds: [1772445600, 1772532000],
      millis: [1772445600123, 1772532000123],
      digits: [20260302, 20260303],
      slashes: ["3/2/2026 at noon", "3/3/2026 at nine"],
      words: ["Mon Mar 2 10:00 2026", "Tue Mar 3 9:00 2026"],
    };
    using folder = project({
      "tieout.config.ts": { engine },
      ...Object.fromEntries(
        Object.entries(times).map(([name, cells]) => [`data/${name}.csv`, table("created", cells)]),
      ),
      "data/beside.csv": table("created,signup", times.seconds.map((at) => `${at},2026-01-05`)),
      "data/none.csv": table("amount,version,page", ["1999.5,1.2.10,may", "20,10.4.12,/a/1"]),
    });
    for (const table of [...Object.keys(times), "beside"]) {
      assert.match(await refusal(experiment(folder, { table })), /^unclear-time: .*created/);
    }
    const counts = rowsOf(await experiment(folder, { table: "none" }), "counts");
    assert.deepEqual(counts.map(({ conversions }) => conversions), [1, 1]);
  });
}

Deno.test("a session of 0.1.0 over a table with no times runs on its own approvals", async () => {
  using shop = await restore("0.1.0", "shop");
  const approvals = shop.read("sessions/trial/approvals.csv");
  const { result, rewritten } = await experiment(shop, { session: "trial", reviewer: "" });
  assert.deepEqual([result.release.released, rewritten], [true, false]);
  assert.equal(shop.read("sessions/trial/approvals.csv"), approvals);
  assert.deepEqual((await verify("trial", shop.options)).differences, []);
});
