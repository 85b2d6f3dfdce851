/**
 * The SQL functions that tieout adds to SQLite: the standard ones that Deno's build leaves out, and
 * the decimal arithmetic that `arithmetic.ts` rewrites queries to call. There a float stands for
 * the decimal of its shortest form, and each result is the float that stands for the exact answer.
 */

import { createHash } from "node:crypto";
import type { DatabaseSync, SQLOutputValue } from "node:sqlite";
import { unlessThrown } from "../../core/diagnostic.ts";
import { SqlError } from "../engine.ts";
import { reportFault } from "./errors.ts";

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
  const compiled = unlessThrown(() => new RegExp(escaped, "u")) ??
    unlessThrown(() => new RegExp(pattern));
  // The pattern is not quoted, as it could come from a hidden column.
  if (!compiled) reportFault(new SqlError("a pattern of REGEXP is not a valid regular expression"));
  return compiled;
}

/** `units` over 10 to the power of `scale`. */
interface Decimal {
  units: bigint;
  scale: number;
}

type Cell = SQLOutputValue;

/** Money has no more decimal places than this. A sum of it must be exact. */
const MONEY_SCALE = 4;
const POWERS = Array.from({ length: 23 }, (_, i) => Number(`1e${i}`));
/** A float keeps any 15 digits. One with more is taken to be the result of rounding. */
const MOST_UNITS = 1e15;

function addDecimalFunctions(database: DatabaseSync): void {
  const options = { deterministic: true, useBigIntArguments: true };
  for (const [name, compute] of Object.entries(OPERATORS)) {
    database.function(`tieout_${name}`, options, (a: Cell, b: Cell) => {
      if (a === null || b === null) return null;
      const whole = typeof a === "bigint" && typeof b === "bigint"
        ? ON_INTEGERS[name]?.(a, b)
        : undefined;
      return whole === undefined ? compute(numberOf(a), numberOf(b)) : integerCell(whole);
    });
  }
  database.function("tieout_number", options, requireNumber);
  for (const [name, finish] of Object.entries(AGGREGATES)) {
    database.aggregate(
      `tieout_${name}`,
      {
        ...options,
        start: () => new Sum(),
        step: (sum: Sum, cell: Cell) => sum.add(cell, 1),
        inverse: (sum: Sum, cell: Cell) => sum.add(cell, -1),
        result: finish,
        // The types allow only a cell as the running total.
      } as unknown as Parameters<DatabaseSync["aggregate"]>[1],
    );
  }
}

/** For a value whose type only the row can tell. The message holds none of it. */
function requireNumber(cell: Cell): Cell {
  if (typeof cell !== "string") return cell;
  if (/^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i.test(cell)) {
    return /^\s*-?\d{1,18}\s*$/.test(cell) ? BigInt(cell) : Number(cell);
  }
  reportFault(
    new SqlError("text was used as a number, in a value such as json_extract() gives", {
      kind: "invalid",
      hint: "Cast it to the type that is meant. For a date, use julianday().",
    }),
  );
  return null;
}

const OPERATORS: Record<string, (a: number, b: number) => number | null> = {
  add: (a, b) => exactly(a, b, (x, y) => exactFloat(plus(x, y))) ?? a + b,
  subtract: (a, b) => OPERATORS.add!(a, -b),
  multiply: (a, b) =>
    exactly(a, b, (x, y) => floatOf({ units: x.units * y.units, scale: x.scale + y.scale })) ??
      a * b,
  divide: (a, b) => b === 0 ? null : exactly(a, b, divided) ?? a / b,
  remainder: (a, b) =>
    b === 0 ? null : exactly(a, b, (x, y) => {
      const scale = Math.max(x.scale, y.scale);
      return floatOf({ units: unitsAt(x, scale) % unitsAt(y, scale), scale });
    }) ?? a % b,
  round: rounded,
};

const ON_INTEGERS: Record<string, (a: bigint, b: bigint) => bigint> = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
};

/** As SQLite does, gives a float for what 64 bits cannot hold. */
function integerCell(value: bigint): bigint | number {
  return BigInt.asIntN(64, value) === value ? value : Number(value);
}

class Sum {
  total: Decimal = { units: 0n, scale: 0 };
  count = 0;
  /** Of the values that are infinite. */
  infinite = 0;
  hasFloats = false;

  add(cell: Cell, sign: 1 | -1): this {
    if (cell === null) return this;
    this.count += sign;
    if (typeof cell === "bigint") {
      this.total = plus(this.total, { units: BigInt(sign) * cell, scale: 0 });
      return this;
    }
    const value = sign * numberOf(cell);
    this.hasFloats = true;
    if (!Number.isFinite(value)) this.infinite += value;
    else this.total = plus(this.total, shortDecimal(value) ?? shortestDecimal(value));
    return this;
  }
}

const AGGREGATES: Record<string, (sum: Sum) => Cell> = {
  sum: (sum) =>
    sum.count === 0 ? null : sum.hasFloats ? AGGREGATES.total!(sum) : integerCell(sum.total.units),
  total: ({ total, infinite }) => infinite + exactFloat(total),
  avg: ({ total, count, infinite }) =>
    count === 0 ? null : infinite + divided(total, { units: BigInt(count), scale: 0 }),
};

function numberOf(cell: NonNullable<Cell>): number {
  if (typeof cell === "number") return cell;
  return typeof cell === "bigint" ? Number(cell) : parseFloat(String(cell)) || 0;
}

/** Undefined unless both are decimals. */
function exactly(a: number, b: number, compute: (x: Decimal, y: Decimal) => number) {
  const [x, y] = [shortDecimal(a), shortDecimal(b)];
  return x && y ? compute(x, y) : undefined;
}

function shortDecimal(value: number): Decimal | undefined {
  if (!Number.isFinite(value)) return;
  for (let scale = 0; scale < POWERS.length; scale++) {
    const units = Math.round(value * POWERS[scale]!);
    if (Math.abs(units) >= MOST_UNITS) break;
    if (units / POWERS[scale]! === value) return { units: BigInt(units), scale };
  }
  if (Math.abs(value) < MOST_UNITS / POWERS[MONEY_SCALE]!) return;
  const large = shortestDecimal(value);
  return large.scale <= 2 ? large : undefined;
}

function shortestDecimal(value: number): Decimal {
  const [digits = "", power] = value.toExponential().split("e");
  const scale = (digits.split(".")[1]?.length ?? 0) - Number(power);
  const units = BigInt(digits.replace(".", ""));
  return scale < 0 ? { units: units * 10n ** BigInt(-scale), scale: 0 } : { units, scale };
}

function unitsAt({ units, scale }: Decimal, wanted: number): bigint {
  return wanted === scale ? units : units * 10n ** BigInt(wanted - scale);
}

function plus(x: Decimal, y: Decimal): Decimal {
  const scale = Math.max(x.scale, y.scale);
  return { units: unitsAt(x, scale) + unitsAt(y, scale), scale };
}

/** The nearest float. */
function floatOf({ units, scale }: Decimal): number {
  const whole = Number(units);
  const power = POWERS[scale];
  return power && Number.isSafeInteger(whole) ? whole / power : Number(`${units}e${-scale}`);
}

function exactFloat(sum: Decimal): number {
  const value = floatOf(sum);
  if (sum.scale > MONEY_SCALE || Math.abs(Number(sum.units)) < MOST_UNITS) return value;
  if (!Number.isFinite(value) || plus(sum, shortestDecimal(-value)).units !== 0n) {
    reportFault(
      new SqlError("a sum of decimals has more digits than SQLite can hold exactly", {
        kind: "invalid",
        hint: 'Use engine: "duckdb". If 15 digits will do, cast the values to double precision.',
      }),
    );
  }
  return value;
}

/** Digits that a quotient is worked out to, before it is rounded to a float. */
const QUOTIENT_SCALE = 40;

function divided(x: Decimal, y: Decimal): number {
  const scale = Math.max(x.scale, y.scale);
  const [top, bottom] = [unitsAt(x, scale), unitsAt(y, scale)];
  const [a, b] = [Number(top), Number(bottom)];
  if (Number.isSafeInteger(a) && Number.isSafeInteger(b)) return a / b;
  const digits = QUOTIENT_SCALE + String(bottom).length;
  return floatOf({ units: top * 10n ** BigInt(digits) / bottom, scale: digits });
}

/** A half goes away from zero. SQLite's own round() takes 2.675 for a little less. */
function rounded(value: number, digits: number): number {
  if (!Number.isFinite(value)) return value;
  const places = Math.trunc(Math.max(digits, -400));
  const { units, scale } = shortDecimal(value) ?? shortestDecimal(value);
  if (scale <= places) return value;
  const step = 10n ** BigInt(scale - places);
  return floatOf({ units: (units + (units < 0n ? -step : step) / 2n) / step, scale: places });
}
