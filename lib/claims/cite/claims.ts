/** Writes a source as the claim that cites it, or as the slip that it reveals. */

import type { ClaimInput } from "../claim.ts";
import { goesBack, isIn, showPeriod } from "../../prose/periods.ts";
import type { PickRows } from "../rows.ts";
import type { Figure } from "./figures.ts";
import { type Derivation, isChange, isQuotient, type Target } from "./search.ts";

type Heading = { id: string; text: string };

const FORMULAS = {
  ratio: "a / b",
  share: "100 * a / b",
  sum: "a + b",
  mean: "(a + b) / 2",
};

/** Undefined where no kind of claim can state it. */
export function claimFor(
  source: Derivation,
  { target, pick, ...heading }: Heading & { target: Target; pick: PickRows },
): ClaimInput | undefined {
  const { operation, a, b } = source;
  if (!b && a.kind === "count") return { ...heading, kind: "count", ...rowsOf(a, pick) };
  const first = referenceTo(a, pick);
  if (!b) {
    const own = a.formula.expr;
    const expr = operation === "percent" && a.scale !== 100 ? `100 * ${grouped(own)}` : own;
    return first && { ...heading, kind: "value", ...first, expr };
  }
  const second = referenceTo(b, pick);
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

export function runsBackwards({ operation, a, b }: Derivation): boolean {
  if (!isChange(operation) || !a.period || !b?.period || isIn(a.period, b.period)) return false;
  return goesBack(a.period, b.period);
}

/** What a change that runs backwards is, and what it would be the right way round. */
export function slipFor({ operation, a, b = a }: Derivation, text: string): string {
  const change = a.value - b.value;
  const forwards = operation === "change" ? shown(change) : `${shown(100 * change / b.value, 1)}%`;
  const [from, to] = [a, b].map(({ value, period }) => `${shown(value)} (${showPeriod(period!)})`);
  return `${text} is the change in ${
    a.formula.expr || "rows"
  } of ${a.rows.table.step.step} backwards in time, ` +
    `from ${from} to ${to}; forwards it is ${forwards}`;
}

/** Equal for sources that differ only in how they pick the same rows, or in the order of a sum. */
export function identityOf({ operation, a, b }: Derivation): string {
  const describe = ({ rows: { table, members }, kind, formula: { expr } }: Figure) =>
    JSON.stringify([
      table.step.step,
      members.length,
      members[0]!.values,
      members.at(-1)!.values,
      kind,
      expr,
    ]);
  if (b && a.rows === b.rows && a.kind === "cell" && b.kind === "cell" && isQuotient(operation)) {
    const formula = { ...a.formula, expr: `${a.formula.expr} / ${b.formula.expr}` };
    return [operation === "ratio" ? "value" : "percent", describe({ ...a, kind: "rate", formula })]
      .join();
  }
  const parts = [a, ...b ? [b] : []].map(describe);
  return [operation, ...operation === "sum" || operation === "mean" ? parts.sort() : parts].join();
}

/** Without the conditions that the others make needless. */
function rowsOf({ rows: { table, where, members } }: Figure, pick: PickRows) {
  const { step } = table.step;
  const smallest = Object.keys(where).reduceRight((kept, name) => {
    const { [name]: _, ...without } = kept;
    const { rows } = pick({ step, where: without, allow_empty: true });
    return rows.length === members.length ? without : kept;
  }, where);
  return { step, where: smallest };
}

/** Undefined for a count, which no claim can use in arithmetic. */
function referenceTo(figure: Figure, pick: PickRows) {
  const { kind, formula: { expr }, agg } = figure;
  return kind === "count" ? undefined : { ...rowsOf(figure, pick), expr, ...agg && { agg } };
}

function grouped(expr: string): string {
  return expr.includes(" + ") ? `(${expr})` : expr;
}

function shown(value: number, decimals = 4): string {
  return String(Number(value.toFixed(decimals)));
}
