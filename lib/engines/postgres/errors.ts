/** Turns PostgreSQL's errors into `SqlError`s. */

// @ts-types="@types/pg"
import { DatabaseError } from "pg";
import { codeOf, syntaxOf } from "../../sql/tokens.ts";
import { SqlError } from "../engine.ts";
import { NOT_A_READ, refusal } from "../sql_errors.ts";

/** SQLSTATEs of the connection, the login, the server's disk and its shutdown. */
const SERVER_FAULT = /^(08|28|3D|53[013]|57P|58|XX00[12])/;

const OTHER_STATEMENTS = new Set(
  `abort alter analyse analyze begin call checkpoint close cluster comment commit copy create
  deallocate declare delete discard do drop end execute explain fetch grant import insert listen load
  lock merge move notify prepare reassign refresh reindex release reset revoke rollback savepoint
  security set show start truncate unlisten update vacuum`.split(/\s+/),
);

const ROW_SECURITY_HINT = "tieout does not work on part of a table. Give its login BYPASSRLS, or " +
  "make the source a view whose owner sees every row, with no security_invoker. Under FORCE ROW " +
  "LEVEL SECURITY, the table's own owner does not.";

/** The server refused one statement, and is otherwise working. */
export function isStatementError(error: unknown): error is DatabaseError {
  return error instanceof DatabaseError && !SERVER_FAULT.test(error.code ?? "");
}

/**
 * `sql` is the user's, and was sent after `prefix`. Only the message is kept: an error's detail and
 * hint can quote rows and columns that the user may not see.
 */
export function toSqlError(
  error: DatabaseError,
  { sql, prefix = "" }: { sql: string; prefix?: string },
): SqlError {
  const { code, message, position } = error;
  if (isWrite(error, sql)) return refusal(NOT_A_READ);
  if (error.routine === "check_enable_rls") {
    return new SqlError(message, { kind: "refused", hint: ROW_SECURITY_HINT });
  }
  // A write in a read-only transaction, and a missing privilege.
  if (code === "25006" || code === "42501") return refusal(message);

  const [, what, name] = /^(relation|column) "?(.+?)"? does not exist$/s.exec(message) ?? [];
  if (name !== undefined) {
    const cause = {
      what: what === "column" ? what : "table",
      name: name.replace(/^.*\./, ""),
    } as const;
    return new SqlError(message, { kind: "unknown", ...cause });
  }
  if (position === undefined) return new SqlError(message);
  // The server counts characters, from 1. Past the end of `sql` it is reading our own wrapper.
  const offset = [...prefix + sql].slice(0, Number(position) - 1).join("").length - prefix.length;
  if (code !== "42601" || offset < sql.length) {
    return new SqlError(message, { kind: "invalid", offset });
  }
  const last = codeOf(sql).at(-1)?.offset;
  return new SqlError("syntax error at end of input", { kind: "invalid", offset: last });
}

/** Where only a SELECT is allowed, any other statement is a syntax error. This tells which it was. */
function isWrite({ code, message }: DatabaseError, sql: string): boolean {
  if (code === "0A000") return /data-modifying/.test(message);
  return code === "42601" && (
    OTHER_STATEMENTS.has(syntaxOf(codeOf(sql)[0])) ||
    /"(insert|update|delete|merge)"$|INTO is not allowed/i.test(message)
  );
}
