/** Groups of rows: how they are named in a plan, matched, shown and picked in SQL. */

import { type Column, isNumeric, type Value } from "../../core/value.ts";
import type { Dialect } from "../../engines/engine.ts";

/** The value of each `by` column. With no such column, all rows are in the one empty group. */
export type Group = Value[];

const NUMBER = /^-?\d+(\.\d+)?(e[+-]\d+)?$/;
const TIMESTAMP = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?$/;

/** Equal for groups that match. NULL matches NULL, 2026 matches "2026", and true matches 1. */
export function keyOf(group: Group): string {
  return JSON.stringify(group.map((value) => value === null ? null : textOf(value)));
}

function textOf(value: NonNullable<Value>): string {
  return String(typeof value === "boolean" ? Number(value) : value);
}

/** A group's name in a result. Text that could be taken for another group is put in quotes. */
export function labelOf(group: Group): string {
  if (group.length === 0) return "total";
  return group.map((value) => {
    if (typeof value !== "string") return value === null ? "NULL" : String(value);
    const unclear = /^(NULL|true|false|)$|^["\s]|\s$/.test(value);
    return unclear || (group.length > 1 && value.includes(",")) ? JSON.stringify(value) : value;
  }).join(", ");
}

/** SQL for a column, with the values that its fetched rows would have. */
export function columnSql({ name, type }: Column, dialect: Dialect): string {
  const column = dialect.quote(name);
  return dialect.asRead?.(column, type) ?? column;
}

/** A SQL condition that holds for the rows of any of `groups`. */
export function inGroups(
  groups: Group[],
  { by, dialect }: { by: Column[]; dialect: Dialect },
): string {
  const matches = ({ name, type }: Column, value: Value) => {
    const column = columnSql({ name, type }, dialect);
    if (value === null) return `${column} is null`;
    // Strict engines compare only things of one type, and each casts to text in its own way.
    const text = textOf(value);
    if (type === "boolean" && /^[01]$/.test(text)) return `${column} = ${text === "1"}`;
    if (type === "timestamp" && TIMESTAMP.test(text)) {
      return `${column} = ${dialect.moment(text, type)}`;
    }
    const asText = `${dialect.asText(column)} = ${dialect.literal(text)}`;
    if (!isNumeric(type) || !NUMBER.test(text)) return asText;
    if (!dialect.isLooselyTyped || type !== "float") return `(${column} = ${text} or ${asText})`;
    // There a computed column is called a float, and may be text. Digits in quotes compare with either.
    const asFloat = /^-?\d+$/.test(text) ? ` or ${dialect.asText(column)} = '${text}.0'` : "";
    const asNumber = /e/i.test(text)
      ? `${dialect.asFloat(column)} = ${text}`
      : `${column} = '${text}'`;
    return `(${asNumber} or ${asText}${asFloat})`;
  };
  return groups
    .map((group) => by.map((column, i) => matches(column, group[i] ?? null)).join(" and "))
    .join(" or ");
}
