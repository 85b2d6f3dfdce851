/** The spellings that DuckDB reads as `lib/sources` does. Patterns are used without regard to case. */

import type { ColumnType, Value } from "../../../core/value.ts";
import { digitsOf } from "../../../sources/sql_type.ts";
import { PLAIN_DAY } from "../../../sources/typing/dates.ts";
import { exactDecimal } from "../../../sources/typing/exact.ts";
import { TYPED_LETTERS } from "../../../sources/typing/families.ts";
import type { ColumnPlan } from "../../../sources/typing/plan.ts";

const TIME = String.raw`[ T](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,6})?`;
const NUMBER = /^-?\d+(?:\.\d+)?(?:e[-+]?\d+)?$/i;
const MOMENT = new RegExp(String.raw`^\d{4}-\d\d-\d\d(?:${TIME}Z?)?$`);

/**
 * A pattern of cells that fit the plan, earn no note and cannot change the column's type, so that
 * no converter need see them. A cell ends before any of `stops`, the inside of a character class.
 */
export function plainCell(plan: ColumnPlan, stops: string): string {
  const fitting = fittingCell(plan, stops);
  return plan.doubtful === undefined ? fitting : `(?!-?${plan.doubtful})${fitting}`;
}

function fittingCell(plan: ColumnPlan, stops: string): string {
  switch (plan.type) {
    case "integer":
      // DuckDB itself refuses a value that is too large for a narrower type.
      return String.raw`(?:-?[1-9]\d{0,17}|0)`;
    case "decimal": {
      const { precision = 1, scale = 0 } = digitsOf(plan.sqlType) ?? {};
      const whole = precision > scale ? String.raw`[1-9]\d{0,${precision - scale - 1}}|0` : "0";
      const fraction = hasPoint(plan) ? String.raw`(?:\.(?=\d)\d{0,${scale}}0{0,9})?` : "";
      return `-?(?:${whole})${fraction}`;
    }
    case "float": {
      // Up to 15 digits, which a float always keeps, and no negative zero.
      const fraction = hasPoint(plan) ? String.raw`(?:\.\d{1,7})?` : "";
      return String.raw`(?:-(?=[0.]*[1-9]))?(?:[1-9]\d{0,7}|0)${fraction}`;
    }
    case "boolean":
      return "(?:true|false)";
    case "date":
      return PLAIN_DAY;
    case "timestamp":
      return `${PLAIN_DAY}(?:${TIME}${plan.sqlType ? "Z?" : ""})?`;
    case "text": {
      const unpadded = String.raw`[^\s${stops}][^${stops}]*(?<!\s)`;
      if (plan.isDeclared || plan.holdsCodes) return unpadded;
      const typed = String.raw`(?:[^a-z\d${stops}]|${TYPED_LETTERS})*\d` +
        `(?:[^a-z${stops}]|${TYPED_LETTERS})*`;
      return `(?!(?:true|false|${typed})[${stops}])${unpadded}`;
    }
  }
}

function hasPoint({ reading }: ColumnPlan): boolean {
  return reading?.isSettled === true && reading.convention === ".";
}

/** Whether DuckDB's cast of a cell's text gives the value that its converter gave. */
export function castsTo(
  text: string,
  { type, value }: { type: ColumnType; value: Value },
): boolean {
  switch (type) {
    case "text":
      return text === value;
    case "integer":
    case "date":
      return text === String(value);
    case "boolean":
      return text.toLowerCase() === String(value);
    case "decimal":
      return /^-?\d+(?:\.\d+)?$/.test(text) && exactDecimal(text) === value;
    case "float":
      return NUMBER.test(text) && Object.is(Number(text), value);
    case "timestamp":
      return MOMENT.test(text);
  }
}
