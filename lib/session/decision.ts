/** Whether a step may run: a reviewer's record decides and, where there is none, the policy. */

import { needsSignature } from "../claims/draft.ts";
import { Failure, type Place } from "../core/diagnostic.ts";
import type { Approval, MovedFigure } from "../core/result.ts";
import { type ApprovalRecord, PENDING } from "./approvals.ts";
import { type Figure, missingAmong, movedFigures } from "./figures.ts";
import { fingerprintOf, keptProposal, withFigures } from "./proposal.ts";
import type { Session } from "./session.ts";
import type { Step } from "./step.ts";
import { renderEdit } from "./step_sql.ts";

export type Decision =
  | { approval: Approval; edit?: { text: string; place: Place } }
  | Halt;

interface Halt {
  halt: string;
  hint: string;
  place?: Place;
  moved?: MovedFigure[];
}

export const FIGURES_MOVED = "the figures have changed since they were signed";

const BY_POLICY: Approval = {
  decision: "approve",
  reviewer: "policy",
  by: "policy",
  note: "",
  bound: false,
};

/** Without the `figures` of the draft, only its wording is compared with what was signed. */
export function decide(step: Step, session: Session, figures?: Figure[]): Decision {
  const record = session.approvals.get(step.step);
  if (record) {
    const subject = { step, session, figures };
    const halt = faultIn(record, subject) ?? changeSince(record, subject);
    return halt ? { ...halt, place: record.place } : decisionIn(record, step);
  }
  const hint = `Decide on ${step.step} with "${reviewCommand(session)}".`;
  if (!isCovered(step, session)) return { halt: "no approval record", hint };
  const { draft, verifying } = session;
  if (step.kind === "recommend" && draft && !verifying && needsSignature(draft)) {
    return {
      halt: "no approval record, and a person must sign for an assumption, a literal or a quote",
      hint,
    };
  }
  return { approval: BY_POLICY };
}

/** The steps that would halt for want of a valid decision. */
export function undecidedSteps(session: Session): Step[] {
  return session.steps.filter((step) => "halt" in decide(step, session));
}

function isCovered(step: Step, { autoApprove }: Session): boolean {
  return autoApprove.includes(step.kind) ||
    step.kind === "query" && step.saved && autoApprove.includes("saved_query");
}

/** Of a reviewer's SQL as it renders now. Throws a `Failure` if it does not. */
export function editFingerprint(sql: string, session: Session): string {
  return fingerprintOf({ sql: renderEdit(sql, session).template });
}

export function reviewCommand({ name }: Pick<Session, "name">): string {
  return `tieout review ${name}`;
}

interface Subject {
  step: Step;
  session: Session;
  figures?: Figure[];
}

/** Why the record decides nothing, whatever the step is. */
function faultIn(record: ApprovalRecord, { step, session }: Subject): Halt | undefined {
  const { decision, note, edited_sql, fingerprint } = record;
  if (decision === PENDING) {
    return {
      halt: `awaiting a person: ${note}`,
      hint: `Decide on ${step.step} with "${reviewCommand(session)}".`,
    };
  }
  if (decision !== "approve" && decision !== "edit" && decision !== "reject") {
    return { halt: `unknown decision "${decision}"`, hint: "Write approve, edit or reject." };
  }
  if (decision === "edit" && edited_sql.trim() === "") {
    return { halt: "an edit without SQL", hint: "Put the SQL to run in edited_sql." };
  }
  if (decision === "approve" && edited_sql.trim() !== "") {
    return {
      halt: "an approval with edited SQL: it is unclear which SQL was approved",
      hint: 'Write "edit" to run edited_sql, or empty it to run the SQL as proposed.',
    };
  }
  if (decision === "edit" && step.kind !== "query") {
    return {
      halt: `an edit of a ${step.kind} step, which has no SQL`,
      hint: "Approve or reject it.",
    };
  }
  if (fingerprint === "" && session.requireFingerprint) {
    return {
      halt: "unbound record: it has no fingerprint, and require_fingerprint is set",
      hint: `Decide again with "${reviewCommand(session)}", which writes one.`,
    };
  }
}

/** How the step differs from the one that was decided on. */
function changeSince(record: ApprovalRecord, subject: Subject): Halt | undefined {
  const { step, session, figures } = subject;
  const { decision, fingerprint, firstFingerprint, rendered_fingerprint: rendered } = record;
  const review = reviewCommand(session);
  if (fingerprint !== "" && fingerprint !== step.fingerprint) {
    return {
      halt: "stale fingerprint: the step has changed since it was reviewed",
      hint: `See what changed with "${review}". Its fingerprint is now ${step.fingerprint}.`,
    };
  }
  if (firstFingerprint && firstFingerprint !== step.fingerprint && !session.verifying) {
    return {
      halt: "the step has changed since its record, which has no fingerprint, first ran",
      hint: `Decide again with "${review}".`,
    };
  }
  if (!rendered) return;
  if (decision === "edit" && !rendersAsReviewed(record, session)) {
    return {
      halt: "the reviewer's SQL has changed since it was approved, as by a macro or a variable",
      hint: `Decide again with "${review}".`,
    };
  }
  if (figures && missingAmong(figures).length > 0) {
    return {
      halt: "some of the figures that were signed cannot be filled in",
      hint: "Fix the step, claim, table or chart that failed.",
    };
  }
  if (figures && fingerprintOf(withFigures(step.proposal, figures)) !== rendered) {
    const signed = keptProposal(session.folder, rendered);
    return {
      halt: FIGURES_MOVED,
      hint: `Read and sign them with "${review}", and any --var or --data of this run. ` +
        "For a recurring note, add --wording-only.",
      ...signed && "figures" in signed && { moved: movedFigures(signed.figures ?? [], figures) },
    };
  }
}

function rendersAsReviewed(record: ApprovalRecord, session: Session): boolean {
  try {
    return editFingerprint(record.edited_sql, session) === record.rendered_fingerprint;
  } catch (error) {
    if (error instanceof Failure) return false;
    throw error;
  }
}

function decisionIn(record: ApprovalRecord, { kind }: Step): Decision {
  const { reviewer, note, decided_at, signed_with, edited_sql, place } = record;
  const decision = record.decision as Approval["decision"];
  const bound = record.fingerprint !== "";
  const coversFigures = kind === "recommend" && decision === "approve" && bound &&
    record.rendered_fingerprint !== undefined;
  return {
    approval: {
      decision,
      reviewer,
      by: "reviewer",
      note,
      ...decided_at && { decided_at },
      bound,
      ...coversFigures && { covers_figures: true },
      ...signed_with && { signed_with },
    },
    edit: decision === "edit" ? { text: edited_sql, place: { ...place, column: 1 } } : undefined,
  };
}
