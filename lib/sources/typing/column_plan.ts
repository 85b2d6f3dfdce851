/** Decides each column's type, and the convention that its values are written in. */

import { sameName } from "../../core/names.ts";
import type { Column } from "../../core/value.ts";
import type { SourceSettings } from "../source.ts";
import { columnTypeOf, parseType, type SqlType } from "../sql_type.ts";
import type { TextRows, TextTable } from "../text_table.ts";
import { dates } from "./dates.ts";
import { type Clash, Profile } from "./profile.ts";
import { numbers } from "./numbers.ts";
import type { Family } from "./spelling.ts";

export interface ColumnPlan extends Column {
  isDeclared: boolean;
  /** Text made of digits, such as postal codes. */
  holdsCodes: boolean;
  /** Text only because the file puts its numbers or booleans in quotes. */
  isQuoted?: boolean;
  /** It has empty text, which the file also writes for a missing number or date. */
  mayMeanNull?: boolean;
  /** The file states its type, so any padding is meant. */
  isStated: boolean;
  /** Absent if `type` is all that is known. */
  sqlType?: SqlType;
  /** Its decimals keep every digit. If not, the engine holds them as floats. */
  isExact?: boolean;
  /** Absent for text. */
  reading?: Reading;
  /** In a plan from the first rows: a pattern of the numbers for which that is not enough. */
  needsFullScan?: string;
  /** In a plan from every row: a number that may be a label. */
  clash?: Clash;
}

export interface Reading {
  family: Family;
  convention: string;
  /** If not, a cell to which the other convention gives another value is an error. */
  isSettled: boolean;
}

interface PlanOptions extends
  Pick<
    TextTable,
    "names" | "usualDecimal" | "statedDecimal" | "types" | "sqlTypes" | "strings" | "fractions"
  > {
  settings: SourceSettings;
  /** These are all the rows that there are. */
  isWhole?: boolean;
  isExact?: boolean;
  isVersion1?: boolean;
}

/** The plan that fits these rows best. A cell that does not fit it is found when it is read. */
export async function planColumns(
  batches: AsyncIterable<TextRows> | Iterable<TextRows>,
  options: PlanOptions,
): Promise<ColumnPlan[]> {
  const { names, settings, usualDecimal, statedDecimal, types, sqlTypes, strings } = options;
  const { fractions, isWhole, isExact, isVersion1 } = options;
  const conventions = { ...settings, decimal: settings.decimal ?? statedDecimal };
  const columns = names.map((name, index) => {
    const own = declaredType(name, settings);
    const sqlType = own && isVersion1 ? { kind: columnTypeOf(own) } : own ?? sqlTypes?.[index];
    // A file's decimals with no fraction are integers, unless the engine has decimals.
    const declared = sqlType && (own || isExact) ? columnTypeOf(sqlType) : types?.[index];
    return {
      name,
      declared,
      sqlType,
      profile: new Profile(declared || isVersion1 ? undefined : name),
    };
  });
  for await (const { rows } of batches) {
    columns.forEach(({ declared, profile }, index) => {
      if (declared !== "text") { for (const row of rows) profile.add(row[index]!); }
    });
  }

  /** Numbers or booleans that the file itself calls strings. */
  function isQuoted({ name, declared, profile }: Omit<typeof columns[number], "sqlType">): boolean {
    return !declared && !!strings?.has(name) && (profile.inferredFamily() ?? dates) !== dates;
  }

  /** A column that does not show its convention follows the others, if they agree. */
  function readingOf(family: Family, profile: Profile): Reading {
    const set = family.setting && conventions[family.setting];
    if (set) return { family, convention: set, isSettled: true };
    const own = profile.conventionShown(family);
    const shown = own ? [own] : columns
      .filter((other) => other.profile.familyGiven(other.declared) === family && !isQuoted(other))
      .flatMap((other) => other.profile.conventionShown(family) ?? []);
    const signs = family === numbers && usualDecimal ? [...shown, usualDecimal] : shown;
    const convention = signs[0] ?? family.conventions[0];
    return { family, convention, isSettled: new Set(signs).size === 1 };
  }

  const quotesNull = !types && !settings.empty_text &&
    columns.some(({ declared, profile }) => profile.hasEmptyText && profile.familyGiven(declared));

  return columns.map(({ name, declared, sqlType, profile }): ColumnPlan => {
    const column = {
      name,
      sqlType,
      isExact,
      isDeclared: declared !== undefined,
      isStated: types !== undefined,
      holdsCodes: profile.holdsCodes(),
      mayMeanNull: quotesNull && profile.hasEmptyText,
    };
    if (isQuoted({ name, declared, profile })) {
      return { ...column, type: "text", holdsCodes: true, isQuoted: true };
    }
    const family = profile.familyGiven(declared);
    if (!family) return { ...column, type: "text" };
    const reading = readingOf(family, profile);
    const { convention } = reading;
    const { unit, labels } = profile.findings(family, convention);
    if (isVersion1 && unit && !declared) return { ...column, type: "text", isDeclared: true };
    const isFraction = family === numbers && fractions?.has(name);
    const type = declared ?? profile.widestType(family, convention);
    if (type === "timestamp" && profile.hasZones()) {
      column.sqlType ??= { kind: isVersion1 ? type : "timestamptz" };
    }
    return {
      ...column,
      reading,
      type,
      ...isFraction ? { unit: "%", scale: 100 } : unit && { unit },
      ...isWhole
        ? { clash: labels?.clash() }
        : { needsFullScan: labels?.needsFullScan(convention) },
    };
  });
}

/** The part of a plan that outlasts the reading. */
export function plannedColumn({ name, type, unit, scale }: ColumnPlan): Column {
  return { name, type, ...unit && { unit }, ...scale && { scale } };
}

function declaredType(column: string, { types }: SourceSettings): SqlType | undefined {
  return parseType(Object.entries(types).find(([name]) => sameName(name, column))?.[1] ?? "");
}
