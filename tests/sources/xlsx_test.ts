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
        shown("hours", 1.25),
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
    [
      ["Total", formula(1)],
      "This row is labelled as a total, and as data it would be counted twice",
    ],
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

Deno.test("codes and times of day are read as the sheet shows them, and quantities as stored", async () => {
  const cells = [["zip9", 5011234], ["phone", 2125550123], ["time", 46085.4375], [
    "spaced",
    5011234,
  ], ["kilos", 5]];
  const content = sheet([cells.map(([name]) => name), cells.map((cell) => shown(...cell))]);
  assert.deepEqual((await read(content, { file })).rows, [[
    "00501-1234",
    "(212) 555-0123",
    "10:30:00",
    5011234,
    5,
  ]]);
});

Deno.test("a workbook's parts may have any path, letter case or slash", async () => {
  const root = (target) => [
    "_rels/.rels",
    `<Relationships><Relationship Id="r" Type="x/officeDocument" Target="${target}"/></Relationships>`,
  ];
  const renamed = (parts, rename) => parts.map(([path, xml]) => [rename(path), xml]);
  for (
    const repack of [
      (parts) => renamed(parts, (path) => path.toUpperCase()),
      (parts) =>
        renamed([root("xl\\workbook.xml"), ...parts], (path) => path.replaceAll("/", "\\")),
      (parts) => [
        root("/my%20book/main.xml"),
        ...renamed(parts, (path) => path.replace("xl", "my book").replace("workbook", "main")),
      ],
    ]
  ) {
    assert.deepEqual((await read(sheet([["k", "v"], ["a", 7]], { repack }), { file })).rows, [[
      "a",
      7,
    ]]);
  }
});

Deno.test("a sheet of notes is passed over, and a second table is not", async () => {
  const Data = [["k", "v"], ["a", 7]];
  const prose = [["These figures come from the ledger, as of March."]];
  for (
    const other of [{ "Read me": [["Owner", "Finance"]] }, { Notes: [["Draft"]] }, {
      Hinweise: prose,
    }]
  ) {
    const { rows, notes } = await read(workbook({ ...other, Data }), { file });
    assert.deepEqual(rows, [["a", 7]]);
    assert.deepEqual(notes, [
      `The sheet "Data" is read, and the notes in "${Object.keys(other)}" are not.`,
    ]);
  }
  assert.equal(
    (await problemOf(workbook({ Notes: Data, Data }), { file })).code,
    "ambiguous-sheet",
  );
});

Deno.test("a row that the workbook itself sums is a total, whatever its label and figures", async () => {
  const table = (last, options) => sheet([["k", "v"], ["a", 1], ["b", 2], ["c", last]], options);
  const repack = (parts) => [
    ...parts,
    [
      "xl/_rels/s0.xml.rels",
      '<Relationships><Relationship Id="t" Type="x/table" Target="t.xml"/></Relationships>',
    ],
    ["xl/t.xml", '<table ref="A1:B4" totalsRowCount="1"/>'],
  ];
  for (
    const content of [
      table(formula(3, "n", "SUM(B2:B3)")),
      table(formula("", "n", "SUM(B$2:B3)")),
      table(formula(2, "n", "ROUND(SUBTOTAL(109,B2:B3),0)")),
      table(1.5, { repack }),
    ]
  ) {
    const { code, place } = await problemOf(content, { file });
    assert.deepEqual([code, place.line], ["totals-row", 4]);
    assert.deepEqual((await read(content, { file, totals: "drop" })).rows, [["a", 1], ["b", 2]]);
  }
  for (const text of ["SUM(C4:F4)", "6-SUM(B2:B3)", "SUM(Other!B2:B3)"]) {
    assert.equal((await read(table(formula(3, "n", text)), { file })).rows.length, 3, text);
  }
});

Deno.test("a sheet's header may have two rows, or a name twice", async () => {
  const content = sheet([[null, "zone", "Sales"], [null, null, 2025, 2026], [
    null,
    "North",
    12,
    14,
  ]]);
  assert.equal((await problemOf(content, { file })).code, "second-header");
  const namesOf = async (...args) => Object.keys((await read(...args)).types);
  assert.deepEqual(await namesOf(content, { file, header_rows: 2 }), [
    "zone",
    "Sales 2025",
    "Sales 2026",
  ]);
  assert.deepEqual(await namesOf(sheet([["n", "n"], [1, 2]]), { file }), ["n", "n_2"]);
});
