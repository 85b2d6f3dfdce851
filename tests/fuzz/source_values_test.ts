import assert from "node:assert/strict";
import * as fc from "fast-check";
import { dates } from "../../lib/sources/typing/dates.ts";
import { numbers } from "../../lib/sources/typing/numbers.ts";
import { oneOf, runs, soup, text } from "./support.ts";

function valueOf(family, { written, convention, type }) {
  const spelling = family.read(written, convention);
  return spelling && family.cast(spelling, type);
}

Deno.test("a number that Intl writes is read back", async () => {
  const MARKS = {
    "en-US": ".",
    "en-IN": ".",
    "de-CH": ".",
    de: ",",
    fr: ",",
    sv: ",",
    "pt-BR": ",",
  };
  const formats = Object.entries(MARKS).flatMap(([locale, convention]) =>
    [
      {},
      { useGrouping: false },
      { notation: "scientific" },
      { style: "currency", currency: "USD", currencyDisplay: "narrowSymbol" },
      {
        style: "currency",
        currency: "GBP",
        currencyDisplay: "narrowSymbol",
        currencySign: "accounting",
      },
    ].filter(({ notation }) => !notation || locale !== "sv").map((style) => ({
      convention,
      format: new Intl.NumberFormat(locale, { ...style, maximumFractionDigits: 12 }),
    }))
  );
  const values = fc.tuple(fc.integer(), fc.nat(6)).map(([units, places]) => `${units}e-${places}`);
  const property = fc.property(values, oneOf(...formats), (value, { format, convention }) => {
    const written = format.format(value);
    assert.equal(valueOf(numbers, { written, convention, type: "float" }), Number(value), written);
  });
  await fc.assert(property, runs(2000));
});

Deno.test("whatever is read as a number keeps its digits and its sign", async () => {
  const pieces = [..."00159.,-+()$€ '−e", "000", "9007199254740993"];
  const property = fc.property(soup(pieces, 6), oneOf(".", ","), (written, convention) => {
    const spelling = numbers.read(written, convention);
    if (!spelling) return;
    const digits = (text) => text.replace(/\D/g, "").replace(/^0+/, "");
    assert.equal(digits(spelling.plain), digits(written));
    // With no digit, a dash beside a currency is the accounting zero, and no sign.
    if (!/\d/.test(written)) assert.equal(spelling.plain, "0");
    else assert.equal(spelling.plain.startsWith("-"), /(?<!e)[-−(]/.test(written));
    for (const type of numbers.types) {
      const quick = numbers.fastPath(type, convention)(written);
      if (quick !== undefined) assert.equal(quick, numbers.cast(spelling, type));
    }
  });
  await fc.assert(property, runs(5000));
});

Deno.test("a day or a time that Intl writes is read back", async () => {
  const ORDERS = { "en-US": "mdy", "en-GB": "dmy", "en-CA": "dmy", "en-AU": "dmy" };
  const formats = Object.entries(ORDERS).flatMap(([locale, convention]) =>
    ["numeric", "2-digit", "short", "long"].flatMap((month) =>
      [undefined, "h12", "h23"].map((hourCycle) => {
        const of = (parts) => new Intl.DateTimeFormat(locale, { ...parts, timeZone: "UTC" });
        const day = of({ year: "numeric", month, day: "numeric" });
        const time = hourCycle && of({ timeStyle: "medium", hourCycle });
        return { convention, day, time: locale === "en-CA" ? undefined : time };
      })
    )
  );
  const moments = fc.date({
    min: new Date("1600-01-01"),
    max: new Date("9999-01-01"),
    noInvalidDate: true,
  });
  const property = fc.property(moments, oneOf(...formats), (moment, { convention, day, time }) => {
    const written = day.format(moment) + (time ? `, ${time.format(moment)}` : "");
    assert.equal(
      valueOf(dates, { written, convention, type: time ? "timestamp" : "date" }),
      moment.toISOString().slice(0, time ? 19 : 10).replace("T", " "),
      written,
    );
  });
  await fc.assert(property, runs(2000));
});

Deno.test("an ISO timestamp is the instant that Temporal reads, and no day is made up", async () => {
  const upTo = (most) => fc.nat(most).map((n) => String(n).padStart(2, "0"));
  const day = text`${oneOf(1900, 2000, 2023, 2024, 9998)}-${upTo(13)}-${
    oneOf(upTo(32), 29, 30, 31)
  }`;
  const time = text`${upTo(24)}:${upTo(60)}:${upTo(59)}${oneOf("", ".5", ",120", ".000000001")}`;
  const zone = oneOf("Z", text`${oneOf("+", "-")}${upTo(14)}${oneOf("", ":30", "45")}`);
  const property = fc.property(day, time, zone, (day, time, zone) => {
    const written = `${day}T${time}${zone}`;
    const found = valueOf(dates, { written, convention: "dmy", type: "timestamp" });
    if (found === undefined) return assert.throws(() => Temporal.Instant.from(written));
    assert.ok(Temporal.Instant.from(written).equals(`${found}Z`));
  });
  await fc.assert(property, runs(2000));
  const fastPath = dates.fastPath("date");
  await fc.assert(
    fc.property(day, (day) => void (fastPath(day) && Temporal.PlainDate.from(day))),
    runs(1000),
  );
});
