/** The sessions by state, those that need someone first. */

import { isDeepStrictEqual } from "node:util";
import type { Overview, SessionStanding } from "../../../overview/overview.ts";
import { counted } from "../../../core/wording.ts";
import { Badge } from "../../../report/html/components/badge.tsx";
import { titleOf } from "../../../report/html/draft.ts";
import { decisionSummary } from "../../../report/html/wording.ts";
import { explainReason, explainStep } from "../../../report/sentences.ts";
import { type Context, href } from "../../context.ts";
import { Empty } from "../components/empty.tsx";
import { Problems } from "../components/problems.tsx";
import { isOutdated, labelOf, STATES } from "./states.ts";

const MOST_SENTENCES = 5;

export function Sessions({ c, standing }: { c: Context; standing: Overview }) {
  const { sessions } = standing;
  const inOrder = Object.keys(STATES).flatMap((state) =>
    sessions.filter((one) => one.state === state)
  );
  return (
    <section id="sessions">
      <h2>Sessions</h2>
      {sessions.length === 0
        ? (
          <Empty title="No sessions yet">
            <a href={href(c, "/ask")}>Ask a question</a>, or put a draft in{" "}
            <code>sessions/NAME/draft.md</code>.
          </Empty>
        )
        : (
          <ul class="card">
            {inOrder.map((session) => <Session c={c} session={session} standing={standing} />)}
          </ul>
        )}
    </section>
  );
}

function Session(
  { c, session, standing }: { c: Context; session: SessionStanding; standing: Overview },
) {
  const { name, state, pending, has_draft, problems } = session;
  const { title = name, summary, sentences } = account(session, standing);
  const path = encodeURIComponent(name);
  const more = sentences.length - MOST_SENTENCES;
  return (
    <li>
      <Badge label={labelOf(state, standing)} />
      <div>
        <h3>{title} {title !== name && <span class="muted">{name}</span>}</h3>
        {problems.length > 0 ? <Problems problems={problems} /> : <p class="muted">{summary}</p>}
        {sentences.length > 0 && (
          <ul>
            {sentences.slice(0, MOST_SENTENCES).map((sentence) => <li>{sentence}</li>)}
            {more > 0 && <li>And {more} more.</li>}
          </ul>
        )}
      </div>
      {problems.length === 0 && (
        <div class="actions">
          <a
            class={pending.length > 0 ? "button primary" : "button"}
            href={href(c, `/review/${path}`)}
          >
            {pending.length > 0 ? "Review" : "Steps"}
            <span class="unseen">: {name}</span>
          </a>
          {has_draft && (
            <a class="button" href={href(c, `/drafts/${path}`)}>
              Draft<span class="unseen">: {name}</span>
            </a>
          )}
        </div>
      )}
    </li>
  );
}

/** Why a session is in its state, and which of its steps failed. */
function account(
  { name, state, pending, reasons }: SessionStanding,
  standing: Overview,
): { title?: string; summary: string; sentences: string[] } {
  if (state === "awaiting_review") {
    const summary = `${counted(pending.length, "step")} to decide: ${pending.join(", ")}.`;
    return { summary, sentences: [] };
  }
  if (state === "unchecked") {
    return { summary: "No run has judged it as it is now.", sentences: [] };
  }
  const run = standing.last_run?.result;
  const session = run?.sessions.find((ran) => ran.name === name);
  if (!run || !session || state === "no_draft" && isOutdated(standing)) {
    return { summary: "", sentences: [] };
  }
  const failures = session.steps
    .filter(({ status, passed }) => status === "blocked" || status === "failed" || passed === false)
    .flatMap((step) => explainStep(step) ?? []);
  const grounds = reasons.map((reason) => explainReason(reason, { session, run }));
  const pinned = isDeepStrictEqual(reasons, session.release?.expected)
    ? " It is kept as a test of the checks, and this is the outcome expected."
    : "";
  return {
    title: titleOf(session),
    summary: decisionSummary(session) + pinned,
    sentences: [...new Set([...grounds, ...failures])],
  };
}
