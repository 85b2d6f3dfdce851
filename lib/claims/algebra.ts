/** Simplifies a claim's arithmetic, so that it is judged by its net effect and not by its spelling. */

import { type Claim, type Reference, selectionsOf } from "./claim.ts";
import type { Name, Term } from "./expression.ts";

/** A column in the rows of one reference. `at` counts in `selectionsOf`. */
export interface Operand extends Name {
  at: number;
}

/** A number times some powers. With no powers it is a constant. */
export interface Product {
  factor: number;
  /** By a key that is equal for equal bases. */
  powers: Map<string, { base: Operand | Sum; exponent: number }>;
}

/** No two of its products have the same powers, so `x + x / 10` is `1.1 * x`. */
export type Sum = Product[];

export interface Simplified {
  /** The claim's value or, for a change, its two ends. None for a claim with no arithmetic. */
  sums: Sum[];
  /** The numbers that anything is raised to. */
  exponents: number[];
}

export function simplified(claim: Claim): Simplified {
  const exponents: number[] = [];
  const references = selectionsOf(claim).flatMap(({ path, selection }, at) => {
    if (!("expr" in selection)) return [];
    const { step, where, agg, expr } = selection as Reference;
    const rows = [step, Object.entries(where).map((pair) => JSON.stringify(pair)).sort(), agg];
    const sumOf = ({ name, group }: Name) => [
      power({ name, group, at }, { key: JSON.stringify([rows, name.toLowerCase(), group]) }),
    ];
    return { input: path[1], sum: simplify(expr.term, { sumOf, exponents }) };
  });
  if (claim.kind !== "formula") return { sums: references.map(({ sum }) => sum), exponents };
  const sumOf = ({ name }: Name) => references.find(({ input }) => input === name)?.sum ?? [];
  return { sums: [simplify(claim.expr.term, { sumOf, exponents })], exponents };
}

function simplify(term: Term, given: { sumOf(name: Name): Sum; exponents: number[] }): Sum {
  if ("number" in term) return added([{ factor: Number(term.number), powers: new Map() }]);
  if ("name" in term) return given.sumOf(term);
  const [left, right] = [simplify(term.left, given), simplify(term.right, given)];
  switch (term.operator) {
    case "+":
      return added([...left, ...right]);
    case "-":
      return added([...left, ...scaled(right, -1)]);
    case "*":
      return multiplied(left, right);
    case "/":
      return multiplied(left, raised(right, -1));
    case "^": {
      const exponent = constantOf(right);
      // With an exponent that comes from the data, the two parts are kept apart as they are.
      if (exponent === undefined) {
        return [left, right].map((part) => [power(part)]).reduce(multiplied);
      }
      if (constantOf(left) === undefined) given.exponents.push(exponent);
      return raised(left, exponent);
    }
  }
}

function power(base: Operand | Sum, { key = keyOfSum(base as Sum) } = {}): Product {
  return { factor: 1, powers: new Map([[key, { base, exponent: 1 }]]) };
}

function keyOf({ powers }: Product): string {
  return Array.from(powers, ([key, { exponent }]) => `${key}^${exponent}`).sort().join("*");
}

function keyOfSum(sum: Sum): string {
  return `(${sum.map((one) => `${one.factor}*${keyOf(one)}`).sort().join("+")})`;
}

function constantOf([first, second]: Sum): number | undefined {
  return !first ? 0 : second || first.powers.size > 0 ? undefined : first.factor;
}

function added(products: Product[]): Sum {
  return [...Map.groupBy(products, keyOf).values()].map((alike) => ({
    powers: alike[0]!.powers,
    factor: alike.reduce((total, { factor }) => total + factor, 0),
  })).filter(({ factor }) => factor !== 0);
}

function scaled(sum: Sum, by: number): Sum {
  return added(sum.map(({ factor, powers }) => ({ factor: factor * by, powers })));
}

/** The factor that a sum's products share is taken out, as is the 100 of `100 * (a - b / 2)`. */
function asProduct(sum: Sum): Product {
  if (sum.length === 1) return sum[0]!;
  const sizes = new Set(sum.map(({ factor }) => Math.abs(factor)));
  const largest = Math.max(...sizes);
  const factor = sizes.size === 1 || Number.isInteger(Math.log10(largest)) ? largest : 1;
  return { ...power(sum.map((one) => ({ ...one, factor: one.factor / factor }))), factor };
}

function multiplied(left: Sum, right: Sum): Sum {
  const [first, second] = [constantOf(left), constantOf(right)];
  if (first !== undefined) return scaled(right, first);
  if (second !== undefined) return scaled(left, second);
  const [a, b] = [asProduct(left), asProduct(right)];
  const powers = new Map(a.powers);
  for (const [key, { base, exponent }] of b.powers) {
    const net = exponent + (powers.get(key)?.exponent ?? 0);
    if (net === 0) powers.delete(key);
    else powers.set(key, { base, exponent: net });
  }
  return [{ factor: a.factor * b.factor, powers }];
}

function raised(sum: Sum, to: number): Sum {
  const { factor, powers } = asProduct(sum);
  const entries = powers.entries().map(([key, { base, exponent }]) =>
    [key, { base, exponent: exponent * to }] as const
  );
  return [{ factor: factor ** to, powers: new Map(to === 0 ? [] : entries) }];
}

/** Its operands, each with whether it divides. One that stands on both sides is listed twice. */
export function operandsOf(sum: Sum): (Operand & { divides: boolean })[] {
  return sum.flatMap(({ powers }) => [...powers.values()]).flatMap(({ base, exponent }) =>
    (Array.isArray(base) ? operandsOf(base) : [{ ...base, divides: false }])
      .map((one) => ({ ...one, divides: one.divides !== exponent < 0 }))
  );
}

/** The operand of a product that is only a number times it. */
export function loneOperand({ powers }: Product): Operand | undefined {
  const [only, other] = powers.values();
  return only?.exponent === 1 && !other && !Array.isArray(only.base) ? only.base : undefined;
}
