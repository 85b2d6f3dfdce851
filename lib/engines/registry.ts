/** The engines that a config can name. Each loads only when it is the one in use. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Engine, EngineOptions, TableInfo } from "./engine.ts";
import { postgresSettings } from "./postgres/settings.ts";
import type { TableAccess } from "./server/access.ts";
import { trinoSettings } from "./trino/settings.ts";

/** Each keeps its snapshot in the output folder, as `snapshot.NAME`. */
const EMBEDDED = ["sqlite", "duckdb"] as const;

export const DEFAULT_ENGINE = "duckdb";
/** That of 0.1.0. */
export const FORMER_DEFAULT_ENGINE = "sqlite";

export const engineSettings = z.union([
  z.enum(EMBEDDED),
  z.discriminatedUnion("kind", [postgresSettings, trinoSettings]),
]).default(DEFAULT_ENGINE);

type EngineSettings = z.output<typeof engineSettings>;

/** For a reader, or for the macros of its dialect. No code branches on it. */
export function engineName(settings: EngineSettings): string {
  return isServer(settings) ? settings.kind : settings;
}

/** It has logins and tables of its own. */
export function isServer(settings: EngineSettings): settings is Exclude<EngineSettings, string> {
  return typeof settings !== "string";
}

/** Where the snapshot is kept, for a reader. Output folders store it, and compare it. */
export function storeName(settings: EngineSettings): string {
  if (!isServer(settings)) return `the snapshot of engine "${settings}"`;
  const server = settings.kind === "postgres"
    ? `${settings.host}:${settings.port}/${settings.database}`
    : `${new URL(settings.url).host}/${settings.catalog}`;
  return `the schema ${settings.schema} of engine "${settings.kind}" at ${server}`;
}

/** What other engines have published in an output folder. The caller holds its lock. */
export async function otherSnapshots(
  settings: EngineSettings,
  folder: string,
): Promise<{ store: string; tables: TableInfo[] }[]> {
  const found = [];
  for (const other of EMBEDDED) {
    if (other === settings || !existsSync(join(folder, `snapshot.${other}`))) continue;
    await using engine = await openEngine(other, { folder, guarded: false });
    found.push({ store: storeName(other), tables: await engine.published() });
  }
  return found;
}

export async function openEngine(
  settings: EngineSettings,
  options: EngineOptions,
): Promise<Engine> {
  if (settings === "sqlite") return new (await import("./sqlite/engine.ts")).SqliteEngine(options);
  if (settings === "duckdb") return (await import("./duckdb/open.ts")).openDuckdb(options);
  switch (settings.kind) {
    case "postgres":
      return (await import("./postgres/engine.ts")).PostgresEngine.open(settings, options);
    case "trino":
      return new (await import("./trino/engine.ts")).TrinoEngine(settings, options);
  }
}

/** What `tieout grants` prints. Undefined for an engine that has no logins. */
export async function grantsFor(
  settings: EngineSettings,
  tables: readonly TableAccess[],
): Promise<string | undefined> {
  if (!isServer(settings)) return;
  switch (settings.kind) {
    case "postgres":
      return (await import("./postgres/grants.ts")).grantsScript(settings, tables);
    case "trino":
      return (await import("./trino/grants.ts")).accessRules(settings, tables);
  }
}
