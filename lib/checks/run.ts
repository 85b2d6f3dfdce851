/** Runs planned checks on a snapshot. One that cannot run is an error, never a pass. */

import { isRepeatable } from "../build/repeatable.ts";
import { sideBySide } from "../build/side_by_side.ts";
import type { Snapshot } from "../build/snapshot.ts";
import { Failure } from "../core/diagnostic.ts";
import type { Progress } from "../core/progress.ts";
import type { CheckResult } from "../core/result.ts";
import { namesIn } from "../sql/reads.ts";
import { AssertionRunner } from "./assertion/runner.ts";
import { runsOwnCode, type VerdictCache } from "./cache.ts";
import { TYPE_MISMATCH } from "./comparison.ts";
import { checkCondition } from "./condition.ts";
import type { Check } from "./plan.ts";
import { type Counts, scan } from "./scan.ts";
import { type Scope, scopeOf, sensitiveNear } from "./scope.ts";
import { judge, type Verdict } from "./verdict.ts";
import { vetted } from "./vetting.ts";

interface Options extends Progress {
  snapshot: Snapshot;
  cache: VerdictCache;
}

/** A check between its two halves: what it needs of the table's scan, and the rest of its work. */
interface Trial {
  conditions: string[];
  /** The queries that `finish` has run. */
  queries: string[];
  finish(counts: Counts): Verdict | Promise<Verdict>;
}

/** Gives the results in the order of `checks`. A check is skipped if a table it reads is not built. */
export async function runChecks(
  checks: readonly Check[],
  { snapshot, cache, signal, onEvent }: Options,
): Promise<CheckResult[]> {
  const pace = { concurrency: snapshot.engine.concurrency, signal };
  await using assertions = new AssertionRunner(signal);
  if (checks.some(runsOwnCode)) assertions.start();
  const trials = checks.map((check) => {
    const recalled = cache.recall(check);
    return {
      check,
      reused: !!recalled,
      ...recalled ? settled(recalled) : prepare(check, { snapshot, assertions }),
    };
  });
  const counting = trials.filter(({ conditions }) => conditions.length > 0);
  const scans = new Map(
    await sideBySide([...Map.groupBy(counting, ({ check }) => check.table)], {
      ...pace,
      async work([table, members]) {
        const conditions = members.flatMap((trial) => trial.conditions);
        return [table, await scan(conditions, scopeOf({ table }, snapshot))] as const;
      },
    }),
  );
  // Assertions may share state, so they run in the order in which they were written.
  const asserting = trials.filter(({ check }) => runsOwnCode(check));
  const previous = new Map(asserting.slice(1).map((trial, i) => [trial, [asserting[i]!]]));
  const results = await sideBySide(trials, {
    ...pace,
    after: (trial) => previous.get(trial) ?? [],
    async work({ check, reused, ...trial }) {
      const { id, uniqueId, table, also_reads, severity, place } = check;
      const verdict = await trial.finish(scans.get(table) ?? new Map());
      const live = !reused && !isSteady(trial, { check, snapshot });
      if (!reused && !live) cache.keep(check, verdict);
      const { status, ...found } = verdict;
      const ids = { id, ...uniqueId && { unique_id: uniqueId } };
      const tables = { table, ...also_reads && { also_reads } };
      const result = {
        ...ids,
        ...tables,
        status,
        severity,
        ...found,
        place,
        reused,
        ...live && { live },
      };
      onEvent?.({ type: "check", check: result });
      return result;
    },
  });
  await cache.save();
  return results;
}

/** Judged by the SQL that ran, since a test can bring a clock or a table of its own to it. */
function isSteady(
  { conditions, queries }: Trial,
  { check, snapshot }: { check: Check; snapshot: Snapshot },
): boolean {
  return [...conditions.map((condition) => `select ${condition}`), ...queries]
    .every((sql) =>
      isRepeatable(sql, check.reads) && (snapshot.engine.isRepeatable?.(sql) ?? true)
    );
}

/** The same scope, which vets each query that it runs, and adds it to `queries`. */
function recording(
  scope: Scope,
  { queries, ...context }: { queries: string[]; check: Check; snapshot: Snapshot },
): Scope {
  const noted = (sql: string) => (queries.push(sql), sql);
  return {
    ...scope,
    read: (sql) => vetted(noted(sql), { ...context, run: () => scope.read(sql) }),
    count: (sql) => vetted(noted(sql), { ...context, run: () => scope.count(sql) }),
    // To ask the time here is as unrepeatable as to ask the engine.
    now: () => (noted("select current_timestamp"), scope.now()),
  };
}

interface Context {
  snapshot: Snapshot;
  assertions: AssertionRunner;
}

function prepare(check: Check, { snapshot, assertions }: Context): Trial {
  const missing = check.reads.find((name) => !snapshot.tables.has(name.toLowerCase()));
  if (missing !== undefined) {
    return settled({ status: "skip", ...NOTHING, message: `${missing} was not built` });
  }
  try {
    return trialOf(check, { snapshot, assertions });
  } catch (error) {
    const isEmpty = snapshot.tables.get(check.table.toLowerCase())?.rows === 0;
    return settled(errorVerdict(error, { check, isEmpty }));
  }
}

function trialOf(check: Check, { snapshot, assertions }: Context): Trial {
  const { where } = check.options;
  const scope = scopeOf({ table: check.table, column: check.column, where }, snapshot);
  const uncertain = where ? checkCondition(where) : [];
  const queries: string[] = [];
  const probe = check.test.probe(
    { ...recording(scope, { queries, check, snapshot }), assertions },
    check.options,
  );
  // Unlike AND, CASE keeps a rule from being evaluated on rows that `where` leaves out.
  const narrowed = (condition: string) =>
    where ? `case when ${where} then ${condition} else 1 = 0 end` : condition;
  const conditions = [
    ...where ? [where] : [],
    ...uncertain.map(({ isNotBoolean }) => isNotBoolean),
    ...probe.counts.map(narrowed),
  ];
  return {
    conditions,
    queries,
    async finish(counts) {
      try {
        if (conditions.length > 0) {
          const run = () => conditions.forEach((condition) => countOf(condition, counts));
          await vetted(`select ${conditions} from ${scope.table.sql}`, { check, snapshot, run });
        }
        for (const { isNotBoolean, failure } of uncertain) {
          if (countOf(isNotBoolean, counts) > 0) throw failure;
        }
        const rows = where ? countOf(where, counts) : scope.table.rows;
        const finding = await probe.find((condition) => countOf(narrowed(condition), counts));
        if (finding.sql && spellsSensitiveValue(finding.sql, snapshot)) delete finding.sql;
        return judge(check, { finding, rows });
      } catch (error) {
        // A query may read other rows than the table's own.
        const isEmpty = scope.table.rows === 0 && queries.length === 0;
        return errorVerdict(error, { check, isEmpty });
      }
    },
  };
}

/** A string beside a sensitive column, as in `email <> '…'`, may be one of its values. */
function spellsSensitiveValue(sql: string, snapshot: Snapshot): boolean {
  const names = namesIn(sql);
  return sql.includes("'") && sensitiveNear(sql, snapshot).some((name) => names.has(name));
}

function countOf(condition: string, counts: Counts): number {
  const count = counts.get(condition);
  if (typeof count === "number") return count;
  throw count ?? new Error(`The scan did not count ${condition}`);
}

const NOTHING = { examined: 0, failures: 0 };

function settled(verdict: Verdict): Trial {
  return { conditions: [], queries: [], finish: () => verdict };
}

function errorVerdict(
  error: unknown,
  { check, isEmpty = false }: { check: Check; isEmpty?: boolean },
): Verdict {
  if (!(error instanceof Failure)) throw error;
  const { code, message, hint } = error.problem;
  // With no rows to go by, a column's type is only a default.
  if (code === TYPE_MISMATCH && isEmpty) {
    return judge(check, { finding: { failures: 0, describe: () => "" }, rows: 0 });
  }
  return { status: "error", ...NOTHING, message, hint };
}
