/** Standard SQL. An engine spreads this, and overrides only what it spells differently. */

import { quoteName, writeLiteral } from "../sql/spelling.ts";
import type { Dialect } from "./engine.ts";

export const standardDialect: Dialect = {
  quote: quoteName,
  literal: writeLiteral,
  moment: (text, type) => `${type} ${writeLiteral(text)}`,
  asText: (sql) => `cast(${sql} as varchar)`,
  asFloat: (sql) => `cast(${sql} as double precision)`,
  asTimestamp: (sql) => `cast(${sql} as timestamp(6))`,
  addSpan: (sql, { amount, unit }) => `(${sql} + interval '${amount}' ${unit})`,
  matchesWhole: (sql, pattern) => `${sql} ~ ${writeLiteral(`^(?:${pattern})$`)}`,
  countIf: (condition) => `count(*) filter (where ${condition})`,
  dividesWhole: true,
  isLooselyTyped: false,
  tips: "Division of two integers is refused: write cast(a as double precision) / b. " +
    "A month is date_trunc('month', day).",
};
