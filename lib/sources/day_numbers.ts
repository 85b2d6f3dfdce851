/** Dates that a spreadsheet saved as its own day numbers, which would pass for quantities. */

import { Failure } from "../core/diagnostic.ts";
import { sameName } from "../core/names.ts";
import { settingOf, type Source } from "./source.ts";
import type { TextRows, TextTable } from "./text_table.ts";
import { isMissingMark } from "./typing/spelling.ts";

const DATE_NAME =
  /^date |(?:^|(?<!\b(?:per|to|a)) )(?:date|datum|day|month|week|period|at|on)$|^(?:order|ship|due|birth|start|end)date$/;
/** From 1982 to 2064. */
const DAY_NUMBER = /^[345]\d{4}(?:[.,]\d+)?$/;

/** `batches` throws a `Failure` if a column is named like a date, and starts with only such numbers. */
export function withoutDayNumbers(table: TextTable, source: Source): TextTable {
  const declared = Object.keys(source.settings.types);
  const suspects = [...table.names.entries()].filter(([, name]) =>
    DATE_NAME.test(wordsOf(name)) && !declared.some((other) => sameName(other, name))
  );
  if (table.types || suspects.length === 0) return table;

  function check({ rows, lines }: TextRows): void {
    for (const [column, name] of suspects) {
      const cells = rows.map((row) => row[column]!.trim());
      const first = cells.findIndex((cell) => DAY_NUMBER.test(cell));
      const isOther = (cell: string) => cell && !isMissingMark(cell) && !DAY_NUMBER.test(cell);
      if (first < 0 || cells.some(isOther)) continue;
      throw new Failure({
        code: "day-numbers",
        message: `Column "${name}" seems to hold a spreadsheet's day numbers in place of dates`,
        place: { file: source.file, line: lines[first]! },
        hint: "Format the column as dates and save the file again. To keep the numbers, declare " +
          `their type in ${settingOf(source, "types")}.`,
      });
    }
  }
  async function* batches(): AsyncGenerator<TextRows> {
    let count = 0;
    for await (const batch of table.batches) {
      if (count++ === 0) check(batch);
      yield batch;
    }
  }
  return { ...table, batches: batches() };
}

function wordsOf(name: string): string {
  return name.replace(/(?<=[a-z])(?=[A-Z])|[_-]/g, " ").toLowerCase();
}
