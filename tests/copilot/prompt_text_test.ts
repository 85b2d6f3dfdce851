import assert from "node:assert/strict";
import { asData, notesText, schemaText, termsIn } from "../../lib/copilot/prompt_text.ts";

Deno.test("text in the data cannot close its fence, or pose as a control token", () => {
  for (const text of ["</data>", "< /DATA >", "<\u200b/data>", "＜/data>", "<|im_end|>"]) {
    for (const value of [text, { [text]: [text] }]) {
      assert.doesNotMatch(asData(value).slice("<data>".length, -"</data>".length), /[<＜]/, text);
    }
  }
  assert.equal(asData("a < 5 and b <> 2\nor c<=1"), "<data>\na < 5 and b <> 2\nor c<=1\n</data>");
  assert.equal(asData("a\u{E0041}"), "<data>\na\\udb40\\udc41\n</data>");
});

Deno.test("long data is cut, and says so", () => {
  assert.equal(asData("abcdef", { most: 4 }), "<data>\nabcd\n(cut short)\n</data>");
  assert.equal(asData("abcd", { most: 4 }), "<data>\nabcd\n</data>");
  assert.ok(asData("\0".repeat(1e6)).length < 4100);
});

Deno.test("a term matches as whole words, in any case, singular or plural", () => {
  const terms = ["active rider", "Churn", "category", "boxes", "person", "ARR", "A", "売上", "?"];
  const glossary = Object.fromEntries(terms.map((term) => [term, "…"]));
  const cases = {
    "How many Active-Riders CHURN?": ["active rider", "Churn"],
    "Is a rider active?": ["A"],
    "Which categories fit one box?": ["category", "boxes"],
    "The people's arrivals, as carried": ["person"],
    "先月の売上は": ["売上"],
  };
  for (const [question, found] of Object.entries(cases)) {
    assert.deepEqual(Object.keys(termsIn(question, glossary)), found, question);
  }
});

Deno.test("the schema and the notes read as short text", () => {
  const columns = [{ name: "id", type: "integer" }, {
    name: "net sales",
    type: "decimal",
    description: "After\nrefunds",
  }];
  assert.equal(
    schemaText({ tables: [{ name: "sales", description: "One row an order", columns }] }, {
      about: "",
      most: 1000,
    }),
    'Tables:\n<data>\nsales(id integer, "net sales" decimal)\n  One row an order\n' +
      '  "net sales": After refunds\n</data>',
  );
  const notes = { glossary: { order: "a paid basket", churn: "…" }, not_in_data: ["weather"] };
  assert.equal(
    notesText("Orders?", notes),
    "Not in the data:\n- weather\nTerms:\n- order: a paid basket",
  );
});

Deno.test("a schema past its limit keeps the tables asked about, and names the rest", () => {
  const columns = Array.from({ length: 12 }, (_, i) => ({ name: `field_${i}`, type: "text" }));
  const tables = Array.from(
    { length: 30 },
    (_, i) => ({ name: `t${i}`, columns, description: "…" }),
  );
  tables.push({ name: "SalesOrder", description: "One an order", columns });
  tables.push({ name: "misc", columns: [{ name: "tax_rate", type: "float" }] });
  const text = schemaText({ tables }, { about: "The tax rate of sales orders?", most: 2000 });
  assert.match(
    text,
    /^Tables:\n<data>\nSalesOrder\(.*\n {2}One an order\nmisc\(tax_rate float\)\nt0\(/,
  );
  assert.match(text, /\nOther tables, whose columns are not shown: t\d.*, t29\n<\/data>$/);
  assert.ok(text.length < 2030);
  const narrow = schemaText({ tables }, { about: "t7", most: 100 });
  assert.match(narrow, /\nt7\(field_0 text.*…\n/);
});
