import assert from "node:assert/strict";
import { faultOfPattern } from "../../lib/prose/patterns.ts";
import { scanDocument } from "../../lib/prose/scan.ts";
import { markdown } from "../claims/support.ts";

const scan = (text, options) => scanDocument(markdown(text), options);
const flagged = (text, options) =>
  scan(text, options).passages.flatMap(({ numerals }) => numerals.map(({ text }) => text));
const fence = (language, body) => `\`\`\`${language}\n${body}\n\`\`\``;

/** In each, «the quantities» are marked, and no other numeral needs a claim. */
const DRAFTS = [
  "Orders by month: May «25», June «17».",
  "Orders by month:\n\n- May «25»\n- June «17»",
  "We met on May 25, June 17 and July 2.",
  "Handle time fell from «12:45» to «4:35».",
  "|Team|Wait|\n|-|-|\n|A|«4:30»|",
  "We open from 9:00 to 17:30. Traffic fell at 14:32.",
  "It cost «R4500», with an R2 of «0.4».",
  fence("csv", 'year,region,orders,revenue\n2014,North,«583»,«473»\n2015,South,«398»,"«1,200»"'),
  fence("json", '{"orders": [«583»,«398»], "revenue": "«1,200»"}'),
  fence("sql", "select 1 limit 10"),
  fence("sql", "total_rows\n----------\n«10194»"),
  fence("", "SELECT 1 LIMIT 10"),
  fence("", "North «583»"),
  "## 📌 1. Summary",
  "## 2. Study\n\n### 2.1 Method\n\n### «4.5» Stars",
  "## 1️⃣ Summary",
  "# 1.0 INTRODUCTION\n\n## 1.1 Aims\n\n# 2.0 DATA\n\n## 3.Cleaning\n\n## «3» Key findings",
  "**1. Total sales**\n\n**2. Profit**\n\n**«12». That is the count.**",
  "![Screenshot 2024-03-22 163938](a.png) ![Screenshot 2025-05-07 at 10 41 36](b.png)",
  "## Top 10 customers\n\nWho are the top 5 buyers? The top «5» buyers spent most.",
  "It fell in 2017. Among them, 2017 saw the most, between 2009 and mid-May 2015.",
  "It is under Apache 2.0, and ran on SQL Server 2019.",
  fence("r", "[1] «33»"),
  "Trend 1: it grew.\n\nTrend 2: it held.\n\nScore «7»: too low.",
  "![Weekly totals (1)](a.png) This is from 2016, and leans to one side or the other.",
  "|#|User ID|Rank|\n|-|-|-|\n|1|50315|«1»|\n|2|50316|«2»|",
  "User 4057192912 joined on 3/12/16, and left in May, 2025.",
  fence("r", "n <- head(x, 5)\nn_distinct(x)\n[1] «33»\ny <- head(x, 7)"),
  fence("r", "head(x, 2)\n  a n\n  <chr> <int>\n1 a «1»\n2 b «2»\n«7» c «3»"),
  fence("r", "## 1. Load\nhead(x, 2)\n## [1] «33»\nround(x, 1)\n#> «4.5»"),
  fence("sql", "select 1\nlimit 10;\n\nregion | n\n-------+---\nNorth | «583»\n\nSELECT 2"),
  fence("sql", "select 1;\n+---+\n| «583» |\n+---+"),
  fence("sql", "-- 1. Count\nselect 1; -- «583» rows\n-- Result: «12»\nlimit 5"),
  fence("python", ">>> f(3,\n... 4)\n«0.85»\n>>> g(2)\n(«940», «15»)"),
  fence("python", "f(x, 3)\nNorth    «583»\nAccuracy: «0.85»\n«12»\ng(4)"),
  fence("r", "> glimpse(x, 3)\n«940» rows\n$ steps <dbl> «13»\n> «30» days «583»"),
  fence("r", 'names(x)\n [1] "a"\n [9] "b"\n[«12»] «7»'),
  fence("python", "x.head(2)\n   steps\n«0»  «583»"),
  fence("python", "f(3)\n# Output:\n# North «583»"),
  "- [2.1 Aims](#21-aims)\n- «2.3» Stars\n\n## 2.1 Aims\n\n## 2.2 Data",
  "- «4.5» Stars\n- «4.6» Stars\n\n# 2014\n\n«2014»",
  "- Top 10 customers by total sales\n- Top 5 most profitable products",
  "- Top «3» stores drive sales\n- Top «3» stores by sales fell\n- Top «3» are chains",
  "The following three steps clean it. This report answers 4 key questions.",
  "Users left after «three» steps. The audit has «four» recommendations.",
  "Here are «three» stores. It fell over the following «three» months.",
  "It differs between the two groups, and between the «two» stores that shut.",
  "Margin is (profit / sales) × 100. It was («5» / «20») × «100», or cost × «100».",
  "Churn (1 = yes, 0 = no) is a flag. A score of «1» = poor.",
  "Use pandas>=1.5 and NumPy 1.24+. Votes: pandas «4.5», score>=«1.5».",
  "The 7-day moving average rose in a «7»-day streak, under a «90»-day retention policy.",
  "![image 1](a.png) ![Orders «12»](b.png) ![«12»](c.png)",
  "It peaks around 5 - 7 pm. Orders: «5» - 7 pm was slow.",
  "|Store ID|Orders|\n|-|-|\n|7|«5»|\n|9|«6»|",
  "|Zip code|Orders|\n|-|-|\n|78704|«5»|\n|78702|«6»|",
  "|Order ID|Zip code|\n|-|-|\n|«0»|«11»|",
  "|Measure|Order ID|\n|-|-|\n|Distinct|«5009»|\n|Nulls|«0»|",
  "|Missing ID|Rows|\n|-|-|\n|«12»|«5»|\n|«14»|«6»|",
  "# 2014",
  "# Sales review 2014",
  "# Orders hit «2014»",
  "The data runs from 2014 to 2017.",
  "Sales grew «20%» from 2014 to 2017.",
  "Orders rose from «2014» to «2017».",
  "We began in 2014. Sales grew from 2014 to 2017.",
  "We had from «2014» to «2017» orders.",
  "It was «$4M» (2022), after a late-2021 peak, says the 2019 survey.",
  "We lost the «2019» new riders.",
  "- 2018: «4.1»",
  "The desk is open 08:00–11:59. Calls lasted «08:00»–«11:59».",
  "|Order Year|Last year|Orders per year|\n|-|-|-|\n|2014|«2015»|«2016»|",
  "Recommendation 1: close it. Finding 2 shows why.",
  "It peaked in week 41. Week 42 was flat.",
  "Orders this week «41», per day «6».",
  "We will: 1) close it; 2) move it.",
  "See the 10-K, the W-2, Form 1099 filings and the 401(k).",
  "Run 01_load.sql on 2019_trips.csv with Python 3.11.",
  "As shown [@lee:2019, p. 33; @2020report], and in other work [12].",
  "It was [«25»].",
  "---\ntitle: Sales rose «12%»\nweight: 3\nformat:\n  fig-width: 7\n---\n\nWe had «5».",
  "---\nNote: this is prose\nand has «5» in it\n---",
];

for (const marked of DRAFTS) {
  Deno.test(`the quantities of ${JSON.stringify(marked)}`, () => {
    const expected = Array.from(marked.matchAll(/«(.+?)»/g), (found) => found[1]);
    assert.deepEqual(flagged(marked.replaceAll(/[«»]/g, "")), expected);
  });
}

Deno.test("a pattern sets aside its numerals under its own name, but no amount and no link", () => {
  const setAside = ["Store #", "ticket ##", "Vision 2030"];
  const text =
    "STORE 12 sold 40, ticket #881 says. Store 5% off, store [7](#C1). Vision 2030 goals";
  assert.deepEqual(flagged(text, { setAside }), ["40", "5%", "7"]);
  assert.deepEqual(scan(text, { setAside }).setAside.map(({ text, reason }) => [text, reason]), [
    ["STORE 12", "pattern: Store #"],
    ["ticket #881", "pattern: ticket ##"],
    ["Vision 2030", "pattern: Vision 2030"],
  ]);
});

Deno.test("a pattern that would match numbers of every kind, or none, is refused", () => {
  assert.deepEqual(
    ["#", "$#", "#%", "of #", "was #.", "Store"].filter((p) => !faultOfPattern(p)),
    [],
  );
  assert.deepEqual(flagged("It was 12.", { setAside: ["(a+)+ .* #"] }), ["12"]);
});
