/** The PostgreSQL engine. All the work is done in the server, and only results are fetched. */

import { ProjectError } from "../../core/diagnostic.ts";
import type { ResultSet } from "../../core/value.ts";
import type { Source } from "../../sources/source.ts";
import { tablesRead } from "../../sql/reads.ts";
import { subquery } from "../../sql/statements.ts";
import { standardDialect } from "../dialect.ts";
import type {
  AllowedTable,
  Dialect,
  Engine,
  EngineOptions,
  Guard,
  ModelQuery,
  TableInfo,
} from "../engine.ts";
import { Connections, sendOne, transaction } from "./connections.ts";
import { PostgresGuard, runGrants } from "./guard.ts";
import { linkTable } from "./link.ts";
import { loadFile } from "./load.ts";
import { requireWeakLogin } from "./login.ts";
import { buildModel } from "./model.ts";
import { fold, foldNames, quote } from "./names.ts";
import { sampleStoredTables } from "./samples.ts";
import type { PostgresSettings } from "./settings.ts";
import { Store } from "./store.ts";
import { toResultSet } from "./values.ts";

export class PostgresEngine implements Engine {
  readonly dialect: Dialect = { ...standardDialect, quote };
  readonly concurrency: number;
  readonly #settings: PostgresSettings;
  readonly #owner: Connections;
  readonly #store: Store;
  /** The table behind each live source, by the source's folded name. */
  readonly #live = new Map<string, number>();
  /** Tables made from more than their planned keys stand for. */
  readonly #unrepeatable = new Set<string>();

  static async open(settings: PostgresSettings, options: EngineOptions): Promise<PostgresEngine> {
    await using resources = new AsyncDisposableStack();
    const owner = resources.use(new Connections(settings, settings));
    const store = await Store.open(owner, { ...options, schema: settings.schema });
    resources.move();
    return new PostgresEngine(settings, { owner, store });
  }

  private constructor(
    settings: PostgresSettings,
    { owner, store }: { owner: Connections; store: Store },
  ) {
    this.concurrency = settings.threads;
    this.#settings = settings;
    this.#owner = owner;
    this.#store = store;
  }

  published(): Promise<TableInfo[]> {
    return this.#store.published();
  }

  begin(keys: ReadonlyMap<string, string>): Promise<TableInfo[]> {
    return this.#store.begin(keys);
  }

  async load(source: Source, key: string): Promise<TableInfo> {
    const { name } = source;
    const path = this.#store.path(name);
    const loaded = await this.#owner.use((connection) => loadFile(connection, { source, path }));
    return this.#store.record({ name, key, ...loaded }, "built");
  }

  async link({ name, table }: { name: string; table: string }, key: string): Promise<TableInfo> {
    const path = this.#store.path(name);
    const { oid, ...linked } = await this.#owner.use((connection) =>
      linkTable(connection, { table, path })
    );
    this.#live.set(fold(name), oid);
    return this.#store.record({ name, key, ...linked, notes: [] }, "live");
  }

  async build(model: ModelQuery, key: string): Promise<TableInfo> {
    const { name, history } = model;
    const store = this.#store;
    const { inputs, isOpaque, ...built } = await this.#owner.use((connection) =>
      buildModel(connection, { model, store })
    );
    if (isOpaque || inputs.some((input) => this.#unrepeatable.has(input.name))) {
      this.#unrepeatable.add(name);
      key = crypto.randomUUID();
    }
    return store.record({ name, key, ...built, notes: [], history }, "built");
  }

  publish(): Promise<void> {
    return this.#store.publish();
  }

  async read(written: string): Promise<ResultSet> {
    const sql = sampleStoredTables(foldNames(subquery(written)), this.#store);
    const result = await this.#owner.use((connection) => {
      const work = () => sendOne(connection, { prefix: "select * from ", sql, suffix: " as q" });
      return transaction(connection, { mode: "read", work });
    });
    const tables = tablesRead(written).flatMap(({ name }) =>
      this.#store.entries.get(fold(name))?.info ?? []
    );
    return toResultSet(result, { sql: written, tables });
  }

  async guard(
    allowed: readonly AllowedTable[],
    others: readonly AllowedTable[] = [],
  ): Promise<Guard> {
    const { gateway } = this.#settings;
    if (!gateway) throw noGatewayLogin();
    const { user } = gateway;
    const [owner, store] = [this.#owner, this.#store];
    await using resources = new AsyncDisposableStack();
    const reader = resources.use(new Connections(this.#settings, gateway));
    const exposure = {
      user,
      allowed,
      others,
      schemas: [store.schema, store.work],
      live: this.#live,
    };
    await reader.use((connection) => requireWeakLogin(connection, exposure));
    await owner.use((connection) => connection.query(runGrants(allowed, { user, store })));
    resources.move();
    return new PostgresGuard(allowed, { owner, reader, store });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#store[Symbol.asyncDispose]();
    await this.#owner[Symbol.asyncDispose]();
  }
}

function noGatewayLogin(): ProjectError {
  return new ProjectError([{
    code: "no-gateway-login",
    message: "Sessions and queries need a read-only login of their own, and the config names none",
    hint: "Set engine.gateway to { user, password_env }. `tieout grants` prints how to make it.",
  }]);
}
