import assert from "node:assert/strict";
import { stepsCited } from "../../lib/claims/claim.ts";
import { parse } from "./support.ts";

const value = { text: "1", kind: "value", step: "S1", expr: "n" };
const from = { step: "S1", expr: "n" };

const REFUSED = [
  [
    { ...value, expr: "49.7" },
    'Invalid claim: "expr" names no column, so 49.7 would be compared with itself',
  ],
  ...["n*0+99", "n - N + 99", "99 * n / n", "n * 1e-9 + 99", "(n + m) / 3 * 3 - m - n"].map((
    expr,
  ) => [
    { ...value, expr },
    `Invalid claim: "expr" does not depend on what it names: ${expr} is the same for any values`,
  ]),
  ...[
    { kind: "pct_change", from, to: from },
    { kind: "formula", expr: "a - b + 99", inputs: { a: from, b: { ...from, expr: "n * 1" } } },
  ].map((claim) => [
    { text: "1", ...claim },
    "Claim C1 sets a cell against itself, so it is the same whatever the cell holds",
  ]),
  [{ ...value, expr: "n +" }, 'Invalid claim: "expr" needs a name or a number at its end'],
  [{ ...value, expr: "Deno.exit(1)" }, 'Invalid claim: "expr" needs one of + - * / ^ at "(1)"'],
  [{ ...value, expr: "(n" }, 'Invalid claim: "expr" needs ")" at its end'],
  [
    { ...value, expr: `${"(".repeat(40)}n${")".repeat(40)}` },
    'Invalid claim: "expr" has at least 33 levels of nesting, and the limit is 32',
  ],
  [
    { ...value, expr: "n+".repeat(5000) },
    'Invalid claim: "expr" has 10,000 characters, and the limit is 2,000',
  ],
  [{ ...value, kind: "text", expr: "n + 1" }, 'Invalid claim: "expr" must be one column'],
  [
    { ...value, kind: "text", expr: "n +" },
    'Invalid claim: "expr" needs a name or a number at its end',
  ],
  [{ ...value, kind: "valeu" }, 'Invalid claim: "kind" cannot be "valeu"'],
  [{ ...value, wher: {} }, 'Invalid claim: unknown key "wher"'],
  [
    { ...value, id: "literal" },
    'Invalid claim: "id" cannot be "literal", which marks a number that needs no claim',
  ],
  [
    { ...value, where: { m: { var: "month" } } },
    'Claim C1 uses the variable "month", which is not set',
  ],
  [
    { text: "1", kind: "var", name: "constructor" },
    'Claim C1 uses the variable "constructor", which is not set',
  ],
  [
    { ...value, where: { id: 2 ** 53 } },
    'Claim C1 gives "id" an integer too large to hold exactly: it reads as 9007199254740992',
  ],
  [
    { text: "1", kind: "formula", expr: "a / b", inputs: { a: from } },
    'Claim C1 has no input named "b"',
  ],
];

for (const [claim, message] of REFUSED) {
  Deno.test(`a ${claim.kind} claim is refused: ${message}`, () => {
    const { claims, problems } = parse([claim]);
    assert.deepEqual([claims, problems.map((problem) => problem.message)], [[], [message]]);
  });
}

Deno.test("a repeated id is refused, with both places", () => {
  assert.deepEqual(parse([value, { ...value, id: "C1" }]).problems, [{
    code: "duplicate-claim",
    message: "Claim C1 is already declared at claims.json:1",
    place: { file: "claims.json", line: 2 },
    hint: "Give each claim of a session its own id.",
  }]);
});

Deno.test("a claim cites each of its steps once", () => {
  const { claims } = parse([
    value,
    { text: "1", kind: "change", from, to: { ...from, expr: "m" } },
    { text: "1", kind: "formula", expr: "a / b", inputs: { a: from, b: { ...from, step: "S2" } } },
    { text: "1", kind: "assumption" },
  ]);
  assert.deepEqual(claims.map(stepsCited), [["S1"], ["S1"], ["S1", "S2"], []]);
});
