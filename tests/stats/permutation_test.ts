import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Decimal } from "../../lib/core/decimal.ts";
import {
  permutationTest,
  shareByHalves,
  shareBySample,
  shareBySums,
  splitsOf,
} from "../../lib/stats/permutation.ts";
import { shared, testWithShared } from "../support.ts";

const tally = (values) => values.map((value) => ({ value: new Decimal(value), count: 1 }));
const test = (x, y) => permutationTest(tally(x), tally(y));
const series = (length, f) => Array.from({ length }, (_, i) => f(i));
const exact = (pValue) => ({ pValue, method: "exact" });

function assertNear({ pValue, method }, expected, within) {
  assert.equal(method, expected.method);
  assert.ok(Math.abs(pValue - expected.pValue) < within, `${pValue} is not ${expected.pValue}`);
}

/** Lists every split of whole numbers. */
function bruteForce(x, y) {
  const sum = (values) => values.reduce((a, b) => a + b, 0);
  const gap = (a, b) => Math.abs(sum(a) * b.length - sum(b) * a.length);
  const all = [...x, ...y];
  const splits = series(2 ** all.length, (mask) => [
    all.filter((_, i) => mask >> i & 1),
    all.filter((_, i) => !(mask >> i & 1)),
  ]).filter(([a]) => a.length === x.length);
  return splits.filter(([a, b]) => gap(a, b) >= gap(x, y)).length / splits.length;
}

const sample = (max) => fc.array(fc.integer({ min: -max, max }), { minLength: 1, maxLength: 5 });

Deno.test("both exact methods agree with a list of every split, ties included", async () => {
  await fc.assert(
    fc.property(sample(6), sample(6), (x, y) => {
      const splits = splitsOf(tally(x), tally(y));
      const shares = splits ? [shareBySums(splits), shareByHalves(splits)] : [1, 1];
      assert.deepEqual(shares, Array(2).fill(bruteForce(x, y)));
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("decimals, thirds and huge values give what the same whole numbers give", async () => {
  const forms = [(v) => v / 100, (v) => v * 0.1, (v) => v / 3, (v) => `${2n ** 60n + BigInt(v)}`];
  await fc.assert(
    fc.property(sample(6), sample(6), fc.constantFrom(...forms), (x, y, form) => {
      assert.deepEqual(test(x.map(form), y.map(form)), exact(bruteForce(x, y)));
    }),
    { seed: 2, numRuns: 400 },
  );
});

Deno.test("a few rows of widely spread values are exact", async () => {
  await fc.assert(
    fc.property(sample(2e9), sample(2e9), (x, y) => {
      assert.deepEqual(test(x, y), exact(bruteForce(x, y)));
    }),
    { seed: 3, numRuns: 100 },
  );
  assert.deepEqual(test([1e-300, 2e-300, 0], [1e300, 1.1e300, 1.2e300]), exact(2 / 20));
});

Deno.test("36 floats are exact: two of 9,075,135,300 splits separate them", () => {
  const [x, y] = [series(18, Math.sin), series(18, (i) => 3 + Math.cos(i))];
  assert.deepEqual(test(x, y), exact(2 / 9_075_135_300));
});

// The next three expected values were computed in Python, the first two in unbounded integers.
Deno.test("60 counts against 60 are exact", () => {
  const result = test(series(60, (i) => i * 37 % 101), series(60, (i) => i * 53 % 97 + 12));
  assertNear(result, exact(0.13510615079879115), 1e-13);
});

Deno.test("60 prices against 60 are exact, with float noise in them", () => {
  const x = series(60, (i) => i * 371 % 1009 * 0.01);
  const y = series(60, (i) => (i * 533 % 997 + 90) * 0.01);
  assertNear(test(x, y), exact(0.1661071073460129), 1e-13);
});

Deno.test("two million rows are sampled, close to the hypergeometric tail", () => {
  const coins = (ones) => [
    { value: new Decimal(1), count: ones },
    { value: new Decimal(0), count: 1e6 - ones },
  ];
  const result = permutationTest(coins(100_000), coins(100_600));
  assertNear(result, { pValue: 0.158546, method: "sampled" }, 0.005);
});

Deno.test("a sample keeps the ties of floats", () => {
  const [x, y] = [[1, 2, 3, 0], [4, 2, 5, 1, 3]];
  const thirds = (values) => tally(values.map((v) => v / 3));
  assert.ok(Math.abs(shareBySample(splitsOf(thirds(x), thirds(y))) - bruteForce(x, y)) < 0.005);
});

Deno.test("a sampled result does not depend on the order of rows or groups", () => {
  const [x, y] = [series(25, Math.sin), series(25, (i) => Math.cos(i) + 0.2)];
  assert.equal(test(x, y).method, "sampled");
  assert.deepEqual(test(y.toReversed(), x.toSorted()), test(x, y));
});

Deno.test("a sampled p-value is never zero", () => {
  const result = test(series(25, Math.sin), series(25, (i) => Math.cos(i) + 9));
  assert.deepEqual(result, { pValue: 1 / 100_000, method: "sampled" });
});

testWithShared("stats-reference", "the reference permutation tests agree", () => {
  const file = shared("stats-reference", "reference.json");
  const { permutation } = JSON.parse(Deno.readTextFileSync(file));
  assert.deepEqual(
    permutation.map(({ x, y }) => test(x, y)),
    [exact(774 / 12_870), exact(15_048 / 184_756)],
  );
});
