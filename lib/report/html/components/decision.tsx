import { isDeepStrictEqual } from "node:util";
import { explainReason } from "../../sentences.ts";
import type { Scope } from "../scope.ts";
import { approvalText, decisionLabel, decisionSummary } from "../wording.ts";

export function Decision({ scope: { session, run } }: { scope: Scope }) {
  const { text, tone } = decisionLabel(session);
  const { release, steps } = session;
  const signature = steps.find(({ kind }) => kind === "recommend");
  const isAsPinned = isDeepStrictEqual(release?.reasons, release?.expected);
  return (
    <section class={`decision ${tone}`} aria-label={`Decision on ${session.name}`}>
      <p>
        <strong>{text}</strong> {decisionSummary(session)}
      </p>
      {release?.released === false && (
        <ol>
          {release.reasons.map((reason) => <li>{explainReason(reason, { session, run })}</li>)}
        </ol>
      )}
      {release?.released && signature && <p class="muted">{approvalText(signature)}.</p>}
      {release?.expected && (
        <p class="muted">
          This draft is kept as a test of the checks, and its outcome is{isAsPinned ? "" : " not"}
          {" "}
          the one expected.
        </p>
      )}
    </section>
  );
}
