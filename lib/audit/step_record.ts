/** What the audit log says of a step. It holds hashes of results and data, and never their values. */

import { hashJson, sha256 } from "../core/hash.ts";
import type { Approval, StepResult } from "../core/result.ts";

/** Fields are listed one by one, so that nothing added to a result reaches the log unasked. */
export interface StepRecord extends
  Pick<
    StepResult,
    | "step"
    | "kind"
    | "agent"
    | "purpose"
    | "status"
    | "detail"
    | "fingerprint"
    | "rendered_fingerprint"
    | "proposed_sql"
    | "sql"
    | "sql_sha256"
    | "params"
    | "data"
    | "result_sha256"
    | "check"
    | "passed"
  > {
  /** Null where no decision applied. */
  approval: Approval | null;
  proposed_sha256: string | null;
  /** The SQL that a check step ran. */
  queries: { sql: string; sql_sha256: string }[];
  row_count: number | null;
}

export function recordOf(result: StepResult): StepRecord {
  const { step, kind, check, agent, purpose, status, detail, passed, fingerprint } = result;
  const { proposed_sql, sql, sql_sha256, params, queries = [], result_sha256, data } = result;
  return {
    step,
    kind,
    check,
    agent,
    purpose,
    approval: result.approval ?? null,
    status,
    detail,
    passed,
    fingerprint,
    rendered_fingerprint: result.rendered_fingerprint,
    proposed_sql,
    proposed_sha256: proposed_sql === null ? null : sha256(proposed_sql),
    sql,
    sql_sha256,
    params,
    queries: queries.map((sql) => ({ sql, sql_sha256: sha256(sql) })),
    row_count: result.rows?.length ?? null,
    result_sha256,
    data,
  };
}

/** Whether a log's entry says of a step all that `recordOf` would now. */
export function isRecordOf(entry: StepRecord, result: StepResult): boolean {
  return hashJson({ ...entry, ...recordOf(result) }) === hashJson(entry);
}

/** Row order is left out: SQL promises none, and a hidden column may have decided it. */
export function hashResult({ columns, rows }: Pick<StepResult, "columns" | "rows">): string | null {
  return rows && hashJson({
    columns: columns.map(({ name }) => name),
    rows: rows.map((row) => hashJson(row)).sort(),
  });
}
