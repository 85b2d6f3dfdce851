/** Turns Trino's errors into `SqlError`s. */

import { SqlError } from "../engine.ts";
import { NOT_A_READ, refusal, unknownName } from "../sql_errors.ts";

export interface QueryError {
  message: string;
  errorName: string;
  errorType: string;
  errorLocation?: { lineNumber: number; columnNumber: number };
}

const CLUSTER_FAULT =
  /^(SERVER_(STARTING_UP|SHUTTING_DOWN)|NO_NODES_AVAILABLE|REMOTE_\w+|PAGE_TRANSPORT_\w+|TOO_MANY_REQUESTS_FAILED)$/;
/** Trino has no WITH before a statement that writes, so it calls one a syntax error. */
const WRITE_AFTER_WITH = /^mismatched input '(insert|update|delete|merge)'/i;

/** The fault lies with the cluster, and not with any SQL. */
export function isServerFault({ errorName }: QueryError): boolean {
  return CLUSTER_FAULT.test(errorName);
}

export function isDenial(error: unknown): error is SqlError {
  return error instanceof SqlError && error.message.startsWith("Access Denied");
}

export function toSqlError(
  error: QueryError,
  { sql, prefix }: { sql: string; prefix: string },
): SqlError {
  const message = (error.message ?? error.errorName).replace(/^line \d+:\d+: /, "");
  const name = /'(?:.*\.)?"?(.+?)"?' (?:does not exist|cannot be resolved)/s.exec(message)?.[1];
  if (name !== undefined && error.errorName === "TABLE_NOT_FOUND") {
    return unknownName("table", name);
  }
  if (name !== undefined && error.errorName === "COLUMN_NOT_FOUND") {
    return unknownName("column", name);
  }
  if (error.errorName === "PERMISSION_DENIED") return refusal(message);
  if (error.errorName === "EXCEEDED_TIME_LIMIT") return new SqlError(message, { kind: "timeout" });
  if (WRITE_AFTER_WITH.test(message)) return refusal(NOT_A_READ);
  const offset = error.errorLocation && offsetOf(error.errorLocation, prefix + sql) - prefix.length;
  return new SqlError(message.replace(/\. Expecting: .{80,}/s, ""), { kind: "invalid", offset });
}

/** Trino counts a line's code points, from 1. */
function offsetOf(at: NonNullable<QueryError["errorLocation"]>, text: string): number {
  const lines = text.split("\n").slice(0, at.lineNumber);
  const last = [...lines.pop() ?? ""].slice(0, at.columnNumber - 1).join("");
  return [...lines, last].join("\n").length;
}
