/** The last steps of a draft that nothing else holds: save it, sign it, release it. */

import { defaultLabel, type ListedRelease } from "../../../release/list.ts";
import type { ReviewItem } from "../../../review/review.ts";
import type { SessionResult } from "../../../core/result.ts";
import { approvalText, decisionSummary } from "../../../report/html/wording.ts";
import type { Context } from "../../context.ts";
import { ReviewCard } from "../components/review_card.tsx";

/** What the figures come to, whatever else holds the draft. */
function figuresOf(session: SessionResult): string {
  return decisionSummary({ ...session, release: { released: true, reasons: [] } });
}

export function Unsaved({ session }: { session: SessionResult }) {
  return (
    <section class="decision caution">
      <p>
        <strong>Not saved</strong> {figuresOf(session)} Save it to go on.
      </p>
    </section>
  );
}

export function Sign(
  { c, session, item }: { c: Context; session: SessionResult; item: ReviewItem },
) {
  return (
    <>
      <section class="decision caution">
        <p>
          <strong>Needs a signature</strong> {figuresOf(session)}{" "}
          Read the words around them, which nothing checks.
        </p>
      </section>
      <ReviewCard c={c} session={session.name} item={item} />
    </>
  );
}

export function Unbound({ review }: { review: string }) {
  return (
    <section class="decision caution">
      <p>
        <strong>Needs a review</strong>{" "}
        An approval of this session has no fingerprint, so it does not say which version was
        approved. <a href={review}>Review its steps</a>
      </p>
    </section>
  );
}

export function Release(
  { session, digest, releases }: {
    session: SessionResult;
    digest: string;
    releases: ListedRelease[];
  },
) {
  const done = releases.find((release) => release.digest === digest);
  return (
    <section class="decision good">
      <p>
        <strong>{done ? `Released as ${done.label}` : "Ready to release"}</strong>{" "}
        {decisionSummary(session)}
      </p>
      <p class="muted">{approvalText(session.steps.at(-1)!)}.</p>
      {!done && (
        <form class="finish">
          <input type="hidden" name="digest" value={digest} />
          <label class="field">
            Label
            <input name="label" required maxlength={64} value={vacantLabel(releases)} />
          </label>
          <button type="submit" class="button primary">Release this version</button>
        </form>
      )}
    </section>
  );
}

function vacantLabel(releases: ListedRelease[]): string {
  const today = defaultLabel();
  for (let serial = 1;; serial++) {
    const label = serial === 1 ? today : `${today}.${serial}`;
    if (!releases.some((release) => release.label === label)) return label;
  }
}
