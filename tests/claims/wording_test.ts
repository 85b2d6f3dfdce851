/** Verdicts that turn on the words around a number. The expected values were worked by hand. */

import assert from "node:assert/strict";
import { judge, step } from "./support.ts";

const ROWS = step("S1", [
  {
    month: "aug",
    n: 256,
    p: 0.0004,
    rate: 20,
    bikes: 100,
    vans: 204,
    loss: -100,
    share: 0.34,
    pct: 0.7,
  },
  {
    month: "sep",
    n: 171,
    p: 0.001,
    rate: 25,
    bikes: 204,
    vans: 100,
    loss: -150,
    share: 34,
    pct: -411.4,
  },
]);
const at = (month, expr) => ({ step: "S1", where: { month }, expr });
const aug = (expr = "n") => ({ kind: "value", ...at("aug", expr) });
const sep = (expr = "n") => ({ kind: "value", ...at("sep", expr) });
const moved = (kind, expr = "n") => ({ kind, from: at("aug", expr), to: at("sep", expr) });
const [change, pct, fall] = ["change", "pct_change", "pct_fall"].map((kind) => moved(kind));
const halved = moved("pct_change", "vans");

/** Braces mark each claim's text in the draft. */
function judged(marked, claims, locale) {
  const texts = Array.from(marked.matchAll(/\{(.*?)\}/g), ([, text]) => text);
  const written = [claims].flat().map((claim, index) => ({ ...claim, text: texts[index] }));
  const result = judge(marked.replace(/[{}]/g, ""), { claims: written, steps: [ROWS], locale });
  assert.deepEqual(result.uncited, []);
  return result.claims;
}

const CASES = [
  ["It holds (p < {0.001}).", aug("p"), "ok"],
  ["It holds ({p < 0.001}).", aug("p"), "ok"],
  ["It holds (p < {0.001}).", sep("p"), "mismatch"],
  ["It holds (p ≤ {0.001}).", sep("p"), "ok"],
  ["There were more than {250}.", aug(), "ok"],
  ["There were more than {256}.", aug(), "mismatch"],
  ["There were {at least 256}.", aug(), "ok"],
  ["There were fewer than {200}.", aug(), "mismatch"],
  ["There were no more than {250}.", aug(), "mismatch"],
  ["There were {250} or more.", aug(), "ok"],
  ["There were {over 250}.", aug(), "ok"],
  ["There were {under 250}.", aug(), "mismatch"],
  ["It ran over {250} days.", aug(), "mismatch"],
  ["It ran over {256} days.", aug(), "ok"],
  ["There were about {250}.", aug(), "ok"],
  ["There were roughly {240}.", aug(), "mismatch"],
  ["There were nearly {260}.", aug(), "ok"],
  ["There were nearly {250}.", aug(), "mismatch"],
  ["There were up to {300}.", aug(), "mismatch"],

  ["Rentals fell {33.2%}.", pct, "ok checked"],
  ["It was a {33.2%} drop.", pct, "ok checked"],
  ["Rentals fell {−33.2%}.", pct, "ok checked"],
  ["Growth was {−33.2%}.", pct, "ok checked"],
  ["Rentals moved {33.2%}.", pct, "mismatch"],
  ["Rentals rose {33.2%}.", pct, "mismatch contradicted"],
  ["Rentals rose {33.2%}.", fall, "mismatch contradicted"],
  ["Rentals rose {-33.2%}.", pct, "mismatch contradicted"],
  ["Rentals rose last month {33.2%}.", fall, "mismatch contradicted"],
  ["Rentals rose ({33.2%}).", fall, "mismatch contradicted"],
  ["Rentals ▲ {33.2%}", fall, "mismatch contradicted"],
  ["Rentals ▼{33.2%}", pct, "ok checked"],
  ["Rentals did not fall {33.2%}.", fall, "mismatch contradicted"],
  ["Rentals did not fall by more than {40%}.", pct, "ok checked"],
  ["Rentals did not fall by more than {30%}.", pct, "mismatch checked"],
  ["There were {85} fewer rentals.", change, "ok checked"],
  ["There were {85} more rentals.", change, "mismatch contradicted"],
  ["Rentals fell by more than {30%}.", pct, "ok checked"],
  ["Rentals fell by less than {30%}.", pct, "mismatch checked"],
  ["Rentals rose by less than {5%}.", pct, "mismatch contradicted"],
  ["Profit rose {50%}.", moved("pct_change", "loss"), "no_such_row"],
  ["Profit rose by {50}.", moved("change", "loss"), "mismatch contradicted"],
  ["Rentals rose by {256}.", aug(), "ok not_checked"],
  ["Rentals will rise {5%}.", { kind: "assumption" }, "assumption not_checked"],
  ["It fell from {256} to {171}.", [aug(), sep()], "ok checked, ok checked"],
  ["It fell to {171} from {256}.", [sep(), aug()], "ok checked, ok checked"],
  ["It grew from {256} to {171}.", [aug(), sep()], "mismatch contradicted, mismatch contradicted"],
  ["It had {171}, up from {256}.", [sep(), aug()], "mismatch contradicted, mismatch contradicted"],
  ...[
    ["From {256} to {171}, rentals grew.", [aug(), sep()]],
    ["Rentals rose: {256} → {171}.", [aug(), sep()]],
    ["We had {171}, higher than August's {256}.", [sep(), aug()]],
  ].flatMap(([text, claims]) => [
    [text, claims, "mismatch contradicted, mismatch contradicted"],
    [
      text.replace(/grew|rose/, "fell").replace("higher", "lower"),
      claims,
      "ok checked, ok checked",
    ],
  ]),
  ["It grew from {256} to {256}.", [aug(), aug()], "mismatch contradicted, mismatch contradicted"],
  ["It ranged from {256} to {171}.", [aug(), sep()], "ok, ok"],

  ["Rentals fell by {a third}.", pct, "ok checked"],
  ["Rentals fell by {half}.", fall, "mismatch checked"],
  ["Members took {a third}.", aug("share"), "ok"],
  ["Members took {a third}.", sep("share"), "ok"],
  ["Members took more than {half}.", sep("share"), "mismatch"],
  ["Members took more than {half}.", aug("pct"), "mismatch"],
  ["The fleet {doubled}.", moved("pct_change", "bikes"), "ok checked"],
  ["The fleet more than {doubled}.", moved("pct_change", "bikes"), "ok"],
  ["The fleet {halved}.", halved, "ok checked"],
  ["The fleet more than {halved}.", halved, "ok"],
  ["Rentals more than {halved}.", pct, "mismatch"],
  ["Rentals {doubled}.", pct, "mismatch contradicted"],
  ["The fleet {doubled}.", sep("bikes / 100"), "ok"],
  ["The rate rose {5 pp}.", moved("change", "rate"), "ok checked"],
  ["The rate rose {25 pp}.", moved("pct_change", "rate"), "mismatch checked"],
  ["The balance was {(411.4)}.", sep("pct"), "ok"],
  ["The balance was ({411.4}).", sep("pct"), "mismatch"],
  ["It is {0.2}–{0.3k}.", [sep(), aug()], "ok, ok"],
  ["It is {171 to 256}.", sep(), "mismatch"],

  ["Rentals improved {33.2%}.", fall, "ok not_checked"],
  ["The fleet worsened {+104%}.", moved("pct_change", "bikes"), "ok not_checked"],
  ["The fleet shrivelled {104%}.", moved("pct_change", "bikes"), "ok not_checked"],
  ["It improved from {256} to {171}.", [aug(), sep()], "ok not_checked, ok not_checked"],
  ["The change was {−33.2%}.", pct, "ok"],
  ["The change was {+33.2%}.", fall, "mismatch contradicted"],
  ["Rentals rose a remarkable {33.2%}.", fall, "mismatch contradicted"],
  ["Rentals rose in September {33.2%}.", fall, "mismatch contradicted"],
  ["Rentals increased (by {33.2%}).", fall, "mismatch contradicted"],
  ["Growth hit {33.2%}.", fall, "mismatch contradicted"],
  ["A {33.2%} weekend ridership increase.", fall, "mismatch contradicted"],
  ["A {33.2%} weekend drop.", pct, "ok checked"],
  ["Rentals fell a steep {33.2%}.", pct, "ok checked"],
  ["Rentals fell {85%}.", change, "mismatch checked"],
  ["It was not {256}.", aug(), "mismatch"],
  ["It never reached {256}.", aug(), "mismatch"],
  ["It was {171}, not {256}.", [sep(), aug()], "ok, ok"],
  ["It was minus {256}.", aug(), "mismatch"],
  ["It was minus {150}.", sep("loss"), "ok"],
  ["It is sales minus {256}.", aug(), "ok"],
  ["{Half} left.", aug("bikes / 2"), "mismatch"],
];

for (const [marked, claims, expected] of CASES) {
  Deno.test(`${marked} ${expected}`, () => {
    const found = judged(marked, claims).map((one) =>
      `${one.verdict} ${one.direction ?? ""}`.trim()
    );
    assert.equal(found.join(", "), expected);
  });
}

Deno.test("a wrong direction says so, and offers no new number", () => {
  const [{ message, correction }] = judged("Rentals rose {33.2%}.", pct);
  assert.deepEqual([message, correction], [
    'The draft says "rose", but from 256 to 171 is a fall',
    undefined,
  ]);
});

Deno.test("a correction keeps the claim's words, and a bound or a fraction has none", () => {
  const corrections = [
    ["It was {about 200}.", aug()],
    ["It fell {30.0%}.", pct],
    ["It was more than {300}.", aug()],
    ["It fell by {half}.", pct],
    ["It was {34%}.", aug("share")],
    ["It was not {250}.", aug()],
  ].map(([marked, claim]) => judged(marked, claim)[0].correction);
  assert.deepEqual(corrections, ["about 256", "33.2%", undefined, undefined, undefined, undefined]);
});

Deno.test("every occurrence is judged, and the one that is wrong is shown", () => {
  const [{ verdict, place }] = judged("It fell [{33.2%}](#C1).\n\nIt rose [33.2%](#C1).", pct);
  assert.deepEqual([verdict, place.line], ["mismatch", 3]);
});

Deno.test("a locale decides what a comma is", () => {
  const verdicts = ["de", undefined].map((locale) =>
    judged("Es sind {2,56}.", aug("n / 100"), locale)[0].verdict
  );
  assert.deepEqual(verdicts, ["ok", "mismatch"]);
});
