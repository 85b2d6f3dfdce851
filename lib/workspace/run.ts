/** The main job: load the project, build the snapshot, test it, and replay the sessions. */

import { newsLogger, stepLogger } from "../audit/step_logger.ts";
import { buildSnapshot } from "../build/build.ts";
import { planChecks } from "../checks/plan.ts";
import { discardFailures } from "../checks/stored_failures.ts";
import { objectionTo, type Strictness, testData } from "../checks/test_data.ts";
import { type Diagnostic, ProjectError } from "../core/diagnostic.ts";
import { isFailure, outcomesOf } from "../core/outcome.ts";
import type { Progress } from "../core/progress.ts";
import type { RunResult } from "../core/result.ts";
import { untilFailure } from "../core/until_failure.ts";
import { Gateway } from "../gateway/gateway.ts";
import { loadDeclarations } from "../project/declarations.ts";
import { withUpstream } from "../project/graph.ts";
import { isIncrementalModel } from "../project/model.ts";
import {
  emptyProject,
  loadProject,
  type Project,
  type ProjectOptions,
  unusedOverrides,
} from "../project/project.ts";
import { type RenderSql, renderSql } from "../project/render.ts";
import { scopeOf } from "../project/run_scope.ts";
import { selectFrom, type SelectionOptions } from "../project/selection.ts";
import { loadSessions } from "../session/load.ts";
import { trackMoves } from "../session/moved.ts";
import { runSessions } from "../session/run.ts";

export interface RunOptions
  extends Omit<ProjectOptions, "amend" | "declaredOnly">, SelectionOptions, Strictness, Progress {
  /** Reuse no table and no test result from an earlier run. */
  fullRefresh?: boolean;
}

/**
 * Runs a project. A failed test is a result; a wrong project rejects with a `ProjectError`, before
 * anything is changed.
 */
export function run(options: RunOptions = {}): Promise<RunResult> {
  return runProject({ ...options, keepsIncrements: true });
}

/** `run`, for a command that may be one that keeps no increment. */
export async function runProject(options: RunOptions & Keeping): Promise<RunResult> {
  return await runPrepared(await prepare(options), options);
}

export async function runPrepared(
  prepared: Prepared,
  options: RunOptions & Keeping,
): Promise<RunResult> {
  for (const name of prepared.selection.unanswered) {
    const message = `The session "${name}" was not run: its question is declined or unfinished`;
    options.onEvent?.({ type: "warning", message });
  }
  await discardFailures(prepared.project.folders.out);
  const result = await execute(prepared, options);
  const moved = await trackMoves(result, prepared.project);
  const scope = scopeOf(options);
  return { ...result, ...scope && { scope }, ...moved && { moved } };
}

export type Prepared = Awaited<ReturnType<typeof prepare>>;

export interface Viewing {
  /** Someone only looks at the result, so a run that repeats the audit log is not added to it. */
  viewing?: boolean;
}

export interface Keeping {
  /** Set by `check` and `release`. Any other command sees the next increment, and discards it. */
  keepsIncrements?: boolean;
}

/** `run`, less what it keeps for the next run to compare with. */
export async function execute(
  prepared: Prepared,
  options: RunOptions & Viewing & Keeping,
): Promise<RunResult> {
  const { project, checks, sessions, selection } = prepared;
  const { signal, onEvent, fullRefresh, keepsIncrements, failFast = false } = options;
  const guarded = sessions.names.length > 0;
  const refresh = fullRefresh ? { selected: selection.tables, by: selection.tablesBy } : undefined;
  const build = { only: selection.built, guarded, refresh, keepsIncrements };

  const building = await untilFailure(
    (progress) => buildSnapshot(withCopies(prepared), { ...build, ...progress }),
    { signal, onEvent, stopsAt: (e) => failFast && e.type === "table" && isFailure(e.table) },
  );
  if ("events" in building) {
    const tables = building.events.flatMap((event) => event.type === "table" ? event.table : []);
    return resultOf({ tables, checks: [], sessions: [] }, prepared);
  }
  await using snapshot = building.finished;

  const pinned = new Set(sessions.sessions.flatMap(({ expected = [] }) => expected));
  const { tested, stopped } = await testData(snapshot, {
    ...options,
    folders: project.folders,
    checks,
    ids: selection.checks,
    pinned,
  });
  await snapshot.keepIncrements((increments) =>
    objectionTo(increments, {
      tables: project.tables,
      checks: checks.filter(({ id }) => selection.checks.has(id)),
      tested,
      pinned,
    })
  );
  const found = { tables: snapshot.results, checks: tested, sessions: [] };
  if (!guarded || stopped) return resultOf(found, prepared);

  const { gateway: settings } = project.settings;
  await using gateway = await Gateway.open(snapshot, { settings, signal });
  const statuses = new Map(tested.map(({ id, status }) => [id, status]));
  const replayed = await runSessions(sessions, {
    gateway,
    built: { project, snapshot },
    logStep: (options.viewing ? newsLogger : stepLogger)(project.folders, { signal, onEvent }),
    tests: checks.map((check) => ({
      ...check,
      severity: options.warnError ? "error" : check.severity,
      status: statuses.get(check.id) ?? "skip",
    })),
    tables: project.tables,
    stopsAt: (session) => failFast && !isOk({ tables: [], checks: [], sessions: [session] }),
    signal,
    onEvent,
  });
  return resultOf({ ...found, sessions: replayed }, prepared);
}

/** The project, with a copy asked for of each live table that must not change during the run. */
function withCopies(prepared: Prepared): Project {
  const { project } = prepared;
  const fixed = vouchedFor(prepared);
  const tables = project.tables.map((table) =>
    "path" in table || table.kind === "model"
      ? table
      : { ...table, isCopied: fixed.has(table.name) }
  );
  return { ...project, tables };
}

/** The tables whose tests decide on a draft or an increment, and so must see the rows that it uses. */
function vouchedFor({ project: { tables }, checks, sessions, selection }: Prepared): Set<string> {
  const running = checks.filter(({ id }) => selection.checks.has(id));
  const tested = new Set(running.flatMap(({ table, also_reads = [] }) => [table, ...also_reads]));
  // A session may read any table.
  if (sessions.names.length > 0) return tested;
  const increments = tables.filter(isIncrementalModel).map(({ name }) => name)
    .filter((name) => selection.built.has(name));
  return tested.intersection(withUpstream(tables, increments));
}

type Findings = Pick<RunResult, "tables" | "checks" | "sessions">;

function isOk(found: Findings): boolean {
  return !outcomesOf(found).some(isFailure);
}

function resultOf(found: Findings, { project, selection, sessions }: Prepared): RunResult {
  const missing = (wanted: Iterable<string>, reached: string[]) => [
    ...new Set(wanted).difference(new Set(reached)),
  ];
  const not_run = {
    tables: missing(selection.built, found.tables.map(({ name }) => name)),
    checks: missing(selection.checks, found.checks.map(({ id }) => id)),
    sessions: missing(sessions.names, found.sessions.map(({ name }) => name)),
  };
  const isWhole = Object.values(not_run).every((names) => names.length === 0);
  const tables = found.tables.map((table) => {
    const unique_id = project.dbtIds.get(table.name);
    return { ...table, ...unique_id && { unique_id } };
  });
  return { version: 1, ok: isWhole && isOk(found), ...found, tables, ...!isWhole && { not_run } };
}

/** Loads and validates everything, so that every problem is listed at once. */
export async function prepare(
  options: RunOptions & ProjectOptions & { everySavedQuery?: boolean; thaw?: boolean },
) {
  const problems: Diagnostic[] = [];
  const project = await loadProject(options, problems);
  const declared = await loadDeclarations(project, problems);

  const render: RenderSql = (text, place, test = place) => {
    const onVariable = (name: string) => project.scope.onVariable?.(name, test);
    return renderSql(text, { ...project.scope, place, onVariable }).sql;
  };
  const tables = [...project.scope.tables.values()];
  const team = { tests: project.settings.tests, placeOf: project.placeOf };
  const checks = planChecks(declared.tables, { tables, render, team, project, problems });
  const selection = selectFrom(project, { ...options, checks, problems });
  const sessions = await loadSessions(project, {
    declared: declared.sessions,
    wanted: selection.sessions,
    everySavedQuery: options.everySavedQuery,
    thaw: options.thaw,
    problems,
  });

  const isEmpty = tables.length === 0 && sessions.names.length === 0;
  if (isEmpty && problems.length === 0) problems.push(emptyProject(project));
  if (problems.length === 0) problems.push(...unusedOverrides(project));
  if (problems.length > 0) throw new ProjectError(problems);
  return { project, checks, sessions, selection };
}
