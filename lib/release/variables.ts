/** The variables that a release rests on. No other is written into it, by name or by value. */

import type { Receipt } from "../project/releases.ts";
import { selectionsOf } from "../claims/claim.ts";
import { isRecord } from "../core/declared.ts";
import { type Place, showPlace } from "../core/diagnostic.ts";
import { readsAnyOf } from "../core/outcome.ts";
import { withUpstream } from "../project/graph.ts";
import type { Session } from "../session/session.ts";
import { tablesRead } from "../sql/reads.ts";
import type { Replay } from "../workspace/replay.ts";

/**
 * Those that the session's steps, claims and draft use, the models that its steps rest on, and the
 * tests of those. What a quoted session uses is among the `overrides`, for a replay to repeat.
 */
export function variablesUsed(replay: Replay): Pick<Receipt, "overrides" | "vars"> {
  const { project, session, quoted, result } = replay;
  const reads = result.steps.flatMap(({ reads }) => reads);
  const ofSession = namesInSession(session, replay);
  const ofData = namesInData(reads, replay);
  const ofQuoted = quoted.flatMap((other) => [
    ...namesInSession(other, replay),
    ...namesInData(tablesNamed(other, replay), replay),
  ]);
  return {
    overrides: only(project.overrides, [...ofSession, ...ofData, ...ofQuoted]),
    // Models and tests see the project's value, even where the session has one of its own.
    vars: { ...only(project.scope.vars, ofData), ...only(session.scope.vars, ofSession) },
  };
}

function namesInSession({ steps, approvals, draft }: Session, { project }: Replay): string[] {
  const files = new Set([
    ...steps.flatMap((step) => step.kind === "query" ? step.proposed.place.file : []),
    ...Array.from(approvals.values(), ({ place }) => place.file),
  ]);
  const claims = draft?.claims ?? [];
  return [
    ...project.variableUses.flatMap(({ name, place }) =>
      place && files.has(place.file) ? name : []
    ),
    ...(draft?.document.placeholders ?? []).flatMap(({ kind, name }) =>
      kind === "variable" ? name : []
    ),
    ...claims.flatMap((claim) => claim.kind === "var" ? claim.name : []),
    ...claims.flatMap(selectionsOf).flatMap(({ selection }) => Object.values(selection.where))
      .flatMap((wanted) => isRecord(wanted) ? wanted.var : []),
  ];
}

function namesInData(reads: string[], { project, run }: Replay): string[] {
  const restsOn = withUpstream(project.tables, reads);
  const tests = run.checks.filter((test) => readsAnyOf(test, restsOn));
  // A reconciliation passes only if the table on its other side is built the same way again.
  const compared = tests.flatMap(({ table, also_reads = [] }) => [table, ...also_reads]);
  const needed = withUpstream(project.tables, [...restsOn, ...compared]);
  const models = project.tables.filter(({ kind, name }) => kind === "model" && needed.has(name));
  const isNeeded = (asker: Place) =>
    models.some(({ file }) => file === asker.file) ||
    tests.some(({ place }) => showPlace(place) === showPlace(asker));
  // A value in dbt's YAML has no place: it may be a setting of any table.
  return project.variableUses.flatMap(({ name, place }) => !place || isNeeded(place) ? name : []);
}

/** The results of a quoted session are not kept, so its tables are read from its SQL. */
function tablesNamed({ steps, approvals }: Session, { project }: Replay): string[] {
  const proposed = steps.flatMap((step) => step.kind === "query" ? step.proposed.template : []);
  const edited = Array.from(approvals.values(), ({ edited_sql }) => edited_sql.toLowerCase());
  return [
    ...proposed.flatMap(tablesRead).flatMap(({ name }) => project.scope.tables.get(name) ?? []),
    ...[...project.scope.tables].flatMap(([lower, name]) =>
      edited.some((sql) => sql.includes(lower)) ? name : []
    ),
  ];
}

function only<T>(all: Record<string, T>, names: string[]): Record<string, T> {
  return Object.fromEntries(Object.entries(all).filter(([name]) => names.includes(name)));
}
