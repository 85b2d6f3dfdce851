/** From a result and an author's settings to Vega-Lite. Loads no drawing code. */

import type { ChartSpec } from "../core/result.ts";
import type { ResultSet } from "../core/value.ts";
import { comparison, composition } from "./bars.ts";
import { describe, gapNotes } from "./caption.ts";
import { distribution } from "./distribution.ts";
import { fieldsOf, inPercent } from "./field.ts";
import { relationship, trend } from "./lines.ts";
import { pointsOf } from "./points.ts";
import { assignRoles, type Roles } from "./roles.ts";
import type { ChartSettings } from "./spec.ts";
import { THEME, WIDTH, wrap } from "./theme.ts";
import { unfit } from "./unfit.ts";

const MOST_ROWS = 10_000;

const LAYERS = { trend, comparison, composition, distribution, relationship };

/** The spec holds its data. Throws a `Failure` that says why, if the result's shape does not fit. */
export function planChart(settings: ChartSettings, result: ResultSet): ChartSpec {
  const { length } = result.rows;
  if (length === 0) throw unfit("The result has no rows to draw", "Check the query's filters.");
  if (length > MOST_ROWS) {
    throw unfit(
      `The result has ${length} rows, and a chart draws at most ${MOST_ROWS}`,
      "Aggregate them in the query.",
    );
  }
  const assigned = assignRoles(settings, fieldsOf(result));
  const roles = (settings.percent ?? assigned.y.scale === 1) ? withPercentages(assigned) : assigned;
  const points = pointsOf(roles);
  const { x } = roles;
  const layers = x ? LAYERS[roles.intent](points, { ...roles, x }) : distribution(points, roles);
  const notes = [settings.note ?? "", ...gapNotes(roles)];
  const text = wrap(settings.title ?? "", 50);
  const subtitle = notes.flatMap((note) => wrap(note, 68));
  return {
    description: [describe(points, roles), ...subtitle].join(" "),
    // Vega-Lite drops a subtitle that has no title.
    title: { text: text.length > 0 ? text : [roles.y.title], subtitle },
    width: WIDTH,
    autosize: { type: "fit-x", contains: "padding" },
    ...layers,
    config: THEME,
  };
}

/** The columns that `planChart` draws, for settings that it accepts. */
export function columnsDrawn(settings: ChartSettings, result: ResultSet): string[] {
  const { x, color, y, interval } = assignRoles(settings, fieldsOf(result));
  return [x, color, y, interval?.low, interval?.high].flatMap((field) => field?.name ?? []);
}

function withPercentages({ y, interval, ...others }: Roles): Roles {
  return {
    ...others,
    y: inPercent(y),
    interval: interval && { low: inPercent(interval.low), high: inPercent(interval.high) },
  };
}
