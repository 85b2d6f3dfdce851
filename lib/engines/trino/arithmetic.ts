/**
 * Trino rounds a mean or a quotient of decimals to their scale, so that 1.00 / 3 is 0.33 and
 * 100.0 * 11 / 300 is 3.7. Here both become floats, as on DuckDB.
 */

import { codeOf, isName, syntaxOf, type Token } from "../../sql/tokens.ts";
import { SqlError } from "../engine.ts";

/** Has Trino check a query without running it. Throws a `SqlError` if it is wrong. */
type Check = (sql: string) => Promise<unknown>;

type Insertion = [offset: number, text: string];

const MISMATCH = /^Cannot apply operator: (\w+).* [*/] (\w+)/;
const CALL_WORDS = ["filter", "over", "within", "ignore", "respect"];

/** Throws a `SqlError` if the query is wrong, and would have been changed. */
export async function withUnroundedDecimals(sql: string, check: Check): Promise<string> {
  const tokens = codeOf(sql);
  const means = tokens.flatMap((token, i) =>
    syntaxOf(token) === "avg" && syntaxOf(tokens[i + 1]) === "(" ? floatMean(tokens, i + 1) : []
  );
  const slashes = tokens.flatMap((token, i) => syntaxOf(token) === "/" ? i : []);
  if (means.length + slashes.length === 0) return sql;
  await check(sql);
  const insertions = means;
  for (const i of slashes) {
    const { offset } = tokens[i]!;
    if (!await dividesDecimals(sql, { offset, check })) continue;
    // A float that is divided by zero is infinite, so a zero goes to a division that fails.
    const end = endOf(tokens[operandEnd(tokens, i + 1)]);
    insertions.push(
      [offset, "* 1e0 "],
      [offset + 1, " coalesce(nullif("],
      [end, `, 0), 1 /${sql.slice(offset + 1, end)})`],
    );
  }
  // Where a divisor ends a mean's argument, it is closed first.
  return insertions.sort(([a], [b]) => b - a)
    .reduce((text, [at, added]) => text.slice(0, at) + added + text.slice(at), sql);
}

/** Trino names an operand's type only in an error, so each in turn is set against a boolean. */
async function dividesDecimals(
  sql: string,
  { offset, check }: { offset: number; check: Check },
): Promise<boolean> {
  const typesWith = (added: string) =>
    check(sql.slice(0, offset) + added + sql.slice(offset)).then(() => [], (error) => {
      const types = error instanceof SqlError && MISMATCH.exec(error.message)?.slice(1);
      if (!types) throw error;
      return types;
    });
  const [dividend = ""] = await typesWith("* true ");
  if (!/^(decimal|integer|\w+int)$/.test(dividend)) return false;
  return dividend === "decimal" || (await typesWith("+ true "))[1] === "decimal";
}

function floatMean(tokens: Token[], open: number): Insertion[] {
  const first = open + (["distinct", "all"].includes(syntaxOf(tokens[open + 1])) ? 2 : 1);
  const [start, end] = [tokens[first], tokens[closing(tokens, open)]];
  return start && end ? [[start.offset, "("], [end.offset, ") * 1e0"]] : [];
}

/** The index of the last token of the operand that starts at `start`. */
function operandEnd(tokens: Token[], start: number): number {
  let at = start;
  while (["-", "+"].includes(syntaxOf(tokens[at]))) at++;
  for (at = closing(tokens, at);; at = closing(tokens, at + 1)) {
    const [last, next] = [tokens[at], tokens[at + 1]];
    const goesOn = ["(", ".", ...CALL_WORDS].includes(syntaxOf(next)) ||
      [".", ...CALL_WORDS].includes(syntaxOf(last)) ||
      next?.text[0] === "[" || isName(last) && next?.kind === "string";
    if (!next || !goesOn) return at;
  }
}

/** The index of what closes a parenthesis or a CASE. Any other token closes itself. */
function closing(tokens: Token[], open: number): number {
  let depth = 0;
  for (let at = open; at < tokens.length; at++) {
    const word = syntaxOf(tokens[at]);
    if (word === "(" || word === "case") depth++;
    if (word === ")" || word === "end") depth--;
    if (depth <= 0) return at;
  }
  return tokens.length - 1;
}

function endOf(token: Token | undefined): number {
  return token ? token.offset + token.text.length : 0;
}
