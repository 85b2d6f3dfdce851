import assert from "node:assert/strict";
import { needsSignature } from "../../lib/claims/draft.ts";
import { shared, testWithShared } from "../support.ts";
import { judge, markdown, parse, step } from "./support.ts";

const MONTHS = step("S1", [
  { month: "2026-08", rentals: 256, days: 10, "net sales": 0, note: null },
  { month: "2026-09", rentals: 171, days: 8, "net sales": 5, note: null },
]);
const aug = { step: "S1", where: { month: "2026-08" }, expr: "rentals" };
const sep = { ...aug, where: { month: "2026-09" } };
const c256 = { text: "256", kind: "value", ...aug };

const one = (claim, options = {}) =>
  judge(`It is ${claim.text} now.`, { claims: [claim], steps: [MONTHS], ...options }).claims[0];
const against = (text, cell, { kind = "value", expr = "n", type } = {}) =>
  one({ text, kind, step: "S1", expr }, { steps: [step("S1", [{ n: cell }], { n: type })] })
    .verdict;
const outcome = (text, claims) => {
  const result = judge(text, { claims, steps: [MONTHS] });
  return [result.claims.map(({ verdict }) => verdict), result.uncited.map(({ text }) => text)];
};

for (
  const [text, cell, verdict, options] of [
    ["−5.8", -5.8, "ok"],
    ["−5.8", 5.8, "mismatch"],
    ["21.4", 21.35, "ok"],
    ["21.4", 21.45, "ok"],
    ["21.4", 21.46, "mismatch"],
    ["21,4", 21.4, "mismatch"],
    ["21,4", 214, "mismatch"],
    ["171", 174, "mismatch"],
    ["$1.2M", 1.2, "mismatch"],
    ["12k", 12, "mismatch"],
    ["33.2%", 0.332, "mismatch"],
    ["9007199254740993", "9007199254740993", "ok", { type: "integer" }],
    ["9007199254740992", "9007199254740993", "mismatch", { type: "integer" }],
    ["1", 1, "assumption", { expr: "n / 3 * 3 - 0.5" }],
    ["0", 1, "assumption", { expr: "n / 3 * 3 - 0.5" }],
    ["-7", 3, "assumption", { expr: "2 - -(1 - n) * 4 - 1" }],
    ["501", "00501", "no_such_row"],
    ["-9", { "2026-09": -9 }, "ok", { expr: "n.2026-09" }],
    ["4", { "Old Town": 4 }, "ok", { expr: 'n."Old Town"' }],
    ["4", { north: 4 }, "no_such_row", { expr: "n.constructor" }],
    ["Riverside", "Riverside", "ok", { kind: "text" }],
    ["Riverside", "Harbour", "mismatch", { kind: "text" }],
    ["Casual", "casual", "ok", { kind: "text" }],
    ["29 October", "2026-10-29", "ok", { kind: "text" }],
    ["28 October", "2026-10-29", "mismatch", { kind: "text" }],
    ["Oct 29, 2026", "2026-10-29 08:00:00", "ok", { kind: "text" }],
    ["29 October 2025", "2026-10-29", "mismatch", { kind: "text" }],
    ["August", "2026-08", "ok", { kind: "text" }],
    ["1 August", "2026-08", "mismatch", { kind: "text" }],
  ]
) {
  Deno.test(`"${text}" against ${JSON.stringify(cell)} is ${verdict}`, () => {
    assert.equal(against(text, cell, options), verdict);
  });
}

Deno.test("each numeric kind computes its own value", () => {
  const all = { step: "S1", expr: "rentals" };
  for (
    const [claim, actual] of [
      [{ kind: "count", text: "2", step: "S1" }, 2],
      [{ kind: "count", text: "0", step: "S1", where: { days: 9 }, allow_empty: true }, 0],
      [{ kind: "change", text: "-85", from: aug, to: sep }, -85],
      [{ kind: "pct_change", text: "-33.2%", from: aug, to: sep }, -33.203125],
      [{ kind: "pct_fall", text: "33%", from: aug, to: sep }, 33.203125],
      [{ kind: "formula", text: "213.5", expr: "(a + b) / 2", inputs: { a: aug, b: sep } }, 213.5],
      [{ kind: "value", text: "5", ...sep, expr: '"Net Sales"' }, 5],
      [{ kind: "value", text: "427", ...all, agg: "sum" }, 427],
      [{ kind: "value", text: "213.5", ...all, agg: "mean" }, 213.5],
      [{ kind: "value", text: "171", ...all, agg: "min" }, 171],
      [{ kind: "value", text: "256", ...all, agg: "max" }, 256],
    ]
  ) {
    const result = one(claim);
    assert.deepEqual([result.verdict, result.actual], ["ok", actual]);
  }
});

Deno.test("a mismatch gives the value found, the right text and the place", () => {
  assert.deepEqual(one({ kind: "pct_fall", text: "49.7%", from: aug, to: sep }), {
    id: "C1",
    kind: "pct_fall",
    text: "49.7%",
    verdict: "mismatch",
    actual: 33.203125,
    message: "The claim says 49.7%, but the percentage fall from 256 to 171 is 33.203125",
    hint: "49.7% is the fall divided by September; from August it is 33.2%.",
    formula: "(256 − 171) / 256 × 100",
    steps: ["S1"],
    cells: [0, 1].map((row) => ({ step: "S1", rows: [row], columns: ["rentals"] })),
    correction: "33.2%",
    slip: "wrong_base",
    wording: [
      { aspect: "period", outcome: "not_checked" },
      { aspect: "measure", outcome: "not_checked" },
      { aspect: "unit", outcome: "checked" },
    ],
    occurrences: [{ text: "49.7%", line: 1, column: 7, start: 6, end: 11 }],
    place: { file: "draft.md", line: 1, column: 7 },
  });
});

Deno.test("a reference that gives no value says why", () => {
  const none = { where: { days: 9 }, allow_empty: true };
  const count = { kind: "count", text: "0", step: "S1" };
  for (
    const [claim, said] of [
      [
        { ...count, where: { month: "2026-8" } },
        /no row where month = "2026-8".*holds "2026-08", "2026-09"/,
      ],
      [{ ...count, where: { monht: "x" }, allow_empty: true }, /no column "monht".*mean "month"/],
      [{ ...c256, where: {} }, /has 2 rows.*by "month"/],
      [{ ...c256, expr: "note" }, /is NULL/],
      [{ ...c256, expr: 'days / "net sales"' }, /divides by zero/],
      [{ ...c256, ...none, agg: "mean" }, /no mean/],
      [{ ...c256, ...none, agg: "sum", expr: "rentls" }, /mean "rentals"/],
      [
        { kind: "pct_change", text: "5%", from: { ...aug, expr: '"net sales"' }, to: sep },
        /by zero/,
      ],
    ]
  ) {
    const { verdict, message, hint } = one(claim);
    assert.equal(verdict, "no_such_row");
    assert.match(`${message} ${hint}`, said);
  }
});

Deno.test("where compares numbers exactly, given as digits or not, and text as text", () => {
  const steps = [step("S1", [
    { id: "9007199254740992", year: 2025, label: "2025", zip: "00501", n: 1 },
    { id: "9007199254740993", year: 2026, label: "2026", zip: "501", n: 2 },
  ], { id: "integer" })];
  for (
    const where of [{ id: "9007199254740993" }, { year: { var: "y" } }, { label: 2026 }, {
      zip: 501,
    }]
  ) {
    const claim = { kind: "value", text: "2", step: "S1", where, expr: "n" };
    assert.equal(one(claim, { steps, vars: { y: "2026" } }).verdict, "ok");
  }
});

Deno.test("a variable is compared exactly, without rounding", () => {
  const verdicts = [2, "2", 2.4, null].map((least) =>
    one({ kind: "var", text: "2", name: "least" }, { vars: { least } }).verdict
  );
  assert.deepEqual(verdicts, ["ok", "ok", "mismatch", "mismatch"]);
});

Deno.test("a quote repeats another session's text, and carries its verdict", () => {
  const quoted = (_, id) => id === "C3" ? { text: "49.7%", verdict: "mismatch" } : undefined;
  const quote = { kind: "quote", text: "49.7%", session: "old", claim: "C3" };
  assert.deepEqual(one(quote, { quoted }).quoted, {
    session: "old",
    claim: "C3",
    verdict: "mismatch",
  });
  assert.deepEqual(
    [quote, { ...quote, text: "50%" }, { ...quote, claim: "C4" }].map((q) =>
      one(q, { quoted }).verdict
    ),
    ["ok", "mismatch", "no_such_row"],
  );
});

Deno.test("a quote of a quote stands no better than the claim at the end of them", () => {
  const standing = (between) => {
    const quoted = () => ({ kind: "quote", text: "49.7%", verdict: "ok", ...between });
    return one({ kind: "quote", text: "49.7%", session: "b", claim: "Q" }, { quoted }).quoted
      .verdict;
  };
  for (const verdict of ["ok", "mismatch", "assumption"]) {
    assert.equal(standing({ quoted: { session: "a", claim: "C3", verdict } }), verdict);
  }
  assert.equal(standing({ verdict: "mismatch", quoted: { verdict: "ok" } }), "mismatch");
  // A frozen session's receipt does not say how the claim that it quoted stood.
  assert.equal(standing({}), "not_run");
});

const date = { kind: "text", text: "1 August", ...aug, expr: "month" };
for (
  const [draft, claims, verdicts, uncited] of [
    ["[256](#C1) and [256 trips](#C1)", [c256], ["ok"], []],
    ["[256](#C1) and [999](#C1)", [c256], ["mismatch"], []],
    ["[256 or 999](#C1)", [c256], ["mismatch"], []],
    ["[256](#C1) and [many](#C1)", [c256], ["mismatch"], []],
    ["by -[256](#C1)", [c256], ["mismatch"], []],
    ["[256](#C1) million", [c256], ["mismatch"], []],
    ["[256][a]\n\n[a]: #C1", [c256], ["ok"], []],
    ["256 and 256", [c256], ["not_in_text"], ["256", "256"]],
    ["256 and [256](#C1)", [c256], ["ok"], ["256"]],
    ["only 256", [c256, c256], ["ok", "not_in_text"], []],
    ["1,256, 256%, -256, 256k, BQ256", [c256], ["not_in_text"], ["1,256", "256%", "-256", "256k"]],
    ["[256](#C9) and [x](#C9)", [c256], ["not_in_text"], ["256", "x"]],
    ["# The limits\n\n[256 trips](#the-limits)", [c256], ["ok"], []],
    ["<!-- 256 -->", [c256], ["not_in_text"], ["256"]],
    ["21,4 per day", [], [], ["21,4"]],
    ["on 21 August or 1 August 2025", [date], ["not_in_text"], []],
    ["for 2\nweeks at $5", [{ kind: "assumption", text: "2 weeks" }], ["assumption"], ["$5"]],
    ["nothing", [{ kind: "assumption", text: "15%" }], ["not_in_text"], []],
  ]
) {
  Deno.test(`binding ${JSON.stringify(draft)} gives [${verdicts}] and leaves [${uncited}]`, () => {
    assert.deepEqual(outcome(draft, claims), [verdicts, uncited]);
  });
}

Deno.test("claims with one text take its occurrences in reading order", () => {
  const { claims } = judge("256\n256", { claims: [c256, c256], steps: [MONTHS] });
  assert.deepEqual(claims.map(({ place }) => place.line), [1, 2]);
});

Deno.test("a literal is listed, and needs a signature as an assumption does", () => {
  const text = "Wait [2 weeks](#literal).";
  const { filled: _, ...verdicts } = judge(text);
  assert.deepEqual(verdicts, {
    claims: [],
    blocks: [],
    uncited: [],
    set_aside: [],
    statements: [],
    literals: [{ text: "2 weeks", line: 1, column: 7, start: 6, end: 13 }],
  });
  const { claims } = parse([{ kind: "assumption", text: "2" }]);
  const drafts = [[text, []], ["2", claims], ["2", []]].map(([text, claims]) => ({
    document: markdown(text),
    claims,
  }));
  assert.deepEqual(drafts.map(needsSignature), [true, true, false]);
});

testWithShared("bramblequay", "the published draft gets the published verdicts", () => {
  const { text, claims } = JSON.parse(
    Deno.readTextFileSync(shared("bramblequay/session/draft.json")),
  );
  const zone = "Riverside";
  const steps = [
    MONTHS,
    step("S2", [{ zone, month: "2026-08", rentals: 75 }, { zone, month: "2026-09", rentals: 14 }]),
    step("S3", [{ zone }, { zone }, { zone }]),
    { step: "S5", status: "rejected", detail: "", columns: [], rows: null },
    step("S7", [{ mean_aug: 18.1, mean_sep: 18.5, p_value: 0.8688 }]),
  ];
  const result = judge(text, { claims, steps });
  assert.deepEqual(
    result.claims.filter(({ verdict }) => verdict !== "ok").map(({ id, verdict }) => [id, verdict]),
    [["C3", "mismatch"], ["C13", "not_run"]],
  );
  assert.deepEqual(result.uncited, [{ text: "15%", line: 1, column: 533, start: 532, end: 535 }]);
});
