import assert from "node:assert/strict";
import { splitSentences } from "../../lib/prose/sentences.ts";

/** Each "|" marks where a sentence starts. */
for (
  const marked of [
    "It rose. |12 shops shut!  |Why? |(Nobody knows.) |p = 0.03.",
    "North vs. South met on Oct. 29 at No. 5, with Dr. Lee and John F. Kennedy.",
    "It peaked in Oct. |Sales then fell. |They said no. |Costs rose.",
    "It won in group B. |Revenue rose in the U.S. |The U.S. Navy paid.",
    "It cost approx.  ten pounds, etc.  and more.",
    "",
  ]
) {
  Deno.test(`the sentences of "${marked}"`, () => {
    assert.deepEqual(splitSentences(marked.replaceAll("|", "")), marked.split("|"));
  });
}
