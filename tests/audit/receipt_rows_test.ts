import assert from "node:assert/strict";
import { hashRows, unmatchedRow } from "../../lib/release/compare_rows.ts";

const columns = [{ name: "n", type: "integer" }, { name: "x", type: "float" }];
const left = (rows, others) => unmatchedRow(rows, { others, columns });

Deno.test("rows match in any order, each once", () => {
  assert.equal(left([{ n: 1 }, { n: 2 }], [{ n: 2 }, { n: 1 }]), undefined);
  assert.deepEqual(left([{ n: 1 }, { n: 1 }], [{ n: 1 }, { n: 2 }]), { n: 1 });
});

Deno.test("floats match within the tolerance, also under a check's groups", () => {
  assert.equal(left([{ x: 0.1 + 0.2 }], [{ x: 0.3 }]), undefined);
  assert.equal(left([{ diffs: { a: 0.1 + 0.2 - 0.3 } }], [{ diffs: { a: 0 } }]), undefined);
  assert.deepEqual(left([{ x: 1 }], [{ x: 1.00000001 }]), { x: 1 });
});

Deno.test("float noise that changes the sort order is no difference", () => {
  const noisy = 0.1 + 0.2;
  const rows = [{ x: 0.3, y: 1.5 }, { x: noisy, y: 2.5 }];
  assert.equal(left(rows, [{ x: noisy, y: 1.5 }, { x: 0.3, y: 2.5 }]), undefined);
});

Deno.test("integers, text and NULL match only exactly", () => {
  assert.deepEqual(left([{ n: 1e12 }], [{ n: 1e12 + 1 }]), { n: 1e12 });
  assert.deepEqual(left([{ x: null }], [{ x: 0 }]), { x: null });
  assert.deepEqual(left([{ x: "1" }], [{ x: 1 }]), { x: "1" });
});

/** Seeded: floats of every size and sign, with zeros and round numbers among them. */
function floatsOf(count, seed) {
  const next = () => (seed = seed * 48271 % 2147483647) / 2147483647;
  const float = () => (next() - 0.5) * 10 ** Math.floor(next() * 30 - 15);
  return { next, floats: Array.from({ length: count }, (_, i) => i % 5 === 1 ? i - 1 : float()) };
}

Deno.test("no noise within the tolerance changes the hash of a result, in any order", () => {
  for (let seed = 1; seed <= 300; seed++) {
    const { next, floats } = floatsOf(seed % 100 === 0 ? 10_000 : seed % 20 + 1, seed * 7919);
    const rows = floats.map((x, n) => ({ n: n % 3, x }));
    const whole = hashRows(rows, { columns });
    const noisy = rows.map(({ n, x }) => {
      const most = Math.max(1e-12, 1e-9 * Math.abs(x));
      return { n, x: x + (next() < 0.5 ? most : -most) };
    });
    assert.deepEqual(hashRows(noisy.reverse(), { columns, grids: whole.grids }), whole);
  }
});

Deno.test("the hash of a result sees one float that moves, and two that trade rows", () => {
  for (const [count, change] of [[1, 1e-8], [20, 1e-7], [10_000, 1e-5]]) {
    for (let seed = 1; seed <= 5; seed++) {
      const rows = floatsOf(count, seed * 7919).floats.map((x, n) => ({ n, x: Math.abs(x) + 1 }));
      const { sha256, grids } = hashRows(rows, { columns });
      const moved = rows.with(0, { n: 0, x: rows[0].x * (1 + change) });
      assert.notEqual(hashRows(moved, { columns, grids }).sha256, sha256);
    }
  }
  const { sha256, grids } = hashRows([{ n: 1, x: 0.5 }, { n: 2, x: 0.7 }], { columns });
  const traded = [{ n: 1, x: 0.7 }, { n: 2, x: 0.5 }];
  assert.notEqual(hashRows(traded, { columns, grids }).sha256, sha256);
});
