import assert from "node:assert/strict";
import { proposeClaims } from "../../lib/claims/cite/propose.ts";
import { needsSignature } from "../../lib/claims/draft.ts";
import { judge, markdown, parse, SALES_ROWS, step } from "./support.ts";

const steps = [{ purpose: "", ...step("sales", SALES_ROWS, { orders: "integer" }) }];

const cell = (region, month = "09", expr = "revenue_usd") => (
  { step: "sales", where: { month: `2026-${month}`, region }, expr }
);
const value = (expr) => ({ kind: "value", ...cell("North", "09", expr) });
const both = (agg) => ({ ...value(), where: { month: "2026-09" }, agg });
const overTime = (kind) => ({ kind, from: cell("North", "08"), to: cell("North") });
const regions = (expr) => (
  { kind: "formula", expr, inputs: { a: cell("North"), b: cell("South") } }
);
const linked = (marked) => marked.replace(/«(.+)»/, "[$1](#C1)");
const resultOf = (marked, claim) => judge(linked(marked), { claims: [claim], steps }).claims[0];

/** A claim, the sentences that it must not back, those that it does, and those that it leaves open. */
const CASES = [
  [both("sum"), {
    held: [
      "Average revenue was «$79,200» in September.",
      "Revenue averaged «$79,200» in September.",
    ],
    checked: ["Total revenue was «$79,200» in September."],
    released: ["September had above-average revenue of «$79,200»."],
  }],
  [both("mean"), {
    held: [
      "Total revenue was «$39,600» in September.",
      "Median revenue was «$39,600» in September.",
    ],
    checked: [
      "Average revenue was «$39,600» in September.",
      "Revenue per region was «$39,600» in September.",
    ],
    measure: ["Revenue was «$39,600» in September."],
  }],
  [regions("(a + b) / 2"), {
    held: ["North and South had total revenue of «$39,600» in September."],
  }],
  [regions("a + b"), {
    held: ["North revenue was «$79,200» in September."],
    checked: ["North and South had revenue of «$79,200» in September."],
  }],
  [regions("a"), { held: ["South revenue was «$47,300» in September."] }],
  [overTime("change"), {
    held: [
      "North revenue was «$6,100» in September.",
      "North revenue rose to «$6,100» in September.",
    ],
    checked: [
      "North revenue rose by «$6,100» in September.",
      "North revenue was «$6,100» higher in September.",
      "The change in North revenue was «$6,100» in September.",
    ],
    released: [
      "North revenue was «+$6,100» in September.",
      "North added «$6,100» of revenue in September.",
    ],
  }],
  [value("revenue_usd - cost_usd"), {
    held: ["North revenue was «$13,700» in September."],
    checked: ["North revenue exceeded its cost by «$13,700» in September."],
    measure: [
      "North's net revenue was «$13,700» in September.",
      "North's profit was «$13,700» in September.",
    ],
  }],
  [value("revenue_usd / orders"), {
    held: ["North revenue was «$81.13» in September."],
    checked: ["North revenue per order was «$81.13» in September."],
  }],
  [value(), {
    held: [
      "North's revenue per order was «$47,300» in September.",
      "North revenue was «$47,300» per order in September.",
      "North's revenue target for September was «$47,300».",
      "North's forecast revenue was «$47,300» in September.",
      "North's annual revenue was «$47,300» in September.",
      "North revenue was «$47,300» higher in September.",
      "North had «$47,300» more revenue than South in September.",
      "North revenue was «$47,300» in the year to September.",
      "North revenue was «$47,300» in the first week of September.",
      "North East revenue was «$47,300» in September.",
    ],
    checked: [
      "North revenue was «$47,300» in September.",
      "North's revenue came to «$47,300» in September.",
      "The North Region had revenue of «$47,300» in September.",
    ],
    released: [
      "North revenue was «$47,300», higher than South's.",
      "North had «$47,300» in revenue at its annual sale.",
      "North revenue was «$47,300» over the four weeks of September.",
      "North revenue rose to «$47,300» in the year to September.",
    ],
    measure: [
      "North hit its target revenue of «$47,300».",
      "North beat its revenue target with «$47,300» in September.",
      "North's online revenue was «$47,300» in September.",
      "North's revenue per visitor was «$47,300» in September.",
    ],
    period: [
      "North revenue was «$47,300» in September last year.",
      "North revenue was «$47,300» in early September.",
    ],
    region: ["Revenue in North America was «$47,300» in September."],
  }],
  [regions("a / b"), {
    held: ["South revenue was «1.48» times North revenue in September."],
    checked: ["North revenue was «1.48» times South revenue in September."],
    region: [
      "South revenue was «1.48» times lower than North's.",
      "The ratio of South to North revenue was «1.48» in September.",
    ],
  }],
  [regions("100 * (a - b) / b"), {
    held: ["South revenue was «48.3%» above North revenue in September."],
    checked: ["North revenue was «48.3%» above South revenue in September."],
  }],
  [regions("a - b"), {
    held: ["South had «$15,400» more revenue than North in September."],
    checked: ["In September, North had «$15,400» more revenue than South."],
    released: ["The gap in revenue between South and North was «$15,400» in September."],
  }],
  [overTime("pct_change"), {
    held: ["North revenue was «14.8%» above South revenue in September."],
    checked: ["North revenue in September was «14.8%» above August."],
  }],
  [regions("100 * a / (a + b)"), {
    held: ["South had a «59.7%» share of revenue in September."],
    checked: ["North had a «59.7%» share of revenue in September."],
    released: ["North had «59.7%» of North and South revenue."],
  }],
  [value("100 * cost_usd / revenue_usd"), {
    held: ["North revenue was «71.0%» of cost in September."],
    checked: ["North's cost was «71.0%» of revenue in September."],
  }],
  [value("revenue_usd / 1000"), {
    held: ["North revenue was «$47.30» in September."],
    released: ["In thousands, North revenue was «$47.3» in September."],
  }],
  [value("orders * 100"), { held: ["North took «58,300» orders in September."] }],
];

for (const [claim, { held = [], checked = [], released = [], ...open }] of CASES) {
  const on = `on ${[claim.kind, claim.agg, claim.expr].filter(Boolean).join(" ")}`;
  for (const sentence of held) {
    Deno.test(`held ${on}: ${sentence}`, () => {
      const { verdict, wording } = resultOf(sentence, claim);
      assert.equal(verdict, "mismatch");
      assert.ok(wording.some(({ outcome }) => outcome === "contradicted"));
      assert.deepEqual(offered(sentence), []);
    });
  }
  for (const sentence of [...checked, ...released]) {
    Deno.test(`released ${on}: ${sentence}`, () => {
      const { verdict, message, wording } = resultOf(sentence, claim);
      assert.equal(verdict, "ok", message);
      if (released.includes(sentence)) return;
      assert.deepEqual(wording.filter(({ outcome }) => outcome !== "checked"), []);
    });
  }
  for (const [name, sentences] of Object.entries(open)) {
    for (const sentence of sentences) {
      Deno.test(`its ${name} is not checked ${on}: ${sentence}`, () => {
        const { verdict, message, wording } = resultOf(sentence, claim);
        assert.equal(verdict, "ok", message);
        const { outcome } = wording.find(({ aspect, column }) => (column ?? aspect) === name);
        assert.equal(outcome, "not_checked");
      });
    }
  }
}

function suggestionsFor(text) {
  return proposeClaims({ document: markdown(text.replaceAll(/[«»]/g, "")), claims: [] }, {
    steps,
    vars: {},
  });
}

function offered(text) {
  return suggestionsFor(text).flatMap(({ candidates }) => candidates);
}

Deno.test("cite does not take the latest September for last year's", () => {
  assert.equal(offered("North revenue was $47,300 in September.").length, 1);
  assert.deepEqual(offered("North revenue was $47,300 in September last year."), []);
});

Deno.test("cite takes no pair of figures for a fall of 100%", () => {
  const rows = SALES_ROWS.concat({ ...SALES_ROWS[0], month: "2026-10", revenue_usd: 92100 });
  const drafts = [
    "Revenue changed by 100% in September.",
    "|Region|Revenue|Share|\n|-|-|-|\n|Total in September|$79,200|100%|",
  ];
  for (const text of drafts) {
    const known = { steps: [{ purpose: "", ...step("sales", rows) }], vars: {} };
    const { slips, candidates } = proposeClaims({ document: markdown(text), claims: [] }, known).at(
      -1,
    );
    assert.deepEqual([slips.filter((slip) => /backwards/.test(slip)), candidates], [[], []], text);
  }
});

Deno.test("the context of a second number has words of its own sentence", () => {
  const [, { context }] = suggestionsFor("North revenue rose from $41,200 to $47,300.");
  assert.equal(context, "revenue rose from _ to …");
  const claims = [{ ...value(), text: "$47,300", context }];
  const text = "We hope to get to $47,300.\n\nNorth revenue rose from $41,200 to $47,300.";
  assert.equal(judge(text, { claims, steps }).claims[0].place.line, 3);
});

const isSigned = (claim) => needsSignature({ document: markdown(""), ...parse([claim]) });

Deno.test("a made-up factor is found by its net effect, however it is spelt", () => {
  const MADE_UP = [
    ["$52,030", "revenue_usd + revenue_usd * 100 / 1000", "1.1"],
    ["$47.3 million", "revenue_usd * 1000", "1000"],
    ["$4,730,000", "revenue_usd * 100", "100"],
    ["$4,730", "revenue_usd * 100 / 1000", "0.1"],
    ["$47,200", "revenue_usd - 100", "100"],
    ["$47,301", "revenue_usd + 1", "1"],
    ["$94,600", "revenue_usd + revenue_usd", "2"],
    ["$94,600", "revenue_usd * (1 + orders / orders)", "2"],
  ];
  for (const [text, expr, assumed] of MADE_UP) {
    const { verdict, message, wording } = resultOf(`North revenue was «${text}».`, value(expr));
    assert.deepEqual(
      [verdict, message.split("no data backs the ")[1]],
      ["assumption", assumed],
      expr,
    );
    assert.ok(isSigned(value(expr)), expr);
    if (assumed === "1000") assert.equal(wording.at(-1).outcome, "not_checked");
  }
  assert.ok(isSigned({ ...regions("a + b"), inputs: { a: cell("North"), b: cell("North") } }));
});

Deno.test("the usual arithmetic needs no signature", () => {
  const ofRegions = [
    "100 * (a - b) / b",
    "100 * (a / b - 1)",
    "10000 * (a / b - 1)",
    "100 * (a - (a + b) / 2) / ((a + b) / 2)",
    "a / 30",
  ].map(regions);
  const ofColumns = [
    "revenue_k * 1000",
    "1000 * cost_usd / orders",
    "1 + growth_pct / 100",
    "last_day - first_day + 1",
  ]
    .map(value);
  assert.deepEqual([...ofRegions, ...ofColumns].filter(isSigned), []);
});

Deno.test("words that are not to be checked need a person", () => {
  const claim = { ...value(), check_words: false };
  assert.equal(resultOf("South revenue was «$47,300».", claim).verdict, "ok");
  assert.deepEqual([claim, value(), { ...claim, check_words: true }].map(isSigned), [
    true,
    false,
    false,
  ]);
});
