/** A claim's `format`: an example of how its number or date should look. */

import type { Decimal } from "../../core/decimal.ts";
import type { Value } from "../../core/value.ts";
import { capitalized } from "../../core/wording.ts";
import { writePeriodLike } from "../../prose/calendar.ts";
import type { Sense } from "../../prose/context/direction.ts";
import { MONTHS } from "../../prose/dates.ts";
import { readPeriod } from "../../prose/periods.ts";
import { type Quantity, readQuantity, writeLike } from "../../prose/quantity.ts";

const BELOW = /^< ?/;

/** `#` and `0` stand for any digit, as they do in a spreadsheet's formats. */
export function numberFormat(format: string, locale: string | undefined): Quantity | undefined {
  return readQuantity(format.replace(BELOW, "").replaceAll(/[#0]/g, "1"), { locale });
}

/** A format such as "< 0.001" is itself written for a value from zero up to that bound. */
export function writeNumber(
  value: Decimal,
  { format, manner, locale }: { format: string; manner: Quantity; locale: string | undefined },
): string {
  const bound = BELOW.test(format) && readQuantity(format.replace(BELOW, ""), { locale });
  return bound && value.gte(0) && value.lt(bound.value) ? format : writeLike(manner, value);
}

const CAPITALIZED = "Capitalized";
const LOWERCASE = "lowercase";
export const LABEL_FORMATS = ["label", CAPITALIZED, LOWERCASE];

const SHORT_MONTHS = MONTHS.map((month) => month.slice(0, 3));
const ISO_DATE = /^(\d{4})-(0[1-9]|1[0-2])(?:-(\d\d)(?:[ T].*)?)?$/;
const YEAR = /^(\d{4}|Y{4})$/i;
const DAY = /^(\d\d?|DD?)$/i;
const JOINER = /^([\s,./-]+|of)$/;

/** A period in the manner of `format`, such as "29 October" or "Q3 2026". Else the label. */
export function writeLabel(value: Value, format: string): string {
  const label = String(value);
  if (format === CAPITALIZED) return capitalized(label);
  if (format === LOWERCASE) return label.toLowerCase();
  const [, year = "", month = "", day] = ISO_DATE.exec(label) ?? [];
  const parts = format.split(/\b/);
  // Anything else in a format would be published as if the cell had said it.
  const shape = parts.map(roleOf).sort().join("");
  if (month === "" || !/^D?MY?$/.test(shape)) {
    const period = readPeriod(label);
    return (period && writePeriodLike(format, period)) ?? label;
  }

  const name = MONTHS[Number(month) - 1] ?? "";
  return parts.map((part) => {
    if (isMonth(part)) return part === "MMMM" || MONTHS.includes(part) ? name : name.slice(0, 3);
    if (YEAR.test(part)) return year;
    if (DAY.test(part)) return day === undefined ? "" : String(Number(day));
    return part;
  }).join("").replaceAll(/ +(?=[ ,])/g, "").trim();
}

function isMonth(part: string): boolean {
  return [...MONTHS, ...SHORT_MONTHS, "MMM", "MMMM"].includes(part);
}

function roleOf(part: string): "D" | "M" | "Y" | "" | "?" {
  if (isMonth(part)) return "M";
  if (YEAR.test(part)) return "Y";
  if (DAY.test(part)) return "D";
  return JOINER.test(part) ? "" : "?";
}

/** Words for a rise, each with its opposite. */
export const OPPOSITES = (
  "rose/fell rise/fall rises/falls risen/fallen rising/falling grew/shrank grow/shrink " +
  "grows/shrinks grown/shrunk growing/shrinking increased/decreased increase/decrease " +
  "increases/decreases increasing/decreasing climbed/dropped increased/declined increase/decline " +
  "rise/drop growth/decline gain/loss gained/lost up/down higher/lower above/below " +
  "larger/smaller bigger/smaller more/fewer more/less"
).split(" ").map((pair) => pair.split("/") as [up: string, down: string]);

/** The sense of one of those words, with or without an article. */
export function senseOfWords(text: string): Sense | undefined {
  const word = text.toLowerCase().replace(/^an? /, "");
  const pair = OPPOSITES.find((pair) => pair.includes(word));
  return pair && (pair[0] === word ? "up" : "down");
}

/** The words of a format such as "rose/fell". Undefined unless they say a rise and then a fall. */
export function directionWords(format: string): Record<Sense, string> | undefined {
  const [up = "", down = "", more] = format.split("/").map((words) => words.trim());
  const isPair = senseOfWords(up) === "up" && senseOfWords(down) === "down" && more === undefined;
  return isPair ? { up, down } : undefined;
}
