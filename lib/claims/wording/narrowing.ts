/** Finds the words that make a cited period or label another: "the year to September", "North East". */

import { grainOf, isIn, showPeriod } from "../../prose/periods.ts";
import { termOf } from "../../prose/terms.ts";
import { cellsOf, periodsOf, seriesOf } from "./cited.ts";
import type { Doubt, Reading } from "./computed.ts";
import { type Cue, DISTANCE } from "./context.ts";
import { isNear } from "./nearest.ts";
import { CLEAR } from "./sentences.ts";

const LONGER =
  /\b(?:years?|quarter|half|months|weeks|date|ytd)(?: up)? (?:to|through|until|end(?:ed|ing)(?: in)?)(?: the end of)?$/;
const SHORTER =
  /\b(?:(?:week|weekend|day|fortnight|half|(?:first|last|final) \S+ (?:weeks|days)) of|early|late|mid(?: -)?)$/;
const OTHER_YEAR =
  /^(?:, |of )?(?:(?:last|next|the (?:previous|prior|following)) year|(?:a|one|two|the) years? (?:ago|earlier|before|later))\b/;
/** A column that is named so may cover more than its row's period. */
const RUNNING = /ytd|ttm|ltm|date|cum|running|rolling|trailing|annual|year|12/i;
const OTHER_FIGURE = /^(?:forecast|budget(?:ed)?|target|planned|projected|expected|cumulative)$/;
const COMPASS = /^(?:north|south|east|west)(?:ern)?$/;

export function doubtsOfNarrowing(reading: Reading): Doubt[] {
  const { context: { cues }, cited } = reading;
  const periods = cited.flatMap(periodsOf);
  const clear = cues.filter(({ strength }) => strength >= CLEAR);
  const own = clear.filter(({ period, name }) =>
    period
      ? periods.some((one) => isIn(one, period))
      : cited.some(({ rows }) => rows.length === 1 && rows[0]!.labels.includes(name))
  );
  // One plain mention is enough, as in "North, and above all North East, …".
  return [...Map.groupBy(own, ({ dimension }) => dimension).values()].flatMap((all) => {
    const doubts = all.filter(({ distance }) => distance === all[0]!.distance).map((cue) =>
      cue.period ? checkPeriod(cue, reading) : checkLabel(cue, { ...reading, clear })
    );
    return doubts.every(Boolean) ? doubts[0]! : [];
  });
}

function checkPeriod(cue: Cue, { cited, computed, quantity, written }: Reading): Doubt | undefined {
  const { sentence: { tokens }, first, last } = cue;
  const wordsIn = (from: number, to: number) =>
    tokens.slice(Math.max(0, from), to).map(({ word }) => word).join(" ");
  const before = wordsIn(first - 6, first);
  const [cell, other] = cellsOf(cited);
  const series = cell && !other && computed.kind === "level" ? seriesOf(cell) : [];
  const own = series.find(({ row, field }) => row === cell!.row && field === cell!.field)?.period;

  const year = cue.period!.year === undefined &&
    (OTHER_YEAR.exec(wordsIn(last + 1, last + 6)) ?? /\b(?:last|next) year 's$/.exec(before))?.[0];
  if (year) {
    // Nothing says when the draft was written, so the latest year of the rows may be last year.
    const isLatest = own && own.year === series.at(-1)!.period.year;
    const suspicion = `The draft says "${year}", but ${written} is of the latest year in the rows`;
    return { aspect: "period", ...isLatest && { suspicion } };
  }
  const [longer, shorter] = [LONGER, SHORTER].map((pattern) => pattern.exec(before)?.[0]);
  const words = longer ?? shorter;
  const named = cited.flatMap(periodsOf).map(grainOf);
  // "The week of 7 September" and "the year to March 2026" are how such rows are often dated.
  const isOwnName = named.includes("day") && cue.period!.day !== undefined;
  if (!words || isOwnName) return;
  const isMonthly = own && grainOf(own) === "month" && grainOf(cue.period!) === "month" &&
    series.some(({ period }) => period.month !== own.month);
  const { step } = cited[0]!.table;
  const mayRun = longer && RUNNING.test(`${cell?.field.column.name} ${step.step} ${step.purpose}`);
  const isOther = isMonthly && !mayRun && isNear(cue) && cue.isBinding && quantity.unit === "" &&
    (longer || words.endsWith("of")) &&
    // In "rose to 5 in the year to September", the year is that of the rise.
    !tokens.some(({ word }, i) =>
      /^(?:to|at|from)$/.test(word) && /^[\p{Sc}\d]/u.test(tokens[i + 1]?.word ?? "")
    );
  const objection = `The draft says "${words} ${
    showPeriod(cue.period!)
  }", but ${written} is for the month`;
  return { aspect: "period", ...isOther && { objection } };
}

function checkLabel(
  cue: Cue,
  { cited, clear, written }: Reading & { clear: Cue[] },
): Doubt | undefined {
  const { sentence, sentence: { tokens }, first, last, name, dimension } = cue;
  const column = cited.flatMap(({ table }) => table.labels)
    .find((label) => label.dimension === dimension)?.column;
  // "Operating loss" has most of the name "Operating profit".
  const isOpposite = cue.strength < 0.99 &&
    /^(?:loss|losses|deficit)$/.test(tokens[last + 1]?.word ?? "");
  // Where a row's label is the measure, "forecast revenue" is not shown to be that row.
  const isOtherFigure = [tokens[first - 1], tokens[last + 1]].some((token) =>
    token && OTHER_FIGURE.test(token.word) &&
    !clear.some((one) => one.sentence === sentence && one.tokens.includes(tokens.indexOf(token)))
  );
  if (isOpposite || isOtherFigure) return { aspect: "label", column };
  const extra = ([[first, -1], [last, 1]] as const).flatMap(([edge, step]) => {
    const at = edge + (tokens[edge + step]?.word === "-" ? 2 : 1) * step;
    const token = tokens[at];
    const isNamed = clear.some((one) => one.sentence === sentence && one.tokens.includes(at));
    if (token?.kind !== "word" || isNamed || token.term === termOf(dimension)) return [];
    const isCompass = COMPASS.test(token.word) && COMPASS.test(tokens[edge]!.word);
    // A capital says nothing at the start of a sentence, or in a heading.
    const isProper = at > 0 && cue.distance < DISTANCE.header &&
      /^\p{Lu}\p{Ll}/u.test(token.text) &&
      tokens[at - 1]!.word !== ":";
    return isCompass || isProper ? { at, isCompass } : [];
  })[0];
  if (!extra) return;
  const said = sentence.passage.text.slice(
    tokens[Math.min(first, extra.at)]!.start,
    tokens[Math.max(last, extra.at)]!.end,
  );
  const isOther = extra.isCompass && cue.isBinding && cue.role === "subject" &&
    cue.strength > 0.99 &&
    !/\b(?:north|south|east|west)\b.*\b(?:north|south|east|west)\b/i.test(name!.text);
  const objection = `The words name ${said}, but ${written} is ${name!.text}'s`;
  return { aspect: "label", column, ...isOther && { objection } };
}
