/** Turns the text of a column's cells into values, by its plan. */

import { Decimal } from "../../core/decimal.ts";
import type { Value } from "../../core/value.ts";
import { settingOf } from "../source.ts";
import { digitsOf } from "../sql_type.ts";
import { EMPTY_TEXT } from "../text_table.ts";
import {
  type Cell,
  type ColumnContext,
  type Fault,
  misfit,
  type Position,
  quote,
  sourceChanged,
} from "./misfit.ts";
import { exactDecimal, fitsType } from "./exact.ts";
import { isTooPrecise } from "./numbers.ts";
import type { Reading } from "./plan.ts";
import { Profile } from "./profile.ts";
import { isMissingMark, type Spelling } from "./spelling.ts";

export interface Converter {
  /** Throws a `Misfit` for a cell that the plan does not cover. */
  convert(text: string, at: Position): Value;
  /** Whether the cells so far bear out the plan's type. */
  isBorneOut(): boolean;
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
  const remarks = new Remarks(column);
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
    isBorneOut: () => profile?.inferredFamily() === undefined,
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
  const doubtful = column.plan.doubtful === undefined
    ? undefined
    : new RegExp(String.raw`^\D*${column.plan.doubtful}`);
  // A workbook's percentages have no sign: their format says what they are.
  const unit = column.plan.scale ? undefined : column.plan.unit;
  const rival = family.conventions.find((other) => other !== convention) ?? convention;
  const shortcut = unit || clash
    ? undefined
    : family.shortcut?.(type, isSettled ? convention : undefined);
  const remarks = new Remarks(column);
  const scale = digitsOf(sqlType)?.scale;
  const fits = fitsType(type === "integer" && scale === 0 ? undefined : sqlType);
  let currency: string | undefined;

  function faultOf(text: string, spelling: Spelling): Fault | undefined {
    const other = isSettled || rival === convention ? undefined : family.read(text, rival);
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
    if (spelling.isCenturyOpen) return "century";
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
      throw misfit(family.read(text, rival) ? "other-convention" : "stray", { ...column, cell });
    }
    const fault = faultOf(text, spelling);
    const plain = scale === undefined ? spelling.plain : atScale(spelling.plain, { scale, cell });
    const keepsDigits = isExact && type === "decimal";
    const value = keepsDigits ? exactDecimal(plain) : family.cast({ ...spelling, plain }, type);
    if (fault || value === undefined || !fits(value)) {
      throw misfit(fault ?? "too-wide", { ...column, cell });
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
      if (doubtful?.test(text)) throw sourceChanged(column.source);
      const value = shortcut?.(text);
      return value !== undefined && fits(value) ? value : convertSlowly({ text, ...at });
    },
    isBorneOut: () => true,
    notes: () => remarks.notes(),
  };
}

type Example = Cell & { value?: Value };

/** Counts the cells that each remark applies to, and keeps the first as an example. */
class Remarks {
  readonly #seen = new Map<string, { count: number; first: Example }>();

  constructor(private readonly column: ColumnContext) {}

  add(remark: string, example: Example): void {
    const seen = this.#seen.get(remark);
    if (seen) seen.count++;
    else this.#seen.set(remark, { count: 1, first: example });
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
