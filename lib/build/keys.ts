/**
 * Decides when a table can be reused. Its key is a hash of all that it is made from, so equal keys
 * mean equal tables. SQL that could give another answer over the same tables gets a new key on
 * every run.
 */

import { extname } from "node:path";
import { hashJson } from "../core/hash.ts";
import type { Project } from "../project/project.ts";
import type { Table } from "../project/tables.ts";
import type { HiddenColumns } from "./hidden.ts";
import { isUpToDate } from "./history.ts";
import type { IncrementalTable } from "./loads.ts";
import type { SourceFiles } from "./source_files.ts";
import { isRepeatable } from "./repeatable.ts";
import { toolVersion } from "./cache_file.ts";

export interface ProjectToBuild extends Project {
  /** A release of 0.1.0 is being replayed, so SQL runs as it did then: in floats, even if it misleads. */
  replaysVersion1?: boolean;
}

export interface Keys {
  /** A hash of a table's definition and of the tables or files that it reads. */
  inputs: string;
  /** The same, except for an incremental table, whose rows also depend on earlier runs. */
  key: string;
}

/** By table name. A table that can change by itself has a new key on every run. */
export function keysOf(
  { tables, settings, replaysVersion1 = false }: ProjectToBuild,
  { hidden, files, continued, environment }: {
    environment?: string;
    hidden: HiddenColumns;
    files: SourceFiles;
    continued: ReadonlyMap<string, IncrementalTable>;
  },
): Map<string, Keys> {
  const common = hashJson([
    toolVersion(),
    settings.engine,
    environment,
    files.epoch,
    replaysVersion1,
  ]);
  const keys = new Map<string, Keys>();
  for (const table of tables) {
    const upstream = table.dependsOn.map((name) => keys.get(name)?.key);
    const own = contentOf(table, files) ?? crypto.randomUUID();
    // A source's notes quote its values, unless they are hidden.
    const hiddenNames = "path" in table ? hidden.namesIn(table.name) : [];
    const inputs = hashJson([common, table.name, upstream, own, hiddenNames]);
    const previous = continued.get(table.name);
    let key = inputs;
    if (table.kind === "model" && table.config.materialized === "incremental") {
      key = previous && isUpToDate(previous, inputs) ? previous.key : crypto.randomUUID();
    }
    keys.set(table.name, { inputs, key });
  }
  return keys;
}

/** Whether it is a server's table, or a model that reads the clock or more than the project's tables. */
export function canChangeByItself(table: Table): boolean {
  if (table.kind !== "model") return !("path" in table);
  const { name, sql, incrementSql = "", dependsOn } = table;
  return !isRepeatable(sql, dependsOn) || !isRepeatable(incrementSql, [name, ...dependsOn]);
}

/** What the table itself adds to its key. Undefined if it can change by itself. */
function contentOf(table: Table, files: SourceFiles): unknown {
  if (canChangeByItself(table)) return;
  if (table.kind === "model") {
    const { sql, incrementSql = "", config } = table;
    return [sql, incrementSql, config.unique_key, config.full_refresh];
  }
  if (!("path" in table)) return;
  const versions = files.versionsOf(table).map(({ id }) => id);
  return [versions, extname(table.path), table.parts?.map(({ file }) => file), table.settings];
}
