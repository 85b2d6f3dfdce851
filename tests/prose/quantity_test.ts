import assert from "node:assert/strict";
import { Decimal } from "../../lib/core/decimal.ts";
import { isWithinRounding, readQuantity, writeLike } from "../../lib/prose/quantity.ts";

/** Each row is a text, its value, its tolerance and its unit. */
function assertReads(rows, { form = "digits", locale = undefined } = {}) {
  for (const [text, value, tolerance, unit = ""] of rows) {
    const read = readQuantity(text, { locale });
    assert.deepEqual(
      [text, read?.value.toNumber(), read?.tolerance.toNumber(), read?.unit, read?.form],
      [text, value, tolerance, unit, form],
    );
  }
}

function assertWrites(rows, { locale = undefined } = {}) {
  for (const [example, value, expected] of rows) {
    assert.equal(writeLike(readQuantity(example, { locale }), new Decimal(value)), expected);
  }
}

Deno.test("precision follows the last digit written, at its scale", () => {
  assertReads([
    ["1,200", 1200, 0.5],
    [".87", 0.87, 0.005],
    ["$1.2M", 1_200_000, 50_000],
    ["$1.20 Million", 1_200_000, 5000],
    ["£3.4 billion", 3_400_000_000, 50_000_000],
    ["£3.4\nbn", 3_400_000_000, 50_000_000],
    ["$5 mm", 5_000_000, 500_000],
    ["₹2.5 crore", 25_000_000, 500_000],
    ["12k", 12_000, 500],
    ["1e-3", 0.001, 0.0005],
    ["2.50E+04", 25_000, 50],
    ["1.2 × 10^-3", 0.0012, 0.00005],
    ["1.2×10⁶", 1_200_000, 50_000],
    ["12\u2009345\u202F678", 12_345_678, 0.5],
  ]);
});

Deno.test("a currency or a measure leaves the value as it is", () => {
  const texts = ["US$5", "5 €", "5\u00A0€", "EUR 5", "5 CHF", "Rs. 5", "$  5", "5km", "5mm", "5ms"];
  assertReads(texts.map((text) => [text, 5, 0.5]));
});

Deno.test("percentages, points and multiples have their unit", () => {
  assertReads([
    ["49.7 percent", 49.7, 0.05, "%"],
    ["49.7 per cent", 49.7, 0.05, "%"],
    ["49.7\u202F%", 49.7, 0.05, "%"],
    ["2.1 pp", 2.1, 0.05, "pp"],
    ["2-percentage-point", 2, 0.5, "pp"],
    ["25 basis points", 0.25, 0.005, "pp"],
    ["25bps", 0.25, 0.005, "pp"],
    ["3.5x", 3.5, 0.05, "x"],
    ["3.5 times", 3.5, 0.05, "x"],
    ["3-fold", 3, 0.5, "x"],
  ]);
});

Deno.test("any minus, or a pair of brackets, makes a number negative", () => {
  const texts = ["-4.1", "−4.1", "–4.1", "-$4.1", "$-4.1", "(4.1)", "$(4.1)", "($4.1)", "(4.1 €)"];
  assertReads([
    ...texts.map((text) => [text, -4.1, 0.05]),
    ["(3.2)%", -3.2, 0.05, "%"],
    ["(3.2%)", -3.2, 0.05, "%"],
    ["$(1.2) million", -1_200_000, 50_000],
  ]);
});

Deno.test("a locale gives the separators and the words for large numbers", () => {
  assertReads([
    ["1.234,5", 1234.5, 0.05],
    ["21,4 %", 21.4, 0.05, "%"],
    ["1.234", 1234, 0.5],
    ["1,2 Mio. €", 1_200_000, 50_000],
    ["1 Billion", 1e12, 5e11],
  ], { locale: "de" });
  assertReads([["1 234,5", 1234.5, 0.05]], { locale: "fr" });
  assertReads([["1'234.5", 1234.5, 0.05]], { locale: "de-CH" });
  assertReads([["12,34,567", 1_234_567, 0.5]], { locale: "en-IN" });
  assert.equal(readQuantity("21.4", { locale: "de" }), undefined);
});

Deno.test("what is ambiguous or malformed has no reading", () => {
  const texts = "21,4|1.234,5|1 234|12,34,567|0,123|007|1,234\u2009567|1.2.3|5.|(5|5)|(-5)|(1)2|" +
    "--5|-$-5|12q|5 m|1/3|½|5‰|10+|1e9999|5%%|| 5|a|hundreds|five five|third|two quarters| two";
  for (const text of [...texts.split("|"), "9".repeat(61)]) {
    assert.equal(readQuantity(text), undefined, text);
  }
});

Deno.test("words are as precise as the same number in digits", () => {
  assertReads([
    ["Three", 3, 0.5],
    ["twenty-one", 21, 0.5],
    ["minus four", -4, 0.5],
    ["a hundred and five", 105, 0.5],
    ["twelve hundred", 1200, 0.5],
    ["two dozen", 24, 0.5],
    ["half a dozen", 6, 0.5],
    ["three point one four", 3.14, 0.005],
    ["two million", 2_000_000, 500_000],
    ["two and a half million", 2_500_000, 50_000],
    ["a million and a half", 1_500_000, 50_000],
    ["a quarter of a million", 250_000, 12_500],
    ["one million two hundred thousand", 1_200_000, 500],
    ["two thousand and six", 2006, 0.5],
    ["ten per cent", 10, 0.5, "%"],
    ["half a percentage point", 0.5, 0.025, "pp"],
  ], { form: "words" });
});

Deno.test("fractions and multiples in words hold within 5%", () => {
  assertReads([
    ["half", 0.5, 0.025],
    ["a third", 1 / 3, 1 / 60],
    ["two-thirds", 2 / 3, 1 / 30],
    ["three quarters", 0.75, 0.0375],
    ["one in five", 0.2, 0.01],
  ], { form: "fraction" });
  assertReads([
    ["doubled", 2, 0.1, "x"],
    ["twice", 2, 0.1, "x"],
    ["halved", 0.5, 0.025, "x"],
    ["threefold", 3, 0.15, "x"],
    ["two and a half times", 2.5, 0.125, "x"],
    ["twenty times", 20, 0.5, "x"],
  ], { form: "multiple" });
  const holds = (value) => isWithinRounding(readQuantity("a third"), new Decimal(value));
  assert.deepEqual([0.316, 0.317, 0.35, 0.351].map(holds), [false, true, true, false]);
});

Deno.test("another value is written in the same format", () => {
  assertWrites([
    ["$1.2M", 1_349_000, "$1.3M"],
    ["$1.2M", -1_349_000, "-$1.3M"],
    ["EUR 1,000", 1_234_567, "EUR 1,234,567"],
    ["$(411.4)", -12.34, "$(12.3)"],
    ["(3.2)%", 4, "4.0%"],
    ["+1.0 pp", -0.04, "+0.0 pp"],
    ["−5.8", -7, "−7.0"],
    [".87", 0.5, ".50"],
    ["25 bps", 0.4, "40 bps"],
    ["1.0e-3", 0.0000996, "1.0e-4"],
    ["1.0E+04", 0.02, "2.0E-02"],
    ["1.2 × 10⁶", 0.00034, "3.4 × 10⁻⁴"],
  ]);
  assertWrites([["1.234,5 €", 98765.43, "98.765,4 €"]], { locale: "de" });
  assertWrites([["1,234", 12345678, "1,23,45,678"]], { locale: "en-IN" });
});

Deno.test("words stay words where they can say the value", () => {
  assertWrites([
    ["Three", 42, "Forty-two"],
    ["three", 1234, "1,234"],
    ["ten percent", 12.4, "twelve percent"],
    ["two and a half million", 3_520_000, "three and a half million"],
    ["two and a half million", 2_730_000, "2.7 million"],
    ["a third", 0.26, "a quarter"],
    ["one-third", 0.66, "two-thirds"],
    ["a third", 0.44, "44.0%"],
    ["doubled", 3.05, "tripled"],
    ["doubled", 1.5, "1.5 times"],
    ["three times", 2, "twice"],
    ["threefold", 5.1, "fivefold"],
  ]);
});
