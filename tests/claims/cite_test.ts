import assert from "node:assert/strict";
import { claimToKeep, proposeClaims } from "../../lib/claims/cite/propose.ts";
import { markdown, parse, step } from "./support.ts";

const months = step("months", [
  { month: "2026-07", orders: 320, days: 31 },
  { month: "2026-08", orders: 400, days: 25 },
  { month: "2026-09", orders: 300, days: 24 },
], { orders: "integer", days: "integer" });
const depots = step("depots", [
  { depot: "Leeds", region: "North", parcels: 1210 },
  { depot: "York", region: "North", parcels: 790 },
  { depot: "Hull", region: "North", parcels: 530 },
  { depot: "Bath", region: "South", parcels: 2470 },
  { depot: "Kent", region: "South", parcels: 790 },
], { parcels: "integer" });

function propose(text, { claims = [], vars = {}, steps = [months, depots] } = {}) {
  const draft = { document: markdown(text), claims: parse(claims, vars).claims };
  return proposeClaims(draft, { steps: steps.map((one) => ({ purpose: "", ...one })), vars });
}

const orders = (month) => ({ step: "months", where: { month }, expr: "orders" });
const parcels = (where) => ({ step: "depots", where, expr: "parcels" });
const [from, to] = [orders("2026-08"), orders("2026-09")];

const SOURCES = {
  "August had 400 orders.": { kind: "value", ...from },
  "August had about 410 orders.": { kind: "value", ...from },
  "Bath sent more than 2,400 parcels.": { kind: "value", ...parcels({ depot: "Bath" }) },
  "Bath sent 2.5k parcels.": { kind: "value", ...parcels({ depot: "Bath" }) },
  "Kent sent 790 parcels.": { kind: "value", ...parcels({ depot: "Kent" }) },
  "The North has 3 depots.": { kind: "count", step: "depots", where: { region: "North" } },
  "The North has three depots.": { kind: "count", step: "depots", where: { region: "North" } },
  "The South sent 3,260 parcels in total.": {
    kind: "value",
    ...parcels({ region: "South" }),
    agg: "sum",
  },
  "September had 12.5 orders per day.": { kind: "value", ...to, expr: "orders / days" },
  "From August to September, orders changed by -100.": { kind: "change", from, to },
  "From August to September, orders changed by -25.0%.": { kind: "pct_change", from, to },
  "From August to September, orders fell 25.0%.": { kind: "pct_fall", from, to },
  "Bath accounts for 42.7% of parcels.": {
    kind: "formula",
    expr: "100 * a / b",
    inputs: { a: parcels({ depot: "Bath" }), b: { ...parcels({}), agg: "sum" } },
  },
};

for (const [sentence, expected] of Object.entries(SOURCES)) {
  Deno.test(`cite ranks the true source first: ${sentence}`, () => {
    const [{ text, candidates }, ...others] = propose(sentence);
    assert.deepEqual([candidates[0], others], [{ id: "C1", text, ...expected }, []]);
  });
}

Deno.test("sources that the words cannot tell apart are a close call", () => {
  const [vague] = propose("A depot sent 790 parcels.");
  assert.deepEqual(vague.candidates.map(({ where }) => where.depot).sort(), ["Kent", "York"]);
  assert.equal(vague.close_call, true);
  assert.equal(propose("York sent 790 parcels.")[0].close_call, false);
});

Deno.test("a table's cell is named by its row and its column", () => {
  const found = propose("| Depot | Parcels |\n| - | - |\n| Kent | 790 |\n| York | 790 |");
  assert.deepEqual(found.map((one) => claimToKeep(one).where.depot), ["Kent", "York"]);
});

Deno.test("among many rows, a cell is offered only if the passage names its row", () => {
  const rows = Array.from({ length: 2000 }, (_, n) => ({ depot: `D${n}`, returns: 100 + n % 900 }));
  const sources = (text) =>
    propose(text, { steps: [step("depots", rows)] })[0].candidates.map(({ where }) => where);
  assert.deepEqual(sources("Depot D170 had a hard month, with snow. It handled 270 returns."), [
    { depot: "D170" },
  ]);
  assert.deepEqual(sources("It handled 270 returns."), []);
});

Deno.test("a number that nothing gives has no candidate", () => {
  for (const text of ["August had 417 orders.", "We offer 24% off.", "Orders were 4,00."]) {
    assert.deepEqual(propose(text).map(({ candidates }) => candidates), [[]], text);
  }
});

Deno.test("a change that runs backwards in time is only a slip", () => {
  const [{ candidates, slips }] = propose("From August to September, orders fell 33.3%.");
  assert.deepEqual([candidates, slips], [[], [
    "33.3% is the change in orders of months backwards in time, " +
    "from 300 (2026-09) to 400 (2026-08); forwards it is -25%",
  ]]);
});

Deno.test("a fall is no source for a rise", () => {
  const [{ candidates }] = propose("In September, orders rose 25.0%.", {
    steps: [step("months", months.rows.slice(1).map(({ month, orders }) => ({ month, orders })))],
  });
  assert.deepEqual(candidates, []);
});

Deno.test("a step that is not done is not searched", () => {
  const steps = [{ ...months, status: "failed" }];
  assert.deepEqual(propose("August had 400 orders.", { steps })[0].candidates, []);
});

Deno.test("a variable is a source", () => {
  const [{ candidates }] = propose("The limit is 77.", { vars: { limit: 77 } });
  assert.deepEqual(candidates, [{ id: "C1", text: "77", kind: "var", name: "limit" }]);
});

Deno.test("ids are those of the links, or else unused ones", () => {
  const found = propose(
    "August had 400 orders, July 320 and September [300](#C2), yes [300](#C2).",
    {
      claims: [{ text: "400", kind: "value", ...from }],
    },
  );
  assert.deepEqual(found.map((one) => [one.text, claimToKeep(one).id]), [
    ["320", "C3"],
    ["300", "C2"],
  ]);
});

Deno.test("a claim that an earlier twin would take is not kept", () => {
  const [first, second] = propose("We hired 3 people.\n\nThe North has 3 depots.");
  assert.deepEqual([first.candidates, second.candidates[0].kind], [[], "count"]);
  assert.deepEqual(second.shadowed_by, { text: "3", line: 1, column: 10, start: 9, end: 10 });
  assert.equal(claimToKeep(second), undefined);
});

Deno.test("in a live draft, only the literal numbers are cited, where they are written", () => {
  const found = propose("{{ var('n') }} notes: {{C1}} orders in August, 300 in September.", {
    claims: [{ format: "0", kind: "value", ...from }],
    vars: { n: 12 },
  });
  assert.deepEqual(found.map((one) => [one.column, claimToKeep(one)]), [
    [48, { id: "C2", text: "300", kind: "value", ...to }],
  ]);
});
