/** Computes the number that a claim is about from the steps' rows. */

import { Decimal, sum } from "../core/decimal.ts";
import type { StepRow } from "../core/result.ts";
import { asMeasured, measuredIn, sharedUnit } from "../core/units.ts";
import { isNumeric, type Measured, showValue } from "../core/value.ts";
import type { Quantity } from "../prose/quantity.ts";
import type { Claim, Reference } from "./claim.ts";
import { basesOfChanges, evaluate, type Expression, type Name, unitOf } from "./expression.ts";
import { cellOf, columnOf, numberIn, onlyRow, type Picked, type PickRows } from "./rows.ts";
import { Unanswered } from "./unanswered.ts";

export type NumericClaim = Extract<Claim, { kind: typeof NUMERIC_KINDS[number] }>;

const NUMERIC_KINDS = ["value", "count", "change", "pct_change", "pct_fall", "formula"] as const;

export interface Measure extends Measured {
  value: Decimal;
  /** What the value is, as the subject of a sentence: `the change from 256 to 171`. */
  subject: string;
  /** For a change of any kind. */
  ends?: Ends;
  /** The seconds in one of it, if its column is named for minutes or hours. */
  seconds?: number;
}

export interface Ends {
  from: Decimal;
  to: Decimal;
}

export function isNumericClaim(claim: Claim): claim is NumericClaim {
  return NUMERIC_KINDS.some((kind) => kind === claim.kind);
}

/** Throws `Unanswered` if the steps do not give the number. */
export function measure(claim: NumericClaim, pick: PickRows): Measure {
  switch (claim.kind) {
    case "value":
      return resolve(claim, pick);
    case "count": {
      const { rows, label } = pick(claim);
      return { value: new Decimal(rows.length), subject: `the number of rows of ${label}` };
    }
    case "formula": {
      const inputs = new Map(
        Object.entries(claim.inputs).map(([name, input]) => [name, resolve(input, pick)]),
      );
      const given = Array.from(inputs, ([name, { value }]) => `${name} = ${showNumber(value)}`);
      return {
        value: computed(claim.expr, ({ name }) => inputs.get(name)?.value ?? new Decimal(NaN)),
        ...unitOf(claim.expr, ({ name }) => measuredIn(inputs.get(name) ?? {})),
        subject: `${claim.expr.text} with ${given.join(", ")}`,
      };
    }
    default:
      return movement(claim.kind, { from: resolve(claim.from, pick), to: resolve(claim.to, pick) });
  }
}

/**
 * In points, if it is a percentage that is kept at another scale and the draft writes it as one. For
 * a duration such as 4:35, in the unit of its last part.
 */
export function inUnitOf(measured: Measure, { unit, style }: Quantity): Measure {
  const { value, subject, ends, scale, seconds } = measured;
  const times = (factor: number, as: string) => ({
    value: value.times(factor),
    subject: `${subject}, ${as},`,
    ends: ends && { from: ends.from.times(factor), to: ends.to.times(factor) },
    unit: measured.unit,
  });
  if (style.clock && seconds) {
    const isToMinutes = style.clock.parts === 2 && seconds === 3600;
    return isToMinutes ? times(60, "in minutes") : times(seconds, "in seconds");
  }
  const isScaled = scale !== undefined && (unit === "%" || unit === "pp");
  return isScaled ? times(scale, "as a percentage") : measured;
}

function secondsIn({ names }: Expression): Pick<Measure, "seconds"> {
  const has = (unit: RegExp) => names.some(({ name }) => unit.test(name));
  if (has(/(?<![a-z])(?:secs?|seconds?)(?![a-z])/i)) return {};
  if (has(/(?<![a-z])(?:mins|minutes?)(?![a-z])|_min$/i)) return { seconds: 60 };
  return has(/(?<![a-z])(?:hrs?|hours?)(?![a-z])/i) ? { seconds: 3600 } : {};
}

/** As `evaluate`, but a relative change from below zero is `Unanswered`. */
function computed(expr: Expression, valueOf: (name: Name) => Decimal): Decimal {
  for (const base of basesOfChanges(expr.term)) {
    if (valueOf(base).lt(0)) throw fromBelowZero(base.name, valueOf(base));
  }
  return evaluate(expr, valueOf);
}

/** From −200 to 300 would be −250%: the sign says the opposite of what happened. */
function fromBelowZero(subject: string, base: Decimal): Unanswered {
  return new Unanswered(
    `A percentage change needs a base above zero, and ${subject} is ${showNumber(base)}`,
    { hint: 'State the difference, with the kind "change". For a loss that grew, cite -profit.' },
  );
}

/** The later value over the earlier. Across zero there is no factor. */
export function factorOf({ from, to }: Ends): Decimal | undefined {
  return from.times(to).gt(0) ? to.dividedBy(from) : undefined;
}

/** A whole number in full, and any other to a length that can be read. */
export function showNumber(value: Decimal): string {
  return value.toSignificantDigits(Math.max(12, value.e + 5)).toFixed();
}

function movement(
  kind: "change" | "pct_change" | "pct_fall",
  { from, to }: { from: Measure; to: Measure },
): Measure {
  const change = to.value.minus(from.value);
  const ends = { from: from.value, to: to.value };
  const levels = `from ${showNumber(from.value)} to ${showNumber(to.value)}`;
  const unit = asMeasured(sharedUnit([from, to].map(measuredIn)));
  if (from.unit && to.unit && !unit) {
    throw new Unanswered(`${from.subject} and ${to.subject} are percentages at different scales`, {
      hint: 'Multiply the one that is a fraction by 100, in its "expr".',
    });
  }
  if (kind === "change") {
    return { value: change, subject: `the change ${levels}`, ends, seconds: to.seconds, ...unit };
  }
  if (from.value.lt(0)) throw fromBelowZero(from.subject, from.value);
  if (from.value.isZero()) {
    throw new Unanswered(`A percentage of ${from.subject} divides by zero`, {
      hint: 'State the difference instead, with the kind "change".',
    });
  }
  const percent = change.times(100).dividedBy(from.value);
  return kind === "pct_change"
    ? { value: percent, subject: `the percentage change ${levels}`, ends }
    : { value: percent.negated(), subject: `the percentage fall ${levels}`, ends };
}

function resolve(reference: Reference, pick: PickRows): Measure {
  const { expr, agg } = reference;
  const picked = pick(reference);
  // With no rows nothing is evaluated, and a misspelt column would sum to 0.
  for (const { name } of expr.names) columnOf(picked.step, name);
  const subject = `${expr.text} of ${picked.label}`;
  const unit = {
    ...unitOf(expr, ({ name }) => measuredIn(columnOf(picked.step, name))),
    ...secondsIn(expr),
  };
  if (!agg) return { value: valueInRow(expr, { picked, row: onlyRow(picked) }), subject, ...unit };
  if (picked.rows.length === 0 && agg !== "sum") {
    throw new Unanswered(`${picked.label} has no rows, so they have no ${agg}`, {
      hint: '"allow_empty" applies only to a count or a sum.',
    });
  }
  const values = picked.rows.map((row) => valueInRow(expr, { picked, row }));
  return { value: AGGREGATES[agg](values), subject: `the ${agg} of ${subject}`, ...unit };
}

const AGGREGATES = {
  sum,
  mean: (values: Decimal[]) => sum(values).dividedBy(values.length),
  min: (values: Decimal[]) => values.reduce((a, b) => Decimal.min(a, b)),
  max: (values: Decimal[]) => values.reduce((a, b) => Decimal.max(a, b)),
};

function valueInRow(expr: Expression, at: { picked: Picked; row: StepRow }): Decimal {
  return computed(expr, (named) => numberOfCell(named, at));
}

/** The number that a name stands for in a row. Anything else is `Unanswered`. */
export function numberOfCell(named: Name, at: { picked: Picked; row: StepRow }): Decimal {
  const { value, type } = cellOf(named, at);
  const number = typeof value === "number" || isNumeric(type) ? numberIn(value) : undefined;
  if (number) return number.times(columnOf(at.picked.step, named.name).times ?? 1);
  throw new Unanswered(
    `"${named.name}" of ${at.picked.label} is ${showValue(value)}, not a number`,
    {
      hint: 'Cite a label or a date with the kind "text", or cast the column in the step\'s SQL.',
    },
  );
}

// Tells from a claim's kind, and its columns' units or else their names, whether it is about
// percentages.

const PERCENT_MARK = /(?<![\d.])100(?![\d.])|pct|percent|%/i;
/** These name a part of 1 as often as a part of 100. */
const SHARE_MARK = /(?<![a-z])(?:share|rate|proportion|margin)(?![a-z])/i;

/** Whether "half" is 50 for this claim. A plain count of 50 is not half of anything. */
export function isPercentage(claim: NumericClaim, { value, unit }: Measure): boolean {
  if (unit === "%" || claim.kind === "pct_change" || claim.kind === "pct_fall") return true;
  if (!("expr" in claim)) return false;
  if (PERCENT_MARK.test(claim.expr.text)) return true;
  const inputs = claim.kind === "formula" ? Object.values(claim.inputs) : [];
  const names = [claim, ...inputs].map(({ expr }) => expr.text).join(" ");
  return value.abs().gt(1) && (SHARE_MARK.test(names) || PERCENT_MARK.test(names));
}

/** Whether a column of this name may hold this value as a percentage. */
export function namesPercentage(name: string, value: Decimal): boolean {
  return PERCENT_MARK.test(name) || value.abs().gt(1) && SHARE_MARK.test(name);
}

/** Whether a claim is the difference of two amounts that cannot be percentages: 256 and 171. */
export function isPlainDifference(claim: NumericClaim, { ends, unit }: Measure): boolean {
  if (claim.kind !== "change" || !ends || unit === "%") return false;
  const { text } = claim.to.expr;
  if (PERCENT_MARK.test(text) || SHARE_MARK.test(text)) return false;
  return ends.from.abs().gt(100) || ends.to.abs().gt(100);
}
