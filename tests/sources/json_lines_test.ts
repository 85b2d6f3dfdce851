import assert from "node:assert/strict";
import { problemOf, read } from "./support.ts";

const file = "t.jsonl";

Deno.test("JSON Lines keep big integers, strings of digits, gaps and nested values", async () => {
  const { types, rows } = await read(
    '\uFEFF{"id": 9007199254740993, "zip": "501", "day": "2026-03-04", "tags": [1.50, {"a": "x, y"}]}\r\n' +
      '\n{"ok": true, "zip": "502", "id": null, "day": "", "2026": 1.5}',
    { file },
  );
  assert.deepEqual(types, {
    id: "integer",
    zip: "text",
    day: "date",
    tags: "text",
    ok: "boolean",
    2026: "decimal",
  });
  assert.deepEqual(rows, [
    ["9007199254740993", "501", "2026-03-04", '[1.50,{"a":"x, y"}]', null, null],
    [null, "502", null, null, true, 1.5],
  ]);
});

Deno.test("a key that first appears late is a column, and may be declared", async () => {
  const content = `${`{"a":"${"x".repeat(60)}"}\n`.repeat(1500)}{"b":7}`;
  assert.deepEqual((await read(content, { file })).rows.at(-1), [null, 7]);
  assert.deepEqual((await read(content, { file, types: { b: "text" } })).rows.at(-1), [null, "7"]);
});

for (
  const [line, code] of [
    ['{"a":secret', "invalid-json"],
    ['{"a":NaN}', "invalid-json"],
    ['{"a":1,}', "invalid-json"],
    ['{"a":1}{"a":2}', "invalid-json"],
    ["[1]", "invalid-json"],
    ['{"a":"\\ud800"}', "invalid-json"],
    ['{"a":1,"a":2}', "repeated-column"],
    ['{"a":"secret"}', "stray-value"],
  ]
) {
  Deno.test(`the line ${line} is an error that names it and quotes nothing hidden`, async () => {
    const problem = await problemOf(`{"a":1}\n\n{"a":2}\n${line}\n`, { file, hidden: ["a"] });
    assert.deepEqual([problem.code, problem.place], [code, { file, line: 4 }]);
    assert.doesNotMatch(JSON.stringify(problem), /secret/);
  });
}

Deno.test("an empty file and a setting meant for CSV are errors", async () => {
  assert.equal((await problemOf("\n", { file })).code, "empty-source");
  assert.equal((await problemOf('{"a":1}', { file, skip: 1 })).code, "foreign-setting");
});

Deno.test("lines may end in CR, and numbers in quotes get a note", async () => {
  const { rows, notes } = await read('{"a":1,"b":"5"}\r{"a":2,"b":"6"}\r', { file });
  assert.deepEqual(rows, [[1, "5"], [2, "6"]]);
  assert.match(notes.join(), /^Column "b" is text, as its values are in quotes.*sources\.t\.types/);
});

Deno.test("the hint for a line that is no object names the cause", async () => {
  const causes = {
    '[{"a":1}]': /JSON array.*\.json/,
    "```json": /code fence/,
    "// exported": /comment/,
    '{"a": -Infinity}': /null for NaN/,
    '{"a": "NaN", }': /comma/,
    "{": /span several/,
  };
  for (const [line, cause] of Object.entries(causes)) {
    assert.match((await problemOf(line, { file })).hint, cause);
  }
});

Deno.test("a JSON array gives the table that its objects give as lines", async () => {
  const objects = [
    '{"id": 9007199254740993, "s": "a],\\"{"}',
    '{"id": 2, "tags": [[1.50], {"a": 1}]}',
  ];
  for (const gap of [",", " ,\r\n  "]) {
    const { rows } = await read(` [${objects.join(gap)}]\n`, { file: "t.json" });
    assert.deepEqual(rows, [["9007199254740993", 'a],"{', null], [2, null, '[[1.50],{"a":1}]']]);
  }
});

Deno.test("a JSON file that is no whole array of objects is an error that names the line", async () => {
  for (
    const [content, line] of [
      ['{"rows": [{"a": 1}]}', 1],
      ['[\n{"a": 1},\n7\n]', 3],
      ['[\n{"a": 1},\n]', 3],
      ['[\n{"a": 1}\n{"a": 2}]', 2],
      ['[\n{"a": 1},\n{"a": 2}', 3],
      ['[{"a": 1}]\n[{"a": 2}]', 1],
      ['[{"a": 1}}', 1],
    ]
  ) {
    const { code, place } = await problemOf(content, { file: "t.json" });
    assert.deepEqual([code, place.line], ["invalid-json", line], content);
  }
  assert.equal((await problemOf("[ ]", { file: "t.json" })).code, "empty-source");
});
