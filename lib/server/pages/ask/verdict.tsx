import { ADVICE, verdictWarnings } from "../../../experiment/advice.ts";
import { STEPS } from "../../../experiment/steps.ts";
import type { SessionResult } from "../../../core/result.ts";
import type { Label } from "../../../report/html/wording.ts";
import type { Verdict as Name } from "../../../experiment/verdict.ts";

const TONES: Record<Name, Label["tone"]> = {
  scale: "good",
  rollback: "bad",
  stop: "plain",
  continue: "caution",
};

/** What an experiment says to do. One that is not released has no verdict, whatever its check gave. */
export function Verdict({ session: { steps, release } }: { session: SessionResult }) {
  const tests = steps.filter(({ check }) => check === "experiment");
  if (tests.length === 0) return null;
  if (!release?.released) {
    return (
      <section class="verdict plain" aria-label="Verdict">
        <h2>No verdict yet</h2>
        <p>An experiment has one only once its draft is released.</p>
      </section>
    );
  }
  const rowsOf = (id: string) => steps.find(({ step }) => step === id)?.rows ?? [];
  const [leftOut] = rowsOf(STEPS.leftOut);
  const warnings = leftOut && "users_in_several_variants" in leftOut
    ? verdictWarnings(leftOut, rowsOf(STEPS.counts))
    : [];
  return (
    <>
      {tests.flatMap(({ rows }) => rows ?? []).map(({ variant, verdict, reason }) => (
        <section class={`verdict ${TONES[verdict as Name]}`} aria-label="Verdict">
          <h2>Verdict: {verdict}. {ADVICE[verdict as Name](`“${variant}”`)}</h2>
          <p>{reason}</p>
        </section>
      ))}
      {warnings.map((warning) => <p class="notice caution">{warning}</p>)}
    </>
  );
}
