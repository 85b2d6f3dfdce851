import assert from "node:assert/strict";
import { project } from "../support.ts";
import { connection } from "./duckdb.ts";
import { problemOf, readPath } from "./support.ts";

async function readWritten(select, { settings, options = "" } = {}) {
  using folder = project({});
  const path = folder.path("t.parquet");
  await connection.run(`copy (${select}) to '${path}' (format parquet ${options})`);
  return await readPath(path, settings);
}

// deno-fmt-ignore
const VALUES = [
  ["9007199254740993", "integer", "9007199254740993", true],
  ["200::utinyint", "integer", 200, true],
  ["12::decimal(38,0)", "decimal", 12, true],
  ["-0.05::decimal(4,2)", "decimal", -0.05, true],
  ["-1234.56::decimal(38,9)", "decimal", -1234.56, true],
  ["0.1::double + 0.2", "float", 0.30000000000000004, true],
  ["'-0'::double", "float", 0, true],
  ["0.5::float", "float", 0.5, true],
  ["'nan'::double", "float", null, false],
  ["' 007'", "text", " 007", true],
  ["''", "text", "", true],
  ["'00000000-0000-0000-0000-0000000000ff'::uuid", "text", "00000000-0000-0000-0000-0000000000ff", true],
  ["true", "boolean", true, true],
  ["date '1969-12-31'", "date", "1969-12-31", true],
  ["timestamp '1969-12-31 23:59:59.123456'", "timestamp", "1969-12-31 23:59:59.123456", true],
  ["timestamp_ms '2026-03-04 10:30:00.5'", "timestamp", "2026-03-04 10:30:00.500", true],
  ["timestamptz '2026-03-04 10:30:00+01'", "timestamp", "2026-03-04 09:30:00", true],
  ["timestamp_ns '2026-03-04 10:30:00'", "timestamp", "2026-03-04 10:30:00", true],
  ["timestamp_ns '2026-03-04 10:30:00.123456789'", "timestamp", "2026-03-04 10:30:00.123456789", false],
  ["time '10:30:00'", "text", "10:30:00", true],
  ["'\\xFF'::blob", "text", "ff", true],
  ["{a: [9007199254740993, null], b: 'x'}", "text", '{"a":[9007199254740993,null],"b":"x"}', true],
  ["0.123456789012345678", "decimal", "0.123456789012345678", true],
  ["{a: 12345678901234567.89, b: [-0.05]}", "text", '{"a":12345678901234567.89,"b":[-0.05]}', true],
  ["map {'k': [{d: date '2026-03-04', x: 1.25}]}", "text", '{"k":[{"d":"2026-03-04","x":1.25}]}', true],
];

for (const [sql, type, value, isNative] of VALUES) {
  Deno.test(`Parquet's ${sql} is the ${type} ${value}`, async () => {
    const table = await readWritten(`select unnest([${sql}, null]) as v`);
    assert.deepEqual([table.types.v, table.rows], [type, [[value], [null]]]);
    assert.equal(table.isNative, isNative);
  });
}

for (
  const sql of [
    "'inf'::double",
    "'infinity'::date",
    "18446744073709551615::ubigint",
  ]
) {
  Deno.test(`Parquet's ${sql} is an error that names the row, until it is declared text`, async () => {
    const select = `select unnest([null, ${sql}]) as v`;
    await assert.rejects(readWritten(select), /t\.parquet:2: Column "v" holds/);
    assert.equal(
      (await readWritten(select, { settings: { types: { v: "text" } } })).rows.length,
      2,
    );
  });
}

Deno.test("every row group is read, however it is compressed @slow", async () => {
  for (const codec of ["snappy", "zstd", "gzip", "brotli", "lz4_raw"]) {
    const options = `, compression ${codec}, row_group_size 2048`;
    const { rows } = await readWritten("from range(5000)", { options });
    assert.deepEqual(rows, Array.from({ length: 5000 }, (_, n) => [n]));
  }
  assert.deepEqual((await readWritten("from range(0)")).types, { range: "integer" });
});

Deno.test("a file that is not Parquet is an error", async () => {
  for (const content of ["", "a,b\n1,2\n3,4\n"]) {
    assert.equal((await problemOf(content, { file: "t.parquet" })).code, "unreadable-source");
  }
});
