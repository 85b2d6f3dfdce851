/** The CSV that DuckDB may read: RFC 4180, with one kind of line break and no empty rows. */

import { isEmptyRow } from "../../../sources/csv/split.ts";
import { decode } from "../../../sources/decode.ts";
import type { Guess } from "../../../sources/read.ts";
import type { Source } from "../../../sources/source.ts";
import { writeLiteral } from "../../../sql/spelling.ts";
import { plainCell } from "./cells.ts";
import { type Grammar, Irregular } from "./survey.ts";
import { pathLiteral } from "./table.ts";

/** Throws `Irregular` for a layout that only the shared reader knows. */
export async function csvGrammar(source: Source, guess: Guess): Promise<Grammar> {
  const { plans, plainDelimiter: delimiter } = guess;
  if (!delimiter || !",;\t|".includes(delimiter)) throw new Irregular();
  const hasHeader = !source.settings.columns;
  const lineBreak = await firstLineBreak(source);
  const gap = RegExp.escape(delimiter);
  const stops = String.raw`"\r\n${gap}`;

  const plain = plans.map((plan) =>
    `(?:${plainCell(plan, stops)}|"(?:${plainCell(plan, String.raw`"\r\n`)})?"|)`
  );
  const notEmpty = `(?!["${gap}]*${lineBreak})`;
  const field = `("[^"]*(?:""[^"]*)*"|[^${stops}]*)`;
  const anyRow = new RegExp(`${plans.map(() => field).join(gap)}${lineBreak}`, "y");

  return {
    lineBreak,
    plainRow: new RegExp(`${notEmpty}${plain.join(gap)}${lineBreak}`, "iy"),
    readRow(text, { at, line }) {
      if (plans.length > 1 && text.startsWith(lineBreak, at)) return { end: at + lineBreak.length };
      anyRow.lastIndex = at;
      const cells = anyRow.exec(text)?.slice(1).map(unquote);
      if (!cells) return;
      if (isEmptyRow(cells)) throw new Irregular();
      return { end: anyRow.lastIndex, cells: hasHeader && line === 1 ? undefined : cells };
    },
    reader: (columns) =>
      `read_csv(${pathLiteral(source)}, columns = ${columns}, header = ${hasHeader},
        delim = ${writeLiteral(delimiter)}, quote = '"', escape = '"', auto_detect = false,
        allow_quoted_nulls = false, hive_partitioning = false)`,
  };
}

async function firstLineBreak(source: Source): Promise<string> {
  for await (const piece of decode(source)) return /\r?\n/.exec(piece)?.[0] ?? "\n";
  return "\n";
}

function unquote(field: string): string {
  return field.startsWith('"') ? field.slice(1, -1).replaceAll('""', '"') : field;
}
