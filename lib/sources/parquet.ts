/**
 * A Parquet file as a stream of rows of text, a row group at a time, with no digit lost. Its
 * "lines" are its rows.
 */

import {
  asyncBufferFromFile,
  type ColumnData,
  parquetMetadataAsync,
  type ParquetParsers,
  parquetRead,
  parquetSchema,
  type SchemaElement,
  type SchemaTree,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { fileFailure, messageOf } from "../core/diagnostic.ts";
import { LIMITS, requireWithin } from "../core/limits.ts";
import { checkNames } from "./header.ts";
import type { Source } from "./source.ts";
import {
  cellOf,
  ROWS_A_BATCH,
  type TextRows,
  type TextTable,
  withShortRows,
} from "./text_table.ts";
import { type ColumnType, isNumeric } from "../core/value.ts";
import { columnTypeOf, isNested, type SqlType, WIDEST_DECIMAL } from "./sql_type.ts";

/** Throws a `Failure` for a file that cannot be decoded, as `batches` does. */
export async function openParquet(source: Source): Promise<TextTable> {
  const refuse = (error: unknown): never => {
    throw fileFailure(source.file, {
      code: "unreadable-source",
      message: `Cannot read ${source.file} as Parquet: ${messageOf(error)}`,
      hint: "Check that it is a Parquet file, fully written, with no INTERVAL or BSON column.",
    });
  };
  const file = await asyncBufferFromFile(source.path).catch(refuse);
  const stored = await parquetMetadataAsync(file).catch(refuse);
  const root = parquetSchema(stored);
  const fields = root.children.map(fieldOf);
  const names = fields.map(({ name }) => name);
  checkNames(names, { source });
  const schema = undecoded(root);
  const options = { file, metadata: { ...stored, schema }, compressors, parsers: PARSERS };

  async function* batches(): AsyncGenerator<TextRows> {
    let rowStart = 0;
    for (const { num_rows, total_byte_size } of stored.row_groups) {
      const size = { of: "The row group", place: { file: source.file, line: rowStart + 1 } };
      requireWithin(LIMITS.rowGroupCells, { ...size, found: Number(num_rows) * fields.length });
      requireWithin(LIMITS.rowGroupBytes, { ...size, found: Number(total_byte_size) });
      const rowEnd = rowStart + Number(num_rows);
      // By column, as the library decodes it: a list for each row would take far more memory.
      const pieces = new Map(names.map((name) => [name, [] as ColumnData[]]));
      const onChunk = (piece: ColumnData) => pieces.get(piece.columnName)?.push(piece);
      await parquetRead({ ...options, utf8: false, rowStart, rowEnd, onChunk }).catch(refuse);
      for (let start = rowStart; start < rowEnd; start += ROWS_A_BATCH) {
        const length = Math.min(ROWS_A_BATCH, rowEnd - start);
        const columns = fields.map((field) =>
          textsOf(field, { pieces: pieces.get(field.name)!, start, end: start + length })
        );
        if (columns.some((column) => column.length !== length)) refuse("a column lacks rows");
        const rows = Array.from({ length }, (_, i) => columns.map((column) => column[i]!));
        yield withShortRows({ rows, lines: rows.map((_, i) => start + i + 1) }, source);
      }
      rowStart = rowEnd;
    }
  }
  return {
    names,
    types: fields.map(({ type }) => type),
    sqlTypes: fields.map(({ sqlType }) => sqlType),
    batches: batches(),
    usualDecimal: ".",
    notes: [],
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}

/** The cells of one column, from the file's row `start` up to its row `end`. */
function textsOf(
  { write }: Field,
  { pieces, start, end }: { pieces: ColumnData[]; start: number; end: number },
): string[] {
  const texts: string[] = [];
  for (const { columnData, rowStart, rowEnd } of pieces) {
    for (let row = Math.max(start, rowStart); row < Math.min(end, rowEnd); row++) {
      const value: unknown = columnData[row - rowStart];
      texts.push(value === null || value === undefined ? "" : cellOf(write(value)));
    }
  }
  return texts;
}

export interface Field {
  name: string;
  type: ColumnType;
  sqlType: SqlType;
  /** Takes any value but null, as decoded with `PARSERS` under `undecoded`. */
  write(value: unknown): string;
}

const DIGITS = { MILLIS: 3, MICROS: 6, NANOS: 9 };
const SECONDS_A_DAY = 86_400n;

/** In place of `Date`, which stops at milliseconds, and of `JSON.parse`, which rounds. */
const PARSERS: Partial<ParquetParsers> = {
  timestampFromMilliseconds: (count) => timestamp(count, DIGITS.MILLIS),
  timestampFromMicroseconds: (count) => timestamp(count, DIGITS.MICROS),
  timestampFromNanoseconds: (count) => timestamp(count, DIGITS.NANOS),
  dateFromDays: (days) => timestamp(BigInt(days) * SECONDS_A_DAY, 0).split(" ")[0],
  jsonFromBytes: (bytes) => bytes && new TextDecoder().decode(bytes),
};

/** The schema with each decimal as the whole number that stores it, which the library would round. */
function undecoded({ element, children }: SchemaTree): SchemaElement[] {
  const asWhole = { ...element, converted_type: undefined, logical_type: undefined };
  const own = scaleOf(element) === undefined ? element : asWhole;
  return [own, ...children.flatMap(isVariant(element) ? elementsOf : undecoded)];
}

function elementsOf({ element, children }: SchemaTree): SchemaElement[] {
  return [element, ...children.flatMap(elementsOf)];
}

function isVariant({ logical_type }: SchemaElement): boolean {
  return logical_type?.type === "VARIANT";
}

function fieldOf(node: SchemaTree): Field {
  const field = onceOf(node);
  return node.element.repetition_type === "REPEATED" ? listOf(field, field.name) : field;
}

/** One value of a field, whether or not the field is repeated. Groups are as the library reads them. */
function onceOf({ element, children }: SchemaTree): Field {
  const { name, converted_type: converted } = element;
  if (children.length === 0 || isVariant(element)) return scalarOf(element);
  const [only] = children;
  const entry = children.length === 1 && only?.element.repetition_type === "REPEATED" && only;
  if (converted === "LIST" && entry && entry.children.length <= 1) {
    return listOf(entry.children[0] ? fieldOf(entry.children[0]) : onceOf(entry), name);
  }
  if (converted === "MAP" && entry && entry.children.length === 2) {
    const [key, value] = entry.children.map(fieldOf) as [Field, Field];
    const write = (map: unknown) =>
      objectOf(Object.entries(map as object).map(([k, v]) => [key.write(k), jsonOf(v, value)]));
    const sqlType: SqlType = { kind: "map", key: key.sqlType, value: value.sqlType };
    return { name, type: "text", sqlType, write };
  }
  const members = children.map(fieldOf);
  const fields = members.map(({ name, sqlType }) => ({ name, type: sqlType }));
  const write = (struct: unknown) =>
    objectOf(members.map((m) => [m.name, jsonOf((struct as Record<string, unknown>)[m.name], m)]));
  return { name, type: "text", sqlType: { kind: "struct", fields }, write };
}

function listOf(item: Field, name: string): Field {
  const write = (list: unknown) => `[${Array.from(list as unknown[], (v) => jsonOf(v, item))}]`;
  return { name, type: "text", sqlType: { kind: "list", item: item.sqlType }, write };
}

function objectOf(members: [name: string, json: string][]): string {
  return `{${members.map(([name, json]) => `${JSON.stringify(name)}:${json}`)}}`;
}

function jsonOf(value: unknown, { type, sqlType, write }: Field): string {
  if (value === null || value === undefined) return "null";
  const text = write(value);
  if (isNested(sqlType) || type === "boolean") return text;
  if (!isNumeric(type) || !Number.isFinite(Number(text))) return JSON.stringify(text);
  return type === "decimal" ? text.replace(/\.?0*$/, "") : text;
}

function scalarOf(element: SchemaElement): Field {
  const { name, type: stored, logical_type: logical, converted_type: converted } = element;
  const field = (sqlType: SqlType, write: Field["write"] = String) => (
    { name, type: columnTypeOf(sqlType), sqlType, write }
  );
  const means = (prefix: string) => (logical?.type ?? converted)?.startsWith(prefix);
  const scale = scaleOf(element);

  if (scale !== undefined) {
    const precision = logical?.type === "DECIMAL" ? logical.precision : element.precision;
    const sqlType: SqlType = precision && precision <= WIDEST_DECIMAL
      ? { kind: "decimal", digits: { precision, scale } }
      : { kind: "decimal" };
    const decimals = field(sqlType, (value) => decimal(wholeOf(value), scale));
    return scale === 0 ? { ...decimals, type: "integer" } : decimals;
  }
  if (means("DATE")) return field({ kind: "date" });
  if (means("TIMESTAMP") || stored === "INT96") {
    const isZoned = logical?.type === "TIMESTAMP" && logical.isAdjustedToUTC;
    return field({ kind: isZoned ? "timestamptz" : "timestamp" });
  }
  if (means("TIME")) {
    const unit = logical?.type === "TIME" ? logical.unit : stored === "INT32" ? "MILLIS" : "MICROS";
    return field(
      unit === "NANOS" ? { kind: "text" } : { kind: "named", sql: "time" },
      (value) => timestamp(wholeOf(value), DIGITS[unit]).split(" ")[1]!,
    );
  }
  if (means("UUID")) return field({ kind: "named", sql: "uuid" });
  if (stored === "BOOLEAN") return field({ kind: "boolean" });
  if (stored === "INT32" || stored === "INT64") return field({ kind: integerKindOf(element) });
  if (stored === "FLOAT") return field({ kind: "real" });
  if (stored === "DOUBLE" || means("FLOAT16")) return field({ kind: "float" });
  return field({ kind: "text" }, (value) => {
    if (value instanceof Uint8Array) return value.toHex();
    return typeof value === "string" ? value : asJson(value);
  });
}

/** The narrowest signed type that holds it. */
function integerKindOf({ type, logical_type: logical, converted_type }: SchemaElement) {
  const [, unsigned, written] = /^(U?)INT_(\d+)$/.exec(converted_type ?? "") ?? [];
  const bits = logical?.type === "INTEGER"
    ? logical.bitWidth + Number(!logical.isSigned)
    : Number(written ?? (type === "INT32" ? 32 : 64)) + Number(!!unsigned);
  if (bits > 32) return "integer";
  return bits > 16 ? "int4" : "smallint";
}

function scaleOf({ logical_type, converted_type, scale = 0 }: SchemaElement): number | undefined {
  if (logical_type?.type === "DECIMAL") return logical_type.scale;
  return converted_type === "DECIMAL" ? scale : undefined;
}

function wholeOf(value: unknown): bigint {
  if (!(value instanceof Uint8Array)) return BigInt(value as number | bigint);
  return BigInt.asIntN(value.length * 8, BigInt(`0x0${value.toHex()}`));
}

function decimal(whole: bigint, scale: number): string {
  const digits = String(whole < 0n ? -whole : whole).padStart(scale + 1, "0");
  const sign = whole < 0n ? "-" : "";
  return sign + (scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`);
}

/** From a count of 10^-digits seconds since 1970. One that no calendar shows fits no date column. */
function timestamp(count: bigint, digits: number): string {
  const unit = 10n ** BigInt(digits);
  const part = (count % unit + unit) % unit;
  const moment = new Date(Number((count - part) / unit) * 1000);
  if (Number.isNaN(moment.getTime())) return count < 0n ? "-infinity" : "infinity";
  const fraction = part === 0n ? "" : `.${String(part).padStart(digits, "0")}`;
  return moment.toISOString().replace("T", " ").replace(".000Z", fraction);
}

function asJson(nested: unknown): string {
  const { rawJSON } = JSON as JSON & { rawJSON(text: string): unknown };
  return JSON.stringify(nested, (_, value: unknown) => {
    if (typeof value === "bigint") return rawJSON(String(value));
    return value instanceof Uint8Array ? value.toHex() : value ?? null;
  });
}
