import assert from "node:assert/strict";
import { judge, SALES_ROWS, step } from "./support.ts";

const steps = [step("sales", SALES_ROWS, { orders: "integer" })];

const cell = (region, month, expr = "revenue_usd") => (
  { step: "sales", where: { month: `2026-${month}`, region }, expr }
);

/** Each «number» is linked to a claim on the cell that holds it. 14.8% is North's growth. */
function judged(marked) {
  const claims = [];
  const text = marked.replaceAll(/«(.+?)»/g, (_, number) => {
    const value = Number(number.replace(/[^\d.]/g, ""));
    const row = SALES_ROWS.find((one) => Object.values(one).includes(value));
    const expr = row && Object.keys(row).find((name) => row[name] === value);
    claims.push(
      row
        ? { kind: "value", ...cell(row.region, row.month.slice(5), expr) }
        : { kind: "pct_change", from: cell("North", "08"), to: cell("North", "09") },
    );
    return `[${number}](#C${claims.length})`;
  });
  return judge(text, { claims, steps });
}

/** Checks that each draft has exactly the statements with these verdicts. */
function table(name, cases) {
  Deno.test(name, () => {
    const wrong = Object.entries(cases).flatMap(([draft, expected]) => {
      const { statements } = judged(draft);
      return statements.map(({ verdict }) => verdict).join(" ") === expected
        ? []
        : [draft, ...statements.map((one) => `${one.verdict}: ${one.message}`)].join(" | ");
    });
    assert.deepEqual(wrong, []);
  });
}

const SOUTH = "South revenue was «$31,900» in September";

table("a place or a rise without its usual verb is looked up", {
  "South was first in revenue.": "false",
  "North was first in revenue.": "true",
  "South saw revenue growth.": "false",
  "North saw revenue growth in September.": "true",
});

table("words that the rows do not know leave a statement unresolved", {
  "North's margin rose.": "unresolved",
  "North's accounts rose.": "unresolved",
  "North's posts rose.": "unresolved",
  "South leads North in orders.": "unresolved",
  "South sold more.": "unresolved",
  "North's revenue was higher in September than its costs were in South.": "unresolved",
  "Among the smallest regions, revenue rose.": "unresolved unresolved",
});

table("a direction or a comparison after a number is looked up", {
  [`${SOUTH}, up on August.`]: "false",
  [`${SOUTH}, down on August.`]: "true",
  [`${SOUTH}, slightly up from August.`]: "false",
  [`${SOUTH} (up on August).`]: "false",
  [`${SOUTH} — up on August.`]: "false",
  [`${SOUTH} and up on August.`]: "false",
  [`${SOUTH}, up month on month.`]: "false",
  [`${SOUTH}, rising from August.`]: "false",
  [`${SOUTH}, unchanged from August.`]: "false",
  [`${SOUTH}, an increase.`]: "false",
  [`${SOUTH}, a decrease.`]: "true",
  [`${SOUTH}, a fall on August.`]: "true",
  [`${SOUTH}, an improvement on August.`]: "unresolved",
  [`${SOUTH}, ahead of North.`]: "false",
  [`${SOUTH}, well above North's.`]: "false",
  [`${SOUTH}, behind North.`]: "true",
  [`${SOUTH}, below August.`]: "true",
  [`${SOUTH}, above budget.`]: "unresolved",
  [`${SOUTH}, down on August and ahead of North.`]: "true false",
  [`${SOUTH}, ahead of the October launch.`]: "",
  [`${SOUTH}, down from «$35,800» in August.`]: "",
  "North revenue was «$47,300», up «14.8%» on August.": "",
  "North revenue was «$47,300», an increase of «14.8%».": "",
  "Orders are counted at payment, up to the end of September.": "",
});

table("a rank is not of the period that a later figure is set against", {
  "North was the largest region, at «$47,300», up «14.8%» on August.": "true",
  "North was the largest region, at «$47,300», a «14.8%» rise on August.": "true",
  "North was the largest region, at «$47,300», against «$41,200» in August.": "true",
  "North was the smallest region, at «$47,300», up «14.8%» on August.": "false",
});

table("only what governs a statement makes it a plan or a condition", {
  "We can see that South revenue rose in September.": "false",
  "We can see that South revenue fell in September.": "true",
  "As you can see, South revenue rose in September.": "false",
  "As can be seen, North was the largest region.": "true",
  "You will notice that South revenue rose.": "false",
  "South revenue rose, as you can see.": "false",
  "South revenue rose, if only slightly.": "false",
  "North revenue rose, if only slightly.": "true",
  "If anything, South revenue rose.": "false",
  "South revenue rose and should keep going.": "false",
  "If you look at the table, South revenue rose.": "unresolved",
  "South revenue rose if refunds are left out.": "unresolved",
  "South revenue rose until September.": "unresolved",
  "Nobody would deny that South revenue rose.": "unresolved",
  "What matters is that South revenue rose.": "unresolved",
  "We should invest in South, the largest region.": "unresolved",
  "South revenue may have increased.": "",
  "South could be the largest region.": "",
  "A rise in revenue would help South.": "",
  "If revenue rose and costs fell, South will be the largest region.": "",
  "We can see whether South revenue rose.": "",
  "Revenue is higher if South opens late.": "",
  "All regions should cut costs.": "",
});

table("what a statement is repeated for, or denied of, is looked up too", {
  "North revenue rose in September, as did South's.": "true false",
  "North's costs rose in September, as did South's.": "true true",
  "South's costs rose, as did its revenue.": "true false",
  "North's costs rose, as did its revenue and orders.": "true true",
  "North revenue rose, and so did South's.": "true false",
  "North's revenue rose and South's too.": "true false",
  "North's revenue rose, and South's did too.": "true false",
  "South's costs rose, along with orders.": "true false",
  "Like North, South saw a rise in revenue.": "true false",
  "South's revenue, like North's, rose.": "false true",
  "South's revenue (unlike North's) fell.": "true true",
  "South's online revenue, unlike North's, fell.": "unresolved unresolved",
  "Costs, like revenue, fell in South.": "false true",
  "North revenue, as well as South's, rose.": "true false",
  "South revenue, as well as North's, rose.": "false true",
  "North's costs rose, unlike South's.": "true false",
  "North's revenue rose, unlike South's.": "true true",
  "Unlike South, North's costs rose.": "false true",
  "North's costs rose, but South's did not.": "true false",
  "North's orders rose, South's didn't.": "true true",
  "South's orders did not rise, but North's did.": "true true",
  "South's orders did not rise, nor did North's.": "true unresolved",
  "Costs rose in North but not in South.": "true unresolved",
  "North revenue rose «14.8%», but not South's.": "unresolved",
  "North's revenue exceeded its costs, as did South's.": "true true",
  "North was the largest region, as was South.": "true false",
  "North revenue rose «14.8%», as did South's.": "false",
  "North revenue rose «14.8%», as did its costs.": "unresolved",
  "North revenue rose «14.8%», unlike South's.": "true",
  "North revenue was «$47,300», as was South's.": "unresolved",
  "North revenue rose, as did the other region's.": "true unresolved",
  "North's costs rose, but not as much as South's.": "true unresolved",
  "North revenue rose. So did South's.": "true unresolved",
  "North revenue rose, as was expected.": "true",
  "Unlike South, North made «$47,300».": "",
});

Deno.test("a pin overrules no false statement, and settles only what its shape shows", () => {
  const [north, south] = ["North", "South"].map((region) => cell(region, "09"));
  const most = (expr, agg = "max") => ({ step: "sales", where: { month: "2026-09" }, expr, agg });
  const cost = (region, month = "09") => cell(region, month, "cost_usd");
  const profit = { step: "sales", expr: "revenue_usd - cost_usd", agg: "min" };
  const signed = { check_words: false };
  const cases = [
    ["[South revenue rose in September]", south, ">", 0, "ok false"],
    ["[South revenue rose in September]", south, ">", 0, "ok false", signed],
    ["[All regions grew]", north, ">", cell("North", "08"), "ok false"],
    ["[South outsold North] in September", south, ">", cost("South"), "mismatch false"],
    ["[North outsold South] in September", north, ">", cost("North"), "mismatch true"],
    ["[South revenue rose]", cell("South", "08"), ">", south, "mismatch false"],
    ["[North revenue rose]", north, ">", cell("North", "08"), "ok true"],
    ["[North revenue rose 50%]", north, ">", cell("North", "08"), "ok true unresolved"],
    ["North was [the best region]", north, "=", most("revenue_usd"), "ok unresolved"],
    ["North was [the best region]", north, "=", most("revenue_usd"), "ok", signed],
    ["North was [the best region]", cost("North"), "=", most("cost_usd"), "ok unresolved"],
    ["North [beat] South", north, ">", south, "ok unresolved"],
    ["South [grew]", cost("South"), ">", cost("South", "08"), "ok false"],
    ["South was [the best region]", south, ">", 0, "ok unresolved"],
    ["South was [the best region]", south, "=", most("revenue_usd", "min"), "ok unresolved"],
    ["North had [the best costs]", cost("North"), "=", most("cost_usd"), "ok unresolved"],
    ["South's costs [improved]", cost("South"), ">", cost("South", "08"), "ok unresolved"],
    ["North's [morale rose]", north, ">", cell("North", "08"), "ok unresolved"],
    ["South [shone]", south, ">", 0, "ok unresolved"],
    ["[All regions were profitable]", profit, ">", 0, "ok unresolved"],
    ["[All regions were profitable]", profit, ">", 0, "ok", signed],
  ];
  const wrong = cases.flatMap(([words, left, is, right, expected, more]) => {
    const { claims, statements } = judge(`${words.replace("]", "](#C1)")}.`, {
      steps,
      claims: [{ kind: "comparison", left, is, right, ...more }],
    });
    const all = [...claims, ...statements];
    return all.map(({ verdict }) => verdict).join(" ") === expected
      ? []
      : [words, ...all.map((one) => `${one.verdict}: ${one.message}`)].join(" | ");
  });
  assert.deepEqual(wrong, []);
});

Deno.test("a day is ranked in the month of its heading", () => {
  const days = step(
    "days",
    Object.entries({
      "2025-09-15": 5,
      "2026-08-01": 90,
      "2026-09-14": 10,
      "2026-09-15": 30,
      "2026-09-16": 20,
    }).map(([day, rentals]) => ({ day, rentals })),
  );
  const verdicts = [
    "# September 2026\n\nThe busiest day was 15 September.",
    "# September 2026\n\nThe busiest day was 16 September.",
    "# 2026\n\nThe busiest day was 15 September.",
    "The busiest day was 15 September 2026.",
    "The busiest day was 16 September 2026.",
  ].map((text) => judge(text, { steps: [days] }).statements[0].verdict);
  assert.deepEqual(verdicts, ["true", "false", "false", "unresolved", "false"]);
});
