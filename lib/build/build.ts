/**
 * Brings the snapshot up to date, table by table, and publishes it if every table was built.
 *
 * An increment cannot be made again or undone, so a build never publishes one by itself. A real run
 * publishes it with the rest once its tests have passed. A trial publishes the other tables first,
 * for later runs to reuse, and then builds the increments on top, for its own eyes only.
 */

import { isFailure } from "../core/outcome.ts";
import type { Progress } from "../core/progress.ts";
import type { TableResult } from "../core/result.ts";
import { openEngine } from "../engines/registry.ts";
import type { Project } from "../project/project.ts";
import type { Table } from "../project/tables.ts";
import { Builder } from "./builder.ts";
import { requireEngineChoice } from "./default_engine.ts";
import { planHistory, type Refresh } from "./history.ts";
import { HistoryFile } from "./history_file.ts";
import { lockFolder } from "./lock.ts";
import { Seal } from "./seal.ts";
import { sideBySide } from "./side_by_side.ts";
import type { Snapshot } from "./snapshot.ts";
import { requireLinks } from "./source.ts";
import { whyTrial } from "./trial.ts";

interface BuildOptions extends Progress {
  /** The tables to build, with all that they read. By default, every one. */
  only?: ReadonlySet<string>;
  /** The gateway will be opened on it. */
  guarded?: boolean;
  /** Set for a full refresh, which reuses nothing from earlier runs. */
  refresh?: Refresh;
  /** The command is one that keeps increments. `--data` or `--var` may still make it a trial. */
  keepsIncrements?: boolean;
}

export interface Build extends Snapshot, AsyncDisposable {
  /** The incremental tables that this run has built and not published, and why it has not. */
  readonly unkept: ReadonlyMap<string, string>;
  readonly historyFile: HistoryFile;
  /**
   * Publishes a real run's increments, unless there is an `objection`. Call it before the gateway is
   * opened. Without it they are discarded.
   */
  keepIncrements(objection?: string): Promise<void>;
}

/** No other run can use the output folder until the snapshot is disposed of. */
export async function buildSnapshot(
  project: Project,
  { only, guarded = false, refresh, keepsIncrements = false, ...progress }: BuildOptions,
): Promise<Build> {
  const { signal, onEvent } = progress;
  const warn = (message: string) => onEvent?.({ type: "warning", message });
  await using resources = new AsyncDisposableStack();
  const folder = project.folders.out;
  resources.use(await lockFolder(folder, progress));
  const notice = await requireEngineChoice(project);
  const seal = resources.use(await Seal.open(folder, progress));
  const doubted = seal.isBroken;
  const engine = resources.use(
    await openEngine(project.settings.engine, { folder, guarded, doubted, ...progress }),
  );
  requireLinks(project, engine);

  const wanted = project.tables.filter(({ name }) => only?.has(name) ?? true);
  const published = await engine.published();
  if (notice && published.length === 0) warn(notice);
  const historyFile = await HistoryFile.open(project, published);
  const trial = await whyTrial(project, { published, keepsIncrements });
  const plan = planHistory(project, { published, wanted, refresh, trial, historyFile });
  for (const { message, hint } of plan.missing.values()) warn(`${message}. ${hint}`);
  const builder = await Builder.begin(project, { engine, doubted, published, plan, onEvent });

  const byName = new Map(project.tables.map((table) => [table.name, table]));
  const done = new Map<Table, TableResult>();
  const unkept = new Map<string, string>();
  const withhold = (table: TableResult, why: string) => {
    unkept.set(table.name, why);
    table.notes = [...table.notes, `not kept: ${why}`];
  };
  const isIncrement = ({ name, reused }: TableResult) => !reused && !!builder.historyOf(name);
  const build = async (tables: Table[]) => {
    await sideBySide(tables, {
      concurrency: engine.concurrency,
      signal,
      after: ({ dependsOn }) => dependsOn.flatMap((name) => byName.get(name) ?? []),
      async work(table) {
        const result = await builder.bringUpToDate(table);
        if (trial && isIncrement(result)) withhold(result, trial);
        done.set(table, result);
        onEvent?.({ type: "table", table: result });
      },
    });
    signal?.throwIfAborted();
  };
  const failure = () => [...done.values()].find(isFailure);
  const publish = async () => {
    await engine.publish();
    seal.mend();
  };

  const isWithheld = ({ name }: Table) => builder.withheld.has(name);
  await build(wanted.filter((table) => !isWithheld(table)));
  // A trial's full refresh has left the published incremental tables out of the next snapshot.
  if (trial && !refresh && !failure()) await publish();
  await build(wanted.filter(isWithheld));

  const results = wanted.map((table) => done.get(table)!);
  const increments = trial ? [] : results.filter(isIncrement);
  const commit = async () => {
    await publish();
    await historyFile.record(await engine.published(), { givenUp: plan.givenUp });
  };
  if (!trial && !failure() && increments.length === 0) await commit();
  for (const { name } of increments) unkept.set(name, "its tests have not run");
  if (trial && keepsIncrements && unkept.size > 0) warn(notKept([...unkept.keys()], trial));

  const found = await builder.finish();
  const held = resources.move();
  return {
    engine,
    results,
    ...found,
    unkept,
    historyFile,
    async keepIncrements(objection) {
      if (increments.length === 0) return;
      signal?.throwIfAborted();
      const unbuilt = failure();
      const why = unbuilt ? `"${unbuilt.name}" could not be built` : objection;
      if (why === undefined) {
        await commit();
        return unkept.clear();
      }
      for (const table of increments) withhold(table, why);
      warn(`${notKept([...unkept.keys()], why)} Fix that and run again before the next load.`);
    },
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}

function notKept(tables: string[], why: string): string {
  return `This run's rows of ${tables.map((name) => `"${name}"`).join(", ")} are not kept: ${why}.`;
}
