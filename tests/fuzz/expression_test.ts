import assert from "node:assert/strict";
import * as fc from "fast-check";
import { evaluate, parseExpression } from "../../lib/claims/expression.ts";
import { filledIn, single } from "../../lib/claims/trace.ts";
import { Unanswered } from "../../lib/claims/unanswered.ts";
import { Decimal } from "../../lib/core/decimal.ts";
import { INHERITED, oneOf, runs, soup } from "./support.ts";

/** As written, as read, and its value. */
const NAMES = [
  ...INHERITED.map((name, i) => [name, name, BigInt(i - 2)]),
  ["e5", "e5", 3n],
  ["größe", "größe", 7n],
  ['"a - b"', "a - b", 11n],
  ['"say ""2"""', 'say "2"', -13n],
  ["`(x`", "(x", 17n],
  ["diffs.2026-08", "diffs/2026-08", 19n],
  ['diffs."n.e"', "diffs/n.e", 23n],
];
const VALUES = new Map(NAMES.map(([, name, value]) => [name, new Decimal(String(value))]));
const valueOf = ({ name, group }) => VALUES.get(group ? `${name}/${group}` : name);

const NUMBERS = [["0", 0n, 1n], ["12", 12n, 1n], ["0.1", 1n, 10n], [".25", 1n, 4n], [
  "2e-2",
  1n,
  50n,
]];
const ON_FRACTIONS = {
  "+": ([a, b], [c, d]) => [a * d + c * b, b * d],
  "-": ([a, b], [c, d]) => [a * d - c * b, b * d],
  "*": ([a, b], [c, d]) => [a * c, b * d],
  "/": ([a, b], [c, d]) => [a * d, d === 0n ? 0n : b * c],
};

const bracketed = ({ text, rank }, least) => rank < least ? `(${text})` : text;

/** Text with only the brackets that school arithmetic needs, and its value as an exact fraction. */
const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(...NAMES.map(([text, , value]) => [text, value, 1n]), ...NUMBERS)
      .map(([text, ...value]) => ({ text, value, rank: 3 })),
    tie("tree").map((inner) => (
      { text: `-${bracketed(inner, 3)}`, value: [-inner.value[0], inner.value[1]], rank: 3 }
    )),
    {
      weight: 4,
      arbitrary: fc.tuple(tie("tree"), oneOf(..."+-*/"), tie("tree"), oneOf("", " ", "\n"))
        .map(([left, operator, right, gap]) => {
          const rank = "+-".includes(operator) ? 1 : 2;
          // With no gap, a number after a month would be its day.
          const parts = [bracketed(left, rank), operator, bracketed(right, rank + 1)];
          const text = parts.join(left.text.endsWith("-08") ? " " : gap);
          return { text, value: ON_FRACTIONS[operator](left.value, right.value), rank };
        }),
    },
  ),
}));

function assertComputes(text, [numerator, denominator]) {
  const compute = () => evaluate(parseExpression(text), valueOf);
  if (denominator === 0n) return assert.throws(compute, Unanswered, text);
  const error = compute().minus(Decimal.div(String(numerator), String(denominator)));
  assert.ok(error.abs().lt(1e-30), text);
}

Deno.test("an expression has the value that exact fractions give its tree", async () => {
  await fc.assert(fc.property(tree, ({ text, value }) => assertComputes(text, value)), runs(1000));
});

Deno.test("the arithmetic that a reader is shown has that value too", async () => {
  const property = fc.property(tree, ({ text, value }) => {
    const shown = filledIn(parseExpression(text).term, (name) => single(`(${valueOf(name)})`));
    assertComputes(shown.text.replaceAll("−", "-").replaceAll("×", "*"), value);
  });
  await fc.assert(property, runs(500));
});

Deno.test("any text is refused as a syntax error, or means what it means in JavaScript", async () => {
  const pieces = [
    "1",
    "2.5",
    ".5",
    "3e1",
    "x",
    " + ",
    " - ",
    " * ",
    " / ",
    "(",
    ")",
    " ",
    "%",
    ",",
  ];
  const property = fc.property(soup(pieces, 7), (text) => {
    let found;
    try {
      found = evaluate(parseExpression(text), ({ name, group }) => {
        fc.pre(name === "x" && !group);
        return new Decimal(7);
      });
    } catch (error) {
      if (error instanceof SyntaxError || error instanceof Unanswered) return;
      throw error;
    }
    const expected = new Function("x", `return ${text}`)(7);
    assert.ok(found.minus(expected).abs().lte(Math.abs(expected) * 1e-9 + 1e-9));
  });
  await fc.assert(property, runs(2000));
});
