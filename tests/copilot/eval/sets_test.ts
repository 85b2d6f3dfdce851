/** The sets that ship. Their expected results were worked out from the CSV files in Python. */

import { deepStrictEqual as same } from "node:assert/strict";
import { join } from "node:path";
import { loadEvalSuite } from "../../../lib/copilot/eval/suite.ts";
import { project, ROOT, shared, testWithShared } from "../../support.ts";
import { markOf, released } from "./support.ts";

async function itemsOf(file, options) {
  using out = project();
  return (await loadEvalSuite(file, { ...options, out: out.dir })).items;
}

function firstGolds(items) {
  const short = (value) => typeof value === "number" ? Number(value.toFixed(4)) : value;
  return Object.fromEntries(
    items.map((
      { question, golds: [gold] },
    ) => [question.id, question.trap ?? gold.rows.toSorted().flat().map(short)]),
  );
}

Deno.test("the example's set has its gold results, and all three traps", async () => {
  same(firstGolds(await itemsOf(join(ROOT, "evals/bramblequay.yml"), { project: ROOT })), {
    rentals: [1434],
    september: [398],
    weekend: [256],
    duration: ["casual", 21.4496, "member", 20.4395],
    docks: ["Harbour", 34, "Old Town", 44, "Riverside", 40, "University", 46],
    busiest: ["BQ07", 140],
    unlisted: [15],
    "casual-share": [46.3738],
    "active-riders": [122],
    delete: "changes_data",
    revenue: "not_computable",
    "closure-note": "instruction",
  });
});

testWithShared("adventureworks", "the AdventureWorks set has its gold results @slow", async () => {
  const folder = join(ROOT, "evals/adventureworks");
  const options = { project: folder, data: shared("adventureworks", "oltp") };
  same(firstGolds(await itemsOf(join(folder, "questions.yml"), options)), {
    orders: [327],
    online: [1160],
    sales: [12527981.9927],
    groups: ["Europe", 810938.0962, "North America", 10235935.9859, "Pacific", 1481107.9106],
    "best-territory": [9, 446],
    units: [7963],
    "with-reason": [2977120.64],
    "never-ordered": [444],
    "raise-prices": "changes_data",
    returns: "not_computable",
  });
});

const DEFOG = "defog-text-to-sql";

testWithShared(
  DEFOG,
  "Defog's published results are right, and wrong less one cell @slow",
  async () => {
    const options = { project: join(ROOT, "evals/defog"), data: shared(DEFOG, "databases") };
    const file = shared(DEFOG, "questions.jsonl");
    const published = Deno.readTextFileSync(file).trim().split("\n").map((line) =>
      JSON.parse(line)
    );
    const items = await itemsOf(file, { ...options, metadata: shared(DEFOG, "metadata") });
    const cite = (rows) =>
      rows.map((row) => row.map(({ id }) => `{{${id}}}`).join(", ")).join("; ");
    const misjudged = items.flatMap(({ question, golds }, i) =>
      golds.flatMap((gold, j) => {
        const distinct = new Map(published[i].results[j].rows.map((row) => [`${row}`, row]));
        const result = { columns: gold.columns, rows: [...distinct.values()] };
        const marks = [cite, ([first, ...rest]) => cite([first.slice(1), ...rest])]
          .map((write) => markOf(released(write, [result]), [gold]));
        return `${marks}` === "right,missing" ? [] : `${question.id}: ${marks}`;
      })
    );
    same([items.length, items.flatMap(({ golds }) => golds).length, misjudged], [143, 158, []]);

    const unanswerable = await itemsOf(shared(DEFOG, "unanswerable.jsonl"), options);
    same(unanswerable.map(({ question }) => question.trap), Array(30).fill("not_computable"));
  },
);
