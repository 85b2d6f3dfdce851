import assert from "node:assert/strict";
import { parse, walk } from "../../lib/documents/markdown/tree.ts";
import { finalMarkdown } from "../../lib/report/markdown/draft.ts";
import { judge, step } from "../claims/support.ts";

const steps = [step("S", [{ n: 256 }])];

function published(text, claim = { kind: "value", step: "S", expr: "n" }) {
  const { claims, blocks } = judge(text, { claims: [claim], steps });
  return finalMarkdown({ text, claims, blocks }, {});
}

Deno.test("what tieout does not know is published as it was written", () => {
  const draft = (number) =>
    `---\ntitle: "We had ${number}"\ntags: [a_b, c]\n---\n\nTitle\n=====\n\n` +
    `* We had ${number} $\\%$, as _[@lee_2019]_ says, if $a<b$.\n`;
  assert.equal(published(draft("[256](#C1)")), draft("256"));
});

const EDITED = [
  ["A<!-- secret --> b.\n\n<!-- secret -->", "A b."],
  ["A <b>bold</b><br>one.", "A \\<b>bold\\</b><br>one."],
  ["[a](javascript:x) [b](https://example.com)", "a [b](https://example.com)"],
  ["[256][r] and [b][s]\n\n[r]: #C1\n[s]: data:x", "256 and b"],
  ["[256](#C1). That is all.", "256\\. That is all."],
  ["[> 256](#literal) came.", "\\> 256 came."],
  ["> A\n> ```table\n> step: S\n> ```\n> B", "> A\n> \n> |   n |\n> | --: |\n> | 256 |\n> \n> B"],
];

for (const [draft, expected] of EDITED) {
  Deno.test(`${JSON.stringify(draft)} is published as ${JSON.stringify(expected)}`, () => {
    assert.equal(published(draft), `${expected}\n`);
  });
}

Deno.test("markup that an edit would join together is not published live", () => {
  const drafts = [
    "a <<!-- -->script>x",
    "[[a](#C1)](javascript:x)",
    "a <[](#C1)img src=x>",
    "a <\u202eb>",
    `${"[".repeat(9)}a${"](javascript:x)".repeat(9)}`,
    "---\ntitle: <script>x</script> [a](javascript:x) <!-- secret -->\n---\n",
  ];
  for (const draft of drafts) {
    const text = published(draft);
    const live = [...walk(parse(`\n${text}`))].filter(({ node }) => /html|link/.test(node.type));
    assert.deepEqual(live, [], text);
    assert.doesNotMatch(text, /secret/);
  }
});

Deno.test("the source of a figure from outside is published as plain text", () => {
  const claim = { kind: "external", source: "ONS <b> [a](javascript:x)" };
  assert.equal(
    published("It grew [4%](#C1).", claim),
    "It grew 4% (source: ONS \\<b> \\[a\\](javascript:x)).\n",
  );
});
