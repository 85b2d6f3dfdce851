/** A parser's place in the tokens of one statement. */

import { LIMITS } from "../core/limits.ts";
import { readString } from "./spelling.ts";
import { isName, syntaxOf, type Token } from "./tokens.ts";

/** SQL that is not understood here, although an engine may run it. */
export class UnreadableSql extends Error {
  override readonly name = "UnreadableSql";

  constructor(message: string, readonly offset: number) {
    super(message);
  }
}

const LONG_OPERATOR =
  /^(->>|#>>|!~~\*|!~~|~~[~*]|!~\*|<=>|<->|-\|-|::|:=|=>|->|#>|#-|<=|>=|<>|!=|==|\|\||\/\/|\*\*|<<|>>|@>|<@|&&|@@|@\?|\^@|\?\||\?&|~~|~\*|!~)/;

/** Makes one token of each operator that has several characters, and of a number such as `1e-9`. */
export function joinOperators(tokens: readonly Token[]): Token[] {
  const joined: Token[] = [];
  for (let i = 0; i < tokens.length; i++) {
    const token = tokens[i]!;
    if (token.kind !== "symbol" && token.kind !== "number") {
      joined.push(token);
      continue;
    }
    const [sign, power] = [tokens[i + 1], tokens[i + 2]];
    if (
      /^\d[\d._]*e$/i.test(token.text) && /^[-+]$/.test(syntaxOf(sign)) && power?.kind === "number"
    ) {
      const text = token.text + sign!.text + power.text;
      joined.push({ ...token, text, value: text });
      i += 2;
      continue;
    }
    let run = "";
    for (const next of tokens.slice(i, i + 4)) {
      if (next.kind !== "symbol" || next.offset !== token.offset + run.length) break;
      run += next.text;
    }
    const text = LONG_OPERATOR.exec(run)?.[0];
    joined.push(text ? { ...token, text, value: text } : token);
    if (text) i += text.length - 1;
  }
  return joined;
}

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

export interface Grammar {
  /** As on SQLite: `||`, `->` and `->>` bind more tightly than `*`, and no arrow is a lambda's. */
  concatenatesFirst?: boolean;
}

export class Cursor {
  readonly #tokens: readonly Token[];
  #at = 0;
  #depth = 0;
  #levels?: number[];

  constructor(tokens: readonly Token[], protected readonly grammar: Grammar) {
    this.#tokens = tokens;
  }

  /** The index of the next token. */
  protected get position(): number {
    return this.#at;
  }

  /** How many parentheses are open before the token at `position`. */
  protected levelAt(position: number): number {
    if (!this.#levels) {
      let open = 0;
      const after = this.#tokens.map(syntaxOf)
        .map((word) => open += word === "(" ? 1 : word === ")" ? -1 : 0);
      this.#levels = [0, ...after];
    }
    return this.#levels[position]!;
  }

  protected get offset(): number {
    return this.peek()?.offset ?? this.#tokens.at(-1)?.offset ?? 0;
  }

  /** Where the token that was read last ends. */
  protected get end(): number {
    const last = this.peek(-1);
    return last ? last.offset + last.text.length : 0;
  }

  protected peek(ahead = 0): Token | undefined {
    return this.#tokens[this.#at + ahead];
  }

  /** The word or symbol there. Empty for anything else. */
  protected word(ahead = 0): string {
    return syntaxOf(this.peek(ahead));
  }

  /** There is no space between that token and the one before it. */
  protected isAttached(ahead = 0): boolean {
    const before = this.peek(ahead - 1);
    return !!before && before.offset + before.text.length === this.peek(ahead)?.offset;
  }

  protected next(): Token {
    const token = this.peek();
    if (!token) throw this.unexpected();
    this.#at++;
    return token;
  }

  /** Moves past these words if they all come next, in order. */
  protected accept(...words: string[]): boolean {
    const isNext = words.every((word, i) => this.word(i) === word);
    if (isNext) this.#at += words.length;
    return isNext;
  }

  /** Moves past the next word, and returns it, if it is one of these. */
  protected acceptAny(words: ReadonlySet<string>): string | undefined {
    return words.has(this.word()) ? this.next().value : undefined;
  }

  protected expect(...words: string[]): void {
    if (!this.accept(...words)) throw this.unexpected();
  }

  expectEnd(): void {
    while (this.accept(";"));
    if (this.peek()) throw this.unexpected();
  }

  /** SQLite and DuckDB take a string where only a name is allowed. */
  protected name(): string {
    const token = this.peek();
    if (token?.text.startsWith("'")) return readString(this.next().text).toLowerCase();
    if (!isName(token)) throw this.unexpected();
    return this.next().value;
  }

  protected path(): string[] {
    const path = [this.name()];
    while (this.accept(".")) path.push(this.name());
    return path;
  }

  /** Items with commas between them. DuckDB allows one after the last, before a closing bracket. */
  protected list<T>(item: () => T): T[] {
    const items = [item()];
    while (this.accept(",") && !/^[)\]}]$/.test(this.word())) items.push(item());
    return items;
  }

  protected parenthesized<T>(inner: () => T): T {
    this.expect("(");
    const result = this.nested(inner);
    this.expect(")");
    return result;
  }

  /** One item, or a list of them in parentheses. */
  protected oneOrList<T>(item: () => T): T[] {
    return this.word() === "(" ? this.parenthesized(() => this.list(item)) : [item()];
  }

  /** For parentheses that hold no expression, such as a type's size. */
  protected skipParentheses(): void {
    this.expect("(");
    for (let open = 1; open > 0;) {
      const word = syntaxOf(this.next());
      open += word === "(" ? 1 : word === ")" ? -1 : 0;
    }
  }

  protected nested<T>(inner: () => T): T {
    if (this.#depth >= LIMITS.sqlNesting.most) {
      throw new UnreadableSql("it is nested too deeply", this.offset);
    }
    this.#depth++;
    try {
      return inner();
    } finally {
      this.#depth--;
    }
  }

  /** The message never quotes a string, since that could be a hidden value. */
  protected unexpected(): UnreadableSql {
    const token = this.peek();
    const what = !token ? "its end" : token.kind === "string" ? "a string" : `"${token.text}"`;
    return new UnreadableSql(`${what} was not expected`, this.offset);
  }
}
