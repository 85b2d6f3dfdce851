/** Several files as one table: the rows of each in turn, under the columns of the first. */

import { fileFailure } from "../core/diagnostic.ts";
import { sameName } from "../core/names.ts";
import { settingOf, type Source } from "./source.ts";
import type { SqlType } from "./sql_type.ts";
import type { TextRows, TextTable } from "./text_table.ts";

type Open = (part: Source) => Promise<TextTable>;
type Heading = TextTable & { part: Source };

/** Throws a `Failure`, which names the file, for one that is bad or differs from the first. */
export async function openParts(parts: Source[], open: Open): Promise<TextTable> {
  const headings: Heading[] = [];
  for (const part of parts) {
    await using table = await open(part);
    headings.push({ ...table, part });
    requireAlike(headings.at(-1)!, headings[0]!);
  }
  const { names, types, sqlTypes, usualDecimal, statedDecimal } = headings[0]!;
  const notes: string[] = [];

  async function* read(): AsyncGenerator<TextRows, void> {
    for (const part of parts) {
      await using table = await open(part);
      const order = names.map((name) => indexIn(table, name));
      for await (const { rows, lines } of table.batches) {
        yield { rows: rows.map((row) => order.map((i) => row[i]!)), lines, file: part.file };
      }
      notes.push(...table.notes.map((note) => `${part.file}: ${note}`));
    }
  }
  const batches = read();
  const isFraction = (name: string) =>
    headings.some((each) => each.fractions?.has(each.names[indexIn(each, name)]!));
  const isString = (name: string) =>
    headings.every((each) => each.strings?.has(each.names[indexIn(each, name)]!));
  return {
    names,
    types,
    sqlTypes: sqlTypes?.map((_, i) =>
      headings.map((each) => each.sqlTypes?.[indexIn(each, names[i]!)]).reduce(commonType)
    ),
    usualDecimal,
    statedDecimal,
    strings: new Set(names.filter(isString)),
    fractions: new Set(names.filter(isFraction)),
    notes,
    batches,
    [Symbol.asyncDispose]: async () => void await batches.return(),
  };
}

function requireAlike(table: Heading, first: Heading): void {
  const { part } = table;
  const differs = (how: string, fix: string) =>
    fileFailure(part.file, {
      code: "files-differ",
      message: `${part.file} differs from ${first.part.file}: ${how}`,
      hint: `${fix}, or leave the file out of ${settingOf(part, "path")}.`,
    });
  const lacking = first.names.filter((name) => indexIn(table, name) < 0);
  const extra = table.names.filter((name) => indexIn(first, name) < 0);
  if (lacking.length > 0 || extra.length > 0) {
    // A header that lacks a hidden column may be a row of data, and hold that column's value.
    const mayQuote = part.hidden.every((name) =>
      [table, first].every((t) => indexIn(t, name) >= 0)
    );
    const listed = (verb: string, names: string[]) =>
      names.length > 0 ? [`${verb} ${names.map((name) => `"${name}"`).join(", ")}`] : [];
    const how = [...listed("lacks", lacking), ...listed("adds", extra)].join(" and ");
    throw differs(`it ${mayQuote ? how : "has other columns"}`, "Give every file the same columns");
  }
  for (const [index, name] of first.names.entries()) {
    const [type, expected] = [table.types?.[indexIn(table, name)], first.types?.[index]];
    if (type === expected || Object.keys(part.settings.types).some((n) => sameName(n, name))) {
      continue;
    }
    const fix = `Declare its type in ${settingOf(part, "types")}`;
    throw differs(`its column "${name}" is ${type}, not ${expected}`, fix);
  }
  if (table.usualDecimal !== first.usualDecimal && !part.settings.decimal) {
    throw differs(
      "only one has semicolons between its fields, so 1.234 may not mean the same in both",
      `Set ${settingOf(part, "decimal")} if they share a decimal mark`,
    );
  }
}

/** Where files differ in detail, the values decide a decimal's digits, and a list is text. */
function commonType(a: SqlType | undefined, b: SqlType | undefined): SqlType | undefined {
  if (JSON.stringify(a) === JSON.stringify(b)) return a;
  return [a, b].find((type) => type?.kind === "timestamptz");
}

function indexIn({ names }: TextTable, name: string): number {
  return names.findIndex((each) => sameName(each, name));
}
