/** What to write instead, for SQL that another engine takes and DuckDB does not. */

import { codeOf, syntaxOf } from "../../sql/tokens.ts";

/** The words that name a column only in double quotes. */
export const RESERVED: ReadonlySet<string> = new Set(
  `all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by case
  cast check collate collation column concurrently constraint create cross default deferrable desc
  describe distinct do else end except false fetch for foreign freeze from full glob group having
  ilike in initially inner intersect into is isnull join lambda lateral leading left like limit
  natural not notnull null offset on only or order outer overlaps pivot pivot_longer pivot_wider
  placing positional primary qualify references returning right select semi show similar some
  summarize symmetric table tablesample then to trailing true union unique unpack unpivot using
  variadic verbose when where window with`.split(/\s+/),
);

/** The reserved words at a syntax error, which DuckDB may notice one token late. */
export function reservedNear(sql: string, offset: number | undefined): string[] {
  const tokens = codeOf(sql);
  const fault = offset === undefined ? -1 : tokens.findIndex((token) => token.offset >= offset);
  const near = fault < 0 ? tokens.slice(-1) : tokens.slice(Math.max(0, fault - 1), fault + 1);
  return near.map(syntaxOf).filter((word) => RESERVED.has(word));
}

const MOVING_A_DATE = "Move a date with day + interval 7 day, or date_trunc('month', day).";

/** By the name of SQLite's function. */
const COUNTERPARTS = new Map([
  ["date", MOVING_A_DATE],
  ["datetime", `Write cast(x as timestamp). ${MOVING_A_DATE}`],
  ["iif", "Write if(condition, a, b)."],
  ["julianday", "For the days between two dates, write shipped - ordered."],
  ["total", "Write coalesce(sum(x), 0)."],
  ["unixepoch", "Write epoch(x)."],
]);

/** `said` is DuckDB's whole message. The name of a function, unlike a column's, is no secret. */
export function adviceOnFunction(said: string): string | undefined {
  if (/argument types '!?~~\*?\(/.test(said)) {
    return "LIKE takes text: write cast(x as text) like …, or compare dates with >= and <.";
  }
  const name = /^\w+ Function with name (\w+) does not exist/.exec(said)?.[1] ??
    /^Wrong number of arguments provided to (DATE) function/.exec(said)?.[1];
  if (name === undefined) return;
  return COUNTERPARTS.get(name.toLowerCase()) ?? /^Did you mean "\w+"\?/m.exec(said)?.[0];
}
