/** A seed as a source. */

import { type Declared, isRecord } from "../core/declared.ts";
import type { ColumnType } from "../core/value.ts";
import { columnTypeOf as plainTypeOf, parseType } from "../sources/sql_type.ts";
import type { DbtNode } from "./nodes.ts";
import { type Reading, unsupported } from "./reading.ts";

/** The names that `types` has for SQL's types. */
const TYPES: [RegExp, string][] = [
  [/^(u?tinyint|smallint|int[12])$/, "smallint"],
  [/^(usmallint|int|integer|int4)$/, "int4"],
  [/^(u?(big|huge)?int(eger|\d+)?|long)$/, "integer"],
  [/^(numeric|decimal|number)$/, "numeric"],
  [/^(real|float4)$/, "real"],
  [/^(float\d*|double( precision)?)$/, "float"],
  [/^(text|string|(var|bp)?char|character( varying)?)$/, "text"],
  [/^bool(ean)?$/, "boolean"],
  [/^(timestamp(_?tz| with time zone))$/, "timestamptz"],
  [/^(timestamp(_ntz| without time zone)?|datetime)$/, "timestamp"],
];

/** dbt guesses at no layout: the first line is the header, and every other is a row. */
export const PLAIN_CSV = { skip: 0, header_rows: 1, totals: "keep", empty_rows: "keep" };

/** Undefined for a SQL type that tieout has no counterpart of. */
export function columnTypeOf(sql: string): ColumnType | undefined {
  const type = parseType(settingFor(sql));
  return type && (type.kind !== "named" || type.sql === "uuid") ? plainTypeOf(type) : undefined;
}

/** As a source's `types` would have it. */
function settingFor(sql: string): string {
  const written = sql.trim();
  const name = written.toLowerCase().replace(/\s*\(.*\)/, "");
  const size = /\(.*\)/.exec(written)?.[0];
  const type = TYPES.find(([pattern]) => pattern.test(name))?.[1];
  if (type !== "numeric" || !size) return type ?? (name === "date" ? name : written);
  // More digits than any file's type may declare are kept all the same.
  return parseType(`decimal${size}`) ? `decimal${size}` : "decimal";
}

/** Its entry under the config's `sources`. */
export function seedSource({ path, file, settings, entry }: DbtNode, reading: Reading): Declared {
  const place = entry?.placeOf() ?? { file, line: 1 };
  const written = Object.entries(isRecord(settings.column_types) ? settings.column_types : {});
  const types = written.flatMap(([column, sql]) => {
    const type = settingFor(String(sql));
    if (parseType(type)) return [[column, type]];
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
    round: true,
  };
  return { value: { path, types: Object.fromEntries(types), ...layout }, placeOf: () => place };
}
