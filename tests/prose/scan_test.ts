import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Decimal } from "../../lib/core/decimal.ts";
import { isWithinRounding, readQuantity, writeLike } from "../../lib/prose/quantity.ts";
import { scanDocument } from "../../lib/prose/scan.ts";
import { markdown, placed } from "../claims/support.ts";

const scanDraft = (text, options) => scanDocument(markdown(text), options);
const numerals = (markdown) => scanDraft(markdown).passages.flatMap((one) => one.numerals);
const texts = (markdown) => numerals(markdown).map(({ text }) => text);
const readings = (markdown, options) =>
  scanDraft(markdown, options).passages.flatMap((one) => one.numerals)
    .map(({ text, quantity }) => [text, quantity?.value.toNumber()]);

Deno.test("a number has a value, a tolerance and a unit", () => {
  const read = numerals("From 1,434 by −5.8, +2.20% (p = .87), 10–12 % in the top-3.")
    .map(({ quantity: q }) => [q.value.toNumber(), q.tolerance.toNumber(), q.unit]);
  assert.deepEqual(read, [
    [1434, 0.5, ""],
    [-5.8, 0.05, ""],
    [2.2, 0.005, "%"],
    [0.87, 0.005, ""],
    [10, 0.5, "%"],
    [12, 0.5, "%"],
    [3, 0.5, ""],
  ]);
});

Deno.test("a numeral is found with its sign, currency, scale and unit, and without brackets", () => {
  const cases = {
    "$1.2M": 1_200_000,
    "12k": 12_000,
    "£3.4 billion": 3_400_000_000,
    "1e-3": 0.001,
    "3.5x": 3.5,
    "2.1 pp": 2.1,
    "1\u202F234": 1234,
    "USD500": 500,
    "-$5": -5,
    "411.4": 411.4,
    "twenty-one": 21,
    "two and a half million": 2_500_000,
  };
  for (const [text, value] of Object.entries(cases)) {
    assert.deepEqual(readings(`It was (${text}) then.`), [[text, value]]);
  }
});

Deno.test("a numeral that cannot be read is found whole, and has no value", () => {
  for (const text of ["21,4", "1.234,5", "1.2.3", "½", "3½", "10²", "１２", "٣٤", "Ⅻ", "12abc"]) {
    assert.deepEqual(readings(`It was ${text} then.`), [[text, undefined]]);
  }
  assert.deepEqual(texts("More rentals² than DKK93 buys, up12"), ["²", "DKK93", "12"]);
  assert.deepEqual(scanDraft("It cost NGN500 or RM20.").setAside, []);
});

Deno.test("the locale decides what the separators mean", () => {
  assert.deepEqual(readings("1.234,5 und 10,5–12,5 %", { locale: "de" }), [
    ["1.234,5", 1234.5],
    ["10,5", 10.5],
    ["12,5 %", 12.5],
  ]);
});

Deno.test("the first end of a range has the scale and unit of the second", () => {
  const cases = {
    "10–12%": ["10%", "12%"],
    "10-12%": ["10%", "12%"],
    "10%-12%": ["10%", "12%"],
    "$1–2M": ["1000000", "2000000"],
    "$1-$2M": ["1000000", "2000000"],
    "10 to 12 percent": ["10%", "12%"],
    "from 40 to 2%": ["40%", "2%"],
    "between 3 and 4 million": ["3000000", "4000000"],
    "three to four million": ["3000000", "4000000"],
    "from 5 to 4 million": ["5000000", "4000000"],
    "3 and 4 million": ["3", "4000000"],
    "from 900 to 1.2 million": ["900", "1200000"],
    "500k to 2M": ["500000", "2000000"],
    "by $5 to 12%": ["5", "12%"],
  };
  for (const [text, expected] of Object.entries(cases)) {
    const read = numerals(text).map(({ quantity }) => `${quantity?.value}${quantity?.unit}`);
    assert.deepEqual([text, read], [text, expected]);
  }
});

Deno.test("a year is a date only where the words around it say so", () => {
  for (
    const text of [
      "In 2026, demand held.",
      "In 2026 rentals rose.",
      "In August 2026 rentals rose, as the August 2026 figures show.",
      "1. This\n\nA break.\n\n2. That",
      "It held in 2019, 2018 and 2017, respectively.",
      "Fiscal 2019 revenue held, as in fiscal years 2018 and 2017.",
      "It held in 2019 compared to 2018.",
      "It held in Aug '26, as in Q1 ’25.",
      "At the end of 2019 it held (2018: likewise).",
      "The 1990s, mid-2019, 2017/18 and 2019's end.",
      "| Year | 2019 |\n| - | - |\n| 2018 | |",
    ]
  ) assert.deepEqual([text, texts(text)], [text, []]);

  const counts = {
    "We had 2026 rentals.": ["2026"],
    "In August 1950 riders came.": ["1950"],
    "On 3 May 1950 people came.": ["1950"],
    "256. That is how many came.": ["256"],
    "In 2000 trips, nobody fell.": ["2000"],
    "Rentals went from 1950 to 2010.": ["1950", "2010"],
    "Rentals rose by 2030.": ["2030"],
    "Rentals were up 25% on 2024.": ["25%"],
    "Revenue was up 25% on 2024 rentals.": ["25%", "2024"],
    "Riverside accounted for 2010.": ["2010"],
    "It was 1900 in 2019 and 2020 in 2021.": ["1900", "2020"],
    "In 2019, 2020 riders came.": ["2020"],
    "Expect 1950–2000 a day.": ["1950", "2000"],
    "| Rentals per year |\n| - |\n| 2018 |": ["2018"],
  };
  for (const [text, expected] of Object.entries(counts)) assert.deepEqual(texts(text), expected);
});

Deno.test("the numerals of markup and of programs are listed too", () => {
  const draft = [
    "[a](https://example.com/7) ![b](c8.png) [d](#C1) e[^1]",
    "[^1]: (1) This, and (2) that.",
    "```sql\nlimit 10\n```",
    '<a href="p/9">f</a>',
  ].join("\n\n");
  assert.deepEqual(texts(draft), []);
  assert.deepEqual(scanDraft(draft).setAside.map(placed).map(Object.values), [
    ["https://example.com/7", 1, 5, "link target"],
    ["c8.png", 1, 33, "link target"],
    ["[^1]", 1, 51, "footnote mark"],
    ["[^1]", 3, 1, "footnote mark"],
    ["1", 3, 8, "list marker"],
    ["2", 3, 22, "list marker"],
    ["10", 6, 7, "code"],
    ["p/9", 9, 10, "link target"],
  ]);
});

Deno.test("a count that looks like a reference or a marker stays a quantity", () => {
  assert.deepEqual(
    texts("Note 3 stations shut. North (1) and South (2) led. Rentals per page 12. Table 40%"),
    ["3", "1", "2", "12", "40%"],
  );
});

Deno.test("only a number in a comment is hidden", () => {
  assert.deepEqual(numerals("5 <!-- 6 -->").map(({ hidden }) => hidden), [false, true]);
});

Deno.test("dates, times, identifiers and list markers are set aside, with the reason", () => {
  const cases = {
    date: [
      "2026-08",
      "2026-10-01 00:00:00",
      "29 October",
      "7–29 September 2026",
      "October 29, 2026",
      "August 2026",
      "May 3rd",
      "29/10/2026",
      "Oct. 29, 2026",
      "2026-Q3",
    ],
    time: ["14:30", "9 am", "7–9 pm"],
    ordinal: ["3rd", "21st"],
    reference: ["Table 2", "Note 6.2", "Form 10-K", "IFRS 16"],
    identifier: ["BQ13", "S6", "Q3", "CO₂", "COVID-19", "v1.2.3"],
    address: ["https://example.com/2026/7"],
  };
  for (const [reason, written] of Object.entries(cases)) {
    for (const text of written) {
      assert.deepEqual(texts(`See ${text} for it`), [], text);
      assert.deepEqual(scanDraft(`See ${text} for it`).setAside.map(placed), [{
        text,
        line: 1,
        column: 5,
        reason,
      }]);
    }
  }
  assert.deepEqual(scanDraft("## 2. Next\n\n1. go").setAside.map(placed), [
    { text: "2", line: 1, column: 4, reason: "list marker" },
    { text: "1", line: 3, column: 1, reason: "list marker" },
  ]);
});

Deno.test("a quantity next to a month or an identifier stays a quantity", () => {
  assert.deepEqual(
    texts(
      "In May 25 a day left, by June 8 riders, 12 may return; June 14%, July 2,000, August [9](#C1). Q3 256. It ended in 2000 trips.",
    ),
    ["25", "8", "12", "14%", "2,000", "9", "256", "2000"],
  );
});

Deno.test("every kind of Markdown text is read", () => {
  const draft = [
    "# Up 1",
    "| a |\n| - |\n| 2 |",
    '`3` [4](https://example.com/99 "5") ![up 6](99.png)',
    "```\n7\n```",
    '<table width="99"><tr><td>8</td><td>9</td></tr></table>',
    '<img alt="10"> <!-- 11 --> ~~12~~13[^99]',
    "[^99]: 14",
  ].join("\n\n");
  assert.deepEqual(
    texts(draft).map(Number).sort((a, b) => a - b),
    Array.from({ length: 14 }, (_, index) => index + 1),
  );
});

Deno.test("a number is what the reader sees, and maps back to what was written", () => {
  const draft = "\uFEFF😀 &amp; 2**5**6\r\n\r\n> a\r\n> &minus;5\\.8&#37; and 1<b>2</b>k 3\u200B4";
  assert.deepEqual(
    numerals(draft).map((
      { source: { text, line, column, ...source } },
    ) => [text, line, column, draft.slice(source.start, source.end)]),
    [
      ["256", 1, 10, "2**5**6"],
      ["−5.8%", 4, 3, "&minus;5\\.8&#37;"],
      ["12k", 4, 24, "1<b>2</b>k"],
      ["34", 4, 35, "3\u200B4"],
    ],
  );
});

Deno.test("no digit of a passage goes unreported", () => {
  const piece = fc.constantFrom(
    ..."0 1 25 2026 , . - − % $ k May BQ : / * _ in am".split(" "),
    " ",
    "\n",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 14 }), (pieces) => {
      for (const { text, numerals, setAside } of scanDraft(pieces.join("")).passages) {
        for (const { index } of text.matchAll(/\d/g)) {
          const covering = [...numerals, ...setAside].filter(({ start, end }) =>
            start <= index && index < end
          );
          assert.equal(covering.length, 1);
        }
      }
    }),
    { seed: 2, numRuns: 1000 },
  );
});

Deno.test("a value written in any style reads back, and not once it moves past the last digit", () => {
  const style = fc.constantFrom("1", "1,000.0", "+1.00%", "−1.000");
  fc.assert(
    fc.property(fc.integer(), style, (units, example) => {
      const value = new Decimal(units).dividedBy(10_000);
      const [{ quantity }] = numerals(`It is ${writeLike(readQuantity(example), value)} now.`);
      assert.ok(isWithinRounding(quantity, value));
      assert.ok(!isWithinRounding(quantity, value.plus(quantity.tolerance.times(2.1))));
    }),
    { seed: 2 },
  );
});

Deno.test("years that label amounts are dates, and a sum of the same size is not", () => {
  const flagged = (text) =>
    scanDraft(text).passages
      .flatMap(({ numerals }) => numerals.map(({ text }) => text));
  assert.deepEqual(flagged("Visits: 2021 = 40, 2022 = 50. 2022 is 25% higher than 2021."), [
    "40",
    "50",
    "25%",
  ]);
  assert.deepEqual(flagged("Visits: 2021 = 2000 + 21."), ["2021", "2000", "21"]);
  assert.deepEqual(flagged("It covers the whole 2021–2022 season."), []);
  assert.deepEqual(flagged("We expect some 2021–2022 visitors."), ["2021", "2022"]);
});
