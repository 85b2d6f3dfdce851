/**
 * A placeholder as a claim. The model only picks cells and a kind: it writes no `where`, `expr` or
 * `format`, so there is nowhere in a claim for it to put a number of its own.
 */

import type { ClaimInput } from "../../claims/claim.ts";
import { namesPercentage } from "../../claims/percentages.ts";
import { Decimal } from "../../core/decimal.ts";
import { findNamed, sameName } from "../../core/names.ts";
import type { Cell, Sheet } from "./cells.ts";

export interface Placeholder {
  /** What stands between the braces. */
  inner: string;
  /** A currency symbol just before it, and a per cent sign just after it. Either may be empty. */
  currency: string;
  percent: string;
}

type Citation = { claim: ClaimInput; cells: Cell[] } | { fault: string };

interface Context {
  id: string;
  sheets: Sheet[];
  locale: string;
}

/** A year or an identifier takes no separators. */
const UNGROUPED = /(?:^|[_ ])(?:id|year|zip|code)$/i;
const MOST_DECIMALS = 15;

export function cite(placeholder: Placeholder, context: Context): Citation {
  const { id, sheets, locale } = context;
  const words = placeholder.inner.split(/[\s,()]+/).filter(Boolean);
  const [kind = "", ...names] = words.length === 1 ? ["value", ...words] : words;
  const sheet = sheets.find(({ step }) => sameName(step.step, names.join(" ")));
  if (kind === "rows" && sheet) {
    const format = digitsFor(0, { locale });
    const claim = { id, kind: "count", step: sheet.step.step, allow_empty: true, format } as const;
    return { claim, cells: [] };
  }

  const listed = sheets.flatMap(({ shown }) => shown.flat()).map((cell) => (
    { name: cell.id, cell }
  ));
  const cells = names.flatMap((name) => findNamed(listed, name)?.cell ?? []);
  const [first, second, third] = cells;
  if (!first || third || cells.length < names.length) {
    return { fault: "names no cell. Use the ids in the results." };
  }
  if (kind === "value" && !second && !first.isNumber) {
    return { claim: { id, kind: "text", ...first.reference, format: "label" }, cells };
  }
  const label = cells.find(({ isNumber }) => !isNumber);
  if (label) return { fault: `needs numbers, and ${label.id} is none.` };
  if (first === second) return { fault: "needs two different cells." };

  const written = { ...placeholder, ...context, kind };
  const claim = second ? ofTwo([first, second], written) : ofOne(first, written);
  return typeof claim === "string" ? { fault: claim } : { claim, cells };
}

type Written = Placeholder & Context & { kind: string };

const NO_SUCH_FORM = "is not one of the forms that you were given.";

function ofOne(cell: Cell, written: Written): ClaimInput | string {
  const { id, kind, percent } = written;
  if (kind !== "value" && kind !== "total") return NO_SUCH_FORM;
  if (percent && !isPercentage(cell)) return "is no percentage. Drop the % sign.";
  const format = formatOf([cell], written);
  const { step, expr } = cell.reference;
  return kind === "value"
    ? { id, kind, ...cell.reference, format }
    : { id, kind: "value", step, expr, agg: "sum", format };
}

function ofTwo([a, b]: [Cell, Cell], written: Written): ClaimInput | string {
  const { id, kind, locale, percent, currency } = written;
  const ends = { from: a.reference, to: b.reference };
  if (kind === "change") {
    if (percent) {
      return "is a difference, not a percentage. Use percent_change, or drop the % sign.";
    }
    return { id, kind, ...ends, format: formatOf([a, b], written) };
  }
  if (currency) return `is no amount of money. Drop the ${currency} sign.`;
  const format = `${digitsFor(1, { locale })}%`;
  if (kind === "percent_change") return { id, kind: "pct_change", ...ends, format };
  if (kind !== "share") return NO_SUCH_FORM;
  const inputs = { part: a.reference, whole: b.reference };
  return { id, kind: "formula", expr: "100 * part / whole", inputs, format };
}

function isPercentage({ name, value, unit }: Cell): boolean {
  return unit === "%" || namesPercentage(name, new Decimal(String(value)));
}

function formatOf(cells: Cell[], { currency, percent, locale }: Written): string {
  const asWritten = (cell: Cell) =>
    percent && cell.scale
      ? { ...cell, value: new Decimal(String(cell.value)).times(cell.scale).toFixed() }
      : cell;
  const decimals = Math.max(...cells.map(asWritten).map(decimalsOf));
  const digits = digitsFor(currency && decimals === 1 ? 2 : decimals, {
    locale,
    grouped: !cells.some(({ name }) => UNGROUPED.test(name)),
  });
  return currency + digits + percent;
}

/** Two, or enough for three significant digits, and never more than the number has. */
export function decimalsOf({ value }: Cell): number {
  const number = new Decimal(String(value));
  return Math.min(number.decimalPlaces(), Math.max(2, 2 - number.e), MOST_DECIMALS);
}

/** A format as the project's locale writes it: "0,000.0", or "0.000,0". */
function digitsFor(
  decimals: number,
  { locale, grouped = true }: { locale: string; grouped?: boolean },
): string {
  const example = new Intl.NumberFormat(locale, {
    numberingSystem: "latn",
    useGrouping: grouped,
    minimumFractionDigits: decimals,
  });
  return example.format(grouped ? 1000 : 0).replace("1", "0");
}
