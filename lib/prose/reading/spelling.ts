/** Writes a value in the manner of a quantity in words. */

import { Decimal } from "../../core/decimal.ts";
import { capitalized } from "../../core/wording.ts";
import { isSimpleFraction, LEEWAY, MULTIPLE_VERB, MULTIPLES, ONES, PARTS, TENS } from "./words.ts";
import { writeDigits } from "./digits.ts";
import type { Quantity, Style } from "./affixes.ts";

/** In words where they can say it, else in digits. */
export function writeWords(value: Decimal, { form, style }: Quantity): string {
  const text = form === "fraction"
    ? writeFraction(value, style)
    : form === "multiple"
    ? writeMultiple(value, style)
    : spell(value, style) ?? writeDigits(value, style);
  return /^\p{Lu}/u.test(style.words ?? "") ? capitalized(text) : text;
}

/** Whole numbers under a hundred, and halves of them, before the style's scale and unit. */
function spell(value: Decimal, { power, decimals, positive: [, suffix] }: Style) {
  const count = value.times(`1e${-power}`).toDecimalPlaces(decimals).toNumber();
  const whole = Math.floor(count);
  if (count < 0 || count >= 100 || (whole === 0 && (count > 0 || power > 0))) return;
  if (count !== whole && count !== whole + 0.5) return;
  const ones = whole % 10 === 0 ? "" : `-${ONES[whole % 10]}`;
  const words = ONES[whole] ?? `${TENS[Math.floor(whole / 10) - 2]}${ones}`;
  return `${words}${count === whole ? "" : " and a half"}${suffix}`;
}

function isNear(value: Decimal, said: Decimal): boolean {
  return value.minus(said).abs().lte(said.times(LEEWAY));
}

/** "Three sevenths" would be true more often, and no help to a reader. */
const USUAL_PARTS = ["half", "third", "quarter", "fifth", "tenth"];

function writeFraction(value: Decimal, style: Style): string {
  const example = style.words ?? "";
  const joiner = example.includes("-") ? "-" : " ";
  for (const name of USUAL_PARTS) {
    const parts = PARTS.get(name) ?? 1;
    const count = value.times(parts).round().toNumber();
    if (!isSimpleFraction(count, parts) || !isNear(value, Decimal.div(count, parts))) continue;
    if (name === "half") return name;
    if (count > 1) return `${ONES[count]}${joiner}${name}s`;
    return /^one/i.test(example) || joiner === "-" ? `one${joiner}${name}` : `a ${name}`;
  }
  const percent: Partial<Style> = { positive: ["", "%"], negative: ["-", "%"], power: -2 };
  return writeDigits(value, { ...style, ...percent, decimals: 1 });
}

function writeMultiple(value: Decimal, style: Style): string {
  const ending = MULTIPLE_VERB.exec(style.words ?? "")?.[2];
  const [stem] = [...MULTIPLES].find(([, factor]) => isNear(value, new Decimal(factor))) ?? [];
  if (ending && stem) return stem === "halv" && ending === "e" ? "half" : stem + ending;
  const whole = value.round();
  const words = style.power === 0 && whole.gt(1) && isNear(value, whole) && spell(whole, style);
  if (words) return words.replace(/^two times$/, "twice").replace(/^(\w+)-fold/, "$1fold");
  return writeDigits(value, value.abs().lt(1) ? { ...style, decimals: 2 } : style);
}
