/** What holds a draft, and what can be done about each thing. */

import type { Fix } from "../../../drafts/fixes.ts";
import type { RunResult, SessionResult } from "../../../core/result.ts";
import { reasonFor } from "../../../core/outcome.ts";
import { counted } from "../../../core/wording.ts";
import { explainReason } from "../../../report/sentences.ts";

interface Props {
  session: SessionResult;
  run: RunResult;
  /** The first of the release's reasons, so that the fixes' indices hold. */
  reasons: string[];
  fixes: Fix[];
  /** Where steps are decided, if one of them awaits that. */
  review?: string;
}

const MOST_SHOWN = 40;
const NO_SOURCE = "No source was found in the approved steps. Add a query for it, or:";

export function Findings({ session, run, reasons, fixes, review }: Props) {
  const hintOn = (reason: string) => {
    const claim = session.claims.find((claim) => reasonFor.claim(claim) === reason);
    // With a correction on offer, a hint is worth reading only if it names the slip.
    return claim?.correction === undefined || claim.slip ? claim?.hint : "";
  };
  return (
    <section class="decision bad">
      <p>
        <strong>Held</strong> Not ready to send, for {counted(reasons.length, "reason")}.
      </p>
      <ol>
        {reasons.slice(0, MOST_SHOWN).map((reason, index) => {
          const offered = fixes.filter((fix) => fix.reason === index);
          const hint = offered.some(({ kind }) => kind !== "correct") ? "" : hintOn(reason);
          const hasNoSource = offered[0]?.kind === "assume";
          return (
            <li>
              {explainReason(reason, { session, run })}
              {hint && <p class="muted">{hint}</p>}
              {hasNoSource && <p class="muted">{NO_SOURCE}</p>}
              {offered.map((fix) => <Offer fix={fix} />)}
            </li>
          );
        })}
      </ol>
      {reasons.length > MOST_SHOWN && <p>And {reasons.length - MOST_SHOWN} more.</p>}
      {review && (
        <p>
          A step awaits a decision. <a href={review}>Review it</a>
        </p>
      )}
    </section>
  );
}

function Offer({ fix: { kind, summary, text, claims, by_hand } }: { fix: Fix }) {
  return (
    <div class="offer">
      {(text || claims) && (
        <button type="button" class="button" data-fix={JSON.stringify({ text, claims })}>
          {summary}
        </button>
      )}
      {kind === "cite" && <span class="muted">A guess: read it against its sentence.</span>}
      {kind === "slip" && <span class="muted">{summary}</span>}
      {by_hand && (
        <p class="by-hand">
          {text ? "Then, by hand" : "By hand"}, in{" "}
          <code>{by_hand.place.file}:{by_hand.place.line}</code>: {by_hand.change}.
        </p>
      )}
    </div>
  );
}
