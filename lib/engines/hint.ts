/** Hints for SQL errors. Not in `sql_errors.ts`, since SQLite's query process loads no package. */

import { findNamed, suggest } from "../core/names.ts";
import type { SqlError, TableInfo } from "./engine.ts";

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
