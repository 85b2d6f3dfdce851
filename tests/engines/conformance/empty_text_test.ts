import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { run } from "../../../lib/workspace/run.ts";
import { connection } from "../../sources/duckdb.ts";
import { workbook } from "../../sources/workbook.ts";
import { project } from "../../support.ts";
import { forEachEngine } from "../engines.ts";

const ROWS = "select 1 as id, '' as word union all select 2, '' union all select 3, null " +
  "union all select 4, 'x'";
const TABLES = ["commas", "lines", "sheet", "columnar", "lite", "duck"];

forEachEngine("empty text is not NULL, from any kind of source", async ({ config }) => {
  using folder = project({
    "tieout.config.ts": config,
    "data/commas.csv": 'id,word\n1,""\n2,""\n3,\n4,x\n',
    "data/lines.jsonl": ["", "", null, "x"].map((word, i) => JSON.stringify({ id: i + 1, word }))
      .join("\n"),
    "data/sheet.xlsx": workbook({ S: [["id", "word"], [1, ""], [2, ""], [3, null], [4, "x"]] }),
    "checks/words.ts": TABLES.map((model) => ({
      model,
      columns: { word: [{ not_empty_string: { rules: "dbt" } }, "not_null"] },
    })),
  });
  await connection.run(`copy (${ROWS}) to '${folder.path("data/columnar.parquet")}';
    attach '${folder.path("data/a.duckdb")}' as a; create table a.duck as ${ROWS}; detach a`);
  const lite = new DatabaseSync(folder.path("data/b.sqlite"));
  lite.exec(`create table lite as ${ROWS}`);
  lite.close();

  const { checks } = await run({ project: folder.dir });
  const failures = (test) => checks.filter(({ id }) => id.includes(test)).map((c) => c.failures);
  assert.deepEqual(failures("not_empty_string"), TABLES.map(() => 2));
  assert.deepEqual(failures("not_null"), TABLES.map(() => 1));
});
