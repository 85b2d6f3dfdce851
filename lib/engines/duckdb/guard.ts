/**
 * The gateway's way into DuckDB. Views of the allowed columns leak through qualified names, table
 * functions and statistics, so queries never open the snapshot: they run in another process, which
 * can open no file but copies of the allowed values.
 */

import { findNamed } from "../../core/names.ts";
import type { ResultSet } from "../../core/value.ts";
import {
  type AllowedTable,
  type Description,
  type Guard,
  type Limits,
  SqlError,
} from "../engine.ts";
import { configFlags } from "../process/config_flags.ts";
import { ProcessPool } from "../process/pool.ts";
import { Copies } from "./copies.ts";
import type { Database } from "./database.ts";
import { digestRows } from "./digest.ts";
import { storing } from "./errors.ts";
import type { ReaderRequest, ReaderSetup } from "./reader.ts";

export type Readers = ProcessPool<ReaderRequest, Description & ResultSet>;

export function startReaders(): Readers {
  return new ProcessPool({
    module: new URL("./reader.ts", import.meta.url),
    flags: [...configFlags(), "--allow-read", "--allow-env", "--allow-ffi"],
  });
}

export class DuckdbGuard implements Guard {
  readonly #allowed: readonly AllowedTable[];
  readonly #snapshot: Database;
  readonly #copies: Copies;
  readonly #readers: Readers;
  readonly #setup: ReaderSetup;
  /** The tables that queries have asked for so far, each of which has its copy. */
  readonly #copied = new Set<string>();

  constructor(
    folder: string,
    { allowed, snapshot, readers }: {
      allowed: readonly AllowedTable[];
      snapshot: Database;
      readers: Readers;
    },
  ) {
    this.#allowed = allowed;
    this.#snapshot = snapshot;
    this.#readers = readers;
    this.#copies = new Copies(folder, { allowed, snapshot });
    const tables = allowed.map((table) => {
      const { name, columns, hidden } = table;
      return { name, columns, hidden, path: this.#copies.pathOf(table) };
    });
    this.#setup = { folder, tables };
  }

  async describe(sql: string, limits: Limits): Promise<Description> {
    const { columns, reads } = await this.#ask({ sql, rows: 0 }, limits);
    return { columns, reads };
  }

  read(sql: string, limits: Limits): Promise<Description & ResultSet> {
    return this.#ask({ sql, rows: limits.maxRows + 1 }, limits);
  }

  digest(table: AllowedTable): Promise<string> {
    const digest = this.#snapshot.use((connection) => digestRows(connection, table));
    return storing(this.#setup.folder, digest);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#readers[Symbol.asyncDispose]();
  }

  /** DuckDB says which table it misses. That one is copied, off the query's clock, and so on. */
  async #ask(request: Omit<ReaderRequest, "copied">, limits: Limits) {
    while (true) {
      const copied = [...this.#copied];
      try {
        return await this.#readers.ask({ ...request, copied }, { ...limits, setup: this.#setup });
      } catch (error) {
        const missed = error instanceof SqlError && error.cause.kind === "unknown" &&
          error.cause.what === "table" && findNamed(this.#allowed, error.cause.name);
        if (!missed || copied.includes(missed.name)) throw error;
        await storing(this.#setup.folder, this.#copies.make(missed));
        this.#copied.add(missed.name);
      }
    }
  }
}
