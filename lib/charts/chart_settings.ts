/** What an author may ask of a chart, and the failure for a result that does not fit that. */

import { z } from "zod";
import { Failure } from "../core/diagnostic.ts";

const column = z.string().min(1).optional();

export const chartSettings = z.strictObject({
  /** Without one, the types of `x` and `y` decide. */
  intent: z.enum(["trend", "comparison", "composition", "distribution", "relationship"]).optional(),
  /** The column that places a mark: a time, a category or a number. */
  x: column,
  /** The number that is drawn. */
  y: column,
  /** The column that splits the rows into series or parts. */
  color: column,
  /** The ends of an interval around `y`. */
  low: column,
  high: column,
  /** `y` and its interval are fractions, to be shown as percentages. */
  percent: z.boolean().optional(),
  /** Both are drawn in the image, so that a copy of the image has them. */
  title: z.string().optional(),
  note: z.string().optional(),
});

export type ChartSettings = z.infer<typeof chartSettings>;
export type Intent = NonNullable<ChartSettings["intent"]>;

/** The failure of a result whose shape does not fit the chart asked for. */
export function cannotDraw(message: string, hint: string): Failure {
  return new Failure({ code: "unfit-chart", message, hint });
}
