/** What DuckDB makes of a source, in the form that the shared reader gives. */

import { appendSource } from "../../lib/engines/duckdb/load/append.ts";
import { Database } from "../../lib/engines/duckdb/database.ts";
import { loadNatively } from "../../lib/engines/duckdb/load/load.ts";
import { rowsOf } from "../../lib/engines/duckdb/values.ts";

export const connection = await (await Database.open(":memory:")).connect();

export async function loadInDuckdb(source) {
  const native = await loadNatively(connection, source);
  try {
    const { columns, rows: count, notes } = native ?? await appendSource(connection, source);
    const types = Object.fromEntries(columns.map(({ name, type }) => [name, type]));
    const stored = (await connection.run("from t limit 0")).columnTypes().map(String);
    const cells = stored.map((type, i) => {
      if (/^(STRUCT|MAP|UNION)|\]$/.test(type)) return `to_json(#${i + 1})`;
      return `#${i + 1}${type === "FLOAT" ? "::double" : ""}`;
    });
    const rows = await rowsOf(await connection.run(`select ${cells} from t limit ${count + 1}`));
    return { isNative: native !== undefined, stored, outcome: { types, rows, notes } };
  } catch (error) {
    return { isNative: false, outcome: error.problem ?? error };
  }
}
