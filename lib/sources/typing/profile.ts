/** Collects what the cells of one column look like, in bounded memory, to infer its type. */

import type { ColumnType } from "../../core/value.ts";
import { EMPTY_TEXT } from "../text_table.ts";
import { booleans, FAMILIES, familyOf, mayBeTyped } from "./families.ts";
import { numbers } from "./numbers.ts";
import { type Family, isMissingMark, type Spelling } from "./spelling.ts";

/** The cells that one family can read under one convention. */
interface Tally {
  cells: number;
  types: Set<ColumnType>;
  unit?: "%";
  labels?: LabelDetector;
}

interface Evidence {
  family: Family;
  /** The cells that either convention can read, and how many of those are codes. */
  cells: number;
  codes: number;
  hasZones?: boolean;
  tallies: Map<string, Tally>;
}

export class Profile {
  /** Cells that are neither empty nor a missing-value mark. */
  #filled = 0;
  hasEmptyText = false;
  readonly #evidence: Evidence[] = FAMILIES.map((family) => ({
    family,
    cells: 0,
    codes: 0,
    tallies: new Map(family.conventions.map((name) => [name, { cells: 0, types: new Set() }])),
  }));

  /** Given the name of a column whose type is to be inferred, it looks for labels among numbers. */
  constructor(inferred?: string) {
    if (inferred === undefined) return;
    for (const mark of numbers.conventions) {
      this.#tally(numbers, mark).labels = new LabelDetector(inferred);
    }
  }

  add(cell: string): void {
    this.hasEmptyText ||= cell === EMPTY_TEXT;
    const text = cell.trim();
    if (text === "" || isMissingMark(text)) return;
    this.#filled++;
    if (!mayBeTyped(text)) return;
    for (const evidence of this.#evidence) weigh(text, evidence);
  }

  /** The family that most cells belong to, or undefined for text. */
  inferredFamily(): Family | undefined {
    const mostLikely = this.#mostLikely();
    if (!mostLikely || mostLikely.codes > 0) return;
    // "true", "false" and "unknown" are three words; only among numbers and dates is one a stray.
    if (mostLikely.family === booleans && mostLikely.cells < this.#filled) return;
    return mostLikely.family;
  }

  /** Most cells are digits, but some would change as numbers. */
  holdsCodes(): boolean {
    return (this.#mostLikely()?.codes ?? 0) > 0;
  }

  hasZones(): boolean {
    return this.#evidence.some(({ hasZones }) => hasZones);
  }

  /** The convention that reads more of the cells than the other, if one does. */
  conventionShown(family: Family): string | undefined {
    const [first, second] = family.conventions;
    const lead = this.#tally(family, first).cells - this.#tally(family, second).cells;
    if (lead !== 0) return lead > 0 ? first : second;
  }

  /** The narrowest type of a family that holds every cell. */
  widestType(family: Family, convention: string): ColumnType {
    const { types } = this.#tally(family, convention);
    return family.types.findLast((type) => types.has(type)) ?? family.types[0]!;
  }

  /** What the cells show besides their type. */
  findings(family: Family, convention: string): Pick<Tally, "unit" | "labels"> {
    return this.#tally(family, convention);
  }

  /** The family of a declared type, or else the one inferred. */
  familyGiven(declared: ColumnType | undefined): Family | undefined {
    return declared ? familyOf(declared) : this.inferredFamily();
  }

  #mostLikely(): Evidence | undefined {
    const most = this.#evidence.reduce((best, next) => next.cells > best.cells ? next : best);
    return most.cells > this.#filled / 2 ? most : undefined;
  }

  #tally(family: Family, convention: string): Tally {
    return this.#evidence[FAMILIES.indexOf(family)]!.tallies.get(convention)!;
  }
}

function weigh(text: string, evidence: Evidence): void {
  let isRead = false;
  let isCode = false;
  for (const [convention, tally] of evidence.tallies) {
    const spelling = evidence.family.read(text, convention);
    if (!spelling || spelling.needsDeclaring) continue;
    tally.cells++;
    tally.types.add(spelling.type);
    tally.unit ??= spelling.unit;
    tally.labels?.add(spelling);
    isRead = true;
    isCode ||= spelling.isCode === true;
    evidence.hasZones ||= spelling.isZoned;
  }
  if (isRead) evidence.cells++;
  if (isCode) evidence.codes++;
}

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

/**
 * Finds labels that only look like numbers. As amounts, 1.1 and 1.10 are one value, and as versions
 * they are two; 12E3 may be a part number. Where neither a column's name nor its values show that it
 * holds amounts, such a spelling is refused until the column's type is declared.
 */
class LabelDetector {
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
  needsFullScan(mark: string): string | undefined {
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
