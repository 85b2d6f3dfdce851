/** Converts an incremental table's earlier rows to the types that its SQL now selects, losing no digit. */

import { type DuckDBConnection, type DuckDBType, DuckDBTypeId } from "@duckdb/node-api";
import { sameName } from "../../core/names.ts";
import { WIDEST_DECIMAL } from "../../sources/sql_type.ts";
import { quoteName } from "../../sql/spelling.ts";
import { subquery } from "../../sql/statements.ts";
import { tooPreciseForFloat, tooWideForDecimal } from "../decimals.ts";
import type { TypeChange } from "../engine.ts";

const { BLOB, DECIMAL, DOUBLE, TIMESTAMP, TIMESTAMP_TZ, VARCHAR } = DuckDBTypeId;
const NESTED = /^(STRUCT|MAP)|\]$/;
/** The decimal places at which a float and the decimal that it stood for are taken to agree. */
const COMPARED_PLACES = { least: 6, most: 12 };

/** `sql` has been checked to be one query. */
export async function findTypeChanges(
  connection: DuckDBConnection,
  { table, sql }: { table: string; sql: string },
): Promise<TypeChange[]> {
  const typesOf = async (from: string) => {
    const empty = await connection.run(`from ${from} limit 0`);
    return empty.columnTypes().map((type, i) => ({ name: empty.columnName(i), type }));
  };
  const selected = await typesOf(subquery(sql));
  const changes: TypeChange[] = [];
  for (const { name, type: was } of await typesOf(quoteName(table))) {
    const is = selected.find((column) => sameName(column.name, name))?.type ?? was;
    const cell = await conversionOf(connection, { table, name, was, is });
    changes.push({ name, cell, rounded: roundingFor(is) });
  }
  return changes;
}

async function conversionOf(
  connection: DuckDBConnection,
  { table, name, was, is }: { table: string; name: string; was: DuckDBType; is: DuckDBType },
): Promise<string | undefined> {
  const [column, from] = [quoteName(name), quoteName(table)];
  const numbersOf = async (sql: string) =>
    (await connection.runAndReadAll(sql)).getRows().flat().map(Number);

  if (was.typeId === DOUBLE && is.typeId === DECIMAL) {
    // A float's text has the fewest digits that stand for it: those of the file that it came from.
    const [whole = 0, places = 0, endless] = await numbersOf(
      `select max(length(split_part(digits, '.', 1)) + exponent),
        max(length(rtrim(split_part(digits, '.', 2), '0')) - exponent), count_if(not isfinite(value))
      from (select value, split_part(text, 'e', 1) as digits,
          coalesce(try_cast(split_part(text, 'e', 2) as integer), 0) as exponent
        from (select ${column} as value, abs(${column})::varchar as text from ${from}))`,
    );
    const scale = Math.max(places, is.scale);
    if (endless || Math.max(whole, 1) + scale > WIDEST_DECIMAL) {
      throw tooWideForDecimal(name);
    }
    const width = Math.max(whole, is.width - is.scale) + scale;
    return `cast(cast(${column} as varchar) as decimal(${
      Math.min(width, WIDEST_DECIMAL)
    }, ${scale}))`;
  }
  if (was.typeId === DECIMAL && is.typeId === DOUBLE) {
    const float = `cast(cast(${column} as varchar) as double)`;
    const [changed] = await numbersOf(
      `select count(*) from ${from} where try_cast(${float}::varchar as ${was}) is distinct from ${column}`,
    );
    if (changed) throw tooPreciseForFloat(name);
    return float;
  }
  if (was.typeId === TIMESTAMP_TZ && is.typeId === TIMESTAMP) return `cast(${column} as timestamp)`;
  if (was.typeId === VARCHAR) {
    if (is.typeId === BLOB) return `unhex(${column})`;
    if (NESTED.test(String(is))) return `cast(cast(${column} as json) as ${is})`;
  }
  if (is.typeId !== VARCHAR) return;
  if (was.typeId === BLOB) return `lower(hex(${column}))`;
  if (NESTED.test(String(was))) return `cast(to_json(${column}) as varchar)`;
}

function roundingFor(type: DuckDBType): TypeChange["rounded"] {
  if (type.typeId === DOUBLE) return (sql) => `printf('%.${COMPARED_PLACES.most}g', ${sql})`;
  if (type.typeId !== DECIMAL) return;
  const { least, most } = COMPARED_PLACES;
  return (sql) => `round(${sql}, ${Math.min(Math.max(type.scale, least), most)})`;
}
