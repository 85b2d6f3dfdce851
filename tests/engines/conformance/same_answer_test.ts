/**
 * Generated tests and aggregates over money, dates, zones and empty text. Each engine must give the
 * answer that decimal.js and Temporal give. Only SQL that differs by dialect may be refused.
 */

import assert from "node:assert/strict";
import { Decimal } from "decimal.js";
import * as fc from "fast-check";
import { run } from "../../../lib/workspace/run.ts";
import { assertNone, assertShare, oneOf, runs } from "../../fuzz/support.ts";
import { project } from "../../support.ts";
import { forEachEngine, withGateway } from "../engines.ts";

const Exact = Decimal.clone({ precision: 60, rounding: Decimal.ROUND_HALF_UP });
const FIRST_DAY = Temporal.PlainDate.from("2024-02-20");
const FIRST_MOMENT = Temporal.Instant.from("2024-03-30T20:00:00Z");

const money = oneOf(
  oneOf(10, 20, -30, 1999, 57, 110, -220, 0),
  fc.integer({ min: -99_999, max: 999_999 }),
  fc.integer({ min: 1e11, max: 1e13 }),
).map((cents) => new Exact(cents).dividedBy(100));
const day = fc.integer({ min: 0, max: 330 }).map((days) => FIRST_DAY.add({ days }));
const zone = oneOf("Z", "+00:00", "+05:30", "-04:00", "+13:00");
const moment = fc.integer({ min: 0, max: 16 }).map((n) => FIRST_MOMENT.add({ minutes: 210 * n }));

const row = fc.record({
  team: oneOf("a", "b", "c"),
  amount: money,
  fee: money,
  qty: fc.integer({ min: 1, max: 12 }),
  ordered: day,
  shipped: day,
  seen: moment,
  zone,
  word: oneOf("", "", null, " ", "x"),
});

const SAMPLES = await fc.sample(
  fc.record({
    rows: fc.array(row, { minLength: 4, maxLength: 12 }),
    /** Of the row that bounds are taken from, and of how far they are moved off it. */
    pick: fc.nat(),
    nudge: oneOf(-1, 0, 0, 1),
    zone,
  }),
  runs(4),
);

const TABLES = SAMPLES.map((table, i) => ({
  ...table,
  name: `t${i}`,
  format: i % 2 === 0 ? "csv" : "jsonl",
  // The last team's amounts cancel, which floats seldom get right.
  rows: [
    ...table.rows,
    ...[table.rows[0].amount, table.rows[1].fee, table.rows[0].amount.plus(table.rows[1].fee).neg()]
      .map((amount, at) => ({ ...table.rows[at], team: "z", amount })),
  ],
}));

function spell(instant, zone) {
  return instant.toString(zone === "Z" ? {} : { timeZone: zone });
}

function fileOf({ rows, format }) {
  const records = rows.map(({ zone, ...row }) => ({
    team: JSON.stringify(row.team),
    amount: row.amount.toFixed(2),
    fee: row.fee.toFixed(),
    qty: row.qty,
    total: row.amount.times(row.qty).plus(row.fee).toFixed(2),
    cents: row.amount.times(100).toFixed(),
    ordered: `"${row.ordered}"`,
    shipped: `"${row.shipped}"`,
    seen: `"${spell(row.seen, zone)}"`,
    word: row.word === null && format === "csv" ? "" : JSON.stringify(row.word),
  }));
  const lines = format === "csv"
    ? [Object.keys(records[0]), ...records.map(Object.values)]
    : records.map((one) => `{${Object.entries(one).map(([key, json]) => `"${key}":${json}`)}}`);
  return `${lines.join("\n")}\n`;
}

const sum = (values) => values.reduce((a, b) => a.plus(b), new Exact(0));
const compareDays = Temporal.PlainDate.compare;
const compareMoments = Temporal.Instant.compare;
const inNewYork = (instant) => instant.toZonedDateTimeISO("America/New_York");

/** Values on the edge of a table's own, where an error of a cent or an hour changes the answer. */
function edgesOf({ rows, pick, nudge, zone }) {
  const picked = rows[pick % rows.length];
  const count = (test) => rows.filter(test).length;
  const teams = Object.values(Object.groupBy(rows, ({ team }) => team));
  const instant = picked.seen.add({ seconds: nudge });
  return {
    picked,
    count,
    countTeams: (test) => teams.filter((team) => test(team.map(({ amount }) => amount))).length,
    amounts: rows.map(({ amount }) => amount),
    cent: new Exact(nudge).dividedBy(100),
    date: picked.ordered.add({ days: nudge }),
    instant,
    zoned: spell(instant, zone),
    lastDay: rows.map(({ shipped }) => shipped).sort(compareDays).at(-1),
    lastMoment: rows.map(({ seen }) => seen).sort(compareMoments).at(-1),
  };
}

const MAY_BE_REFUSED = true;

/** Each is a column, a test, its arguments, and how many failures it must find. */
// deno-fmt-ignore
function testsOf(table) {
  const { name, nudge, zone } = table;
  const { picked, count, countTeams, amounts, cent, date, instant, zoned, lastDay, lastMoment } = edgesOf(table);
  const limit = picked.amount.plus(cent);
  const both = picked.amount.plus(picked.fee).plus(cent);
  const total = sum(amounts).plus(cent).toNumber();
  const holds = (expression, ...rest) => [null, "expression_is_true", { expression }, ...rest];
  return [
    ["amount", "accepted_range", { max_value: limit.toNumber() }, count((r) => r.amount.gt(limit))],
    ["amount", "accepted_values", { values: [limit.toNumber()] }, count((r) => !r.amount.eq(limit))],
    ["amount", "aggregate_in_range", { aggregate: "sum", min_value: total, max_value: total }, Math.abs(nudge)],
    ["amount", "aggregate_in_range", { aggregate: "sum", max_value: 0, group_by: ["team"] }, countTeams((all) => sum(all).gt(0))],
    ["amount", "aggregate_in_range", { aggregate: "avg", min_value: 0, max_value: 0, group_by: ["team"] }, countTeams((all) => !sum(all).isZero())],
    holds("amount * qty + fee = total", 0),
    holds("floor(amount * 100) = cents", 0),
    holds(`amount + fee < ${both.toFixed()}`, count((r) => r.amount.plus(r.fee).gte(both))),
    [null, "sql", { sql: `select team from ${name} group by team having sum(amount) <> 0` }, countTeams((all) => !sum(all).isZero())],
    holds("qty / 8 < 0.5", count((r) => r.qty >= 4), MAY_BE_REFUSED),

    ["ordered", "accepted_range", { min_value: `${date}` }, count((r) => compareDays(r.ordered, date) < 0)],
    ["shipped", "accepted_range", { min_value: "ordered" }, count((r) => compareDays(r.shipped, r.ordered) < 0)],
    ["shipped", "aggregate_in_range", { aggregate: "max", max_value: `${lastDay.add({ days: nudge })}` }, Number(nudge < 0)],
    holds("shipped - ordered <= 7", count((r) => r.shipped.since(r.ordered).days > 7), MAY_BE_REFUSED),
    holds(`ordered <> '${picked.ordered} 00:00:00'`, count((r) => r.ordered.equals(picked.ordered)), MAY_BE_REFUSED),

    ["seen", "accepted_range", { min_value: zoned }, count((r) => compareMoments(r.seen, instant) < 0)],
    ["seen", "aggregate_in_range", { aggregate: "max", min_value: spell(lastMoment.add({ seconds: nudge }), zone) }, Number(nudge > 0)],
    ["seen", "unique", {}, count((r) => count((other) => other.seen.equals(r.seen)) > 1)],
    holds(`seen >= '${zoned}'`, count((r) => compareMoments(r.seen, instant) < 0), MAY_BE_REFUSED),
    holds("cast(seen at time zone 'America/New_York' as date) <> date '2024-03-31'", count((r) => inNewYork(r.seen).day === 31), MAY_BE_REFUSED),

    ["word", "not_null", {}, count((r) => r.word === null)],
    ["word", "not_empty_string", { rules: "dbt" }, count((r) => r.word?.trim() === "")],
    ["word", "string_length", { min: 1, allow_null: true }, count((r) => r.word === "")],
  ].map(([column, test, args, failures, mayBeRefused], i) => {
    const named = { name: `case ${i}`, ...args };
    const entry = test === "sql" ? named : { [test]: named };
    const check = column ? { model: name, columns: { [column]: [entry] } } : { model: name, tests: [entry] };
    return { check, id: new RegExp(`^${name}\\..*case ${i}$`), expected: failures, mayBeRefused };
  });
}

/** Each is an aggregate, and its value. */
// deno-fmt-ignore
function aggregatesOf(table) {
  const { name, rows } = table;
  const { count, amounts, instant, zoned, lastDay, lastMoment } = edgesOf(table);
  const distinct = (values) => new Set(values.filter((one) => one !== null).map(String)).size;
  return [
    ["sum(amount)", sum(amounts)],
    ["sum(amount * qty - fee)", sum(rows.map((r) => r.amount.times(r.qty).minus(r.fee)))],
    ["sum(round(amount * 0.5, 2))", sum(amounts.map((one) => one.times("0.5").toDecimalPlaces(2)))],
    ["sum(floor(amount * 100))", sum(amounts).times(100)],
    ["round(avg(amount), 2)", sum(amounts).dividedBy(rows.length).toDecimalPlaces(2)],
    ["max(amount) - min(amount)", Exact.max(...amounts).minus(Exact.min(...amounts))],
    ["max(shipped)", lastDay],
    ["count(case when shipped - ordered > 7 then 1 end)", count((r) => r.shipped.since(r.ordered).days > 7), MAY_BE_REFUSED],
    ["max(seen)", lastMoment],
    ["count(distinct seen)", distinct(rows.map(({ seen }) => seen))],
    [`count(case when seen < '${zoned}' then 1 end)`, count((r) => compareMoments(r.seen, instant) < 0), MAY_BE_REFUSED],
    ["count(word)", count((r) => r.word !== null)],
    ["count(distinct word)", distinct(rows.map(({ word }) => word))],
  ].map(([item, expected, mayBeRefused]) => ({ sql: `select ${item} as v from ${name}`, expected, mayBeRefused }));
}

function isSame(found, expected) {
  if (found === null) return false;
  if (expected instanceof Temporal.PlainDate) return found === `${expected}`;
  if (expected instanceof Temporal.Instant) {
    return expected.equals(/(Z|[-+]\d\d(:\d\d)?)$/.test(found) ? found : `${found}Z`);
  }
  return /^[-\d.e+]+$/.test(found) && new Exact(found).eq(expected);
}

/** An outcome has what was `found`, or else a `refusal`. */
function assertAnswers(outcomes) {
  assertNone(
    outcomes.filter(({ found, refusal, expected, mayBeRefused }) =>
      refusal === undefined ? !isSame(found, expected) : !mayBeRefused
    ),
  );
  const count = outcomes.filter(({ refusal }) => refusal === undefined).length;
  assertShare("were answered", { count, of: outcomes.length, atLeast: 0.75 });
}

forEachEngine(
  "generated tests and aggregates give the exact answer @slow",
  async ({ engine, config, step }) => {
    // Trino takes far longer over a query.
    const tables = engine === "trino" ? TABLES.slice(0, TABLES.length / 2) : TABLES;
    const tests = tables.flatMap(testsOf);
    using folder = project({
      "tieout.config.ts": config,
      ...Object.fromEntries(tables.map((one) => [`data/${one.name}.${one.format}`, fileOf(one)])),
      "checks/generated.ts": tests.map(({ check }) => check),
    });

    await step("tests", async () => {
      const { checks } = await run({ project: folder.dir });
      assert.deepEqual(new Set(tests.map(({ expected }) => expected > 0)), new Set([true, false]));
      assertAnswers(tests.map(({ id, ...test }) => {
        const { status, failures, message } = checks.find((check) => id.test(check.id));
        const isJudged = status === (failures > 0 ? "fail" : "pass");
        return { ...test, ...isJudged ? { found: failures } : { refusal: message } };
      }));
    });

    await step("aggregates", () =>
      withGateway(folder, async (gateway) => {
        const outcomes = [];
        for (const one of tables.flatMap(aggregatesOf)) {
          const { status, rows, reason } = await gateway.read(one.sql);
          outcomes.push({
            ...one,
            ...status === "ok" ? { found: rows[0][0] } : { refusal: reason },
          });
        }
        assertAnswers(outcomes);
      }));
  },
);
