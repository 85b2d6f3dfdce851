/** The errors that every engine gives in the same words. */

import { SqlError } from "./engine.ts";

export const NOT_A_READ = "only a SELECT is allowed";
export const SEVERAL_STATEMENTS = "only one statement is allowed";

export function refusal(reason: string): SqlError {
  return new SqlError(reason, { kind: "refused" });
}

export function hiddenColumn(table: string, column: string): SqlError {
  return new SqlError(`column ${table}.${column} is not allowed`, {
    kind: "refused",
    table,
    column,
  });
}

/** Also for a table of the project that is out of reach: the gateway knows why it is. */
export function unknownName(what: "table" | "column", name: string): SqlError {
  return new SqlError(`no such ${what}: ${name}`, { kind: "unknown", what, name });
}

export function unboundPlaceholder(): SqlError {
  return new SqlError("the query has a placeholder with no value");
}

export function timedOut(seconds: number): SqlError {
  return new SqlError(`the query ran longer than ${seconds} s`, { kind: "timeout" });
}
