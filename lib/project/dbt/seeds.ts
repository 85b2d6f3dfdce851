/** A seed as a source. */

import { type Declared, isRecord } from "../../core/declared.ts";
import type { ColumnType } from "../../core/value.ts";
import type { DbtNode } from "./nodes.ts";
import { type Reading, unsupported } from "./reading.ts";

const TYPES: [RegExp, ColumnType][] = [
  [/^(u?(tiny|small|big|huge)?int(eger|\d+)?|long)$/, "integer"],
  [/^(numeric|decimal|number)$/, "decimal"],
  [/^(float\d*|double( precision)?|real)$/, "float"],
  [/^(text|string|(var|bp)?char|character( varying)?|uuid)$/, "text"],
  [/^bool(ean)?$/, "boolean"],
  [/^date$/, "date"],
  [/^(timestamp(tz|_ntz| with(out)? time zone)?|datetime)$/, "timestamp"],
];

/** dbt guesses at no layout: the first line is the header, and every other is a row. */
export const PLAIN_CSV = { skip: 0, header_rows: 1, totals: "keep", empty_rows: "keep" };

/** Undefined for a SQL type that tieout has no counterpart of. */
export function columnTypeOf(sql: string): ColumnType | undefined {
  const name = sql.toLowerCase().replace(/\s*\(.*\)/, "").trim();
  return TYPES.find(([pattern]) => pattern.test(name))?.[1];
}

/** Its entry under the config's `sources`. */
export function seedSource({ path, file, settings, entry }: DbtNode, reading: Reading): Declared {
  const place = entry?.placeOf() ?? { file, line: 1 };
  const written = Object.entries(isRecord(settings.column_types) ? settings.column_types : {});
  const types = written.flatMap(([column, sql]) => {
    const type = columnTypeOf(String(sql));
    if (type) return [[column, type]];
    unsupported({
      feature: "column_types",
      what: `the type ${sql} of the seed column "${column}"`,
      place,
      instead: "Declare it as text, and cast it in a model.",
    }, reading);
    return [];
  });
  const layout = {
    ...PLAIN_CSV,
    delimiter: settings.delimiter ?? ",",
    null_word: "null",
    empty_text: "null",
  };
  return { value: { path, types: Object.fromEntries(types), ...layout }, placeOf: () => place };
}
