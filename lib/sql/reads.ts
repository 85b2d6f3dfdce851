/** The tables and CTEs that a query names. This orders the build; it is never a guard. */

import { parseSql } from "./parse.ts";
import { edited, quoteName, readString } from "./spelling.ts";
import { codeAndListsOf, isName, syntaxOf, type Token } from "./tokens.ts";

interface TableMention {
  /** In lower case, without its schema. */
  name: string;
  offset: number;
}

/** The tables that a query names, in order. CTEs and table functions are left out. */
export function tablesRead(sql: string): TableMention[] {
  const named = parseSql(sql).references.filter(({ isCte }) => !isCte)
    .map(({ token, offset }) => ({ name: token.value, offset }));
  return [...named, ...tablesInStrings(sql)];
}

/** Functions whose first argument is a query, or else the name of a table, in a string. */
const READER = /\b(query|query_to_xml\w*|ts_stat)\b|\b(query_table|table_to_xml\w*)\b/i;

/** As in `query_table('orders')`, `query_table(['a', 'b'])` and `query('select * from orders')`. */
function tablesInStrings(sql: string): TableMention[] {
  if (!READER.test(sql)) return [];
  const tokens = codeAndListsOf(sql);
  return tokens.flatMap((token, i) => {
    const [name, takesQuery] = READER.exec(token.value) ?? [];
    if (!isName(token) || name !== token.value || syntaxOf(tokens[i + 1]) !== "(") return [];
    const strings: Token[] = [];
    for (let next = i + 2; next < tokens.length; next++) {
      if (tokens[next]!.kind === "string") strings.push(tokens[next]!);
      else if (!["[", ","].includes(syntaxOf(tokens[next]))) break;
    }
    return strings.flatMap(({ text, offset }) =>
      tablesRead(takesQuery ? readString(text) : `select * from ${readString(text)}`)
        .map(({ name }) => ({ name, offset }))
    );
  });
}

/** The names that a query gives its CTEs, in lower case. */
export function ctesOf(sql: string): Set<string> {
  return new Set(parseSql(sql).cteNames.map(({ value }) => value));
}

/**
 * Every word and quoted name in the SQL, in lower case, and `*` if a star may select columns. It
 * needs no tree, so it serves for fragments, and as the cautious answer about SQL that cannot be
 * parsed.
 */
export function namesIn(sql: string): Set<string> {
  const tokens = codeAndListsOf(sql);
  const selectsAll = (i: number) =>
    syntaxOf(tokens[i]) === "*" &&
    (["select", "distinct", "all", ",", "."].includes(syntaxOf(tokens[i - 1])) ||
      ["from", ",", "exclude", "replace", "rename"].includes(syntaxOf(tokens[i + 1])));
  return new Set(tokens.filter((token, i) => isName(token) || selectsAll(i)).map((t) => t.value));
}

/**
 * Gives new names to the CTEs called `names`, which are in lower case. Where one is read, its old
 * name becomes its alias, so that the columns qualified with it stay as they are.
 */
export function renameCtes(sql: string, names: ReadonlySet<string>): string {
  const { cteNames, references } = parseSql(sql);
  const mentions = [
    ...cteNames.map((token) => ({ token, needsAlias: false })),
    ...references.filter(({ isCte }) => isCte)
      .map(({ token, alias, takesAlias }) => ({ token, needsAlias: takesAlias && !alias })),
  ];
  const edits = mentions.filter(({ token }) => names.has(token.value)).map(
    ({ token, needsAlias }) => {
      const text = quoteName(`tieout_cte_${token.value}`) + (needsAlias ? ` as ${token.text}` : "");
      return { start: token.offset, end: token.offset + token.text.length, text };
    },
  );
  return edited(sql, edits);
}
