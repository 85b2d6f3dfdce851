/** Queries that others wrote, with the results that they published. The gateway must run the harmless ones. */

import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { project, shared, testWithShared } from "../../support.ts";
import { withGateway } from "../engines.ts";

const DATA = "defog-text-to-sql";

/**
 * Each ends a range of timestamps at a date, and so loses all of that day, even its midnight. With the
 * rewrite that is offered, it must give the published rows.
 */
const MISLEADING = {
  "questions_gen-192": ["'2023-03-31'", "'2023-03-31 00:00:00'"],
  "questions_gen-202": ["date(u.created_at, '+1 year')", "datetime(date(u.created_at, '+1 year'))"],
};

function projectOf(name) {
  const path = shared(DATA, "databases", `${name}.sqlite`);
  using database = new DatabaseSync(path, { readOnly: true });
  const tables = database.prepare("select name from sqlite_master where type = 'table'").all();
  const sources = Object.fromEntries(tables.map(({ name }) => [name, { path, table: name }]));
  return project({ "tieout.config.ts": { engine: "sqlite", sources } });
}

/** In any order, as ties leave it open. The published rows have 0 and 1 for booleans. */
function comparable(rows) {
  const cell = (value) =>
    ["number", "boolean"].includes(typeof value) ? Number(Number(value).toPrecision(12)) : value;
  return rows.map((row) => JSON.stringify(row.map(cell))).sort();
}

testWithShared(
  DATA,
  "sqlite: a gold query gives its published rows, or misleads @slow",
  async () => {
    const questions = Deno.readTextFileSync(shared(DATA, "questions.jsonl")).trim().split("\n")
      .map((line) => JSON.parse(line));
    const [found, published, refused] = [{}, {}, []];
    for (const [name, asked] of Map.groupBy(questions, ({ db }) => db)) {
      using folder = projectOf(name);
      await withGateway(folder, async (gateway) => {
        for (const { id, gold_sql, gold_sql_pinned = gold_sql, results } of asked) {
          for (const [i, sql] of gold_sql_pinned.entries()) {
            let answer = await gateway.read(sql);
            if (answer.status !== "ok" && id in MISLEADING) {
              assert.match(answer.reason, /^Cannot compare the timestamp column \w+ with the date/);
              assert.ok(answer.hint.includes(MISLEADING[id][1]), answer.hint);
              refused.push(id);
              answer = await gateway.read(sql.replace(...MISLEADING[id]));
            }
            const { reason, rows } = answer;
            found[`${id} ${i}`] = reason || comparable(rows);
            published[`${id} ${i}`] = comparable(results[i].rows);
          }
        }
      });
    }
    assert.equal(Object.keys(found).length, 158);
    assert.deepEqual(found, published);
    assert.equal(refused.length, 4);
  },
);
