import assert from "node:assert/strict";
import { scanDocument } from "../../lib/prose/scan.ts";
import { markdown } from "../claims/support.ts";

/** In each, «a quantity» looks like something that a rule sets aside. Other numerals need no claim. */
const DRAFTS = [
  // Versions.
  "We counted the servers, and found MySQL «45».",
  "Votes: MySQL «45», PostgreSQL «38».",
  "Votes: Python «3», Julia «5».",
  "- PostgreSQL «38.5»",
  "We gave Apache «12» stars.",
  "We ran it on MySQL «45» servers.",
  "We gave Microsoft Excel «2000» rows.",
  "Ratings: Python «3.9», Julia «4.2».",
  "It ran on MySQL 8 and in PostgreSQL 15.2, with Python 3.\n\n- MySQL Server 8.0\n- Python 3.11",
  // Parts of a document, and things numbered in turn.
  "Units sold: Table «12», Chair «30».",
  "Signups: Test «8», Control «5».",
  "Calls by shift: Night «12», Day «41».",
  "Hires: Goal «5» vs Actual «7».",
  "Table 2: North «583», South «398». See also: Table 3, Figure 4.",
  "Orders per working day «41».",
  "Orders on our busiest day «41», in a typical week «90».",
  "The margin was thin, with the bottom line «12».",
  "North is No. «1» in sales.",
  "It climbed to No. «3».",
  "Note «3» shops closed.",
  "At each stage «three» people left.",
  // Identifiers.
  "Revenue per user «150000».",
  "Visitors with no ID «583».",
  "They asked for ID «12 times».",
  "We sold nearly«500», and kept only«12».",
  "|No ID|Rows|\n|-|-|\n|«12»|«5»|\n|«14»|«6»|",
  "|Site|Valid ID|\n|-|-|\n|North|«5009»|",
  "Complaints came from North [«12»], South [«14»].",
  "It cost «USD500».",
  // Dates and times.
  "The split was «20/30/50».",
  "We shipped «12» May orders late.",
  "The 12 May orders were late, and on 3 June sales fell.",
  "Orders by quarter: Q1 «1950», Q2 «2010».",
  "Orders by month: May «2040», June «1875».",
  "Orders by month: December 2025, January 2026.",
  "The staff ratio is «1:20».",
  "The odds were «1:50».",
  "She ran at «4:30» per km.",
  "Calls ended after «2:15» minutes.",
  "In August «1950» buyers came.",
  "It failed in «2000» of the trials.",
  "The fund pays for «2020» places.",
  "Stock fell to «1999».",
  "We sold it for «1999».",
  "The laptop retails for «1999».",
  "We hoped for «2000», and got fewer.",
  "We shipped in March «2000» units.",
  "The «2010» who left were young.",
  "The «2019» surveyed said no.",
  "Of the «2015» responding, most left.",
  // The size of a list.
  "## Top «3» customers bring «80%» of sales",
  "## The top «5» stores are all coastal",
  "The data show the top «5» buyers spent most.",
  "Task: find the top 5 buyers. We want to identify the top 3 stores.",
  // Numbering.
  "North «12» – up on last year\n\nSouth «13» – down",
  "Score «7»: too low\n\nScore «8»: fair",
  "Rank «1»: North\n\nRank «2»: South",
  "## «4.5» Stars\n\n## «4.6» Stars",
  "- «4.1» Stars\n- «4.2» Stars\n- «4.3» Stars",
  "- «2.1 Million» riders came\n- «2.2 Million» riders left\n- «2.3 Million» riders stayed",
  "- «3.2» Orders per rider\n- «3.1» Visits per rider\n- «3.3» Calls per rider",
  "- 3.1 Count the hosts\n- 3.2 Find the price\n- 3.3. Rank the areas\n- «3.9» Stars on average",
  "Data Source 1 — Orders\n\nData Source 2 — Stores\n\nOpen Stores «3» — all coastal",
  "## Part 1 Introduction\n\n## Part 2 Analysis\n\n## Only «1» Store Grew\n\n## Only «2» Stores Fell",
  "- 01 Import\n- 02 Cleaning\n- «07» Stores closed",
  // Places.
  "It is dearest in zip codes 90210, 90077 and 93063, and in ZIP code 78704.",
  "Residents per zip code «12000».",
  "We cover zip codes of «25000» residents.",
  "Distinct zip codes «33120».",
  "It lies at 26° 38' 56.7'' N, 81.8520° W (latitude 26.6490).",
  "The front moved «5»° N, within («26.649090», «81.852070»).",
  // Code outside a fence.
  "Use DECIMAL(5,4), VARCHAR(50) and slide_layouts[0], then order by 1 desc limit 5;",
  "We cut each order by «1», to the limit «5»; the float («50») held.",
  // Words.
  "«One» of «12» stores shut. North is one of the «11» left.",
  "Visitors number «twelve».",
  "«One» of every «five» orders was late.",
  "Only «one» of the stores shut.",
];

for (const marked of DRAFTS) {
  Deno.test(`the quantities of ${JSON.stringify(marked)}`, () => {
    const { passages } = scanDocument(markdown(marked.replaceAll(/[«»]/g, "")));
    assert.deepEqual(
      passages.flatMap(({ numerals }) => numerals.map(({ text }) => text)),
      Array.from(marked.matchAll(/«(.+?)»/g), (found) => found[1]),
    );
  });
}
