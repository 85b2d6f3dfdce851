/**
 * Turns the text of a column's cells into values by its plan, and explains a cell that does not
 * fit.
 */

import { Decimal } from "../../core/decimal.ts";
import type { Value } from "../../core/value.ts";
import { isHiddenIn, settingOf, type Source } from "../source.ts";
import { digitsOf } from "../sql_type.ts";
import { EMPTY_TEXT } from "../text_table.ts";
import { exactDecimal, fitsType, isTooPrecise, MOST_DIGITS } from "./numbers.ts";
import type { ColumnPlan, Reading } from "./column_plan.ts";
import { Profile } from "./profile.ts";
import { isMissingMark, type Spelling } from "./spelling.ts";
import { Failure } from "../../core/diagnostic.ts";

export interface Converter {
  /** Throws a `TypeMismatch` for a cell that the plan does not cover. */
  convert(text: string, at: Position): Value;
  /** Whether the cells so far confirm the plan's type. */
  confirmsType(): boolean;
  notes(): string[];
}

export function converterFor(column: ColumnContext): Converter {
  const { reading } = column.plan;
  return reading ? typedConverter(reading, column) : textConverter(column);
}

/** Any cell fits text, so it takes a count to notice that most of them are something else. */
function textConverter(column: ColumnContext): Converter {
  const { plan, source } = column;
  const trim = source.settings.trim ?? (plan.isStated ? false : undefined);
  const profile = plan.isDeclared || plan.holdsCodes ? undefined : new Profile();
  const remarks = new NoteCounter(column);
  const padded = `with padding, kept unless ${settingOf(source, "trim")} is true`;
  const quoted = `Column "${plan.name}" is text, as its values are in quotes. To read them as ` +
    `numbers or booleans, declare it in ${settingOf(source, "types")}.`;
  const emptied = `Column "${plan.name}" has empty text, which this file also writes for missing ` +
    `numbers or dates. If it means NULL, set ${settingOf(source, "empty_text")} to "null".`;
  const empty = source.settings.empty_text === "null" || source.isVersion1 ? null : "";
  return {
    convert(text, at) {
      if (text === EMPTY_TEXT) return empty;
      profile?.add(text);
      const trimmed = text.trim();
      if (trim === undefined && trimmed.length < text.length) remarks.add(padded, { text, ...at });
      return (trim ? trimmed : text) || null;
    },
    confirmsType: () => profile?.inferredFamily() === undefined,
    notes: () => [
      ...plan.isQuoted ? [quoted] : [],
      ...plan.mayMeanNull ? [emptied] : [],
      ...remarks.notes(),
    ],
  };
}

function typedConverter(reading: Reading, column: ColumnContext): Converter {
  const { family, convention, isSettled } = reading;
  const { type, isDeclared, clash, sqlType, isExact } = column.plan;
  const needsFullScan = column.plan.needsFullScan === undefined
    ? undefined
    : new RegExp(String.raw`^\D*${column.plan.needsFullScan}`);
  // A workbook's percentages have no sign: their format says what they are.
  const unit = column.plan.scale ? undefined : column.plan.unit;
  const otherConvention = family.conventions.find((other) => other !== convention) ?? convention;
  const fastPath = unit || clash
    ? undefined
    : family.fastPath?.(type, isSettled ? convention : undefined);
  const remarks = new NoteCounter(column);
  const scale = digitsOf(sqlType)?.scale;
  const fits = fitsType(type === "integer" && scale === 0 ? undefined : sqlType);
  let currency: string | undefined;

  function faultOf(text: string, spelling: Spelling): Fault | undefined {
    const other = isSettled || otherConvention === convention
      ? undefined
      : family.read(text, otherConvention);
    if (other && other.plain !== spelling.plain) return "ambiguous";
    currency ??= spelling.currency;
    if (spelling.currency && spelling.currency !== currency) return "currency";
    // Zero is the same with a percent sign and without.
    const lacksUnit = unit && !spelling.unit && Number(spelling.plain) !== 0;
    if (lacksUnit || spelling.unit && !unit) return "unit";
    if (spelling.isZoned && type === "timestamp" && !sqlType) return "too-wide";
    if (isDeclared) return;
    if (spelling.plain === clash?.plain) return "lookalike";
    // Only a declared type may change a value.
    if (spelling.isCode || spelling.needsDeclaring) return "stray";
    if (spelling.hasAmbiguousCentury) return "century";
    if (family.types.indexOf(spelling.type) > family.types.indexOf(type)) return "too-wide";
    if (type === "float" && spelling.type !== type && isTooPrecise(spelling.plain)) {
      return "too-wide";
    }
  }

  function convertSlowly(cell: Cell): Value {
    const text = cell.text.trim();
    if (text === "") return null;
    const spelling = family.read(text, convention);
    if (!spelling && isMissingMark(text)) {
      remarks.add("marked as missing, read as NULL", cell);
      return null;
    }
    if (!spelling) {
      throw typeMismatch(family.read(text, otherConvention) ? "other-convention" : "stray", {
        ...column,
        cell,
      });
    }
    const fault = faultOf(text, spelling);
    const plain = scale === undefined ? spelling.plain : atScale(spelling.plain, { scale, cell });
    const keepsDigits = isExact && type === "decimal";
    const value = keepsDigits ? exactDecimal(plain) : family.cast({ ...spelling, plain }, type);
    if (fault || value === undefined || !fits(value)) {
      throw typeMismatch(fault ?? "too-wide", { ...column, cell });
    }
    if (spelling.remark && !(keepsDigits && spelling.remark.startsWith("rounded"))) {
      remarks.add(spelling.remark, { ...cell, value });
    }
    return value;
  }

  function atScale(plain: string, { scale, cell }: { scale: number; cell: Cell }): string {
    const number = new Decimal(plain);
    if (number.decimalPlaces() <= scale || !column.source.settings.round) return plain;
    const value = number.toFixed(scale, Decimal.ROUND_HALF_UP);
    remarks.add(`rounded to the ${scale} decimal places of its type`, { ...cell, value });
    return value;
  }

  return {
    convert(text, at) {
      if (needsFullScan?.test(text)) throw sourceChanged(column.source);
      const value = fastPath?.(text);
      return value !== undefined && fits(value) ? value : convertSlowly({ text, ...at });
    },
    confirmsType: () => true,
    notes: () => remarks.notes(),
  };
}

type Example = Cell & { value?: Value };

/** Counts the cells that each remark applies to, and keeps the first as an example. */
class NoteCounter {
  readonly #seen = new Map<string, { count: number; first: Example }>();

  constructor(private readonly column: ColumnContext) {}

  add(remark: string, example: Example): void {
    this.#seen.getOrInsert(remark, { count: 0, first: example }).count++;
  }

  notes(): string[] {
    return Array.from(this.#seen, ([remark, { count, first }]) => {
      const values = count === 1 ? "1 value" : `${count} values`;
      const text = quote(first.text, this.column);
      const change = first.value === undefined ? text : `${text} is ${first.value}`;
      const where = `line ${first.line}${first.file ? ` of ${first.file}` : ""}`;
      const example = `first on ${where}${text ? `: ${change}` : ""}`;
      return `Column "${this.column.plan.name}" has ${values} ${remark} (${example}).`;
    });
  }
}

export type Fault =
  | "stray"
  | "other-convention"
  | "ambiguous"
  | "century"
  | "too-wide"
  | "currency"
  | "unit"
  | "lookalike";

/** Where a row is. It has a file only in a source of several. */
export interface Position {
  line: number;
  file?: string;
}

export interface Cell extends Position {
  text: string;
}

export interface ColumnContext {
  source: Source;
  plan: ColumnPlan;
}

/** If the column's type was guessed from the first rows, the whole file may give a better one. */
export class TypeMismatch extends Failure {}

const CONVENTIONS = {
  decimal: { what: "decimal mark", choices: '"." for 1,234.5 or "," for 1.234,5' },
  date_order: { what: "order of day and month", choices: '"dmy" for 31/12 or "mdy" for 12/31' },
};
const LONGEST_QUOTE = 60;

function typeMismatch(
  fault: Fault,
  { cell, ...column }: ColumnContext & { cell: Cell },
): TypeMismatch {
  const { code, cause, hint } = explain(fault, column);
  const value = quote(cell.text, column) ?? "a hidden value";
  return new TypeMismatch({
    code,
    message: `Column "${column.plan.name}" holds ${value}, ${cause}`,
    place: { file: cell.file ?? column.source.file, line: cell.line },
    hint,
  });
}

/** For rows that contradict the first ones. A user sees it only under a plan made from every row. */
export function sourceChanged({ file }: Source): TypeMismatch {
  return new TypeMismatch({
    code: "source-changed",
    message: "The file changed while it was being read",
    place: { file, line: 1 },
    hint: "Run again once it is fully written.",
  });
}

/** A cell's text for a message, or undefined if its column is hidden. */
function quote(text: string, { source, plan }: ColumnContext): string | undefined {
  if (isHiddenIn(source, plan.name)) return;
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
}

function explain(fault: Fault, { source, plan }: ColumnContext) {
  const { noun, setting = "decimal" } = plan.reading!.family;
  const { what, choices } = CONVENTIONS[setting];
  const settle = `Set ${settingOf(source, setting)} to ${choices}.`;
  const declare = (types: string) =>
    `declare the column ${types} in ${settingOf(source, "types")}.`;
  switch (fault) {
    case "stray":
      return {
        code: "stray-value",
        cause: `which is not ${noun}${plan.isDeclared ? "" : ", though most of its values are"}`,
        hint: `Correct the value, leave it empty, or ${declare('"text"')}`,
      };
    case "other-convention":
      return {
        code: "mixed-spellings",
        cause: `which does not follow the column's ${what}`,
        hint: `Write every value the same way. ${settle}`,
      };
    case "ambiguous":
      return {
        code: "ambiguous-value",
        cause: `whose value depends on the ${what}, which the file does not settle`,
        hint: settle,
      };
    case "century":
      return {
        code: "ambiguous-value",
        cause: "whose two-digit year could be in the 1900s or the 2000s",
        hint: `Write the year in four digits. To read 30 to 68 as 2030 to 2068, ${
          declare(`"${plan.type}"`)
        }`,
      };
    case "currency":
      return {
        code: "mixed-currencies",
        cause: "in another currency than the values above it",
        hint: `Give the currency a column of its own, or ${declare('"text"')}`,
      };
    case "unit":
      return {
        code: "mixed-units",
        cause: plan.scale
          ? "as text, though its other percentages are stored as fractions"
          : "with no % sign, though other values have one, and 0.12 could mean 12% or 0.12%",
        hint: `Write every percentage the same way, or ${declare('"text"')}`,
      };
    case "lookalike": {
      const other = plan.clash?.other && quote(plan.clash.other, { source, plan });
      return {
        code: "ambiguous-value",
        cause: `which could be a number, or a version or code${
          other ? ` other than ${other}` : ""
        }`,
        hint: `To keep each spelling or to read numbers, ${declare(`"text" or "${plan.type}"`)}`,
      };
    }
    case "too-wide":
      if (plan.sqlType?.kind === "decimal" && plan.sqlType.digits && !plan.isStated) {
        const { precision, scale } = plan.sqlType.digits;
        return {
          code: "value-does-not-fit",
          cause: `which decimal(${precision},${scale}) cannot hold exactly` +
            (plan.isExact || precision <= MOST_DIGITS ? "" : " on an engine with no decimals"),
          hint: `Set ${settingOf(source, "round")} to round its fraction, or ${
            declare("with more digits")
          }`,
        };
      }
      if (plan.isDeclared && plan.type !== "decimal") {
        return {
          code: "value-does-not-fit",
          cause: `which the type ${plan.sqlType?.kind ?? plan.type} cannot hold exactly`,
          hint: `Correct the value, or ${declare("as another type")}`,
        };
      }
      return {
        code: "too-many-digits",
        cause: plan.isExact
          ? "which has more digits than its type keeps"
          : `which has more digits than this engine's decimals keep (${MOST_DIGITS}, and up to 2^53)`,
        hint: `To round it or to keep every digit, ${declare('"float" or "text"')}`,
      };
  }
}
