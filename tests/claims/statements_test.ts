import assert from "node:assert/strict";
import { judge, parse, SALES_ROWS, step } from "./support.ts";

const SALES = step("sales", SALES_ROWS, { orders: "integer" });

const MONTHLY = step(
  "monthly",
  Object.entries({
    North: [50, 90, 60, 65, 70, 80],
    South: [70, 66, 62, 61, 60, 45],
    East: [30, 35, 20, 25, 40, 40],
    West: [10, 20, 30, 80, 100, 95],
  }).flatMap(([region, values]) =>
    values.map((revenue, i) => ({ month: `2026-0${i + 4}`, region, revenue }))
  ),
);

/** Each «number» is linked to a claim on the cell of `SALES` that holds it. */
function judged(marked, { steps = [SALES], claims = [], ...options } = {}) {
  const all = [...claims];
  const text = marked.replaceAll(/«(.+?)»/g, (_, number) => {
    const value = Number(number.replace(/[^\d.]/g, ""));
    const row = SALES_ROWS.find((one) => Object.values(one).includes(value));
    const expr = Object.keys(row).find((name) => row[name] === value);
    all.push({
      kind: "value",
      step: "sales",
      where: { month: row.month, region: row.region },
      expr,
    });
    return `[${number}](#C${all.length})`;
  });
  return judge(text, { claims: all, steps, ...options });
}

/** Checks that each draft has exactly the statements with these verdicts. */
function table(name, cases, options) {
  Deno.test(name, () => {
    const found = Object.keys(cases).map((draft) => [draft, judged(draft, options).statements]);
    const wrong = found.filter(([draft, statements]) =>
      statements.map(({ verdict }) => verdict).join(" ") !== cases[draft]
    );
    assert.deepEqual(
      wrong.map(([draft, all]) =>
        [draft, ...all.map((one) => `${one.verdict}: ${one.message}`)].join(" | ")
      ),
      [],
    );
  });
}

table("a rise or a fall is looked up in the rows", {
  "South's revenue rose.": "false",
  "South's revenue fell.": "true",
  "South's costs rose in September.": "true",
  "North's revenue was down on August.": "false",
  "Revenue rose between August and September.": "true",
  "Total orders fell.": "false",
  "North's revenue rose and South's fell.": "true true",
  "Revenue fell in North but rose in South.": "false false",
  "South's revenue fell, while its costs rose.": "true true",
  "South's revenue did not change.": "false",
  "Unlike South, North's revenue rose.": "true true",
  "Orders were up in North and down in South.": "true true",
  "Revenue rose as costs fell.": "true false",
  "Revenue rose in North and South.": "false",
  "Costs rose in both North and South.": "true",
  "North's revenue and orders rose.": "true",
  "South's revenue did not rise.": "true",
  "North's revenue didn't rise.": "false",
  "North's revenue was flat.": "false",
  "The rise in South's revenue was welcome.": "unresolved",
  "South saw a fall in orders.": "true",
  "## South\n\nRevenue rose.": "false",
  "## South\n\nRevenue fell.": "true",
  "South made «$31,900». It fell.": "true",
  "South's revenue fell because of the roadworks.": "true",
  "South's revenue rose thanks to the promotion.": "false",
  "North grew.": "true",
});

table("a comparison is looked up in the rows", {
  "South («$31,900») outsold North («$47,300»).": "false",
  "North («$47,300») outsold South («$31,900»).": "true",
  "South outsold North.": "false",
  "North had more orders than South.": "true",
  "North took fewer orders than South in August.": "false",
  "Revenue was higher in South than in North.": "false",
  "South's revenue was lower than in August.": "true",
  "North's revenue was lower than in August.": "false",
  "South's revenue was higher in August than in September.": "true",
  "South's revenue was «$31,900», higher than the previous month.": "false",
  "South's costs exceeded its revenue.": "false",
  "North's revenue was higher than its costs.": "true",
  "North's costs in August were lower than South's costs in September.": "false",
  "South's costs grew faster than North's.": "false",
  "South's revenue was below North's.": "true",
  "August revenue was higher than September revenue.": "false",
  "Revenue was higher in September.": "true",
  "South had lower revenue in September.": "true",
  "Each region's revenue exceeded its costs.": "true",
});

table("a rank is looked up in the rows", {
  "South was the largest region, at «$31,900».": "false",
  "North was the largest region, at «$47,300».": "true",
  "North ranked 3rd.": "false",
  "North ranked first.": "true",
  "South was the second largest region.": "true",
  "The highest costs were in South.": "false",
  "South had the fewest orders.": "true",
  "South was not the largest region.": "true",
  "South had the biggest fall in revenue.": "true",
  "North had the biggest fall in revenue.": "false",
  "North was the fastest-growing region by revenue.": "true",
});

table("all and none are looked up for each row", {
  "All regions grew.": "false",
  "Costs rose in every region.": "true",
  "Revenue rose in both regions.": "false",
  "Revenue rose across all regions.": "false",
  "Across all regions, revenue rose.": "true",
  "No region's costs fell.": "true",
  "No region saw a fall in revenue.": "false",
  "Only North's revenue rose.": "true",
  "Only North's costs rose.": "false",
  "South was the only region where orders fell.": "true",
  "Not all regions saw a rise in revenue.": "true",
  "Revenue rose in every region except South.": "true",
  "All regions were profitable.": "unresolved",
  "Most regions saw a rise in revenue.": "unresolved",
});

table("records and streaks are looked up over the periods", {
  "West's revenue hit a record in August.": "true",
  "West's revenue hit a record in September.": "false",
  "South's revenue was a record low.": "true",
  "North's revenue in September was the highest ever.": "false",
  "North's revenue in September was the highest since May.": "true",
  "North's revenue in September was the highest since April.": "false",
  "North's revenue in September was the highest since January.": "false",
  "South's revenue in September was the lowest since January.": "unresolved",
  "North's revenue rose for the third month in a row.": "true",
  "North's revenue rose for the second month in a row.": "false",
  "North's revenue has risen for four straight months.": "false",
  "South's revenue fell for the sixth consecutive month.": "unresolved",
  "South's revenue fell every month.": "true",
  "North's revenue rose every month.": "false",
  "North's revenue peaked in May.": "true",
  "September was North's highest month.": "false",
  "East's revenue was unchanged in September.": "true",
  "North was the second largest region in September.": "true",
  "East ranked 3rd in September.": "false",
  "West and North were the largest regions in September.": "true",
  "South had the biggest fall in September.": "true",
  "# September 2026\n\nWest was the largest region.": "true",
  "# April 2026\n\nWest was the largest region.": "false",
}, { steps: [MONTHLY] });

table("what the rows do not settle is unresolved, and never true", {
  "North's satisfaction rose.": "unresolved",
  "North's online revenue rose.": "unresolved",
  "North's revenue per order rose.": "unresolved",
  "West's revenue rose.": "unresolved",
  "Revenue rose among new customers.": "unresolved",
  "Revenue without North rose.": "unresolved",
  "North's revenue rose in October.": "unresolved",
  "North's revenue rose year on year.": "unresolved",
  "North's revenue rose in Q3.": "unresolved",
  "North's revenue rose this year.": "unresolved",
  "North's revenue was higher than expected.": "unresolved",
  "North's share of revenue was higher than South's margin.": "unresolved",
  "North's revenue improved.": "unresolved",
  "Target revenue rose.": "unresolved",
  "South's revenue growth fell.": "unresolved",
  "Revenue fell in one region.": "unresolved",
  "South had higher costs in September.": "unresolved",
  "South's revenue rose less than North's.": "unresolved",
  "South's revenue has never risen.": "unresolved",
  "North overtook South.": "unresolved",
  "South's revenue was the same as North's.": "unresolved",
  "There is no evidence that South's revenue rose.": "unresolved",
  "North was the best region.": "unresolved",
  "Revenue rose in the other regions.": "unresolved",
  "Neither of them saw a rise in revenue.": "unresolved",
});

table("a statement that depends on an unnamed period is unresolved", {
  "West was the largest region.": "unresolved",
  "West's revenue fell.": "unresolved",
  "South's revenue fell.": "true",
}, { steps: [MONTHLY] });

table("advice, plans, questions, conditions and words about other things are no statements", {
  "South should increase its revenue.": "",
  "Increase prices in South.": "",
  "Focus on the largest region.": "",
  "We expect South's revenue to rise.": "",
  "South's revenue will be higher than North's.": "",
  "Has South's revenue risen?": "",
  "If South's revenue rose, we were wrong.": "",
  "# Why revenue is down": "",
  "The weather improved, and the river rose.": "",
  "Revenue is shown for each region.": "",
  "The most recent revenue figures are below.": "",
  "| Region | Highest revenue |\n|-|-|\n| North | none |": "",
  "<!-- South's revenue rose. -->": "",
  "South's [revenue rose](#literal).": "",
});

table("a direction that belongs to a number is left to its claim", {
  "South's revenue fell to «$31,900».": "",
  "South's revenue fell from «$35,800» to «$31,900».": "",
  "North's revenue was more than «$47,300».": "",
  "North's revenue rose to «$47,300», and South's rose too.": "false",
});

Deno.test("a statement has its clause, its kind, what the rows show and the cells", () => {
  const [{ hint: _, ...statement }] =
    judged("Costs were dull, but South's revenue rose.").statements;
  assert.deepEqual(statement, {
    text: "South's revenue rose",
    line: 1,
    column: 22,
    start: 21,
    end: 41,
    kind: "direction",
    verdict: "false",
    message: "revenue usd of South went from 35800 in August 2026 to 31900 in September 2026",
    cells: [{ step: "sales", rows: [1, 3], columns: ["revenue_usd"] }],
  });
  const kinds = (text) => judged(text, { steps: [MONTHLY] }).statements.map(({ kind }) => kind);
  assert.deepEqual(
    kinds(
      "North outsold East. North ranked first. All regions grew. Revenue hit a record. " +
        "Revenue rose for a second month in a row.",
    ),
    ["comparison", "rank", "all_or_none", "record", "streak"],
  );
});

Deno.test("the length of a streak needs no claim once the rows have settled it", () => {
  const read = (text) => judged(text, { steps: [MONTHLY] });
  const settled = read("North's revenue has risen for three months in a row.");
  assert.deepEqual([settled.uncited, settled.set_aside.map(({ reason }) => reason)], [[], [
    "statement",
  ]]);
  const open = read("North's morale has risen for three months in a row.");
  assert.deepEqual(open.uncited.map(({ text }) => text), ["three"]);
});

Deno.test("rows that a query has cut off prove no rank and no record", () => {
  const verdict = (text, sql, rows) =>
    judged(text, { steps: [{ ...step("top", rows), kind: "query", sql }] }).statements[0].verdict;
  const two = [{ region: "West", revenue: 95 }, { region: "North", revenue: 80 }];
  const top = "select region, revenue from r order by revenue desc limit 2";
  assert.equal(verdict("West had the highest revenue.", top, two), "true");
  assert.equal(verdict("West had the highest revenue.", top, two.slice(0, 1)), "true");
  assert.equal(verdict("West had the lowest revenue.", top, two.slice(0, 1)), "unresolved");
  assert.equal(verdict("North had the lowest revenue.", top, two), "unresolved");
  assert.equal(
    verdict("West had the highest revenue.", "select * from r limit 2", two),
    "unresolved",
  );
  const months = [{ month: "2026-08", revenue: 1 }, { month: "2026-09", revenue: 2 }];
  assert.equal(verdict("Revenue hit a record.", "select * from r", months), "true");
  assert.equal(
    verdict("Revenue hit a record.", "select * from r where month >= '2026-08'", months),
    "unresolved",
  );
});

Deno.test("a column of changes shows a direction by its sign", () => {
  const steps = [
    step("growth", [{ region: "North", revenue_growth: 14.8 }, {
      region: "South",
      revenue_growth: -10.9,
    }]),
  ];
  const verdicts = (text) => judged(text, { steps }).statements.map(({ verdict }) => verdict);
  assert.deepEqual(
    verdicts(
      "North's revenue rose. All regions grew. South had the biggest fall. North's costs rose.",
    ),
    ["true", "false", "true", "unresolved"],
  );
});

Deno.test("a rate is not added up, and steps that disagree settle nothing", () => {
  const rates = step(
    "rates",
    SALES_ROWS.map(({ month, region, orders }) => ({ month, region, return_rate: orders / 1000 })),
  );
  assert.equal(
    judged("The return rate rose.", { steps: [rates] }).statements[0].verdict,
    "unresolved",
  );
  const other = step(
    "restated",
    SALES_ROWS.map((row) => ({ ...row, revenue_usd: 90000 - row.revenue_usd })),
  );
  const steps = [SALES, other];
  assert.match(
    judged("South's revenue fell.", { steps }).statements[0].message,
    /sales, restated do not agree/,
  );
  assert.equal(
    judged("South made «$31,900», and its revenue fell.", { steps }).statements[0].verdict,
    "true",
  );
});

table("a rank that is said of several measures or periods must hold for each", {
  "South had the highest revenue and costs.": "false",
  "South had the fewest orders in August and September.": "true",
  "South had the most orders in August and September.": "false",
  "North and South had the most orders.": "true",
});

table("a tie for the last of the places that are named settles nothing", {
  "Tents and Boots had the most orders.": "unresolved",
  "Tents, Boots and Maps had the most orders.": "true",
}, {
  steps: [
    step(
      "products",
      Object.entries({ Tents: 9, Boots: 5, Maps: 5, Ropes: 1 })
        .map(([product, orders]) => ({ product, orders })),
    ),
  ],
});

table("what is compared with may come first, and is not added up", {
  "Compared with South, North had higher revenue in September.": "true",
  "Compared with North, South had higher revenue in September.": "false",
  "Compared with August, South's revenue was higher.": "false",
  "West's revenue in September was higher than North's and South's combined.": "unresolved",
}, { steps: [MONTHLY] });

table("words that widen or narrow a statement are not dropped", {
  "Revenue was higher than costs in every region.": "true",
  "Orders were lower than in August in every region.": "false",
  "Revenue rose in every region but South.": "true",
  "Every region but North grew its revenue.": "false",
  "North's revenue was higher than South's in every month.": "unresolved",
  "North's revenue only rose in September.": "unresolved",
  "North has been the largest region by revenue since August.": "unresolved",
  "North saw its revenue fall.": "false",
  "North's revenue stopped rising.": "unresolved",
  "South had a better month than North.": "unresolved",
  "North's revenue was slightly higher than South's in September.": "unresolved",
  "North's revenue was much higher than South's in September.": "true",
});

table("words that count rows or add them up are left for a person", {
  "In September West had more revenue than the rest.": "unresolved",
  "Half of the regions saw revenue rise every month.": "unresolved",
  "The top two regions in September were West and East.": "unresolved",
}, { steps: [MONTHLY] });

table("words for how long or how much must hold too", {
  "North's revenue rose again in September.": "true",
  "North's revenue rose again in July.": "unresolved",
  "North's revenue continued to rise in July.": "unresolved",
  "West remained the largest region in August.": "true",
  "West remained the largest region in July.": "unresolved",
  "South's revenue fell sharply in September.": "true",
  "South's revenue fell sharply in August.": "unresolved",
  "South's revenue plunged in August.": "unresolved",
  "South's revenue fell slightly in August.": "true",
  "South's revenue fell slightly in September.": "unresolved",
}, { steps: [MONTHLY] });

table("what is added to a statement is a statement too", {
  "In September West had the highest revenue, followed by North.": "true true",
  "In September West had the highest revenue, followed by East.": "true false",
  "In September South's revenue fell, as did West's.": "true true",
  "In September South's revenue fell, and so did North's.": "true false",
  "In September total revenue fell despite growth in South.": "true false",
}, { steps: [MONTHLY] });

table("most of something is more than all the rest together", {
  "In September West accounted for most of the revenue.": "false",
  "North accounted for the majority of orders.": "true",
  "Most of the orders came from South.": "false",
  "Most of the regions were up.": "unresolved",
}, {
  steps: [
    MONTHLY,
    step("orders", SALES_ROWS.map(({ month, region, orders }) => ({ month, region, orders }))),
  ],
});

table("a finding in looser words is listed for a person", {
  "South dominated.": "unresolved",
  "South led the way.": "unresolved",
  "South came out on top.": "unresolved",
  "South was our top-performing region.": "unresolved",
  "South was number one for orders.": "unresolved",
  "South edged out North.": "unresolved",
  "South's revenue was on a par with North's.": "unresolved",
  "North's revenue softened.": "unresolved",
  "South's orders picked up.": "unresolved",
  "South gained ground.": "unresolved",
  "South posted strong growth.": "unresolved",
  "Orders rose outside North.": "unresolved",
  "South's revenue hit a new high.": "false",
});

table("a purpose accounts only for the words that describe all of its rows", {
  "North's wholesale revenue rose.": "true",
  "North's online revenue rose.": "unresolved",
  "North's voucher revenue rose.": "unresolved",
  "Revenue rose in one region.": "unresolved",
}, {
  steps: [{
    ...SALES,
    purpose: "Wholesale takings by region, online and in store, excluding vouchers",
  }],
});

table("two measures side by side are a part of a whole, or something else", {
  "Registered rentals fell.": "true",
  "Registered rentals grew.": "false",
  "Rentals grew.": "true",
  "Unit cost rose.": "unresolved",
}, {
  steps: [step("hire", [
    { month: "2026-08", rentals: 100, registered: 80, units: 10, cost: 200 },
    { month: "2026-09", rentals: 110, registered: 70, units: 20, cost: 300 },
  ])],
});

table('a row called "Other" is one part among the rest', {
  "Revenue rose.": "false",
  "Revenue fell.": "true",
}, {
  steps: [step(
    "sales",
    [["2026-08", "Web", 90], ["2026-08", "Other", 5], ["2026-09", "Web", 60], [
      "2026-09",
      "Other",
      8,
    ]]
      .map(([month, channel, revenue]) => ({ month, channel, revenue })),
  )],
});

table("the largest gap may be the one that is furthest below zero", {
  "South had the largest variance.": "unresolved",
  "North had a larger variance than South.": "unresolved",
  "North had a larger variance than East.": "true",
}, {
  steps: [step(
    "budget",
    Object.entries({ North: 4, South: -90, East: 1 }).map(([region, variance]) => ({
      region,
      variance,
    })),
  )],
});

table("a step with one column of values and short labels must account for every word", {
  "Web signups rose.": "true",
  "Paid Web signups rose.": "unresolved",
  "App had more signups than Web.": "true",
  "App had more enterprise signups than Web.": "unresolved",
}, {
  steps: [step(
    "kpis",
    [["2026-08", "Web", 10], ["2026-09", "Web", 15], ["2026-08", "App", 30], ["2026-09", "App", 20]]
      .map(([month, channel, value]) => ({ month, metric: "signups", channel, value })),
  )],
});

table("lengthy labels may be paraphrased, but not with a word that could turn the finding round", {
  "Tenants were more likely than owners to say the bus service is good.": "true",
  "Owners were more likely than tenants to have no car.": "false",
  "Tenants were more likely than owners to give the bus service lower marks.": "unresolved",
  "Tenants were more likely than owners to use the bus service outside town.": "unresolved",
}, {
  steps: [step(
    "survey",
    Object.entries({ "thinks the bus service is good": [60, 40], "has no car": [35, 10] })
      .flatMap(([answer, [a, b]]) => [
        { answer, tenure: "tenants", value: a },
        { answer, tenure: "owners", value: b },
      ]),
  )],
});

table("a bound that goes the other way does not name a band", {
  "Shops with less than 20 staff had the highest turnover.": "true",
  "Shops with more than 20 staff had the highest turnover.": "unresolved",
}, {
  steps: [step(
    "turnover",
    Object.entries({ "less than 20 staff": 9, "20 to 99 staff": 5, "100 or more staff": 3 })
      .map(([size, value]) => ({ size: `shops with ${size}`, value })),
  )],
});

const typed = (header, ...rows) =>
  [header, header.replaceAll(/[^|]+/g, "-"), ...rows].map((row) => `|${row}|`).join("\n");

table("a typed table's totals must foot, within rounding", {
  [typed("Region|Revenue", "North|$47,300", "South|$31,900", "Total|$79,200")]: "true",
  [typed("Region|Revenue", "North|$47,300", "South|$31,900", "**Total**|$97,200")]: "false",
  [typed("Region|Revenue", "All regions|$97,200", "North|$47,300", "South|$31,900")]: "false",
  [typed("Region|Revenue", "North|$47.3K", "South|$31.9K", "Total|$79.3K")]: "true",
  [typed("Region|Revenue", "North|$47.3K", "South|$31.9K", "Total|$79.4K")]: "false",
  [typed("Region|Aug|Sep|Total", "North|512|583|1,095", "South|431|398|892")]: "true false",
  [typed("Region|Share", "North|60%", "South|30%", "Total|100%")]: "false",
  [typed("Item|Cost", "A|1", "B|2", "Subtotal|3", "C|10", "D|20", "Subtotal|30", "Total|33")]:
    "true true true",
  [typed("Item|Cost", "A|10", "of which tax|2", "B|20", "Total|30")]: "true",
  [typed("Region|Basket", "North|81", "South|80", "Total|80")]: "unresolved",
  [typed("Region|Average order|Growth", "North|81|15%", "South|60|-11%", "Total|72|3%")]: "",
  [typed("Item|Units|Price|Total", "A|3|20|60")]: "",
  [typed("Figure|Value", "Orders|981", "Customers|400", "Total revenue|79,200")]: "",
});

const revenue = (where, agg) => ({ step: "sales", where, expr: "revenue_usd", ...agg && { agg } });
const september = (region) => revenue({ month: "2026-09", region });
const leads = (region, agg = "max") => (
  {
    kind: "comparison",
    left: september(region),
    is: "=",
    right: revenue({ month: "2026-09" }, agg),
  }
);

Deno.test("a claim of the kind comparison pins a statement to its rows", () => {
  const { claims: [claim], statements, uncited } = judged("North was [the best region](#C1).", {
    claims: [{ ...leads("North"), check_words: false }],
  });
  assert.deepEqual([statements, uncited], [[], []]);
  const { text, verdict, actual, formula, cells } = claim;
  assert.deepEqual({ text, verdict, actual, formula, rows: cells.map(({ rows }) => rows) }, {
    text: "the best region",
    verdict: "ok",
    actual: 47300,
    formula: "47300 = max(47300, 31900)",
    rows: [[2], [2, 3]],
  });
  const profit = { step: "sales", expr: "revenue_usd - cost_usd", agg: "min" };
  const all = judged("[All 2 regions were profitable](#C1).", {
    claims: [{ kind: "comparison", left: profit, is: ">", right: 0, check_words: false }],
  });
  assert.deepEqual([all.claims[0].verdict, all.statements], ["ok", []]);
});

Deno.test("a pinned statement is held if its claim fails, or backs other words", () => {
  const found = (text, claim) => {
    const [{ verdict, message }] = judged(text, { claims: [claim] }).claims;
    return `${verdict}: ${message}`;
  };
  assert.match(
    found("South was [the best region](#C1).", leads("South")),
    /^mismatch.*31900.*47300/,
  );
  assert.match(
    found("South was [the best region](#C1).", leads("North")),
    /^mismatch: The words name South/,
  );
  assert.match(
    found("[South was the largest region](#C1).", leads("North")),
    /^mismatch: The words name South/,
  );
  assert.match(
    found("North [did best](#C1) in August.", leads("North")),
    /^mismatch: The words name August/,
  );
  assert.match(
    found("South was [the largest](#C1).", leads("South", "min")),
    /^mismatch: "largest" goes the other way/,
  );
  assert.match(found("South was [the smallest](#C1).", leads("South", "min")), /^ok/);
  const beats = {
    kind: "comparison",
    left: september("North"),
    is: ">",
    right: september("South"),
  };
  assert.match(found("North [outsold](#C1) South.", beats), /^ok/);
  assert.match(found("South [outsold](#C1) North.", beats), /^mismatch/);
  assert.match(found("West [did best](#C1).", leads("West")), /^no_such_row/);
  assert.match(parse([{ ...beats, right: beats.left }]).problems[0].message, /against itself/);
  assert.match(parse([{ ...beats, format: "0" }]).problems[0].message, /no value to format/);
});

table("a column's name that only says who is compared is not what they are compared by", {
  "Town Centre members had a higher lapse rate than Harbour members.": "true",
  "Town Centre members had a lower lapse rate than Harbour members.": "false",
  "Town Centre had a lower lapse rate than Harbour members.": "unresolved",
  "Town Centre had fewer members than Harbour.": "true",
  "Town Centre members were fewer than Harbour members.": "true",
}, {
  steps: [step("gyms", [
    { gym: "Town Center", members: 310, lapse_rate: 18.5 },
    { gym: "Harbor", members: 540, lapse_rate: 6.2 },
  ])],
});

table("a second comparison needs no second than", {
  "North had more orders than South, and made more revenue.": "true true",
  "North had more orders than South, but made less revenue.": "true false",
});

table("a rank of periods is listed, though no step has them", {
  "March was the busiest month.": "unresolved",
}, { steps: [step("gyms", [{ gym: "Harbor", members: 540 }])] });

const east = (month) => ({ step: "monthly", where: { month, region: "East" }, expr: "revenue" });

table("a bare superlative beside a change is not judged by the level", {
  "Growth in East:\n\n- Highest: August, [+60%](#C1)": "unresolved",
  "East's revenue was highest in July, up [25%](#C2).": "false",
}, {
  steps: [MONTHLY],
  claims: [
    { kind: "pct_change", from: east("2026-07"), to: east("2026-08") },
    { kind: "pct_change", from: east("2026-06"), to: east("2026-07") },
  ].map((claim, i) => ({ ...claim, text: ["+60%", "25%"][i] })),
});
