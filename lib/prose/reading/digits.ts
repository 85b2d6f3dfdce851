/** Reads and writes a number in digits. */

import { Decimal } from "../../core/decimal.ts";
import {
  CURRENCY_AFTER,
  CURRENCY_BEFORE,
  MEASURE,
  MINUS,
  powerOf,
  type Quantity,
  scalePattern,
  type Style,
  UNIT,
  unitOf,
} from "./affixes.ts";
import type { Notation } from "./notation.ts";

/** No number is longer, and arithmetic keeps 64 digits. */
const MAX_DIGITS = 60;

const SIGN = String.raw`(?:${MINUS}|[+±]|−\s)`;

/** A sign or an opening bracket stands on either side of the currency. */
const PREFIX = new RegExp(
  String.raw`^(?<outer>${SIGN}|\()?(?:(?<currency>${CURRENCY_BEFORE}\s*)(?<inner>${SIGN}|\()?)?` +
    String.raw`(?=[.,]?\d)`,
  "u",
);

const grammars = new WeakMap<Notation, Record<"money" | "other", RegExp>>();

/** Matches all that follows the prefix, less a closing bracket. */
function grammarOf(notation: Notation, { isMoney }: { isMoney: boolean }): RegExp {
  const { point, groupMarks, groupSize } = notation;
  const grouped = (size: number) =>
    String.raw`[1-9]\d{0,${size - 1}}(?:[${groupMarks}]\d{${size}})*[${groupMarks}]\d{3}`;
  const build = (isMoney: boolean) =>
    new RegExp(
      String.raw`^(?<whole>${grouped(3)}|${grouped(groupSize)}|[1-9]\d*|0|(?=[${point}]\d))` +
        String.raw`(?:[${point}](?<fraction>\d+))?(?<exponent>${EXPONENT})?` +
        `(?<suffix>(?<scale>${scalePattern(notation, { isMoney })})?` +
        String.raw`(?:(?<unit>${UNIT})|\s?${CURRENCY_AFTER}|${MEASURE})?)$`,
      "u",
    );
  const both = grammars.getOrInsertComputed(
    notation,
    () => ({ money: build(true), other: build(false) }),
  );
  return isMoney ? both.money : both.other;
}

/** Reads the whole of `text`, or nothing. */
export function readDigits(text: string, notation: Notation): Quantity | undefined {
  const prefix = PREFIX.exec(text);
  if (!prefix) return;
  const { outer = "", currency = "", inner = "" } = prefix.groups ?? {};
  if (outer && inner) return;
  const sign = outer || inner;
  const rest = text.slice(prefix[0].length);
  const bare = sign === "(" ? rest.replace(")", "") : rest;
  const parts = grammarOf(notation, { isMoney: currency !== "" }).exec(bare)?.groups;
  if (!parts) return;

  const { whole = "", fraction = "", exponent, suffix = "", scale = "" } = parts;
  const digits = whole.replaceAll(/\D/g, "") + fraction;
  const marks = new Set(whole.match(/\D/g)?.map((mark) => mark.trim() || " "));
  const end = bare.length - suffix.length;
  const closesInDigits = sign === "(" && rest.indexOf(")") < end;
  if (closesInDigits || marks.size > 1 || digits.length > MAX_DIGITS) return;

  const { unit, power: unitPower } = unitOf(parts.unit ?? "");
  const power = powerOf(scale, notation) + unitPower;
  const lastDigit = power + (exponent ? readExponent(exponent) : 0) - fraction.length;
  const isNegative = !["", "+", "±"].includes(sign);
  const written: [string, string] = [prefix[0], rest.slice(end)];
  const minus = inner ? `${currency}-` : `-${currency}`;
  const mark = /\D/.exec(whole)?.[0];
  const size = /\D(\d+)\D/.exec(whole)?.[1]?.length ?? notation.groupSize;
  return {
    value: new Decimal(`${isNegative ? "-" : ""}${digits}e${lastDigit}`),
    tolerance: new Decimal(`5e${lastDigit - 1}`),
    unit,
    form: "digits",
    style: {
      positive: isNegative ? [currency, suffix] : written,
      negative: isNegative ? written : [minus, suffix],
      power,
      decimals: fraction.length,
      point: notation.point,
      omitsZero: whole === "",
      group: mark === undefined ? undefined : { mark, size },
      exponent,
    },
  };
}

/** `4:35` is 275, and `1:02:03` 3,723. */
export function readDuration(text: string, { point }: Notation): Quantity | undefined {
  if (!/^\d{1,4}(?::[0-5]\d){1,2}$/.test(text)) return;
  const parts = text.split(":");
  const clock = { parts: parts.length, width: text.startsWith("0") ? text.indexOf(":") : 1 };
  return {
    value: new Decimal(parts.reduce((sum, part) => sum * 60 + Number(part), 0)),
    tolerance: new Decimal(0.5),
    unit: "",
    form: "digits",
    style: { positive: ["", ""], negative: ["-", ""], power: 0, decimals: 0, point, clock },
  };
}

function writeDuration(value: Decimal, { parts, width }: NonNullable<Style["clock"]>): string {
  let [rest, written] = [value.abs().round(), ""];
  for (let part = 1; part < parts; part++) {
    written = `:${rest.mod(60).toFixed().padStart(2, "0")}${written}`;
    rest = rest.dividedToIntegerBy(60);
  }
  return `${value.round().lt(0) ? "-" : ""}${rest.toFixed().padStart(width, "0")}${written}`;
}

export function writeDigits(value: Decimal, style: Style): string {
  if (style.clock) return writeDuration(value, style.clock);
  const { decimals, exponent, group } = style;
  const scaled = value.times(`1e${-style.power}`);
  const power = exponent ? scaled.toSignificantDigits(decimals + 1).e : 0;
  const rounded = scaled.times(`1e${-power}`).toDecimalPlaces(decimals);
  const [whole = "", fraction] = rounded.abs().toFixed(decimals).split(".");
  const [before, after] = rounded.lt(0) ? style.negative : style.positive;
  return [
    before,
    style.omitsZero && whole === "0" ? "" : group ? inGroups(whole, group) : whole,
    fraction === undefined ? "" : style.point + fraction,
    exponent ? writeExponent(power, exponent) : "",
    after,
  ].join("");
}

function inGroups(whole: string, { mark, size }: NonNullable<Style["group"]>): string {
  return whole.replaceAll(new RegExp(String.raw`\B(?=(?:\d{${size}})*\d{3}$)`, "g"), mark);
}

// Powers of ten after a number: `1e-3`, `1 × 10^-3` and `1 × 10⁻³`.

const RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻";
const LEVEL = "0123456789-";

export const EXPONENT = String.raw`(?:(?:[eE]|\s?[x×*·]\s?10\^)[-+−]?\d{1,3}|` +
  String.raw`\s?[x×*·]\s?10⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,3})`;

const PARTS = /^(?<mark>.*?(?:[eE^]|10(?!\^)))(?<sign>[-+−⁻]?)(?<digits>.+)$/s;

function partsOf(exponent: string) {
  const { mark = "", sign = "", digits = "0" } = PARTS.exec(exponent)?.groups ?? {};
  return { mark, sign, digits };
}

/** The power in a text that `EXPONENT` matched. */
function readExponent(exponent: string): number {
  const { sign, digits } = partsOf(exponent);
  const size = Number(digits.replaceAll(/\D/g, (digit) => String(RAISED.indexOf(digit))));
  return sign === "" || sign === "+" ? size : -size;
}

/** Writes `power` in the manner of `example`. */
function writeExponent(power: number, example: string): string {
  const { mark, sign, digits } = partsOf(example);
  if (mark.endsWith("10")) {
    return mark + Array.from(String(power), (digit) => RAISED[LEVEL.indexOf(digit)]).join("");
  }
  const size = String(Math.abs(power)).padStart(digits.startsWith("0") ? digits.length : 1, "0");
  if (power < 0) return `${mark}${sign === "−" ? "−" : "-"}${size}`;
  return `${mark}${sign === "+" ? "+" : ""}${size}`;
}
