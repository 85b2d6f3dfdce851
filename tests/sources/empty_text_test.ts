import assert from "node:assert/strict";
import { Splitter } from "../../lib/sources/csv/split.ts";
import { EMPTY_TEXT } from "../../lib/sources/text_table.ts";
import { read } from "./support.ts";

Deno.test("where every field is quoted, an empty number or date is NULL", async () => {
  const filled = '"1","2026-03-04","x"\r\n'.repeat(1500);
  const table = await read(`"n","day","word"\r\n${filled}"","2026-03-05",""\r\n"2","","""y"""\r\n`);
  assert.deepEqual(table.types, { n: "integer", day: "date", word: "text" });
  assert.deepEqual(table.rows.slice(1500), [[null, "2026-03-05", ""], [2, null, '"y"']]);
  assert.equal(table.isNative, true);
});

Deno.test("a note says when a file writes its missing numbers as empty text too", async () => {
  const csv = '"n","word"\n"1",""\n"","b"\n';
  assert.match((await read(csv)).notes.join(), /^Column "word" has empty text.*empty_text/);
  assert.deepEqual((await read(csv, { empty_text: "keep" })).notes, []);
});

Deno.test("a row of nothing but quotes is an empty row", async () => {
  const csv = 'n,word\n1,a\n"",""\n2,b\n';
  const { rows, notes } = await read(csv);
  assert.deepEqual(rows, [[1, "a"], [2, "b"]]);
  assert.match(notes.join(), /rows of empty fields were left out, the first on line 3/);
  assert.deepEqual((await read(csv, { empty_rows: "keep" })).rows[1], [null, ""]);
});

Deno.test("empty_text makes empty text NULL, for an exporter that quotes its NULLs", async () => {
  const { rows } = await read('n,word\n1,""\n2,b\n', { empty_text: "null" });
  assert.deepEqual(rows, [[1, null], [2, "b"]]);
});

Deno.test("an empty JSON string is NULL only among numbers or dates", async () => {
  const lines = '{"n":1,"day":"","word":""}\n{"n":"","day":"2026-03-04","word":null}\n';
  const { rows } = await read(lines, { file: "t.jsonl" });
  assert.deepEqual(rows, [[1, null, ""], [null, "2026-03-04", null]]);
});

Deno.test("quoted empty fields are found wherever a piece of the file ends", () => {
  const text = '"","""a""",""\r\n"b"",""",,""';
  for (let cut = 0; cut <= text.length; cut++) {
    const splitter = new Splitter({ delimiter: ",", hasEmptyText: true }, { file: "t", line: 1 });
    const batches = [text.slice(0, cut), text.slice(cut)].map((piece) => splitter.push(piece));
    assert.deepEqual(
      [...batches, splitter.end()].flatMap(({ rows }) => rows),
      [[EMPTY_TEXT, '"a"', EMPTY_TEXT], ['b","', "", EMPTY_TEXT]],
    );
  }
});
