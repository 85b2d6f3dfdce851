/** Splits SQL into tokens. It knows no grammar, so it informs and never guards. */

export interface Token {
  kind: "comment" | "string" | "quoted" | "word" | "number" | "symbol";
  /** As written. */
  text: string;
  /** A word or a quoted name in lower case, without its quotes. Otherwise the text. */
  value: string;
  offset: number;
}

// A string, name or comment that is never closed runs to the end, as it does for the engine.
// A carriage return ends a comment on every engine but SQLite.
const PATTERNS: Record<Token["kind"], RegExp> = {
  comment: /--[^\r\n]*|\/\*[^]*?(?:\*\/|$)/u,
  string:
    /[Ee]'(?:[^'\\]+|\\[^]?|'')*(?:'|$)|(?:'[^']*(?:'|$))+|\$(?<tag>(?!\d)[\w\P{ASCII}]*)\$[^]*?(?:\$\k<tag>\$|$)/u,
  quoted: /(?:"[^"]*(?:"|$))+|`[^`]*(?:`|$)|\[[^\]['"(\n]+\]/u,
  word: /[\p{L}_][\p{L}\p{M}\p{N}_$]*/u,
  number: /\d[\w.]*/u,
  symbol: /\S/u,
};

const KINDS = Object.keys(PATTERNS) as Token["kind"][];
const TOKEN = new RegExp(
  KINDS.map((kind) => `(?<${kind}>${PATTERNS[kind].source})`).join("|"),
  "gu",
);

/**
 * Comments nest on some engines only. One that closes when read as nested is read so, as it would
 * leave a stray end on the others.
 */
export function tokenize(sql: string): Token[] {
  const tokens: Token[] = [];
  let mayNest = true;
  TOKEN.lastIndex = 0;
  for (let match; (match = TOKEN.exec(sql));) {
    const { groups, index: offset } = match;
    const kind = KINDS.find((name) => groups?.[name] !== undefined) ?? "symbol";
    if (mayNest && match[0].startsWith("/*")) {
      const end = nestedCommentEnd(sql, offset);
      if (end === undefined) mayNest = false;
      else TOKEN.lastIndex = end;
    }
    const text = sql.slice(offset, TOKEN.lastIndex);
    tokens.push({ kind, text, value: valueOf(kind, text), offset });
  }
  return tokens;
}

function nestedCommentEnd(sql: string, start: number): number | undefined {
  let depth = 0;
  for (const { 0: mark, index } of sql.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark === "/*" ? 1 : -1;
    if (depth === 0) return start + index + mark.length;
  }
}

/** The tokens that the engine acts on: all but comments. */
export function codeOf(sql: string): Token[] {
  return tokenize(sql).filter(({ kind }) => kind !== "comment");
}

/** Brackets quote a name on SQLite and make a list on DuckDB, so each is given as both, in turn. */
export function codeAndListsOf(sql: string): Token[] {
  return codeOf(sql).flatMap((token) => {
    if (token.kind !== "quoted" || token.text[0] !== "[") return [token];
    const listed = codeOf(token.text.slice(1, -1));
    return [token, ...listed.map((item) => ({ ...item, offset: token.offset + 1 + item.offset }))];
  });
}

export function isName(token: Token | undefined): token is Token & { kind: "word" | "quoted" } {
  return token?.kind === "word" || token?.kind === "quoted";
}

/** A word or symbol in lower case. Empty for anything quoted, which is never syntax. */
export function syntaxOf(token: Token | undefined): string {
  return token?.kind === "word" || token?.kind === "symbol" ? token.value : "";
}

function valueOf(kind: Token["kind"], text: string): string {
  if (kind === "quoted") return text.slice(1, -1).replaceAll('""', '"').toLowerCase();
  return kind === "word" ? text.toLowerCase() : text;
}
