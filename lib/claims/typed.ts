/** Numbers that a query types into its own result. A claim would tie out to them, and prove nothing. */

import { findNamed } from "../core/names.ts";
import type { Column } from "../core/value.ts";
import { numeralsIn } from "../prose/scan.ts";
import { parseSql } from "../sql/parse.ts";
import { readString } from "../sql/spelling.ts";
import { type Expression, type Item, partsOf, type Query, selectsOf } from "../sql/syntax.ts";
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
  const written = ({ span, end }: Item) => sql.slice(span?.start ?? 0, end ?? 0);
  const outermost = new Set(itemsOf([query]));
  const constant = itemsOf(queries).find((item) =>
    (outermost.has(item) || findNamed(columns, item.alias ?? written(item))) &&
    isConstantNumber(item.expression)
  );
  return constant && written(constant);
}

/** The texts with a number that it may return, as 'up 49%'. If it cannot be parsed, any may be. */
export function typedLabelsIn(sql: string): string[] {
  const { queries, error } = parseSql(sql);
  const labels = error
    ? codeOf(sql).flatMap(({ kind, text }) => kind === "string" ? readString(text) : [])
    : itemsOf(queries).flatMap(({ expression }) => labelsIn(expression));
  return labels.filter((label) => numeralsIn(label).length > 0);
}

/** The items of these queries' select lists, in the order written. */
function itemsOf(queries: readonly Query[]): Item[] {
  return [...new Set(queries.flatMap(selectsOf))].sort((a, b) => a.offset - b.offset)
    .flatMap(({ items }) => items);
}

/** As `partsOf`, with what stands in the select list or the VALUES of a subquery that has no FROM. */
function allPartsOf(expression: Expression): Expression[] {
  return partsOf(expression).flatMap((part) => {
    if (part.kind !== "subquery" || selectsOf(part.query).some(({ from }) => from)) return [part];
    const { first } = part.query;
    const values = first.kind === "values" ? first.rows.flat() : [];
    return [...values, ...itemsOf([part.query]).map((item) => item.expression)].flatMap(allPartsOf);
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
