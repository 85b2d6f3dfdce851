/**
 * Parses one SELECT in the dialect of SQLite, DuckDB, PostgreSQL or Trino, in time linear in its
 * length. It accepts more than any one engine does, so it never says that a query is valid.
 */

import { LIMITS } from "../core/limits.ts";
import { type Grammar, joinOperators, UnreadableSql, wordSet } from "./cursor.ts";
import { CLAUSE_WORDS, ExpressionParser } from "./parse_expression.ts";
import type {
  Cte,
  Expression,
  From,
  Item,
  Join,
  Query,
  Reshape,
  Select,
  SetOperation,
  Table,
  TableBody,
  Term,
} from "./syntax.ts";
import { codeOf, isName, type Token } from "./tokens.ts";

/** Throws an `UnreadableSql`. */
export function parseQuery(sql: string, grammar: Grammar = {}): Query {
  if (sql.length > LIMITS.query.most) throw new UnreadableSql("it is too long", 0);
  const parser = new QueryParser(joinOperators(codeOf(sql)), grammar);
  const query = parser.query();
  parser.expectEnd();
  return query;
}

const SET_OPERATORS = wordSet("union intersect except");
const QUANTIFIERS = wordSet("all distinct");
const JOIN_MODIFIERS = wordSet(
  "natural inner left right full outer cross asof positional semi anti",
);
const AFTER_ITEMS = new Set([...CLAUSE_WORDS, ...wordSet("window qualify offset fetch for")]);
const AFTER_TABLE = new Set([
  ...AFTER_ITEMS,
  ...JOIN_MODIFIERS,
  ...wordSet("with tablesample pivot unpivot indexed not match_recognize"),
]);
const FETCH_WORDS = wordSet("first next row rows only with ties percent %");
const SAMPLE_WORDS = wordSet("% percent rows reservoir bernoulli system repeatable");

class QueryParser extends ExpressionParser {
  protected parserOf(tokens: Token[]): ExpressionParser {
    return new QueryParser(tokens, this.grammar);
  }

  query(opening?: Query): Query {
    const offset = opening?.offset ?? this.offset;
    const hasCtes = !opening && this.accept("with");
    const isRecursive = hasCtes && this.word(1) !== "as" && this.accept("recursive");
    const ctes = hasCtes ? this.list(() => this.#cte()) : [];
    const first: Term = opening ? { kind: "nested", offset, query: opening } : this.#term();
    const rest: SetOperation[] = [];
    for (let word; (word = this.acceptAny(SET_OPERATORS));) {
      this.acceptAny(QUANTIFIERS);
      const byName = this.accept("by", "name");
      rest.push({ operator: word as SetOperation["operator"], byName, term: this.#term() });
    }
    return { offset, ctes, isRecursive, first, rest, ...this.#ordering() };
  }

  #cte(): Cte {
    const { offset } = this;
    const name = this.name();
    const columns = this.#columnList();
    this.expect("as");
    this.accept("materialized") || this.accept("not", "materialized");
    return { offset, name, columns, query: this.parenthesized(() => this.query()) };
  }

  #ordering(): Pick<Query, "ordering" | "limits"> {
    const limits: Expression[] = [];
    const keys = this.accept("order", "by") ? this.sortKeys() : [];
    while (this.accept("limit") || this.accept("offset") || this.accept("fetch")) {
      while (this.acceptAny(FETCH_WORDS));
      if (this.peek()?.kind === "number" && this.word(1) === "%") this.next();
      else if (this.word(-1) !== "only") limits.push(...this.list(() => this.expression()));
      while (this.acceptAny(FETCH_WORDS));
    }
    return { ordering: [...keys, ...limits], limits };
  }

  #term(): Term {
    const { offset } = this;
    if (this.word() === "(") {
      return { kind: "nested", offset, query: this.parenthesized(() => this.query()) };
    }
    if (this.accept("values")) {
      const rows = this.list(() => this.expression())
        .map((row) => row.kind === "operation" && row.operator === "row" ? row.operands : [row]);
      return { kind: "values", offset, rows };
    }
    const select: Select = {
      kind: "select",
      offset,
      distinctOn: [],
      items: [{
        expression: { kind: "star", offset, qualifier: [], exclude: [], replace: [], rename: [] },
      }],
      groupBy: [],
      windows: new Map(),
    };
    if (this.accept("table")) return { ...select, from: { first: this.#table(), joins: [] } };
    if (/^(un)?pivot/.test(this.word())) {
      return { ...select, from: { first: this.#reshapeStatement(), joins: [] } };
    }
    if (this.accept("from")) select.from = this.#from();
    if (this.accept("select")) this.#selectList(select);
    else if (!select.from) throw this.unexpected();
    if (!select.from && this.accept("from")) select.from = this.#from();
    this.#clauses(select);
    return select;
  }

  #selectList(select: Select): void {
    if (this.accept("distinct", "on")) {
      select.distinctOn = this.parenthesized(() => this.list(() => this.expression()));
    } else this.acceptAny(QUANTIFIERS);
    select.items = this.#clauseList(() => this.#item());
  }

  /** DuckDB allows a comma before the next clause. */
  #clauseList<T>(item: () => T): T[] {
    const items = [item()];
    while (this.accept(",") && this.peek() && !/^[);]$/.test(this.word())) {
      if (CLAUSE_WORDS.has(this.word())) break;
      items.push(item());
    }
    return items;
  }

  #item(): Item {
    const prefix = this.#prefixAlias();
    const start = this.offset;
    const expression = this.expression();
    const span = { start, end: this.end };
    return { expression, span, alias: prefix ?? this.#alias(AFTER_ITEMS) };
  }

  /** DuckDB's `name: value`. */
  #prefixAlias(): string | undefined {
    if (this.word(1) !== ":" || !isName(this.peek())) return;
    const name = this.name();
    this.next();
    return name;
  }

  #alias(keywords: ReadonlySet<string>): string | undefined {
    const token = this.peek();
    const isBare = isName(token) && !keywords.has(this.word()) || token?.text[0] === "'";
    return this.accept("as") || isBare ? this.name() : undefined;
  }

  #clauses(select: Select): void {
    for (;;) {
      if (this.accept("where")) select.where = this.expression();
      else if (this.accept("having")) select.having = this.expression();
      else if (this.accept("qualify")) select.qualify = this.expression();
      else if (this.accept("using", "sample")) this.#skipSample();
      else if (this.accept("group", "by")) {
        if (!this.accept("all") || this.word() === "(") select.groupBy = this.#groups();
      } else if (this.accept("window")) {
        this.list(() => select.windows.set(this.name(), (this.expect("as"), this.window())));
      } else return;
    }
  }

  #groups(): Expression[] {
    this.accept("distinct");
    return this.#clauseList(() => (this.accept("grouping", "sets"), this.expression()));
  }

  #skipSample(): void {
    for (;;) {
      if (this.word() === "(") this.skipParentheses();
      else if (this.peek()?.kind === "number") this.next();
      else if (!this.acceptAny(SAMPLE_WORDS)) return;
    }
  }

  #from(first = this.#table()): From {
    const joins: Join[] = [];
    for (;;) {
      if (this.accept(",")) {
        if (!this.peek() || CLAUSE_WORDS.has(this.word())) return { first, joins };
        joins.push({ modifiers: ["cross"], table: this.#table() });
        continue;
      }
      const modifiers: string[] = [];
      for (let word; (word = this.acceptAny(JOIN_MODIFIERS));) modifiers.push(word);
      if (modifiers.length === 0 && this.word() !== "join") return { first, joins };
      this.expect("join");
      const join: Join = { modifiers, table: this.#table() };
      if (this.accept("on")) join.on = this.expression();
      else if (this.word(1) === "(" && this.accept("using")) join.using = this.#columnList();
      joins.push(join);
    }
  }

  #table(): Table {
    const { offset } = this;
    const prefix = this.#prefixAlias();
    if (this.word(1) === "(" || isName(this.peek(1))) this.accept("lateral");
    const body = this.#tableBody();
    this.accept("with", "ordinality");
    let table = this.#aliased(body, offset);
    table.alias ??= prefix;
    if (this.accept("tablesample")) this.#skipSample();
    if (this.accept("indexed", "by")) this.name();
    this.accept("not", "indexed");
    while (/^(un)?pivot$/.test(this.word())) table = this.#aliased(this.#reshape(table), offset);
    return table;
  }

  #aliased(body: TableBody, offset: number): Table {
    const alias = this.#alias(AFTER_TABLE);
    return { ...body, offset, alias, columns: alias === undefined ? [] : this.#columnList() };
  }

  #tableBody(): TableBody {
    const { offset } = this;
    if (this.word() === "(") return this.parenthesized(() => this.#tableInParentheses());
    if (this.word() === "values") {
      return {
        kind: "derived",
        query: this.nested(() => this.query()),
      };
    }
    if (CLAUSE_WORDS.has(this.word()) || this.word() === "only") throw this.unexpected();
    const path = this.path();
    if (this.word() !== "(") return { kind: "named", path };
    return { kind: "function", call: this.call({ name: path.join("."), offset }) };
  }

  #tableInParentheses(): TableBody {
    if (this.startsQuery()) return { kind: "derived", query: this.query() };
    const first = this.#table();
    if (first.kind === "derived" && first.alias === undefined) {
      if (this.continuesQuery()) return { kind: "derived", query: this.query(first.query) };
      if (this.word() === ")") return { kind: "derived", query: first.query };
    }
    return { kind: "group", from: this.#from(first) };
  }

  /** None if no parenthesis follows. PostgreSQL may give each name a type. */
  #columnList(): string[] {
    if (this.word() !== "(") return [];
    return this.oneOrList(() => {
      const name = this.name();
      while (!/^[,)]$/.test(this.word())) {
        this.word() === "(" ? this.skipParentheses() : this.next();
      }
      return name;
    });
  }

  /** `t pivot (sum(x) for k in (…))`, or `t unpivot (v for k in (a, b))`. */
  #reshape(table: Table): Reshape {
    const isPivot = this.next().value === "pivot";
    this.accept("include", "nulls") || this.accept("exclude", "nulls");
    return this.parenthesized(() => {
      const named = this.list(() => this.#item().expression);
      const reshape: Reshape = { kind: "reshape", table, values: isPivot ? named : [], keys: [] };
      this.expect("for");
      do {
        const expression = this.operand();
        this.expect("in");
        const isListed = this.word() === "(" && !this.startsQuery(1);
        const listed = this.oneOrList(() => this.#item().expression);
        if (isPivot) reshape.keys.push({ expression, isListed });
        else reshape.values = listed;
      } while (isPivot && this.word() !== ")" && this.word() !== "group");
      if (this.accept("group", "by")) reshape.groupBy = this.#groups();
      return reshape;
    });
  }

  /** DuckDB's `pivot t on k using sum(x)`, or `unpivot t on a, b into name k value v`. */
  #reshapeStatement(): Table {
    const { offset, value: word } = this.next();
    const isPivot = word === "pivot" || word === "pivot_wider";
    const reshape: Reshape = { kind: "reshape", table: this.#table(), values: [], keys: [] };
    const items = () => this.list(() => this.#item().expression);
    const on = this.accept("on") ? items() : [];
    if (isPivot) {
      reshape.keys = on.map((expression) => ({
        expression,
        isListed: expression.kind === "operation" && expression.operator === "in" &&
          expression.operands[1]?.kind !== "subquery",
      }));
      if (this.accept("using")) reshape.values = items();
      if (this.accept("group", "by")) reshape.groupBy = this.#groups();
    } else {
      reshape.values = on;
      if (this.accept("into", "name")) {
        this.name();
        this.accept("values") || this.expect("value");
        this.list(() => this.oneOrList(() => this.name()));
      }
    }
    return { ...reshape, offset, columns: [] };
  }
}
