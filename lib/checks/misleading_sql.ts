/** Refuses a test whose SQL would mislead, whether a user or tieout wrote it. */

import type { Snapshot } from "../build/snapshot.ts";
import { Failure, placeAt } from "../core/diagnostic.ts";
import { misleadingIn } from "../engines/dialect.ts";
import type { Misleading } from "../sql/misleading.ts";
import { TYPE_MISMATCH } from "./comparison.ts";
import { hiddenColumnsInReach } from "./scope.ts";
import type { Check } from "./definition.ts";

/** Returns the result of `run`. Throws a `Failure` if `sql` is refused, or if `run` fails. */
export async function runUnlessMisleading<T>(
  sql: string,
  { check, snapshot, run }: { check: Check; snapshot: Snapshot; run(): T | Promise<T> },
): Promise<T> {
  const { tables, engine: { dialect } } = snapshot;
  if (snapshot.allowsMisleading) return await run();
  const isSecret = hiddenColumnsInReach(sql, snapshot).length > 0;
  // A dbt project is written for the division of a real warehouse, and gives dbt's results on one.
  const mayTruncate = check.runsModel || check.uniqueId !== undefined && !dialect.isLooselyTyped;
  const found = await misleadingIn(sql, { dialect, tables, mayTruncate, isSecret });
  if (found && found.kind !== "unreadable") {
    throw refusal(withPosition(found, { sql, check }), "misleading-sql");
  }
  let result: T;
  try {
    result = await run();
  } catch (error) {
    if (!(error instanceof Failure) || dialect.isLooselyTyped) throw error;
    // A strict engine refuses to compare text with a number too, but less clearly.
    const { findMismatch } = await import("../sql/misleading.ts");
    const mismatch = findMismatch(sql, { tables, isSecret });
    throw mismatch ? refusal(mismatch, TYPE_MISMATCH) : error;
  }
  // SQL that cannot be parsed is refused only after it ran, as the engine explains an error better.
  if (found) throw refusal(found, "misleading-sql");
  // A model's SQL, and a dbt project's, keep the meaning that the engine gives them.
  if (dialect.readsTextAsNumber && !check.runsModel && check.uniqueId === undefined) {
    const { findTextAsNumber } = await import("../sql/misleading.ts");
    const mixed = findTextAsNumber(sql, { tables, isSecret });
    if (mixed) throw refusal(withPosition(mixed, { sql, check }), TYPE_MISMATCH);
  }
  return result;
}

/** Adds the line and column to the message, if the test's query has several lines. */
function withPosition(
  found: Misleading,
  { sql, check }: { sql: string; check: Check },
): Misleading {
  const written = check.options.sql;
  if (typeof written !== "string" || !written.includes("\n")) return found;
  const offset = found.offset - sql.indexOf(written);
  if (!sql.includes(written) || offset < 0 || offset >= written.length) return found;
  const { line, column } = placeAt(written, { file: "", offset });
  return { ...found, message: `${found.message} (line ${line}, column ${column} of the query)` };
}

function refusal({ message, hint }: Misleading, code: string): Failure {
  return new Failure({ code, message, hint });
}
