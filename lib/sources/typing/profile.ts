/** What the cells of one column look like, in constant memory. */

import type { ColumnType } from "../../core/value.ts";
import { EMPTY_TEXT } from "../text_table.ts";
import { booleans, FAMILIES, familyOf, mayBeTyped } from "./families.ts";
import { Lookalikes } from "./lookalikes.ts";
import { numbers } from "./numbers.ts";
import { type Family, isMissingMark } from "./spelling.ts";

/** The cells that one family can read under one convention. */
interface Tally {
  cells: number;
  types: Set<ColumnType>;
  unit?: "%";
  lookalikes?: Lookalikes;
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
      this.#tally(numbers, mark).lookalikes = new Lookalikes(inferred);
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
    const likeliest = this.#likeliest();
    if (!likeliest || likeliest.codes > 0) return;
    // "true", "false" and "unknown" are three words; only among numbers and dates is one a stray.
    if (likeliest.family === booleans && likeliest.cells < this.#filled) return;
    return likeliest.family;
  }

  /** Most cells are digits, but some would change as numbers. */
  holdsCodes(): boolean {
    return (this.#likeliest()?.codes ?? 0) > 0;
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
  findings(family: Family, convention: string): Pick<Tally, "unit" | "lookalikes"> {
    return this.#tally(family, convention);
  }

  /** The family of a declared type, or else the one inferred. */
  familyGiven(declared: ColumnType | undefined): Family | undefined {
    return declared ? familyOf(declared) : this.inferredFamily();
  }

  #likeliest(): Evidence | undefined {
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
    tally.lookalikes?.add(spelling);
    isRead = true;
    isCode ||= spelling.isCode === true;
    evidence.hasZones ||= spelling.isZoned;
  }
  if (isRead) evidence.cells++;
  if (isCode) evidence.codes++;
}
