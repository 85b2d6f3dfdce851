/** Converts an incremental table's earlier rows to the types that its SQL now selects, losing no digit. */

import { findNamed } from "../../core/names.ts";
import { WIDEST_DECIMAL } from "../../sources/sql_type.ts";
import { quoteName } from "../../sql/spelling.ts";
import { tooPreciseForFloat, tooWideForDecimal } from "../decimals.ts";
import type { TypeChange } from "../engine.ts";
import type { Client } from "./client.ts";
import { columnsOf } from "./inspect.ts";

const DECIMAL = /^decimal\(/;
const WIDEST_TYPES = Array.from(
  { length: WIDEST_DECIMAL },
  (_, scale) => `decimal(${WIDEST_DECIMAL}, ${scale})`,
);
const NESTED = /^(array|map|row)\(/;

export async function findTypeChanges(
  client: Client,
  { table, sql, schema }: { table: string; sql: string; schema: string },
): Promise<TypeChange[]> {
  const selected = await columnsOf(client, { sql, schema });
  const stored = await columnsOf(client, { sql: `select * from ${quoteName(table)}`, schema });
  const changes: TypeChange[] = [];
  for (const { name, type: was } of stored) {
    const [column, is] = [quoteName(name), findNamed(selected, name)?.type ?? was];
    /** For each cast, how many rows it changes. */
    const countChanged = async (casts: string[]) => {
      const counts = casts.map((cast) => `count_if(${cast} is distinct from ${column})`);
      const { rows } = await client.query(`select ${counts} from ${quoteName(table)}`, { schema });
      return rows.flat().map(Number);
    };
    let cell = conversionOf(column, { was, is });
    // A cast to a decimal keeps the fewest digits that stand for the float.
    if (DECIMAL.test(was) && is === "double") {
      const [changed = 0] = await countChanged([`try_cast(cast(${column} as double) as ${was})`]);
      if (changed > 0) throw tooPreciseForFloat(name);
    } else if (was === "double" && DECIMAL.test(is)) {
      const casts = WIDEST_TYPES.map((type) => `cast(try_cast(${column} as ${type}) as double)`);
      const type = WIDEST_TYPES[(await countChanged(casts)).indexOf(0)];
      if (!type) throw tooWideForDecimal(name);
      cell = `cast(${column} as ${type})`;
    }
    const [, scale] = is === "double" && /^decimal\(\d+, ?(\d+)\)$/.exec(was) || [];
    // An earlier quotient was rounded to its scale.
    changes.push({ name, cell, ...scale && { rounded: (sql) => `round(${sql}, ${scale})` } });
  }
  return changes;
}

function conversionOf(
  column: string,
  { was, is }: { was: string; is: string },
): string | undefined {
  if (was === "varchar" && NESTED.test(is)) return `cast(json_parse(${column}) as ${is})`;
  if (NESTED.test(was) && is === "varchar") return `json_format(cast(${column} as json))`;
  const [, unzoned] = /^(timestamp\(\d+\)) with time zone$/.exec(was) ?? [];
  if (unzoned && /^timestamp\(\d+\)$/.test(is)) {
    return `cast(${column} at time zone 'UTC' as ${unzoned})`;
  }
}
