/** DuckDB's errors, as the causes that the rest of tieout knows. */

import { messageOf, ProjectError } from "../../core/diagnostic.ts";
import { SqlError } from "../engine.ts";
import { refusal, unknownName } from "../sql_errors.ts";
import { adviceOnFunction, reservedNear } from "./advice.ts";

/** A file of another version of DuckDB is not damaged, and may hold the only copy of some rows. */
const DAMAGE =
  /^(Serialization Error|(IO|Data ?Corruption) Error: .*(not a valid DuckDB|corrupt|checksum|WAL|not read enough bytes))/is;
/** These go on to name files, which may be called anything. */
const OUT_OF_REACH = /^IO Error: (Could not|Cannot) (write|open|set lock on|fsync|truncate) file/;
/** The appender leaves out the kind of its errors. */
const DISK_FAULT =
  /^(IO Error|FATAL Error|(Transaction\w* Error|Failed to \w+): (Failed to commit|Could not write))/;

export function isDamage(error: unknown): boolean {
  return DAMAGE.test(messageOf(error)) && !OUT_OF_REACH.test(messageOf(error));
}

/** The fault lies with the file or its disk, and not with any SQL. */
export function isStorageFault(error: unknown): boolean {
  return isDamage(error) || DISK_FAULT.test(messageOf(error));
}

/** Waits for `work` on the files in `folder`, and names a fault of theirs as such. */
export async function storing<T>(folder: string, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (!isStorageFault(error)) throw error;
    throw new ProjectError([{
      code: "unusable-snapshot",
      message: `Cannot use the snapshot in ${folder}: ${messageOf(error)}`,
      hint: "Make sure the folder is writable and has room, and that no other program has " +
        "snapshot.duckdb open. Deleting it and its .wal loses only the earlier rows of " +
        "incremental models.",
    }]);
  }
}

const UNKNOWN = [
  ["table", /^Table with name (.+?) does not exist/],
  ["column", /^Referenced column "?(.+?)"? (?:was )?not found/],
  ["column", /does not have a column named "(.+)"/],
  ["column", /^Column "(.+)" (?:does not exist on|in \w+ list not found)/],
] as const;

/** `sql` is the statement as the user wrote it, which may be the end of the one that ran. */
export function toSqlError(error: unknown, sql: string): SqlError {
  if (error instanceof SqlError) return error;
  const [said = "", excerpt = ""] = messageOf(error).split(/\n\n(?=LINE \d+: )/);
  const [, kind, body = said] = /^(?:Failed to [\w ]+: )?([\w ]+) Error: (.*)$/s.exec(said) ?? [];
  // DuckDB's own suggestions may name a hidden column, or a table that is out of reach.
  const message = body.replace(/\n[ \t]*(Did you mean|Candidate).*/s, "").trim().replace(/!$/, "")
    .replaceAll(/(?<!\s)\s*\n\s*/g, " ");
  if (kind === "Permission") return refusal("files and settings are not allowed");
  // DuckDB's advice here is a setting, which no query may change.
  if (message.startsWith("Division by zero")) {
    return new SqlError("division by zero: divide by nullif(x, 0) to get NULL instead");
  }
  if (kind === "Catalog" || kind === "Binder") {
    for (const [what, pattern] of UNKNOWN) {
      const name = pattern.exec(message)?.[1]?.replace(/^"(.*)"$/, "$1");
      if (name === undefined) continue;
      const error = unknownName(what, name);
      // A hint compares the name without its schema. Otherwise a dot is part of the name.
      if (!message.includes("because schema")) return error;
      return new SqlError(error.message, {
        kind: "unknown",
        what,
        name: name.replace(/^.*\./, ""),
      });
    }
  }
  // An error that arose from a row may quote it. Only one about the SQL itself is given a place.
  const isAboutSql = kind === "Parser" || kind === "Catalog" || kind === "Binder";
  const offset = isAboutSql ? offsetOf(excerpt, sql) : undefined;
  const hint = isAboutSql ? adviceOnFunction(body) : undefined;
  const reserved = message.startsWith("syntax error") ? reservedNear(sql, offset) : [];
  return new SqlError(message, {
    kind: "invalid",
    offset,
    ...hint && { hint },
    ...reserved.length > 0 && { reserved },
  });
}

/** DuckDB shows the faulty line, cut short with dots, and a caret under the fault. */
function offsetOf(excerpt: string, sql: string): number | undefined {
  const [, label = "", line, shown = "", indent = ""] =
    /^(LINE (\d+): (?:\.\.\.)?)(.*?)(?:\.\.\.)?\n( *)\^/.exec(excerpt) ?? [];
  if (line === undefined) return;
  const lineStart = sql.split("\n", Number(line) - 1).reduce((n, text) => n + text.length + 1, 0);
  const start = sql.indexOf(shown, lineStart);
  return start < 0 ? undefined : start + indent.length - label.length;
}
