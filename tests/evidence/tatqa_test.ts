import assert from "node:assert/strict";
import { readClaims } from "../../benchmarks/in_memory.ts";
import { readContexts } from "../../benchmarks/tatqa.ts";
import { judgeDraft } from "../../lib/claims/judge.ts";
import { markdown } from "../claims/support.ts";
import { shared, testWithShared } from "../support.ts";

function questions() {
  return readContexts(shared("tatqa")).flatMap(({ steps, questions }) =>
    questions.map((question) => ({ ...question, steps }))
  );
}

function judge(text, { claims = [], steps = [] } = {}) {
  const evidence = { steps, vars: {}, quoted: () => undefined };
  return judgeDraft({ document: markdown(text), claims: readClaims(claims) }, evidence);
}

/** The verdict on a derivation whose answer is written as `text`, and any number left uncited. */
function outcomeOf({ claim, steps }, text) {
  const { claims, uncited } = judge(`The answer is ${text}.`, {
    claims: [{ ...claim, text }],
    steps,
  });
  return [claims[0].verdict, ...uncited.map(({ text }) => `uncited ${text}`)].join(", ");
}

function moveLastDigit(text, by) {
  const decimals = /\.(\d+)/.exec(text)?.[1].length ?? 0;
  return text.replace(/[-\d.]+/, (number) => (+number + by / 10 ** decimals).toFixed(decimals));
}

testWithShared(
  "tatqa",
  "every digit of 579 paragraphs is uncited or listed as set aside @slow",
  () => {
    const digitsOf = (text) => text.match(/\p{N}+/gu) ?? [];
    const paragraphs = readContexts(shared("tatqa")).flatMap(({ paragraphs }) => paragraphs);
    assert.equal(paragraphs.length, 579);
    for (const paragraph of paragraphs) {
      const { uncited, set_aside } = judge(paragraph);
      const listed = [...uncited, ...set_aside].sort((a, b) =>
        a.line - b.line || a.column - b.column
      );
      assert.deepEqual(
        { paragraph, digits: listed.flatMap(({ text }) => digitsOf(text)) },
        { paragraph, digits: digitsOf(paragraph) },
      );
    }
  },
);

testWithShared("tatqa", "all 299 derivations verify against their published answers", () => {
  const all = questions();
  assert.equal(all.length, 299);
  const unverified = all
    .map((one) => `${one.derivation} = ${one.claim.text}: ${outcomeOf(one, one.claim.text)}`)
    .filter((line) => !line.endsWith(": ok"));
  assert.deepEqual(unverified, []);
});

testWithShared("tatqa", "each answer is a mismatch with its last digit two up or two down", () => {
  const outcomes = questions().flatMap((one) =>
    [2, -2].map((by) => moveLastDigit(one.claim.text, by))
      .map((text) => `${one.derivation} = ${text}: ${outcomeOf(one, text)}`)
  );
  assert.equal(outcomes.length, 598);
  assert.deepEqual(outcomes.filter((line) => !line.endsWith(": mismatch")), []);
});

testWithShared("tatqa", "a derivation keeps no number but a 0, a 1 or the count of a mean", () => {
  const isCountOfMean = (constant, derivation) => {
    const means = derivation.replaceAll(" ", "").split(`)/${constant}`).slice(0, -1);
    return means.length > 0 && means.every((sum) => sum.split("+").length === Number(constant));
  };
  const kept = questions().flatMap(({ constants, derivation }) =>
    constants.filter((constant) => !/^[01]$/.test(constant) && !isCountOfMean(constant, derivation))
      .map((constant) => `${constant} in ${derivation}`)
  );
  assert.deepEqual(kept, []);
});
