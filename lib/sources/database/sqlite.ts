/** Reads a user's SQLite file. */

import { copyFileSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import type { ColumnType } from "../../core/value.ts";
import { quoteName } from "../../sql/spelling.ts";
import { inBatches } from "../text_table.ts";
import { type Contents, type DatabaseReader, isInWalMode, logsOf } from "./files.ts";

const SAFE = Number.MAX_SAFE_INTEGER;
const LOCK_WAIT_MS = 5_000;
/** What a column can hold, a bit for each. */
const HOLDS = { text: 1, real: 2, integer: 4, bit: 8, timestamp: 16, date: 32, large: 64 };

export function openSqlite(path: string): DatabaseReader {
  using resources = new DisposableStack();
  const database = resources.adopt(connect(path, resources), (opened) => opened.close());
  const held = resources.move();
  return {
    tables: () => Promise.resolve(tablesOf(database)),
    read: ({ name }) => Promise.resolve(contentsOf(database, name)),
    [Symbol.dispose]: () => held.dispose(),
  };
}

/**
 * Even a read-only connection creates and writes files beside a database in WAL mode, and cannot
 * roll a journal back, so either is read from a private copy. SQLite's `immutable=1` does not help:
 * it ignores the log, and Deno takes a URI only when it has every permission.
 */
function connect(path: string, resources: DisposableStack): DatabaseSync {
  const real = realpathSync(path);
  const logs = logsOf(real);
  if (logs.length === 0 && !isInWalMode(real)) {
    return new DatabaseSync(real, { readOnly: true, timeout: LOCK_WAIT_MS });
  }
  const folder = Deno.makeTempDirSync({ prefix: "tieout-" });
  resources.defer(() => Deno.removeSync(folder, { recursive: true }));
  for (const file of [real, ...logs]) copyFileSync(file, join(folder, basename(file)));
  return new DatabaseSync(join(folder, basename(real)));
}

function tablesOf(database: DatabaseSync): { name: string }[] {
  return database.prepare(
    `select name from pragma_table_list
     where schema = 'main' and type = 'table' and name not glob 'sqlite_*' order by name`,
  ).all().map(({ name }) => ({ name: String(name) }));
}

function contentsOf(database: DatabaseSync, name: string): Contents {
  const table = quoteName(name);
  const select = database.prepare(`select * from ${table}`);
  const rows = Number(database.prepare(`select count(*) as n from ${table}`).get()?.n);
  const declared = select.columns();
  const kinds = database.prepare(
    `select ${
      declared.map(({ name }) => `sum(distinct ${kindOf(quoteName(name))})`)
    } from ${table}`,
  );
  kinds.setReturnArrays(true);
  const held = Object.values(kinds.get() ?? {}).map(Number);
  const columns = declared.map(({ name, type }, i) => ({
    name,
    type: typeOf(held[i]!, type ?? ""),
  }));
  select.setReturnArrays(true);
  select.setReadBigInts(true);

  const stored = Iterator.from(select.iterate() as Iterable<unknown> as Iterable<unknown[]>);
  return { columns, rows, batches: inBatches(stored.map((row) => row.map(asText))) };
}

/** SQL for a cell's bit of `HOLDS`. */
function kindOf(cell: string): string {
  const day = `substr(${cell}, 1, 10)`;
  return `case typeof(${cell}) when 'null' then 0 when 'real' then ${HOLDS.real}
    when 'integer' then iif(${cell} in (0, 1), ${HOLDS.bit},
      iif(${cell} between ${-SAFE} and ${SAFE}, ${HOLDS.integer}, ${HOLDS.large}))
    when 'blob' then ${HOLDS.text}
    else case when ${cell} = '' then 0
      when date(${day}, '+0 days') is not ${day} or datetime(${cell}) is null then ${HOLDS.text}
      when length(${cell}) = 10 then ${HOLDS.date} else ${HOLDS.timestamp} end end`;
}

/**
 * SQLite lets any column hold any value, so the values decide. A word among numbers then meets the
 * rule for every source: it is a mark for a missing value, or an error.
 */
function typeOf(held: number, declared: string): ColumnType {
  const isBoolean = /bool/i.test(declared);
  // A float would round a large integer.
  if (held & HOLDS.real) {
    return held & HOLDS.large || /num|dec/i.test(declared) ? "decimal" : "float";
  }
  if (held & (HOLDS.integer | HOLDS.large)) return "integer";
  if (held & HOLDS.bit) return isBoolean ? "boolean" : "integer";
  if (held & HOLDS.text) return "text";
  if (held & HOLDS.timestamp) return "timestamp";
  if (held & HOLDS.date) return "date";
  if (isBoolean) return "boolean";
  if (/int/i.test(declared)) return "integer";
  return /real|floa|doub|num|dec/i.test(declared) ? "float" : "text";
}

function asText(cell: unknown): string | null {
  if (cell === null) return null;
  return cell instanceof Uint8Array ? cell.toHex() : String(cell);
}
