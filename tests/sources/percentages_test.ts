import assert from "node:assert/strict";
import { column, problemOf, read } from "./support.ts";
import { shown, workbook } from "./workbook.ts";

Deno.test("percentages are decimals, in points", async () => {
  const cells = ["9.5%", "100%", "+2 %", "-3%", "(4%)", "(5)%", "05%", "0", "n/a"];
  const { types, rows } = await read(column(cells));
  assert.equal(types.v, "decimal");
  assert.deepEqual(rows.map((row) => row[1]), [9.5, 100, 2, -3, -4, -5, 5, 0, null]);
  assert.equal((await read(column(["12%", "100%"]))).types.v, "decimal");
  assert.deepEqual((await read(column(["9,5 %"], ";"))).rows, [["k", 9.5]]);
});

Deno.test("a number with no sign among percentages is refused, wherever it is", async () => {
  const many = (cell) => Array(1100).fill(cell.padEnd(70));
  const cases = [
    [["12%", "0.12"], 3],
    [["0.12", "0.5", "12%"], 2],
    [[...many("12%"), "12"], 1102],
    [[...many("0.12"), "12%"], 2],
  ];
  for (const [cells, line] of cases) {
    for (const types of [{}, { v: "decimal" }]) {
      const { code, place } = await problemOf(column(cells), { types });
      assert.deepEqual([code, place.line], ["mixed-units", line]);
    }
  }
});

Deno.test("percentages declared as text stay as written", async () => {
  assert.deepEqual((await read(column(["12%"]), { types: { v: "text" } })).rows, [["k", "12%"]]);
});

Deno.test("a workbook's percentage is its stored fraction, and cannot be mixed with text", async () => {
  const file = "t.xlsx";
  const sheet = (last) => workbook({ S: [["k", "v"], ["a", shown("percent", 0.12)], ["b", last]] });
  assert.deepEqual((await read(sheet(0.5), { file })).rows, [["a", 0.12], ["b", 0.5]]);
  const { code, place } = await problemOf(sheet("50%"), { file });
  assert.deepEqual([code, place.line], ["mixed-units", 3]);
});
