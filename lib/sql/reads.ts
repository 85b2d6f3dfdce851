/** What a query reads, judged from its text. This orders the build; it is never a guard. */

import { readString } from "./spelling.ts";
import { codeAndListsOf, codeOf, isName, syntaxAround, syntaxOf, type Token } from "./tokens.ts";

interface TableMention {
  /** In lower case, without its schema. */
  name: string;
  offset: number;
}

/** A table or a CTE where a query reads it. */
interface Mention {
  /** The last part of its name. */
  token: Token;
  /** Where the first part is. */
  offset: number;
  isCte: boolean;
  /** It follows FROM or JOIN, unlike the table of `x in t`. */
  takesAlias: boolean;
  alias?: Token;
}

interface Outline {
  mentions: Mention[];
  /** The name of each CTE, where it is defined. */
  definitions: Token[];
}

/** One level of parentheses. */
interface Scope {
  /** The CTEs whose definitions at this level have been read, and that no outer level has. */
  ctes: string[];
  /** A FROM at this level names tables, unlike the one in `extract(year from day)`. */
  isQuery: boolean;
  clause: "with" | "from" | "other";
  /** The CTE whose body is about to open, or is open. */
  defining?: string;
  recursive: boolean;
}

const AFTER_FROM = new Set(
  "select where group having window qualify order limit offset fetch union intersect except values"
    .split(" "),
);
const BEFORE_QUERY = new Set(["select", "with", "values", "from"]);
const NO_ALIAS = new Set([
  ...AFTER_FROM,
  ..."join inner left right full cross natural asof positional semi anti on using".split(" "),
  ..."tablesample pivot unpivot indexed not for".split(" "),
]);

/** The tables that a query names, in order. Its CTEs and table functions are none. */
export function tablesRead(sql: string): TableMention[] {
  const named = outlineOf(sql).mentions.filter(({ isCte }) => !isCte)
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
  return new Set(outlineOf(sql).definitions.map(({ value }) => value));
}

/** Every name in the SQL, in lower case, and `*` if a star selects columns. */
export function namesIn(sql: string): Set<string> {
  const tokens = codeAndListsOf(sql);
  const selectsAll = (i: number) =>
    syntaxOf(tokens[i]) === "*" &&
    (["select", "distinct", "all", ",", "."].includes(syntaxOf(tokens[i - 1])) ||
      ["from", ",", "exclude", "replace", "rename"].includes(syntaxOf(tokens[i + 1])));
  return new Set(tokens.filter((token, i) => isName(token) || selectsAll(i)).map((t) => t.value));
}

export function outlineOf(sql: string): Outline {
  const tokens = codeOf(sql);
  const outline: Outline = { mentions: [], definitions: [] };
  const outer: Scope[] = [];
  let scope = newScope({ isQuery: true });
  const visible = new Set<string>();
  const define = (name: string) => visible.size < visible.add(name).size && scope.ctes.push(name);

  tokens.forEach((token, i) => {
    const [before, word, after] = syntaxAround(tokens, i);
    if (word === "(") {
      const holdsTables = expectsTable(scope, tokens, i);
      outer.push(scope);
      scope = newScope({ isQuery: holdsTables || BEFORE_QUERY.has(after) });
      if (holdsTables) scope.clause = "from";
    } else if (word === ")") {
      for (const name of outer.length > 0 ? scope.ctes : []) visible.delete(name);
      scope = outer.pop() ?? scope;
      if (scope.defining && after !== "as") define(scope.defining);
    } else if (before === ".") {
      // Part of a qualified name, which was read whole from its first part.
    } else if (word === "with" && (before === "(" || i === 0)) {
      scope.clause = "with";
    } else if (word === "recursive" && before === "with") {
      scope.recursive = true;
    } else if (word === "from" && scope.isQuery && !endsComparison(tokens, i)) {
      scope.clause = "from";
    } else if (AFTER_FROM.has(word)) {
      scope.clause = "other";
    } else if (scope.clause === "with" && ["with", "recursive", ","].includes(before)) {
      scope.defining = token.value;
      outline.definitions.push(token);
      if (scope.recursive) define(token.value);
    } else if (isName(token) && word !== "lateral" && !opensWithTable(tokens, i)) {
      const takesAlias = expectsTable(scope, tokens, i);
      const isWhole = opensWithTable(tokens, i - 1);
      if (!takesAlias && !isWhole && before !== "in") return;
      const last = lastPart(tokens, i);
      if (syntaxOf(tokens[last + 1]) === "(") return;
      outline.mentions.push({
        token: tokens[last] ?? token,
        offset: token.offset,
        isCte: last === i && visible.has(token.value),
        takesAlias,
        alias: takesAlias ? aliasAt(tokens, last + 1) : undefined,
      });
    }
  });
  return outline;
}

function newScope({ isQuery }: Pick<Scope, "isQuery">): Scope {
  return { ctes: [], isQuery, clause: "other", recursive: false };
}

/** The first word of a query such as `table t` or `pivot t on …`. */
function opensWithTable(tokens: Token[], i: number): boolean {
  const word = syntaxOf(tokens[i]);
  if (word === "table") return true;
  return /^((un)?pivot|summarize)$/.test(word) && isName(tokens[i + 1]) &&
    (i === 0 || /^[()]$/.test(syntaxOf(tokens[i - 1])));
}

function aliasAt(tokens: Token[], i: number): Token | undefined {
  const word = syntaxOf(tokens[i]);
  if (word === "as") return tokens[i + 1];
  return isName(tokens[i]) && !NO_ALIAS.has(word) ? tokens[i] : undefined;
}

function expectsTable(scope: Scope, tokens: Token[], i: number): boolean {
  const before = syntaxOf(tokens[i - 1]);
  if (scope.clause !== "from") return false;
  if (before === "from") return !endsComparison(tokens, i - 1);
  return before === "join" || before === "," || before === "(";
}

/** The FROM of `is [not] distinct from`. */
function endsComparison(tokens: Token[], from: number): boolean {
  return syntaxOf(tokens[from - 1]) === "distinct";
}

function lastPart(tokens: Token[], first: number): number {
  let last = first;
  while (syntaxOf(tokens[last + 1]) === "." && isName(tokens[last + 2])) last += 2;
  return last;
}
