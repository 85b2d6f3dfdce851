/** Names the usual slip, if there is one, that turns the right number into the one written. */

import type { Decimal } from "../core/decimal.ts";
import { isWithinRounding, type Quantity } from "../prose/quantity.ts";
import { type Measure, measure, type NumericClaim } from "./measure.ts";
import { columnOf, type PickRows } from "./rows.ts";
import type { Reference, Selection } from "./claim.ts";
import { ifAnswered } from "./unanswered.ts";
import type { StepRow } from "../core/result.ts";
import { isNumeric, showValue, type Value } from "../core/value.ts";
import { findNamed } from "../core/names.ts";
import { MONTHS } from "../prose/dates.ts";

interface Mismatch {
  claim: NumericClaim;
  /** What the claim says. */
  quantity: Quantity;
  /** What it should say. */
  actual: Decimal;
  pick: PickRows;
}

/** The halves of a sentence: "49.7% is `wrong`; `right` 33.2%". */
interface Explanation {
  wrong: string;
  right: string;
}

/** Explains a mismatch if making this slip gives the number that was written. */
type Slip = (mismatch: Mismatch) => Explanation | undefined;

/** Two digits always come this close. One does not: "1" holds for 0.6 and 1.4 alike. */
const CLOSE = 0.05;

/** Whether `slipped` rounds to what was written, and is too close to it for chance. */
function reproduces(quantity: Quantity, slipped: Decimal): boolean {
  const distance = slipped.minus(quantity.value).abs();
  return isWithinRounding(quantity, slipped) && distance.lte(quantity.value.abs().times(CLOSE));
}

// Slips made in writing down the right number.

const flippedSign: Slip = ({ quantity, actual }) => {
  if (!isWithinRounding(quantity, actual.negated())) return;
  return { wrong: "the right size with the wrong sign", right: "it is" };
};

const fractionForPercent: Slip = ({ quantity, actual }) => {
  const mayBeShare = ["%", "pp"].includes(quantity.unit) || quantity.value.abs().lte(1);
  if (!mayBeShare || !reproduces(quantity, actual.dividedBy(100))) return;
  return { wrong: "a fraction where a percentage belongs", right: "times 100 it is" };
};

const percentForFraction: Slip = ({ quantity, actual }) => {
  const mayBeShare = ["%", "pp"].includes(quantity.unit) || actual.abs().lte(1);
  if (!mayBeShare || !reproduces(quantity, actual.times(100))) return;
  return { wrong: "the cited fraction as a percentage", right: "without the factor of 100 it is" };
};

const SCALES = [
  { factor: "1e3", wrong: "a thousand times too large" },
  { factor: "1e-3", wrong: "a thousand times too small" },
  { factor: "1e6", wrong: "a million times too large" },
  { factor: "1e-6", wrong: "a million times too small" },
];

const wrongScale: Slip = ({ quantity, actual }) => {
  const scale = SCALES.find(({ factor }) => reproduces(quantity, actual.times(factor)));
  return scale && { wrong: scale.wrong, right: "it is" };
};

const truncation: Slip = ({ quantity, actual }) => {
  // "A third" and "doubled" have no last digit to cut at.
  if (quantity.form === "fraction" || quantity.form === "multiple") return;
  const lastDigit = quantity.tolerance.times(2);
  const cut = actual.dividedBy(lastDigit).truncated().times(lastDigit);
  if (!cut.eq(quantity.value)) return;
  return { wrong: "cut short instead of rounded", right: "rounded it is" };
};

// Slips made in working out a change from its two ends.

const wrongBase: Slip = (mismatch) => {
  const { claim, quantity, actual, pick } = mismatch;
  if (claim.kind !== "pct_change" && claim.kind !== "pct_fall") return;
  const [from, to] = [endValue(claim.from, mismatch), endValue(claim.to, mismatch)];
  if (to.isZero() || !reproduces(quantity, actual.times(from).dividedBy(to))) return;
  const [start, end] = namesApart([claim.from, claim.to], pick);
  return {
    wrong: `the ${to.lt(from) ? "fall" : "rise"} divided by ${end}`,
    right: `from ${start} it is`,
  };
};

const percentForPoints: Slip = (mismatch) => {
  const { claim, quantity, actual, pick } = mismatch;
  if (claim.kind !== "change") return;
  const from = endValue(claim.from, mismatch);
  if (from.isZero() || !reproduces(quantity, actual.times(100).dividedBy(from))) return;
  const [start] = namesApart([claim.from, claim.to], pick);
  return {
    wrong: `the change as a percentage of ${start}`,
    right: quantity.unit === "" ? "the difference is" : "in points it is",
  };
};

const pointsForPercent: Slip = (mismatch) => {
  const { claim, quantity, actual, pick } = mismatch;
  if (claim.kind !== "pct_change" && claim.kind !== "pct_fall") return;
  const ends = [endValue(claim.from, mismatch), endValue(claim.to, mismatch)] as const;
  const difference = actual.times(ends[0]).dividedBy(100);
  const areFractions = ends.every((end) => end.abs().lte(1));
  const differences = areFractions ? [difference, difference.times(100)] : [difference];
  if (!differences.some((slipped) => reproduces(quantity, slipped))) return;
  const [start] = namesApart([claim.from, claim.to], pick);
  const mayBeRates = ends.every((end) => end.abs().lte(100));
  return {
    wrong: mayBeRates ? "the difference in points" : "the plain difference",
    right: `as a percentage of ${start} it is`,
  };
};

function endValue(end: Reference, { claim: { id, text, place }, pick }: Mismatch): Decimal {
  return measure({ id, text, place, kind: "value", ...end }, pick).value;
}

// Slips made in reading a table: the right arithmetic on a neighbouring cell.

type Adjacent = (cited: Cited, pick: PickRows) => Cited[];

/** The claim as it would be with `read` in place of `cited`. */
interface Misreading {
  claim: NumericClaim;
  cited: Cited;
  read: Cited;
}

const MOST_INPUTS = 4;

const neighbouringRow: Slip = (mismatch) => explain(misreadings(mismatch, adjacentRows), mismatch);

const neighbouringColumn: Slip = (mismatch) =>
  explain([...misreadings(mismatch, adjacentColumns), ...atBothEnds(mismatch)], mismatch);

function explain(candidates: Misreading[], mismatch: Mismatch): Explanation | undefined {
  const { claim, quantity, actual, pick } = mismatch;
  // A table is full of small numbers: a single digit matches a neighbour by chance.
  const hasTwoDigits = quantity.value.abs().gte(quantity.tolerance.times(20));
  if (!hasTwoDigits || candidates.length === 0) return;
  // After "fell", `actual` may be the size of a negative change.
  const sign = valueOf(claim, pick)?.eq(actual) ? 1 : -1;
  const [fit, rival] = candidates.filter((candidate) => {
    const slipped = valueOf(candidate.claim, pick);
    return slipped && reproduces(quantity, slipped.times(sign));
  });
  if (!fit || rival) return;
  const [read, cited] = namesApart([fit.read, fit.cited], pick);
  if ("step" in claim) return { wrong: `the figure for ${read}`, right: `for ${cited} it is` };
  return { wrong: `worked out with ${read}`, right: `with ${cited} it is` };
}

function misreadings({ claim, pick }: Mismatch, adjacent: Adjacent): Misreading[] {
  const moving = <T extends Cited>(cited: T, put: (read: T) => NumericClaim) =>
    adjacent(cited, pick).map((read) => ({ cited, read, claim: put({ ...cited, ...read }) }));
  if ("step" in claim) return moving(claim, (read) => read);
  if (claim.kind === "formula") {
    return Object.entries(claim.inputs).slice(0, MOST_INPUTS).flatMap(([name, input]) =>
      moving(input, (read) => ({ ...claim, inputs: { ...claim.inputs, [name]: read } }))
    );
  }
  return [
    ...moving(claim.from, (from) => ({ ...claim, from })),
    ...moving(claim.to, (to) => ({ ...claim, to })),
  ];
}

/** A change in one column, taken from the next column altogether. */
function atBothEnds({ claim, pick }: Mismatch): Misreading[] {
  if (!("from" in claim) || claim.from.expr.text !== claim.to.expr.text) return [];
  return adjacentColumns(claim.from, pick).map((read) => {
    const from = { ...claim.from, ...read };
    const to = { ...claim.to, expr: from.expr };
    return { cited: claim.from, read, claim: { ...claim, from, to } };
  });
}

/** A neighbour may be NULL, or divide by zero: then nobody read a number from it. */
function valueOf(claim: NumericClaim, pick: PickRows): Decimal | undefined {
  return ifAnswered(() => measure(claim, pick).value);
}

const MOST_KEYS = 4;

/** Moves one `where` value to the one before or after it, among rows that share the others. */
function adjacentRows(cited: Cited, pick: PickRows): Cited[] {
  const { step, rows: [row] } = pick(cited);
  if (!row) return [];
  return Object.keys(cited.where).slice(0, MOST_KEYS).flatMap((key) => {
    const { [key]: _moved, ...shared } = cited.where;
    const { name } = columnOf(step, key);
    const { values, positions } = orderOf(pick({ ...cited, where: shared }).rows, name);
    return beside(values, positions.get(row[name]) ?? NaN)
      .map((value) => ({ ...cited, where: { ...cited.where, [key]: value } }));
  });
}

/** Moves a reference to one column to the numeric column on either side of it, keys aside. */
function adjacentColumns(cited: Cited, pick: PickRows): Cited[] {
  const term = cited.expr?.term;
  if (!term || !("name" in term)) return [];
  const { step } = pick(cited);
  const own = columnOf(step, term.name);
  const keys = Object.keys(cited.where).map((key) => columnOf(step, key));
  const columns = step.columns.filter((column) =>
    column === own || (isNumeric(column.type) && !keys.includes(column))
  );
  return beside(columns, columns.indexOf(own))
    .map(({ name }) => ({ ...cited, expr: { text: name, term: { name }, names: [{ name }] } }));
}

function beside<T>(items: T[], position: number): T[] {
  return [items[position - 1], items[position + 1]].filter((item) => item !== undefined);
}

/** A column's distinct values, in the order in which they first appear. */
interface Order {
  values: Value[];
  positions: Map<unknown, number>;
}

/** A picker gives the same array for the same rows, so they are walked once for all claims. */
const orders = new WeakMap<StepRow[], Map<string, Order>>();

function orderOf(rows: StepRow[], column: string): Order {
  return orders.getOrInsert(rows, new Map()).getOrInsertComputed(
    column,
    () => readOrder(rows, column),
  );
}

function readOrder(rows: StepRow[], column: string): Order {
  const distinct = new Set(rows.map((row) => row[column] ?? null));
  const values = [...distinct].filter((cell) => cell === null || typeof cell !== "object");
  return { values, positions: new Map(values.map((value, position) => [value, position])) };
}

/** A count cites rows and no column. */
type Cited = Selection & Partial<Pick<Reference, "expr" | "agg">>;

interface Key {
  name: string;
  value: Value;
}

/** By their `where` values that differ, or failing that by their columns or steps. */
function namesApart([one, other]: [Cited, Cited], pick: PickRows): [string, string] {
  const [keys, otherKeys] = [keysOf(one, pick), keysOf(other, pick)];
  return [
    keysApart(keys, otherKeys) || sourceApart(one, other),
    keysApart(otherKeys, keys) || sourceApart(other, one),
  ];
}

/** Read from the rows, so that a variable shows as its value. */
function keysOf(cited: Cited, pick: PickRows): Key[] {
  const { step, rows: [row] } = pick(cited);
  return Object.keys(cited.where).flatMap((written) => {
    const { name } = columnOf(step, written);
    const value = row?.[name];
    if (value === undefined || (typeof value === "object" && value !== null)) return [];
    return [{ name, value }];
  });
}

function keysApart(keys: Key[], others: Key[]): string {
  return keys.flatMap((key) => {
    const other = findNamed(others, key.name)?.value;
    return key.value === other ? [] : [showKey(key, other)];
  }).join(", ");
}

function sourceApart(cited: Cited, other: Cited): string {
  const column = cited.expr?.text ?? cited.step;
  if (cited.agg && cited.agg !== other.agg) return `the ${cited.agg} of ${column}`;
  return cited.expr?.text === other.expr?.text ? cited.step : column;
}

function showKey({ name, value }: Key, other: Value | undefined): string {
  if (typeof value !== "string" || value.trim() === "") return `${name} ${showValue(value)}`;
  const sameYear = String(other).startsWith(value.slice(0, "2026-".length));
  return dateInWords(value, { withYear: !sameYear }) ?? value;
}

const ISO_DATE = /^(\d{4})-(0[1-9]|1[0-2])(?:-(\d\d)(?:[T ]00:00:00)?)?$/;

function dateInWords(text: string, { withYear }: { withYear: boolean }): string | undefined {
  const [, year, month, day] = ISO_DATE.exec(text) ?? [];
  if (!year) return;
  const monthName = MONTHS[Number(month) - 1];
  return [day && Number(day), monthName, withYear && year].filter(Boolean).join(" ");
}

/** By kind, likeliest first. */
const SLIPS: Record<string, Slip> = {
  wrong_base: wrongBase,
  flipped_sign: flippedSign,
  fraction_for_percent: fractionForPercent,
  percent_for_fraction: percentForFraction,
  percent_for_points: percentForPoints,
  points_for_percent: pointsForPercent,
  wrong_scale: wrongScale,
  truncation,
  neighbouring_row: neighbouringRow,
  neighbouring_column: neighbouringColumn,
};

/**
 * For a `quantity` that does not hold for its `measure`. The message is one sentence, which ends
 * with the `right` text. Only a fixed number of cells is tried, however large the step.
 */
export function findSlip(
  claim: NumericClaim,
  { quantity, measure, pick, right }: {
    quantity: Quantity;
    measure: Measure;
    pick: PickRows;
    right: string;
  },
): { kind: string; message: string } | undefined {
  const actual = measure.value;
  for (const [kind, slip] of Object.entries(SLIPS)) {
    const found = slip({ claim, quantity, actual, pick });
    if (!found) continue;
    return { kind, message: `${claim.text} is ${found.wrong}; ${found.right} ${right}` };
  }
}
