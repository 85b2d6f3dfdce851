/** Has DuckDB read a Parquet file, stopping at any value that would earn a note or an error. */

import type { DuckDBConnection } from "@duckdb/node-api";
import { LIMITS } from "../../../core/limits.ts";
import type { ColumnType } from "../../../core/value.ts";
import type { Guess } from "../../../sources/read.ts";
import type { Source } from "../../../sources/source.ts";
import { quoteName } from "../../../sql/spelling.ts";
import type { Loaded } from "../../engine.ts";
import { Irregular } from "./survey.ts";
import { createTable, pathLiteral, STORAGE } from "./table.ts";

/** For each of our types, DuckDB's that it can be cast from, and what a value `$` must meet. */
const CASTS: Record<ColumnType, { from: RegExp; value: string; holds?: string }[]> = {
  integer: [{ from: /^(U?(TINY|SMALL|BIG)INT|U?INTEGER|DECIMAL\(\d+,0\))$/, value: "$" }],
  decimal: [
    { from: /^DECIMAL\((\d|1[0-5]),/, value: "$" },
    {
      from: /^DECIMAL/,
      value: "$::varchar",
      holds: "length(rtrim(abs($)::varchar, '0')) <= 16",
    },
  ],
  // Adding zero takes the sign off a negative zero.
  float: [{ from: /^(FLOAT|DOUBLE)$/, value: "$::double + 0", holds: "isfinite($)" }],
  text: [{ from: /^(VARCHAR|UUID)$/, value: "$::varchar" }],
  boolean: [{ from: /^BOOLEAN$/, value: "$" }],
  date: [{ from: /^DATE$/, value: "$", holds: "$ between '0001-01-01' and '9999-12-31'" }],
  timestamp: [
    {
      from: /^TIMESTAMP( WITH TIME ZONE)?$/,
      value: "make_timestamp(epoch_us($))",
      holds: "epoch_us($) between -62135596800000000 and 253402300799999999",
    },
    { from: /^TIMESTAMP_NS$/, value: "$", holds: "epoch_ns($) % 1000 = 0" },
  ],
};

/** Throws `Irregular` unless the table is what the shared reader would make. */
export async function loadParquet(
  connection: DuckDBConnection,
  { source, guess }: { source: Source; guess: Guess },
): Promise<Omit<Loaded, "columns">> {
  const reader = `read_parquet(${pathLiteral(source)}, hive_partitioning = false)`;
  const empty = await connection.run(`from ${reader} limit 0`).catch(() => undefined);
  if (!empty || source.settings.trim) throw new Irregular();

  const values = guess.plans.map(({ name, type }, index) => {
    const cast = CASTS[type].find(({ from }) => from.test(String(empty.columnType(index))));
    if (!cast || type !== guess.types?.[index]) throw new Irregular();
    const checked = cast.holds
      ? `if(not (${cast.holds}), error('irregular'), ${cast.value})`
      : cast.value;
    return `(${checked.replaceAll("$", `#${index + 1}`)})::${STORAGE[type]} as ${quoteName(name)}`;
  });
  const rows = await createTable(connection, {
    source,
    select: `select ${values} from ${reader} where ${isShortRow(guess)}`,
  });
  if (rows === undefined) throw new Irregular();
  return { rows, notes: [] };
}

/** A condition that fails for a row that may be too long. Half the limit is left to what is no text. */
function isShortRow({ plans }: Guess): string {
  const texts = plans.flatMap(({ type }, i) => type === "text" ? `strlen(#${i + 1}::varchar)` : []);
  if (texts.length === 0) return "true";
  return `if(list_sum([${texts}]) > ${LIMITS.row.most / 2}, error('irregular'), true)`;
}
