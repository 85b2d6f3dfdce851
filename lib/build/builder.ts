/** Makes each table of a snapshot, or keeps the one that is up to date. */

import { Failure } from "../core/diagnostic.ts";
import type { Progress } from "../core/progress.ts";
import type { TableResult } from "../core/result.ts";
import { type Engine, type History, SqlError, type TableInfo } from "../engines/engine.ts";
import { withDownstream } from "../project/graph.ts";
import { isIncrementalModel, type Model, selectOf } from "../project/model.ts";
import type { Project } from "../project/project.ts";
import type { Table } from "../project/tables.ts";
import { HiddenColumns, type Lineage } from "./hidden.ts";
import { type HistoryPlan, predatesSql, requireLineage } from "./history.ts";
import { buildIncremental } from "./increment.ts";
import { type Keys, keysOf } from "./keys.ts";
import { explainModelError, withoutValues } from "./model_error.ts";
import type { BuiltTable } from "./snapshot.ts";
import { linkTable, loadFile } from "./source.ts";
import { SourceFiles } from "./source_files.ts";

const OUTDATED = "its SQL has changed, and earlier rows stay as they were until a --full-refresh";
const SPARED = "it keeps its rows through --full-refresh, as it has full_refresh=false";

interface Start extends Pick<Progress, "onEvent"> {
  project: Project;
  engine: Engine;
  hidden: HiddenColumns;
  keys: ReadonlyMap<string, Keys>;
  /** The published tables that are up to date. */
  kept: ReadonlyMap<string, TableInfo>;
  published: readonly TableInfo[];
  plan: HistoryPlan;
  withheld: ReadonlySet<string>;
  files: SourceFiles;
}

export class Builder {
  readonly #built = new Map<string, BuiltTable>();
  readonly #start: Start;

  static async begin(
    project: Project,
    { doubted, ...given }: Pick<Start, "engine" | "published" | "plan" | "onEvent"> & {
      doubted: boolean;
    },
  ): Promise<Builder> {
    const { engine, published, plan } = given;
    const { carried } = plan;
    const files = await SourceFiles.survey(project, plan);
    const hidden = new HiddenColumns(project);
    const keys = keysOf(project, { hidden, files, carried });
    const stale = project.tables.filter(isIncrementalModel).map(({ name }) => name)
      .filter((name) => plan.missing.has(name) || carried.get(name)?.key !== keys.get(name)?.key);
    const withheld = withDownstream(project.tables, plan.isTrial ? stale : []);
    // These stay published even if they are out of date.
    const staying = published.filter(({ name }) => carried.has(name) || withheld.has(name));
    const wanted = new Map([...keys].map(([name, { key }]) => [name, key]));
    for (const { name, key } of staying) wanted.set(name, key);
    for (const name of wanted.keys()) if (doubted && !carried.has(name)) wanted.delete(name);
    const current = (await engine.begin(wanted)).filter(({ name, key }) =>
      keys.get(name)?.key === key
    );
    const kept = new Map(current.map((info) => [info.name, info]));
    return new Builder({ ...given, project, hidden, keys, kept, withheld, files });
  }

  private constructor(start: Start) {
    this.#start = start;
  }

  /** For a trial: the incremental tables that have an increment due, and all built from them. */
  get withheld(): ReadonlySet<string> {
    return this.#start.withheld;
  }

  /** Undefined unless the table is incremental, and has been brought up to date. */
  historyOf(name: string): History | undefined {
    return this.#built.get(name.toLowerCase())?.history;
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
    const { project, hidden, plan } = this.#start;
    const previous = plan.carried.get(name);
    const isOutdated = kind === "model" && !!previous && predatesSql(previous, table);
    // The SQL that made the earlier rows is gone, and may have handled anything.
    const handles = (sql: string) =>
      isOutdated
        ? inputs.some(({ sensitive }) => sensitive.length > 0)
        : hidden.handledBy(sql, inputs);
    const handling = kind === "model" ? [table.sql, table.incrementSql ?? ""].filter(handles) : [];
    try {
      if (plan.missing.has(name)) throw new Failure(plan.missing.get(name)!);
      if (kind === "model" && previous) requireLineage(table, { project, previous });
      const kept = this.#start.kept.get(name);
      const info = kept ?? await this.#make(table, { inputs, handling });
      const ephemeral = kind === "model" && table.config.materialized === "ephemeral";
      this.#built.set(name.toLowerCase(), {
        ...hidden.mark(info, { inputs, handling }),
        ephemeral,
      });
      const { rows, columns } = info;
      const isSpared = plan.isFullRefresh && previous && info.history?.full_refresh === false;
      const notes = [...info.notes, ...isOutdated ? [OUTDATED] : [], ...isSpared ? [SPARED] : []];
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
    const { engine, project, plan, published } = this.#start;
    const keys = this.#start.keys.get(model.name)!;
    const previous = plan.carried.get(model.name);
    const isDeliberate = plan.givenUp.has(model.name) ||
      published.some(({ name }) => name === model.name);
    try {
      return model.config.materialized === "incremental"
        ? await buildIncremental(model, { engine, project, keys, previous, isDeliberate })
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
