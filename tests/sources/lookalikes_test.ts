import assert from "node:assert/strict";
import { problemOf, read } from "./support.ts";

const file = (name, cells) =>
  `k,${name}\n${cells.map((cell) => `${"k".repeat(70)},${cell}\n`).join("")}`;
/** More than the first rows, from which types are guessed. */
const many = (cell) => Array(1100).fill(cell);

// deno-fmt-ignore
const REFUSED = [
  ["two versions that are one number", "v", ["1.1", "1.2", "1.10"], 4],
  ["versions that numbers would put out of order", "v", ["3.9", "3.10", "3.11"], 3],
  ["codes that read as exponents", "v", ["12E3", "12000", "3E10"], 2],
  ["one such code, far down", "v", [...many("12000"), "3e10"], 1102],
  ["the longer version, far down", "v", [...many("1.2"), "1.20"], 1102],
  ["the shorter version, far down", "v", [...many("1.20"), "1.2"], 1102],
  ["two versions that are both far down", "v", [...many("1.5"), "1.2", ...many("1.5"), "1.20"], 2203],
  ["codes that differ in zeros alone", "icd9_code", ["250.01", "250.0", "250"], 4],
  ["such codes, far down", "diagnosis", [...many("250.0"), "250"], 1102],
  ["versions beside one that looks like an amount", "appVersion", ["22.04", "22.1", "22.10"], 4],
  ["more versions than are kept", "v", [...Array.from({ length: 1500 }, (_, i) => `${i}.1`), "1400.10"], 1502],
];

for (const [name, column, cells, line] of REFUSED) {
  Deno.test(`refused until declared: ${name}`, async () => {
    const { code, place, hint } = await problemOf(file(column, cells));
    assert.deepEqual([code, place.line], ["ambiguous-value", line]);
    assert.match(hint, /"text" or "(decimal|float)" in sources\.t\.types/);
  });
}

// deno-fmt-ignore
const NUMBERS = [
  ["money, by its name", "unit_price", ["12.5", "12.50"]],
  ["money whose name starts like a label's", "release_cost", ["1.1", "1.10"]],
  ["money, by its cents", "v", ["12.5", "12.50", "3.05"]],
  ["money, by cents far down", "v", ["12.5", "12.50", ...many("7.25"), "3.05"]],
  ["money, by a refund", "v", ["12.5", "12.50", "-4"]],
  ["a whole number with and without a point", "v", ["3", "3.0", "3.00"]],
  ["fractions of several lengths that stay apart", "v", ["2.50", "10.5"]],
  ["floats as Python writes them", "v", ["1e+16", "1e-05", "0.00001", "3.0"]],
  ["floats as Java writes them", "v", ["1.0E10", "10000000000"]],
  ["an exponent among fractions", "v", ["1e3", "1000", "2.5"]],
  ["codes that pandas gave a point", "zip_code", ["10001.0", "10002.0"]],
];

for (const [name, column, cells] of NUMBERS) {
  Deno.test(`read as numbers: ${name}`, async () => {
    const { types, rows } = await read(file(column, cells));
    assert.notEqual(types[column], "text");
    assert.deepEqual(rows.map((row) => row[1]), cells.map(Number));
  });
}

Deno.test("a declared type settles what versions are", async () => {
  const cellsAs = async (v) =>
    (await read(file("v", ["1.1", "1.10"]), { types: { v } })).rows.map((row) => row[1]);
  assert.deepEqual([await cellsAs("text"), await cellsAs("decimal")], [["1.1", "1.10"], [
    1.1,
    1.1,
  ]]);
});

Deno.test("the refusal names both spellings, unless the column is hidden", async () => {
  const versions = file("v", ["7.3", "7.30"]);
  assert.match((await problemOf(versions)).message, /"7\.30".*"7\.3"/);
  assert.doesNotMatch((await problemOf(versions, { hidden: ["v"] })).message, /7\.3/);
});

Deno.test("versions are told apart under a decimal comma, and as JSON numbers", async () => {
  assert.equal((await problemOf("k;v\nk;1,1\nk;1,10\n")).code, "ambiguous-value");
  const lines = `{"v":1.1,"k":"${"k".repeat(70)}"}\n`.repeat(1100) + '{"v":1.10}\n';
  assert.equal((await problemOf(lines, { file: "t.jsonl" })).place.line, 1101);
});

Deno.test("numbers of one length, or with no zero at their end, are read once and by DuckDB", async () => {
  for (const cells of [[...many("2.50"), "3.10", "4"], [...many("2.5"), "3.25", "4.0"]]) {
    const { passes, isNative } = await read(file("v", cells));
    assert.deepEqual([passes, isNative], [1, true]);
  }
});
