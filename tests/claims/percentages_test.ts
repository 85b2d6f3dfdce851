import assert from "node:assert/strict";
import { planChart } from "../../lib/charts/chart_spec.ts";
import { resultSetOf } from "../../lib/claims/blocks/blocks.ts";
import { tabulate } from "../../lib/claims/blocks/table.ts";
import { claimToKeep, proposeClaims } from "../../lib/claims/cite/propose.ts";
import { judge, markdown, step } from "./support.ts";

/** One measure at both scales, under names that do not give it away. */
const sites = {
  ...step("sites", [
    { site: "North", v: 9.5, w: 0.095 },
    { site: "South", v: 50, w: 0.5 },
  ]),
  purpose: "",
  columns: [
    { name: "site", type: "text" },
    { name: "v", type: "decimal", unit: "%" },
    { name: "w", type: "decimal", unit: "%", scale: 100 },
  ],
};
const steps = [sites];
const cell = (expr, site = "North") => ({ step: "sites", where: { site }, expr });
const resultOf = (text, claim) =>
  judge(`It is ${text}.`, { claims: [{ text, kind: "value", ...claim }], steps }).claims[0];

for (const name of ["v", "w"]) {
  const [from, to] = [cell(name), cell(name, "South")];

  Deno.test(`every kind of claim takes the percentage ${name} in points`, () => {
    const cases = [
      [from, "9.5%", "0.095%", "950%"],
      [cell(`100 * ${name}`), "9.5%", "0.095%", "950%"],
      [cell(`${name} / 100`), "9.5%", "0.095%", "950%"],
      [to, "half"],
      [{ ...from, where: {}, agg: "max" }, "50%", "0.5%", "5,000%"],
      [{ kind: "change", from, to }, "40.5 pp", "0.405 pp", "4,050 pp"],
      [{ kind: "pct_change", from, to }, "426%", "4.26%", "42,632%"],
      [{ kind: "formula", expr: "b - a", inputs: { a: from, b: to } }, "40.5%", "0.405%"],
      [{ kind: "formula", expr: "100 * a / b", inputs: { a: from, b: to } }, "19%", "1,900%"],
    ];
    for (const [claim, right, ...wrong] of cases) {
      assert.deepEqual(
        [right, ...wrong].map((text) => resultOf(text, claim).verdict),
        ["ok", ...wrong.map(() => "mismatch")],
        JSON.stringify(claim),
      );
    }
    assert.equal(resultOf("950%", from).correction, "10%");
  });

  Deno.test(`a live number, a table and a chart show ${name} as a claim reads it`, () => {
    const live = judge("{{C1}}", { claims: [{ kind: "value", format: "0.0%", ...from }], steps });
    assert.deepEqual([live.claims[0].text, live.claims[0].verdict], ["9.5%", "ok"]);

    const { table } = tabulate(resultSetOf(sites), { wanted: [{ name, format: "0.0%" }] });
    assert.deepEqual(table.rows, [["9.5%"], ["50.0%"]]);

    const chart = planChart({ x: "site", y: name, percent: true }, resultSetOf(sites));
    assert.match(chart.description, /North: 9\.5%; South: 50\.0%/);
  });

  Deno.test(`cite finds ${name} with no conversion, and not a hundred times off`, () => {
    const only = { ...sites, columns: sites.columns.filter((c) => c.name === name || !c.unit) };
    const cited = (text) =>
      claimToKeep(
        proposeClaims({ document: markdown(`North had ${text}.`), claims: [] }, {
          steps: [only],
          vars: {},
        })[0],
      );
    assert.deepEqual(cited("9.5%"), {
      id: "C1",
      text: "9.5%",
      kind: "value",
      ...from,
      context: "North had …",
    });
    assert.deepEqual([cited("950%"), cited("0.095%")], [undefined, undefined]);
  });
}

Deno.test("with no format, points get their sign and a fraction is shown as it is", () => {
  const result = resultSetOf(sites);
  assert.deepEqual(tabulate(result, {}).table.rows[0], ["North", "9.5%", "0.095"]);
  assert.match(planChart({ x: "site", y: "v" }, result).description, /\b9\.5%/);
});

Deno.test("a number with no percent sign is compared with the cell as it is", () => {
  const verdicts = [["9.5", "v"], ["0.095", "w"], ["9.5", "w"]]
    .map(([text, name]) => resultOf(text, cell(name)).verdict);
  assert.deepEqual(verdicts, ["ok", "ok", "mismatch"]);
});

Deno.test("a change from a fraction to points has no answer", () => {
  const change = { kind: "change", from: cell("w"), to: cell("v", "South") };
  const { verdict, message } = resultOf("49.9 pp", change);
  assert.equal(verdict, "no_such_row");
  assert.match(message, /at different scales/);
});
