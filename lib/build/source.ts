/** Brings a source into the snapshot: a file is loaded, and a server's table is linked. */

import { Failure, ProjectError } from "../core/diagnostic.ts";
import type { Progress } from "../core/progress.ts";
import { type Engine, SqlError, type TableInfo } from "../engines/engine.ts";
import type { Project } from "../project/project.ts";
import type { LiveTable, SourceTable } from "../project/sources.ts";
import type { SourceFiles } from "./source_files.ts";

interface Target {
  engine: Engine;
  key: string;
}

/** Throws a `Failure` for a file that is bad, or that changes meanwhile. */
export async function loadFile(
  source: SourceTable,
  { engine, key, hidden, files, onEvent }: Target & Progress & {
    hidden: string[];
    files: SourceFiles;
  },
): Promise<TableInfo> {
  const failure = (cause: string, hint: string) =>
    new Failure({
      code: "source-failed",
      message: `Cannot load "${source.name}": ${cause}`,
      place: { file: source.file, line: 1 },
      hint,
    });
  const bytes = files.versionsOf(source).reduce((sum, version) => sum + version.bytes, 0);
  const start = performance.now();
  const ticker = setInterval(() => {
    const seconds = Math.round((performance.now() - start) / 1000);
    onEvent?.({ type: "loading", source: source.name, bytes, seconds });
  }, 1000);
  try {
    const info = await engine.load({ ...source, hidden }, key);
    if (!await files.hasChanged(source)) return info;
    throw failure("it changed while it was read", "Run again once nothing is writing to it.");
  } catch (error) {
    throw error instanceof SqlError ? failure(error.message, "Rename or narrow the file.") : error;
  } finally {
    clearInterval(ticker);
  }
}

/** Throws a `Failure` if the server cannot give the table. */
export async function linkTable(
  { name, table, place, isCopied }: LiveTable,
  { engine, key, hidden }: Target & { hidden: string[] },
): Promise<TableInfo> {
  try {
    return await engine.link!({ name, table, isCopied, hidden }, key);
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    throw new Failure({
      code: "source-failed",
      message: `Cannot read "${name}" from ${table}: ${error.message}`,
      place,
      hint: error.cause.kind === "refused" && error.cause.hint ||
        `Write sources.${name}.table as "schema.table", and let tieout's login read it.`,
    });
  }
}

/** Throws a `ProjectError` if the project has live tables, and the engine no server. */
export function requireLinks({ tables }: Project, engine: Engine): void {
  const live = tables.filter((table) => "table" in table);
  if (engine.link || live.length === 0) return;
  throw new ProjectError(live.map(({ name, table, place }) => ({
    code: "no-live-tables",
    message: `sources.${name}.table names "${table}" in a server, and this engine has no server`,
    place,
    hint: `For a table in a .sqlite or .duckdb file, add sources.${name}.path. ` +
      "For one in a server, set engine to that server.",
  })));
}
