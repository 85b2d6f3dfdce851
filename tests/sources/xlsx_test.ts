import assert from "node:assert/strict";
import { problemOf, read } from "./support.ts";
import { formula, shown, workbook } from "./workbook.ts";

const file = "t.xlsx";
const sheet = (rows, options) => workbook({ Data: rows }, options);

Deno.test("a sheet with a title, a margin and gaps gives the table of the clean CSV", async () => {
  const { types, rows, notes } = await read(
    sheet([
      [null, "Rentals, March"],
      [],
      [null, " id ", "day", "at", "fee", "ok", "zip", "clock"],
      [
        null,
        1,
        shown("date", 46085),
        shown("moment", 46085.4375),
        shown("money", 1.234),
        true,
        shown("zip", 501),
        shown("time", 1.25),
      ],
      [],
      [
        null,
        "2",
        shown("german", 5),
        shown("moment", 46086),
        formula("0.14000000000000001"),
        false,
        "A_x000A_B",
        formula("", "str"),
      ],
    ]),
    { file },
  );
  const clean = await read(
    "id,day,at,fee,ok,zip,clock\n1,2026-03-04,2026-03-04 10:30:00,1.234,true,00501,30:00:00\n" +
      '2,1900-01-05,2026-03-05 00:00:00,0.14,false,"A\nB",""\n',
  );
  assert.deepEqual([types, rows], [clean.types, clean.rows]);
  assert.deepEqual(notes, ["The header is on line 3; the title above it is left out."]);
});

Deno.test("dates may count from 1904", async () => {
  const content = sheet([["day"], [shown("date", 44623)]], { extra: '<workbookPr date1904="1"/>' });
  assert.deepEqual((await read(content, { file })).rows, [["2026-03-04"]]);
});

Deno.test("of several filled, visible sheets, the setting must pick one", async () => {
  const [one, two] = [[["a"], [1]], [["a"], [2]]];
  const lone = workbook({ Hidden: two, Blank: [], One: one });
  assert.deepEqual((await read(lone, { file })).rows, [[1]]);
  const both = workbook({ One: one, Second: two });
  const { message, hint } = await problemOf(both, { file });
  assert.match(`${message} ${hint}`, /"One", "Second".*sources\.t\.sheet/);
  assert.deepEqual((await read(both, { file, sheet: "second" })).rows, [[2]]);
  assert.match((await problemOf(both, { file, sheet: "Secnd" })).hint, /"Second"/);
  assert.equal((await problemOf("a\n1", { sheet: "One" })).code, "foreign-setting");
});

Deno.test("a cell that holds no data is an error naming it, never a NULL or a zero", async () => {
  const extra = '<calcPr fullCalcOnLoad="1"/>';
  const cases = [
    [["x", formula("#DIV/0!", "e")], "Cell B3 holds the error #DIV/0!"],
    [["x", formula("")], "Cell B3 holds a formula that was never calculated"],
    [["x", formula(0)], "Cell B3 holds a formula that was never calculated", { extra }],
    [["x", 2, 3], "Cell C3 has a value, but its column has no name"],
    [["Total", formula(1)], "The last row looks like totals, which as data would be counted twice"],
  ];
  for (const [row, expected, options] of cases) {
    const { message, place } = await problemOf(sheet([["k", "v"], ["w", 1], row], options), {
      file,
    });
    assert.deepEqual([message, place], [expected, { file, line: 3 }]);
  }
});

Deno.test("#N/A is NULL, and a merged label is in each of its rows, with notes", async () => {
  const cells = [["k", "v"], ["x", formula("#N/A", "e")], [null, formula(0)]];
  const { rows, notes } = await read(sheet(cells, { merged: "A2:A3" }), { file });
  assert.deepEqual(rows, [["x", null], ["x", 0]]);
  assert.match(notes.join(), /first in B2.*A2:A3/);
});

Deno.test("merged cells keep a row in its group, and count no number twice", async () => {
  const cells = [
    ["zone", "budget", "as text", "spent"],
    ["north", 100, "1,500.5", 1],
    [null, null, null, 2],
    [null, null, null, 3],
    ["south", 50, "7", 4],
    [null, null, null, 5],
  ];
  const merged = ["A2:A4", "B2:B4", "C2:C4"];
  assert.deepEqual((await read(sheet(cells, { merged }), { file })).rows, [
    ["north", 100, 1500.5, 1],
    ["north", null, null, 2],
    ["north", null, null, 3],
    ["south", 50, 7, 4],
    [null, null, null, 5],
  ]);
});

Deno.test("text with a decimal comma never changes what a stored number means", async () => {
  const content = sheet([["v"], [1.234], ["1,5"]]);
  assert.match((await problemOf(content, { file })).hint, /sources\.t\.decimal/);
  assert.deepEqual((await read(content, { file, decimal: "," })).rows, [[1.234], [1.5]]);
});

Deno.test("a long sheet takes its types from every row, and may have no header", async () => {
  const content = sheet([["old"], ...Array(3000).fill([1]), [2.5]]);
  const { types, rows } = await read(content, { file, skip: 1, columns: ["v"] });
  assert.deepEqual([types, rows.length, rows.at(-1)], [{ v: "decimal" }, 3001, [2.5]]);
});

Deno.test("a file that is no workbook, or an empty one, is refused", async () => {
  for (const content of ["a,b\n1,2", "", sheet([["a"], [1]]).slice(0, 200)]) {
    assert.equal((await problemOf(content, { file })).code, "unreadable-source");
  }
  assert.equal((await problemOf(sheet([]), { file })).code, "empty-source");
});
