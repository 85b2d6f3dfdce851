import assert from "node:assert/strict";
import { release } from "../../lib/release/release.ts";
import { writeReport } from "../../lib/release/report.ts";
import { renderHtml } from "../../lib/report/html/page.tsx";
import { finalMarkdown } from "../../lib/report/markdown/draft.ts";
import { run } from "../../lib/workspace/run.ts";
import { salesProject } from "../session/sales_project.ts";

/** Each is checked as 30, and a browser would draw it with its digits or neighbours reordered. */
const REORDERED = [
  "Sales were \u202e30\u202c.",
  "Sales were &#x202E;30&#x202C;.",
  "Sales were \u20673\u200f0\u2069.",
  "Sales were \u200f3\u061c0.",
];

Deno.test("a published number has its digits in the order that was checked", async () => {
  using folder = salesProject();
  for (const draft of REORDERED) {
    folder.write({ "sessions/a/draft.md": draft });
    const result = await run({ project: folder.dir, session: "a" });
    assert.ok(result.ok);
    assert.equal(finalMarkdown(result.sessions[0], {}), "Sales were 30.\n");
    assert.doesNotMatch(await renderHtml(result), /\p{Bidi_Control}/u);
  }
});

Deno.test("a release shows the SVG of a chart whose labels a PNG would lose", async () => {
  const chart = (step) => `\`\`\`chart\nstep: ${step}\nintent: comparison\n\`\`\`\n`;
  using folder = salesProject({
    "models/steps/east.sql": "select '北京' as city, sum(n) as n from sales",
    "models/steps/west.sql": "select 'Köln' as city, sum(n) as n from sales",
    "sessions/a/draft.md": `Sales were 30.\n\n${chart("east")}\n${chart("west")}`,
  });
  const { files } = await release("a", { project: folder.dir, label: "one" });
  const pictures = files.filter((name) => name.startsWith("chart"));
  assert.deepEqual(pictures, ["chart-1.svg", "chart-2.svg", "chart-2.png"]);
  const text = folder.read("sessions/a/releases/one/final.md");
  assert.deepEqual(text.match(/chart-\d\.\w+/g), ["chart-1.svg", "chart-2.png"]);
  assert.match(folder.read("sessions/a/releases/one/chart-1.svg"), />北京</);
});

Deno.test("the page of one session that passed has no uncited row and no test's sample", async () => {
  const warns = { accepted_range: { min_value: 0, severity: "warn" } };
  using folder = salesProject({
    "data/sales.csv": "n,seller\n10,Quennell\n20,Xiomara\n",
    "data/payroll.csv": "name,pay\nZabrowski,-5\n",
    "checks/payroll.ts": { model: "payroll", columns: { pay: [warns] } },
    "models/steps/total.sql": "select n, seller from sales",
    "sessions/a/claims.json": [
      { id: "C1", text: "30", kind: "value", step: "total", expr: "n", agg: "sum" },
    ],
  });
  const namesOn = async (session) => {
    const { path } = await writeReport({ project: folder.dir, session });
    const page = Deno.readTextFileSync(path);
    assert.match(page, /Sales were|Frozen as release/);
    return ["Quennell", "Xiomara", "Zabrowski"].filter((name) => page.includes(name));
  };
  assert.deepEqual(await namesOn("a"), []);
  assert.deepEqual(await namesOn(undefined), ["Quennell", "Xiomara", "Zabrowski"]);

  await release("a", { project: folder.dir });
  folder.write({ "checks/a.ts": { session: "a", frozen: true } });
  assert.deepEqual(await namesOn("a"), []);
});
