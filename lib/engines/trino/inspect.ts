/** What Trino says of a query without running it. */

import { writeLiteral } from "../../sql/spelling.ts";
import { statementsOf, subquery } from "../../sql/statements.ts";
import { codeOf, syntaxOf } from "../../sql/tokens.ts";
import { NOT_A_READ, refusal } from "../sql_errors.ts";
import type { Client, Fetched, QueryOptions } from "./client.ts";
import { qualified } from "./names.ts";

/** In Trino's grammar, a statement that starts with one of these can only be a query. */
const STARTS_QUERY = new Set(["select", "with", "values", "table"]);

interface IoPlan {
  inputTableColumnInfos: {
    table: { catalog: string; schemaTable: { schema: string; table: string } };
  }[];
}

/** The SQL without the final semicolon that Trino refuses. Throws unless it is one query. */
export function queryOf(sql: string): string {
  const [first, second, third] = codeOf(sql).map(syntaxOf).filter((word) => word !== "(");
  const [statement, ...others] = statementsOf(sql);
  if (statement === undefined || others.length > 0 || !STARTS_QUERY.has(first ?? "")) {
    throw refusal(NOT_A_READ);
  }
  // Trino cannot cancel a function that loops.
  if (first === "with" && second === "function" && third !== "as") {
    throw refusal("a query may not define a function");
  }
  return statement;
}

export async function columnsOf(
  client: Client,
  { sql, ...options }: QueryOptions & { sql: string },
): Promise<Fetched["columns"]> {
  const rest = `${subquery(sql).slice("(\n".length)} limit 0`;
  return (await client.query(rest, { ...options, prefix: "select * from (\n" })).columns;
}

/** The quoted, full names of the tables that a query would scan, once its views are expanded. */
export async function scansOf(
  client: Client,
  { sql, ...options }: QueryOptions & { sql: string },
): Promise<string[]> {
  const prefix = "explain (type io, format json)\n";
  const { rows } = await client.query(sql, { ...options, prefix });
  const plan: IoPlan = JSON.parse(String(rows[0]?.[0]));
  return plan.inputTableColumnInfos.map(({ table: { catalog, schemaTable } }) =>
    qualified(catalog, schemaTable.schema, schemaTable.table)
  );
}

/** The tables and views in a schema that the client's user can see. */
export async function tablesIn(client: Client, schema: string): Promise<Set<string>> {
  const { rows } = await client.query(
    `select table_name from information_schema.tables where table_schema = ${writeLiteral(schema)}`,
  );
  return new Set(rows.flat().map(String));
}
