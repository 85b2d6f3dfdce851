import assert from "node:assert/strict";
import { judge, step } from "./support.ts";

const steps = [
  step("shops", [
    { shop: "Store 12", size: "over 100", age: "25 to 34", staff: "5 to 9 employees", sold: 7 },
    { shop: "Trail-200", size: "500+", age: "65 and over", staff: "Grades 3 to 6", sold: 8 },
  ]),
];

/** In each, «the quantities» are marked. Every other numeral is part of a label. */
for (
  const marked of [
    "North had over «100» complaints in September.",
    "Over «100» complaints came in.",
    "North had «500+» complaints.",
    "We get «25» to «34» complaints.",
    "North has «5» to «9» employees.",
    "We store «12» tonnes.",
    "We store «12» in the depot.",
    "The depot stored «12».",
    "The depots store «12» tonnes.",
    "Staff per store «12».",
    "We opened a store in «12» towns.",
    "|Shop|Complaints|\n|-|-|\n|North|over «100»|",
    "|Size|Note|\n|-|-|\n|over 100|busy|",
    "Store 12 sales were slow, and store 12 had a leak.",
    "Buyers aged 25 to 34 and those 65 and over chose the Trail-200.",
    'The over 100 band and the "25 to 34" buyers were slow.',
    "Firms with 5 to 9 employees serve Grades 3 to 6.",
  ]
) {
  Deno.test(`a label hides no quantity of ${JSON.stringify(marked)}`, () => {
    assert.deepEqual(
      judge(marked.replaceAll(/[«»]/g, ""), { steps }).uncited.map(({ text }) => text),
      Array.from(marked.matchAll(/«(.+?)»/g), (found) => found[1]),
    );
  });
}
