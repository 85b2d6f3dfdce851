/** The options that every test takes, and the kinds of argument that planning has to resolve. */

import { z } from "zod";
import type { Row } from "../core/value.ts";
import { valueSchema } from "../core/value_schema.ts";
import { threshold } from "./threshold.ts";

/**
 * The plan renders SQL (`expression`, `predicate`, `query`, and a `bound` that is not a plain value),
 * and turns a `table` into its real name. A `filter` is an expression that it adds to `where`.
 */
export type Role = "expression" | "predicate" | "query" | "table" | "bound" | "filter";

const ROLES = new Map<z.core.$ZodType, Role>();

function withRole<T extends z.ZodType>(role: Role, schema: T): T {
  ROLES.set(schema, role);
  return schema;
}

export function roleOf(schema: z.core.$ZodType): Role | undefined {
  return ROLES.get(schema instanceof z.ZodOptional ? schema.unwrap() : schema);
}

const words = () =>
  z.string().refine((text) => text.trim() !== "", {
    message: "is empty",
    params: { hint: "Fill it in, or leave it out." },
  });

/** A piece of SQL that gives a value. A test receives it in parentheses. */
export const sqlExpression = withRole("expression", words());
/** The same, but under a column it may leave the column out, as dbt does: `"> 0"`. */
export const sqlPredicate = withRole("predicate", words());
/** Several such pieces, or column names. */
export const sqlExpressions = withRole("expression", z.array(words()));
/** A condition that narrows the rows under test, as `where` does. */
export const sqlFilter = withRole("filter", words());
/** One SELECT. */
export const sqlQuery = withRole("query", words());
/** A model or a source. */
export const tableName = withRole("table", words());
export const columnName = words();
/** A number, an ISO date or timestamp, or else a piece of SQL. */
export const bound = withRole("bound", z.union([z.number(), words()]));

const MOST_KNOWN = 1000;

/** The values that pick out an offender, by column. */
export type KnownKey = Row;

/** `{ id: [7, 9] }` or, for a key of several columns, `[{ shop: 1, day: "2026-03-05" }]`. */
const knownKeys = z.union([
  z.record(z.string(), z.array(valueSchema)),
  z.array(z.record(z.string(), valueSchema)),
])
  .transform((written, context): KnownKey[] => {
    const keys = Array.isArray(written) ? written : Object.entries(written)
      .flatMap(([column, values]) => values.map((value) => ({ [column]: value })));
    const refuse = (message: string, hint: string) =>
      context.addIssue({ code: "custom", message, params: { hint } });
    const shapes = new Set(keys.map((key) => Object.keys(key).sort().join()));
    if (shapes.size > 1 || shapes.has("")) {
      refuse(
        "must name the same columns in every key",
        "Write { id: [7, 9] } or, for several columns, [{ a: 1, b: 2 }, { a: 1, b: 3 }].",
      );
    }
    if (keys.length > MOST_KNOWN) {
      refuse(`lists more than ${MOST_KNOWN} keys`, 'Leave those rows out with "where".');
    }
    return [...new Map(keys.map((key) => [JSON.stringify(key), key])).values()];
  });

export const COMMON_OPTIONS = {
  name: words().optional(),
  where: sqlExpression.optional(),
  severity: z.enum(["error", "warn"]).default("error"),
  warn_if: threshold.optional(),
  error_if: threshold.optional(),
  allow_null: z.boolean().optional(),
  allow_empty: z.boolean().optional(),
  known: knownKeys.optional(),
  tags: z.union([words().transform((tag) => [tag]), z.array(words())]).optional(),
  rules: z.enum(["strict", "dbt"]).optional(),
};

export type CommonOptions = z.output<z.ZodObject<typeof COMMON_OPTIONS>>;

interface Range {
  /** What it is a range of: "the row count". */
  subject: string;
  names: [min: string, max: string];
}

/** The refusal of a range that has no bound or runs backwards. A bound in SQL has no known size. */
export function refuseRange(
  [min, max]: [unknown, unknown],
  { subject, names: [least, most] }: Range = {
    subject: "the range",
    names: ["min_value", "max_value"],
  },
): { message: string; hint: string } | undefined {
  if (min === undefined && max === undefined) {
    return { message: `${subject} has no bound`, hint: `Give "${least}", "${most}" or both.` };
  }
  if (typeof min === "number" && typeof max === "number" && min > max) {
    return { message: `"${least}" ${min} is above "${most}" ${max}`, hint: "Swap them." };
  }
}
