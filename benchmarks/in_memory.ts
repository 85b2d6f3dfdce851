/** Steps and claims made in memory, so that a draft can be judged with no project around it. */

import { type Claim, parseClaims } from "../lib/claims/claim.ts";
import type { Diagnostic } from "../lib/core/diagnostic.ts";
import type { StepResult } from "../lib/core/result.ts";
import type { Row } from "../lib/core/value.ts";

/** A query step that returned `rows`. A column with any text in it is text. */
export function doneStep(step: string, rows: Row[]): StepResult {
  return {
    step,
    kind: "query",
    purpose: "",
    agent: "",
    depends_on: [],
    status: "done",
    detail: "",
    place: { file: "plan.json", line: 1 },
    fingerprint: "",
    approval: { decision: "approve", reviewer: "policy", by: "policy", note: "", bound: false },
    proposed_sql: "",
    sql: null,
    sql_sha256: null,
    params: {},
    reads: [],
    data: {},
    columns: Object.keys(rows[0] ?? {}).map((name) => ({
      name,
      type: rows.some((row) => typeof row[name] === "string") ? "text" : "decimal",
    })),
    rows,
    result_sha256: null,
  };
}

/** Reads claims as claims.json would be read. Throws if one is invalid. */
export function readClaims(written: unknown[]): Claim[] {
  const problems: Diagnostic[] = [];
  const declared = written.map((value, index) => ({
    value,
    placeOf: () => ({ file: "claims.json", line: index + 1 }),
  }));
  const claims = parseClaims(declared, { problems, vars: {} });
  if (problems.length > 0) throw new Error(problems.map(({ message }) => message).join("\n"));
  return claims;
}
