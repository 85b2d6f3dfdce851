import assert from "node:assert/strict";
import { column, problemOf, read } from "./support.ts";

const as = (type) => ({ types: { V: type } });

// deno-fmt-ignore
const READINGS = [
  ["leading zeros stay text", ["00501", "501"], "text", ["00501", "501"]],
  ["a leading plus stays text", ["+4420", "12"], "text", ["+4420", "12"]],
  ["integers past 2^53 are exact", ["9007199254740991", "9007199254740992", "9007199254740993"], "integer", [9007199254740991, "9007199254740992", "9007199254740993"]],
  ["the ends of int64 are integers", ["9223372036854775807", "-9223372036854775808"], "integer", ["9223372036854775807", "-9223372036854775808"]],
  ["an integer past int64 is text", ["9223372036854775808", "1"], "text", ["9223372036854775808", "1"]],
  ["plain decimals are decimal", ["1", "-2.50", ".5", "", "-0"], "decimal", [1, -2.5, 0.5, null, 0]],
  ["a printed float is a decimal", ["0.14000000000000001"], "decimal", ["0.14000000000000001"]],
  ["digits past a float's are kept", ["1.5", "9007199254740993"], "decimal", [1.5, "9007199254740993"]],
  ["an exponent makes a float", ["1.5", "2.9999999999999999E-2"], "float", [1.5, 0.03]],
  ["a declared float rounds", ["0.123456789012345678"], "float", [0.12345678901234568], as("float")],
  ["a declared integer may lose zeros", ["007", "+5", "3.0"], "integer", [7, 5, 3], as("integer")],
  ["declared text stays as written", ["1.50", "NA"], "text", ["1.50", "NA"], as("text")],
  ["formatted numbers are numbers", ["1,234", "$5.00", " 7 ", "($1,000.50)", "8-", "−2", "1 000", "12,34,567"], "decimal", [1234, 5, 7, -1000.5, -8, -2, 1000, 1234567]],
  ["a declared decimal comma makes points thousands", ["1.234", "2,5"], "decimal", [1234, 2.5], { decimal: "," }],
  ["true and false in any case are boolean", ["TRUE", "false", ""], "boolean", [true, false, null]],
  ["t and f stay text", ["t", "f"], "text", ["t", "f"]],
  ["true beside another word is text", ["true", "false", "maybe"], "text", ["true", "false", "maybe"]],
  ["a declared boolean takes short forms", ["t", "F", "Yes", "no", "1", "0"], "boolean", [true, false, true, false, true, false], as("boolean")],
  ["NA and null are words among words", ["NA", "null", "FR"], "text", ["NA", "null", "FR"]],
  ["an empty column is text", ["", ""], "text", ["", ""]],
  ["text keeps its padding", [" a", "b "], "text", [" a", "b "]],
  ["trim removes padding", [" a", " "], "text", ["a", null], { trim: true }],
  ["dates are read in many spellings", ["2024-02-29", "2026/3/4", "4 Mar 2026", "March 4, 2026", "04-Mar-26"], "date", ["2024-02-29", ...Array(4).fill("2026-03-04")]],
  ["one day past 12 settles day first", ["03/04/2026", "25/04/2026"], "date", ["2026-04-03", "2026-04-25"]],
  ["one day past 12 settles month first", ["03/04/2026", "4/25/2026"], "date", ["2026-03-04", "2026-04-25"]],
  ["date_order settles the order", ["03/04/2026"], "date", ["2026-03-04"], { date_order: "mdy" }],
  ["eight digits are a date once declared", ["20260304"], "date", ["2026-03-04"], as("date")],
  ["timestamps take one form", ["2026-03-04T10:30Z", "2026-03-04 10:30:00.000", "2026-03-04 10:30:00.5", "2026-03-04 10:30:00.123456", "2026-03-04 12:05 AM", "2026-03-04"], "timestamp", ["2026-03-04 10:30:00", "2026-03-04 10:30:00", "2026-03-04 10:30:00.500", "2026-03-04 10:30:00.123456", "2026-03-04 00:05:00", "2026-03-04 00:00:00"]],
  ["offsets become UTC", ["2026-01-01T01:00:00+05:30", "2026-12-31 20:00:00-0800"], "timestamp", ["2025-12-31 19:30:00", "2027-01-01 04:00:00"]],
];

for (const [name, cells, type, values, settings] of READINGS) {
  Deno.test(name, async () => {
    const { types, rows } = await read(column(cells), settings);
    assert.deepEqual([types.v, rows.map((row) => row[1])], [type, values]);
  });
}

// deno-fmt-ignore
const REFUSALS = [
  ["a word among numbers", column(["12", "twelve", "3"]), "stray-value", 3, "types"],
  ["true among ones and zeros", column(["1", "0", "true"]), "stray-value", 4, "types"],
  ["a day that no calendar has", column(["2026-02-28", "2026-02-29", "2026-03-01"]), "stray-value", 3, "types"],
  ["a place too many for a declared decimal", column(["1.5", "0.125"]), "value-does-not-fit", 3, "round", as("decimal(4,2)")],
  ["a number past a declared smallint", column(["1", "32768"]), "value-does-not-fit", 3, "types", as("smallint")],
  ["a float out of range", column(["1e+3", "1e999"]), "too-many-digits", 3, "types"],
  ["a fraction in a declared integer", column(["1", "1.5"]), "value-does-not-fit", 3, "types", as("integer")],
  ["a time in a declared date", column(["2026-03-04 10:00"]), "value-does-not-fit", 2, "types", as("date")],
  ["a second currency", column(["$5", "€5"]), "mixed-currencies", 3, "types"],
  ["a date that reads both ways", column(["01/01/2026", "03/04/2026"]), "ambiguous-value", 3, "date_order"],
  ["both orders of day and month", column(["25/04/2026", "04/25/2026"]), "mixed-spellings", 3, "date_order"],
  ["1.234 between semicolons", column(["7", "1.234"], ";"), "ambiguous-value", 3, "decimal"],
  ["1.234 beside 1,5 between commas", column(["1.234", "1,5"]), "ambiguous-value", 2, "decimal"],
];

for (const [name, content, code, line, setting, settings] of REFUSALS) {
  Deno.test(`${name} is an error that names the line and the setting`, async () => {
    const problem = await problemOf(content, settings);
    assert.deepEqual([problem.code, problem.place], [code, { file: "t.csv", line }]);
    assert.match(problem.hint, new RegExp(`sources\\.t\\.${setting}`));
  });
}

Deno.test("a column that shows no convention follows the others", async () => {
  const { rows } = await read("a;b;c;d\n1,5;1.234;25.04.2026;03.04.2026");
  assert.deepEqual(rows, [[1.5, 1234, "2026-04-25", "2026-04-03"]]);
});

Deno.test("a missing-value mark among numbers is NULL, with a note", async () => {
  assert.deepEqual(await read("minutes\n12\nNA\n3"), {
    types: { minutes: "integer" },
    rows: [[12], [null], [3]],
    notes: [
      'Column "minutes" has 1 value marked as missing, read as NULL (first on line 3: "NA").',
    ],
    passes: 1,
  });
});

Deno.test("an offset gets a note, and a long decimal none", async () => {
  const { notes } = await read("at,n\n2026-01-01T01:00+01:00,90071992547409.93");
  assert.deepEqual(notes, [
    'Column "at" has 1 value converted to UTC (first on line 2: "2026-01-01T01:00+01:00" is 2026-01-01 00:00:00).',
  ]);
});

Deno.test("a declared type for an unknown column suggests the nearest", async () => {
  const { code, hint } = await problemOf("zone\na", { types: { zoen: "text" } });
  assert.deepEqual([code, hint], ["unknown-column", 'Did you mean "zone"?']);
});

Deno.test("no message or note quotes a hidden value", async () => {
  const hidden = ["v"];
  const said = [
    await problemOf(column(["1", "2", "secret"]), { hidden }),
    await problemOf("k,v\na,secret,c", { hidden }),
    await problemOf('k,v\na,"secret', { hidden }),
    await problemOf("secret,secret\na,b", { hidden }),
    await problemOf("a,secret\na,b", { hidden, types: { secrets: "text" } }),
    ...(await read(column([" secret"]), { hidden })).notes,
    ...(await read(column(["$7,777"]), { hidden })).notes,
  ];
  assert.equal(said.length, 7);
  assert.doesNotMatch(JSON.stringify(said), /secret\b|777/);
});
