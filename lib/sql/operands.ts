/** What a query compares and computes with, given the tables that it reads. */

import { measuredIn } from "../core/units.ts";
import { type Column, isNumeric } from "../core/value.ts";
import { type Analysis, analyze, type Operands } from "./analysis.ts";
import { findColumn, splitPlaced } from "./columns.ts";
import { type Grammar, wordSet } from "./cursor.ts";
import type { Expression } from "./syntax.ts";
import {
  ARITHMETIC,
  type OperandType,
  typeOfColumn,
  unitOfType,
  UNKNOWN_TYPE,
  withUnit,
} from "./types.ts";

export interface TypedTable {
  columns: readonly Column[];
  rows?: number;
  /** The columns that hold only NULL, and so have a type only by default. */
  unfilled?: readonly string[];
}

/** By lower-case name. */
export type TypedTables = Pick<ReadonlyMap<string, TypedTable>, "get">;

export function analyzeOver(
  sql: string,
  { tables, grammar }: { tables: TypedTables; grammar: Grammar },
): Analysis {
  return analyze(sql, (path) => {
    const name = path.at(-1)!;
    const table = tables.get(name);
    return table && {
      name,
      columns: table.columns.map(({ name }) => name.toLowerCase()),
      types: table.columns.map(({ name, type, ...measured }) =>
        type === "text" && (table.rows === 0 || table.unfilled?.includes(name))
          ? []
          : withUnit(typeOfColumn(type), measuredIn(measured))
      ),
    };
  }, grammar);
}

/** The columns that a query turned out to have, each with the unit that it takes from the tables. */
export function withUnits(
  columns: readonly Column[],
  { sql, tables }: { sql: string; tables: TypedTables },
): Column[] {
  const outputs = analyzeOver(sql, { tables, grammar: {} }).columns;
  const [placed] = splitPlaced(outputs);
  return columns.map((column, i) => {
    // The engine makes up a name for a column that has none, so only its position finds it.
    const isUnnamed = placed[i] !== undefined && placed[i].name === undefined;
    const name = column.name.toLowerCase();
    const found = isUnnamed || placed[i]?.name === name ? placed[i] : findColumn(outputs, name);
    return { ...column, ...isNumeric(column.type) && unitOfType(found?.type) };
  });
}

/** One side of a comparison. A subquery's column or a key of USING has no expression. */
export interface Side {
  type: OperandType;
  expression?: Expression;
  name?: string;
}

export interface Comparison {
  /** `=` stands for every test of equality or inequality. */
  operator: "=" | "<" | "<=" | ">" | ">=";
  left: Side;
  right: Side;
  /** The expression that makes it, if one does. */
  within?: Expression;
  offset: number;
}

const EQUALITY = /^(==?|<>|!=|is( not)?( distinct from)?)$/;

/** Every two values that are compared: by an operator, IN, BETWEEN, CASE, a function or a join. */
export function* comparisonsIn(operands: Operands): Generator<Comparison> {
  for (const within of operands.types.keys()) {
    for (const [a, operator, b] of pairsIn(within)) {
      const others = sidesOf(b, operands);
      for (const [i, left] of sidesOf(a, operands).entries()) {
        if (others[i]) yield { operator, left, right: others[i], within, offset: within.offset };
      }
    }
  }
  for (const [{ offset }, keys] of operands.matches) {
    for (const { name, left = UNKNOWN_TYPE, right = UNKNOWN_TYPE } of keys) {
      yield { operator: "=", left: { name, type: left }, right: { name, type: right }, offset };
    }
  }
}

function pairsIn(within: Expression): [Expression, Comparison["operator"], Expression][] {
  const equated = ([first, ...others]: Expression[]) =>
    others.map((other): [Expression, "=", Expression] => [first!, "=", other]);
  if (within.kind === "case") return within.hasOperand ? equated(within.conditions) : [];
  if (within.kind === "call") {
    return /^(nullif|min|max|least|greatest)$/.test(within.name) ? equated(within.args) : [];
  }
  if (within.kind !== "operation") return [];
  const { operator, operands } = within;
  const [left, right, high] = operands as [Expression, Expression, Expression];
  if (EQUALITY.test(operator)) return equated(operands);
  if (/^[<>]=?$/.test(operator)) return [[left, operator as Comparison["operator"], right]];
  if (/^(not )?between$/.test(operator)) return [[left, ">=", right], [left, "<=", high]];
  if (!/^(not )?in$/.test(operator)) return [];
  // With no parentheses, it names a table.
  const isTable = right.span?.end === within.span?.end && /^(column|call)$/.test(right.kind);
  return isTable ? [] : equated([left, ...rowOf(right) ?? [right]]);
}

function rowOf(expression: Expression): Expression[] | undefined {
  if (expression.kind === "operation" && expression.operator === "row") return expression.operands;
}

/** One, unless it is a row of several values. */
function sidesOf(whole: Expression, { types, queries }: Operands): Side[] {
  if (whole.kind === "subquery") return queries.get(whole.query)?.map((type) => ({ type })) ?? [];
  return (rowOf(whole) ?? [whole])
    .map((expression) => ({ expression, type: types.get(expression) ?? UNKNOWN_TYPE }));
}

const NUMERIC_FUNCTIONS = wordSet(`
  sum total avg abs round floor ceil ceiling trunc sign mod sqrt exp pow power ln log log2 log10`);

/** The parts of an expression that it takes for numbers. */
export function numbersTakenBy(expression: Expression): Expression[] {
  if (expression.kind === "call" && NUMERIC_FUNCTIONS.has(expression.name)) return expression.args;
  if (expression.kind !== "operation" || !ARITHMETIC.has(expression.operator)) return [];
  // A plus sign before a value changes nothing.
  return expression.operator === "+" && expression.operands.length === 1 ? [] : expression.operands;
}
