/** Keeps the owner's SQL from writing, and from reading a file whose changes no key would follow. */

import type { DuckDBConnection } from "@duckdb/node-api";
import { SqlError } from "../engine.ts";
import { NOT_A_READ } from "../sql_errors.ts";
import { scansOf } from "./plan.ts";
import { Select } from "./select.ts";

/** A plan costs as much as a small model does, so only SQL with one of these in it gets one. */
const DOUBTFUL = new RegExp(
  [
    /\b(insert|update|delete|truncate|merge|copy)\b/,
    /\b(read_\w+|parquet_\w+|glob|sniff_csv|query\w*|json_execute_serialized_sql)\b/,
    /checkpoint|_logging|_profiling|_logs|external_resource/,
    /\.(csv|tsv|json|jsonl|ndjson|parquet|db|ddb|duckdb)\b/,
  ].map(({ source }) => source).join("|"),
  "i",
);

export async function prepareOwn(connection: DuckDBConnection, sql: string): Promise<Select> {
  using resources = new DisposableStack();
  const select = resources.use(await Select.prepare(connection, sql));
  if (DOUBTFUL.test(sql)) await scansOf(connection, select.sql).catch(advise);
  resources.move();
  return select;
}

/** Preparing a small query first takes over half as long again, so a plain SELECT just runs. */
export function isPlainSelect(sql: string): boolean {
  return /^\s*(select|with)\s[^;]*$/i.test(sql) && !DOUBTFUL.test(sql);
}

function advise(error: unknown): never {
  if (!(error instanceof SqlError) || error.message === NOT_A_READ) throw error;
  throw new SqlError(`${error.message}: to read a file, make it a source`, error.cause);
}
