/** How the text of one cell is understood, whichever file format it came from. */

import type { ColumnType, Value } from "../../core/value.ts";

/** What a cell's text says. */
export interface Spelling {
  /** The narrowest type that holds it. */
  type: ColumnType;
  /** The same value in its standard form: `-1234.5`, `2026-03-04`. */
  plain: string;
  /** As a number it would lose something: a leading zero, a plus sign, digits past 64 bits. */
  isCode?: boolean;
  /** It has this meaning only in a column of declared type. */
  needsDeclaring?: boolean;
  /** Its year has two digits, and programs disagree on its century. */
  hasAmbiguousCentury?: boolean;
  /** A time that names its zone or its offset. */
  isZoned?: boolean;
  currency?: string;
  unit?: "%";
  /** It has a currency, groups of digits or an accountant's minus. */
  isFormatted?: boolean;
  /** How it was read, where the user should know. */
  remark?: string;
}

/** Types that are spelt alike, so that one column may mix their spellings. */
export interface Family {
  /** Narrowest first. */
  types: readonly ColumnType[];
  /** For messages: "a number". */
  noun: string;
  /** Two ways of writing that give one text different values, and the setting that picks one. */
  conventions: readonly [string, string];
  setting?: "decimal" | "date_order";
  /** Takes text with no padding. Undefined if it is not of this family. */
  read(text: string, convention: string): Spelling | undefined;
  /** Undefined if the type cannot hold it. */
  cast(spelling: Spelling, type: ColumnType): Value | undefined;
  /** A fast path for the commonest spellings, which must agree with `read` and then `cast`. */
  fastPath?(type: ColumnType, convention: string | undefined): (text: string) => Value | undefined;
}

const MISSING = /^(?:#?n\/?a|n\.a\.|<na>|nan|nat|null|\(null\)|none|nil|\\n|--?|[–—?.])$/i;

/** Whether text with no padding is one of the usual marks for a missing value. */
export function isMissingMark(text: string): boolean {
  return text.length <= "(null)".length && MISSING.test(text);
}
