/** Writes a source as the claim that cites it, or as the slip that it reveals. */

import type { ClaimInput } from "../claim.ts";
import type { Figure } from "./figures.ts";
import { smallestWhere } from "./labels.ts";
import { isChange, isQuotient, type Source, type Target } from "./search.ts";

type Heading = { id: string; text: string };

const FORMULAS = {
  ratio: "a / b",
  share: "100 * a / b",
  sum: "a + b",
  mean: "(a + b) / 2",
};

/** Undefined where no kind of claim can state it. */
export function claimFor(
  source: Source,
  { target, ...heading }: Heading & { target: Target },
): ClaimInput | undefined {
  const { operation, a, b } = source;
  if (!b && a.kind === "count") return { ...heading, kind: "count", ...rowsOf(a) };
  const first = referenceTo(a);
  if (!b) {
    const expr = operation === "percent" && a.scale !== 100 ? `100 * ${grouped(a.expr)}` : a.expr;
    return first && { ...heading, kind: "value", ...first, expr };
  }
  const second = referenceTo(b);
  if (!first || !second) return;
  if (operation === "change" || operation === "pct_change") {
    const isFall = operation === "pct_change" && b.value / a.value < 1 && target.low > 0;
    // Without a word to say that it fell, a fall cannot be told from a rise.
    const kind = isFall && target.sense === "down" ? "pct_fall" : operation;
    return { ...heading, kind, from: first, to: second };
  }
  const expr = FORMULAS[operation];
  return { ...heading, kind: "formula", expr, inputs: { a: first, b: second } };
}

export function runsBackwards({ operation, a, b }: Source): boolean {
  if (!isChange(operation) || !a.time || !b?.time) return false;
  return a.time > b.time && !a.time.startsWith(b.time);
}

/** What a change that runs backwards is, and what it would be the right way round. */
export function slipFor({ operation, a, b = a }: Source, text: string): string {
  const change = a.value - b.value;
  const forwards = operation === "change" ? shown(change) : `${shown(100 * change / b.value, 1)}%`;
  const [from, to] = [a, b].map(({ value, time }) => `${shown(value)} (${time})`);
  return `${text} is the change in ${a.expr || "rows"} of ${a.step.step} backwards in time, ` +
    `from ${from} to ${to}; forwards it is ${forwards}`;
}

/** Equal for sources that differ only in how they pick the same rows, or in the order of a sum. */
export function identityOf({ operation, a, b }: Source): string {
  if (b && a.rows === b.rows && a.kind === "cell" && b.kind === "cell" && isQuotient(operation)) {
    const rate = {
      ...a,
      kind: "rate",
      expr: `${a.expr} / ${b.expr}`,
      value: a.value / b.value,
    } as const;
    return identityOf({
      operation: operation === "ratio" ? "value" : "percent",
      a: rate,
      score: 0,
    });
  }
  const parts = [a, ...b ? [b] : []].map(({ step, kind, expr, value, labels, remarks }) => {
    const described = [...labels, ...remarks].map(({ text }) => text).sort();
    return JSON.stringify([step.step, kind, expr, value, described]);
  });
  return [operation, ...operation === "sum" || operation === "mean" ? parts.sort() : parts].join();
}

function rowsOf({ step, where }: Figure) {
  return { step: step.step, where: smallestWhere(where, step.rows ?? []) };
}

/** Undefined for a count, which no claim can use in arithmetic. */
function referenceTo(figure: Figure) {
  const { kind, expr, agg } = figure;
  return kind === "count" ? undefined : { ...rowsOf(figure), expr, ...agg && { agg } };
}

function grouped(expr: string): string {
  return expr.includes(" + ") ? `(${expr})` : expr;
}

function shown(value: number, decimals = 4): string {
  return String(Number(value.toFixed(decimals)));
}
