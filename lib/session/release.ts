/** The decision to release a draft or hold it. */

import { isSound, readsAnyOf, reasonFor } from "../core/outcome.ts";
import type { CheckResult, Release, SessionResult } from "../core/result.ts";
import { type Node, withUpstream } from "../project/graph.ts";

/** A data test, as far as a release cares. One that was not run has the status `skip`. */
export type TestStanding = Pick<CheckResult, "id" | "table" | "also_reads" | "severity" | "status">;

type Findings = Pick<SessionResult, "steps" | "claims" | "uncited" | "blocks">;

export function decideRelease(
  { steps, claims, uncited, blocks }: Findings,
  { tests, tables }: { tests: readonly TestStanding[]; tables: readonly Node[] },
): Release {
  const restsOn = withUpstream(tables, steps.flatMap(({ reads }) => reads));
  const holds = ({ severity, status, ...test }: TestStanding) =>
    severity === "error" && status !== "pass" && status !== "warn" &&
    readsAnyOf(test, restsOn);
  const reasons = [
    ...steps.filter(({ kind, passed }) => kind === "check" && !passed).map(reasonFor.checkStep),
    ...claims.filter((claim) => !isSound(claim)).map(reasonFor.claim),
    ...uncited.map(reasonFor.uncited),
    ...blocks.filter(({ status }) => status !== "ok").map(reasonFor.block),
    ...tests.filter(holds).map(reasonFor.test),
    ...steps.filter(({ kind, status }) => kind === "recommend" && status !== "done")
      .map(reasonFor.recommendStep),
  ];
  return { released: reasons.length === 0, reasons };
}
