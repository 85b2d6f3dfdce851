/** Makes each table of a snapshot, or keeps the one that is up to date. */

import { Failure } from "../core/diagnostic.ts";
import type { Progress } from "../core/progress.ts";
import type { TableResult } from "../core/result.ts";
import { type Engine, SqlError, type TableInfo } from "../engines/engine.ts";
import { type Model, selectOf } from "../project/model.ts";
import type { Project } from "../project/project.ts";
import type { Table } from "../project/tables.ts";
import { HiddenColumns, type Lineage } from "./hidden.ts";
import { type IncrementalTable, predatesSql, requireLineage } from "./history.ts";
import { buildIncremental } from "./increment.ts";
import { type Keys, keysOf } from "./keys.ts";
import { explainModelError, withoutValues } from "./model_error.ts";
import type { BuiltTable } from "./snapshot.ts";
import { linkTable, loadFile } from "./source.ts";
import { SourceFiles } from "./source_files.ts";

const OUTDATED = "its SQL has changed, and earlier rows stay as they were until a --full-refresh";

interface Start extends Pick<Progress, "onEvent"> {
  project: Project;
  engine: Engine;
  hidden: HiddenColumns;
  keys: ReadonlyMap<string, Keys>;
  /** The published tables that are up to date. */
  kept: ReadonlyMap<string, TableInfo>;
  /** The published incremental tables, which stay whether or not they are. */
  carried: ReadonlyMap<string, IncrementalTable>;
  files: SourceFiles;
}

export class Builder {
  readonly #built = new Map<string, BuiltTable>();
  readonly #start: Start;

  static async begin(
    project: Project,
    { engine, doubted, fullRefresh, carried, onEvent }:
      & Pick<Start, "engine" | "carried" | "onEvent">
      & { doubted: boolean; fullRefresh: boolean },
  ): Promise<Builder> {
    const files = await SourceFiles.survey(project, { fullRefresh });
    const hidden = new HiddenColumns(project);
    const keys = keysOf(project, { hidden, files, carried });
    const wanted = new Map(
      [...keys].filter(([name]) => !doubted || carried.has(name))
        .map(([name, { key }]) => [name, carried.get(name)?.key ?? key]),
    );
    const current = (await engine.begin(wanted)).filter(({ name, key }) =>
      keys.get(name)?.key === key
    );
    const kept = new Map(current.map((info) => [info.name, info]));
    return new Builder({ project, engine, hidden, keys, kept, carried, files, onEvent });
  }

  private constructor(start: Start) {
    this.#start = start;
  }

  /** In build order, whichever was finished first. */
  builtTables(): Map<string, BuiltTable> {
    const names = this.#start.project.tables.map(({ name }) => name.toLowerCase());
    return new Map(names.flatMap((name) => {
      const table = this.#built.get(name);
      return table ? [[name, table]] : [];
    }));
  }

  async bringUpToDate(table: Table): Promise<TableResult> {
    const { name, kind, file } = table;
    const unbuilt = {
      rows: null,
      columns: [],
      file,
      depends_on: [...table.dependsOn],
      reused: false,
    };
    const missing = table.dependsOn.filter((input) => !this.#built.has(input.toLowerCase()));
    if (missing.length > 0) {
      return { name, kind, status: "skip", ...unbuilt, notes: [`needs ${missing.join(", ")}`] };
    }
    const inputs = table.dependsOn.flatMap((input) => this.#built.get(input.toLowerCase()) ?? []);
    const { project, hidden, carried } = this.#start;
    const previous = carried.get(name);
    const isOutdated = kind === "model" && !!previous && predatesSql(previous, table);
    // The SQL that made the earlier rows is gone, and may have handled anything.
    const handles = (sql: string) =>
      isOutdated
        ? inputs.some(({ sensitive }) => sensitive.length > 0)
        : hidden.handledBy(sql, inputs);
    const handling = kind === "model" ? [table.sql, table.incrementSql ?? ""].filter(handles) : [];
    try {
      if (kind === "model" && previous) requireLineage(table, { project, previous });
      const kept = this.#start.kept.get(name);
      const info = kept ?? await this.#make(table, { inputs, handling });
      const ephemeral = kind === "model" && table.config.materialized === "ephemeral";
      this.#built.set(name.toLowerCase(), {
        ...hidden.mark(info, { inputs, handling }),
        ephemeral,
      });
      const { rows, columns } = info;
      const notes = isOutdated ? [...info.notes, OUTDATED] : info.notes;
      const status = isOutdated ? "warn" : "pass";
      return { name, kind, status, ...unbuilt, rows, columns, reused: !!kept, notes };
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      return { name, kind, status: "error", ...unbuilt, notes: [], problem: error.problem };
    }
  }

  #make(table: Table, lineage: Lineage): Promise<TableInfo> {
    const { engine, keys, hidden, files, onEvent } = this.#start;
    const { key } = keys.get(table.name)!;
    if (table.kind === "model") return this.#buildModel(table, lineage);
    if ("table" in table) return linkTable(table, { engine, key });
    return loadFile(table, { engine, key, files, onEvent, hidden: hidden.namesakesIn(table.name) });
  }

  async #buildModel(model: Model, { inputs, handling }: Lineage) {
    const { engine, project } = this.#start;
    const keys = this.#start.keys.get(model.name)!;
    const previous = this.#start.carried.get(model.name);
    try {
      return model.config.materialized === "incremental"
        ? await buildIncremental(model, { engine, project, keys, previous })
        : await engine.build({ name: model.name, sql: selectOf(model) }, keys.key);
    } catch (error) {
      if (!(error instanceof SqlError)) throw error;
      const candidates = project.tables.filter(({ name }) => name !== model.name)
        .map(({ name }) => inputs.find((input) => input.name === name) ?? { name, columns: [] });
      const ran = previous ? { ...model, sql: model.incrementSql ?? model.sql } : model;
      const told = handling.length > 0 ? await withoutValues(error, { model: ran, engine }) : error;
      throw new Failure(explainModelError(told, { model: ran, candidates }));
    }
  }
}
