/**
 * The gateway's access to SQLite. SQLite's authorizer misses the columns of USING and NATURAL
 * joins, so queries never open the snapshot: they run in another process, on a file that holds only
 * allowed values, with NULL in place of each hidden one.
 */

import { join } from "node:path";
import type { DatabaseSync, SQLOutputValue } from "node:sqlite";
import { hashJson } from "../../core/hash.ts";
import { isNumeric, type ResultSet } from "../../core/value.ts";
import { quoteName } from "../../sql/spelling.ts";
import type { AllowedTable, Description, Guard, Limits } from "../engine.ts";
import { ProcessPool } from "../process/pool.ts";
import { withStorageErrors } from "./errors.ts";
import type { ExactQuery } from "./arithmetic.ts";
import type { ReaderRequest, ReaderSetup } from "./reader.ts";
import { RowWriter, streamRows } from "./values.ts";
import { Store } from "./store.ts";
import { createHash } from "node:crypto";
import { allowedColumns } from "../columns.ts";

interface Copy {
  name: string;
  key: string;
  /** A copy starts empty, and gets its rows when a query first reads it. */
  filled: boolean;
}

export type Readers = ProcessPool<ReaderRequest, Description & ResultSet>;

export function startReaders(): Readers {
  return new ProcessPool({
    module: new URL("./reader.ts", import.meta.url),
    // Deno lets SQLite attach other files only in a process that has every permission.
    flags: ["--no-config", "--no-npm", "--allow-read"],
  });
}

export class SqliteGuard implements Guard {
  readonly #folder: string;
  readonly #allowed: readonly AllowedTable[];
  readonly #snapshot: DatabaseSync;
  readonly #copies: Store<Copy>;
  readonly #readers: Readers;
  readonly #setup: ReaderSetup;
  readonly #exact: (sql: string) => ExactQuery;

  constructor(
    folder: string,
    { allowed, snapshot, readers, exact }: {
      allowed: readonly AllowedTable[];
      snapshot: DatabaseSync;
      readers: Readers;
      exact(sql: string): ExactQuery;
    },
  ) {
    const path = join(folder, "allowed.sqlite");
    this.#folder = folder;
    this.#readers = readers;
    this.#exact = exact;
    this.#allowed = allowed;
    this.#snapshot = snapshot;
    // A table can be filled while a query reads another, and a newly hidden value is erased.
    this.#copies = Store.open(path, [
      "synchronous = off",
      "journal_mode = wal",
      "synchronous = normal",
      "secure_delete = on",
    ]);
    this.#createCopies();
    this.#copies.database.exec("commit");
    const tables = allowed.map(({ name, columns, hidden }) => ({ name, columns, hidden }));
    this.#setup = { path, tables };
  }

  async describe(sql: string, limits: Limits): Promise<Description> {
    const { columns, reads } = await this.#ask({ sql, rows: 0 }, limits);
    const { types } = this.#exact(sql);
    // The reader calls every computed column a float, which will do for any number.
    const typed = columns.map(({ name, type }, i) => {
      const known = types[i];
      return { name, type: type === "float" && known && !isNumeric(known) ? known : type };
    });
    return { columns: typed, reads };
  }

  async read(sql: string, limits: Limits): Promise<Description & ResultSet> {
    const { reads } = await this.#ask({ sql, rows: 0 }, limits);
    for (const table of this.#allowed) {
      if (Object.hasOwn(reads, table.name)) {
        await withStorageErrors(this.#folder, () => this.#fill(table));
      }
    }
    return await this.#ask({ sql: this.#exact(sql).sql, rows: limits.maxRows + 1 }, limits);
  }

  digest(table: AllowedTable): Promise<string> {
    return withStorageErrors(this.#folder, () => digestRows(this.#snapshot, table));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#readers[Symbol.asyncDispose]();
    this.#copies[Symbol.dispose]();
  }

  #ask(request: ReaderRequest, limits: Limits): Promise<Description & ResultSet> {
    return this.#readers.ask(request, { ...limits, setup: this.#setup });
  }

  #createCopies(): void {
    this.#copies.keepOnly(new Map(this.#allowed.map((table) => [table.name, keyOf(table)])));
    for (const table of this.#allowed) {
      if (this.#copies.entries.has(table.name.toLowerCase())) continue;
      const definitions = this.#snapshot.prepare("select name, type from pragma_table_info(?)")
        .all(table.name).map(({ name, type }) => `${quoteName(String(name))} ${type}`);
      this.#copies.database.exec(`create table ${quoteName(table.name)} (${definitions})`);
      this.#copies.record(this.#copyOf(table));
    }
  }

  #copyOf(table: AllowedTable): Copy {
    return this.#copies.entries.get(table.name.toLowerCase()) ??
      { name: table.name, key: keyOf(table), filled: false };
  }

  #fill(table: AllowedTable): void {
    const copy = this.#copyOf(table);
    if (copy.filled) return;
    const values = table.columns.map(({ name }) =>
      table.hidden.includes(name) ? "null" : quoteName(name)
    );
    const rows = streamRows(this.#snapshot, `select ${values} from ${quoteName(table.name)}`);
    this.#copies.database.exec("begin immediate");
    const writer = new RowWriter(this.#copies.database, {
      table: table.name,
      width: values.length,
    });
    writer.write(rows);
    writer.end();
    this.#copies.record({ ...copy, filled: true });
    this.#copies.database.exec("commit");
  }
}

function keyOf({ key, hidden }: AllowedTable): string {
  return hashJson({ key, hidden });
}

/** Characters handed to the hash at once. A call for each row would cost more than the hashing. */
const CHUNK = 1 << 16;
/** A table may have more columns than a function may have arguments. */
const MOST_ARGUMENTS = 100;

/** Receipts hold these digests: a change to how rows are spelt here would fail every one. */
function digestRows(database: DatabaseSync, table: AllowedTable): string {
  const allowed = allowedColumns(table);
  const values = allowed.length > 0 ? allowed.map(({ name }) => quoteName(name)) : ["null"];
  const hash = createHash("sha256");
  let text = "";
  // Rows reach a function faster than they are fetched, and with no text cut short at a NUL.
  database.function("_tieout_hash", { varargs: true, useBigIntArguments: true }, (...cells) => {
    text += `${cells.map(spell).join()}\n`;
    if (text.length >= CHUNK) {
      hash.update(text);
      text = "";
    }
    return null;
  });
  const calls: string[] = [];
  for (let i = 0; i < values.length; i += MOST_ARGUMENTS) {
    calls.push(`count(_tieout_hash(${values.slice(i, i + MOST_ARGUMENTS)}))`);
  }
  // With a LIMIT, SQLite may not drop a subquery's ORDER BY.
  const sorted = `select ${values} from ${quoteName(table.name)} order by ${values} limit -1`;
  database.prepare(`select ${calls} from (${sorted})`).get();
  return hash.update(text).digest("hex");
}

/** Values that sort as equal, such as 1 and 1.0, are spelt alike, and no others are. */
function spell(cell: SQLOutputValue): string {
  if (typeof cell === "string") return JSON.stringify(cell);
  if (cell instanceof Uint8Array) return `x${cell.toHex()}`;
  return String(typeof cell === "number" && Number.isInteger(cell) ? BigInt(cell) : cell);
}
