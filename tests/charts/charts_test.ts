import assert from "node:assert/strict";
import { SaxesParser } from "saxes";
import { drawSvg } from "../../lib/charts/draw.ts";
import { planChart } from "../../lib/charts/chart_spec.ts";
import { Failure } from "../../lib/core/diagnostic.ts";
import { drawPng } from "../../lib/report/png.ts";

/** Columns are written "name:type", and are text without a type. */
const result = (header, rows) => ({
  columns: header.split(" ").map((column) => {
    const [name, type = "text"] = column.split(":");
    return { name, type };
  }),
  rows,
});
const times = (length, row) => Array.from({ length }, (_, i) => row(i));

/** Draws a chart, and reads it back with a strict XML parser. */
async function drawn(settings, data) {
  const svg = await drawSvg(planChart(settings, data));
  const [tags, texts] = [[], []];
  const parser = new SaxesParser();
  parser.on("opentag", (tag) => tags.push(tag));
  parser.on("text", (text) => texts.push(text));
  parser.write(svg).close();
  const marks = (type) =>
    (svg.match(new RegExp(`class="mark-${type} role-mark.*?</g>`, "g")) ?? []).join("");
  const bars = [...marks("rect").matchAll(/d="M([^,]+),([^h]+)h([^v]+)v/g)]
    .map(([, x, y, width]) => ({ x: +x, y: +y, width: +width }));
  return { svg, tags, texts, marks, bars };
}

const near = (actual, expected) => assert.ok(Math.abs(actual - expected) < 0.01, `${actual}`);

const parts = result("month zone n:integer", [
  ["2026-09", "North", 10],
  ["2026-09", "South", 20],
  ["2026-08", "South", 10],
  ["2026-08", "North", 40],
]);

Deno.test("the order of columns makes no difference", () => {
  const reversed = {
    columns: parts.columns.toReversed(),
    rows: parts.rows.map((row) => row.toReversed()),
  };
  for (const intent of ["trend", "comparison", "composition", "distribution"]) {
    assert.deepEqual(planChart({ intent }, reversed), planChart({ intent }, parts));
  }
});

Deno.test("without an intent, the types of x and y choose one", () => {
  const data = result("day:date zone a:integer b:float", [["2026-01-01", "North", 1, 2.5]]);
  for (const [x, intent] of [["day", "trend"], ["zone", "comparison"], ["a", "relationship"]]) {
    assert.deepEqual(planChart({ x, y: "b" }, data), planChart({ intent, x, y: "b" }, data));
  }
  assert.deepEqual(planChart({ x: "b", y: "zone" }, data), planChart({ x: "zone", y: "b" }, data));
});

Deno.test("a composition stacks its parts in one order, earliest month first", async () => {
  const { bars, texts } = await drawn({ intent: "composition" }, parts);
  const [north, south, northAugust, southAugust] = bars;
  near(south.x, north.width);
  near(southAugust.x, northAugust.width);
  near(northAugust.width / north.width, 4);
  assert.ok(northAugust.y < north.y);
  assert.deepEqual(texts.slice(texts.lastIndexOf("30")).slice(0, 2), ["30", "50"]);
});

Deno.test("a comparison groups its bars, each from zero", async () => {
  const { bars } = await drawn({ intent: "comparison" }, parts);
  assert.deepEqual(bars.map(({ x }) => x), [0, 0, 0, 0]);
  assert.equal(new Set(bars.map(({ y }) => y)).size, 4);
  near(bars[1].width / bars[0].width, 2);
});

Deno.test("an interval is drawn and written out", async () => {
  const data = result("arm lift:float lo:float hi:float", [["B", 1.25, -0.5, 3]]);
  const { texts, marks } = await drawn({ intent: "comparison", low: "lo", high: "hi" }, data);
  assert.ok(texts.includes("1.25 (−0.50 to 3.00)"));
  assert.equal(marks("rule").match(/<line/g).length, 2, "the interval, and zero");
});

Deno.test("a histogram puts a value on an edge in the bin that starts there", () => {
  const data = result("v:float", [[0.1], [0.2], [0.3], [0.3], [0.4]]);
  assert.deepEqual(planChart({ intent: "distribution" }, data).data.values, [
    { start: 0.1, end: 0.2, rows: 1 },
    { start: 0.2, end: 0.3, rows: 1 },
    { start: 0.3, end: 0.4, rows: 2 },
    { start: 0.4, end: 0.5, rows: 1 },
  ]);
});

Deno.test("a NULL is labelled or breaks the line, and the chart says so", async () => {
  const days = result(
    "d:date n:integer",
    times(5, (i) => [`2026-01-0${i + 1}`, i === 2 ? null : i]),
  );
  for (const intent of ["trend", "comparison", "distribution"]) {
    const { texts, marks } = await drawn({ intent }, days);
    assert.ok(texts.includes("N has no value in 1 of 5 rows."), intent);
    if (intent === "trend") assert.equal(marks("line").match(/M\d/g).length, 2);
  }
  const zones = result("zone n:integer", [[null, 3], ["North", null]]);
  const { texts } = await drawn({ intent: "comparison" }, zones);
  assert.equal(texts.filter((text) => text === "(no value)").length, 2);
});

Deno.test("odd names and text from data stay text", async () => {
  const labels = ["<script>&", "constructor", "__proto__", "$&'\"]}", "a\u0000\uffff", "a ", "if"];
  const data = result(`a.b['c'] d[0].e\\"f:integer`, labels.map((label, i) => [label, i + 1]));
  const [x, y] = data.columns.map(({ name }) => name);
  for (
    const settings of [
      { x, y },
      { intent: "trend", x, color: x },
      { intent: "composition", x, color: x },
      { intent: "distribution", x },
      { x: y, y, color: x },
    ]
  ) {
    const { tags, texts } = await drawn({ ...settings, title: "</title><b>$'\u0007" }, data);
    assert.deepEqual(tags.filter(({ name }) => name === "script" || name === "b"), []);
    assert.equal(texts[0], "</title><b>$'");
    assert.ok(texts.includes("<script>&"));
  }
  assert.equal((await drawn({ x, y }, data)).bars.length, labels.length);
});

Deno.test("an SVG scales, and describes itself", async () => {
  const data = result("zone n:integer", [["North", 1200], ["South", 400]]);
  const { tags: [root], texts } = await drawn({ intent: "composition", title: "Rentals" }, data);
  assert.match(root.attributes.viewBox, /^0 0 480 \d+$/);
  assert.equal(root.attributes.role, "img");
  assert.deepEqual(texts.slice(0, 2), [
    "Rentals",
    "A chart of the composition of “N” by “Zone”. North: 1,200; South: 400.",
  ]);
  assert.ok(texts.includes("1,200 (75%)"));
});

Deno.test("a PNG has its text", async () => {
  const { svg } = await drawn({ intent: "trend" }, parts);
  const png = drawPng(svg);
  assert.equal(new DataView(png.buffer, png.byteOffset).getUint32(16), 1440);
  assert.notDeepEqual(png, drawPng(svg.replace(/<text.*?<\/text>/g, "")));
});

Deno.test("there is no PNG of text that its font would draw as boxes", async () => {
  const hasPng = async (label) => {
    const data = result("zone:text n:integer", [[label, 1], ["South", 2]]);
    return drawPng((await drawn({ intent: "comparison" }, data)).svg) !== undefined;
  };
  for (const label of ["Zürich − €", "Αθήνα", "Київ"]) assert.ok(await hasPng(label), label);
  for (const label of ["北京", "القاهرة", "दिल्ली", "Bikes 🚲"]) {
    assert.ok(!await hasPng(label), label);
  }
});

Deno.test("drawing depends on no time zone, generated code, file or network", async () => {
  const data = result("t:timestamp n:integer", [["2026-03-08 00:00:00", 1], [
    "2026-03-08 02:30:00",
    2,
  ]]);
  const code = `
    import { drawSvg } from "${import.meta.resolve("../../lib/charts/draw.ts")}";
    import { planChart } from "${import.meta.resolve("../../lib/charts/chart_spec.ts")}";
    globalThis.Function = globalThis.eval = undefined;
    console.log(await drawSvg(planChart({ intent: "trend" }, ${JSON.stringify(data)})));`;
  const child = new Deno.Command(Deno.execPath(), {
    args: ["run", "--no-prompt", "-"],
    cwd: import.meta.dirname,
    env: { TZ: "America/Los_Angeles" },
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  await ReadableStream.from([new TextEncoder().encode(code)]).pipeTo(child.stdin);
  const { svg, texts } = await drawn({ intent: "trend" }, data);
  assert.equal(new TextDecoder().decode((await child.output()).stdout).trim(), svg);
  assert.ok(texts.includes("02:30") && texts.includes("8 Mar 2026"));
});

const keyed = (rows) => result("k n:integer", rows);
const bounded = result("k n:integer a:integer b:integer", [["x", 2, 3, 1]]);

for (
  const [settings, data, message] of [
    [{ intent: "trend" }, keyed([]), "has no rows"],
    [{}, keyed([["a", 1]]), "does not say what to show"],
    [{ intent: "comparison" }, keyed([["a", null]]), '"n" is NULL in every row'],
    [{ intent: "comparison" }, keyed(times(32, (i) => [`k${i}`, i])), "32 different values"],
    [{ x: "k", color: "k" }, keyed(times(8, (i) => [`k${i}`, i])), "at most 7"],
    [{ intent: "distribution" }, keyed(times(10_001, (i) => ["a", i])), "at most 10000"],
    [{ intent: "comparison" }, keyed([["a", 1], ["a", 2]]), "2 rows are for a"],
    [{ intent: "trend" }, keyed([["a", 1], ["a", 2]]), "2 rows are for a"],
    [{ intent: "composition" }, keyed([["a", 1], ["b", -2]]), "part for b is -2"],
    [{ intent: "composition" }, keyed([["a", 1], ["b", null]]), "part for b is NULL"],
    [{ intent: "composition" }, keyed([["a", 0]]), "Every part is 0"],
    [{ intent: "trend" }, keyed([["a", 1], [null, 2]]), '"k" is NULL in some rows'],
    [{ intent: "comparison" }, keyed([["a", Infinity]]), "holds Infinity"],
    [{ intent: "comparison", y: "k" }, keyed([["a", 1]]), "y must be a number"],
    [{ x: "zones" }, parts, 'Did you mean "zone"?'],
    [{ intent: "comparison" }, bounded, 'could be y: "n", "a", "b"'],
    [{ x: "k", low: "a" }, bounded, "needs both ends"],
    [{ x: "k", low: "a", high: "b" }, bounded, "runs backwards, from 3 to 1"],
  ]
) {
  Deno.test(`refuses ${JSON.stringify(settings)}: ${message}`, () => {
    assert.throws(
      () => planChart(settings, data),
      (error) => error instanceof Failure && error.message.includes(message),
    );
  });
}

Deno.test("percent shows fractions and their interval as percentages", async () => {
  const data = result("arm gain:float low:float high:float", [["B", 0.07, -0.01, 0.15]]);
  const roles = { intent: "comparison", x: "arm", y: "gain", low: "low", high: "high" };
  const { texts } = await drawn({ ...roles, percent: true }, data);
  for (const text of ["0%", "10%", "7% (−1% to 15%)"]) assert.ok(texts.includes(text), `${texts}`);
  assert.doesNotMatch((await drawn(roles, data)).texts.join(), /%/);
});
