/** A result's rows as points to draw, under fixed names: Vega reads `a.b` and `a[0]` as paths. */

import { domainOf, type Field, labelsOf, NO_VALUE, positionsOf, type Roles } from "./fields.ts";
import { PALETTE } from "./theme.ts";
import { cannotDraw } from "./chart_settings.ts";

export interface Point {
  /** The labels of `x` and `color`; empty where the chart has no such column. */
  key: string;
  series: string;
  value: number | null;
  low: number | null;
  high: number | null;
  /** The value in words, with its interval. */
  text: string;
}

export function pointsOf({ x, y, color, interval }: Roles): Point[] {
  if (color) limitLabels(color, PALETTE.length);
  const [keys, series] = [x, color].map((field) => field && labelsOf(field));
  const [lows, highs] = [interval?.low, interval?.high].map((field) => field && positionsOf(field));
  const show = formatFor(y);
  return positionsOf(y).map((value, row) => {
    const [key, low, high] = [keys?.[row] ?? "", lows?.[row] ?? null, highs?.[row] ?? null];
    if (low !== null && high !== null && low > high) {
      throw cannotDraw(
        `The interval for ${key} runs backwards, from ${low} to ${high}`,
        "Check that low and high are the right way round.",
      );
    }
    const text = interval ? `${show(value)} (${show(low)} to ${show(high)})` : show(value);
    return { key, series: series?.[row] ?? "", value, low, high, text };
  });
}

/** Formats a column with the decimals that give its largest value three digits. Only 0 shows as 0. */
export function formatFor(field: Field): (value: number | null) => string {
  const sizes = positionsOf(field).map((value) => Math.abs(value ?? 0));
  const wanted = 2 - Math.floor(Math.log10(Math.max(...sizes)));
  const digits = sizes.every(Number.isInteger) ? 0 : Math.min(Math.max(wanted, 0), 20);
  const usual = new Intl.NumberFormat("en-US", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
  const tiny = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 2 });
  return (value) => {
    if (value === null) return NO_VALUE;
    const format = value !== 0 && Math.abs(value) < 10 ** -digits ? tiny : usual;
    return format.format(value + 0).replace("-", "−") + (field.unit ?? "");
  };
}

export function limitLabels(field: Field, most: number): void {
  const { length } = domainOf(field);
  if (length <= most) return;
  throw cannotDraw(
    `"${field.name}" has ${length} different values, and at most ${most} can be told apart`,
    'Keep the largest in the query, and add up the rest as "Other".',
  );
}

/** Two rows for one mark would be drawn over each other, or read as their sum. */
export function requireOneRowEach(points: Point[]): void {
  const marks = Map.groupBy(points, ({ key, series }) => JSON.stringify([key, series]));
  for (const [first, ...rest] of marks.values()) {
    if (!first || rest.length === 0) continue;
    throw cannotDraw(
      `${rest.length + 1} rows are for ${nameOf(first)}, and a chart does not add rows up`,
      "Aggregate them in the query, or name the column that tells them apart as color.",
    );
  }
}

export function nameOf({ key, series }: Point): string {
  return [key, series].filter(Boolean).join(", ");
}
