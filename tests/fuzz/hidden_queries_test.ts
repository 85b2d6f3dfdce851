import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import * as fc from "fast-check";
import { STAMP } from "../../lib/engines/trino/names.ts";
import { forEachEngine, withGateway } from "../engines/engines.ts";
import { project } from "../support.ts";
import { queriesAbout } from "./queries.ts";
import { assertNone, assertShare, runs } from "./support.ts";

const ZONES = ["North", "North", "South", "", "North"];
/** They differ in values, lengths, order, repeats and NULLs. Only the types are the same. */
const TWINS = [
  [
    "a@one.test,1,1931-01-01",
    "b@one.test,2,1932-01-01",
    "c@one.test,3,1933-01-01",
    "d,4,1934-01-01",
    "e,5,1935-01-01",
  ],
  ["zz@two.test,9000000000,2047-12-31", ",,", "7,0,1947-03-04", "7,0,1947-03-04", "2026-01-01,-8,"],
];
const QUERIES = queriesAbout("a@one.test");
const HIDDEN = ["riders.email", "riders.salary", "riders.born"];

async function answersOfTwins(queries, { config, hide }) {
  const answers = await Array.fromAsync(TWINS, async (twin) => {
    const rows = twin.map((hidden, i) => `${i + 1},${ZONES[i]},${hidden}\n`).join("");
    const csv = `id,zone,email,salary,born\n${rows}`;
    using folder = project({
      "tieout.config.ts": {
        ...config,
        gateway: { allow: ["riders", "northern"], hide, max_seconds: 300 },
      },
      "data/riders.csv": csv,
      "data/payroll.csv": csv,
      "models/northern.sql": "select * from riders where zone = 'North'",
    });
    return await withGateway(
      folder,
      (gateway) => Array.fromAsync(queries, (sql) => answerTo(sql, gateway)),
    );
  });
  return queries.map((sql, i) => ({ sql, first: answers[0][i], second: answers[1][i] }));
}

async function answerTo(sql, gateway) {
  const { rows, reason, ...rest } = await gateway.read(sql);
  const lines = rows.map((row) => JSON.stringify(row));
  return {
    ...rest,
    // Trino's messages name the snapshot, which is stamped with its time.
    reason: reason.replaceAll(new RegExp(STAMP, "g"), "STAMP"),
    rows: sql.endsWith("limit 3") ? lines : lines.sort(),
  };
}

const differing = (answers) =>
  answers.filter(({ first, second }) => !isDeepStrictEqual(first, second));

forEachEngine("no answer or error depends on a hidden value @slow", async ({ engine, config }) => {
  const queries = await fc.sample(QUERIES, runs(engine === "trino" ? 12 : 80));
  const answers = await answersOfTwins(queries, { config, hide: HIDDEN });
  assertNone(differing(answers));
  for (const [status, atLeast] of [["ok", 0.15], ["blocked", 0.05], ["error", 0.05]]) {
    const count = answers.filter(({ first }) => first.status === status).length;
    assertShare(`queries were ${status}`, { count, of: queries.length, atLeast });
  }
});

Deno.test("such queries do tell the twins apart once the columns are allowed @slow", async () => {
  const answers = await answersOfTwins(await fc.sample(QUERIES, runs(60)), { hide: [] });
  assert.ok(differing(answers).length > 0);
  assertShare("answers differed", {
    count: differing(answers).length,
    of: answers.length,
    atLeast: 0.05,
  });
});
