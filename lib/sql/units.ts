/**
 * The unit of an expression, such as `max(rate)`. It travels with the expression's type, so the
 * analysis carries it through aliases, subqueries and unions. Whatever is not listed here loses it.
 */

import { type Amount, asMeasured, sharedUnit, unitAfter } from "../core/units.ts";
import type { Measured } from "../core/value.ts";
import { wordSet } from "./cursor.ts";
import type { Call, Expression } from "./syntax.ts";
import type { Known, OperandType } from "./types.ts";

/** These give a value in the unit of their first argument. */
const KEEPERS = wordSet(`
  sum total avg mean median mode quantile quantile_cont quantile_disc approx_quantile
  approx_percentile stddev stddev_pop stddev_samp abs round floor ceil ceiling trunc nullif
  first last first_value last_value nth_value lag lead any_value arbitrary min_by max_by arg_min arg_max`);
/** These give any one of their arguments. */
const CHOOSERS = wordSet("min max least greatest coalesce ifnull");
const NUMBER_TYPE = /int|^(dec|numeric|number|real|floa|doub)/;

/** Undefined unless every form has the same. */
export function unitOfType(type: OperandType | undefined): Measured | undefined {
  return asMeasured(sharedUnit(type?.map(({ measured }) => measured) ?? []));
}

export function withUnit(type: OperandType, measured: Measured | undefined): OperandType {
  const isSame = type.every((form) => form.measured === measured);
  return isSame ? type : type.map((form) => ({ ...form, measured }));
}

/** Of an expression that computes its value from its parts. */
export function inferUnit(expression: Expression, known: Known): Measured | undefined {
  const amountOf = (part: Expression): Amount => constantOf(part) ?? unitOfType(known.part(part));
  switch (expression.kind) {
    case "case":
      return asMeasured(sharedUnit(expression.results.map(amountOf)));
    case "cast":
      return NUMBER_TYPE.test(expression.type)
        ? asMeasured(amountOf(expression.operand))
        : undefined;
    case "operation":
      return asMeasured(unitAfter(expression.operator, expression.operands.map(amountOf)));
    case "call":
      return asMeasured(sharedUnit(valuesOf(expression).map(amountOf)));
  }
}

/** The arguments whose unit a call's result has. */
function valuesOf({ name, args, orderBy, isWithinGroup }: Call): Expression[] {
  if (isWithinGroup) return /^(percentile_(cont|disc)|mode)$/.test(name) ? orderBy : [];
  if (/^ii?f$/.test(name)) return args.length <= 3 ? args.slice(1) : [];
  return CHOOSERS.has(name) ? args : KEEPERS.has(name) ? args.slice(0, 1) : [];
}

/** NULL counts as a number here, since it too takes the unit of what stands beside it. */
function constantOf(expression: Expression): number | undefined {
  while (expression.kind === "cast") expression = expression.operand;
  if (expression.kind !== "literal") return;
  return expression.type === "number" || expression.type === "null"
    ? Number(expression.text)
    : undefined;
}
