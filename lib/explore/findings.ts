/**
 * What an outside agent may learn of a run. A test's sample and its message, like a table's problem,
 * can quote rows that nobody approved, from any table. So fields are listed one by one.
 */

import { isFailure, outcomesOf } from "../core/outcome.ts";
import type { RunResult, SessionResult } from "../core/result.ts";

export function findingsOfRun(run: RunResult) {
  return {
    ok: run.ok,
    tables: run.tables.map(({ name, status, problem }) => ({
      name,
      status,
      ...problem && { problem: { code: problem.code, place: problem.place } },
    })),
    checks: run.checks.map(({ id, status, examined, failures, place }) => (
      { id, status, examined, failures, ...status !== "pass" && { place } }
    )),
    sessions: run.sessions.map((session) => ({
      name: session.name,
      ok: !outcomesOf({ tables: [], checks: [], sessions: [session] }).some(isFailure),
      ...findingsOfSession(session),
    })),
  };
}

export function findingsOfSession({ steps, claims, uncited, blocks, release }: SessionResult) {
  return {
    reasons: release?.reasons ?? [],
    steps: steps.map(({ step, status, detail, passed }) => ({ step, status, detail, passed })),
    claims: claims.map(({ id, text, verdict, actual, message, hint, correction }) => (
      { id, text, verdict, actual, message, hint, correction }
    )),
    uncited,
    blocks: blocks.map(({ kind, step, status, message, hint }) => (
      { kind, step, status, message, hint }
    )),
  };
}
