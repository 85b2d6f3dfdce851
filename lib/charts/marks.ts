/** The marks and axes of each intent: bars, lines, scatter plots, histograms and box plots. */

import { Decimal } from "../core/decimal.ts";
import type { ChartSpec } from "../core/result.ts";
import { cannotDraw } from "./chart_settings.ts";
import {
  domainOf,
  type Field,
  holdsMonths,
  positionsOf,
  type Roles,
  type RolesWithX,
  titleIfNeeded,
} from "./fields.ts";
import { formatFor, limitLabels, nameOf, type Point, requireOneRowEach } from "./points.ts";
import {
  colorBy,
  HEIGHT,
  LINE_HEIGHT,
  PALETTE,
  TEXT_COLOR,
  textWidth,
  WIDTH,
  wrap,
} from "./theme.ts";

/** The part of a spec that differs between intents. */
type Layers = Pick<Extract<ChartSpec, { layer: unknown }>, "data" | "height" | "layer">;

const MOST_CATEGORIES = 31;
const PART_FONT_SIZE = 11;

const quantity = (field: string) => ({ field, type: "quantitative" as const, stack: null });
const LABEL = { type: "text", align: "left", dx: 7 } as const;
const ZERO: Layers["layer"][number] = {
  data: { values: [{ zero: 0 }] },
  mark: { type: "rule", opacity: 0.6 },
  encoding: { x: quantity("zero") },
};

/** A bar for each row, grouped by `color`. With an interval, a dot on a line instead. */
export function comparison(points: Point[], { x, y, color, interval }: RolesWithX): Layers {
  limitLabels(x, MOST_CATEGORIES);
  requireOneRowEach(points);
  const { encoding: category, step, count } = categoryAxis(x);
  const isGrouped = color !== undefined && points.length > count;
  const groups = isGrouped ? domainOf(color) : [];
  const place = {
    y: category,
    ...isGrouped && { yOffset: { field: "series", scale: { domain: groups, paddingInner: 0.1 } } },
  };
  const values = points.map((point) => ({
    ...point,
    key: wrapKey(point.key),
    end: Math.max(point.value ?? 0, point.high ?? 0, 0),
  }));
  const axis = { ...numberAxis(y), ...interval && { scale: { zero: true, padding: 12 } } };
  const measure = { ...place, x: axis, ...colorBy(color) };
  const marks: Layers["layer"] = interval
    ? [
      {
        mark: { type: "rule", strokeWidth: 2.5, color: PALETTE[0] },
        encoding: { ...measure, x: { ...measure.x, field: "low" }, x2: { field: "high" } },
      },
      { mark: { type: "circle", size: 110, opacity: 1 }, encoding: measure },
    ]
    : [{
      mark: { type: "bar", orient: "horizontal" },
      encoding: { ...measure, x2: { datum: 0 } },
    }];
  return {
    height: count * Math.max(step, groups.length * 26),
    data: { values },
    layer: [
      ...marks,
      ZERO,
      { mark: LABEL, encoding: { ...place, x: quantity("end"), text: { field: "text" } } },
    ],
  };
}

/** Parts of a whole: a stacked bar for each `x` or, with no `color`, each part with its share. */
export function composition(points: Point[], roles: RolesWithX): Layers {
  requireOneRowEach(points);
  for (const point of points) {
    if (point.value !== null && point.value >= 0) continue;
    throw cannotDraw(
      `The part for ${nameOf(point)} is ${point.value ?? "NULL"}, so the parts make no whole`,
      point.value === null
        ? 'Write coalesce(…, 0) if it means none, or use the intent "comparison".'
        : 'Use the intent "comparison", which draws negative numbers.',
    );
  }
  const whole = sum(points);
  if (whole === 0) throw cannotDraw("Every part is 0", 'Use the intent "comparison".');
  if (roles.color) return stacked(points, { ...roles, color: roles.color });

  const percent = new Intl.NumberFormat("en-US", {
    style: "percent",
    maximumFractionDigits: 1,
  });
  const share = ({ text, value }: Point) => `${text} (${percent.format((value ?? 0) / whole)})`;
  return comparison(points.map((point) => ({ ...point, text: share(point) })), roles);
}

function stacked(points: Point[], { x, y, color }: RolesWithX & { color: Field }): Layers {
  limitLabels(x, MOST_CATEGORIES);
  const { encoding: category, step, count } = categoryAxis(x);
  const order = domainOf(color);
  const inOrder = points.toSorted((a, b) => order.indexOf(a.series) - order.indexOf(b.series));
  const bars = [...Map.groupBy(inOrder, ({ key }) => wrapKey(key))];
  const show = formatFor(y);
  const totals = bars.map(([key, parts]) => ({ key, end: sum(parts), text: show(sum(parts)) }));
  const labelWidth = Math.max(...totals.map(({ key }) => textWidth(key.slice(0, 22))));
  const pixels = (WIDTH - labelWidth - 80) / Math.max(...totals.map(({ end }) => end));
  const values = bars.flatMap(([key, parts]) =>
    parts.map(({ series, value, text }, index) => {
      const [start, size] = [sum(parts.slice(0, index)), value ?? 0];
      return {
        key,
        series,
        start,
        middle: start + size / 2,
        end: start + size,
        text: size * pixels >= textWidth(text, PART_FONT_SIZE) ? text : "",
        ink: series === order[0] ? "#fff" : "#000",
      };
    })
  );
  const text = { field: "text" };
  return {
    height: count * (step + (count > 8 ? 0 : 22)),
    data: { values },
    layer: [
      {
        mark: { type: "bar", orient: "horizontal" },
        encoding: {
          y: category,
          x: numberAxis(y, { at: "start" }),
          x2: { field: "end" },
          ...colorBy(color),
        },
      },
      {
        mark: { type: "text", fontSize: PART_FONT_SIZE },
        encoding: { y: category, x: quantity("middle"), text, fill: { field: "ink", scale: null } },
      },
      {
        data: { values: totals },
        mark: { ...LABEL, color: TEXT_COLOR, fontWeight: 600 },
        encoding: { y: category, x: quantity("end"), text },
      },
    ],
  };
}

function sum(points: Point[]): number {
  return points.reduce((total, { value }) => total + (value ?? 0), 0);
}

/** Past this many in a series, dots would hide the line. */
const MOST_DOTS = 40;

/** A line for each series, broken at a NULL. An interval is a band around it. */
export function trend(points: Point[], { x, y, color, interval }: RolesWithX): Layers {
  if (x.values.includes(null)) {
    throw cannotDraw(
      `"${x.name}" is NULL in some rows, which have no place on a line`,
      'Leave them out in the query, or use the intent "comparison".',
    );
  }
  requireOneRowEach(points);
  const steps = domainOf(x);
  if (x.kind === "category") limitLabels(x, 60);
  const positions = x.kind === "category"
    ? points.map(({ key }) => steps.indexOf(key))
    : positionsOf(x);
  const placed = points.map((point, row) => ({ ...point, at: positions[row] ?? 0 }))
    .sort((a, b) => a.at - b.at);
  const values = [...Map.groupBy(placed, ({ series }) => series).values()].flatMap((run, line) =>
    run.map((point, i) => {
      // A value between two gaps has no line to show it.
      const isAlone = [run[i - 1], run[i + 1]].every((next) => (next?.value ?? null) === null);
      return { ...point, line, dot: isAlone || steps.length <= MOST_DOTS ? point.value : null };
    })
  );
  const encoding = { x: trendAxis(x), y: numberAxis(y), ...colorBy(color) };
  const joined = { ...encoding, detail: { field: "line" } };
  const invalid = "break-paths-filter-domains";
  const band: Layers["layer"][number] = {
    mark: { type: "area", opacity: 0.2, invalid },
    encoding: { ...joined, y: { ...encoding.y, field: "low" }, y2: { field: "high" } },
  };
  return {
    height: HEIGHT,
    data: { values },
    layer: [
      ...interval ? [band] : [],
      { mark: { type: "line", strokeWidth: 2, invalid }, encoding: joined },
      {
        mark: { type: "point", filled: true, opacity: 1, size: 50 },
        encoding: { ...encoding, y: { ...encoding.y, field: "dot" }, ...shapeBy(color) },
      },
    ],
  };
}

function trendAxis(x: Field) {
  if (x.kind === "time") return timeAxis(x);
  if (x.kind === "number") return numberAxis(x, { at: "at", zero: false });
  return {
    field: "key",
    type: "ordinal" as const,
    title: x.title,
    scale: { domain: domainOf(x) },
    axis: { labelAngle: 0, labelOverlap: true, labelSeparation: 8 },
  };
}

/** A scatter plot. */
export function relationship(points: Point[], { x, y, color }: RolesWithX): Layers {
  const positions = positionsOf(x);
  const values = points
    .map(({ series, value }, row) => ({ series, value, at: positions[row] ?? null }))
    .filter(({ value, at }) => value !== null && at !== null);
  if (values.length === 0) {
    throw cannotDraw(`No row has both "${x.name}" and "${y.name}"`, "Check the query's joins.");
  }
  return {
    height: HEIGHT,
    data: { values },
    layer: [{
      mark: { type: "point", filled: true, opacity: 0.75, size: values.length > 200 ? 20 : 60 },
      encoding: {
        x: numberAxis(x, { at: "at", zero: false }),
        y: numberAxis(y, { zero: false }),
        ...colorBy(color),
        ...shapeBy(color),
      },
    }],
  };
}

/** Shapes repeat what colours say, for a page printed in grey. */
function shapeBy(field: Field | undefined) {
  const { color } = colorBy(field);
  return color ? { shape: { ...color, scale: { domain: color.scale.domain } } } : {};
}

const MOST_BINS = 20;
const MOST_GROUPS = 20;

/** A histogram or, with a category, a box plot for each group. */
export function distribution(points: Point[], { x, y }: Roles): Layers {
  const measure = numberAxis(y, { zero: false });
  if (x) {
    limitLabels(x, MOST_GROUPS);
    const { encoding: category, step, count } = categoryAxis(x);
    const groups = [...Map.groupBy(points, ({ key }) => key).values()];
    const values = groups.flatMap((rows, group) =>
      rows.map(({ key, value }) => ({ key: wrapKey(key), group, value }))
    );
    return {
      height: count * (step + 10),
      data: { values: values.filter(({ value }) => value !== null) },
      layer: [{
        mark: {
          type: "boxplot",
          size: 22,
          box: { color: PALETTE[4] },
          median: { color: TEXT_COLOR, thickness: 2 },
        },
        encoding: { y: category, x: measure, detail: { field: "group" } },
      }],
    };
  }
  const values = binsOf(points.map(({ value }) => value).filter((value) => value !== null));
  return {
    height: HEIGHT,
    data: { values },
    layer: [{
      mark: { type: "bar", orient: "vertical", xOffset: 0.5, x2Offset: -0.5 },
      encoding: {
        x: { ...measure, field: "start", axis: { ...measure.axis, grid: false, tickCount: 8 } },
        x2: { field: "end" },
        y: { field: "rows", type: "quantitative", title: "Count", axis: { tickMinStep: 1 } },
        y2: { datum: 0 },
      },
    }],
  };
}

/** Bins of a round width, each holding its start and not its end, in exact arithmetic. */
function binsOf(values: number[]): { start: number; end: number; rows: number }[] {
  const wanted = Math.min(MOST_BINS, Math.ceil(2 * Math.sqrt(values.length)));
  const span = Math.max(...values) - Math.min(...values);
  const least = Math.max(span / wanted || 1, values.every(Number.isInteger) ? 1 : 0);
  const unit = new Decimal(10).pow(Math.floor(Math.log10(least)));
  const width = unit.times([1, 2, 5].find((times) => unit.times(times).gte(least)) ?? 10);
  const bins = Map.groupBy(values, (value) => new Decimal(value).div(width).floor().toNumber());
  return [...bins].sort(([a], [b]) => a - b).map(([index, { length }]) => ({
    start: width.times(index).toNumber(),
    end: width.times(index + 1).toNumber(),
    rows: length,
  }));
}

const MOST_TICKS = 6;

function numberAxis(field: Field, { at = "value", zero = true } = {}) {
  const values = positionsOf(field).filter((value) => value !== null);
  const whole = values.every(Number.isInteger);
  const years = whole && !zero && values.every((value) => value >= 1900 && value <= 2100);
  return {
    field: at,
    type: "quantitative" as const,
    stack: null,
    scale: zero ? { zero } : { zero, padding: 12, nice: false },
    // A title set beside `field` would be pasted into an expression, quotes and all.
    axis: {
      title: field.title,
      ...whole && { tickMinStep: 1 },
      ...years && { format: "d" },
      ...field.unit && { labelExpr: `datum.label + '${field.unit}'` },
    },
  };
}

/** A UTC scale, so that the picture is the same in every time zone. */
function timeAxis(field: Field) {
  const instants = [...new Set(positionsOf(field))].filter((at) => at !== null).sort((a, b) =>
    a - b
  );
  const day = 86_400_000;
  const days = ((instants.at(-1) ?? 0) - (instants[0] ?? 0)) / day;
  const hasClock = days < MOST_TICKS && instants.some((at) => at % day !== 0);
  const clock = days < 0.01 ? "%H:%M:%S" : "%H:%M";
  // As text: the interpreter would take a number for a year.
  const ticks = instants.map((at) => new Date(at).toISOString());
  const byDay = hasClock ? `${clock}\n%-d %b %Y` : "%-d %b\n%Y";
  return {
    field: "at",
    type: "temporal" as const,
    title: null,
    scale: { type: "utc" as const, padding: 14 },
    axis: {
      format: holdsMonths(field.values) ? "%b\n%Y" : byDay,
      grid: false,
      labelSeparation: 8,
      ...(instants.length <= MOST_TICKS ? { values: ticks } : { tickCount: MOST_TICKS - 1 }),
    },
  };
}

/** A category's label as `categoryAxis` expects it in `key`: wrapped, never cut short. */
function wrapKey(label: string): string {
  return label.length <= 22 ? label : wrap(label, 22).join("\n");
}

/** Categories down the side, where long names have room. `step` is the height that each needs. */
function categoryAxis(field: Field) {
  const domain = domainOf(field).map(wrapKey);
  const lines = Math.max(...domain.map((label) => label.split("\n").length));
  const centred = `(1 - length(split(datum.value, '\\n'))) * ${LINE_HEIGHT / 2}`;
  return {
    count: domain.length,
    step: lines * LINE_HEIGHT + (domain.length > 8 || lines > 1 ? 8 : 22),
    encoding: {
      field: "key",
      type: "nominal" as const,
      scale: { domain },
      axis: { title: titleIfNeeded(field), labelOffset: { expr: centred } },
    },
  };
}
