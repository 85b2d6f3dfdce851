/** A step's result as the text of a table's cells. */

import { z } from "zod";
import { Failure } from "../../core/diagnostic.ts";
import { suggest } from "../../core/names.ts";
import type { BlockResult } from "../../core/result.ts";
import { type Column, isNumeric, type ResultSet, showValue, type Value } from "../../core/value.ts";
import { powerStatedIn } from "../../prose/headers.ts";
import { notationOf } from "../../prose/reading/notation.ts";
import { numberFormat, writeLabel, writeNumber } from "../live/format.ts";
import { numberIn } from "../rows.ts";

/** A header such as `spend_k` says that its cells are as they are kept. */
const ENDS_IN_SCALE = /[_ ](?:k|m|mm|mn|bn|000s?|(?:thousand|million|billion)s?)$/i;

interface TableColumn {
  name: string;
  label?: string;
  format?: string;
}

/** `locale` is the way that its formats write numbers. */
export function tableSettings(locale: string | undefined) {
  const format = z.string().refine((one) => numberFormat(one, locale) || isDateFormat(one), {
    message: "is neither a number format nor a date format",
    params: { hint: 'Write one in the manner you want: "0,000.0", "+0.0%" or "29 October".' },
  });
  const column = z.strictObject({
    name: z.string(),
    label: z.string().optional(),
    format: format.optional(),
  });
  return z.strictObject({
    title: z.string().optional(),
    note: z.string().optional(),
    columns: z.array(z.union([z.string(), column])).min(1).optional(),
  });
}

/** Throws a `Failure` if a column is missing, or has a cell that its format cannot write. */
export function tabulate(
  { columns, rows }: ResultSet,
  { wanted, captions, locale }: {
    wanted?: (string | TableColumn)[];
    captions: string[];
    locale: string | undefined;
  },
): Required<Pick<BlockResult, "columns" | "table">> {
  const names = columns.map(({ name }) => name);
  const shown = (wanted ?? names).map((entry) => {
    const column: TableColumn = typeof entry === "string" ? { name: entry } : entry;
    const index = names.indexOf(column.name);
    const type = columns[index]?.type;
    if (!type) throw unfit(`There is no column "${column.name}"`, suggest(column.name, names));
    const holdsNumbers = isNumeric(type);
    return {
      name: column.name,
      label: column.label ?? column.name,
      align: holdsNumbers ? "right" as const : "left" as const,
      index,
      write: cellWriter(column, { ...columns[index], holdsNumbers, captions, locale }),
    };
  });
  const table = {
    columns: shown.map(({ label, align }) => ({ label, align })),
    rows: rows.map((row) =>
      shown.map(({ index, write }) => {
        const cell = row[index] ?? null;
        return cell === null ? "" : write(cell);
      })
    ),
  };
  return { columns: shown.map(({ name }) => name), table };
}

function cellWriter(
  { name, label = name, format }: TableColumn,
  { holdsNumbers, captions, locale, unit, scale, times }: Partial<Column> & {
    holdsNumbers: boolean;
    captions: string[];
    locale: string | undefined;
  },
): (cell: NonNullable<Value>) => string {
  if (format === undefined) {
    // Where a point groups thousands, 1.125 would be read as more than a thousand.
    const { point } = notationOf(locale);
    const sign = unit === "%" && scale === undefined ? unit : "";
    return (cell) => holdsNumbers ? String(cell).replace(".", point) + sign : String(cell);
  }
  const manner = numberFormat(format, locale);
  const factor = manner?.unit === "%" || manner?.unit === "pp"
    ? scale ?? 1
    : manner?.style.power
    ? times ?? 1
    : factorUnder([label, ...captions], times);
  return (cell) => {
    const number = holdsNumbers ? numberIn(cell) : undefined;
    if (manner && number) return writeNumber(number.times(factor), { format, manner, locale });
    const date = writeLabel(cell, format);
    if (!manner && date !== String(cell)) return date;
    throw unfit(
      `"${name}" holds ${showValue(cell)}, which the format "${format}" cannot write`,
      `Remove the format, or have the step return a ${manner ? "number" : "date"}.`,
    );
  };
}

/** What puts a column that is kept in thousands or so at the scale that its headers state. */
function factorUnder(headers: [label: string, ...captions: string[]], times?: number): number {
  const [label] = headers;
  if (times === undefined) return 1;
  if (!powerStatedIn(label) && ENDS_IN_SCALE.test(label)) return 1;
  return times / 10 ** (headers.map(powerStatedIn).find((power) => power) ?? 0);
}

function isDateFormat(format: string): boolean {
  const date = "2000-01-01";
  return writeLabel(date, format) !== date;
}

function unfit(message: string, hint: string): Failure {
  return new Failure({ code: "unfit-table", message, hint });
}
