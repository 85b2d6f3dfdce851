import assert from "node:assert/strict";
import * as fc from "fast-check";
import { problemOf, read } from "./support.ts";

const TABLE = "id,zone,n\n1,North,2\n2,South,3\n";

Deno.test("a last row of totals is an error, until it is dropped", async () => {
  for (const foot of ["Total,,5", "\nGrand Total:,,5\n,,\n", ",TOTAL,5", "Sum (2 rows),,5"]) {
    const { code, hint } = await problemOf(TABLE + foot);
    assert.equal(code, "totals-row");
    assert.match(hint, /sources\.t\.totals/);
    const { rows } = await read(TABLE + foot, { totals: "drop" });
    assert.deepEqual(rows, [[1, "North", 2], [2, "South", 3]]);
  }
});

Deno.test("a row that only resembles totals is data", async () => {
  const lastOf = async (rows, settings) => (await read(`firm,n\n${rows}`, settings)).rows.at(-1);
  assert.deepEqual(await lastOf("Shell,1\nTotal,2", { totals: "keep" }), ["Total", 2]);
  assert.deepEqual(await lastOf("Shell,1\nTotal Wine,2", { totals: "drop" }), ["Total Wine", 2]);
  assert.deepEqual(await lastOf("Total,2\nShell,1"), ["Shell", 1]);
});

Deno.test("a row named Total is not lost at the end of a batch", async () => {
  const { rows } = await read(`firm,n\n${"Total,1\n".repeat(30_000)}Shell,1\n`);
  assert.equal(rows.length, 30_001);
});

/** Rows are split by spaces. Those marked `*` are totals, and those marked `~` remarks under them. */
const WITH_TOTALS = {
  "above a footnote": "zone,n North,100 South,200 *Total,300  ~Source:finance,",
  "above a footnote of one field": "zone,n North,100 South,200 *Total,300  ~Source:finance",
  "with no label": "zone,n North,100 South,200 *,300",
  "with no label, under any names": "month,Madrid,Turkey Jan,100,7 Feb,200,9 *,300,16",
  "of one figure among zeros": "zone,n North,100 South,0 *,100",
  "of three round figures": "zone,n North,100 South,200 East,50 *Firm,350",
  "in a compound word": "zone,n Nord,100 Süd,200 *Gesamtbetrag,300",
  "with no id": "id,n 1,10 2,20 *,30",
  "on top": "zone,n *Total,300 North,100 South,200",
  "on top, with no label": "zone,n *,300 North,100 South,200",
  "sorted among its parts": "state,n Ohio,117 Texas,291 *USA,585 Utah,33 Vermont,144",
  "in German": "zone;n Nord;1.000,50 Süd;200 *Insgesamt;1.200,50",
  "in Russian": "zone,n North,100 South,200 *ИТОГО:,300",
  "in Chinese": "zone,n North,100 South,200 *合计,300",
  "under any name": "zone,n North,120 South,250 *Guztira,370",
  "under a name, beside a rate": "zone,n,rate North,1234,5.2% South,2345,6.1% *Firm,3579,5.8%",
  "that is rounded": "zone,n A1,10.4 B,20.4 C2,31.4 Dee,7.4 *Firm,70",
  "of rounded parts": "zone,n North,4112 South,2291 East,907 *Firm,7311",
  "in money": 'zone,n North,"$1,200.00" South,($200.00) *,"$1,000.00"',
  "in a column of numbers": "year,n 2025,5 2026,7 *Total,12",
  "that is stale": "zone,n North,100 South,200 *Total,280",
  "of each group":
    "zone,dock,n N,a,10 N,b,20 *N,Subtotal,30 S,c,5 *S,Subtotal,5 E,d,4 E,e,9 *E,Subtotal,13",
  "of each group, unlabelled": "zone,dock,n N,a,10 N,b,20 *N,,30 S,c,5 S,d,5 *S,,10 *,,40",
  "of each group, under any name":
    "dock,n Mill,10 Quay,20 *Batura,30 Lock,5 Weir,5 *Batura,10 *Total,40",
  "above each group":
    "name,n *World,1110 *Europe,731 France,412 Spain,319 *Asia,379 Laos,78 Nepal,301",
  "of each month":
    "month,zone,n 2026-01,N,3 2026-01,S,4 *2026-01,All,7 2026-02,N,8 2026-02,S,1 *2026-02,All,9",
};

for (const [name, written] of Object.entries(WITH_TOTALS)) {
  Deno.test(`a total ${name} is refused, until it is dropped`, async () => {
    const lines = written.split(" ");
    const content = lines.map((line) => line.replace(/^[*~]/, "")).join("\n");
    const { code, place } = await problemOf(content);
    assert.deepEqual([code, place.line], [
      "totals-row",
      lines.findIndex((line) => line[0] === "*") + 1,
    ]);
    const clean = await read(lines.filter((line) => !/^[*~]/.test(line)).join("\n"), {
      totals: "keep",
    });
    assert.deepEqual((await read(content, { totals: "drop" })).rows, clean.rows);
  });
}

const ORDINARY = [
  "n 1 2 3",
  "n 10 20 30",
  "zone,n North,10 South,20 East,30",
  "zone,n North,30 South,20 East,10",
  "zone,n North,5 South,5 East,10",
  "zone,n North,5 South,5 East,5 West,15",
  "zone,n North,0 South,0 ,0",
  "zone,n North,0 South,731 East,731",
  "id,n 1,1234.56 2,2345.67 3,3580.23",
  "id,note,n 1,a,10 2,b,20 3,,30",
  "day,n 2026-01-01,1234 2026-01-02,2345 2026-01-03,3579",
  "month,n Jan,1234 Feb,2345 Mar,3579",
  "sku,n A-1,1234 A-2,2345 A-7,3579",
  "zone,n North,1234 South,2345 North,3579",
  "zone,n,docks North,1234,7 South,2345,9 East,3579,4",
  "zone,n,tax North,10,1 South,20,2 East,30,3",
  "zone,n Mill,1 Quay,2 Lock,3 Mill,1 Quay,2 Lock,3 Mill,1 Quay,2 Lock,3",
  "measure,n total,5",
];

Deno.test("a value that happens to be the sum of others is data", async () => {
  for (const written of ORDINARY) {
    const lines = written.split(" ");
    const { rows, notes, isNative } = await read(lines.join("\n")).catch(() =>
      assert.fail(written)
    );
    // Only the shared reader writes the note on a row that may be a total.
    assert.deepEqual([rows.length, isNative], [lines.length - 1, notes.length === 0], written);
  }
});

Deno.test("the setting settles a table that its figures do not", async () => {
  const count = async (content, totals) => (await read(content, { totals })).rows.length;
  assert.equal(await count("zone,n\nNorth,100\nSouth,200\nGuztira,300", "drop"), 2);
  assert.equal(await count("zone,n\nNorth,120\nSouth,250\nEast,370", "keep"), 3);
  assert.equal(await count("zone,n\nNorth,120\nSouth,250\nEast,371.5", "drop"), 3);
  const { rows, notes } = await read("firm,rate\nTotal,4\nShell,5\nTotal Wine,2", {
    totals: "drop",
  });
  assert.deepEqual(rows, [["Shell", 5], ["Total Wine", 2]]);
  assert.match(notes.join(" "), /on line 2 are left out.* kept: line 4/);
});

Deno.test("totals are found in JSON, where a line may hold many rows", async () => {
  const content = JSON.stringify([{ k: "N", n: 100 }, { k: "S", n: 200 }, { k: null, n: 300 }]);
  assert.equal((await problemOf(content, { file: "t.json" })).code, "totals-row");
  assert.deepEqual((await read(content, { file: "t.json", totals: "drop" })).rows, [["N", 100], [
    "S",
    200,
  ]]);
});

Deno.test("in a long file, totals are found past the rows that are kept one by one @slow", async () => {
  const cents = await fc.sample(fc.noBias(fc.integer({ min: -2000, max: 90_000 })), {
    seed: 1,
    numRuns: 13_000,
  });
  const rowsOf = (some) => some.map((n) => `${n % 2 ? "Mill" : "Quay"},${n / 100}`);
  const totalOf = (some) => `Guztira,${some.reduce((a, b) => a + b) / 100}`;
  const [a, b] = [cents.slice(0, 6000), cents.slice(6000)];
  const file = (...rows) => ["dock,amount", ...rows.flat()].join("\n");
  assert.ok((await read(file(rowsOf(a), "Lock,9000000", rowsOf(b)))).isNative);
  for (
    const [content, line] of [
      [file(rowsOf(cents), totalOf(cents)), 13_002],
      [file(totalOf(cents), rowsOf(cents)), 2],
      [file(rowsOf(a), totalOf(cents), rowsOf(b)), 6002],
      [file(rowsOf(a), totalOf(a), rowsOf(b), totalOf(b)), 6002],
      [file(totalOf(a), rowsOf(a), totalOf(b), rowsOf(b)), 2],
    ]
  ) {
    const { code, place } = await problemOf(content);
    assert.deepEqual([code, place.line], ["totals-row", line]);
    assert.equal((await read(content, { totals: "drop" })).rows.length, 13_000);
  }
});

Deno.test("a sum that is too round to tell from data is pointed out, until totals is set", async () => {
  const notesOn = async (rows, settings) => (await read(`zone,n\n${rows}`, settings)).notes.join();
  assert.match(await notesOn("North,100\nSouth,200\nUK,300"), /^Line 4 is the sum.*t\.totals/);
  assert.match(await notesOn("Kaikki,300\nNorth,100\nSouth,200"), /^Line 2 is the sum/);
  assert.equal(await notesOn("North,100\nSouth,200\nUK,300", { totals: "keep" }), "");
  assert.equal(await notesOn("North,100\nSouth,200\nEast,400"), "");
  assert.equal(await notesOn("2026-01,100\n2026-02,200\n2026-03,300"), "");
});
