/** The process in which the gateway's queries run. It imports no package, so that it starts fast. */

import { DatabaseSync, type SQLOutputValue } from "node:sqlite";
import { messageOf } from "../../core/diagnostic.ts";
import { LIMITS } from "../../core/limits.ts";
import type { ResultSet } from "../../core/value.ts";
import { statementsOf } from "../../sql/statements.ts";
import type { Description, ReadableTable } from "../engine.ts";
import { serveParent } from "../process/child.ts";
import { outOfMemory, ResultSize, valueTooLarge } from "../result_size.ts";
import { checkingFaults, toSqlError } from "./errors.ts";
import { addFunctions } from "./functions.ts";
import { inspect, isExplain, TABLE_FUNCTIONS } from "./inspect.ts";
import { allRows, originsOf, streamRows, toResultSet } from "./values.ts";

export interface ReaderSetup {
  path: string;
  tables: ReadableTable[];
}

export interface ReaderRequest {
  sql: string;
  /** How many to fetch. With none, the query is only prepared. */
  rows: number;
}

await serveParent((setup: ReaderSetup, resources) => {
  const tables = new Map(setup.tables.map((table) => [table.name.toLowerCase(), table]));
  // Deno panics on a text that is too long for a JavaScript string.
  const options = { readOnly: true, timeout: 10_000, limits: { length: LIMITS.result.most } };
  const database = new DatabaseSync(setup.path, options);
  resources.defer(() => database.close());
  database.exec(`pragma hard_heap_limit = ${LIMITS.queryMemory.most}; pragma query_only = on`);
  addFunctions(database);
  // On first use a table function declares itself, which the authorizer would take for a write.
  for (const name of TABLE_FUNCTIONS) database.prepare(`select * from ${name}('[]')`);

  return ({ sql, rows }: ReaderRequest): Description & ResultSet => {
    try {
      const { statement, reads } = inspect(sql, { database, tables });
      if (rows > 0) {
        const source = isExplain(sql)
          ? allRows(statement)
          : streamRows(database, statementsOf(sql)[0] ?? "");
        const raw = checkingFaults(() => take(source, rows));
        return { reads, ...toResultSet(raw, { statement, tables }) };
      }
      const columns = originsOf(statement, tables)
        .map(({ name, origin }) => ({ name, type: origin ?? "float" }));
      return { reads, columns, rows: [] };
    } catch (error) {
      if (messageOf(error) === "out of memory") throw outOfMemory();
      if (messageOf(error) === "string or blob too big") throw valueTooLarge();
      throw toSqlError(error, { database, sql });
    }
  };
});

function take(source: Iterable<SQLOutputValue[]>, count: number): SQLOutputValue[][] {
  const rows: SQLOutputValue[][] = [];
  const size = new ResultSize();
  for (const row of source) {
    for (const cell of row) size.addCell(cell);
    if (rows.push(row) === count) break;
  }
  return rows;
}
