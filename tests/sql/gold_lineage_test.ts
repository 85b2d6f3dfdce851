/** Queries that others wrote, traced here and compared with what SQLite itself says of them. */

import assert from "node:assert/strict";
import { constants, DatabaseSync } from "node:sqlite";
import { analyze } from "../../lib/sql/analysis.ts";
import { shared, testWithShared } from "../support.ts";

const DATA = "defog-text-to-sql";

function catalogOf(database) {
  const columns = database.prepare("select lower(name) as name from pragma_table_info(?)");
  return ([name]) => {
    const names = columns.all(name).map((column) => column.name);
    return names.length > 0 ? { name, columns: names } : undefined;
  };
}

/** Its result's columns, with the origin of each plain one, and every column that it reads. */
function prepared(sql, database) {
  const reads = new Set();
  database.setAuthorizer((action, table, column) => {
    if (action === constants.SQLITE_READ) reads.add(`${table}.${column}`.toLowerCase());
    return constants.SQLITE_OK;
  });
  const columns = database.prepare(sql).columns();
  database.setAuthorizer(null);
  return { columns, reads };
}

testWithShared(DATA, "every gold query is traced in full, and SQLite agrees", () => {
  const questions = Deno.readTextFileSync(shared(DATA, "questions.jsonl")).trim().split("\n")
    .map((line) => JSON.parse(line));
  const counts = { queries: 0, plain: 0 };
  for (const [name, asked] of Map.groupBy(questions, ({ db }) => db)) {
    const path = shared(DATA, "databases", `${name}.sqlite`);
    using database = new DatabaseSync(path, { readOnly: true });
    for (const sql of asked.flatMap(({ gold_sql }) => gold_sql)) {
      const { columns, tables, used, unreadable } = analyze(sql, catalogOf(database));
      const engine = prepared(sql, database);
      assert.equal(unreadable, undefined, sql);
      assert.equal(columns.length, engine.columns.length, sql);
      const read = new Set([...engine.reads].map((column) => column.split(".")[0]));
      assert.deepEqual(tables.filter((table) => !read.has(table)), [], sql);
      const named = (sources) => [...sources.values()].map((one) => `${one.table}.${one.column}`);
      const stray = named(used).filter((source) => source !== "*.*" && !engine.reads.has(source));
      assert.deepEqual(stray, [], sql);
      for (const [i, { table, column }] of engine.columns.entries()) {
        const sources = [...columns[i].sources.values()];
        assert.deepEqual(named(sources).filter((source) => !engine.reads.has(source)), [], sql);
        if (column === null) continue;
        const origin = sources[named(sources).indexOf(`${table}.${column}`.toLowerCase())];
        assert.equal(origin?.role, "value", sql);
        counts.plain++;
      }
      counts.queries++;
    }
  }
  assert.equal(counts.queries, 158);
  assert.ok(counts.plain > 100);
});
