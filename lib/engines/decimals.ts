/** The type of a file's decimals, on an engine whose decimals have at most 38 digits. */

import { Failure } from "../core/diagnostic.ts";
import { settingOf, type Source } from "../sources/source.ts";
import { type DigitCount, type SourceColumn, WIDEST_DECIMAL } from "../sources/sql_type.ts";

/** Values too far apart for one decimal type are floats, if each is one. Throws a `Failure` if not. */
export function withCountedDigits(
  column: SourceColumn,
  { count, source }: { count: DigitCount; source: Source },
): SourceColumn {
  const { digits, isPastFloats, whole, scale } = count;
  if (digits) return { ...column, sqlType: { kind: "decimal", digits } };
  if (!isPastFloats) return { ...column, type: "float", sqlType: { kind: "float" } };
  throw new Failure({
    code: "too-many-digits",
    message:
      `Column "${column.name}" needs ${whole} digits before the point and ${scale} after it, and ` +
      `a decimal has ${WIDEST_DECIMAL} in all`,
    place: { file: source.file, line: 1 },
    hint: 'To round it or to keep every digit, declare the column "float" or "text" in ' +
      `${settingOf(source, "types")}.`,
  });
}
