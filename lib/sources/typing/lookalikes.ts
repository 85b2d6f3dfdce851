/**
 * Labels that only look like numbers. As amounts, 1.1 and 1.10 are one value, and as versions they
 * are two; 12E3 may be a part number. Where neither a column's name nor its values show that it
 * holds amounts, such a spelling is refused until the column's type is declared.
 */

import type { Spelling } from "./spelling.ts";

/** The plain spelling that is refused, and the one that it would be confused with. */
export interface Clash {
  plain: string;
  other?: string;
}

const LABEL_NAME =
  /^(version|ver|release|revision|rev|build|code|sku|section|chapter|clause|paragraph|icd|dx|diagnosis)s?$/;
const AMOUNT_NAME = new RegExp(
  "^(amount|amt|price|cost|fee|fare|total|subtotal|sum|revenue|sale|income|profit|margin|tax|vat" +
    "|discount|balance|salary|wage|pay|payment|paid|spend|budget|charge|refund|tip|debit|credit" +
    "|net|gross|usd|eur|gbp|rate|ratio|share|pct|percent|percentage|score|rating|quantity|qty" +
    "|count|weight|height|width|length|depth|distance|duration|hour|minute|second|volume|area" +
    "|speed|temperature|temp|avg|average|mean|median|kg|km|cm|mm)s?$",
);

/** Past this many spellings they are not kept, and any that could clash is taken to. */
const MOST_KEPT = 1000;

/** What the numbers of one column show, in bounded memory. */
export class Lookalikes {
  readonly #isLabel: boolean;
  #holdsAmounts: boolean;
  /** The first spelling of each value, by its shortest. */
  readonly #seen = new Map<string, string>();
  /** The lengths of the fractions. */
  readonly #places = new Set<number>();
  /** The first number whose fraction ends in a zero, and the first with an exponent. */
  #padded?: string;
  #exponent?: string;
  #hasPoint = false;
  #clash?: Clash;

  constructor(column: string) {
    // The last word that tells either way decides: "release_cost", "tax_code".
    const words = column.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? [];
    const word = words.map((word) => word.toLowerCase())
      .findLast((word) => LABEL_NAME.test(word) || AMOUNT_NAME.test(word)) ?? "";
    this.#isLabel = LABEL_NAME.test(word);
    this.#holdsAmounts = AMOUNT_NAME.test(word);
  }

  add(spelling: Spelling): void {
    this.#holdsAmounts ||= !this.#isLabel && showsAmount(spelling);
    if (this.#holdsAmounts) return;
    const { plain, type } = spelling;
    if (type === "float") return void (this.#exponent ??= plain);
    const [whole = "", fraction = ""] = plain.split(".");
    const digits = fraction.replace(/0+$/, "");
    this.#hasPoint ||= fraction !== "";
    // 3 and 3.0 differ only as codes.
    if (digits === "" && !this.#isLabel) return;
    this.#places.add(fraction.length);
    if (digits !== fraction) this.#padded ??= plain;

    const shortest = `${whole}.${digits}`;
    const other = this.#seen.get(shortest);
    if (other === undefined && this.#seen.size < MOST_KEPT) this.#seen.set(shortest, plain);
    if (other !== undefined && other !== plain) this.#clash ??= { plain, other };
  }

  /** Once every cell is added: the spelling that cannot be read as a number, if there is one. */
  clash(): Clash | undefined {
    if (this.#holdsAmounts) return;
    if (this.#exponent && (this.#isLabel || !this.#hasPoint)) return { plain: this.#exponent };
    if (this.#clash || !this.#padded || this.#places.size === 1) return this.#clash;
    if (this.#seen.size === MOST_KEPT) return { plain: this.#padded };
    // As numbers, 1.10 would come before 1.9.
    const tenth = this.#seen.values().find((plain) =>
      plain.endsWith(".10") && this.#seen.has(plain.replace(/10$/, "9"))
    );
    if (tenth) return { plain: tenth, other: tenth.replace(/10$/, "9") };
  }

  /**
   * Once the first cells are added: a pattern, from a number's first digit, of the cells for which
   * all the rows must be looked at. The others cannot clash with these or with each other.
   */
  doubtful(mark: string): string | undefined {
    if (this.#holdsAmounts) return;
    if (this.clash() || this.#padded && this.#places.size > 1) return "";
    // In a column of integers, any fraction or exponent has all the rows looked at.
    if (!this.#hasPoint) return;
    const point = RegExp.escape(mark);
    const [places] = this.#places;
    if (this.#isLabel) {
      return this.#padded
        ? String.raw`(?!\d+${point}\d{${places}}(?!\d))\d`
        : String.raw`\d*${point}\d*0(?!\d)`;
    }
    return this.#padded
      ? String.raw`\d*${point}(?!(?:\d{${places}}|0+)(?!\d))`
      : String.raw`\d*${point}\d*[1-9]0+(?!\d)`;
  }
}

/** No version or code is negative or formatted, or has a fraction such as .05 or an exponent's sign. */
function showsAmount({ plain, isFormatted, unit }: Spelling): boolean {
  return isFormatted === true || unit !== undefined || /-|\+|\.0+[1-9]|\..*e/i.test(plain);
}
