/** Rewrites the forms that mix digits with words or markup, so that the reader of digits can take them. */

import { Decimal } from "../../core/decimal.ts";
import { SCALE_WORDS } from "./affixes.ts";

const TIMES = String.raw`\s?(?:[x×*·⋅]|\\times|\\cdot)\s?`;
const POWER = String.raw`[-+−–]?\d{1,3}`;

/** As TeX writes it, or as it comes from a PDF with its raised digits lowered: `× 10−3`. */
export const PASTED_EXPONENT = String
  .raw`${TIMES}10(?:\^\{${POWER}\}|\^\(${POWER}\)|\^${POWER}|[-−–]\d{1,3})`;

const PASTED = new RegExp(String.raw`(?<=\d)${PASTED_EXPONENT}`, "u");
/** With no minus, a raised digit may be a footnote's mark. */
const BARE_POWER = /^10(?=⁻|\^[-−])/u;

const SCALE = [...SCALE_WORDS.keys()].join("|");
const PART = /(?<![\d.,])(\d+)(\s[a-z]+)?\sand\sa\s(half|quarter|third)\b/;
const PARTS: Record<string, string> = { half: "5", quarter: "25", third: "3" };
const GROUP = /(?<![\d.,])(\d+)[\s-](hundred|dozen)\b/;
const TWO_SCALES = new RegExp(String.raw`(?<![\d.,])(\d+)\s(${SCALE})\s(\d{1,3})\s(${SCALE})\b`);

/** The second part of "2 million 300 thousand". */
export const SMALLER_GROUP = String.raw`(?<=[mb]illion)\s\d{1,3}\sthousand\b|` +
  String.raw`(?<=billion)\s\d{1,3}\smillion\b|(?<=crore)\s\d\d?\slakh\b`;

/** "2 and a half million" becomes "2.5 million", and "3 hundred" "300". */
export function inPlainDigits(text: string, { point }: { point: string }): string {
  return text
    .replace(PASTED, (written) => {
      const [, sign, power] = /([-−–]?)(\d+)[})]?$/.exec(written.replace("10", ""))!;
      return ` × 10^${sign && "-"}${power}`;
    })
    .replace(BARE_POWER, "1 × 10")
    .replace(PART, (_, whole, scale = "", part) => `${whole}${point}${PARTS[part]}${scale}`)
    .replace(GROUP, (_, n, word) => new Decimal(n).times(word === "dozen" ? 12 : 100).toFixed())
    .replace(TWO_SCALES, (_, first, larger, second, smaller) => {
      const factor = `1e${SCALE_WORDS.get(larger)! - SCALE_WORDS.get(smaller)!}`;
      return `${new Decimal(first).times(factor).plus(second).toFixed()} ${smaller}`;
    });
}
