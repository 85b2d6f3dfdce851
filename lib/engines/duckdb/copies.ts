/** For each allowed table, a database file of its own, with NULL in place of each hidden value. */

import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { hashJson } from "../../core/hash.ts";
import { quoteName, writeLiteral } from "../../sql/spelling.ts";
import type { AllowedTable } from "../engine.ts";
import type { Database } from "./database.ts";

/** A copy is made when first asked for, and kept while `key` and `hidden` stand. */
export class Copies {
  readonly #folder: string;
  readonly #snapshot: Database;
  readonly #making = new Map<string, Promise<void>>();

  /** Erases whatever is no copy of an `allowed` table, and with it any newly hidden value. */
  constructor(
    folder: string,
    { allowed, snapshot }: { allowed: readonly AllowedTable[]; snapshot: Database },
  ) {
    this.#folder = folder;
    this.#snapshot = snapshot;
    mkdirSync(folder, { recursive: true });
    const current = new Set(allowed.map(stemOf));
    for (const file of readdirSync(folder)) {
      if (current.has(file.replace(/\.duckdb$/, ""))) continue;
      rmSync(join(folder, file), { recursive: true });
    }
  }

  pathOf(table: AllowedTable): string {
    return join(this.#folder, `${stemOf(table)}.duckdb`);
  }

  make(table: AllowedTable): Promise<void> {
    const making = this.#making.get(table.name) ?? this.#copy(table);
    this.#making.set(table.name, making);
    return making;
  }

  /** The file gets its name only when it is whole. */
  async #copy(table: AllowedTable): Promise<void> {
    const path = this.pathOf(table);
    if (existsSync(path)) return;
    const partial = `${path}.partial`;
    const [copy, name] = [stemOf(table), quoteName(table.name)];
    // The blank has the column's type, so that a query that names it gets as far as its refusal.
    const blanks = table.hidden.map(quoteName).map((c) => `cast_to_type(null, ${c}) as ${c}`);
    const values = blanks.length > 0 ? `* replace (${blanks})` : "*";
    await this.#snapshot.run(`attach ${writeLiteral(partial)} as ${copy} (type duckdb)`);
    try {
      await this.#snapshot.run(
        `create table ${copy}.${name} as select ${values} from ${name}; checkpoint ${copy}`,
      );
    } finally {
      await this.#snapshot.run(`detach ${copy}`);
    }
    await Deno.rename(partial, path);
  }
}

function stemOf({ name, key, hidden }: AllowedTable): string {
  return `copy_${hashJson({ name, key, hidden }).slice(0, 32)}`;
}
