/**
 * Conditions that are true or false. Left to itself, SQLite would take any number but zero for
 * true, and so pass `id + 5` and `0 < id < 10` on every row.
 */

import { Failure } from "../core/diagnostic.ts";
import { parseExpression } from "../sql/parse.ts";
import { type Expression, operandsOf, type Operation } from "../sql/syntax.ts";

/** A part of a condition, such as a lone column, whose values must show that it is true or false. */
interface UncertainPart {
  /** SQL that a row meets if the part is neither true, false nor NULL there. */
  isNotBoolean: string;
  /** To be thrown if any row meets that. */
  failure: Failure;
}

const COMPARISON = /^(<|<=|=|==|<>|!=|>=|>)$/;
const PREDICATE = /^(not )?(is|in|between|i?like|glob|regexp|match|similar|escape)\b/;
const ARITHMETIC = /^([-+*/%]|\*\*|\/\/|\|\|)$/;

/**
 * Throws a `Failure` if `condition` is plainly a value and not true or false. Returns the parts
 * that only the rows can settle, which is the whole of a condition that cannot be parsed.
 */
export function checkCondition(condition: string): UncertainPart[] {
  const whole = parseExpression(condition);
  if (!whole) return [uncertain(condition, "\n")];
  return operandsOf(whole, ["and", "or", "not"]).flatMap((part) => {
    const sql = condition.slice(part.span!.start, part.span!.end);
    const operators = bareOperationsIn(part).map(({ operator }) => operator);
    const comparisons = operators.filter((operator) => COMPARISON.test(operator)).length;
    if (comparisons > 1) throw chained(shown(sql));
    const isPredicate = part.kind === "exists" || operators.some((one) => PREDICATE.test(one));
    if (comparisons === 1 || isPredicate) return [];
    const isValue = part.kind === "literal" && /^(number|string)$/.test(part.type) ||
      operators.some((operator) => ARITHMETIC.test(operator));
    if (isValue) throw notACondition(shown(sql));
    return [uncertain(sql)];
  });
}

/** The operations of an expression that are not in parentheses of their own. */
function bareOperationsIn(expression: Expression): Operation[] {
  const found = expression.kind === "operation" ? [expression] : [];
  for (const { operands, span } of found) {
    for (const operand of operands) {
      // A span leaves out the expression's own parentheses, so a bare operand reaches an edge.
      const isBare = operand.span?.start === span?.start || operand.span?.end === span?.end;
      if (operand.kind === "operation" && isBare) found.push(operand);
    }
  }
  return found;
}

/** `ending` closes a comment that the SQL may end with. */
function uncertain(sql: string, ending = ""): UncertainPart {
  return {
    isNotBoolean: `(${sql}${ending}) not in (1 = 1, 1 = 0)`,
    failure: notACondition(shown(sql)),
  };
}

/** A string in the SQL could be a hidden column's value. */
function shown(sql: string): string {
  return sql.includes("'") ? "A part of the condition" : sql.replace(/\s+/g, " ");
}

function notACondition(shown: string): Failure {
  return new Failure({
    code: "not-a-condition",
    message: `${shown} gives a value, where true or false is needed`,
    hint: "Compare it with something, as in amount > 0 or status in ('open', 'shut').",
  });
}

function chained(shown: string): Failure {
  return new Failure({
    code: "not-a-condition",
    message: `${shown} chains comparisons, so the second would test the first's true or false`,
    hint: "Write a < b and b < c. To compare two conditions, put each in parentheses.",
  });
}
