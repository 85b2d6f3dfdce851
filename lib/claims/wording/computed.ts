/** What kind of figure a claim computes, and from which cells. */

import { findNamed } from "../../core/names.ts";
import type { WordingCheck } from "../../core/result.ts";
import type { Quantity } from "../../prose/quantity.ts";
import { loneOperand, type Operand, operandsOf, simplified, type Sum } from "../algebra.ts";
import type { NumericClaim } from "../measure.ts";
import type { Cited } from "./cited.ts";
import type { Context } from "./context.ts";

export interface Computed {
  /** A `share` is a part over a sum that has it. A `ratio` is any other quotient, or a change in percent. */
  kind: "level" | "sum" | "mean" | "difference" | "ratio" | "share" | "other";
  /** What the figure is about: a numerator, a `to`, or what is added up. Each has one field. */
  subject: Cited[];
  /** What that is set against: a denominator, a `from`, or what is subtracted. */
  base: Cited[];
  /** What a level or a sum is multiplied by. */
  factor: number;
}

/** A number, the words around it, and what its claim computes. */
export interface Reading {
  context: Context;
  cited: Cited[];
  computed: Computed;
  quantity: Quantity;
  written: string;
}

/** Why an aspect is not shown to be right, although the words have the cited name. */
export interface Doubt extends Pick<WordingCheck, "aspect" | "column"> {
  /** Set where the words plainly say something else, which holds the claim. */
  objection?: string;
  /** Set where they probably do. That is enough for `cite` not to offer the claim. */
  suspicion?: string;
}

export function computedBy(claim: NumericClaim, cited: Cited[]): Computed {
  const { sums: [first = [], second = []] } = simplified(claim);
  const cells = (operands: Operand[]) =>
    operands.map(({ at, name, group }) => {
      const { table, fields } = cited[at]!;
      const column = findNamed(table.step.columns, name);
      const own = fields.filter((field) => field.column === column && field.group === group);
      return { ...cited[at]!, fields: own };
    });
  const { kind, subject, base = [], factor = 1 }: Shape = "from" in claim
    ? {
      kind: claim.kind === "change" ? "difference" : "ratio",
      subject: operandsOf(second),
      base: operandsOf(first),
    }
    : shapeOf(first);
  const computed = { kind, subject: cells(subject), base: cells(base), factor: Math.abs(factor) };
  const [only] = computed.subject;
  const isAggregate = kind === "level" && only!.rows.length > 1;
  return isAggregate && (only!.agg === "sum" || only!.agg === "mean")
    ? { ...computed, kind: only!.agg }
    : computed;
}

interface Shape extends Pick<Computed, "kind"> {
  subject: Operand[];
  base?: Operand[];
  factor?: number;
}

function shapeOf(sum: Sum): Shape {
  const all = operandsOf(sum);
  if (sum.length > 0 && sum.every(loneOperand)) {
    const { factor } = sum[0]!;
    if (sum.length === 1) return { kind: "level", subject: all, factor };
    const side = (sign: number) => operandsOf(sum.filter((one) => one.factor * sign > 0));
    if (sum.some((one) => one.factor * factor < 0)) {
      return { kind: "difference", subject: side(1), base: side(-1) };
    }
    const isMean = Math.abs(factor * sum.length - 1) < 1e-9;
    return isMean ? { kind: "mean", subject: all } : { kind: "sum", subject: all, factor };
  }
  const base = all.filter(({ divides }) => divides);
  const above = all.filter(({ divides }) => !divides);
  const subject = above.filter((one) =>
    !base.some(({ at, name, group }) => at === one.at && name === one.name && group === one.group)
  );
  if (base.length > 0 && subject.length > 0) return { kind: "ratio", subject, base };
  const isShare = sum.length === 1 && above.length === 1 && base.length > 1;
  return isShare ? { kind: "share", subject: above, base } : { kind: "other", subject: all };
}
