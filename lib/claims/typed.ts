/** Numbers that a query types into its own result. A claim would tie out to them, and prove nothing. */

import type { Column } from "../core/value.ts";
import { numeralsIn } from "../prose/scan.ts";
import { parseSql } from "../sql/parse.ts";
import { readString } from "../sql/spelling.ts";
import {
  type Expression,
  type From,
  partsOf,
  type Query,
  selectsOf,
  termsOf,
} from "../sql/syntax.ts";
import { codeOf } from "../sql/tokens.ts";

const COMPARISON = /^(==?|<>|!=|[<>]=?|(not )?i?like)$/;
const NUMBER_TYPE = /int(eger|\d)?$|^(dec|numeric|real|float|double)/;

/**
 * The first of its `columns` that is a constant number, as it is written. In SQL that cannot be
 * parsed, any number may be one.
 */
export function typedNumberIn(sql: string, columns: Column[]): string | undefined {
  const { query, queries, error } = parseSql(sql);
  if (error) {
    const number = codeOf(sql).find(({ kind }) => kind === "number");
    return number && `perhaps ${number.text} (unchecked, as ${error.message})`;
  }
  const cells = cellsIn(queries, sql);
  const named = (name: string) => cells.filter(({ names }) => names.includes(name.toLowerCase()));
  const returned = new Set([
    ...cellsOf(query, { sql }),
    ...columns.flatMap(({ name }) => named(name)),
  ]);
  // A column that is only passed on, perhaps under another name, is returned too.
  for (const { expression } of returned) {
    const passed = expression.kind === "subquery"
      ? cellsOf(expression.query, { sql }).map((cell) => cell.expression)
      : [expression];
    for (const one of passed) {
      if (one.kind === "column") named(one.path.at(-1)!).forEach((cell) => returned.add(cell));
    }
  }
  return inOrder([...returned]).find(({ expression }) => isConstantNumber(expression))?.text;
}

/** The texts with a number that it may return, as 'up 49%'. If it cannot be parsed, any may be. */
export function typedLabelsIn(sql: string): string[] {
  const { query, queries, error } = parseSql(sql);
  const labels = error
    ? codeOf(sql).flatMap(({ kind, text }) => kind === "string" ? readString(text) : [])
    : [
      ...new Set(
        inOrder([...cellsOf(query, { sql }), ...cellsIn(queries, sql)]).map((cell) =>
          cell.expression
        ),
      ),
    ].flatMap(labelsIn);
  return labels.filter((label) => numeralsIn(label).length > 0);
}

/** An item of a select list, or a value in a row of VALUES. */
interface Cell {
  expression: Expression;
  /** As written, with any alias. */
  text: string;
  /** In lower case, what its column may be called. */
  names: string[];
}

/** The cells of a query's own result. `columns` is a list of names that follows its alias. */
function cellsOf(query: Query, { sql, columns = [] }: { sql: string; columns?: string[] }): Cell[] {
  return termsOf(query).flatMap((term) => {
    if (term.kind === "select") {
      return term.items.map(({ expression, alias, span, end }, i) => {
        const text = sql.slice(span?.start ?? 0, end ?? 0);
        return { expression, text, names: [(columns[i] ?? alias ?? text).toLowerCase()] };
      });
    }
    return term.rows.flatMap((row) =>
      row.map((expression, i) => ({
        expression,
        text: sql.slice(expression.span?.start ?? 0, expression.span?.end ?? 0),
        // Each engine has its own name for a column that is given none.
        names: columns[i] ? [columns[i]] : [`column${i + 1}`, `col${i}`, `_col${i}`],
      }))
    );
  });
}

/** The cells of every select list, and of the VALUES that are read as a table. */
function cellsIn(queries: readonly Query[], sql: string): Cell[] {
  return queries.flatMap((query) => {
    const selects = selectsOf(query);
    const tables = [...query.ctes, ...selects.flatMap(({ from }) => from ? derivedIn(from) : [])];
    return [
      ...selects.length > 0 ? cellsOf(query, { sql }) : [],
      ...tables.flatMap(({ query, columns }) => cellsOf(query, { sql, columns })),
    ];
  });
}

function derivedIn({ first, joins }: From): { query: Query; columns: string[] }[] {
  return [first, ...joins.map(({ table }) => table)].flatMap((table) => {
    if (table.kind === "reshape") return derivedIn({ first: table.table, joins: [] });
    return table.kind === "group" ? derivedIn(table.from) : table.kind === "derived" ? [table] : [];
  });
}

function inOrder(cells: Cell[]): Cell[] {
  return cells.toSorted((a, b) => a.expression.offset - b.expression.offset);
}

/** As `partsOf`, with what stands in the select list or the VALUES of a subquery that has no FROM. */
function allPartsOf(expression: Expression): Expression[] {
  return partsOf(expression).flatMap((part) => {
    if (part.kind !== "subquery" || selectsOf(part.query).some(({ from }) => from)) return [part];
    return cellsOf(part.query, { sql: "" }).flatMap((cell) => allPartsOf(cell.expression));
  });
}

/** It holds a number, names no column, and counts no rows. */
function isConstantNumber(expression: Expression): boolean {
  const parts = allPartsOf(expression);
  const readsRows = (part: Expression) =>
    part.kind === "call"
      ? !!part.over || /^(count|sum|current_\w+)$/.test(part.name)
      : !/^(literal|operation|case|cast)$/.test(part.kind);
  const isNumber = (part: Expression) =>
    part.kind === "cast"
      ? NUMBER_TYPE.test(part.type) && part.operand.kind === "literal" &&
        /\d/.test(part.operand.text)
      : part.kind === "literal" && part.type === "number";
  return !parts.some(readsRows) && parts.some(isNumber);
}

/** The texts that an item may return, and the numbers that it joins to a text. */
function labelsIn(expression: Expression): string[] {
  const parts = allPartsOf(expression);
  const operations = parts.filter((part) => part.kind === "operation");
  const operandsOf = (pattern: RegExp) =>
    new Set(operations.flatMap(({ operator, operands }) => pattern.test(operator) ? operands : []));
  const compared = operandsOf(COMPARISON);
  // In `'up ' || 7 * 7` and `'down ' || -49`, arithmetic stands between the number and the text.
  const joined = operandsOf(/^\|\|$/);
  for (const part of joined) {
    if (part.kind !== "operation" || !isConstantNumber(part)) continue;
    for (const operand of part.operands) joined.add(operand);
  }
  return parts.sort((a, b) => a.offset - b.offset).flatMap((part) => {
    if (part.kind !== "literal") return [];
    if (part.type === "number") return joined.has(part) ? part.text : [];
    return /['$]$/.test(part.text) && !compared.has(part) ? readString(part.text) : [];
  });
}
