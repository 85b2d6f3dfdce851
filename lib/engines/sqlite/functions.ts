/** The standard functions that Deno's build of SQLite leaves out. */

import { createHash } from "node:crypto";
import type { DatabaseSync, SQLOutputValue } from "node:sqlite";
import { SqlError } from "../engine.ts";
import { addDecimalFunctions } from "./decimal.ts";
import { reportFault } from "./faults.ts";

const MATH: Record<string, (...numbers: number[]) => number> = {
  sqrt: Math.sqrt,
  exp: Math.exp,
  pow: Math.pow,
  power: Math.pow,
  mod: (x, y) => x % y,
  ln: (x) => x > 0 ? Math.log(x) : NaN,
  log2: (x) => x > 0 ? Math.log2(x) : NaN,
  log10: (x) => x > 0 ? Math.log10(x) : NaN,
  log: (x) => x > 0 ? Math.log10(x) : NaN,
  pi: () => Math.PI,
  radians: (x) => x * Math.PI / 180,
  degrees: (x) => x * 180 / Math.PI,
  sin: Math.sin,
  cos: Math.cos,
  tan: Math.tan,
  asin: Math.asin,
  acos: Math.acos,
  atan: Math.atan,
  atan2: Math.atan2,
};

const ROUNDING = { floor: Math.floor, ceil: Math.ceil, ceiling: Math.ceil, trunc: Math.trunc };

/** As SQLite's own do, each answers NULL for NULL and outside its domain. */
export function addFunctions(database: DatabaseSync): void {
  const define = (name: string, call: (...values: SQLOutputValue[]) => SQLOutputValue, arity = 1) =>
    database.function(
      name,
      { deterministic: true, useBigIntArguments: true },
      // SQLite learns how many arguments a function takes from its length.
      Object.defineProperty(call, "length", { value: arity }),
    );
  for (const [name, compute] of Object.entries(MATH)) {
    define(name, onNumbers(compute), compute.length);
  }
  for (const [name, round] of Object.entries(ROUNDING)) {
    define(name, (x) => typeof x === "bigint" ? x : onNumbers(round)(x));
  }
  define("log", onNumbers((base, x) => base > 0 && x > 0 ? Math.log(x) / Math.log(base) : NaN), 2);
  addDecimalFunctions(database);
  define(
    "tieout_timestamp",
    (moment) => typeof moment === "string" && moment.length === 10 ? `${moment} 00:00:00` : moment,
  );
  define("regexp", matches, 2);
  define(
    "md5",
    (text) => text === null ? null : createHash("md5").update(String(text)).digest("hex"),
  );
}

function onNumbers(compute: (...numbers: number[]) => number) {
  return (...values: SQLOutputValue[]): number | null => {
    const numbers = values.map((value) => value === null || value === "" ? NaN : Number(value));
    const result = numbers.some(Number.isNaN) ? NaN : compute(...numbers);
    return Number.isNaN(result) ? null : result;
  };
}

const compiledPatterns = new Map<string, RegExp>();

function matches(pattern: SQLOutputValue, text: SQLOutputValue): bigint | null {
  if (pattern === null || text === null) return null;
  // Patterns can come from a column, so there may be one for each row.
  if (compiledPatterns.size > 1000) compiledPatterns.clear();
  const source = String(pattern);
  const compiled = compiledPatterns.get(source) ?? compile(source);
  if (!compiled) return null;
  compiledPatterns.set(source, compiled);
  return compiled.test(String(text)) ? 1n : 0n;
}

/** To the `u` flag an emoji is one character. It also refuses some spellings, such as a lone brace. */
function compile(pattern: string): RegExp | undefined {
  const escaped = pattern.replace(/\\([^a-z\d])/gi, (_, mark: string) => RegExp.escape(mark));
  try {
    return new RegExp(escaped, "u");
  } catch {
    try {
      return new RegExp(pattern);
    } catch {
      // The pattern is not quoted, as it could come from a hidden column.
      reportFault(new SqlError("a pattern of REGEXP is not a valid regular expression"));
    }
  }
}
