/** When each event happened, and what marks the moment that a user was exposed to a variant. */

import { Failure } from "../core/diagnostic.ts";
import { findNamed, sameName, suggest } from "../core/names.ts";
import { type Column, isNumeric, type Value } from "../core/value.ts";
import type { Reader } from "../workspace/query.ts";
import { listEvents, plainName, readRows } from "./events.ts";
import { leftOutSql, type Measure, type Timing } from "./steps.ts";

export interface TimingNames {
  /** False to count every event, whenever it happened. */
  time?: string | false;
  /** The event that is an exposure, or else the column that holds its time. */
  exposure?: string;
  exposedAt?: string;
}

/** As `plainName` writes them. Of several events, the first that is listed here is taken. */
const USUAL = {
  time: "timestamp ts time datetime eventtime eventtimestamp eventts eventat occurredat".split(" "),
  exposedAt:
    "exposedat exposuretime exposuredate assignedat assignmenttime assignmentdate enrolledat"
      .split(" "),
  exposure: [
    ..."exposure exposed expose experimentexposure experimentviewed experimentstarted".split(" "),
    ..."assignment assigned assign enrolled enrollment enrolment".split(" "),
  ],
};

/** Undefined if the table has no times, or they are not to be read. Throws a `Failure`. */
export async function findTiming(
  gateway: Reader,
  { measure, names }: { measure: Measure; names: TimingNames },
): Promise<Timing | undefined> {
  const { table, user, variant, event } = measure;
  const spare = (findNamed(gateway.tables, table)?.columns ?? [])
    .filter(({ name }) => ![user, variant, event].some((used) => used.name === name));
  const named = (name: string) => requireColumn(name, { table, spare });
  const exposedAt = names.exposedAt === undefined
    ? spare.filter(({ name }) => USUAL.exposedAt.includes(plainName(name)))
    : [named(names.exposedAt)];
  const time = names.time === false
    ? undefined
    : names.time === undefined
    ? await findTime(gateway, { table, columns: spare.filter((one) => !exposedAt.includes(one)) })
    : named(names.time);
  if (!time) {
    if (names.exposure === undefined && names.exposedAt === undefined) return;
    throw unclearTime(
      `An exposure cannot be used without the time of each event in "${table}"`,
      "Name the column that holds it with --time.",
    );
  }
  requireOrdered(time, table);

  const [column, another] = exposedAt.filter((one) => one !== time);
  if (names.exposure !== undefined || !column) {
    return { time, exposure: await findExposure(gateway, { measure, time, name: names.exposure }) };
  }
  if (another) {
    throw unclearTime(
      `It is not clear which column of "${table}" holds the time of exposure`,
      `Name it with --exposed-at. ${suggest("", exposedAt.map(({ name }) => name))}`,
    );
  }
  requireOrdered(column, table);
  if (isNumeric(column.type) !== isNumeric(time.type)) {
    throw unclearTime(
      `"${column.name}" and "${time.name}" cannot be compared: only one is a number`,
      "Give both the same type, in a model over the table.",
    );
  }
  return { time, exposure: { kind: "column", column } };
}

async function findTime(
  gateway: Reader,
  { table, columns }: { table: string; columns: Column[] },
): Promise<Column | undefined> {
  const isUsual = ({ name }: Column) => USUAL.time.includes(plainName(name));
  const timeLike = columns.filter(({ name }) =>
    /(^|[\s_-])(at|date|day|time|timestamp|ts)$/i.test(name)
  );
  // Text under a time's name is a candidate too, so that it is refused and not passed over.
  const likely = columns.filter((column) =>
    column.type === "date" || column.type === "timestamp" || isUsual(column) ||
    column.type === "text" && timeLike.includes(column)
  );
  const [usual, another] = likely.filter(isUsual);
  if (usual && !another && (usual.type === "timestamp" || likely.length === 1)) return usual;
  const others = columns.filter((column) => !likely.includes(column));
  const possible = await columnsWithTimes(gateway, { table, columns: others });
  if (likely.length === 1 && possible.length === 0) return likely[0];
  // A number under such a name may be a time, or a duration such as load_time.
  const named = likely.length > 0 ? likely : timeLike.filter(({ type }) => isNumeric(type));
  const candidates = [...new Set([...named, ...possible])];
  if (candidates.length === 0) return;
  const choices = suggest("", candidates.map(({ name }) => name));
  throw unclearTime(
    `It is not clear which column of "${table}" holds the time of an event`,
    `Name it with --time, or pass --no-time to count every event. ${choices}`,
  );
}

/** The columns, whatever their names, whose least or greatest value looks like a time. */
async function columnsWithTimes(
  gateway: Reader,
  { table, columns }: { table: string; columns: Column[] },
): Promise<Column[]> {
  const { quote } = gateway.dialect;
  const asked = columns.filter(({ type }) => type === "text" || isNumeric(type));
  if (asked.length === 0) return [];
  const ends = asked.map(({ name }, i) =>
    `min(${quote(name)}) as least_${i}, max(${quote(name)}) as greatest_${i}`
  );
  const [row = {}] = await readRows(gateway, { sql: `select ${ends} from ${quote(table)}` });
  return asked.filter((_, i) => [row[`least_${i}`], row[`greatest_${i}`]].some(looksLikeTime));
}

/** A Unix time from 2001 to 2039, in seconds or finer; or a date, in digits or with a month's name. */
const TIME_SPELLINGS = [
  /^(1\d|2[01])\d{8}(\d{3}){0,3}(\.\d+)?$/,
  /^20\d\d(0[1-9]|1[0-2])[0-3]\d(T?\d{6}Z?)?$/,
  /^(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/])\d\d?\3\d\d(\d\d)?|\d\d?\.\d\d?\.\d{4})(?![\d./-])/,
  /^(\w+,? )?(\d\d?[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ -]\d/i,
];

function looksLikeTime(value: Value | undefined): boolean {
  return TIME_SPELLINGS.some((spelling) => spelling.test(String(value)));
}

function requireColumn(name: string, { table, spare }: { table: string; spare: Column[] }): Column {
  const column = findNamed(spare, name);
  if (column) return column;
  throw new Failure({
    code: "unknown-column",
    message: `"${table}" has no column "${name}" that the gateway allows and that could be a time`,
    hint: suggest(name, spare.map(({ name }) => name)),
  });
}

/** Text sorts by its letters, which is not the order of "9:05" and "10:00", nor of two zones. */
function requireOrdered({ name, type }: Column, table: string): void {
  if (type === "date" || type === "timestamp" || isNumeric(type)) return;
  throw unclearTime(
    `"${name}" of "${table}" is ${type}, so it cannot put events in order`,
    "Make it a timestamp, under the source's types or in a model. Or name another column " +
      "with --time, or pass --no-time to count every event.",
  );
}

async function findExposure(
  gateway: Reader,
  { measure, time, name }: { measure: Measure; time: Column; name?: string },
): Promise<Timing["exposure"]> {
  const events = (await listEvents(gateway, { ...measure, like: name?.trim() }))
    .filter((event) => !sameName(event, measure.success));
  const [event] = name === undefined
    ? USUAL.exposure.flatMap((usual) => events.filter((one) => plainName(one) === usual))
    : events;
  if (event !== undefined) return { kind: "event", event };
  if (name !== undefined) {
    const others = (await listEvents(gateway, measure)).filter((one) => one !== measure.success);
    throw new Failure({
      code: "unknown-event",
      message: `"${measure.table}" has no event "${name}" that could be the exposure`,
      hint: suggest(name, others),
    });
  }
  // Some tables have one row for each user, which is a success or not. No success follows another
  // event there, and each is the only sign that its user was exposed.
  const timing: Timing = { time, exposure: { kind: "first_event" } };
  const sql = leftOutSql({ ...measure, timing }, gateway.dialect);
  const [found = {}] = await readRows(gateway, { sql });
  const isOneRowEach = Number(found.successes_never_exposed) > 0 &&
    Number(found.converted_when_exposed) + Number(found.converted_after_exposure) === 0;
  return isOneRowEach ? { kind: "first_row" } : timing.exposure;
}

function unclearTime(message: string, hint: string): Failure {
  return new Failure({ code: "unclear-time", message, hint });
}
