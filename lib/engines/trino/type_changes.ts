/** Converts an incremental table's earlier rows to the types that its SQL now selects, losing no digit. */

import { findNamed } from "../../core/names.ts";
import { WIDEST_DECIMAL } from "../../sources/sql_type.ts";
import { quoteName } from "../../sql/spelling.ts";
import { tooPreciseForFloat, tooWideForDecimal } from "../decimals.ts";
import type { TypeChange } from "../engine.ts";
import type { Client } from "./client.ts";
import { columnsOf } from "./inspect.ts";

const DECIMAL = /^decimal\(/;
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
    const ask = async (cells: string) =>
      (await client.query(`select ${cells} from ${quoteName(table)}`, { schema })).rows.flat();
    // Such a cast keeps the fewest digits that stand for the float.
    const asDecimal = (float: string, type: string) => `try_cast(${float} as ${type})`;
    let cell = conversionOf(column, { was, is });
    if (DECIMAL.test(was) && is === "double") {
      const back = asDecimal(`cast(${column} as double)`, was);
      const [changed] = await ask(`count_if(${back} is distinct from ${column})`);
      if (Number(changed) > 0) throw tooPreciseForFloat(name);
    } else if (was === "double" && DECIMAL.test(is)) {
      const types = Array.from(
        { length: WIDEST_DECIMAL },
        (_, s) => `decimal(${WIDEST_DECIMAL}, ${s})`,
      );
      const misses = await ask(
        `${
          types.map((type) =>
            `count_if(cast(${asDecimal(column, type)} as double) is distinct from ${column})`
          )
        }`,
      );
      const type = types[misses.findIndex((count) => Number(count) === 0)];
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
