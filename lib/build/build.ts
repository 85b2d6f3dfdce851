/** Brings the snapshot up to date, table by table, and publishes it if every table was built. */

import { isFailure } from "../core/outcome.ts";
import type { Progress } from "../core/progress.ts";
import { openEngine } from "../engines/registry.ts";
import type { Project } from "../project/project.ts";
import { Builder } from "./builder.ts";
import { tablesToCarry } from "./history.ts";
import { lockFolder } from "./lock.ts";
import { Seal } from "./seal.ts";
import { sideBySide } from "./side_by_side.ts";
import type { Snapshot } from "./snapshot.ts";
import { requireLinks } from "./source.ts";

interface BuildOptions extends Progress {
  /** The tables to build, with all that they read. By default, every one. */
  only?: ReadonlySet<string>;
  /** The gateway will be opened on it. */
  guarded?: boolean;
  /** Keep nothing from earlier runs. */
  fullRefresh?: boolean;
  /** The incremental models that a full refresh builds from scratch. By default, all that are built. */
  selected?: ReadonlySet<string>;
}

/** No other run can use the output folder until the snapshot is disposed of. */
export async function buildSnapshot(
  project: Project,
  { only, guarded = false, fullRefresh = false, selected = only, ...progress }: BuildOptions,
): Promise<Snapshot & AsyncDisposable> {
  await using resources = new AsyncDisposableStack();
  const folder = project.folders.out;
  resources.use(await lockFolder(folder, progress));
  const seal = resources.use(await Seal.open(folder, progress));
  const doubted = seal.isBroken;
  const engine = resources.use(
    await openEngine(project.settings.engine, { folder, guarded, doubted, ...progress }),
  );
  requireLinks(project, engine);
  const refreshes = fullRefresh ? (name: string) => selected?.has(name) ?? true : undefined;
  const builder = await Builder.begin(project, {
    engine,
    doubted,
    fullRefresh,
    carried: tablesToCarry(project, { published: await engine.published(), refreshes }),
    onEvent: progress.onEvent,
  });

  const byName = new Map(project.tables.map((table) => [table.name, table]));
  const wanted = project.tables.filter(({ name }) => only?.has(name) ?? true);
  const results = await sideBySide(wanted, {
    concurrency: engine.concurrency,
    signal: progress.signal,
    after: ({ dependsOn }) => dependsOn.flatMap((name) => byName.get(name) ?? []),
    async work(table) {
      const result = await builder.bringUpToDate(table);
      progress.onEvent?.({ type: "table", table: result });
      return result;
    },
  });
  progress.signal?.throwIfAborted();
  if (!results.some(isFailure)) {
    await engine.publish();
    seal.mend();
  }

  const held = resources.move();
  return {
    engine,
    results,
    tables: builder.builtTables(),
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}
