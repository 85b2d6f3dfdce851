/** Finds arithmetic that names cells and gives the same whatever they hold: `orders * 0 + 99`. */

import { Decimal } from "../core/decimal.ts";
import { evaluate, type Expression, type Name } from "./expression.ts";
import { ifAnswered } from "./unanswered.ts";

/** The trial values are of these sizes. */
const SCALES = [0.37, 41, -5903, 1_000_003];
/** A result that moves by no more than this share of itself, and less than 1, is a constant in disguise. */
const STILL = 1e-4;

/** The parts of a claim's reference that say which cells it reads. */
interface Input {
  step: string;
  where: Record<string, unknown>;
  expr: Expression;
  agg?: string;
}

type Trial = (cell: string) => Decimal;

export function ignoresItsColumns(expr: Expression): boolean {
  return isConstant((trial) => evaluate(expr, (name) => trial(keyOf(name))));
}

/** Two inputs that cite the same cells are one value, so their difference is a constant too. */
export function ignoresItsInputs(expr: Expression, inputs: Record<string, Input>): boolean {
  return isConstant((trial) =>
    evaluate(expr, ({ name }) => {
      const input = inputs[name];
      if (!input) return trial(name);
      const where = Object.entries(input.where).map((pair) => JSON.stringify(pair)).sort();
      const rows = JSON.stringify([input.step, where, input.agg]);
      return evaluate(input.expr, (column) => trial(rows + keyOf(column)));
    })
  );
}

function keyOf({ name, group }: Name): string {
  return JSON.stringify([name.toLowerCase(), group]);
}

function isConstant(compute: (trial: Trial) => Decimal): boolean {
  const results = SCALES.flatMap((scale, round) => {
    const cells = new Map<string, Decimal>();
    // A sine gives values with no simple relation among them, and the same ones on every run.
    const fresh = () => new Decimal((scale * Math.sin((cells.size + 2) ** 2 + round)).toFixed(9));
    return ifAnswered(() => compute((cell) => cells.getOrInsertComputed(cell, fresh))) ?? [];
  });
  // One that always divides by zero is left to its verdict, which says so.
  if (results.length < 2) return false;
  const [least, most] = [Decimal.min(...results), Decimal.max(...results)];
  return most.minus(least).lt(most.abs().times(STILL).clamp("1e-40", 1));
}
