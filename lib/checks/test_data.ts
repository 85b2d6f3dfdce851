/** The testing stage of a run: which checks run, how strictly, and what is kept of their rows. */

import type { Snapshot } from "../build/snapshot.ts";
import { isFailure, readsAnyOf, reasonFor } from "../core/outcome.ts";
import type { Progress } from "../core/progress.ts";
import type { CheckResult } from "../core/result.ts";
import { untilFailure } from "../core/until_failure.ts";
import type { Folders } from "../project/folders.ts";
import { type Node, withDownstream, withUpstream } from "../project/graph.ts";
import { VerdictCache } from "./cache.ts";
import type { Check } from "./plan.ts";
import { runChecks } from "./run.ts";
import { storeFailures } from "./stored_failures.ts";

export interface Strictness {
  /** Start nothing more after a table, test or session has failed. */
  failFast?: boolean;
  /** A test's warning is a failure, and holds each draft that rests on its table. */
  warnError?: boolean;
  /** Save the offending rows of each test as CSV in the output folder. */
  storeFailures?: boolean;
}

interface Stage extends Strictness, Progress {
  folders: Folders;
  /** All of the project's, and the ids of those to run. */
  checks: readonly Check[];
  ids: ReadonlySet<string>;
  /** The reasons that sessions expect. A failure that is among them stops nothing. */
  pinned: ReadonlySet<string>;
}

export async function testData(
  snapshot: Snapshot,
  { folders, checks, ids, pinned, signal, onEvent, ...strictness }: Stage,
): Promise<{ tested: CheckResult[]; stopped: boolean }> {
  const { failFast = false, warnError, storeFailures: stores } = strictness;
  const graded = (check: CheckResult): CheckResult =>
    warnError && check.status === "warn" ? { ...check, status: "fail", severity: "error" } : check;
  const stops = (check: CheckResult) =>
    failFast && isFailure(check) && !pinned.has(reasonFor.test(check));

  const cache = await VerdictCache.open(folders.out, { snapshot, checks });
  if (stores) cache.forgetOffenders();
  const selected = checks.filter(({ id }) => ids.has(id));
  const testing = await untilFailure(
    (progress) => runChecks(selected, { snapshot, cache, ...progress }),
    {
      signal,
      onEvent: (e) => onEvent?.(e.type === "check" ? { ...e, check: graded(e.check) } : e),
      stopsAt: (e) => e.type === "check" && stops(graded(e.check)),
    },
  );
  if ("events" in testing) await cache.save();
  const results = "events" in testing
    ? testing.events.flatMap((event) => event.type === "check" ? graded(event.check) : [])
    : testing.finished.map(graded);
  return {
    tested: stores ? await storeFailures(results, { folders, signal, onEvent }) : results,
    stopped: results.some(stops),
  };
}

/**
 * Why increments must not be kept, if a test of their inputs has failed: once the next load replaced
 * that input, its bad rows would stay with no test to show them. A test of the incremental table
 * itself goes on failing for as long as they stay, and is no reason to give up a load.
 */
export function objectionTo(
  increments: readonly string[],
  { tables, checks, tested, pinned }: Pick<Stage, "checks" | "pinned"> & {
    tables: readonly Node[];
    tested: readonly CheckResult[];
  },
): string | undefined {
  if (increments.length === 0) return;
  const [inputs, outputs] = [withUpstream(tables, increments), withDownstream(tables, increments)];
  const results = new Map(tested.map((result) => [result.id, result]));
  for (const { id, severity, ...test } of checks) {
    if (!readsAnyOf(test, inputs) || readsAnyOf(test, outputs)) continue;
    const result = results.get(id);
    const reason = reasonFor.test({ id, status: result?.status ?? "skip" });
    const objects = (result?.severity ?? severity) === "error" && (!result || isFailure(result));
    if (objects && !pinned.has(reason)) return reason;
  }
}
