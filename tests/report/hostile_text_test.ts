/** Text from data, drafts and reviewers, through the real command and out of every format. */

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import Papa from "papaparse";
import { commentText, renderSummary } from "../../lib/report/markdown/summary.ts";
import { project } from "../support.ts";
import { elementsOf } from "./results.ts";

const HOSTILE = [
  "=cmd|' /C calc'!A0",
  "\x1b[2J\x1b]0;title\x07\x9b31m",
  "\n::error::forged\r::stop-commands::x",
  "##[error]forged ##vso[task.complete]",
  "]]></failure><img src=x>",
  "`a` | **b** [c](d) @team #12 www.example.com",
  "\u202egnp\u2066",
].join(" ");
const OBEYED = /(?!\n)[\p{Cc}\p{Bidi_Control}]|^\s*::|##\w*\[/mu;

const csv = (rows) => `${Papa.unparse(rows, { newline: "\n" })}\n`;

function nodesOf(markdown) {
  const flat = (node) => [node, ...(node.children ?? []).flatMap(flat)];
  return flat(
    fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }),
  );
}

function hostileProject() {
  const query = (step, sql) => ({ step, kind: "query", purpose: HOSTILE, agent: HOSTILE, sql });
  return project({
    "data/notes.csv": csv([["id", "note"], [1, HOSTILE], [2, "::error::forged"], [3, "＝1+1"]]),
    "checks/notes.ts": {
      model: "notes",
      columns: { note: [{ accepted_values: { values: ["fine"] } }] },
    },
    "sessions/s/plan.json": [
      query("S1", "select * from notes"),
      query("S2", "select 1 as n"),
      query("S3", `select "${HOSTILE}" from notes`),
      { step: "S4", kind: "recommend", purpose: HOSTILE, agent: HOSTILE, depends_on: ["S1"] },
    ],
    "sessions/s/approvals.csv": csv([
      ["step", "decision", "edited_sql", "reviewer", "note"],
      ["S1", "edit", "select id, note from notes", HOSTILE, HOSTILE],
      ["S2", "reject", "", HOSTILE, HOSTILE],
      ["S3", "approve", "", HOSTILE, HOSTILE],
      ["S4", "reject", "", HOSTILE, HOSTILE],
    ]),
    "sessions/s/draft.md": `It says fine, 7 times. ${HOSTILE}\n`,
    "sessions/s/claims.json": [
      { id: "C1", text: "fine", kind: "text", step: "S1", where: { id: 1 }, expr: "note" },
      { id: "C2", text: "7", kind: "value", step: "S2", expr: "n" },
    ],
  });
}

Deno.test("hostile text stays text in every report of a run", async () => {
  using made = hostileProject();
  const { code, stdout, stderr } = await made.tieoutProcess("check", "--format", "pretty,github");
  assert.equal(code, 1, stderr);
  const run = JSON.parse(made.read(".tieout/results.json"));
  assert.equal(run.sessions[0].claims[0].actual, HOSTILE);

  const [terminal, ...annotations] = stdout.split(/^::error file=/m);
  const [junit, summary] = [made.read(".tieout/junit.xml"), renderSummary(run)];
  for (const output of [terminal, annotations.join(""), junit, summary]) {
    assert.match(output, /forged/);
    assert.doesNotMatch(output, OBEYED);
  }
  assert.doesNotMatch(stderr, OBEYED);
  for (const annotation of annotations) assert.match(annotation, /^[^\n]*\n$/);

  const tags = elementsOf(junit).map(({ tag }) => tag);
  assert.ok(!tags.includes("img"));
  assert.equal(tags.filter((tag) => tag === "failure").length, annotations.length);

  const nodes = nodesOf(summary);
  const ours = /^(root|heading|paragraph|list|listItem|table|tableRow|tableCell|text|inlineCode)$/;
  for (const { type, value, children, align } of nodes) {
    assert.match(type, ours);
    if (type === "text") assert.doesNotMatch(value, /@|#\d/);
    if (type === "table") assert.ok(children.every((row) => row.children.length === align.length));
  }
});

Deno.test("hostile text stays text in a query's rows and in problems @slow", async () => {
  using made = hostileProject();
  const { stdout } = await made.tieout("query", "select note from notes", "--format", "csv");
  assert.deepEqual(Papa.parse(stdout.trimEnd(), { delimiter: "," }).data.flat(), [
    "note",
    `'${HOSTILE}`,
    "::error::forged",
    "'＝1+1",
  ]);
  assert.match(stdout, /^"::error::forged"$/m);

  const outputs = await Promise.all([
    made.tieoutProcess("query", "select note from notes"),
    made.tieoutProcess("query", `select "${HOSTILE}" from notes`),
    made.tieoutProcess("check", "--session", HOSTILE),
    made.tieoutProcess("check", `--${HOSTILE}`),
  ]);
  for (const { stdout, stderr } of outputs) {
    assert.match(stdout + stderr, /forged/);
    assert.doesNotMatch(stdout + stderr, OBEYED);
  }
});

Deno.test("any text in a comment reads as it was written, in a list and in a table", () => {
  const unit = fc.constantFrom(
    ..."\\`|*_~[]()<>&!#$-+=.:/ a1",
    ...["@team", "&amp;", "<b>", "http://a.example", "www.", "a@b.example", "[^1]", "[x] "],
  );
  const property = fc.property(fc.string({ unit, maxLength: 8 }), (text) => {
    fc.pre(text.trim() !== "" && !/##a*\[/.test(text));
    const written = commentText(text);
    for (const markdown of [`- ${written}`, `| ${written} |\n| - |`]) {
      const [_root, _block, _item, _content, ...inline] = nodesOf(markdown);
      assert.ok(inline.every(({ type }) => type === "text" || type === "inlineCode"), markdown);
      assert.equal(inline.map(({ value }) => value).join(""), text.trim());
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
