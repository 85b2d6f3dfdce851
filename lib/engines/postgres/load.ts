/** A file's rows, streamed into a new table by COPY. */

import { pipeline } from "node:stream/promises";
// @ts-types="@types/pg-copy-streams"
import { from as copyFrom } from "pg-copy-streams";
import type { Value } from "../../core/value.ts";
import { readSource } from "../../sources/read.ts";
import type { Source } from "../../sources/source.ts";
import {
  isNested,
  type SourceColumn,
  type SqlType,
  withQuotedNumbers,
} from "../../sources/sql_type.ts";
import { type Loaded, SqlError } from "../engine.ts";
import { type Connection, transaction } from "./connections.ts";
import { isStatementError } from "./errors.ts";
import { quote } from "./names.ts";
import { STORAGE } from "./values.ts";

/** `path` is the table's name in SQL. A file that fails leaves no table. */
export async function loadFile(
  connection: Connection,
  { source, path }: { source: Source; path: string },
): Promise<Loaded> {
  const exact = { ...source, isExact: true };
  try {
    const { result, notes } = await readSource(exact, ({ columns, detailed, batches }) => {
      const work = async () => {
        const definitions = detailed.map(({ name, sqlType }) =>
          `${quote(name)} ${storageOf(sqlType)}`
        );
        await connection.query(`create table ${path} (${definitions})`);
        const copy = connection.query(copyFrom(`copy ${path} from stdin (format csv, freeze)`));
        await pipeline(csvOf(batches, detailed), copy);
        await connection.query(`analyze ${path}`);
        return { columns, rows: copy.rowCount };
      };
      return transaction(connection, { mode: "write", work });
    });
    return { ...result, notes };
  } catch (error) {
    if (!isStatementError(error) || source.hidden.length === 0) throw error;
    throw new SqlError(error.message.replace(/: ".*/s, " (value withheld)"));
  }
}

/** PostgreSQL has no struct or map, and no list of lists that differ in length: those stay JSON text. */
function storageOf(type: SqlType): string {
  switch (type.kind) {
    case "decimal":
      return type.digits ? `numeric(${type.digits.precision}, ${type.digits.scale})` : "numeric";
    case "list":
      return isNested(type.item) ? STORAGE.text : `${storageOf(type.item)}[]`;
    case "struct":
    case "map":
      return STORAGE.text;
    case "named":
      return /^(struct|map)\b/i.test(type.sql) ? STORAGE.text : type.sql;
    case "smallint":
    case "int4":
    case "real":
    case "timestamptz":
      return type.kind;
    default:
      return STORAGE[type.kind];
  }
}

/** Instants need no offset, as the connection loads in UTC. */
async function* csvOf(
  batches: AsyncIterable<Value[][]>,
  columns: SourceColumn[],
): AsyncGenerator<string> {
  const lists = columns.flatMap(({ sqlType: type }, i) =>
    type.kind === "list" && !isNested(type.item) ? i : []
  );
  for await (const rows of batches) {
    for (const i of lists) for (const row of rows) row[i] &&= arrayOf(String(row[i]));
    yield rows.map((row) => `${row.map(fieldOf)}\n`).join("");
  }
}

function arrayOf(json: string): string {
  const items: Value[] = JSON.parse(withQuotedNumbers(json));
  const quoted = (item: Value) => `"${String(item).replace(/["\\]/g, "\\$&")}"`;
  return `{${items.map((item) => item === null ? "NULL" : quoted(item))}}`;
}

/** To COPY, an empty field is NULL unless it is quoted. */
function fieldOf(value: Value): string {
  return typeof value === "string" ? `"${value.replaceAll('"', '""')}"` : String(value ?? "");
}
