/**
 * The errors that every engine gives in the same words, and the hint for each kind of `SqlError`.
 */

import { SqlError, type TableInfo } from "./engine.ts";
import { ProjectError } from "../core/diagnostic.ts";
import { findNamed, suggest } from "../core/names.ts";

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

/** Also for a table of the project that is not allowed: the gateway then explains why. */
export function unknownName(what: "table" | "column", name: string): SqlError {
  return new SqlError(`no such ${what}: ${name}`, { kind: "unknown", what, name });
}

export function unboundPlaceholder(): SqlError {
  return new SqlError("the query has a placeholder with no value");
}

export function timedOut(seconds: number): SqlError {
  return new SqlError(`the query ran longer than ${seconds} s`, { kind: "timeout" });
}

/** The fault lies with the snapshot's storage, and not with any model or test. */
export function unusableSnapshot(
  where: string,
  { cause, hint }: { cause: string; hint: string },
): ProjectError {
  const message = `Cannot use ${where}: ${cause}`;
  return new ProjectError([{ code: "unusable-snapshot", message, hint }]);
}

export function noGatewayLogin(): ProjectError {
  return new ProjectError([{
    code: "no-gateway-login",
    message: "Sessions and queries need a read-only login of their own, and the config names none",
    hint: "Set engine.gateway to { user, password_env }, and apply what `tieout grants` prints.",
  }]);
}

/** What to try after an error. For an unknown name, the nearest real one among `tables`. */
export function hintFor(
  { cause }: SqlError,
  tables: Iterable<Pick<TableInfo, "name" | "columns">>,
): string {
  switch (cause.kind) {
    case "unknown": {
      const names = [...tables].flatMap(({ name, columns }) =>
        cause.what === "table" ? [name] : columns.map((column) => column.name)
      );
      return suggest(cause.name, names);
    }
    case "refused":
      return cause.hint ?? "Write one SELECT that reads allowed tables and columns.";
    case "timeout":
      return "Narrow the query, or raise gateway.max_seconds.";
    case "invalid": {
      const columns = [...tables].flatMap(({ columns }) => columns);
      const [name] = cause.reserved?.flatMap((word) => findNamed(columns, word)?.name ?? []) ?? [];
      if (name === undefined) return cause.hint ?? "Correct the SQL.";
      return `${name} is a reserved word. For the column, write "${name}" in double quotes.`;
    }
  }
}
