/** Makes a DuckDB table of a source. */

import type { DuckDBConnection } from "@duckdb/node-api";
import type { Source } from "../../../sources/source.ts";
import type { Loaded } from "../../engine.ts";
import { appendSource } from "./append.ts";
import { loadNatively } from "./native.ts";

/** What DuckDB makes of a `numeric` that states no digits. */
const BARE_NUMERIC = "decimal(18,3)";

/**
 * Creates the table `source.name`, as every engine would. Throws a `Failure` for a bad file. The
 * connection must not be in a transaction, which a refused first attempt would abort.
 */
export async function loadSource(connection: DuckDBConnection, source: Source): Promise<Loaded> {
  if (source.isVersion1) return await appendSource(connection, source);
  const types = Object.entries(source.settings.types)
    .map(([column, type]) => [column, type === "numeric" ? BARE_NUMERIC : type]);
  const typed = { ...source, settings: { ...source.settings, types: Object.fromEntries(types) } };
  return await loadNatively(connection, typed) ?? await appendSource(connection, typed);
}
