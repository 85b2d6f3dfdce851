/**
 * The gateway's access to PostgreSQL. Two things each keep a query from a hidden value: it runs as a
 * login that is granted only the allowed columns, and it is first inspected, which also keeps it
 * from the catalogs, from functions with side effects, and from whatever else that login could read.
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
import { hiddenColumn, refusal, SEVERAL_STATEMENTS, timedOut, unknownName } from "../sql_errors.ts";
import {
  type Connection,
  type Connections,
  type RawResult,
  sendOne,
  socketOf,
  transaction,
} from "./connections.ts";
import type { Environment } from "./environment.ts";
import { inspect, type Inspection, isPure } from "./inspect.ts";
import { fold, foldNames, quote } from "./names.ts";
import { COUNTING_VIEW, type Store } from "./store.ts";
import { toResultSet } from "./values.ts";
import { ResultSize } from "../result_size.ts";

interface Parts {
  owner: Connections;
  reader: Connections;
  store: Store;
  environment: Environment;
  /** The schemas of the search path that the gateway's login may not use, and so skips. */
  unusable: readonly string[];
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
    return owner.use((connection) => digestRows(connection, { table, path, computedIn }));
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
    const reads = this.#requireAllowed(inspection);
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

  /** If it cannot use a schema, the gateway's login would take another operator or function, with no error. */
  async #requireSameMeaning(sql: string, { tree }: Inspection): Promise<void> {
    const { environment: { work, path }, unusable } = this.#parts;
    if (unusable.length === 0) return;
    const usable = [work, ...path.filter((schema) => !unusable.includes(schema))];
    try {
      if ((await this.#inspect(sql, usable)).tree === tree) return;
    } catch (error) {
      if (!(error instanceof SqlError)) throw error;
    }
    const schemas = unusable.map(quoteName).join(", ");
    throw new SqlError(
      `the query needs a schema that the gateway's login may not use: ${schemas}`,
      {
        kind: "refused",
        hint: `Have an administrator run \`grant usage on schema ${schemas}\` for that login.`,
      },
    );
  }

  #requireAllowed({ relations, functions, lookups }: Inspection): Description["reads"] {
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
    const routine = functions.find((routine) => !isPure(routine));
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
  return store.path(`${COUNTING_VIEW}${sha256(name)}`);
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

/**
 * Runs `work` in a read-only transaction that is rolled back. Past a limit the connection is cut,
 * so the answer never waits on the server, which then ends the query as it would for any lost client.
 */
async function withinLimits<T>(
  connection: Connection,
  { maxSeconds, signal, work }: Limits & { work: () => Promise<T> },
): Promise<T> {
  signal?.throwIfAborted();
  const socket = socketOf(connection);
  const cut = Promise.withResolvers<never>();
  const stop = (reason: unknown) => {
    cut.reject(reason);
    socket.destroy();
  };
  const milliseconds = Math.ceil(maxSeconds * 1000);
  const deadline = performance.now() + milliseconds;
  const tooLong = timedOut(maxSeconds);
  const timer = setTimeout(() => stop(tooLong), milliseconds);
  const size = new ResultSize();
  const count = ({ length }: Uint8Array) => {
    try {
      size.addBytes(length);
    } catch (error) {
      stop(error);
    }
  };
  const abort = () => stop(signal?.reason);
  socket.on("data", count);
  signal?.addEventListener("abort", abort);
  try {
    const limited = async () => {
      // The server's own limit is for a client that hangs. Compiling a plan cannot be interrupted.
      await connection.query(`set local statement_timeout = ${milliseconds + 1000};
        set local jit = off; set local cursor_tuple_fraction = 1`);
      return await work();
    };
    return await Promise.race([
      cut.promise,
      transaction(connection, { mode: "read", work: limited }),
    ]);
  } catch (error) {
    // A process that was held up may hear of the server's own limit before its timer fires.
    throw error instanceof SqlError && performance.now() > deadline ? tooLong : error;
  } finally {
    clearTimeout(timer);
    socket.off("data", count);
    signal?.removeEventListener("abort", abort);
  }
}

/** The first rows of a SELECT. For none, it is planned and not run. */
async function fetchRows(
  connection: Connection,
  { rows, prefix = "", ...select }: Parameters<typeof sendOne>[1] & { rows: number },
): Promise<RawResult> {
  await sendOne(connection, { ...select, prefix: `declare result cursor for ${prefix}` });
  return await sendOne(connection, { sql: `fetch ${Math.min(rows, 2 ** 31 - 1)} from result` });
}

/**
 * Rows are hashed, and their hashes are sorted and hashed in 65,536 groups, so that no value grows
 * large. Receipts hold these digests: a change to how rows are formatted here would fail every one. So
 * they are formatted under the connection's own settings, and sorted as bytes.
 *
 * `computedIn` is for a view. Its rows are those that the login sees, and are formatted afterwards.
 */
async function digestRows(
  connection: Connection,
  { table, path, computedIn }: { table: AllowedTable; path: string; computedIn?: Environment },
): Promise<string> {
  const columns = allowedColumns(table);
  const casts = new Set(Object.keys(table.casts ?? {}));
  const values = columns.map(({ name, type }) =>
    type === "decimal" && !casts.has(name) ? `pg_catalog.trim_scale(${quote(name)})` : quote(name)
  );
  const from = computedIn
    ? withFixedFormatting(`select ${columns.map(({ name }) => quote(name))} from ${path}`)
    : path;
  const sql =
    `select pg_catalog.encode(pg_catalog.sha256(coalesce(pg_catalog.string_agg(hash, '' order by prefix), '')), 'hex')
    from (
      select pg_catalog.substr(hash, 1, 2) as prefix, pg_catalog.sha256(pg_catalog.string_agg(hash, '' order by hash)) as hash
      from (select pg_catalog.sha256(pg_catalog.convert_to(row(${values})::text, 'UTF8')) as hash from ${from}) as hashed
      group by 1
    ) as grouped`;
  const work = () => {
    const send = () => sendOne(connection, { sql });
    return computedIn ? computedIn.within(connection, send) : send();
  };
  return String((await transaction(connection, { mode: "read", work })).rows[0]?.[0]);
}

/** The condition is evaluated once, before any row is given out, and after all have been made. */
function withFixedFormatting(select: string): string {
  return `(with made as materialized (${select}) select * from made where (
    select row(pg_catalog.set_config('timezone', 'UTC', true), pg_catalog.set_config('lc_monetary', 'C', true))
    from (select pg_catalog.count(*) from made) as counted where count is not null
  ) is not null) as seen`;
}
