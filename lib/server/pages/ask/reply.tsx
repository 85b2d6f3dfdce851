/** All that follows a question in the chat: its steps, its answer or why it has none, and the workings. */

import { isScripted } from "../../../copilot/models/scripted.ts";
import type { TraceEvent } from "../../../copilot/trace/event.ts";
import { totalsOf } from "../../../copilot/trace/totals.ts";
import { sha256 } from "../../../core/hash.ts";
import { Badge } from "../../../report/html/components/badge.tsx";
import { Sql } from "../../../report/html/components/sql.tsx";
import type { Label } from "../../../report/html/wording.ts";
import type { QuestionState } from "../../ask/agents.ts";
import { type Context, href } from "../../context.ts";
import { Problems } from "../components/problems.tsx";
import { ReviewCard, reviewLabel } from "../components/review_card.tsx";
import { Answer } from "./answer.tsx";
import { DeveloperView, Replay } from "./workings.tsx";

interface Props {
  c: Context;
  state: QuestionState;
  trace: TraceEvent[];
  /** Of the session's files, from before they were read. */
  version: string;
}

type Ending = Label & { advice: string; action?: string };

/** For a question that came to no draft. */
const ENDINGS: Partial<Record<QuestionState["status"], Ending>> = {
  declined: { text: "Declined", tone: "plain", advice: "" },
  held: {
    text: "Held",
    tone: "bad",
    advice: "There is no answer. Reword the question, or try again.",
    action: "Try again",
  },
  budget_spent: { text: "Out of budget", tone: "caution", advice: "", action: "Go on" },
  stopped: {
    text: "Stopped",
    tone: "plain",
    advice: "The question and its steps so far are kept.",
    action: "Go on",
  },
};

export function Reply({ c, state, trace, version }: Props) {
  const { session, status, run, steps, findings, problems } = state;
  const draft = href(c, `/drafts/${encodeURIComponent(session)}`);
  const pending = status === "awaiting_review" ? steps.filter((item) => item.pending) : [];
  const isAtWork = status === "working" || status === "reviewed";
  return (
    <div data-status={status} data-version={version}>
      <Models names={totalsOf(trace).models} />
      {run && <Answer id={`q${sha256(session).slice(0, 8)}`} {...{ state, run, draft }} />}
      {findings.map(({ step, message }) => (
        <p class="notice caution">
          <b>Audit of {step}.</b> {message}
        </p>
      ))}
      {pending.some(({ kind }) => kind !== "recommend") && (
        <p>These steps run once they are approved, and the question then goes on by itself.</p>
      )}
      {(run ? pending : steps).map((item) =>
        item.pending
          ? <ReviewCard c={c} session={session} item={item} />
          : <Step {...item} sql={item.last?.edited_sql || item.text} label={reviewLabel(item)} />
      )}
      {steps.length === 0 && state.planned.map((task) => <Step {...task} />)}
      <Problems problems={problems} />
      {!run && <Ended {...state} />}
      {!isAtWork && trace.length > 0 && <Replay trace={trace} />}
      {(trace.length > 0 || steps.length > 0) && <DeveloperView state={state} trace={trace} />}
    </div>
  );
}

export function Models({ names }: { names: string[] }) {
  if (names.length === 0) return null;
  return (
    <p class="muted">
      Model: {names.join(", ")}{" "}
      {names.some(isScripted) && (
        <Badge label={{ text: "Scripted replies, not a model", tone: "caution" }} />
      )}
    </p>
  );
}

/** One that needs nothing of the reader. */
function Step(
  { step, purpose, sql, label }: { step: string; purpose: string; sql?: string; label?: Label },
) {
  return (
    <section class="card step">
      <header>
        <h3>
          <code>{step}</code> {purpose}
        </h3>
        <Badge label={label ?? { text: sql ? "Written" : "Planned", tone: "plain" }} />
      </header>
      {sql && <Sql text={sql} />}
    </section>
  );
}

function Ended({ status, reasons, problems }: QuestionState) {
  const ending = ENDINGS[status];
  if (!ending) return null;
  const { text, tone, advice, action } = ending;
  return (
    <section class={`decision ${tone}`}>
      <p>
        <strong>{text}</strong> {advice}
      </p>
      {problems.length === 0 && reasons.map((reason) => <p>{reason}</p>)}
      {action && <button type="button" class="button" data-do="resume">{action}</button>}
    </section>
  );
}
