import assert from "node:assert/strict";
import { chartSettings } from "../../lib/charts/chart_settings.ts";
import { finalMarkdown } from "../../lib/report/markdown/draft.ts";
import { run } from "../../lib/workspace/run.ts";
import { placed } from "./support.ts";
import { problemsOf, project } from "../support.ts";

const fenced = (kind, ...lines) => ["```" + kind, ...lines, "```", ""].join("\n");
const table = (...lines) => fenced("table", "step: zones", ...lines);
const north = { id: "C1", kind: "value", step: "zones", where: { zone: "North" }, expr: "rides" };

async function check(draft, { claims = [], vars = {}, files = {} } = {}) {
  using folder = project({
    "tieout.config.ts": { vars, sessions: { auto_approve: ["query", "recommend"] } },
    "data/rides.csv": "zone,day,rides\nNorth,2026-08-01,1256\nSouth,2026-09-30,\n",
    "models/steps/zones.sql": "select zone, day, rides from rides order by zone",
    "sessions/note/draft.md": draft,
    "sessions/note/claims.json": claims,
    ...files,
  });
  const { ok, sessions: [session] } = await run({ project: folder.dir });
  return { ok, ...session };
}

Deno.test("a table needs no claims, and brings its step into an implied plan", async () => {
  const { ok, blocks: [block], text } = await check(
    "Rides.\n\n" + table(
      "columns:",
      "  - name: rides",
      "    label: '# of rides'",
      "    format: 0,000.0",
      "  - { name: day, format: 29 October }",
      "  - zone",
    ),
  );
  assert.equal(ok, true);
  assert.match(text.slice(block.start, block.end), /^```table\n[^]*\n```$/);
  assert.deepEqual(block.table, {
    columns: [
      { label: "# of rides", align: "right" },
      { label: "day", align: "left" },
      { label: "zone", align: "left" },
    ],
    rows: [["1,256.0", "1 August", "North"], ["", "30 September", "South"]],
  });
});

Deno.test("a table's formats follow the units and scales that the config declares", async () => {
  const labels = { spend: { scale: 1000 }, spend_k: { scale: 1000 }, share: { unit: "fraction" } };
  const { blocks } = await check(
    table(
      "columns:",
      "  - spend",
      "  - { name: share, format: 0% }",
      "  - { name: spend, format: '£1,234' }",
      "  - { name: spend, format: £1.2M }",
      "  - { name: spend, label: Spend (£K), format: '0,000.0' }",
      "  - { name: spend, label: Spend (£M), format: '0.00' }",
      "  - { name: spend_k, format: '0,000' }",
    ) + table("title: Spend in millions", "columns: [{ name: spend, format: '0.0' }]"),
    {
      files: {
        "tieout.config.ts": { labels, sessions: { auto_approve: ["query", "recommend"] } },
        "models/steps/zones.sql":
          "select 4730 as spend, 4730 as spend_k, 0.25 as share from rides limit 1",
      },
    },
  );
  assert.deepEqual(blocks.map(({ table }) => table.rows), [
    [["4730", "25%", "£4,730,000", "£4.7M", "4,730.0", "4.73", "4,730"]],
    [["4.7"]],
  ]);
});

Deno.test("numbers in captions need claims, however the block is saved", async () => {
  const draft = table(
    "title: 12",
    "note: >",
    "  It's up by",
    "  34%",
    "columns: [{ name: zone, label: 'Zone''s 56 docks' }]",
  );
  const saved = [
    [draft, 0],
    ["\uFEFF" + draft.replaceAll("\n", "\r\n"), 0],
    [draft.replaceAll("```", "~~~~").replace("table", "Table"), 0],
    [draft.replaceAll(/^(?=.)/gm, "> "), 2],
    ["- " + draft.replaceAll("\n", "\n  "), 2],
  ];
  for (const [text, margin] of saved) {
    const { uncited, blocks: [block], release } = await check(text);
    assert.deepEqual(uncited.map(placed), [
      { text: "12", line: 3, column: 8 + margin },
      { text: "34%", line: 6, column: 3 + margin },
      { text: "56", line: 7, column: 41 + margin },
    ]);
    assert.deepEqual(
      [block.title, block.note, block.table.columns[0].label, release.released],
      ["12", "It's up by 34%", "Zone's 56 docks", false],
    );
  }
});

Deno.test("citations and live numbers work in captions, quoted or not", async () => {
  const claims = [{ ...north, format: "0,000" }];
  const live = await check(table("title: {{C1}} rides", 'note: "Yes: {{ C1 }}"'), { claims });
  const [{ title, note }] = live.blocks;
  assert.deepEqual([live.ok, title, note], [true, "1,256 rides", "Yes: 1,256"]);

  const wrong = await check(table("title: [1,300](#C1) rides"), {
    claims: [{ ...north, text: "1,300" }],
  });
  assert.deepEqual(wrong.release.reasons, ["claim C1: mismatch"]);
  assert.equal(wrong.claims[0].place.line, 3);
});

Deno.test("a value filled into a caption stays text", async () => {
  const who = `a", step: 'b' # {c} *d* \\ <e>`;
  const { ok, blocks: [block] } = await check(
    table("title: {{ var('who') }}", `columns: [{ name: zone, label: "{{ var('who') }}" }]`),
    { vars: { who } },
  );
  assert.deepEqual([ok, block.title, block.table.columns[0].label], [true, who, who]);
});

Deno.test("a block that cannot be drawn holds the draft, and says why", async () => {
  const { ok, release, blocks } = await check(
    [
      fenced("chart", "step: refused", "intent: comparison"),
      fenced("chart", "step: names", "intent: trend"),
      fenced("table", "step: none"),
      table("columns: [ridse]"),
      table("columns: [{ name: zone, format: '0' }]"),
      "All 7 of them.",
    ].join("\n"),
    {
      files: {
        "models/steps/refused.sql": "select zone, rides from rides",
        "models/steps/names.sql": "select zone from rides",
        "models/steps/none.sql": "select zone from rides where rides < 0",
        "sessions/note/approvals.csv":
          "step,decision,edited_sql,reviewer,note\nrefused,reject,,a,no",
      },
    },
  );
  assert.equal(ok, false);
  assert.deepEqual(release.reasons.slice(0, 6), [
    "uncited number 7",
    "chart refused: not_run",
    "chart names: unfit",
    "table none: unfit",
    "table zones: unfit",
    "table zones: unfit",
  ]);
  assert.deepEqual(blocks.map(({ place }) => place.line), [1, 6, 11, 15, 20]);
  assert.match(blocks[3].hint, /"rides"/);
  assert.match(blocks[4].message, /"zone" holds "North"/);
});

Deno.test("every wrong block is reported at its line", async () => {
  const problems = await problemsOf(check([
    table("titel: Rides"),
    table("title: Rides: all"),
    table("columns: [{ name: rides, format: wide }]"),
    fenced("table", "step: zonse"),
    fenced("chart", "intent: trend"),
    table("title: {{C9}}"),
    table("columns: [&a zone]", "title: *a"),
  ].join("\n")));
  assert.deepEqual(problems.map((one) => /:(\d+ [\w-]+)/.exec(one)[1]).sort(), [
    "13 invalid-table",
    "17 invalid-citation",
    "21 invalid-chart",
    "26 unknown-placeholder",
    "3 invalid-table",
    "32 invalid-table",
    "8 invalid-table",
  ]);
});

Deno.test("the final Markdown has no citations, marks assumptions and keeps data as text", async () => {
  const session = await check(
    [
      "North had [1,256](#C1) rides.<!-- check --> Try **15%** off. [More](https://example.org)\n",
      fenced("table", "step: odd", "title: At [15 cents](#C3)", "note: <b>Note</b>"),
      fenced("chart", "step: bars", "intent: comparison", "title: Rides"),
    ].join("\n"),
    {
      claims: [
        { ...north, text: "1,256" },
        { id: "C2", kind: "assumption", text: "15%" },
        { id: "C3", kind: "assumption", text: "15 cents" },
      ],
      files: {
        "models/steps/odd.sql": "select 'a|*b*' || chr(10) || '<i>' as label, 5 as n",
        "models/steps/bars.sql": "select zone, coalesce(rides, 0) as rides from rides",
      },
    },
  );
  assert.deepEqual(finalMarkdown(session, { imageOf: ({ step }) => `${step}.png` }).split("\n"), [
    "North had 1,256 rides. Try **15% (assumption)** off. [More](https://example.org)",
    "",
    "**At 15 cents (assumption)**",
    "",
    "| label         |  n |",
    "| :------------ | -: |",
    "| a\\|\\*b\\* \\<i> |  5 |",
    "",
    "\\<b>Note\\</b>",
    "",
    "![Rides](bars.png)",
    "",
  ]);
});

Deno.test("a placeholder in a caption's inline code is filled in as it is in prose", async () => {
  const who = `a", step: b } # *c*`;
  const { ok, blocks: [block] } = await check(
    table(
      "title: `{{C1}}` rides",
      "note: Write `{{ID}}` for a number",
      "columns: [{ name: zone, label: \"`{{ var('who') }}`\" }]",
    ),
    { claims: [{ ...north, format: "0,000" }], vars: { who } },
  );
  assert.deepEqual(
    [ok, block.title, block.note, block.table.columns[0].label],
    [true, "1,256 rides", "Write {{ID}} for a number", who],
  );
});

Deno.test("no setting of a block can publish a number that was not read @slow", async () => {
  const chart = (...lines) => fenced("chart", "step: zones", "x: zone", "y: rides", ...lines);
  assert.equal((await check(chart())).ok, true);
  const drafts = [
    ...Object.keys(chartSettings.shape).map((key) =>
      chart(`${key}: up 99%`).replace(new RegExp(`^${key}: (zone|rides)\\n`, "m"), "")
    ),
    table("columns: [{ name: rides, format: 0 and up 99% }]"),
    ...["29 October and up 99%", "October 999", "29th October 99th", "October doubled"]
      .map((format) => table(`columns: [{ name: day, format: ${format} }]`)),
  ];
  for (const draft of drafts) {
    const outcome = await check(draft).catch((error) => ({ ok: !error.problems }));
    assert.equal(outcome.ok, false, draft);
  }
});

Deno.test("a table writes a number below its format's bound as that bound", async () => {
  const { blocks: [block] } = await check(table("columns: [{ name: p, format: '< 0.001' }]"), {
    files: { "models/steps/zones.sql": "select 4e-9 as p union all select 0.0312" },
  });
  assert.deepEqual(block.table.rows, [["< 0.001"], ["0.031"]]);
});
