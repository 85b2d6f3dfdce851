import assert from "node:assert/strict";
import { caveatOn } from "../../lib/claims/blocks/captions.ts";
import { needsSignature } from "../../lib/claims/draft.ts";
import { refreshDraft } from "../../lib/claims/live/refresh.ts";
import { judge, markdown, parse, step } from "./support.ts";

/** The result of a claim on one cell, for a draft that links «its number». */
function against(marked, cell, { column = "x", ...claim } = {}) {
  const claims = [{ kind: "value", step: "S", expr: column, ...claim }];
  const text = marked.replace(/«(.+)»/, "[$1](#C1)");
  return judge(text, { claims, steps: [step("S", [{ [column]: cell }])] }).claims[0];
}

const years = [step("S", [{ year: 2020, x: 1000, p: -200 }, { year: 2023, x: 1331, p: 300 }])];
const ends = (expr) => [2020, 2023].map((year) => ({ step: "S", where: { year }, expr }));
function formula(text, expr, column = "x") {
  const [a, b] = ends(column);
  const claims = [{ kind: "formula", expr, inputs: { a, b } }];
  return judge(`It is [${text}](#C1).`, { claims, steps: years }).claims[0];
}

const isSigned = (claim) => needsSignature({ document: markdown(""), ...parse([claim]) });

Deno.test("a figure from outside is published with its source, and needs a person", () => {
  const claim = { kind: "external", source: "ONS, Retail sales 2025" };
  const [result] = judge("The market grew [4%](#C1).", { claims: [claim] }).claims;
  assert.equal(result.verdict, "assumption");
  assert.equal(caveatOn(result), "source: ONS, Retail sales 2025");
  assert.ok(isSigned(claim));
  assert.equal(parse([{ kind: "external" }]).problems.length, 1);
});

Deno.test("a power gives a growth rate, over the periods between its inputs", () => {
  assert.partialDeepStrictEqual(formula("10.000%", "100 * ((b / a) ^ (1 / 3) - 1)"), {
    verdict: "ok",
    formula: "100 × ((1331 / 1000) ^ (1 / 3) − 1)",
  });
  assert.equal(formula("7.4%", "100 * ((b / a) ** (1 / 4) - 1)").verdict, "assumption");
  assert.equal(against("«-9»", 3, { expr: "-x ^ 2" }).verdict, "ok");
  assert.equal(against("«512»", 2, { expr: "x ^ 3 ^ 2" }).actual, 512);
});

Deno.test("a power with no value, or past the limits, holds its claim", () => {
  for (const [cell, expr] of [[-8, "x ^ 0.5"], [0, "x ^ -1"], [9, "x ^ x ^ x"], [99, "x ^ 999"]]) {
    assert.equal(against("«1»", cell, { expr }).verdict, "no_such_row", expr);
  }
});

Deno.test("a made-up number in the arithmetic makes an assumption, which must still add up", () => {
  const claim = { column: "revenue_usd", expr: "revenue_usd * 1.1" };
  const result = against("It was «$52,030».", 47300, claim);
  assert.equal(caveatOn(result), "assumption");
  assert.match(result.message, /no data backs the 1\.1$/);
  assert.equal(against("It was «$52,000».", 47300, claim).verdict, "mismatch");

  const signed = (expr) => isSigned({ kind: "value", step: "S", expr });
  const madeUp = ["x * 1.1", "x * (1 + 1 / 100)", "x + 1000", "x * 12", "x / 8", "(x + y) * 2"];
  assert.deepEqual(madeUp.filter((expr) => !signed(expr)), []);
  const plain = ["100 * x / y", "x / 1e6", "x * 0.01", "-x", "1 - x", "100 - x", "(x + y + z) / 3"];
  assert.deepEqual([...plain, "wait_seconds / 60", "km / 1.609"].filter(signed), []);
});

Deno.test("a percentage change from a base below zero is held, however it is cited", () => {
  const [from, to] = ends("p");
  const claims = [{ kind: "pct_change", from, to }];
  const results = [
    judge("It is [−250%](#C1).", { claims, steps: years }).claims[0],
    formula("−250%", "100 * (b - a) / a", "p"),
    formula("−250%", "(b / a - 1) * 100", "p"),
  ];
  for (const { verdict, message } of results) {
    assert.equal(verdict, "no_such_row");
    assert.match(message, /needs a base above zero/);
  }
});

/** A draft, a value for which it is right, and those for which it is wrong. */
const WORDED = [
  ...["was over", "was above", "topped", "surpassed", "went beyond", "was upwards of"]
    .map((words) => [`It ${words} «$1 million».`, 1.7e6, 600_000]),
  ...["was under", "stayed below", "fell short of", "was lower than"]
    .map((words) => [`It ${words} «$1 million».`, 300_000, 1.4e6]),
  ["We served over «1 million» people.", 1.7e6, 600_000],
  ["It passed «$1 million».", 1.2e6, 600_000],
  ["We passed «5» tests.", 5, 7],
  ["It was over «$1 mil».", 1.2e6, 600_000, 2],
  ["It was «2 grand».", 2000, 2],
  ["It was «two grand».", 2000, 2],
  ["She won «4» grand slams.", 4, 4000],
  ["We counted them over «10» days.", 10, 14],
  ["Over «10» weekend days, it held.", 10, 14],
  ["Delivery took over «10» days.", 14, 9.6],
  ["They are spread over «12» stations.", 12, 14],
  ["We sold them, over «2» regions.", 2, 5],
  ["That is 5% above «256».", 256, 300],
  ["We count orders over «$500».", 500, 499.6],
  ["It hit minus «10».", -10, 10],
  ["It is sales minus «10».", 10, -10],
  ["It was «2 and a half million».", 2.5e6, 2e6],
  ["It was «3 hundred thousand».", 300_000, 3],
  ["It was «2 million 300 thousand».", 2.3e6, 2e6],
  ["It was «2 dozen».", 24, 2],
  ...["1.2 × 10−3", "1.2 x 10–3", "1.2 \\times 10^{-3}"]
    .map((pasted) => [`It was «${pasted}».`, 0.0012, 1.2, 1200]),
];

for (const [draft, right, ...wrong] of WORDED) {
  Deno.test(`${draft} holds for ${right}, and not for ${wrong.join(" or ")}`, () => {
    assert.deepEqual(
      [right, ...wrong].map((cell) => against(draft, cell).verdict),
      ["ok", ...wrong.map(() => "mismatch")],
    );
  });
}

Deno.test("a correction past a thousand has the draft's separator", () => {
  assert.equal(against("It was «$900».", 1234).correction, "$1,234");
  assert.equal(against("It was «583», of 20000.", 1234).correction, "1234");
  assert.equal(against("It was «583», of 20\u202F000.", 1234).correction, "1\u202F234");
  const { claims } = parse([{ kind: "value", step: "S", expr: "x", text: "583" }]);
  const evidence = { steps: [step("S", [{ x: 1234 }])], vars: {} };
  assert.equal(refreshDraft({ document: markdown("583"), claims }, evidence).text, "1,234");
});

Deno.test("a duration is compared in the unit that its column is named for", () => {
  const draft = "Handle time fell to «4:35».";
  assert.equal(against(draft, 275).verdict, "ok");
  assert.equal(against(draft, 4.583, { column: "handle_minutes" }).verdict, "ok");
  assert.equal(against(draft, 4.35, { column: "handle_minutes" }).correction, "4:21");
  assert.equal(against("It took «1:02:03».", 3724, { column: "seconds" }).correction, "1:02:04");
});
