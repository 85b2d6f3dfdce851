/** How every chart looks. Text and rules take the colour of the page around them. */

import stringWidth from "fast-string-width";
import type { Config } from "vega-lite";
import { domainOf, type Field, printable, titleIfNeeded } from "./fields.ts";

/** Narrow enough that text is still legible when a phone scales it down. */
export const WIDTH = 480;
export const HEIGHT = 240;
const FONT_SIZE = 13;
export const LINE_HEIGHT = 16;

/** Okabe and Ito's colours, which colour-blind readers can tell apart, and a grey. */
export const PALETTE = [
  "#0072b2",
  "#e69f00",
  "#009e73",
  "#cc79a7",
  "#56b4e9",
  "#d55e00",
  "#999999",
] as const;

export const TEXT_COLOR = "currentColor";

const guideStyle = {
  labelColor: TEXT_COLOR,
  labelFontSize: FONT_SIZE,
  titleColor: TEXT_COLOR,
  titleFontSize: FONT_SIZE,
  titleFontWeight: 400,
  titleOpacity: 0.75,
} as const;

export const THEME: Config = {
  aria: false,
  background: "transparent",
  font: "Inter, system-ui, sans-serif",
  lineBreak: "\n",
  padding: 12,
  scale: { bandPaddingInner: 0.25 },
  view: { stroke: null },
  mark: { color: PALETTE[0] },
  text: { color: TEXT_COLOR, fontSize: FONT_SIZE },
  rule: { color: TEXT_COLOR },
  title: {
    anchor: "start",
    frame: "bounds",
    offset: 16,
    color: TEXT_COLOR,
    fontSize: 16,
    fontWeight: 600,
    lineHeight: 21,
    subtitleColor: TEXT_COLOR,
    subtitleFontSize: 12,
    subtitleLineHeight: LINE_HEIGHT,
    subtitlePadding: 6,
  },
  axis: {
    ...guideStyle,
    domain: false,
    ticks: false,
    gridColor: TEXT_COLOR,
    gridOpacity: 0.14,
    labelFlush: false,
    labelLimit: 0,
    labelLineHeight: LINE_HEIGHT,
    labelPadding: 8,
    titleLimit: WIDTH / 1.5,
    titlePadding: 10,
  },
  axisQuantitative: { tickCount: 5, labelSeparation: 8 },
  legend: { ...guideStyle, orient: "top", labelLimit: 0, columnPadding: 16, symbolOpacity: 1 },
};

/** A generous guess at a line's width: the reader's font is not known. */
export function textWidth(text: string, fontSize = FONT_SIZE): number {
  const wide = text.match(/[\p{Lu}\dmw@%]/gu)?.length ?? 0;
  return (stringWidth(text) * 0.53 + wide * 0.15) * fontSize;
}

/** Breaks text into lines of at most `columns` characters, between words where it can. */
export function wrap(text: string, columns: number): string[] {
  // A character of Chinese or Japanese takes two columns.
  const most = Math.ceil(columns / Math.max(1, stringWidth(text) / (text.length || 1)));
  const line = new RegExp(`\\S.{0,${most - 1}}(?= |$)|\\S{1,${most}}`, "gu");
  return printable(text).match(line) ?? [];
}

/** The encoding that colours each series, with a legend in as many columns as fit. */
export function colorBy(field: Field | undefined) {
  if (!field) return {};
  const domain = domainOf(field);
  const widest = Math.max(...domain.map((label) => textWidth(label))) + 32;
  const columns = Math.max(1, Math.floor((WIDTH - 140) / widest));
  // Written out, they would pass through Vega's parser, which takes the string "if" for a name.
  const values = { signal: "domain('color')" };
  return {
    color: {
      field: "series",
      type: "nominal" as const,
      scale: { domain, range: [...PALETTE] },
      legend: { title: titleIfNeeded(field), columns, labelLimit: WIDTH - 180, values },
    },
  };
}
