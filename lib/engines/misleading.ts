/** Asks the SQL analysis about the mistakes that an engine would make in silence. */

import type { Misleading, Search } from "../sql/misleading.ts";
import type { Dialect } from "./engine.ts";

export interface Vetting extends Pick<Search, "tables" | "isSecret"> {
  dialect: Dialect;
  /** A division of whole numbers is meant as written, as it is in a model. */
  mayTruncate?: boolean;
}

/** The analysis is not even loaded for an engine that makes none of them. */
export async function misleadingIn(
  sql: string,
  { dialect, mayTruncate, ...search }: Vetting,
): Promise<Misleading | undefined> {
  const { isLooselyTyped, dividesWhole } = dialect;
  const asFloat = dividesWhole && !mayTruncate && sql.includes("/") ? dialect.asFloat : undefined;
  if (!isLooselyTyped && !asFloat) return;
  const { findMisleading } = await import("../sql/misleading.ts");
  return findMisleading(sql, { ...search, isLooselyTyped, asFloat });
}
