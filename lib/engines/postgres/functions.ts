/** Which of the server's functions do no more than compute. */

import type { Routine } from "./inspect.ts";

/** Built-in functions that are not immutable only because of a setting, the clock or chance. */
const COMPUTING = new RegExp(`^(${
  [
    "now|age|extract|overlaps|in_range|generate_series|make_timestamptz",
    "(date|time|interval)\\w*|(clock|statement|transaction)_timestamp",
    "to_(char|date|number|timestamp|jsonb?|tsvector)|\\w*to_tsquery|ts_headline|ts_match_\\w+",
    "json\\w+|row_to_json|array_to_(json|string)|xml",
    "concat|concat_ws|format|anytextcat|textanycat|quote_\\w+|convert(_from|_to)?|length",
    "money|numeric|enum_(first|last|range)|pg_typeof|pg_size_pretty",
    "random|random_normal|gen_random_uuid|uuidv[47]",
  ].join("|")
})$`);

/** The same, of the extensions `unaccent` and `pg_trgm`. */
const COMPUTING_EXTENSIONS = /^(unaccent|((strict_)?word_)?similarity(_commutator)?_op)$/;

/**
 * It reads no table, catalog or file, and changes nothing. A user's function never counts, because
 * the server takes its word for being immutable.
 */
export function onlyComputes({ name, origin, volatility }: Routine): boolean {
  if (origin === "user") return false;
  if (origin === "built-in" && COMPUTING.test(name)) return true;
  if (origin === "extension" && COMPUTING_EXTENSIONS.test(name)) return true;
  return volatility === "immutable" && !name.startsWith("pg_");
}

/** It is known to act, as `nextval`, `lo_create` and `dblink_exec` do, some even when read-only. */
export function acts(routine: Routine): boolean {
  return routine.origin !== "user" && routine.volatility === "volatile" && !onlyComputes(routine);
}
