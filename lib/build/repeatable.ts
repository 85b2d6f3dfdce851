/** Whether an earlier answer to some SQL still stands while the tables it reads are unchanged. */

import { parseSql } from "../sql/parse.ts";
import { codeOf, syntaxOf } from "../sql/tokens.ts";
import { isVolatile } from "../sql/volatile.ts";

/**
 * Functions that read files, catalogs, settings, the session, other servers or a table that is
 * given as an argument. `tests/build/repeatable_test.ts` holds this to each engine's own list.
 */
const OUTSIDE_FUNCTIONS = new RegExp(`^(${
  [
    "(read|pragma|duckdb|sqlite|_?pg|parquet|dblink|query|current|txid|lo|binary_upgrade)(_\\w+)?",
    "\\w+_(scan|to_xml\\w*|privilege|description)|(to_)?reg(class|proc\\w*|oper\\w*|type|role)",
    "(to_)?reg(namespace|collation)|inet_(client|server)_\\w+|format_type|row_security_active",
    "(next|curr|last|set)val|setseed|set_config|get(env|variable|pgusername)|in_search_path",
    "(total_)?changes|last_insert_rowid|version|mxid_age|loread|lowrite|ts_(stat|rewrite)",
    "histogram_values|json_execute_serialized_sql|sniff_csv|which_secret|stats|vector_type",
  ].join("|")
})$`);
/** The same, without parentheses. */
const OUTSIDE_WORDS = /^(current_(catalog|schema|path|role|user)|session_user|regclass)$/;

/** False for SQL that reads the clock, draws random numbers, or reads more than `tables`. */
export function isRepeatable(sql: string, tables: readonly string[]): boolean {
  if (isVolatile(sql) || reachesOutside(sql)) return false;
  const known = new Set(tables.map((name) => name.toLowerCase()));
  // A name with a schema is the server's own table, even if one of the project's shares it.
  return parseSql(sql).references.every(({ isCte, token, offset }) =>
    isCte || offset === token.offset && known.has(token.value)
  );
}

function reachesOutside(sql: string): boolean {
  const tokens = codeOf(sql);
  return tokens.some((token, i) => {
    const before = syntaxOf(tokens[i - 1]);
    if (token.kind === "string") return before === "from" || before === "join";
    // A function, operator or type in a schema is the server owner's, and may read anything.
    const after = syntaxOf(tokens[i + 1]);
    if (after === ".") return before === "as" || before === ":" && syntaxOf(tokens[i - 2]) === ":";
    if (OUTSIDE_WORDS.test(syntaxOf(token))) return true;
    if (after !== "(") return false;
    // As a table function it takes a table, and as an aggregate a column.
    if (token.value === "histogram") return before === "from" || before === "join";
    return before === "." || token.value === "operator" || OUTSIDE_FUNCTIONS.test(token.value);
  });
}
