/** A record with no fingerprint names no version of its step. The audit log shows which it was. */

import { readLog } from "../audit/log.ts";
import type { Approval } from "../core/result.ts";
import type { ApprovalRecord } from "./approvals.ts";

type Records = ReadonlyMap<string, ApprovalRecord>;

/** Gives a `firstFingerprint` to each such record that has run. The log is read only if there is one. */
export async function withFirstRuns(records: Records, log: string): Promise<Records> {
  if (records.values().every(({ fingerprint }) => fingerprint !== "")) return records;
  const byStep = Map.groupBy((await readLog(log)).entries, ({ step }) => step);
  return new Map(Array.from(records, ([step, record]) => {
    const first = record.fingerprint === "" &&
      byStep.get(step)?.find(({ approval }) => approval && isFrom(record, approval));
    return [step, first ? { ...record, firstFingerprint: first.fingerprint } : record];
  }));
}

function isFrom(record: ApprovalRecord, logged: Approval): boolean {
  return logged.by === "reviewer" && !logged.bound && logged.decision === record.decision &&
    logged.reviewer === record.reviewer && logged.note === record.note &&
    (logged.decided_at ?? "") === record.decided_at;
}
