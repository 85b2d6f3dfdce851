/** Makes each table of a snapshot, or keeps the one that is up to date. */

import { Failure } from "../core/diagnostic.ts";
import type { Progress } from "../core/progress.ts";
import type { TableResult } from "../core/result.ts";
import { columnsWithUnits } from "../engines/columns.ts";
import { type Engine, type History, SqlError, type TableInfo } from "../engines/engine.ts";
import { withDownstream, withUpstream } from "../project/graph.ts";
import { isIncrementalModel, type Model, selectOf } from "../project/model.ts";
import type { Table } from "../project/tables.ts";
import {
  findHidden,
  headersOf,
  type HiddenColumns,
  knownTables,
  requireListedColumns,
  serverTables,
} from "./hidden.ts";
import { type HistoryPlan, predatesSql } from "./history.ts";
import { buildIncremental } from "./increment.ts";
import { type Keys, keysOf, type ProjectToBuild } from "./keys.ts";
import {
  explainModelError,
  hiddenHeadings,
  unlessMisleading,
  withoutValues,
} from "./model_error.ts";
import type { BuiltTable, Snapshot } from "./snapshot.ts";
import { linkTable, loadFile } from "./source.ts";
import { SourceFiles } from "./source_files.ts";

const OUTDATED = "its SQL has changed, and earlier rows stay as they were until a --full-refresh";
const SPARED = "it keeps its rows through --full-refresh, as it has full_refresh=false";

interface Start extends Pick<Progress, "onEvent"> {
  project: ProjectToBuild;
  engine: Engine;
  /** As far as is known before any table is built, and so perhaps too many. */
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
  readonly #built = new Map<string, Omit<BuiltTable, "hidden">>();
  readonly #start: Start;

  static async begin(
    project: ProjectToBuild,
    { doubted, ...given }: Pick<Start, "engine" | "published" | "plan" | "onEvent"> & {
      doubted: boolean;
    },
  ): Promise<Builder> {
    const { engine, published, plan } = given;
    const { carried } = plan;
    const files = await SourceFiles.survey(project, plan);
    const hidden = await findHidden(project, knownTables(carried.values()));
    const keys = keysOf(project, { hidden, files, carried, environment: engine.environment });
    const stale = project.tables.filter(isIncrementalModel).map(({ name }) => name)
      .filter((name) => plan.missing.has(name) || carried.get(name)?.key !== keys.get(name)?.key);
    const withheld = withDownstream(project.tables, plan.isTrial ? stale : []);
    // These stay published even if they are out of date.
    const staying = published.filter(({ name }) => carried.has(name) || withheld.has(name));
    const wanted = new Map([...keys].map(([name, { key }]) => [name, key]));
    for (const { name, key } of staying) wanted.set(name, key);
    for (const name of wanted.keys()) if (doubted && !carried.has(name)) wanted.delete(name);
    const current = (await engine.begin(wanted, { asVersion1: project.replaysVersion1 })).filter((
      { name, key },
    ) => keys.get(name)?.key === key);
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

  /** The published tables that are up to date, and so are not built again. */
  get reused(): ReadonlyMap<string, TableInfo> {
    return this.#start.kept;
  }

  /** Undefined unless the table is incremental, and has been brought up to date. */
  historyOf(name: string): History | undefined {
    return this.#built.get(name.toLowerCase())?.history;
  }

  /** The tables in build order, whichever was finished first, and what is hidden in them. */
  async finish(): Promise<Pick<Snapshot, "tables" | "hidden" | "isUnvetted">> {
    const { project } = this.#start;
    const hidden = await findHidden(
      project,
      project.hidden.length > 0 ? await this.#survey() : new Map(),
    );
    const tables = project.tables.flatMap(({ name }) => this.#built.get(name.toLowerCase()) ?? [])
      .map((table): [string, BuiltTable] => {
        const names = table.columns.map(({ name }) => name);
        return [
          table.name.toLowerCase(),
          { ...table, hidden: names.filter((name) => hidden.causeOf(table.name, name)) },
        ];
      });
    return { tables: new Map(tables), hidden, isUnvetted: project.replaysVersion1 };
  }

  /** A listed column hides its sources even where this run builds neither. */
  async #survey() {
    const { project, engine } = this.#start;
    const known = this.#known();
    const needed = withUpstream(project.tables, project.hidden.map(({ table }) => table));
    const unread = project.tables.filter((table) => "path" in table)
      .filter(({ name }) => needed.has(name) && !known.has(name.toLowerCase()));
    if (engine.link) {
      const memo = await serverTables(project);
      await memo.write([...new Map([...memo.read() ?? [], ...known])]);
    }
    return new Map([...known, ...await headersOf(unread)]);
  }

  #known() {
    const { plan, kept } = this.#start;
    return knownTables([...plan.carried.values(), ...kept.values(), ...this.#built.values()]);
  }

  /** It is stored even if nothing is hidden, as the rows will outlast both this SQL and the config. */
  async #lineageOf(model: Model) {
    const { project } = this.#start;
    const { Lineage } = await import("./lineage.ts");
    const only = withUpstream(project.tables, [model.name]);
    return new Lineage(project, { known: this.#known(), only }).record(model);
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
    const { project, plan } = this.#start;
    const previous = plan.carried.get(name);
    const isOutdated = kind === "model" && !!previous && predatesSql(previous, table);
    try {
      if (plan.missing.has(name)) throw new Failure(plan.missing.get(name)!);
      const kept = this.#start.kept.get(name);
      const info = kept ?? await this.#make(table);
      requireListedColumns(project, info);
      const ephemeral = kind === "model" && table.config.materialized === "ephemeral";
      const { rows } = info;
      const columns = kind === "model" ? await this.#withUnits(table, info) : info.columns;
      this.#built.set(name.toLowerCase(), { ...info, columns, ephemeral });
      const isSpared = plan.isFullRefresh && previous && info.history?.full_refresh === false;
      const notes = [...info.notes, ...isOutdated ? [OUTDATED] : [], ...isSpared ? [SPARED] : []];
      const status = isOutdated ? "warn" : "pass";
      return { name, kind, status, ...unbuilt, rows, columns, reused: !!kept, notes };
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      return { name, kind, status: "error", ...unbuilt, notes: [], problem: error.problem };
    }
  }

  #withUnits({ sql, dependsOn }: Model, { columns }: TableInfo) {
    const tables = dependsOn.flatMap((name) => this.#built.get(name.toLowerCase()) ?? []);
    return columnsWithUnits(columns, { sql, tables });
  }

  #make(table: Table): Promise<TableInfo> {
    const { engine, keys, hidden, files, onEvent } = this.#start;
    const { key } = keys.get(table.name)!;
    if (table.kind === "model") return this.#buildModel(table);
    const target = { engine, key, hidden: hidden.namesIn(table.name) };
    if ("table" in table) return linkTable(table, target);
    return loadFile(table, { ...target, files, onEvent });
  }

  async #buildModel(model: Model) {
    const { engine, project, hidden, plan, published } = this.#start;
    const keys = this.#start.keys.get(model.name)!;
    const previous = plan.carried.get(model.name);
    const wasPlain = published.some(({ name }) => name === model.name);
    const cause = plan.givenUp.has(model.name) ? "refresh" : wasPlain ? "conversion" : "first";
    // With the columns of its inputs known, a doubt may be cleared.
    const heading = hidden.headingsOf(model.name) &&
      (await findHidden(project, await this.#survey())).headingsOf(model.name);
    if (heading) throw hiddenHeadings(model, heading);
    const ran = previous ? { ...model, sql: model.incrementSql ?? model.sql } : model;
    const build = async () =>
      model.config.materialized === "incremental"
        ? await buildIncremental(model, {
          engine,
          project,
          keys,
          previous,
          cause,
          lineage: await this.#lineageOf(model),
        })
        : await engine.build({ name: model.name, sql: selectOf(model) }, keys.key);
    try {
      if (project.replaysVersion1) return await build();
      const own = model.name.toLowerCase();
      const tables = { get: (name: string) => name === own ? previous : this.#built.get(name) };
      return await unlessMisleading(ran, { dialect: engine.dialect, tables, build });
    } catch (error) {
      if (!(error instanceof SqlError)) throw error;
      const inputs = model.dependsOn.flatMap((name) => this.#built.get(name.toLowerCase()) ?? []);
      const candidates = project.tables.filter(({ name }) => name !== model.name)
        .map(({ name }) => inputs.find((input) => input.name === name) ?? { name, columns: [] });
      const told = hidden.isHandledBy(model.name)
        ? await withoutValues(error, { model: ran, engine })
        : error;
      throw new Failure(explainModelError(told, { model: ran, candidates }));
    }
  }
}
