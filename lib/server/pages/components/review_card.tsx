/**
 * One step as its reviewer sees it. `browser/review_card.ts` makes it work, wherever and whenever it
 * is put into a page.
 */

import type { ReviewItem } from "../../../review/review.ts";
import { showPlace } from "../../../core/diagnostic.ts";
import { Badge } from "../../../report/html/components/badge.tsx";
import { Sql } from "../../../report/html/components/sql.tsx";
import { type Label, originOfName } from "../../../report/html/wording.ts";
import { oneLine } from "../../../report/text.ts";
import { type ApprovalRecord, isWordingOnly } from "../../../session/approvals.ts";
import { type Context, href } from "../../context.ts";
import { Changes } from "./changes.tsx";
import { DecisionForm } from "./decision_form.tsx";
import { DraftToSign } from "./draft_to_sign.tsx";
import { Opinion } from "./opinion.tsx";

/** What a decision made on the card is bound to. */
export type Binding = { session: string } & Pick<ReviewItem, "step" | "fingerprint" | "last">;

const KINDS = { query: "Query", check: "Check", recommend: "Sign off the draft" };

/** The reasons for a decision that the badge and the diff give already. */
const SHOWN_ANYWAY = /^no approval record$|^stale fingerprint/;

const DECIDED: Record<string, Label> = {
  approve: { text: "Approved", tone: "good" },
  edit: { text: "Edited and approved", tone: "good" },
  reject: { text: "Rejected", tone: "bad" },
};

export function ReviewCard(
  { c, session, item }: { c: Context; session: string; item: ReviewItem },
) {
  const { step, kind, purpose, fingerprint, last, text, before, preview, pending, filled } = item;
  const binding: Binding = { session, step, fingerprint, last };
  return (
    <review-card
      class="card"
      role="group"
      aria-label={`Step ${step} of ${session}`}
      tabindex={-1}
      data-binding={JSON.stringify(binding)}
      data-unfilled={filled?.claims.some(({ verdict }) => verdict === "not_run") ||
          filled?.missing.length
        ? ""
        : undefined}
      data-pending={pending === undefined ? undefined : ""}
    >
      <header>
        <h3>
          <code>{oneLine(step)}</code> {oneLine(purpose) || KINDS[kind]}
        </h3>
        <Badge label={reviewLabel(item)} />
      </header>
      <div class="proposal">
        <p class="muted">{origin(item)}</p>
        {pending && !SHOWN_ANYWAY.test(pending) && (
          <p class="notice caution">Why it is here: {oneLine(pending)}.</p>
        )}
        {last && <LastRecord kind={kind} record={last} />}
        {before !== undefined && <Changes before={before} after={text} />}
        {(before !== undefined || last?.edited_sql) && <h4>As proposed now</h4>}
        {filled
          ? (
            <DraftToSign
              item={item}
              filled={filled}
              page={href(c, `/drafts/${encodeURIComponent(session)}`)}
            />
          )
          : (
            <div class="subject">
              <Sql text={text} />
              {preview && <Opinion preview={preview} />}
            </div>
          )}
        <DecisionForm item={item} reviewer={c.var.caller.reviewer} />
      </div>
      <div class="refusal" role="alert"></div>
      <footer class="actions" hidden>
        <span class="muted" role="status"></span>
        <button type="button" class="button" name="again">Show the step as it is now</button>
      </footer>
    </review-card>
  );
}

export function reviewLabel({ kind, pending, last, before, moved }: ReviewItem): Label {
  if (pending !== undefined) {
    return { text: before === undefined && !moved ? "To review" : "Changed", tone: "caution" };
  }
  return (last && decisionLabel(last, kind)) ?? { text: "Approved by policy", tone: "plain" };
}

function decisionLabel(record: ApprovalRecord, kind: ReviewItem["kind"]): Label | undefined {
  if (isWordingOnly(record, kind)) return { text: "Wording approved", tone: "good" };
  return DECIDED[record.decision];
}

function origin({ kind, agent, place, depends_on, fingerprint }: ReviewItem): string {
  return oneLine(
    [
      `A ${kind} step${agent && ` by ${agent}`}`,
      showPlace(place),
      depends_on.length > 0 && `needs ${depends_on.join(", ")}`,
      `fingerprint ${fingerprint.slice(0, 8)}`,
    ].filter(Boolean).join(" · "),
  );
}

function LastRecord({ kind, record }: { kind: ReviewItem["kind"]; record: ApprovalRecord }) {
  const { decision, reviewer, decided_at, fingerprint, note, edited_sql } = record;
  const parts = [
    decisionLabel(record, kind)?.text.toLowerCase() ?? decision,
    reviewer && `by ${reviewer}`,
    decided_at && `on ${decided_at.slice(0, 10)}`,
    reviewer && `(${originOfName(record)})`,
    !fingerprint && "(not bound to a version)",
  ];
  return (
    <div class="departure">
      <p>
        <span class="muted">Last record:</span> {oneLine(parts.filter(Boolean).join(" "))}
        {note && `. “${oneLine(note)}”`}
      </p>
      {edited_sql && <Sql text={edited_sql} />}
    </div>
  );
}
