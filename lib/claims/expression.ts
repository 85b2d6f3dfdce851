/** A claim's arithmetic: `+ - * / ^`, brackets, numbers and names. It is parsed, never run as code. */

import { Decimal } from "../core/decimal.ts";
import { LIMITS, requireWithin } from "../core/limits.ts";
import { type Amount, asMeasured, unitAfter } from "../core/units.ts";
import type { Measured } from "../core/value.ts";
import { Unanswered } from "./unanswered.ts";

/** A column or an input. With `group`, one value of a nested cell: `diffs.north`. */
export interface Name {
  name: string;
  group?: string;
}

export type Operator = "+" | "-" | "*" | "/" | "^";
export type Term = Name | { number: string } | { operator: Operator; left: Term; right: Term };

export interface Expression {
  text: string;
  term: Term;
  names: Name[];
}

/** The largest exponent, and the most places from the point at which a power may start. */
const MOST_POWER = 1_000;

const SPACE = /\s*/y;
const NUMBER = /(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d{1,2})?(?![\p{L}\p{N}_])/iuy;
const BARE_NAME = /[\p{L}_][\p{L}\p{M}\p{N}_]*/uy;
const BARE_GROUP = /\d{4}-\d\d(?:-\d\d)?(?![\d.])|[\p{L}\p{M}\p{N}_]+/uy;
const QUOTED_NAME = /"(?:[^"]|"")+"|`(?:[^`]|``)+`/y;

/**
 * Throws a `SyntaxError`, or a `Failure` past a limit. Either's message goes on from the expression
 * as its subject.
 */
export function parseExpression(text: string): Expression {
  requireWithin(LIMITS.expression, { of: "", found: text.length });
  const names: Name[] = [];
  let at = 0;

  function take(pattern: RegExp): string | undefined {
    SPACE.lastIndex = at;
    at += SPACE.exec(text)?.[0].length ?? 0;
    pattern.lastIndex = at;
    const taken = pattern.exec(text)?.[0];
    at += taken?.length ?? 0;
    return taken;
  }

  function expected(what: string): never {
    const where = at < text.length ? `at ${JSON.stringify(text.slice(at, at + 20))}` : "at its end";
    throw new SyntaxError(`needs ${what} ${where}`);
  }

  function chain(operators: RegExp, operand: () => Term): Term {
    let left = operand();
    for (let operator = take(operators); operator; operator = take(operators)) {
      left = { operator: operator as Operator, left, right: operand() };
    }
    return left;
  }

  function sum(depth: number): Term {
    return chain(/[-+]/y, () => chain(/[*/]/y, () => factor(depth)));
  }

  function factor(depth: number): Term {
    requireWithin(LIMITS.expressionNesting, { of: "", found: depth, isPartial: true });
    const sign = take(/[-+]/y);
    if (sign) {
      return { operator: sign as Operator, left: { number: "0" }, right: factor(depth + 1) };
    }
    // A power binds tighter than a sign, and to the right: -a^2 is -(a^2), and a^b^c is a^(b^c).
    const left = operand(depth);
    return take(/\^|\*\*/y) ? { operator: "^", left, right: factor(depth + 1) } : left;
  }

  function operand(depth: number): Term {
    if (take(/\(/y)) {
      const inner = sum(depth + 1);
      return take(/\)/y) ? inner : expected('")"');
    }
    const number = take(NUMBER);
    if (number) return { number };
    const named: Name = { name: word(BARE_NAME) ?? expected("a name or a number") };
    if (take(/\./y)) named.group = word(BARE_GROUP) ?? expected("a group");
    names.push(named);
    return named;
  }

  function word(bare: RegExp): string | undefined {
    const quoted = take(QUOTED_NAME);
    if (quoted === undefined) return take(bare);
    const quote = quoted.charAt(0);
    return quoted.slice(1, -1).replaceAll(quote + quote, quote);
  }

  const term = sum(0);
  return take(/$/y) === undefined ? expected("one of + - * / ^") : { text, term, names };
}

/** Computes in decimals. A division by zero, or a power that has no value, is `Unanswered`. */
export function evaluate(
  { term, text }: Pick<Expression, "term" | "text">,
  valueOf: (name: Name) => Decimal,
): Decimal {
  function compute(part: Term): Decimal {
    if ("number" in part) return new Decimal(part.number);
    if ("name" in part) return valueOf(part);
    const [left, right] = [compute(part.left), compute(part.right)];
    switch (part.operator) {
      case "+":
        return left.plus(right);
      case "-":
        return left.minus(right);
      case "*":
        return left.times(right);
      case "^":
        return raised(left, { exponent: right, text });
      case "/":
        if (!right.isZero()) return left.dividedBy(right);
        throw new Unanswered(`${text} divides by zero`, {
          hint: "Cite rows whose divisor is not 0, or state the counts themselves.",
        });
    }
  }
  return compute(term);
}

function raised(base: Decimal, { exponent, text }: { exponent: Decimal; text: string }): Decimal {
  const power = exponent.abs().lte(MOST_POWER) ? base.pow(exponent) : undefined;
  if (power?.isFinite() && Math.abs(power.e) <= MOST_POWER) return power;
  const [from, to] = [base, exponent].map((one) => one.toSignificantDigits(6));
  throw new Unanswered(`${text} raises ${from} to the power ${to}, which gives no usable number`, {
    hint:
      `A root needs a base above zero. An exponent is at most ${MOST_POWER}, and so are a power's digits.`,
  });
}

/** What each relative change in it is measured from: the `a` of `(b - a) / a` and of `b / a - 1`. */
export function basesOfChanges(term: Term): Name[] {
  if (!("operator" in term)) return [];
  const { operator, left, right } = term;
  const isDivisor = (part: Term) =>
    "name" in part && "name" in right && part.name === right.name && part.group === right.group;
  const ratioIn = (part: Term, other: Term) =>
    "number" in other ? factorsOf(part).filter((one) => one.operator === "/") : [];
  const own = operator === "/"
    ? factorsOf(left).filter((one) => one.operator === "-" && [one.left, one.right].some(isDivisor))
      .map(() => right)
    : operator === "-" && !("number" in left && Number(left.number) === 0)
    ? [...ratioIn(left, right), ...ratioIn(right, left)].map((ratio) => ratio.right)
    : [];
  return [...own.filter((one) => "name" in one), ...[left, right].flatMap(basesOfChanges)];
}

/** The operations that a product or a power is made of. */
function factorsOf(term: Term): Extract<Term, { operator: Operator }>[] {
  if (!("operator" in term)) return [];
  if (term.operator === "^") return factorsOf(term.left);
  return term.operator === "*" ? [term.left, term.right].flatMap(factorsOf) : [term];
}

/** The unit that its result has, given those of its names. */
export function unitOf(
  { term }: Expression,
  unitOfName: (name: Name) => Measured | undefined,
): Measured | undefined {
  function follow(part: Term): Amount {
    if ("number" in part) return Number(part.number);
    if ("name" in part) return unitOfName(part);
    return unitAfter(part.operator, [follow(part.left), follow(part.right)]);
  }
  return asMeasured(follow(term));
}
