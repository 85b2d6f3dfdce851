/**
 * The gateway's way into PostgreSQL. Two things each keep a query from a hidden value: it runs as a
 * login that is granted only the allowed columns, and it is first inspected, which also keeps it
 * from the catalogs, from functions that act, and from whatever else that login could read.
 */

import { hashJson } from "../../core/hash.ts";
import type { ResultSet } from "../../core/value.ts";
import { quoteName } from "../../sql/spelling.ts";
import { statementsOf } from "../../sql/statements.ts";
import { allowedColumns } from "../columns.ts";
import type { AllowedTable, Description, Guard, Limits } from "../engine.ts";
import { hiddenColumn, refusal, SEVERAL_STATEMENTS, unknownName } from "../sql_errors.ts";
import { type Connections, sendOne, transaction } from "./connections.ts";
import { digestSql } from "./digest.ts";
import { onlyComputes } from "./functions.ts";
import { inspect, type Inspection } from "./inspect.ts";
import { fetchRows, withinLimits } from "./limits.ts";
import { fold, foldNames, quote } from "./names.ts";
import type { Store } from "./store.ts";
import { toResultSet } from "./values.ts";

interface Parts {
  owner: Connections;
  reader: Connections;
  store: Store;
}

export class PostgresGuard implements Guard {
  readonly #allowed: ReadonlyMap<string, AllowedTable>;
  readonly #parts: Parts;
  readonly #digests = new Map<string, string>();

  /** Takes over `reader`, and closes it. */
  constructor(allowed: readonly AllowedTable[], parts: Parts) {
    this.#allowed = new Map(allowed.map((table) => [fold(table.name), table]));
    this.#parts = parts;
  }

  async describe(sql: string, limits: Limits): Promise<Description> {
    const { columns, reads } = await this.#run(sql, { ...limits, rows: 0 });
    return { columns, reads };
  }

  read(sql: string, limits: Limits): Promise<Description & ResultSet> {
    return this.#run(sql, { ...limits, rows: limits.maxRows + 1 });
  }

  async digest(table: AllowedTable, { isSecret = false } = {}): Promise<string> {
    const { owner, store } = this.#parts;
    const { name, key, hidden } = table;
    const topic = hashJson({ digest: name, key, hidden });
    const compute = () =>
      owner.use(async (connection) => {
        const work = () => sendOne(connection, { sql: digestSql(table, store.path(name)) });
        return String((await transaction(connection, { mode: "read", work })).rows[0]?.[0]);
      });
    if (isSecret) return await compute();
    const digest = this.#digests.get(topic) ?? await store.remember({ name, topic }, compute);
    this.#digests.set(topic, digest);
    return digest;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#parts.reader[Symbol.asyncDispose]();
  }

  async #run(written: string, { rows, ...limits }: Limits & { rows: number }) {
    const { owner, reader } = this.#parts;
    const [statement = "", ...others] = statementsOf(written);
    if (others.length > 0) throw refusal(SEVERAL_STATEMENTS);
    const sql = foldNames(statement);
    const reads = this.#judge(await owner.use((connection) => inspect(connection, sql)));
    const result = await reader.use((connection) =>
      withinLimits(connection, { ...limits, work: () => fetchRows(connection, { sql, rows }) })
    );
    const tables = Object.keys(reads).flatMap((name) => this.#allowed.get(fold(name)) ?? []);
    return { reads, ...toResultSet(result, { sql: statement, tables }) };
  }

  #judge({ relations, functions, lookups }: Inspection): Description["reads"] {
    const reads = relations.map(({ schema, name, columns }) => {
      const isOurs = schema === this.#parts.store.work;
      const table = isOurs ? this.#allowed.get(name) : undefined;
      if (!table) {
        const known = isOurs && this.#parts.store.entries.get(name)?.info.name;
        throw known
          ? unknownName("table", known)
          : refusal(`table ${schema}.${name} is not allowed`);
      }
      const names = table.columns.map((column) => column.name)
        .filter((_, i) => columns === "all" || columns.includes(i));
      const hidden = names.find((column) => table.hidden.includes(column));
      if (hidden === undefined) return [table.name, names] as const;
      throw hiddenColumn(table.name, hidden);
    });
    const routine = functions.find((routine) => !onlyComputes(routine));
    if (routine) throw refusal(`function ${routine.name} is not allowed`);
    if (lookups.length > 0) throw refusal(`type ${lookups[0]} is not allowed`);
    return Object.fromEntries(reads);
  }
}

/** What the gateway's login is granted for one run. It all ends with the run's schema. */
export function runGrants(
  allowed: readonly AllowedTable[],
  { user, store }: { user: string; store: Store },
): string {
  const [schema, login] = [store.work, user].map(quoteName);
  const selects = allowed.flatMap((table) => {
    const open = allowedColumns(table).map(({ name }) => quote(name));
    return open.length > 0
      ? [`grant select (${open}) on ${store.path(table.name)} to ${login}`]
      : [];
  });
  return [`grant usage on schema ${schema} to ${login}`, ...selects].join(";");
}
