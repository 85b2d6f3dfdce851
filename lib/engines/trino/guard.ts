/**
 * The gateway's way into Trino. Queries run as a user of their own, whom the cluster's access
 * control keeps from writing and from hidden columns. Rules cannot know which snapshot is current,
 * so a query's plan must also scan nothing but this snapshot's allowed tables.
 */

import { findNamed } from "../../core/names.ts";
import type { ResultSet } from "../../core/value.ts";
import { namesIn, tablesRead } from "../../sql/reads.ts";
import { allowedColumns } from "../columns.ts";
import type { AllowedTable, Description, Guard, Limits, SqlError } from "../engine.ts";
import { ResultSize } from "../result_size.ts";
import { hiddenColumn, refusal, timedOut, unknownName } from "../sql_errors.ts";
import { withUnroundedDecimals } from "./arithmetic.ts";
import type { Client, QueryOptions } from "./client.ts";
import { isDenial } from "./errors.ts";
import { columnsOf, queryOf, scansOf } from "./inspect.ts";
import { isStamped, qualified } from "./names.ts";
import type { Exposure } from "./rights.ts";
import { toColumn, toResultSet } from "./types.ts";

/** The longest that a timer can wait. */
const LONGEST_MS = 2 ** 31 - 1;

export class TrinoGuard implements Guard {
  readonly digest: Guard["digest"];
  readonly #client: Client;
  readonly #exposure: Exposure;
  readonly #rounds?: boolean;
  /** What a query of each allowed table scans. */
  readonly #scans: Map<AllowedTable, string[]>;

  constructor(
    client: Client,
    { digest, rounds, ...exposure }: Exposure & Pick<Guard, "digest"> & { rounds?: boolean },
  ) {
    this.#rounds = rounds;
    this.digest = digest;
    this.#client = client;
    this.#exposure = exposure;
    this.#scans = new Map(exposure.entries.flatMap(({ info, target, scans }) => {
      const table = findNamed(exposure.allowed, info.name);
      return table ? [[table, scans ?? [qualified(...target)]]] : [];
    }));
  }

  async describe(text: string, limits: Limits): Promise<Description> {
    const reads = await this.#admit(queryOf(text), limits);
    const sql = await this.#unrounded(text, limits);
    const columns = await this.#within(limits, (at) => columnsOf(this.#client, { sql, ...at }));
    return { columns: columns.map(toColumn), reads };
  }

  async read(text: string, limits: Limits): Promise<Description & ResultSet> {
    const reads = await this.#admit(queryOf(text), limits);
    const sql = await this.#unrounded(text, limits);
    // Trino ignores a subquery's ORDER BY, so the query is cut short and never wrapped in a LIMIT.
    const fetched = await this.#within(
      limits,
      (at) =>
        this.#client.query(sql, {
          ...at,
          mostRows: limits.maxRows + 1,
          size: new ResultSize(),
          unfiltered: true,
        }),
    );
    return { ...toResultSet(fetched), reads };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return Promise.resolve();
  }

  #unrounded(text: string, limits: Limits): Promise<string> {
    if (this.#rounds) return Promise.resolve(queryOf(text));
    return this.#within(
      limits,
      (at) =>
        withUnroundedDecimals(queryOf(text), (sql) => columnsOf(this.#client, { sql, ...at })),
    );
  }

  /** Throws unless the query may run. Its plan names no columns, so those are told from its text. */
  async #admit(sql: string, limits: Limits): Promise<Description["reads"]> {
    const { allowed, entries, home, schema } = this.#exposure;
    const names = namesIn(sql);
    const other = [...names].find((name) => isStamped(name, home) && name !== schema);
    if (other) throw refusal(`snapshot ${other} is not allowed`);
    const named = tablesRead(sql);
    const barred = entries.find(({ info: { name } }) =>
      findNamed(named, name) && !findNamed(allowed, name)
    );
    if (barred) throw unknownName("table", barred.info.name);

    const scans = await this.#within(limits, (at) => scansOf(this.#client, { sql, ...at }))
      .catch((error) => {
        throw isDenial(error) ? this.#explainDenial(error, names) : error;
      });
    const permitted = new Set([...this.#scans.values()].flat());
    const stray = scans.find((table) => !permitted.has(table));
    if (stray) throw notAllowed(stray.replaceAll('"', ""));

    const read = [...this.#scans].filter(([table, own]) =>
      findNamed(named, table.name) || own.some((scan) => scans.includes(scan))
    );
    return Object.fromEntries(read.map(([table]) => [
      table.name,
      allowedColumns(table).map(({ name }) => name)
        .filter((name) => names.has("*") || names.has(name.toLowerCase())),
    ]));
  }

  /** Trino names the table that it refused, but not the column. */
  #explainDenial(denial: SqlError, names: ReadonlySet<string>): SqlError {
    const { allowed, schema } = this.#exposure;
    const catalog = /Cannot access (catalog .+)/.exec(denial.message)?.[1];
    if (catalog) return refusal(`${catalog} is not allowed`);
    const refused = /Cannot select from (?:columns .* in )?table (?:or view )?(.+)/s
      .exec(denial.message)?.[1];
    if (refused === undefined) return denial;
    const name = refused.split(`.${schema}.`)[1]?.replace(/^"|"$/g, "");
    if (name === undefined) return notAllowed(refused);
    const table = findNamed(allowed, name);
    if (!table) return unknownName("table", name);
    const takesAll = ["*", "natural", "table"].some((word) => names.has(word));
    const column = table.hidden.find((name) => names.has(name.toLowerCase())) ??
      table.hidden.find(() => takesAll);
    if (column === undefined) {
      const message = `Trino's rules keep "${this.#client.user}" from ${table.name}, ` +
        "which the config allows: apply those that `tieout grants` prints";
      return refusal(message);
    }
    return hiddenColumn(table.name, column);
  }

  /** Past the time limit, the client cancels the statement in the cluster. */
  async #within<T>(
    { maxSeconds, signal }: Limits,
    ask: (options: QueryOptions) => Promise<T>,
  ): Promise<T> {
    const deadline = AbortSignal.timeout(Math.min(Math.ceil(maxSeconds * 1000), LONGEST_MS));
    try {
      return await ask({
        schema: this.#exposure.schema,
        seconds: maxSeconds + 1,
        signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
      });
    } catch (error) {
      if (error !== deadline.reason) throw error;
      throw timedOut(maxSeconds);
    }
  }
}

function notAllowed(table: string): SqlError {
  return refusal(`table ${table} is not allowed`);
}
