/** Turns SQLite's errors into `SqlError`s. */

import type { DatabaseSync } from "node:sqlite";
import { messageOf, type ProjectError } from "../../core/diagnostic.ts";
import { partitionPoint } from "../../core/partition_point.ts";
import { codeOf, type Token } from "../../sql/tokens.ts";
import { SqlError } from "../engine.ts";
import { unusableSnapshot } from "../sql_errors.ts";

// Matched by message, because an error from `exec` has no code.
const DAMAGE =
  /^(database disk image is malformed|file is not a database|malformed database schema)/;
const DISK_FAULT =
  /^(disk I\/O error|database or disk is full|unable to open database|attempt to write a readonly)/;

export function isDamage(error: unknown): boolean {
  return DAMAGE.test(messageOf(error));
}

/** The fault lies with the file or its disk, and not with any SQL. */
export function isStorageFault(error: unknown): boolean {
  return isDamage(error) || DISK_FAULT.test(messageOf(error));
}

/** Runs `work` on the files in `folder`, and reports a storage fault as a `ProjectError`. */
export async function withStorageErrors<T>(folder: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw isStorageFault(error) ? unusable(folder, error) : error;
  }
}

export function unusable(folder: string, error: unknown): ProjectError {
  return unusableSnapshot(`the snapshot in ${folder}`, {
    cause: messageOf(error),
    hint: "Make sure the folder is writable and has room. " +
      "Deleting its .sqlite files loses only the earlier rows of incremental models.",
  });
}

export function toSqlError(
  error: unknown,
  { database, sql }: { database: DatabaseSync; sql: string },
): SqlError {
  if (error instanceof SqlError) return error;
  const message = messageOf(error);
  const [, what, name] = /^no such (table|column): "?(.+?)(?:" - should this.*)?$/s.exec(message) ??
    [];
  if (name !== undefined && (what === "table" || what === "column")) {
    return new SqlError(message, { kind: "unknown", what, name: name.replace(/^.*\./, "") });
  }
  return new SqlError(message, {
    kind: "invalid",
    offset: faultOffset(message, { database, sql }),
  });
}

/** SQLite names the token that it stopped at, but not which: find the shortest SQL that fails so. */
function faultOffset(message: string, { database, sql }: { database: DatabaseSync; sql: string }) {
  const [, near] = /^near "(.*)": syntax error$/s.exec(message) ?? [];
  const [, named] = /^(?:no such function|ambiguous column name): (\w+)/.exec(message) ?? [];
  const tokens = codeOf(sql);
  if (message === "incomplete input") return tokens.at(-1)?.offset;
  if (near === undefined) return tokens.find(({ text }) => text === named)?.offset;
  const suspects = tokens.filter(({ text }) => text === near);
  const isBeforeFault = ({ offset }: Token) =>
    faultIn(sql.slice(0, offset + near.length), database) !== message;
  return suspects[partitionPoint(suspects, isBeforeFault)]?.offset;
}

function faultIn(sql: string, database: DatabaseSync): string | undefined {
  try {
    database.prepare(sql);
  } catch (error) {
    return messageOf(error);
  }
}

/** Deno hangs if a function that SQLite calls throws, so its error waits here until the statement ends. */
let fault: SqlError | undefined;

export function reportFault(error: SqlError): void {
  fault ??= error;
}

/** Runs one statement, and throws the first fault that a function reported. */
export function checkingFaults<T>(run: () => T): T {
  fault = undefined;
  const result = run();
  if (fault) throw fault;
  return result;
}
