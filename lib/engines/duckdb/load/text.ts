/** Has DuckDB read a CSV or JSON Lines file on its threads, while this one surveys it. */

import type { DuckDBConnection } from "@duckdb/node-api";
import { encodingOf } from "../../../sources/decode.ts";
import { formatOf } from "../../../sources/formats.ts";
import type { Guess } from "../../../sources/read.ts";
import type { Source } from "../../../sources/source.ts";
import type { ColumnPlan } from "../../../sources/typing/plan.ts";
import { quoteName, writeLiteral } from "../../../sql/spelling.ts";
import type { Loaded } from "../../engine.ts";
import { csvGrammar } from "./csv.ts";
import { jsonLinesGrammar } from "./json_lines.ts";
import { type Grammar, Irregular, type Survey, survey } from "./survey.ts";
import { createTable, STORAGE } from "./table.ts";

/** Past this, a row's pattern is too large to compile. */
const MOST_COLUMNS = 300;

/** Throws `Irregular` or a `Failure` unless the table is what the shared reader would make. */
export async function loadText(
  connection: DuckDBConnection,
  { source, guess }: { source: Source; guess: Guess },
): Promise<Omit<Loaded, "columns">> {
  const { plans } = guess;
  const isUtf8 = await encodingOf(source) === "utf-8";
  if (!isUtf8 || plans.length > MOST_COLUMNS) throw new Irregular();
  const grammar = formatOf(source) === "CSV"
    ? await csvGrammar(source, guess)
    : jsonLinesGrammar(source, guess);
  const create = (marks?: Survey["marks"]) =>
    createTable(connection, { source, select: selectFrom(grammar, { plans, marks }) });

  const reading = create();
  const { rows, notes, marks } = await survey(source, { plans, grammar }).finally(() => reading);
  // DuckDB takes `""` for no number or date, and a survey does not stop to count such fields.
  if (formatOf(source) === "CSV" && await reading === undefined) {
    plans.forEach(({ type }, index) => type === "text" || marks[index]!.add(""));
  }
  const hasMarks = marks.some(({ size }) => size > 0);
  if (await (hasMarks ? create(marks) : reading) !== rows) throw new Irregular();
  return { rows, notes: [...guess.notes, ...notes] };
}

/** A column with missing-value marks is read as text first: `nullstr` would apply to them all. */
function selectFrom(
  grammar: Grammar,
  { plans, marks }: { plans: ColumnPlan[]; marks?: Survey["marks"] },
): string {
  const columns = plans.map(({ name, type }, index) => {
    const column = quoteName(name);
    const nulls = ["", ...marks?.[index] ?? []].map(writeLiteral);
    const isText = nulls.length > 1;
    const cell = isText ? `if(${column} in (${nulls}), null, ${column})::${STORAGE[type]}` : column;
    return {
      read: `${writeLiteral(name)}: '${STORAGE[isText ? "text" : type]}'`,
      value: `${cell} as ${column}`,
    };
  });
  const reader = grammar.reader(`{${columns.map(({ read }) => read)}}`);
  return `select ${columns.map(({ value }) => value)} from ${reader}`;
}
