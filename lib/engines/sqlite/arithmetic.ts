/**
 * SQLite has no decimals, so tieout stores them as floats, and rewrites the arithmetic on them to call
 * the exact functions of `functions.ts`. The rewritten SQL is only run: it is never shown or stored.
 */

import type { ColumnType } from "../../core/value.ts";
import type { Operands } from "../../sql/analysis.ts";
import { splitPlaced } from "../../sql/columns.ts";
import {
  analyzeOver,
  comparisonsIn,
  numbersTakenBy,
  type TypedTables,
} from "../../sql/operands.ts";
import { edited, quoteName } from "../../sql/spelling.ts";
import type { Call, Cast, Expression, Operation, Span } from "../../sql/syntax.ts";
import { DATE_WIDTH, isInteger, isNumber, mayBe, type OperandType } from "../../sql/types.ts";

export interface ExactQuery {
  sql: string;
  /** By position: the type of a column, where the SQL settles it. */
  types: (ColumnType | undefined)[];
}

export function exactQuery(sql: string, tables: TypedTables): ExactQuery {
  const { operands, columns } = analyzeOver(sql, { tables, grammar: { concatenatesFirst: true } });
  const types = splitPlaced(columns)[0].map(({ type }) => type && columnTypeOf(type));
  return { sql: new Rewriter(sql, operands).rewritten(), types };
}

function columnTypeOf(type: OperandType): ColumnType | undefined {
  if (type.length === 0) return;
  if (type.every(isNumber)) {
    if (mayBe(type, "decimal")) return "decimal";
    if (!type.every(isInteger)) return "float";
    return mayBe(type, "integer") ? "integer" : undefined;
  }
  const widths = type.map(({ kind, sample }) => kind === "moment" ? sample!.length : 0);
  if (widths.every((width) => width === DATE_WIDTH)) return "date";
  const isMoment = widths.every((width) => width === DATE_WIDTH || width >= TIMESTAMP_WIDTH);
  return isMoment ? "timestamp" : undefined;
}

const TIMESTAMP_WIDTH = 19;
const FUNCTIONS: Record<string, string> = {
  "+": "add",
  "-": "subtract",
  "*": "multiply",
  "/": "divide",
  "%": "remainder",
};

class Rewriter {
  readonly #sql: string;
  readonly #operands: Operands;
  /** Text to put before and after spans. Those of an expression follow those of its parts. */
  readonly #wraps: (Span & { before: string; after: string })[] = [];
  readonly #swaps: (Span & { text: string })[] = [];

  constructor(sql: string, operands: Operands) {
    this.#sql = sql;
    this.#operands = operands;
  }

  rewritten(): string {
    const checked = this.#compareAsNumbers();
    for (const part of [...this.#operands.types.keys()].flatMap(numbersTakenBy)) checked.add(part);
    for (const [expression, type] of this.#operands.types) {
      if (!expression.span) continue;
      if (expression.kind === "operation") this.#operation(expression, type);
      else if (expression.kind === "call") this.#call(expression);
      else if (expression.kind === "cast") this.#cast(expression);
      if (checked.has(expression) && mayHideText(expression, type)) {
        this.#wrap(expression.span, ["tieout_number(", ")"]);
      }
    }
    this.#padDates();
    this.#keepNames();
    return this.#spliced();
  }

  /** Gives what is compared with a number. A model's computed column would not convert a '5'. */
  #compareAsNumbers(): Set<Expression> {
    const compared = new Set<Expression>();
    const quoted = new Set<Expression>();
    for (const { left, right } of comparisonsIn(this.#operands)) {
      for (const [{ type }, { expression, type: own }] of [[left, right], [right, left]] as const) {
        if (!expression || type.length === 0 || !type.every(isNumber)) continue;
        if (expression.kind === "literal" && mayBe(own, "digits")) quoted.add(expression);
        else compared.add(expression);
      }
    }
    for (const { span } of quoted) this.#wrap(span!, ["(", " + 0)"]);
    return compared;
  }

  #operation({ operator, operands, operatorOffset: at, span }: Operation, type: OperandType): void {
    const name = FUNCTIONS[operator];
    if (!name || at === undefined) return;
    const symbol = { start: at, end: at + 1 };
    const hasFraction = mayBe(type, "whole", "decimal", "quotient", "float");
    // What is unknown may be money, or else integers, whose division must stay SQLite's own.
    const isExact = mayBe(type, "decimal", "quotient") || operator === "%" && hasFraction ||
      mayBe(type, "unknown") && /[-+*]/.test(operator);
    if (isExact) {
      this.#wrap(span!, [`tieout_${name}(`, ")"]);
      this.#swaps.push({ ...symbol, text: "," });
    } else if (operator === "/" && hasFraction && !operands.some(isFloatLiteral)) {
      // A column of floats can hold an integer, as from `coalesce(rate, 1)`.
      this.#swaps.push({ ...symbol, text: "* 1.0 /" });
    }
  }

  #call({ name, args, span }: Call): void {
    const type = args[0] && this.#operands.types.get(args[0]);
    if (!type || this.#sql.slice(span!.start, span!.start + name.length).toLowerCase() !== name) {
      return;
    }
    const rename = (text: string) =>
      this.#swaps.push({ start: span!.start, end: span!.start + name.length, text });
    const isExact = mayBe(type, "decimal", "quotient");
    if (/^(sum|total|avg)$/.test(name) && (isExact || mayBe(type, "unknown"))) {
      rename(`tieout_${name}`);
    } else if (name === "mod" && isExact) rename("tieout_remainder");
    // SQLite's own round(x) is already right, because a float holds n + 0.5 exactly.
    else if (name === "round" && args.length === 2) rename("tieout_round");
  }

  /** SQLite ignores the scale of `decimal(10, 2)`. */
  #cast({ type, operand, span }: Cast): void {
    const tail = this.#sql.slice(operand.span!.end, span!.end);
    const scale = /^(decimal|numeric)$/.test(type) &&
      /\(\s*\d+\s*,\s*(\d+)\s*\)\s*\)$/.exec(tail)?.[1];
    if (scale) this.#wrap(span!, ["cast(tieout_round(", `, ${scale}) as real)`]);
  }

  /** As on other engines, a date among timestamps, as in `coalesce(at, day)`, is its midnight. */
  #padDates(): void {
    for (const { expression } of this.#operands.items) {
      const type = this.#operands.types.get(expression)!;
      const hasDates = type.some(({ sample }) => sample?.length === DATE_WIDTH);
      if (hasDates && expression.kind !== "column" && columnTypeOf(type) === "timestamp") {
        this.#wrap(expression.span!, ["tieout_timestamp(", ")"]);
      }
    }
  }

  /** A column with no alias is named by its text. */
  #keepNames(): void {
    const changes = [...this.#wraps, ...this.#swaps];
    for (const { alias, span } of this.#operands.items) {
      if (alias !== undefined || !span) continue;
      if (!changes.some(({ start, end }) => start >= span.start && end <= span.end)) continue;
      this.#wrap(span, ["", ` as ${quoteName(this.#sql.slice(span.start, span.end))}`]);
    }
  }

  #wrap(span: Span, [before, after]: [string, string]): void {
    this.#wraps.push({ ...span, before, after });
  }

  #spliced(): string {
    // The space separates a new name from a keyword, as in `select(a)*b`.
    const closings = this.#wraps.map(({ end, after }) => ({ start: end, end, text: after }));
    const openings = this.#wraps.map(({ start, before }) => ({
      start,
      end: start,
      text: ` ${before}`,
    }));
    return edited(this.#sql, [...closings, ...openings.reverse(), ...this.#swaps]);
  }
}

/** Its type is unknown, and it is not the result of arithmetic, which is a number on SQLite. */
function mayHideText(expression: Expression, type: OperandType): boolean {
  return mayBe(type, "unknown") && numbersTakenBy(expression).length === 0;
}

function isFloatLiteral(expression: Expression): boolean {
  return expression.kind === "literal" && /[.e]/i.test(expression.text);
}
