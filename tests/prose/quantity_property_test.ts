import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Decimal } from "../../lib/core/decimal.ts";
import { isWithinRounding, readQuantity, writeLike } from "../../lib/prose/quantity.ts";
import { findNumberWords, quantityAt } from "../../lib/prose/spans.ts";

const RUNS = { seed: 3, numRuns: 1000 };

const values = fc.tuple(fc.integer({ min: -2e9, max: 2e9 }), fc.integer({ min: -9, max: 4 }))
  .map(([units, power]) => new Decimal(`${units}e${power}`));
const decimals = fc.integer({ min: 0, max: 4 });
const ENGLISH = [undefined, "en-GB", "en-IN"];
const locales = fc.constantFrom(...ENGLISH, "de", "de-CH", "fr", "es", "it", "pt-BR", "sv", "pl");

function formatter(locale, { places, ...options }) {
  const digits = { minimumFractionDigits: places, maximumFractionDigits: places };
  return new Intl.NumberFormat(locale ?? "en-US", { ...digits, ...options });
}

/** It holds for the value, and for nothing more than a last digit away from it. */
function assertVerifies(text, { value, lastDigit, locale = undefined }) {
  const quantity = readQuantity(text, { locale });
  assert.ok(quantity, `${text} has no reading`);
  const moved = [0, 1.001, -1.001, 1000].map((by) => value.plus(Decimal.mul(lastDigit, by)));
  const verdicts = moved.map((actual) => isWithinRounding(quantity, actual));
  assert.deepEqual(verdicts, [true, false, false, false], text);
}

function assertFoundWhole(text, locale) {
  const sentence = `It was ${text} then.`;
  const { start, end } = quantityAt(sentence, sentence.search(/\d/), { locale });
  assert.equal(sentence.slice(start, end), text);
}

Deno.test("what Intl writes in any locale is found, verifies and is written back", async () => {
  const styles = fc.constantFrom(
    {},
    { useGrouping: false },
    { signDisplay: "always" },
    { style: "unit", unit: "percent" },
    { style: "currency", currency: "EUR" },
    { style: "currency", currency: "GBP", currencyDisplay: "code" },
    { style: "currency", currency: "USD", currencyDisplay: "narrowSymbol" },
    { style: "currency", currency: "EUR", currencySign: "accounting" },
  );
  await fc.assert(
    fc.property(values, decimals, locales, styles, (value, places, locale, style) => {
      const format = formatter(locale, { places, signDisplay: "negative", ...style });
      const text = format.format(value.toFixed());
      assertVerifies(text, { value, lastDigit: `1e-${places}`, locale });
      if (!text.startsWith("(")) assertFoundWhole(text, locale);
      const quantity = readQuantity(text, { locale });
      if (!quantity.value.isZero()) assert.equal(writeLike(quantity, value), text);
    }),
    RUNS,
  );
});

Deno.test("Intl's compact and scientific numbers verify at their own scale", async () => {
  const styles = fc.constantFrom(
    { notation: "compact" },
    { notation: "compact", compactDisplay: "long" },
    { notation: "scientific" },
  );
  const languages = fc.constantFrom(undefined, "en-GB", "de", "fr", "pt-BR", "sv", "pl");
  await fc.assert(
    fc.property(values, decimals, languages, styles, (value, places, locale, style) => {
      const format = formatter(locale, { places, useGrouping: false, ...style });
      const text = format.format(value.toFixed());
      const shown = new Decimal(/\d[\d.,]*/.exec(text)?.[0].replace(",", ".") ?? 0);
      // The scale cannot be told from a zero, nor from the French "mille".
      fc.pre(!shown.isZero());
      const power = value.abs().dividedBy(shown).log().round().minus(places);
      assertVerifies(text, { value, lastDigit: `1e${power}`, locale });
      assertFoundWhole(text, locale);
    }),
    RUNS,
  );
});

Deno.test("any currency, scale and unit around the digits verifies", async () => {
  const frames = fc.constantFrom(
    ["$#M", 6],
    ["£# billion", 9],
    ["US$#bn", 9],
    ["# thousand EUR", 3],
    ["#k", 3],
    ["#x", 0],
    ["# times", 0],
    ["# pp", 0],
    ["# percent", 0],
    ["# basis points", -2],
  );
  const minuses = fc.constantFrom("-#", "−#", "(#)");
  const marks = fc.constantFrom(",", "", "\u2009", "\u00A0");
  await fc.assert(
    fc.property(values, decimals, frames, minuses, marks, (count, places, frame, minus, mark) => {
      const digits = formatter("en", { places }).format(count.abs().toFixed());
      const size = frame[0].replace("#", () => digits.replaceAll(",", mark));
      const text = count.lt(0) ? minus.replace("#", () => size) : size;
      const value = count.times(`1e${frame[1]}`);
      assertVerifies(text, { value, lastDigit: `1e${frame[1] - places}` });
    }),
    RUNS,
  );
});

const SMALL = ("one two three four five six seven eight nine ten eleven twelve thirteen fourteen " +
  "fifteen sixteen seventeen eighteen nineteen").split(" ");
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const LARGE = [[1e9, "billion"], [1e6, "million"], [1e3, "thousand"], [100, "hundred"]];

function spell(number, and) {
  if (number < 20) return SMALL[number - 1];
  const [size, name] = LARGE.find(([size]) => number >= size) ?? [10];
  const [count, rest] = [Math.floor(number / size), number % size];
  if (!name) return TENS[count - 2] + (rest ? `-${spell(rest)}` : "");
  const tail = rest ? `${and && rest < 100 ? " and" : ""} ${spell(rest, and)}` : "";
  return `${spell(count, and)} ${name}${tail}`;
}

Deno.test("any whole number in words is found and verifies", async () => {
  const numbers = fc.oneof(fc.integer({ min: 1, max: 1100 }), fc.integer({ min: 1, max: 2e9 }));
  await fc.assert(
    fc.property(numbers, fc.boolean(), (number, and) => {
      const text = spell(number, and);
      const [lastDigit] = LARGE.slice(0, 3).find(([, name]) => text.endsWith(name)) ?? [1];
      assertVerifies(text, { value: new Decimal(number), lastDigit });
      assert.deepEqual(findNumberWords(`Of ${text} riders`), [{ start: 3, end: 3 + text.length }]);
    }),
    RUNS,
  );
});

Deno.test("a correction in any manner is itself right", async () => {
  const examples = fc.constantFrom(
    ..."$1.2M|(3.2)%|$(1.2) million|.87|1.0e-3|1 × 10⁶|25 bps|5 €|three|Two and a half million"
      .split("|"),
    ..."half a percent|a third|two-thirds|doubled|double|twice|tenfold|a million times".split("|"),
  );
  const near = fc.integer({ min: 0, max: 3000 }).map((units) => new Decimal(units).dividedBy(300));
  await fc.assert(
    fc.property(examples, fc.oneof(values, near), (example, value) => {
      const manner = readQuantity(example);
      const text = writeLike(manner, value);
      const written = readQuantity(text);
      const isPercent = manner.form === "fraction" && written?.unit === "%";
      assert.ok(written && isWithinRounding(written, isPercent ? value.times(100) : value), text);
    }),
    { ...RUNS, numRuns: 3000 },
  );
});
