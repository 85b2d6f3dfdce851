import { deepStrictEqual as same } from "node:assert/strict";
import { untestedDifference } from "../../lib/copilot/audit/untested.ts";
import { shop } from "./asking.ts";

const MEANS = "select channel, avg(amount) as amount from orders group by channel order by channel";
const COUNTS = "select channel, count(*) as n from orders group by channel";

/** Each case: the draft, its query, and whether it needs a test. */
const CASES = [
  ["Shops take more for an order than the web.", MEANS, true],
  ["{{C1}} has the higher average, {{C2}}.", MEANS, true],
  ["At {{C2}}, the shop's is higher.", MEANS, true],
  ["It is lower than the average of the shop.", MEANS, true],
  ["Its return rate is lower than the shop's.", COUNTS, true],
  ["The shop averages {{C2}}, and the web {{C4}}.", MEANS, false],
  ["{{C2}} orders are larger than the average.", MEANS, false],
  ["{{C2}} prices are higher than average.", MEANS, false],
  ["Lower Town averages {{C2}}.", MEANS, false],
  ["The shop has more orders than the web.", COUNTS, false],
];

Deno.test("a comparison needs a test if it is of averages or rates, and not of counts", () => {
  const needsTest = (text, template, ...checks) =>
    untestedDifference("And the channels?", {
      draft: { document: { text } },
      steps: [{ kind: "query", proposed: { template } }, ...checks],
    }) !== undefined;
  same(CASES.map(([text, sql]) => [text, sql, needsTest(text, sql)]), CASES);
  same(needsTest(CASES[0][0], MEANS, { kind: "check", name: "welch" }), false);
  same(needsTest(CASES[0][0], MEANS, { kind: "check", name: "reconcile" }), true);
});

Deno.test("no policy releases an untested comparison of averages", async () => {
  const narrator = { text: "{{C1}} averages {{C2}}, which is more than {{C3}} at {{C4}}." };
  await using s = shop({ query: { sql: MEANS }, narrator });
  const { status, findings } = await s.ask("What does each channel take?");
  same([status, findings.map(({ code }) => code)], ["awaiting_review", ["untested-difference"]]);
  await s.decide("S2");
  same((await s.resume()).status, "released");
});
