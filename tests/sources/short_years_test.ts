import assert from "node:assert/strict";
import { column, problemOf, read } from "./support.ts";

const valuesOf = async (cells, settings) =>
  (await read(column(cells), settings)).rows.map(([, value]) => value);

Deno.test("a two-digit year is read where spreadsheets and strptime agree on its century", async () => {
  assert.deepEqual(
    await valuesOf(["04-Mar-29", "04-Mar-69", "04-Mar-00"]),
    ["2029-03-04", "1969-03-04", "2000-03-04"],
  );
});

Deno.test("any other two-digit year is refused until its column is declared", async () => {
  for (const cell of ["04-Mar-30", "25/03/55", "25.03.68 10:30+01:00"]) {
    const { code, message, hint, place } = await problemOf(column(["04-Mar-85", cell]));
    assert.deepEqual([code, place.line], ["ambiguous-value", 3]);
    assert.match(message, /could be in the 1900s or the 2000s$/);
    assert.match(hint, /four digits.*sources\.t\.types/);
  }
  assert.deepEqual(await valuesOf(["04-Mar-55"], { types: { v: "date" } }), ["2055-03-04"]);
});
