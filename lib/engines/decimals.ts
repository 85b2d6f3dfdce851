/** The type of a file's decimals, on an engine whose decimals have at most 38 digits. */

import { fileFailure } from "../core/diagnostic.ts";
import { settingOf, type Source } from "../sources/source.ts";
import { type DigitCount, type SourceColumn, WIDEST_DECIMAL } from "../sources/sql_type.ts";
import { SqlError } from "./engine.ts";

/** Values that fit no one decimal type become floats. Throws a `Failure` if that would change one. */
export function withCountedDigits(
  column: SourceColumn,
  { count, source }: { count: DigitCount; source: Source },
): SourceColumn {
  const { digits, exceedsFloat, whole, scale } = count;
  if (digits) return { ...column, sqlType: { kind: "decimal", digits } };
  if (!exceedsFloat) return { ...column, type: "float", sqlType: { kind: "float" } };
  throw fileFailure(source.file, {
    code: "too-many-digits",
    message:
      `Column "${column.name}" needs ${whole} digits before the point and ${scale} after it, and ` +
      `a decimal has ${WIDEST_DECIMAL} in all`,
    hint: 'To round it or to keep every digit, declare the column "float" or "text" in ' +
      `${settingOf(source, "types")}.`,
  });
}

/** For an incremental table whose decimals would be changed by the floats that it is now given. */
export function tooPreciseForFloat(column: string): SqlError {
  return new SqlError(
    `the earlier rows of its column ${column} have more digits than the floats that it is now given`,
    {
      kind: "invalid",
      hint: "Cast the column to a decimal in the model, or declare it one under sources.",
    },
  );
}

export function tooWideForDecimal(column: string): SqlError {
  return new SqlError(`the earlier rows of its column ${column} are floats that no decimal holds`, {
    kind: "invalid",
    hint: "Cast the column to double in the model.",
  });
}
