/** PostgreSQL cannot sample a view, and during a run a kept table is one. */

import { parseSql } from "../../sql/parse.ts";
import { quoteName } from "../../sql/spelling.ts";
import { codeOf, syntaxOf } from "../../sql/tokens.ts";
import { fold } from "./names.ts";
import type { Store } from "./store.ts";

/** Points each TABLESAMPLE of a kept table at the published table behind its view. */
export function sampleStoredTables(sql: string, store: Store): string {
  if (!/tablesample/i.test(sql)) return sql;
  const tokens = codeOf(sql);
  const sampled = new Set(
    tokens.filter((_, i) => syntaxOf(tokens[i + 1]) === "tablesample").map(({ offset }) => offset),
  );
  return parseSql(sql).references
    .filter(({ isCte, token, offset, alias = token }) =>
      !isCte && offset === token.offset && sampled.has(alias.offset) &&
      store.entries.get(fold(token.value))?.place === "kept"
    )
    .reduceRight(
      (text, { offset }) =>
        `${text.slice(0, offset)}${quoteName(store.schema)}.${text.slice(offset)}`,
      sql,
    );
}
