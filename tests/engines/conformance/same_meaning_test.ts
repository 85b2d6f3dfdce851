/** Data tests that an engine's own habits could give another meaning. */

import assert from "node:assert/strict";
import { run } from "../../../lib/workspace/run.ts";
import { project } from "../../support.ts";
import { forEachEngine } from "../engines.ts";

const TEXTS = ["7", "٣", "a", "é", "_", "-", "A", " ", "\u00a0", "\v", "😀", "@"];

/** The texts that each pattern matches. */
const PATTERNS = {
  "\\d": "7",
  "\\w": "7a_A",
  "\\s": " \v",
  "[\\d\\s]": "7 \v",
  "[\\w-.]": "7a_-A",
  "[.-\\w]": "7a_-A",
  "[^\\W_]": "7aA",
  "[^\\S ]": "\v",
  "[^\\D]": "7",
  "\\W": "٣é- \u00a0\v😀@",
  "[\\s\\S]": TEXTS.join(""),
  ".": TEXTS.join(""),
  "..|\\-": "-",
  "[😀😎]": "😀",
};

forEachEngine("a pattern matches the same characters", async ({ config }) => {
  const patterns = Object.keys(PATTERNS);
  const idsOf = (texts) => TEXTS.flatMap((text, id) => [...texts].includes(text) ? [] : id);
  using folder = project({
    "tieout.config.ts": { ...config, sources: { t: { types: { v: "text" } } } },
    "data/t.csv": `id,v\n${TEXTS.map((text, id) => `${id},"${text}"\n`).join("")}`,
    "checks/t.ts": {
      model: "t",
      columns: {
        // Each passes with no note only if its offenders are exactly the known ones.
        v: patterns.map((pattern, i) => {
          const id = idsOf(PATTERNS[pattern]);
          return { matches_regex: { name: `p${i}`, pattern, ...id.length && { known: { id } } } };
        }),
      },
    },
  });
  const { checks } = await run({ project: folder.dir });
  assert.equal(checks.length, patterns.length);
  const wrong = checks.map(({ status, message }, i) => [patterns[i], status, message])
    .filter(([, status, message]) => status !== "pass" || /no longer/.test(message));
  assert.deepEqual(wrong, []);
});

forEachEngine("an assertion gets its rows in order under a where", async ({ config }) => {
  const orders = ["order by n desc", "order by n desc limit 3", "order by n desc -- a comment"];
  using folder = project({
    "tieout.config.ts": config,
    "data/t.csv": "n\n2\n9\n1\n4\n3\n",
    "checks/t.ts": `export default { model: "t", tests: ${
      JSON.stringify(orders)
    }.map((order, i) => ({
      name: "o" + i,
      where: "n < 9",
      sql: "select n from t " + order,
      assert: (rows) => rows.map(({ n }) => n).join("") === (i === 1 ? "432" : "4321"),
    })) };`,
  });
  const { checks } = await run({ project: folder.dir });
  assert.deepEqual(checks.map(({ message }) => message), ["", "", ""]);
});
