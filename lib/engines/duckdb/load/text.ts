/** Has DuckDB read a CSV or JSON Lines file on its threads, while this thread validates it. */

import type { DuckDBConnection } from "@duckdb/node-api";
import { encodingOf } from "../../../sources/decode.ts";
import { formatOf } from "../../../sources/formats.ts";
import { detailedColumn, type FilePreview } from "../../../sources/read.ts";
import type { Source } from "../../../sources/source.ts";
import { DigitCount, digitsOf } from "../../../sources/sql_type.ts";
import { exactDecimal } from "../../../sources/typing/numbers.ts";
import type { ColumnPlan } from "../../../sources/typing/column_plan.ts";
import { quoteName, writeLiteral } from "../../../sql/spelling.ts";
import type { Loaded } from "../../engine.ts";
import { csvGrammar, jsonLinesGrammar } from "./grammars.ts";
import { type Grammar, NeedsSharedReader, validateText, type Validation } from "./validate.ts";
import { createTable, storageOf } from "./table.ts";

/** Past this, a row's pattern is too large to compile. */
const MOST_COLUMNS = 300;

/** Throws `NeedsSharedReader` or a `Failure` unless the table is what the shared reader would make. */
export async function loadText(
  connection: DuckDBConnection,
  { source, preview }: { source: Source; preview: FilePreview },
): Promise<Omit<Loaded, "columns">> {
  const { plans } = preview;
  const isUtf8 = await encodingOf(source) === "utf-8";
  if (!isUtf8 || plans.length > MOST_COLUMNS) throw new NeedsSharedReader();
  if (plans.some(({ sqlType }) => sqlType?.kind === "named")) throw new NeedsSharedReader();
  const counts = plans.map((plan, column) => countInSample(plan, { preview, column }));
  const guessed = withDigits(plans, counts);
  const grammar = formatOf(source) === "CSV"
    ? await csvGrammar(source, { ...preview, plans: guessed })
    : jsonLinesGrammar(source, { ...preview, plans: guessed });
  const create = (select: string) => createTable(connection, { source, select });

  const first = selectFrom(grammar, { plans: guessed });
  const reading = create(first);
  const { rows, notes, marks } = await validateText(source, { plans, grammar, counts })
    .finally(() => reading);
  // DuckDB takes `""` for no number or date, and validation does not stop to count such fields.
  if (formatOf(source) === "CSV" && await reading === undefined) {
    plans.forEach(({ type }, index) => type === "text" || marks[index]!.add(""));
  }
  // If a longer fraction leaves no room for the whole digits of some plain row, DuckDB refuses.
  const select = selectFrom(grammar, { plans: withDigits(plans, counts), marks });
  if (await (select === first ? reading : create(select)) !== rows) throw new NeedsSharedReader();
  return { rows, notes: [...preview.notes, ...notes] };
}

/** Undefined unless it is a column of decimals that declares no digits. */
function countInSample(
  { type, sqlType }: ColumnPlan,
  { preview, column }: { preview: FilePreview; column: number },
): DigitCount | undefined {
  if (type !== "decimal" || digitsOf(sqlType)) return;
  const count = new DigitCount();
  for (const row of preview.sample) {
    if (/^-?\d+(\.\d+)?$/.test(row[column]!)) count.add(exactDecimal(row[column]!) ?? 0);
  }
  return count;
}

function withDigits(plans: ColumnPlan[], counts: (DigitCount | undefined)[]): ColumnPlan[] {
  return plans.map((plan, i) => {
    if (!counts[i]) return plan;
    const { digits } = counts[i];
    if (!digits) throw new NeedsSharedReader();
    return { ...plan, sqlType: { kind: "decimal", digits } };
  });
}

/** A column with missing-value marks is read as text first: `nullstr` would apply to them all. */
function selectFrom(
  grammar: Grammar,
  { plans, marks }: { plans: ColumnPlan[]; marks?: Validation["marks"] },
): string {
  const columns = plans.map(detailedColumn).map(({ name, sqlType }, index) => {
    const [column, type] = [quoteName(name), storageOf(sqlType)];
    const nulls = ["", ...marks?.[index] ?? []].map(writeLiteral);
    const isText = nulls.length > 1 || grammar.hasFloatsOnly && sqlType.kind === "decimal";
    const cell = isText ? `if(${column} in (${nulls}), null, ${column})::${type}` : column;
    return {
      read: `${writeLiteral(name)}: '${isText ? "VARCHAR" : type}'`,
      value: `${cell} as ${column}`,
    };
  });
  const reader = grammar.reader(`{${columns.map(({ read }) => read)}}`);
  return `select ${columns.map(({ value }) => value)} from ${reader}`;
}
