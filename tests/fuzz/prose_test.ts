import assert from "node:assert/strict";
import * as fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { judge, placed, step } from "../claims/support.ts";
import { assertShare, oneOf, runs, soup, text } from "./support.ts";

/** Gives each § a number of its own. */
function numbered(template) {
  let next = 700;
  return template.replaceAll("§", () => String(++next));
}

const { block } = fc.letrec((tie) => ({
  inline: fc.oneof(
    { maxDepth: 3 },
    oneOf("some § rides", "😀 &amp; § rides", "\\* é § rides", "`a § b`", "![a § b](x.png)"),
    text`${tie("inline")} and ${tie("inline")}`,
    text`**so ${tie("inline")} so**`,
    text`~~so ${tie("inline")} so~~`,
    text`so <b>${tie("inline")}</b>`,
    text`[see § here](x "or § there") ${tie("inline")}`,
  ),
  block: fc.oneof(
    { maxDepth: 3 },
    tie("inline"),
    text`## ${tie("inline")}`,
    text`${tie("inline")}\n   ${tie("inline")}`,
    text`| a | b |\n|---|---|\n| ${tie("inline")} | ${tie("inline")} |`,
    oneOf("```text\nsome § rides\n```", '<p title="a § b">\nsome § rides</p>', "<!-- a § b -->"),
    text`${tie("block")}\n\n${tie("block")}`,
    tie("block").map((inner) => inner.replace(/^/gm, "> ")),
    tie("block").map((inner) => `- ${inner.replaceAll("\n", "\n  ")}`),
  ),
}));

Deno.test("each number of a document is uncited once, at the line and column where it stands", async () => {
  const property = fc.property(block, oneOf("\n", "\r\n", "\r"), (template, end) => {
    const draft = numbered(template);
    const expected = draft.split("\n").flatMap((row, i) =>
      [...row.matchAll(/7\d\d/g)].map((at) => ({ text: at[0], line: i + 1, column: at.index + 1 }))
    );
    const saved = draft.replaceAll("\n", end);
    const uncited = judge(saved).uncited.toSorted((a, b) => a.text - b.text);
    assert.deepEqual(uncited.map(placed), expected);
    for (const { text, start, end } of uncited) assert.equal(saved.slice(start, end), text);
  });
  await fc.assert(property, runs(100));
});

/** What a reader of the page could see, by the Markdown parser alone. */
function shownIn(node) {
  const own = node.type === "html" ? node.value.replace(/<[^<>]*>/g, " ") : node.value;
  return [own, node.alt, node.title, node.start, ...(node.children ?? []).map(shownIn)].join(" ");
}

Deno.test("however broken the markup, no number that is shown goes unreported", async () => {
  const pieces = [
    ...Array(8).fill(" § "),
    ...["\n§. ", "\n", "\n\n", "\n> ", "\n- ", "\n    ", "\n# ", "\n```", "\n|-|\n", "\n[a]: x "],
    ..."* ** _ ` ~~ [ ] ![ ](x) ]( ) [a] [^a] | \\ \" ' < > <b> </b> <p <!-- --> &amp; & www."
      .split(" "),
    ...["\t", "\0", "\u200B", "\uFEFF", "😀"],
  ];
  const property = fc.property(soup(pieces, 14), (template) => {
    const draft = numbered(template);
    const tree = fromMarkdown(draft, { extensions: [gfm()], mdastExtensions: gfmFromMarkdown() });
    const { uncited, set_aside } = judge(draft);
    const reported = [...uncited, ...set_aside].map(({ text }) => text).join(" ");
    for (const number of shownIn(tree).match(/7\d\d/g) ?? []) assert.ok(reported.includes(number));
  });
  await fc.assert(property, runs(400));
});

Deno.test("a draft that ties out no longer does once any digit of its number is changed", async () => {
  const formats = [undefined, "de", "fr"].flatMap((locale) =>
    [{}, { style: "unit", unit: "percent" }, { style: "currency", currency: "EUR" }]
      .concat({ notation: "compact" }, { notation: "scientific" })
      .map((style) => ({ locale, format: new Intl.NumberFormat(locale ?? "en", style) }))
  );
  const cases = fc.record({
    // The last digits keep it off every tie, at which both neighbours are right.
    value: fc.oneof(fc.nat(3000), fc.integer()).map((whole) => whole + 0.00013),
    style: oneOf(...formats),
    before: oneOf("", "It was ", "In ", "By May ", "Table ", "Q", "1. ", "## ", "(", "v", "at 9:"),
    after: oneOf("", ".", " rides", " May", ")", "th", " am", ". Then", "-day"),
    isLinked: fc.boolean(),
    place: fc.nat(),
    shift: fc.integer({ min: 1, max: 9 }),
  });
  const counts = { count: 0, of: 0, atLeast: 0.2 };
  const property = fc.property(cases, ({ value, style, before, after, isLinked, place, shift }) => {
    const tiesOut = (written, claimed) => {
      const { claims, uncited } = judge(
        before + (isLinked ? `[${written}](#C1)` : written) + after,
        {
          claims: [{ kind: "value", text: claimed, step: "S1", expr: "n" }],
          steps: [step("S1", [{ n: value }])],
          locale: style.locale,
        },
      );
      return claims[0].verdict === "ok" && uncited.length === 0;
    };
    const right = style.format.format(value);
    const digits = [...right.matchAll(/\d/g)];
    const { 0: digit, index } = digits[place % digits.length];
    const wrong = right.slice(0, index) + (Number(digit) + shift) % 10 + right.slice(index + 1);
    counts.of++;
    counts.count += Number(tiesOut(right, right));
    assert.ok(!tiesOut(wrong, right) && !tiesOut(wrong, wrong), `${wrong} for ${right}`);
  });
  await fc.assert(property, runs(200));
  assertShare("drafts tied out before the change", counts);
});
