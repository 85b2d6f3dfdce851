/** The errors for a cell that does not fit its column. */

import { Failure } from "../../core/diagnostic.ts";
import { isHiddenIn, settingOf, type Source } from "../source.ts";
import { MOST_DIGITS } from "./numbers.ts";
import type { ColumnPlan } from "./plan.ts";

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

/** If the column's type was a guess from the first rows, the whole file may give a better one. */
export class Misfit extends Failure {}

const CONVENTIONS = {
  decimal: { what: "decimal mark", choices: '"." for 1,234.5 or "," for 1.234,5' },
  date_order: { what: "order of day and month", choices: '"dmy" for 31/12 or "mdy" for 12/31' },
};
const LONGEST_QUOTE = 60;

export function misfit(fault: Fault, { cell, ...column }: ColumnContext & { cell: Cell }): Misfit {
  const { code, cause, hint } = explain(fault, column);
  const value = quote(cell.text, column) ?? "a hidden value";
  return new Misfit({
    code,
    message: `Column "${column.plan.name}" holds ${value}, ${cause}`,
    place: { file: cell.file ?? column.source.file, line: cell.line },
    hint,
  });
}

/** For rows that belie the first ones. A user sees it only under a plan made from every row. */
export function sourceChanged({ file }: Source): Misfit {
  return new Misfit({
    code: "source-changed",
    message: "The file changed while it was being read",
    place: { file, line: 1 },
    hint: "Run again once it is fully written.",
  });
}

/** A cell's text for a message, or undefined if its column is hidden. */
export function quote(text: string, { source, plan }: ColumnContext): string | undefined {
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
