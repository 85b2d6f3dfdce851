/** A source's types in more detail than tieout's seven, for the engines that have as much. */

import { Decimal } from "../core/decimal.ts";
import { type Column, COLUMN_TYPES, type ColumnType } from "../core/value.ts";

export type SqlType =
  | { kind: ColumnType | "smallint" | "int4" | "real" | "timestamptz"; digits?: undefined }
  | { kind: "decimal"; digits: Digits }
  | { kind: "list"; item: SqlType }
  | { kind: "struct"; fields: { name: string; type: SqlType }[] }
  | { kind: "map"; key: SqlType; value: SqlType }
  /** A type that an engine knows by this name, and reads from text in its own way. */
  | { kind: "named"; sql: string };

export interface Digits {
  precision: number;
  scale: number;
}

/** The cells of a list, a struct or a map are JSON. Those of a zoned timestamp are in UTC. */
export interface SourceColumn extends Column {
  sqlType: SqlType;
}

/** The most digits of a decimal on DuckDB and Trino. */
export const WIDEST_DECIMAL = 38;

const NARROWER = { smallint: "integer", int4: "integer", real: "float" } as const;
const DECIMAL = /^decimal\( *(\d+) *(?:, *(\d+) *)?\)$/;
/** No quote, semicolon or comment, as the name is written into SQL. */
const NAMED = /^(?:time|interval|uuid|json|[\w (),[\]]+\[\]|(?:struct|map)\([\w (),[\]]+\))$/i;

/** A value of a source's `types`. Undefined if it names no type. */
export function parseType(text: string): SqlType | undefined {
  const kinds = [...COLUMN_TYPES, "smallint", "int4", "real", "timestamptz"] as const;
  const kind = kinds.find((name) => name === text);
  if (kind) return { kind };
  if (text === "numeric") return { kind: "decimal" };
  if (NAMED.test(text)) return isOneType(text) ? { kind: "named", sql: text } : undefined;
  const [, written = 0, places = 0] = DECIMAL.exec(text) ?? [];
  const [precision, scale] = [Number(written), Number(places)];
  if (precision < 1 || precision > WIDEST_DECIMAL || scale > precision) return;
  return { kind: "decimal", digits: { precision, scale } };
}

function isOneType(sql: string): boolean {
  const outer = sql.replace(/\([^()]*\)/g, "");
  return outer === sql ? !/[(),]/.test(sql) : isOneType(outer);
}

export function columnTypeOf({ kind }: SqlType): ColumnType {
  if (kind === "timestamptz") return "timestamp";
  if (kind === "smallint" || kind === "int4" || kind === "real") return NARROWER[kind];
  return COLUMN_TYPES.find((type) => type === kind) ?? "text";
}

export function digitsOf(type: SqlType | undefined): Digits | undefined {
  return type?.kind === "decimal" ? type.digits : undefined;
}

export function isNested({ kind }: SqlType): boolean {
  return kind === "list" || kind === "struct" || kind === "map";
}

/** As a table lists them. */
export function plainColumns(columns: readonly SourceColumn[]): Column[] {
  return columns.map(({ sqlType: _, ...column }) => column);
}

/** An engine would read a JSON number as a float, but reads a string digit for digit. */
export function withQuotedNumbers(json: string): string {
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.eE+-]*)/g, (all, n) => n ? `"${n}"` : all);
}

/** Finds the type of a decimal column that declares no digits, from its values. */
export class DigitCount {
  /** So that it has room for a later file's amounts, and still fits 64 bits. */
  static readonly #LEAST_PRECISION = 18;
  whole = 1;
  scale = 0;
  /** Some value is one that a float does not give back. */
  exceedsFloat = false;

  /** Returns the value's digits, with no exponent. */
  add(value: number | string): string {
    let text = String(value);
    if (text.includes("e")) text = new Decimal(text).toFixed();
    const point = text.indexOf(".");
    if (point >= 0) this.scale = Math.max(this.scale, text.length - point - 1);
    this.whole = Math.max(this.whole, (point < 0 ? text.length : point) - Number(text[0] === "-"));
    this.exceedsFloat ||= typeof value === "string";
    return text;
  }

  /** Undefined if the values together need more digits than a decimal has. */
  get digits(): Digits | undefined {
    const precision = Math.max(this.whole + this.scale, DigitCount.#LEAST_PRECISION);
    return precision <= WIDEST_DECIMAL ? { precision, scale: this.scale } : undefined;
  }
}
