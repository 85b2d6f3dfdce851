import assert from "node:assert/strict";
import { writeLabel } from "../../lib/claims/live/format.ts";
import { EVERYTHING, runSession } from "../session/fixture.ts";
import { placed } from "./support.ts";
import { problemsOf } from "../support.ts";

const row = (key) => ({ step: "rows", where: { key }, expr: "n" });
const value = (id, format, key = "big") => ({ id, format, kind: "value", ...row(key) });
const change = (id, format, from, to) => ({
  id,
  format,
  kind: "pct_change",
  from: row(from),
  to: row(to),
});

function live(draft, claims, { config, options } = {}) {
  return runSession({
    draft,
    claims,
    config,
    declare: { auto_approve: EVERYTHING, vars: { month: "2026-09", least: 2, team: "R&D *west*" } },
    files: {
      "data/t.csv":
        "key,n,day,label\naug,256,2026-08-01,x\nsep,171,2026-09-07,[a](b) <i>|\noct,256,,\nbig,1234567.891,,\n",
      "models/steps/rows.sql": "select * from t",
    },
  }, options);
}

const plain = ({ text }) => text.replaceAll(/\[([^\]]*)\]\(#\w+\)/g, "$1");

Deno.test("a format is an example of the number, or a spreadsheet's pattern", async () => {
  const formats = ["0", "0.0", "#,##0", "0,000.00", "$1.2M", "+0", "12k"];
  const claims = formats.map((format, i) => value(`C${i}`, format));
  const session = await live(claims.map(({ id }) => `{{${id}}}`).join("; "), claims);
  assert.equal(
    plain(session),
    "1234568; 1234567.9; 1,234,568; 1,234,567.89; $1.2M; +1234568; 1235k",
  );
  assert.equal(session.release.released, true);
});

Deno.test("a format with a bound writes a smaller number as that bound", async () => {
  const tiny = (id, expr) => ({ ...value(id, "< 0.001", "aug"), expr });
  const claims = [
    tiny("C1", "n / 10000000"),
    tiny("C2", "(n + 1) / n / 1000"),
    tiny("C3", "n / 1000"),
  ];
  const session = await live("It is significant (p {{C1}}). Then {{C2}}; {{C3}}.", claims);
  assert.equal(plain(session), "It is significant (p \\< 0.001). Then 0.001; 0.256.");
  assert.deepEqual(
    [session.release.released, session.claims[0].significance],
    [true, "checked"],
  );
});

Deno.test("a format follows the project's locale", async () => {
  const session = await live("Es waren {{ C1 }}.", [value("C1", "1.234,5")], {
    config: { locale: "de" },
  });
  assert.deepEqual([plain(session), session.release.released], ["Es waren 1.234.567,9.", true]);
});

Deno.test("a change drops its sign after a word that gives it, and keeps it otherwise", async () => {
  const claims = [change("C1", "0.0%", "aug", "sep"), change("C2", "0.0%", "aug", "sep")];
  const session = await live("Rentals fell {{C1}}. The figure was {{C2}}.", claims);
  assert.equal(plain(session), "Rentals fell 33.2%. The figure was -33.2%.");
  assert.equal(session.release.released, true);
});

Deno.test("a change in the format of a multiple is a factor", async () => {
  const claims = [["sep", "oct"], ["aug", "sep"], ["aug", "sep"]]
    .map((ends, i) => change(`C${i}`, "1.2x", ...ends));
  const session = await live("It grew {{C0}}. It fell {{C1}}. It is {{C2}} what it was.", claims);
  assert.equal(plain(session), "It grew 1.5x. It fell 1.5x. It is 0.7x what it was.");
  assert.equal(session.release.released, true);
});

Deno.test("a live number does not make a wrong direction right", async () => {
  const claims = [change("C1", "0.0%", "aug", "sep"), change("C2", "0.0%", "sep", "oct")];
  const { release } = await live("Rentals rose {{C1}}. Sales fell {{C2}}.", claims);
  assert.deepEqual(release.reasons, ["claim C1: mismatch", "claim C2: mismatch"]);
});

Deno.test("dates, labels and variables are filled in, and stay text", async () => {
  const text = (id, expr, format) => ({ id, format, kind: "text", ...row("sep"), expr });
  const session = await live(
    "{{D}} {{L}} {{ var('month') }} {{ var('team') }}, from {{ var('least') }} minutes",
    [text("D", "day", "29 October"), text("L", "label", "label")],
  );
  assert.equal(
    session.text,
    String.raw`[7 September](#D) [\[a\](b) \<i\>\|](#L) 2026-09 R\&D \*west\*, from 2 minutes`,
  );
  assert.deepEqual(session.release.reasons, []);
});

Deno.test("a date takes the manner of an example or of a pattern", () => {
  const formats = ["October 29, 2012", "1 Oct", "MMMM YYYY", "D MMM YYYY", "May", "as it is"];
  assert.deepEqual(formats.map((format) => writeLabel("2026-09-07", format)), [
    "September 7, 2026",
    "7 Sep",
    "September 2026",
    "7 Sep 2026",
    "September",
    "2026-09-07",
  ]);
});

Deno.test("a finding after a placeholder is placed in the file as it was written", async () => {
  const { uncited, claims } = await live("Title\n\n{{C1}} and {{C1}} of 99, or {{C1}}0", [
    value("C1", "#,##0.000"),
  ]);
  assert.deepEqual(uncited.map(placed), [{ text: "99", line: 3, column: 22 }]);
  assert.deepEqual(claims[0].occurrences.map(({ column }) => column), [1, 12, 29]);
  assert.equal(claims[0].verdict, "mismatch");
});

Deno.test("a number with no evidence is not filled in, and an unused one holds the draft", async () => {
  const session = await live("It was {{C1}}.", [value("C1", "0", "nov"), value("C2", "0")]);
  assert.equal(plain(session), "It was ?.");
  assert.deepEqual(session.release.reasons, ["claim C1: no_such_row", "claim C2: not_in_text"]);
});

const WRONG = [
  ["\n{{C2}}", value("C1", "0"), /draft.md:2 unknown-placeholder.*"C1"/],
  ["{{C1}} {{ var('moth') }}", value("C1", "0"), /Did you mean "month"/],
  ["{{C1}} {{ var('month') | upper }}", value("C1", "0"), /unknown-placeholder/],
  ["{{C1}}", value("C1", ",.1f"), /invalid-format/],
  ["{{C1}}", { ...value("C1", "0"), text: "5" }, /both "text" and "format"/],
  ["{{C1}}", value("C1", undefined), /neither "text" nor "format"/],
  ["{{C1}}", { id: "C1", kind: "assumption", format: "0" }, /no value to format/],
];

for (const [draft, claim, expected] of WRONG) {
  Deno.test(`a wrong live draft is refused: ${expected.source}`, async () => {
    const problems = await problemsOf(live(draft, [claim]));
    assert.equal(problems.length, 1, problems.join("\n"));
    assert.match(problems[0], expected);
  });
}

Deno.test("a filled value cannot mark a literal, for which no person would have signed", async () => {
  const session = await runSession({
    draft: "We sold [99](#{{ var('mark') }}).",
    declare: { auto_approve: EVERYTHING, vars: { mark: "literal" } },
  });
  assert.deepEqual(session.release, { released: false, reasons: ["uncited number 99"] });
});
