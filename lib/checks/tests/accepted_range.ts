import { z } from "zod";
import { findNamed } from "../../core/names.ts";
import {
  areComparable,
  isNotNan,
  isPlainValue,
  literalFor,
  mayHoldNan,
  mismatch,
} from "../comparison.ts";
import { rowRule } from "../definition.ts";
import { nearMissHint } from "../hints.ts";
import { bound } from "../options.ts";
import { refuseRange } from "../range.ts";
import type { Scope } from "../scope.ts";

type Bound = number | string;

export const acceptedRange = rowRule({
  on: "column",
  args: {
    min_value: bound.optional(),
    max_value: bound.optional(),
    inclusive: z.boolean().default(true),
  },
  refuse: ({ min_value, max_value }) => refuseRange([min_value, max_value]),
  holds(scope, args) {
    const { column } = scope;
    const limits = limitsOf(args)
      .map(({ operator, value }) => `${column.sql} ${operator} ${boundSql(value, scope)}`);
    const letsNanIn = mayHoldNan(column) && typeof args.max_value !== "number";
    return [...limits, ...letsNanIn ? [isNotNan(column.sql)] : []].join(" and ");
  },
  offence({ column }, args) {
    if (column.sensitive) return `${column.name} is out of range`;
    const limits = limitsOf(args).map(({ operator, value }) => `${operator} ${value}`);
    return `${column.name} is not ${limits.join(" and ")}`;
  },
  hint: ({ column, sample }, args) =>
    nearMissHint(
      sample.map((row) => row[column.name]),
      limitsOf(args).map(({ value }) => Number(value)),
    ),
});

function limitsOf(range: { min_value?: Bound; max_value?: Bound; inclusive: boolean }) {
  const orEqual = range.inclusive ? "=" : "";
  return [
    ...range.min_value === undefined ? [] : [{ operator: `>${orEqual}`, value: range.min_value }],
    ...range.max_value === undefined ? [] : [{ operator: `<${orEqual}`, value: range.max_value }],
  ];
}

/** A bound as SQL that compares with the column. Throws a `Failure` if their types differ. */
export function boundSql(value: Bound, scope: Scope<"column">): string {
  const { column, table } = scope;
  if (typeof value === "number") return literalFor(value, scope);
  if (isPlainValue(value)) {
    // Here "2" is a number, as in dbt, although a text column could be compared with it.
    const isNumberOnText = column.type === "text" && !Number.isNaN(Number(value));
    return literalFor(isNumberOnText ? Number(value) : value, scope);
  }
  const inner = value.slice(1, -1);
  const quoted = /^'([^']*)'$/.exec(inner)?.[1];
  if (quoted !== undefined) return literalFor(quoted, scope);
  const other = findNamed(table.columns, inner.replace(/^"(.*)"$/, "$1"));
  if (other && !areComparable(column, other)) {
    throw mismatch(column, `the ${other.type} column ${other.name}`);
  }
  if (!other && column.type === "text") throw mismatch(column, "a computed bound");
  return value;
}
