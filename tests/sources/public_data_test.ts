import assert from "node:assert/strict";
import { shared, testWithShared } from "../support.ts";
import { readPath } from "./support.ts";

function valuesOf({ types, rows }, name) {
  const index = Object.keys(types).indexOf(name);
  return rows.map((row) => row[index]);
}

testWithShared("csv-spectrum", "every csv-spectrum file gives its published rows", async () => {
  const files = [...Deno.readDirSync(shared("csv-spectrum", "json"))];
  assert.equal(files.length, 11);
  for (const { name } of files) {
    const expected = JSON.parse(Deno.readTextFileSync(shared("csv-spectrum", "json", name)));
    const types = Object.fromEntries(Object.keys(expected[0]).map((column) => [column, "text"]));
    const path = shared("csv-spectrum", "csvs", name.replace(/json$/, "csv"));
    const { rows } = await readPath(path, { types });
    assert.deepEqual(rows, expected.map((row) => Object.values(row)), name);
  }
});

testWithShared("bike-sharing", "the hourly bike counts add up to the published total", async () => {
  const table = await readPath(shared("bike-sharing", "hour.csv"));
  const total = valuesOf(table, "cnt").reduce((sum, n) => sum + n);
  assert.deepEqual([table.rows.length, total, table.types.dteday], [17_379, 3_292_679, "date"]);
});

testWithShared("airbnb-sf", "listings keep their empty ratings and their superhosts", async () => {
  const types = { host_is_superhost: "boolean" };
  const table = await readPath(shared("airbnb-sf", "listings.csv"), { types });
  const count = (name, value) => valuesOf(table, name).filter((cell) => cell === value).length;
  assert.deepEqual(
    [table.rows.length, count("review_scores_rating", null), count("host_is_superhost", true)],
    [7146, 1421, 2931],
  );
});

testWithShared("adventureworks", "Namibia keeps its code, and a raw export loads", async () => {
  const countries = await readPath(shared("adventureworks", "oltp", "countryregion.csv"));
  assert.equal(countries.rows.find((row) => row[2] === "Namibia")[0], "NA");
  const path = shared("adventureworks", "raw", "DimProductSubcategory.csv");
  const { rows } = await readPath(path, { columns: ["id", "alt", "en", "es", "fr", "category"] });
  assert.equal(rows.length, 37);
  assert.deepEqual(rows[0], [1, 1, "Mountain Bikes", "Bicicleta de montaña", "VTT", 1]);
});

testWithShared(
  "adventureworks",
  "every table has the rows that its credit states @slow",
  async () => {
    const counts = {
      "internet_sales": 32_718,
      "oltp/address": 1675,
      "oltp/countryregion": 238,
      "oltp/customer": 19_820,
      "oltp/date": 731,
      "oltp/product": 504,
      "oltp/productcategory": 4,
      "oltp/productsubcategory": 37,
      "oltp/salesorderdetail": 5716,
      "oltp/salesorderheader": 1566,
      "oltp/salesorderheadersalesreason": 1710,
      "oltp/salesreason": 10,
      "oltp/salesterritory": 10,
      "oltp/stateprovince": 181,
      "oltp/store": 701,
    };
    for (const [name, count] of Object.entries(counts)) {
      assert.equal(
        (await readPath(shared("adventureworks", `${name}.csv`))).rows.length,
        count,
        name,
      );
    }
  },
);

testWithShared("adventureworks", "raw exports keep the numbers that SQL Server wrote", async () => {
  const raw = (name, width) =>
    readPath(shared("adventureworks", "raw", name), {
      columns: [..."abcdefghijklmn".slice(0, width)],
    });
  const calls = (await raw("FactCallCenter.csv", 14)).rows;
  assert.deepEqual([calls.length, ...calls[0].slice(-2)], [120, 0.03, "2014-05-01 00:00:00"]);
  const territories = (await raw("SalesTerritory.csv", 10)).rows;
  assert.deepEqual(territories[0].slice(4, 8), [7887186.7882, 3298694.4938, 0, 0]);
});
