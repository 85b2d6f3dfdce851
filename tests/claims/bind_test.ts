import assert from "node:assert/strict";
import { needsSignature } from "../../lib/claims/draft.ts";
import { refreshDraft } from "../../lib/claims/live/refresh.ts";
import { writeContext } from "../../lib/claims/surroundings.ts";
import { scanDocument } from "../../lib/prose/scan.ts";
import { runSession } from "../session/fixture.ts";
import { judge, markdown, parse, step } from "./support.ts";

const steps = [step("S1", [{ rentals: 75, share: 33.2, loss: -411.4 }])];
const value = (expr, more) => ({ kind: "value", step: "S1", expr, ...more });
const lines = (mentions) => mentions.map(({ line }) => line);

function bound(text, ...claims) {
  const { claims: [first], uncited } = judge(text, { claims, steps });
  return { verdict: first.verdict, on: lines(first.occurrences), uncited: lines(uncited) };
}

Deno.test("a linked claim needs no text, and each of its links is judged as it is written", () => {
  const judged = (text, expr) => judge(text, { claims: [value(expr)], steps }).claims[0];
  assert.partialDeepStrictEqual(judged("It was [75 in all](#C1).", "rentals"), {
    verdict: "ok",
    text: "75",
  });
  assert.equal(judged("It was [33.2%](#C1), or [33%](#C1).", "share").verdict, "ok");
  assert.equal(judged("It was [(411.4)](#C1).", "loss").verdict, "ok");
  assert.partialDeepStrictEqual(judged("It was [33.2%](#C1), or [34%](#C1).", "share"), {
    verdict: "mismatch",
    text: "34%",
    correction: "33%",
  });
  assert.equal(judged("It was [many](#C1).", "rentals").verdict, "mismatch");
  assert.partialDeepStrictEqual(judged("It was 75.", "rentals"), {
    verdict: "not_in_text",
    message: "The draft has no link to C1",
  });
});

Deno.test("an update rewrites the link of a claim with no text", () => {
  const draft = { document: markdown("It was [70](#C1)."), ...parse([value("rentals")]) };
  assert.equal(refreshDraft(draft, { steps, vars: {} }).text, "It was [75](#C1).");
});

Deno.test("a context holds a claim to its sentence, through small edits", () => {
  for (const context of ["had … hires in June", "had 75 hires in June", "hires in June"]) {
    const claim = value("rentals", { text: "75", context });
    for (const sentence of ["We had 75 hires in June.", "June saw 75 bike hires."]) {
      assert.deepEqual(
        bound(`We had 75 complaints in June.\n\n${sentence}`, claim),
        { verdict: "ok", on: [3], uncited: [1] },
        `${context}: ${sentence}`,
      );
    }
    assert.deepEqual(
      bound("We had 75 complaints in June.", claim),
      { verdict: "not_in_text", on: [], uncited: [1] },
      context,
    );
  }
});

Deno.test("the context that is written for each of many equal numbers finds that number", () => {
  const text = "We had 75 hires and 75 complaints. Then 75 left.\n\n## Bikes\n\n75\n\n" +
    "|Zone|Out|Back|\n|-|-|-|\n|North|75|75|\n|South|75|75|";
  const numbers = scanDocument(markdown(text)).passages.flatMap((passage) =>
    passage.numerals.map((one) => ({
      context: writeContext(passage, one),
      start: one.source.start,
    }))
  ).reverse();
  assert.equal(numbers.at(-1).context, "We had … hires and");
  const claims = numbers.map(({ context }) => ({ kind: "assumption", text: "75", context }));
  assert.deepEqual(
    judge(text, { claims }).claims.map(({ occurrences }) => occurrences[0]?.start),
    numbers.map(({ start }) => start),
  );
});

Deno.test("an equal number typed above a cited one does not take its claim", () => {
  const claim = value("rentals", { text: "75" });
  assert.deepEqual(
    bound("We had 75 complaints.\n\nWe had 75 rentals.", claim),
    { verdict: "ok", on: [3], uncited: [1] },
  );
  const { claims: [{ verdict, message }], uncited } = judge(
    "We had 75 complaints.\n\nWe had 75 hires.",
    { claims: [claim], steps },
  );
  assert.deepEqual([verdict, lines(uncited)], ["not_in_text", [1, 3]]);
  assert.match(message, /"75" 2 times \(lines 1, 3\), and nothing says which is C1's/);
});

Deno.test("a claim of the kind literal marks a number without a link, and needs a person", () => {
  const claims = [{ kind: "literal", text: "5", context: "the top … list" }];
  const text = "We lost 5 bikes.\n\nSee the top 5 list.";
  const judged = judge(text, { claims });
  assert.deepEqual([judged.claims, lines(judged.literals), lines(judged.uncited)], [[], [3], [1]]);
  assert.ok(needsSignature({ document: markdown(text), ...parse(claims) }));
  assert.equal(judge("Nothing.", { claims }).claims[0].verdict, "not_in_text");
});

Deno.test("a pattern in the config sets a numeral aside, so it is no rival of a cited one", async () => {
  const session = await runSession({
    draft: "Depot 4 made 4.",
    config: { set_aside: ["Depot #"] },
    claims: [{
      id: "C1",
      text: "4",
      kind: "value",
      step: "S",
      where: { month: "2026-08" },
      expr: "n",
    }],
    declare: { auto_approve: ["query", "recommend"] },
    files: { "models/steps/S.sql": "select month, n from sales" },
  });
  assert.deepEqual(session.set_aside.map(({ reason }) => reason), ["pattern: Depot #"]);
  assert.deepEqual(session.release.reasons, []);
});

Deno.test("a context needs a text", () => {
  const { problems } = parse([value("rentals", { context: "had … hires" })]);
  assert.match(problems[0].message, /has a "context" and no "text"/);
});
