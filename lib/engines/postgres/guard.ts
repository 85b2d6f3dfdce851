/**
 * The gateway's way into PostgreSQL. Two things each keep a query from a hidden value: it runs as a
 * login that is granted only the allowed columns, and it is first inspected, which also keeps it
 * from the catalogs, from functions that act, and from whatever else that login could read.
 */

import { sha256 } from "../../core/hash.ts";
import type { ResultSet } from "../../core/value.ts";
import { quoteName } from "../../sql/spelling.ts";
import { statementsOf } from "../../sql/statements.ts";
import { allowedColumns } from "../columns.ts";
import {
  type AllowedTable,
  type Description,
  type Guard,
  type Limits,
  SqlError,
} from "../engine.ts";
import { hiddenColumn, refusal, SEVERAL_STATEMENTS, unknownName } from "../sql_errors.ts";
import type { Connections } from "./connections.ts";
import { digestOf } from "./digest.ts";
import type { Environment } from "./environment.ts";
import { onlyComputes } from "./functions.ts";
import { inspect, type Inspection } from "./inspect.ts";
import { fetchRows, withinLimits } from "./limits.ts";
import { fold, foldNames, quote } from "./names.ts";
import { DERIVED, type Store } from "./store.ts";
import { toResultSet } from "./values.ts";

interface Parts {
  owner: Connections;
  reader: Connections;
  store: Store;
  environment: Environment;
  /** The schemas of the search path that the gateway's login may not use, and so passes over. */
  closedSchemas: readonly string[];
  /** The live sources that are views, by folded name. */
  computed: ReadonlySet<string>;
}

export class PostgresGuard implements Guard {
  readonly #allowed: ReadonlyMap<string, AllowedTable>;
  readonly #parts: Parts;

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

  digest(table: AllowedTable): Promise<string> {
    const { owner, store, environment, computed } = this.#parts;
    const path = store.path(table.name);
    const computedIn = computed.has(fold(table.name)) ? environment : undefined;
    return owner.use((connection) => digestOf(connection, { table, path, computedIn }));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#parts.reader[Symbol.asyncDispose]();
  }

  async #run(written: string, { rows, ...limits }: Limits & { rows: number }) {
    const { reader, environment, store } = this.#parts;
    const [statement = "", ...others] = statementsOf(written);
    if (others.length > 0) throw refusal(SEVERAL_STATEMENTS);
    const sql = foldNames(statement);
    const inspection = await this.#inspect(sql);
    const reads = this.#judge(inspection);
    await this.#requireSameMeaning(sql, inspection);
    const tables = Object.keys(reads).flatMap((name) => this.#allowed.get(fold(name)) ?? []);
    const standIns = tables.filter(isOnlyCounted)
      .map((table) => `${quote(table.name)} as (table ${rowsPath(table, store)})`);
    const around = standIns.length > 0
      ? { prefix: `with ${standIns} select * from (\n`, suffix: "\n) as q" }
      : {};
    const result = await reader.use((connection) => {
      const fetch = () => fetchRows(connection, { ...around, sql, rows });
      return withinLimits(connection, {
        ...limits,
        work: () => environment.within(connection, fetch),
      });
    });
    const { moneyScale } = environment;
    return { reads, ...toResultSet(result, { sql: statement, tables, moneyScale }) };
  }

  #inspect(sql: string, path?: readonly string[]): Promise<Inspection> {
    const { owner, environment } = this.#parts;
    return owner.use((connection) => inspect(connection, { sql, environment, path }));
  }

  /** Without a schema, the gateway's login would take another operator or function, in silence. */
  async #requireSameMeaning(sql: string, { tree }: Inspection): Promise<void> {
    const { environment: { work, path }, closedSchemas } = this.#parts;
    if (closedSchemas.length === 0) return;
    const usable = [work, ...path.filter((schema) => !closedSchemas.includes(schema))];
    try {
      if ((await this.#inspect(sql, usable)).tree === tree) return;
    } catch (error) {
      if (!(error instanceof SqlError)) throw error;
    }
    const schemas = closedSchemas.map(quoteName).join(", ");
    throw new SqlError(
      `the query needs a schema that the gateway's login may not use: ${schemas}`,
      {
        kind: "refused",
        hint: `Have an administrator run \`grant usage on schema ${schemas}\` for that login.`,
      },
    );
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

function isOnlyCounted(table: AllowedTable): boolean {
  return allowedColumns(table).length === 0;
}

/** To count a table's rows takes a right to one of its columns, so this view of it has none. */
function rowsPath({ name }: AllowedTable, store: Store): string {
  return store.path(`${DERIVED}${sha256(name)}`);
}

/** What the gateway's login is granted for one run. It all ends with the run's schema. */
export function runGrants(
  allowed: readonly AllowedTable[],
  { user, store }: { user: string; store: Store },
): string {
  const [schema, login] = [store.work, user].map(quoteName);
  const selects = allowed.flatMap((table) => {
    const open = allowedColumns(table).map(({ name }) => quote(name));
    const path = store.path(table.name);
    if (!isOnlyCounted(table)) return [`grant select (${open}) on ${path} to ${login}`];
    const rows = rowsPath(table, store);
    return [
      `create or replace view ${rows} as select from ${path}`,
      `grant select on ${rows} to ${login}`,
    ];
  });
  return [`grant usage on schema ${schema} to ${login}`, ...selects].join(";");
}
