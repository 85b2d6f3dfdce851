/**
 * Compares a table with the digest that a version 1 receipt has of it. Such a digest is of the table
 * as tieout then made it: with floats for decimals on DuckDB, NULL for empty text, text for lists and
 * percentages, and no zones. So if it differs, the table is made that way once more, beside the
 * snapshot's own and never published.
 */

import { withInputs } from "../build/increment.ts";
import type { Snapshot } from "../build/snapshot.ts";
import { Failure } from "../core/diagnostic.ts";
import { findNamed } from "../core/names.ts";
import { SqlError, type TableInfo } from "../engines/engine.ts";
import type { Gateway } from "../gateway/gateway.ts";
import { withUpstream } from "../project/graph.ts";
import { selectOf } from "../project/model.ts";
import type { Project } from "../project/project.ts";

interface Context {
  snapshot: Pick<Snapshot, "engine" | "tables">;
  project: Project;
}

/** For each snapshot, its tables in their version 1 form, by name. */
const remade = new WeakMap<Context["snapshot"], Map<string, Promise<TableInfo>>>();

/**
 * Such a digest leaves out only the columns that have a hidden one's name, so it may cover some that
 * are hidden because of where they came from. Give the `snapshot` unless it was built as version 1
 * would have, as it is for `verify`.
 */
export async function hasVersion1Digest(
  table: string,
  { digest, gateway, project, snapshot }: Partial<Context> & {
    digest: string;
    gateway: Gateway;
    project: Project;
  },
): Promise<boolean> {
  const upstream = withUpstream(project.tables, [table]);
  const hidden = project.hidden.filter((one) => upstream.has(one.table)).map((one) => one.column);
  if (await gateway.hasDigest(table, { digest, hidden })) return true;
  if (!snapshot) return false;
  try {
    const standIn = await version1Of(table, { project, snapshot });
    return await gateway.hasDigest(table, { digest, hidden, standIn });
  } catch (error) {
    // It cannot be made that way from these files and this SQL.
    if (error instanceof Failure || error instanceof SqlError) return false;
    throw error;
  }
}

function version1Of(name: string, context: Context): Promise<TableInfo> {
  const tables = remade.getOrInsert(context.snapshot, new Map());
  return tables.getOrInsertComputed(name, () => remake(name, context));
}

async function remake(name: string, context: Context): Promise<TableInfo> {
  const { project, snapshot: { engine, tables } } = context;
  const table = findNamed(project.tables, name);
  const built = tables.get(name.toLowerCase());
  if (!table || !built) throw new SqlError(`table ${name} was not built`);
  if (built.history && built.history.loads?.count !== 1) {
    throw new SqlError(`${name} has rows of earlier loads`);
  }
  if ("table" in table) return built;
  const key = crypto.randomUUID();
  const target = `tieout_v1_${key.slice(0, 8)}`;
  if (table.kind !== "model") {
    return await engine.load({ ...table, name: target, hidden: ["*"], isVersion1: true }, key);
  }

  const inputs = new Map<string, string>();
  for (const input of table.dependsOn) {
    const { name: standIn } = await version1Of(input, context);
    if (standIn !== input) inputs.set(input, `select * from ${engine.dialect.quote(standIn)}`);
  }
  const sql = withInputs(selectOf(table), { inputs, dialect: engine.dialect });
  return await engine.build({ name: target, sql, asVersion1: true }, key);
}
