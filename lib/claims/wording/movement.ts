/** Checks "rose", "fell to" and "year on year" against what the cited rows show over time. */

import {
  type Direction,
  directionOf,
  isComparative,
  levelDirectionOf,
  senseOfName,
} from "../../prose/context/direction.ts";
import { goesBack, isIn, type Period, showPeriod, startOf } from "../../prose/periods.ts";
import type { Quantity } from "../../prose/quantity.ts";
import type { Span } from "../../documents/document.ts";
import { checkDirection, type DirectionFinding } from "../direction.ts";
import { type Ends, type NumericClaim, showNumber } from "../measure.ts";
import { type Cell, cellsOf, type Cited, numberOf, periodsOf, seriesOf } from "./cited.ts";
import { type Context, DISTANCE } from "./context.ts";
import { CLEAR } from "./sentences.ts";
import { periodOfCell } from "./vocabulary.ts";

interface Case {
  claim: NumericClaim;
  context: Context;
  cited: Cited[];
  quantity: Quantity;
  written: string;
  span: Span;
  /** For a change of any kind. */
  ends?: Ends;
  namesMeasure: boolean;
  /** It is one end of "from A to B", which is checked as a pair. */
  isPaired: boolean;
}

/** Empty where it has nothing to add to the comparison of the number. */
export function checkMovement(given: Case): DirectionFinding {
  const { context: { sentence: { passage } }, span, ends, isPaired } = given;
  const direction = directionOf(passage, span);
  if (ends) {
    return checkTimeOfChange(given, direction) ?? checkUnderHeader(given, { direction, ends });
  }
  if (direction) return checkAmount(given, direction);
  const level = !isPaired && levelDirectionOf(passage, span);
  if (level) return checkLevel(given, level);
  const shown = endsOverTime(cellsOf(given.cited));
  return shown && given.quantity.unit !== "x"
    ? checkUnderHeader(given, { direction, ends: shown })
    : {};
}

function contradicted(message: string, hint: string): DirectionFinding {
  return { direction: "contradicted", verdict: "mismatch", message, hint };
}

const LAGS = [
  { unit: "year", days: [357, 372], short: "yoy|y/y" },
  { unit: "quarter", days: [84, 98], short: "qoq|q/q" },
  { unit: "month", days: [28, 31], short: "mom|m/m" },
  { unit: "week", days: [7, 7], short: "wow|w/w" },
].map(({ unit, days, short }) => ({
  days,
  pattern: new RegExp(
    `\\b(?:${unit}[ -](?:on|over)[ -]${unit}|${short}|(?:a|one) ${unit} (?:earlier|ago|before)|` +
      `(?:on|from|than|with|to|versus|vs\\.?|over) (?:the same \\w+ )?(?:last|the (?:previous|prior)) ${unit}|the ${unit} before)\\b`,
    "i",
  ),
}));

/** How far back words such as "year on year" say that a change starts, in days. */
export function lagIn(text: string): { words: string; days: number[] } | undefined {
  const found = LAGS.flatMap(({ pattern, days }) => {
    const words = pattern.exec(text)?.[0];
    return words ? { words, days } : [];
  });
  return found.length === 1 ? found[0] : undefined;
}

function ownWords({ own, sentence: { passage } }: Context): string {
  const text = passage.text.slice(own[0]?.start, own.at(-1)?.end);
  return [text, ...passage.headers.map((header) => header.text)].join(" | ");
}

function checkTimeOfChange(
  { cited, context }: Case,
  direction: Direction | undefined,
): DirectionFinding | undefined {
  const [from, to] = cited.map((one) => periodsOf(one).sort((a, b) => startOf(a) - startOf(b))[0]);
  if (!from || !to || (from.year === undefined) !== (to.year === undefined)) return;
  const days = startOf(to) - startOf(from);
  const span = `from ${showPeriod(from)} to ${showPeriod(to)}`;
  if (
    goesBack(from, to) && !(direction && isComparative(direction))
  ) {
    return contradicted(
      `The claim runs backwards in time, ${span}`,
      'Swap its "from" and its "to".',
    );
  }
  const lag = lagIn(ownWords(context));
  if (
    !lag || days <= 0 || from.year === undefined || (days >= lag.days[0]! && days <= lag.days[1]!)
  ) return;
  return contradicted(
    `The draft says "${lag.words}", but the claim runs ${span}`,
    "Reword the sentence, or cite the periods that it means.",
  );
}

/** Under "Growth" or "Change", a number with no minus sign is a rise. */
function checkUnderHeader(
  { context, quantity }: Case,
  { direction, ends }: { direction?: Direction; ends: Ends },
): DirectionFinding {
  if (direction || quantity.value.isZero() || quantity.unit === "x") return {};
  const [named] = context.sentence.passage.headers.flatMap(({ text }) => {
    const sense = senseOfName(text);
    return sense ? { sense, word: text.trim() } : [];
  });
  if (!named || (named.sense === "down" && quantity.value.lt(0))) return {};
  return checkDirection(quantity.value.lt(0) ? { ...named, sense: "down" } : named, ends);
}

/** The earlier and the later value, if the cells are one measure at two times. */
function endsOverTime(cells: Cell[]): Ends | undefined {
  const [first, second, third] = cells;
  if (!first || !second || third) return;
  const [from, to] = seriesOf(first).filter(({ row, field }) =>
    cells.some((cell) => cell.row === row && cell.field === field)
  );
  return from && to && endsOf(from, to);
}

function endsOf(...cells: [Cell, Cell]): Ends | undefined {
  const [from, to] = cells.map(numberOf);
  return from && to && { from, to };
}

const INTRANSITIVE =
  /^(?:r[io]s|gr[eo]w(?!th)|increas|climb|jump|f[ae]ll|drop|decreas|declin|up$|down$)/;

/** "Rose 10.9%" of a value or a formula. */
function checkAmount(given: Case, direction: Direction): DirectionFinding {
  const { claim, cited, context, quantity, written, namesMeasure } = given;
  const { word, sense, negated } = direction;
  if (negated || claim.kind === "count") return {};
  if (sense === "up" && quantity.value.lt(0) && INTRANSITIVE.test(word)) {
    return contradicted(
      `The draft says "${word}" of ${written}, which is a fall`,
      "Say that it fell, without the minus sign.",
    );
  }
  if (isComparative(direction) || quantity.value.lte(0)) return {};
  const cells = cellsOf(cited);
  const shown = endsOverTime(cells);
  if (shown) return checkDirection(direction, shown);
  const [cell, other] = cells;
  const value = cell && numberOf(cell);
  if (!cell || other || !value) return {};

  const names = [cell.field.name.text, ...cell.row.labels.map((name) => name?.text ?? "")];
  const positive = names.map(senseOfName).find(Boolean);
  if (positive) {
    if (value.isZero() || (value.gt(0) === (positive === sense))) return { direction: "checked" };
    return contradicted(
      `The draft says "${word}", but "${cell.field.column.name}" is ${showNumber(value)}, a ${
        sense === "up" ? "fall" : "rise"
      }`,
      "Reword the sentence, or correct what its claim cites.",
    );
  }
  const isLevel = namesMeasure && claim.kind === "value" && "name" in claim.expr.term &&
    INTRANSITIVE.test(word) &&
    periodOfCell(cell.row, cell.field) !== undefined &&
    !/diff|gap|effect|net|new|pct|percent|vs/i.test(names[0]!);
  if (isLevel) {
    return contradicted(
      `The draft says that it ${
        word === "up" || word === "down" ? `is ${word}` : word
      } by ${written}, but that is the level of "${cell.field.column.name}"`,
      `Write "to ${written}", or cite the change with the kind "change" or "pct_change".`,
    );
  }
  // The size was worked out in SQL. The measure that the words name may still show the way.
  const field = cell.table.fields.find(({ name }) =>
    name !== cell.field.name &&
    context.cues.some((cue) =>
      cue.name === name && cue.strength >= CLEAR && cue.distance <= DISTANCE.clause
    )
  );
  return field && !lagIn(ownWords(context))
    ? checkLevel({ ...given, cited: [{ ...cited[0]!, fields: [field] }] }, direction)
    : {};
}

/** These put the start of a movement somewhere other than the period before. */
const LONGER =
  /\b(?:since|over|during|past|from|between|ago|decade|years|months|weeks|steadily|long)\b/i;

/** "Rose to 5": the cell is compared with the period that the words name, or else the one before. */
function checkLevel({ cited, context }: Case, direction: Direction): DirectionFinding {
  const [cell, other] = cellsOf(cited);
  const series = cell && !other ? seriesOf(cell) : [];
  const at = series.findIndex(({ row, field }) => row === cell!.row && field === cell!.field);
  const { sentence } = context;
  const text = sentence.passage.text.slice(sentence.start, sentence.end);
  const base = at > 0 && baseOf(series.slice(0, at), { context, text, period: series[at]!.period });
  const ends = base && endsOf(base, cell!);
  return ends ? checkDirection(direction, ends) : { direction: "not_checked" };
}

function baseOf<T extends { period: Period }>(
  earlier: T[],
  { context, text, period }: { context: Context; text: string; period: Period },
): T | undefined {
  const named = context.cues.filter((cue) =>
    cue.period && cue.distance < DISTANCE.header && !isIn(period, cue.period)
  );
  if (named.length > 0) {
    return named.length === 1
      ? earlier.findLast((one) => isIn(one.period, named[0]!.period!))
      : undefined;
  }
  const lag = lagIn(text);
  if (!lag) return LONGER.test(text) ? undefined : earlier.at(-1);
  return earlier.find((one) => {
    const days = startOf(period) - startOf(one.period);
    return days >= lag.days[0]! && days <= lag.days[1]!;
  });
}
