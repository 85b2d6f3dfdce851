import assert from "node:assert/strict";
import { buildSnapshot } from "../../lib/build/build.ts";
import { loadProject } from "../../lib/project/project.ts";
import { forEachEngine } from "../engines/engines.ts";
import { project, showProblem } from "../support.ts";
import { workbook } from "./workbook.ts";

function trips(files, { config, ...settings } = {}) {
  const sources = { trips: { path: "data/trips/*", ...settings } };
  const data = Object.entries(files).map(([name, content]) => [`data/trips/${name}`, content]);
  return project({ "tieout.config.ts": { ...config, sources }, ...Object.fromEntries(data) });
}

/** The rows of `trips` and what was built, or else the problems. */
async function load({ dir }, options) {
  const problems = [];
  const loaded = await loadProject({ project: dir, ...options }, problems);
  if (problems.length > 0) return { problem: problems.map(showProblem).join("\n") };
  await using snapshot = await buildSnapshot(loaded, {});
  const { results } = snapshot;
  if (results[0].problem) return { problem: showProblem(results[0].problem) };
  return { results, rows: (await snapshot.engine.read("select * from trips order by 1")).rows };
}

forEachEngine("the files of a glob are one table, and none of their own", async ({ config }) => {
  const files = { "1.csv": "id,km\n1,2\n", "2.csv": "May\n\nKM,id\r\n2.5,2\r\n", "~$2.csv": "" };
  using folder = trips(files, { config });
  const { results, rows } = await load(folder);
  assert.deepEqual([results.map(({ name }) => name), rows], [["trips"], [[1, 2], [2, 2.5]]]);
});

Deno.test("adding, removing or renaming a file loads the table again", async () => {
  using folder = trips({ "1.csv": "id,km\n1,2\n" });
  assert.deepEqual((await load(folder)).rows, [[1, 2]]);
  folder.write({ "data/trips/2.csv": "id,km\n2,NA\n" });
  assert.deepEqual((await load(folder)).rows, [[1, 2], [2, null]]);
  Deno.renameSync(folder.path("data/trips/2.csv"), folder.path("data/trips/3.csv"));
  assert.match((await load(folder)).results[0].notes[0], /line 2 of data\/trips\/3\.csv/);
  Deno.removeSync(folder.path("data/trips/3.csv"));
  assert.deepEqual((await load(folder)).rows, [[1, 2]]);
});

Deno.test("a glob takes workbooks and JSON Lines, lies anywhere, and moves with --data", async () => {
  const book = (rows) => workbook({ Data: rows });
  using books = trips({
    "1.xlsx": book([["a", "b"], [1, 2]]),
    "2.xlsx": book([["b", "a"], [4, 3]]),
  });
  assert.deepEqual((await load(books)).rows, [[1, 2], [3, 4]]);
  using lines = trips({ "1.jsonl": '{"a":5,"b":"7"}', "2.jsonl": '{"b":"8","a":6}' });
  const expected = [[5, "7"], [6, "8"]];
  assert.deepEqual((await load(books, { data: lines.path("data") })).rows, expected);
  using outside = trips({}, { path: lines.path("**", "*.jsonl") });
  assert.deepEqual((await load(outside)).rows, expected);
});

Deno.test("a fault in one of several files names that file and its line", async () => {
  const cases = [
    ["id,miles\n3,4", /2\.csv:1 files-differ: .* lacks "km" and adds "miles"/],
    ["km,id\n4,3\nfar,4", /2\.csv:3 stray-value: Column "km" holds "far"/],
    ["id,km\n3,4\n5", /2\.csv:3 ragged-row/],
    ["id;km\n3;1.234", /2\.csv:1 files-differ: .*sources\.trips\.decimal/],
    ["", /2\.csv:1 empty-source/],
  ];
  for (const [content, expected] of cases) {
    using folder = trips({ "1.csv": "id,km\n1,2\n2,3\n", "2.csv": content });
    assert.match((await load(folder)).problem, expected);
  }
});

Deno.test("a glob must match files, all of one format", async () => {
  using none = trips({});
  assert.match((await load(none)).problem, /is data\/trips\/\*, which matches no file/);
  using mixed = trips({ "1.csv": "a\n1", "2.jsonl": '{"a":1}' });
  assert.match((await load(mixed)).problem, /2\.jsonl, which differ in format/);
});

Deno.test("data in a format that cannot be read is never passed over", async () => {
  const refused = [
    "a.xls",
    "b.geojson",
    "c.ODS",
    "credit_notes.txt",
    "d.xlsx.gz",
    "trips/1.tar.gz",
  ];
  const passed = [".e.xls", "Readme.txt", "about.md"];
  using folder = trips({});
  folder.write(Object.fromEntries([...refused, ...passed].map((name) => [`data/${name}`, "x"])));
  const named = (await load(folder)).problem.matchAll(/^data\/(.*):1 unsupported-format/gm);
  assert.deepEqual(Array.from(named, ([, name]) => name).sort(), refused);
});
