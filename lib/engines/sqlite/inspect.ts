/** Decides whether a statement may run, from what SQLite itself says that it would do. */

import { constants, type DatabaseSync, type StatementSync } from "node:sqlite";
import { statementsOf } from "../../sql/statements.ts";
import { codeOf, syntaxOf, type Token, tokenize } from "../../sql/tokens.ts";
import { type Description, type ReadableTable, SqlError } from "../engine.ts";
import {
  hiddenColumn,
  NOT_A_READ,
  refusal,
  SEVERAL_STATEMENTS,
  unboundPlaceholder,
} from "../sql_errors.ts";

export const TABLE_FUNCTIONS = ["json_each", "json_tree"];
const UNSAFE_FUNCTIONS = ["load_extension", "fts3_tokenizer"];

/** Prepares one SELECT over `tables`, which are by lower-case name, or throws. */
export function inspect(
  sql: string,
  { database, tables }: { database: DatabaseSync; tables: ReadonlyMap<string, ReadableTable> },
): { statement: StatementSync; reads: Description["reads"] } {
  requirePlainQuoting(sql);
  const reads = new Map<string, Set<string>>();
  const noteRead = (name: string, column: string | undefined) => {
    const table = tables.get(name.toLowerCase());
    if (!table) throw refusal(`table ${name} is not allowed`);
    if (column !== undefined && table.hidden.includes(column)) {
      throw hiddenColumn(table.name, column);
    }
    const columns = reads.get(table.name) ?? new Set();
    reads.set(table.name, column === undefined ? columns : columns.add(column));
  };

  const statement = prepareAuthorized(sql, { database, noteRead });
  // The order matters: Deno crashes on `sourceSQL` if there was no statement to prepare.
  if (statement.columns().length === 0) throw refusal(NOT_A_READ);
  if (statementsOf(sql.slice(statement.sourceSQL.length)).length > 0) {
    throw refusal(SEVERAL_STATEMENTS);
  }
  if (!isExplain(sql)) {
    for (const { table, index } of programReads(statement.sourceSQL, database)) {
      noteRead(table, tables.get(table.toLowerCase())?.columns[index]?.name);
    }
  }
  return {
    statement,
    reads: Object.fromEntries([...reads].map(([name, set]) => [name, [...set]])),
  };
}

/** An EXPLAIN reads no rows, and cannot be nested inside another statement. */
export function isExplain(sql: string): boolean {
  return syntaxOf(codeOf(sql)[0]) === "explain";
}

function prepareAuthorized(
  sql: string,
  { database, noteRead }: { database: DatabaseSync; noteRead(table: string, column: string): void },
): StatementSync {
  const authorize = (action: number, first: string | null, second: string | null) => {
    if (action === constants.SQLITE_SELECT || action === constants.SQLITE_RECURSIVE) return;
    if (action === constants.SQLITE_FUNCTION) {
      if (UNSAFE_FUNCTIONS.includes(second ?? "")) {
        throw refusal(`function ${second} is not allowed`);
      }
    } else if (action !== constants.SQLITE_READ) {
      throw refusal(NOT_A_READ);
    } else if (first && second && !TABLE_FUNCTIONS.includes(first)) {
      // A read of no column may be of a CTE. The compiled program tells those from tables.
      noteRead(first, second);
    }
  };
  const refusals: unknown[] = [];
  database.setAuthorizer((action, first, second) => {
    try {
      authorize(action, first, second);
      return constants.SQLITE_OK;
    } catch (error) {
      refusals.push(error);
      return constants.SQLITE_DENY;
    }
  });
  try {
    return database.prepare(sql);
  } catch (error) {
    throw refusals[0] ?? error;
  } finally {
    database.setAuthorizer(null);
  }
}

/** The tables that the compiled program opens, and the position of each column that it reads. */
function* programReads(sql: string, database: DatabaseSync) {
  const byRootPage = new Map(
    database.prepare("select rootpage, tbl_name from sqlite_schema").all()
      .map(({ rootpage, tbl_name }) => [rootpage, String(tbl_name)]),
  );
  const program = database.prepare(`explain ${sql.replace(/^[\s;]+/, "")}`).all();
  const cursors = new Map<unknown, string>();
  for (const { opcode, p1, p2 } of program) {
    if (opcode === "Variable") throw unboundPlaceholder();
    if (opcode !== "OpenRead") continue;
    const table = byRootPage.get(p2) ?? "sqlite_master";
    cursors.set(p1, table);
    yield { table, index: -1 };
  }
  for (const { opcode, p1, p2 } of program) {
    const table = cursors.get(p1);
    if (opcode === "Column" && table !== undefined) yield { table, index: Number(p2) };
  }
}

const END_OF_LINE = /\r*(?:\n|$)/y;

/**
 * Dependencies, cache keys and the tracing of hidden columns all rest on one tokenizer, which reads
 * quotes and comments as the other engines do. This refuses SQL that SQLite would split differently.
 */
export function requirePlainQuoting(sql: string): void {
  for (const token of tokenize(sql)) {
    const problem = quotingProblem(token, sql);
    if (problem) throw new SqlError(problem, { kind: "invalid", offset: token.offset });
  }
}

function quotingProblem({ kind, text, offset }: Token, sql: string): string | undefined {
  if (kind === "string" && text[0] !== "'") {
    return "SQLite has no E'…' or $$…$$ strings: write '…', and double each ' inside";
  }
  if (text === "[") {
    return `a name in brackets cannot be empty or hold [, (, ', " or a line break: write it in double quotes`;
  }
  if (kind !== "comment") return;
  if (text.startsWith("/*")) {
    const close = text.indexOf("*/", 2);
    if (close < 0 || close === text.length - 2) return;
    return "SQLite does not nest comments: remove the /* inside this one";
  }
  END_OF_LINE.lastIndex = offset + text.length;
  if (END_OF_LINE.test(sql)) return;
  return "SQLite reads a -- comment on past a carriage return: end the line with a line feed";
}
