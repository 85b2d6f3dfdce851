/** `read` fails if DuckDB and the shared reader differ. These tests look for a file where they do. */

import assert from "node:assert/strict";
import { globSync } from "node:fs";
import * as fc from "fast-check";
import { Failure } from "../../lib/core/diagnostic.ts";
import { project, shared, testWithShared } from "../support.ts";
import { loadInDuckdb } from "./duckdb.ts";
import { read, readPath, sourceAt } from "./support.ts";

const RUNS = Number(Deno.env.get("SAMENESS_RUNS") ?? 60);
/** Enough, at their width, that what follows is past the rows that types are guessed from. */
const EARLY_ROWS = 1050;
const FILLER = "k".repeat(64);
const EARLY = ["7", "2.5", "1e3", "true", "2026-03-04", "2026-03-04 10:30:00", "Mill", "007", ""];
// deno-fmt-ignore
const LATE = [
  ...EARLY, "0", "-0", "-0.0", "1.50", "+5", "0x1F", "1_000", " 7", "7 ", ".5", "5.", "1,234", "$5", "1e999", "inf",
  "9007199254740993", "9223372036854775808", "0.30000000000000004", "90071992547409.93", "NA", "nan", "null", "-",
  "TRUE", "t", "1", "2024-02-29", "2026-02-29", "2026-3-4", "4 Mar 2026", "epoch", "2026-03-04T10:30:00.5Z",
  "2026-03-04t10:30:00z", "2026-03-04 24:00:00", "2026-03-04 10:30:00+01:00", "2026-03-04 10:30:00.123456789",
  "Total", "é\u00A0", " ", "a\nb", "a\r\nb", 'a"b', "a\\b", "#",
];
// deno-fmt-ignore
const CSV_FAULTS = ["", " ", ",", "k", "k,7,", "k,7,7", ' "k",7', '"k" ,7', '"k"k,7', 'k"k,7', '"k,7', "k,7\r", "k\rk,7", "k\0,7", "Total,7", '"",""'];
// deno-fmt-ignore
const JSON_FAULTS = ["", " ", "{}", "null", '{"v":7,"k":"k"}', '{"K":"k"}', '{"w":1}', '{"v":7,"v":8}', '{"v":7,}', '{"k":7}', '{"k":"\\u00e9"}', '{"k":"\t"}', '{"v":NULL}', '{"v":[1, {"a": "\\n"}]}', '{"v":[1.0]}', '{"v":["\\/"]}'];

const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;
const csvRow = (cell, inQuotes) =>
  `${FILLER},${inQuotes || /[",\n]/.test(cell) ? quoted(cell) : cell}`;
const jsonRow = (cell, inQuotes) =>
  `{"k":"${FILLER}","v":${
    inQuotes || !/^(-?[\d.e]+|true|null)$/.test(cell) ? JSON.stringify(cell) : cell
  }}`;

const FORMATS = [
  { file: "t.csv", head: ["k,v"], row: csvRow, faults: CSV_FAULTS },
  { file: "t.jsonl", head: [], row: jsonRow, faults: JSON_FAULTS },
];

function unlessBad(error) {
  if (!(error instanceof Failure)) throw error;
}

for (const { file, head, row, faults } of FORMATS) {
  const contentOf = (early, late, end = "\n") =>
    [...head, ...Array(EARLY_ROWS).fill(row(early)), ...late].join(end);

  Deno.test(`${file}: whatever follows the first rows, both readers agree @slow`, async () => {
    const line = fc.oneof(
      {
        weight: 3,
        arbitrary: fc.tuple(fc.constantFrom(...LATE), fc.boolean()).map((a) => row(...a)),
      },
      fc.constantFrom(...faults),
    );
    const types = ["integer", "decimal", "float", "text", "boolean", "date", "timestamp"];
    const property = fc.asyncProperty(
      fc.constantFrom(...EARLY),
      fc.array(line, { minLength: 1, maxLength: 2 }),
      fc.constantFrom("\n", "\r\n"),
      fc.oneof(
        fc.constant({}),
        fc.constantFrom({ trim: true }, ...types.map((v) => ({ types: { v } }))),
      ),
      (early, late, end, settings) =>
        read(contentOf(early, late, end), { file, ...settings }).then(() => true, unlessBad),
    );
    await fc.assert(property, { seed: 1, numRuns: RUNS, endOnFailure: true });
  });

  Deno.test(`${file}: both readers agree on each late fault of layout`, async () => {
    for (const fault of faults) await read(contentOf("7", [fault, ""]), { file }).catch(unlessBad);
  });

  Deno.test(`${file}: DuckDB itself reads a regular file, late notes and all`, async () => {
    for (
      const [early, late, value, notes] of [
        ["7", "9223372036854775807", "9223372036854775807", 0],
        ["2.5", "nan", null, 1],
        ["true", "TRUE", true, 0],
        ["2026-03-04", "2024-02-29", "2024-02-29", 0],
        ["2.5", "0.30000000000000004", 0.30000000000000004, 0],
        ["2026-03-04 10:30:00Z", "2026-03-04T10:30:00.5Z", "2026-03-04 10:30:00.500", 0],
        ["Mill", 'a "b",\nc ', 'a "b",\nc ', 1],
        ["Mill", "NA", "NA", 0],
      ]
    ) {
      const table = await read(contentOf(early, [row(late)]), { file: `[a]'${file}` });
      assert.deepEqual([table.rows.at(-1)[1], table.notes.length], [value, notes]);
      assert.ok(table.isNative, late);
    }
  });

  Deno.test(`${file}: a column that starts as words and goes on as numbers is an error`, async () => {
    const content = contentOf("Mill", Array(2 * EARLY_ROWS).fill(row("7")));
    await assert.rejects(read(content, { file }), /"Mill", which is not a number/);
  });
}

Deno.test("wide files and awkward names are read the same @slow", async () => {
  const awkward = ["a.b", "/c", "$d", "it's", 'q"', "*"];
  const names = [...awkward, ...Array.from({ length: 294 }, (_, n) => `c${n}`)];
  const csv = `\uFEFF${names.map(quoted)}\n${`${names.map(() => "x")}\n`.repeat(1010)}`;
  assert.ok((await read(csv)).isNative);
  const line = JSON.stringify(Object.fromEntries(names.map((name) => [name, "x"])));
  assert.ok((await read(`${line}\n`.repeat(1010), { file: "t.jsonl" })).isNative);
});

testWithShared("adventureworks", "both readers agree on every public file @slow", async () => {
  const tables = [];
  for (const path of globSync(shared("*", "**", "*.{csv,jsonl}"))) {
    tables.push(await readPath(path).catch(unlessBad));
  }
  assert.ok(tables.filter((table) => table?.isNative).length > tables.length / 2);
});

Deno.test("nanoseconds beside a year that DuckDB cannot hold with them are an error", async () => {
  const far = "9999-01-01 00:00:00\n";
  const fine = "2026-01-01 00:00:00.123456789\n";
  for (const rows of [far + fine, far.repeat(4000) + fine]) {
    using folder = project({ "t.csv": `at\n${rows}` });
    const { outcome } = await loadInDuckdb(sourceAt(folder.path("t.csv")));
    assert.equal(outcome.code, "value-does-not-fit");
  }
});
