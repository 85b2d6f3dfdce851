/**
 * Trino applies row filters and column masks in silence, and no plan tells them from a view's own
 * SQL. Only its record of a query, at `/v1/query/ID`, lists them.
 */

import { z } from "zod";
import { ProjectError } from "../../core/diagnostic.ts";
import { SqlError } from "../engine.ts";

const QUERY_INFO = z.object({
  /** Those under a view too, each with the user as whom it was read. */
  referencedTables: z.array(z.object({
    catalog: z.string(),
    schema: z.string(),
    table: z.string(),
    authorization: z.string(),
    filters: z.array(z.unknown()),
    columns: z.array(z.object({ column: z.string(), mask: z.unknown().optional() })),
  })),
});

/** Takes the answer to a request for that record. The rules' own SQL may hold values, and is not quoted. */
export function requireUnfiltered({ status, body }: { status: number; body: string }): void {
  const tables = status === 200 ? tablesIn(body) : undefined;
  if (!tables) {
    throw new ProjectError([{
      code: "engine-unreachable",
      message: "Cannot tell whether Trino filtered a query's rows: /v1/query " +
        (status === 200 ? "lists no tables" : `answered HTTP ${status}`),
      hint: "Let tieout's users GET /v1/query/ID for their own queries, through any proxy too.",
    }]);
  }
  for (const { catalog, schema, table, authorization: user, filters, columns } of tables) {
    const name = `${catalog}.${schema}.${table}`;
    if (filters.length > 0) {
      throw new SqlError(`a row filter shows "${user}" only part of ${name}`, {
        kind: "refused",
        hint:
          "tieout does not work on part of a table. Exempt that user from the filter, or make " +
          "the source a view whose owner sees every row.",
      });
    }
    const masked = columns.find(({ mask }) => mask !== undefined && mask !== null);
    if (masked) {
      throw new SqlError(`a column mask changes what "${user}" sees of ${name}.${masked.column}`, {
        kind: "refused",
        hint: "Exempt that user from the mask and list the column under gateway.hide, or make " +
          "the source a view that leaves the column out.",
      });
    }
  }
}

function tablesIn(body: string) {
  try {
    return QUERY_INFO.parse(JSON.parse(body)).referencedTables;
  } catch {
    return undefined;
  }
}
