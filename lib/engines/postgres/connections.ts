/** One login's connections to the server. */

// @ts-types="@types/pg"
import {
  Client,
  type ClientConfig,
  DatabaseError,
  Pool,
  type PoolClient,
  type QueryArrayConfig,
  type QueryArrayResult,
} from "pg";
import { Failure, messageOf, ProjectError } from "../../core/diagnostic.ts";
import { SqlError } from "../engine.ts";
import { isStatementError, toSqlError } from "./errors.ts";
import { workSchema } from "./names.ts";
import type { Login, PostgresSettings } from "./settings.ts";

export type Connection = PoolClient;
export type RawResult = QueryArrayResult<(string | null)[]>;

const CONNECT_SECONDS = 10;
const THIS_MACHINE = /^(localhost|127(\.\d+){3}|::1|\/.*)$/;

/**
 * Sent on connecting, and so they win over what the server, the database or the role sets. For a
 * user's SQL, `environment.ts` puts back those that change its meaning.
 */
const SESSION = {
  timezone: "UTC",
  datestyle: "ISO,MDY",
  intervalstyle: "postgres",
  extra_float_digits: 3,
  bytea_output: "hex",
  lc_monetary: "C",
  lc_numeric: "C",
  lc_time: "C",
  standard_conforming_strings: "on",
  transform_null_equals: "off",
  idle_session_timeout: 0,
  // A query ends, and a lock is freed, when its client has gone.
  client_connection_check_interval: 100,
  tcp_keepalives_idle: 30,
};

/** Set on the pool, this limit would also cover the wait for a connection that is in use. */
class TimedClient extends Client {
  constructor(config?: ClientConfig) {
    super({
      ...config,
      password: config?.password,
      connectionTimeoutMillis: CONNECT_SECONDS * 1000,
    });
  }
}

export class Connections implements AsyncDisposable {
  readonly #pool: Pool;
  readonly #where: string;
  readonly #login: Login;
  #lost?: ProjectError;

  constructor(settings: PostgresSettings, login: Login, { asPsql = false } = {}) {
    const { host, port, database, schema, threads } = settings;
    const password = passwordOf(login);
    const session = asPsql ? {} : { ...SESSION, search_path: `${workSchema(schema)},pg_temp` };
    this.#where = `PostgreSQL at ${host}:${port}/${database}`;
    this.#login = login;
    this.#pool = new Pool({
      host,
      port,
      database,
      user: login.user,
      // As a function, it keeps the driver from looking for a password of its own.
      password: () => password,
      ssl: settings.ssl ?? !THIS_MACHINE.test(host),
      application_name: "tieout",
      // Left empty, the driver would send PGOPTIONS.
      options: Object.entries(session).map(([name, value]) => `-c ${name}=${value}`).join(" ") ||
        " ",
      keepAlive: true,
      keepAliveInitialDelayMillis: 10_000,
      // One more than `threads`, which holds the writer's lock.
      max: threads + 1,
      idleTimeoutMillis: 0,
      Client: TimedClient,
    });
    // With no listener, a broken connection would end the process. Whoever uses it next gets the error.
    this.#pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  }

  /** Lends a connection. Throws a `SqlError` for a statement, and a `ProjectError` for the server. */
  async use<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    const connection = await this.#connect();
    try {
      const result = await work(connection);
      if (this.#lost) throw this.#lost;
      return result;
    } catch (error) {
      throw this.#lost ?? this.explain(error, connection);
    } finally {
      connection.release(isBroken(connection));
    }
  }

  /** A connection to keep until it is released. If it is lost, all other work fails too. */
  async hold(): Promise<Connection> {
    const connection = await this.#connect();
    return connection.on("error", (error) => this.#lost ??= this.#loss(error));
  }

  #loss(error: unknown): ProjectError {
    return new ProjectError([{
      code: "server-lost",
      message: `${this.#where} failed during the run: ${messageOf(error)}`,
      hint: "Run again once the server is back. The published snapshot is intact.",
    }]);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#pool.end();
  }

  async #connect(): Promise<Connection> {
    if (this.#lost) throw this.#lost;
    try {
      return await this.#pool.connect();
    } catch (error) {
      const { user, password_env = "a variable that password_env names" } = this.#login;
      const [cause] = error instanceof AggregateError ? error.errors : [error];
      const isRefused = error instanceof DatabaseError && /^(28|42501)/.test(error.code ?? "");
      throw new ProjectError([{
        code: isRefused ? "login-refused" : "server-unreachable",
        message: `Cannot connect to ${this.#where} as ${user}: ${messageOf(cause)}`,
        hint: isRefused
          ? `Check the password in ${password_env}. \`tieout grants\` prints how to make the login.`
          : "Check that the server runs, and the engine's host, port, database and ssl settings.",
      }]);
    }
  }

  /** An error that was thrown while `connection` was in use, as `Engine` must throw it. */
  explain(error: unknown, connection: Connection): unknown {
    if (error instanceof SqlError || error instanceof Failure || error instanceof ProjectError) {
      return error;
    }
    if (isStatementError(error)) return toSqlError(error, { sql: "" });
    return error instanceof DatabaseError || isBroken(connection) ? this.#loss(error) : error;
  }
}

/** Runs `work` in a transaction, which is committed only if it may write and `work` succeeds. */
export async function transaction<T>(
  connection: Connection,
  { mode, work }: { mode: "write" | "rollback" | "read"; work: () => Promise<T> },
): Promise<T> {
  // A session's advisory locks outlive a rollback.
  const undo = mode === "read" ? "rollback; select pg_advisory_unlock_all()" : "rollback";
  // With this off, a statement that a row policy would narrow is an error, however deep in views or
  // functions the table is. It is set here, as a pooler can drop what is sent on connecting.
  await connection.query(
    `begin ${mode === "read" ? "read only" : "read write"}; set local row_security = off`,
  );
  try {
    const result = await work();
    await connection.query(mode === "write" ? "commit" : undo);
    return result;
  } catch (error) {
    // The first error is the one that explains.
    await connection.query(undo).catch(() => {});
    throw error;
  }
}

/** Sends a user's SQL within a statement of ours. The protocol allows no second statement. */
export async function sendOne(
  connection: Connection,
  { prefix = "", sql, suffix = "" }: { prefix?: string; sql: string; suffix?: string },
): Promise<RawResult> {
  const query: QueryArrayConfig & { queryMode: "extended" } = {
    text: prefix + sql + suffix,
    queryMode: "extended",
    rowMode: "array",
    types: { getTypeParser: () => (text: string) => text },
  };
  try {
    return await connection.query(query);
  } catch (error) {
    throw isStatementError(error) ? toSqlError(error, { sql, prefix }) : error;
  }
}

export function socketOf(connection: Connection) {
  return connection.connection.stream;
}

function isBroken(connection: Connection): boolean {
  return !socketOf(connection).writable;
}

function passwordOf({ user, password_env }: Login): string {
  const password = password_env === undefined ? "" : Deno.env.get(password_env);
  if (password !== undefined) return password;
  throw new ProjectError([{
    code: "missing-secret",
    message: `The environment variable ${password_env} is not set`,
    hint: `Set it to the password of the PostgreSQL login ${user}.`,
  }]);
}
