import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { writeTemplate } from "../../lib/drafts/template.ts";
import { updateDrafts } from "../../lib/drafts/update.ts";
import { recordDecision } from "../../lib/review/record_decision.ts";
import { run } from "../../lib/workspace/run.ts";
import { sessionFiles } from "../session/fixture.ts";
import { project, shared, testWithShared } from "../support.ts";

const SALES = `month,region,revenue_usd,orders
2026-08,North,41200,512
2026-08,South,35800,431
2026-09,North,47300,583
2026-09,South,31900,398
2026-10,North,40000,490
2026-10,South,52000,1204
2026-11,North,45000,500
2026-11,South,45000,600
`;

const cell = (where, expr = "revenue_usd") => ({ step: "rows", where, expr });
const value = (id, text, where, expr) => ({ id, text, kind: "value", ...cell(where, expr) });
const NORTH = { month: "2026-09", region: "North" };
const EARLIER = { ...NORTH, month: "2026-08" };

function note(draft, claims, { rows = SALES, sql = "select * from t", ...parts } = {}) {
  return project(sessionFiles({
    draft,
    claims,
    config: { engine: "sqlite", sessions: { auto_approve: ["query", "recommend"] } },
    files: { "data/t.csv": rows, "models/steps/rows.sql": sql },
    ...parts,
  }));
}

const make = ({ dir }, options) => writeTemplate("s", { project: dir, name: "t", ...options });

const unlinked = (text) => text.replaceAll(/\[([^\]]*)\]\(#[^)]*\)/g, "$1");

/** What a reader gets, and every reason to hold it once its wording is signed. */
async function filled({ dir }, vars = {}) {
  const replay = async () => (await run({ project: dir, session: "t", vars })).sessions[0];
  let result = await replay();
  const { step, approval } = result.steps.find(({ kind }) => kind === "recommend");
  if (approval?.by !== "reviewer") {
    const signature = { decision: "approve", reviewer: "lead", wording_only: true };
    await recordDecision("t", { project: dir, step, ...signature });
    result = await replay();
  }
  const { text, held_by = [], statements } = result;
  const reasons = [...held_by, ...statements.filter(({ verdict }) => verdict === "unresolved")]
    .map(({ text, message }) => message ? `${text}: ${message}` : text);
  return [unlinked(text), ...reasons];
}

const LEADER = `# September 2026

North was the largest region, at **$47,300**, up 14.8% on August. It took 583 orders.

South's revenue fell. North's revenue rose to [$47,300](#C_1).
`;
const LEADER_CLAIMS = [
  value("C_1", "$47,300", NORTH),
  { id: "C2", text: "14.8%", kind: "pct_change", from: cell(EARLIER), to: cell(NORTH) },
  value("C3", "583", NORTH, "orders"),
  value("C4", "$47,300", NORTH),
];

Deno.test("a template brings periods, the leader, its numbers and directions along", async () => {
  using folder = note(LEADER, LEADER_CLAIMS);
  const { stdout, code } = await folder.tieout("template", "s", "--name", "t");
  assert.equal(code, 0);
  assert.match(stdout, /4 numbers, 2 periods, 1 name, 3 direction words/);
  assert.equal(folder.read("sessions/s/draft.md"), LEADER);
  assert.deepEqual(await filled(folder), [LEADER.replace("[$47,300](#C_1)", "$47,300")]);
  // 52,000 / 31,900 = 1.630.
  assert.deepEqual(await filled(folder, { month: "2026-10" }), [`# October 2026

South was the largest region, at **$52,000**, up 63.0% on September. It took 1,204 orders.

South's revenue rose. North's revenue fell to $40,000.
`]);
});

Deno.test("one signature on the wording releases the manual's note for the next month @slow", async () => {
  const manual = Deno.readTextFileSync(new URL("../../docs/live-numbers.md", import.meta.url));
  const [september, october] = manual.matchAll(/```markdown\n([^`]+)```/g).map(([, text]) => text);
  using folder = project({
    "tieout.config.ts": { engine: "sqlite", sessions: { auto_approve: ["saved_query"] } },
    "data/t.csv": SALES,
    "models/steps/rows.sql": "select * from t",
    "sessions/september/draft.md": september,
  });
  const sign = ["--step", "recommend", "--decision", "approve", "--reviewer", "lead"];
  for (
    const command of [
      ["cite", "september", "--write"],
      ["template", "september", "--name", "monthly"],
      ["review", "monthly", "--wording-only", ...sign],
    ]
  ) {
    const { code, stdout, stderr } = await folder.tieout(...command);
    assert.equal(code, 0, stdout + stderr);
    assert.doesNotMatch(stdout + stderr, /stays held/);
  }
  const flags = ["--session", "monthly", "--var", "month=2026-10", "--format", "json"];
  const { code, stdout } = await folder.tieout("check", ...flags);
  const [{ text, release }] = JSON.parse(stdout).sessions;
  assert.deepEqual([code, release.released, unlinked(text)], [0, true, october]);
});

Deno.test("review --wording-only says when its approval leaves the note held @slow", async () => {
  using folder = note("North was the best region, at $47,300 in September.", [
    value("C1", "$47,300", NORTH),
  ]);
  await make(folder);
  const { step } = (await run({ project: folder.dir, session: "t" })).sessions[0].steps.at(-1);
  const sign = ["--step", step, "--decision", "approve", "--reviewer", "lead"];
  const { code, stdout, stderr } = await folder.tieout("review", "t", "--wording-only", ...sign);
  assert.equal(code, 0);
  assert.match(stdout + stderr, /stays held.*"North was the best region/);
});

Deno.test("a tie for the lead, or a month with no rows, holds the note", async () => {
  using folder = note(LEADER, LEADER_CLAIMS);
  await make(folder);
  const { sessions: [tie] } = await run({
    project: folder.dir,
    session: "t",
    vars: { month: "2026-11" },
  });
  assert.match(tie.claims.find(({ id }) => id === "region-top").message, /tie for rank 1/);
  assert.ok((await filled(folder, { month: "2026-12" })).includes("claim C2: no_such_row"));
  await assert.rejects(filled(folder, { month: "2026-10-01" }), /is no month/);
});

Deno.test("a template needs a signature under any policy, and keeps only bound approvals @slow", async () => {
  const plan = ["rows", "other"].map((step) => ({ step, kind: "query", sql: "select * from t" }));
  using folder = note("North made $47,300 in September.", [value("C1", "$47,300", NORTH)], {
    plan: [...plan, { step: "end", kind: "recommend" }],
    approvals: ["other,approve,,lead,,,"],
  });
  const approve = (session, step, ...more) =>
    folder.tieout(
      "review",
      session,
      "--step",
      step,
      "--decision",
      "approve",
      "--reviewer",
      "lead",
      ...more,
    );
  await approve("s", "rows");
  await approve("s", "end", "--wording-only");
  assert.deepEqual((await make(folder)).decided, ["rows"]);
  const statuses = async (vars) =>
    (await run({ project: folder.dir, session: "t", vars })).sessions[0].steps.map(({ status }) =>
      status
    );
  assert.deepEqual(await statuses(), ["done", "halted", "not_reached"]);
  await approve("t", "other");
  assert.deepEqual(await statuses(), ["done", "done", "halted"]);
  await approve("t", "end", "--wording-only");
  assert.deepEqual(await statuses({ month: "2026-10" }), ["done", "done", "done"]);

  const flags = ["--var", "month=2026-10"];
  assert.equal((await folder.tieout("release", "t", ...flags)).code, 0);
  assert.equal((await folder.tieout("verify", "t")).code, 0);
});

Deno.test("periods follow however the rows keep them @slow", async (t) => {
  for (
    const [columns, keys, draft, vars, expected] of [
      [
        "year,month",
        ["2025,11", "2025,12", "2026,1"],
        "in December 2025|November",
        { month: "2026-01" },
        "in January 2026|December",
      ],
      [
        "month",
        ["2026-07-01", "2026-08-01", "2026-09-01"],
        "in Aug 2026|July",
        { month: "2026-09" },
        "in Sep 2026|August",
      ],
      ["month", ["May", "June", "July"], "in June|May", { month: "July" }, "in July|June"],
      ["quarter", ["2026-Q3", "2026-Q4", "2027-Q1"], "in Q4 2026|the third quarter", {
        quarter: "2027-Q1",
      }, "in Q1 2027|the fourth quarter"],
      [
        "quarter",
        ["FY25 Q3", "FY25 Q4", "FY26 Q1"],
        "in Q4 FY25|Q3 FY25",
        { quarter: "FY26 Q1" },
        "in Q1 FY26|Q4 FY25",
      ],
      [
        "year",
        [2024, 2025, 2026],
        "in 2025|the year 2024",
        { year: "2026" },
        "in 2026|the year 2025",
      ],
      [
        "week",
        ["2026-W40", "2026-W41", "2026-W42"],
        "in week 41|week 40",
        { week: "2026-W42" },
        "in week 42|week 41",
      ],
      [
        "week",
        ["2026-09-21", "2026-09-28", "2026-10-05"],
        "in the week of 28 September|the week of 21 September",
        { week: "2026-10-05" },
        "in the week of 5 October|the week of 28 September",
      ],
      [
        "day",
        ["2026-09-29", "2026-09-30", "2026-10-01"],
        "on Wednesday 30th September|29 September",
        { day: "2026-10-01" },
        "on Thursday 1st October|30 September",
      ],
    ]
  ) {
    await t.step(`${columns} as ${keys[0]}`, async () => {
      const where = (key) =>
        Object.fromEntries(columns.split(",").map((name, i) => [name, String(key).split(",")[i]]));
      const rows = [`${columns},orders`, ...keys.map((key, i) => `${key},${[400, 500, 450][i]}`)];
      const text = (periods, level, change) => {
        const [now, before] = periods.split("|");
        return `We took ${level} orders ${now}, ${change} on ${before}.`;
      };
      const [from, to] = keys.map((key) => cell(where(key), "orders"));
      using folder = note(text(draft, 500, "up 25%"), [
        { id: "C1", text: "500", kind: "value", ...to },
        { id: "C2", text: "25%", kind: "pct_change", from, to },
      ], { rows: rows.join("\n") });
      await make(folder);
      assert.deepEqual(await filled(folder, vars), [text(expected, 450, "down 10%")]);
    });
  }
});

Deno.test("a fall turns into a rise with its article, and a table keeps its scale", async () => {
  const [from, to] = ["2026-08", "2026-09"].map((month) => cell({ month, region: "South" }));
  const text = (change, month, level) =>
    `South saw ${change}.\n\n| Region | ${month} revenue ($K) |\n| --- | --- |\n| South | ${level} |\n`;
  using folder = note(text("a decrease of 10.9%", "September", "31.9"), [
    { id: "C1", text: "10.9%", kind: "pct_fall", from, to },
    { id: "C2", text: "31.9", kind: "value", ...to },
  ]);
  await make(folder);
  assert.deepEqual(await filled(folder, { month: "2026-10" }), [
    text("an increase of 63.0%", "October", "52.0"),
  ]);
});

Deno.test("a step that takes the variable as a parameter is followed", async () => {
  const text = (month, total) =>
    `# ${month}\n\nRevenue was ${total}.\n\n` +
    `\`\`\`table\nstep: rows\ntitle: Revenue in ${month}\n\`\`\`\n`;
  using folder = note(text("September", "$79,200"), [value("C1", "$79,200", {})], {
    sql: "select sum(revenue_usd) as revenue_usd from t where month = {{ param('m') }}",
    declare: { vars: { m: "2026-09" } },
  });
  assert.deepEqual((await make(folder)).variable, { name: "m", value: "2026-09" });
  assert.deepEqual(await filled(folder, { m: "2026-10" }), [text("October", "$92,000")]);
});

Deno.test("a period that is fixed in SQL is refused, unless the step is named as fixed", async () => {
  using folder = note("# September\n\nRevenue was $79,200.", [value("C1", "$79,200", {})], {
    sql:
      "select sum(revenue_usd) as revenue_usd from t where month between '2026-09' and '2026-09'",
  });
  const { code, stderr } = await folder.tieout("template", "s", "--name", "t");
  assert.match(stderr, /fixed-period.*its SQL has 2026-09/);
  assert.deepEqual([code, existsSync(folder.path("sessions/t"))], [2, false]);
  const { kept } = await make(folder, { fixed: ["rows"] });
  assert.match(kept[0].reason, /its SQL has 2026-09/);
});

Deno.test("a year, or a month before, that is fixed in SQL is refused too", async () => {
  using year = note("# September 2026\n\nRevenue was $79,200.", [
    value("C1", "$79,200", { month: 9 }),
  ], {
    sql: "select cast(substr(month, 6) as integer) as month, sum(revenue_usd) as revenue_usd " +
      "from t where substr(month, 1, 4) = '2026' group by 1",
  });
  await assert.rejects(make(year), /Step rows does not follow "month"/);
  using before = note("September brought $2,200 more than August.", [
    value("C1", "$2,200", {}, "gap"),
  ], {
    sql: "select sum(case month when {{ param('month') }} then revenue_usd " +
      "when '2026-08' then -revenue_usd end) as gap from t",
    declare: { vars: { month: "2026-09" } },
  });
  await assert.rejects(make(before), /its SQL has 2026-08/);
});

Deno.test("what cannot be filled in is listed, and holds the note once it is untrue", async () => {
  const draft = "North made over $45,000 in September. The target is 9%. We opened in March 2019.";
  using folder = note(draft, undefined, {
    declare: {
      claims: [value("C1", "$45,000", NORTH), { id: "C2", text: "9%", kind: "assumption" }],
    },
  });
  const { kept } = await make(folder);
  assert.deepEqual(kept.map(({ subject }) => subject), [
    "checks/s.ts",
    '"$45,000"',
    '"9%"',
    '"March 2019"',
  ]);
  assert.deepEqual(await filled(folder, { month: "2026-10" }), [
    draft.replace("September", "October"),
    "claim C1: mismatch",
  ]);
});

Deno.test("a link's number is filled in, and the title of another page is not", async () => {
  const text = (month, orders) =>
    `North took [${orders}](#C1) in ${month}, that is [${orders} orders](#C1). See [August](a.html).`;
  using folder = note(text("September", 583), [value("C1", undefined, NORTH, "orders")]);
  await make(folder);
  assert.deepEqual(await filled(folder, { month: "2026-10" }), [
    "North took 490 in October, that is 490 orders. See [August](a.html).",
  ]);
});

Deno.test("a note that does not tie out, or a name that is taken, writes nothing", async () => {
  using folder = note("North made $47,000 in September.", [value("C1", "$47,000", NORTH)]);
  await assert.rejects(make(folder), /a note that ties out, but claim C1/);
  await assert.rejects(make(folder, { name: "s" }), /there already/);
  await assert.rejects(make(folder, { name: "../t" }), /--name cannot be/);
  assert.equal(existsSync(folder.path("sessions/t")), false);
});

Deno.test("a direction claim's word is still checked against the names beside it", async () => {
  const claim = {
    id: "D",
    kind: "direction",
    format: "rose/fell",
    from: cell(EARLIER),
    to: cell(NORTH),
  };
  const reasons = async (draft, claim) => {
    using folder = note(draft, [claim]);
    return (await run({ project: folder.dir })).sessions[0].held_by?.map(({ code }) => code) ?? [];
  };
  assert.deepEqual(await reasons("North's revenue {{D}} in September.", claim), []);
  assert.deepEqual(await reasons("South's revenue {{D}} in September.", claim), ["statement"]);
  await assert.rejects(reasons("It {{D}}.", { ...claim, format: "fell/rose" }), /not a pair/);
});

const NOW = { var: "month" };
const TOTAL = { ...value("C1", "$77,000", { month: NOW }), agg: "sum" };
const SOUTH = value("C2", "$35,800", { month: NOW, region: "South" });

Deno.test("--update leaves last month's note alone, and leads to the template", async () => {
  const declare = { vars: { month: "2026-08" } };
  const byParameter = {
    declare,
    sql: "select region, revenue_usd from t where month = {{ param('month') }}",
  };
  const undated = [{ ...TOTAL, where: {} }, { ...SOUTH, where: { region: "South" } }];
  for (
    const [draft, claims, parts] of [
      ["Revenue was $77,000 in August. South made $35,800.", [TOTAL, SOUTH], { declare }],
      ["Revenue was $77,000 in August. South made $35,800.", undated, byParameter],
      ["This is the note for August.\n\nSouth made $35,800.", [SOUTH], { declare }],
    ]
  ) {
    using folder = note(draft, claims, parts);
    const { code, stdout } = await folder.tieout("check", "--update", "--var", "month=2026-09");
    assert.deepEqual([code, folder.read("sessions/s/draft.md")], [1, draft]);
    assert.match(stdout, /"August" on line 1 .*C2\.\n.*"tieout template s"/);
    await make(folder);
    assert.deepEqual(await filled(folder, { month: "2026-09" }), [
      draft.replace("77,000", "79,200").replace("August", "September").replace("35,800", "31,900"),
    ]);
  }
});

Deno.test("--update still corrects the note's own month after late data", async () => {
  using folder = note("Revenue was $77,000 in August. South made $35,800.", [TOTAL, SOUTH], {
    declare: { vars: { month: "2026-08" } },
    rows: SALES.replace("35800", "36000"),
  });
  await updateDrafts({ project: folder.dir });
  assert.equal(
    folder.read("sessions/s/draft.md"),
    "Revenue was $77,200 in August. South made $36,000.",
  );
});

Deno.test("--update leaves a number alone whose direction, after it, has turned", async () => {
  const draft = "South revenue was $36,900 in September, up on August.";
  using folder = note(draft, [value("C1", "$36,900", { ...NORTH, region: "South" })]);
  await updateDrafts({ project: folder.dir });
  assert.equal(folder.read("sessions/s/draft.md"), draft);
});

Deno.test("--update leaves a paragraph alone whose leader has changed", async () => {
  const draft =
    "North was the largest region, at $47,300. Orders came to 583.\n\nSouth made $31,900.";
  const sql = "select region, revenue_usd, orders from t where month = '2026-10'";
  using folder = note(draft, [
    value("C1", "$47,300", { region: "North" }),
    value("C2", "583", { region: "North" }, "orders"),
    value("C3", "$31,900", { region: "South" }),
  ], { sql });
  const [{ outdated }] = await updateDrafts({ project: folder.dir });
  assert.deepEqual(outdated.ids, ["C1", "C2"]);
  assert.equal(folder.read("sessions/s/draft.md"), draft.replace("31,900", "52,000"));
});

testWithShared(
  "bike-sharing",
  "a note on bike rentals is written for other months @slow",
  async () => {
    const csv = Deno.readTextFileSync(shared("bike-sharing/day.csv"));
    const days = csv.trim().split("\n").slice(1).map((line) => line.split(","))
      .map((fields) => ({ day: new Date(fields[1]), rentals: Number(fields[15]) }));
    const show = (date, style) => date.toLocaleString("en-GB", { ...style, timeZone: "UTC" });
    const total = (some) => some.reduce((sum, { rentals }) => sum + rentals, 0);
    const noteFor = (year, month) => {
      const [before, now] = [month - 2, month - 1].map((one) =>
        days.filter(({ day }) => new Date(day).setUTCDate(1) === Date.UTC(year, one))
      );
      const change = 100 * total(now) / total(before) - 100;
      const [[weekday, busiest]] = [
        ...Map.groupBy(now, ({ day }) => show(day, { weekday: "long" })),
      ]
        .sort(([, a], [, b]) => total(b) - total(a));
      const [peak] = now.toSorted((a, b) => b.rentals - a.rentals);
      const count = (number) => number.toLocaleString("en-GB");
      return `# Rentals, ${show(now[0].day, { month: "long", year: "numeric" })}

There were ${count(total(now))} rentals, ${change > 0 ? "up" : "down"} ${
        Math.abs(change).toFixed(1)
      }% on ${show(before[0].day, { month: "long" })}.

${weekday} was the busiest weekday, with ${count(total(busiest))} rentals.

The busiest day was ${show(peak.day, { day: "numeric", month: "long" })}, with ${
        count(peak.rentals)
      } rentals.
`;
    };
    const month = "strftime(dteday, '%Y-%m') as month";
    using folder = project({
      "tieout.config.ts": { engine: "duckdb", sessions: { auto_approve: ["saved_query"] } },
      "data/day.csv": csv,
      "models/steps/months.sql": `select ${month}, sum(cnt) as rentals from day group by 1`,
      "models/steps/weekdays.sql":
        `select ${month}, dayname(dteday) as weekday, sum(cnt) as rentals from day group by 1, 2`,
      "models/steps/days.sql": "select dteday as day, cnt as rentals from day",
      "sessions/s/draft.md": noteFor(2012, 9),
    });
    await folder.tieout("cite", "s", "--write");
    await make(folder);
    for (const [year, month] of [[2012, 9], [2012, 10], [2012, 1], [2011, 7], [2012, 12]]) {
      const vars = { month: `${year}-${String(month).padStart(2, "0")}` };
      assert.deepEqual(await filled(folder, vars), [noteFor(year, month)]);
    }
  },
);
