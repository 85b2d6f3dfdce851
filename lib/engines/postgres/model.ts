/** A model's table, made so that the model itself can write nothing. */

import { sha256 } from "../../core/hash.ts";
import { quoteName } from "../../sql/spelling.ts";
import { requireDistinctNames } from "../columns.ts";
import { SqlError, type TableInfo } from "../engine.ts";
import { refusal } from "../sql_errors.ts";
import { type Connection, sendOne, transaction } from "./connections.ts";
import type { Environment } from "./environment.ts";
import { acts, onlyComputes } from "./functions.ts";
import { inspect, type Relation } from "./inspect.ts";
import { fold, foldNames, quote } from "./names.ts";
import { sampleStoredTables } from "./samples.ts";
import type { Entry, Store } from "./store.ts";
import { castsOf, columnsOf, isNumericType } from "./values.ts";

// CREATE TABLE AS cannot start in a read-only transaction, but it can go on in one. The server
// evaluates this once, before any row. It rules out a parallel plan, so it is used only if needed.
const TURN_READ_ONLY =
  "where (select pg_catalog.set_config('transaction_read_only', 'on', true)) is not null";

// Up to PostgreSQL 15, these can be written in a read-only transaction.
const LARGE_OBJECT_WRITES = `select sum(n_tup_ins + n_tup_upd + n_tup_del) as writes
  from pg_stat_xact_sys_tables where relname in ('pg_largeobject', 'pg_largeobject_metadata')`;

interface BuiltModel extends Pick<TableInfo, "columns" | "rows" | "casts"> {
  /** The tables that it read. */
  inputs: TableInfo[];
  /** It calls a function that could read anything, or be redefined. */
  isOpaque: boolean;
}

export async function buildModel(
  connection: Connection,
  { model, store, environment }: {
    model: { name: string; sql: string };
    store: Store;
    environment: Environment;
  },
): Promise<BuiltModel> {
  const sql = sampleStoredTables(foldNames(model.sql), store);
  const replaces = store.entries.has(fold(model.name));
  const path = store.path(replaces ? `_tieout_next_${sha256(model.name)}` : model.name);
  const { relations, functions } = await inspect(connection, { sql, environment });
  const entries = relations.map((relation) => entryOf(relation, store));
  const acting = functions.find(acts);
  if (acting) throw refusal(`a model cannot call ${acting.name}, which can change the server`);
  const isOpaque = !functions.every(onlyComputes) || !environment.isRepeatable(sql);
  const runsOtherCode = isOpaque || entries.some(({ place }) => place === "live");

  const fields = await fieldsOf(connection, { sql, environment });
  const rows = await createTable(connection, { path, sql, environment, runsOtherCode });

  const whole = await wholeColumns(connection, { path, fields });
  if (replaces) {
    // A kept table is only a view here, so the published one is untouched.
    await connection.query(
      `drop view ${store.path(model.name)}; alter table ${path} rename to ${quote(model.name)}`,
    );
  }
  const inputs = entries.map(({ info }) => info);
  const columns = columnsOf(fields, {
    sql: model.sql,
    tables: inputs,
    isWhole: (i) => whole[i] === "t",
  });
  return { columns, rows, ...castsOf(fields, columns), inputs, isOpaque };
}

interface Query {
  sql: string;
  environment: Environment;
}

/** Stores the rows of a SELECT, in its own types and collations, and counts them. */
export async function createTable(
  connection: Connection,
  { path, sql, environment, runsOtherCode, isUnlogged }: Query & {
    path: string;
    runsOtherCode: boolean;
    isUnlogged?: boolean;
  },
): Promise<number> {
  const create = (filter = "") =>
    environment.within(connection, () =>
      sendOne(connection, {
        prefix: `create ${isUnlogged ? "unlogged " : ""}table ${path} as select * from (\n`,
        sql,
        suffix: `\n) as q ${filter}`,
      }));
  const { rowCount } = await transaction(connection, {
    mode: "write",
    work: () => runsOtherCode ? leavingNoTrace(connection, () => create(TURN_READ_ONLY)) : create(),
  }).finally(() => runsOtherCode && connection.query("discard all"));
  await connection.query(`analyze ${path}`);
  return rowCount ?? 0;
}

type Fields = Awaited<ReturnType<typeof fieldsOf>>;

export async function fieldsOf(connection: Connection, { sql, environment }: Query) {
  const { fields } = await environment.read(
    connection,
    { prefix: "select * from (\n", sql, suffix: "\n) as q limit 0" },
  );
  requireDistinctNames(fields);
  return fields;
}

/** A table that is no source would escape the cache's keys, and the hiding of columns. */
function entryOf({ schema, name }: Relation, store: Store): Entry {
  const entry = store.entries.get(name);
  const isOurs = schema === store.work || schema === store.schema && entry?.place === "kept";
  if (entry && isOurs) return entry;
  throw new SqlError(
    `${schema}.${name} is no source: declare it as sources.NAME.table, and read it by that name`,
  );
}

async function leavingNoTrace<T>(connection: Connection, work: () => Promise<T>): Promise<T> {
  const writes = async () => (await connection.query(LARGE_OBJECT_WRITES)).rows[0].writes;
  const before = await writes();
  const result = await work();
  if (await writes() !== before) throw refusal("a model cannot write a large object");
  return result;
}

/** For each `numeric` column, "t" if it has values and none has a fraction. */
async function wholeColumns(
  connection: Connection,
  { path, fields }: { path: string; fields: Fields },
) {
  const isNumeric = ({ dataTypeID }: Fields[number]) => isNumericType(dataTypeID);
  if (!fields.some(isNumeric)) return [];
  const tests = fields.map((field) =>
    isNumeric(field) ? `max(scale(${quoteName(field.name)})) = 0` : "null"
  );
  return (await sendOne(connection, { sql: `select ${tests} from ${path}` })).rows.flat();
}
