/** Judges a draft against the results of a notebook, and keeps nothing of it. */

import { needsSignature } from "../claims/draft.ts";
import type { HoldReason } from "../core/result.ts";
import { undecidedSteps } from "../session/decision.ts";
import type { Session } from "../session/session.ts";
import type { Step } from "../session/step.ts";
import { stepsBehind, unbacked } from "./backing.ts";
import { findingsOfSession } from "./findings.ts";
import { Notebook, type NotebookOptions } from "./notebook.ts";
import { tryOut } from "./trial.ts";

const UNSIGNED = "a person must sign for an assumption, a literal or a quote";

/**
 * `ok` only if data backs every number, and no statistic of that data has failed. Throws a
 * `ProjectError` if a claim is ill formed.
 */
export async function exploreClaims(
  { draft, claims }: { draft: string; claims: unknown[] },
  options: NotebookOptions,
) {
  const notebook = new Notebook(options);
  const { workspace, prepared, session } = await tryOut({
    name: options.notebook,
    steps: [
      ...notebook.steps,
      { step: "recommend", kind: "recommend", depends_on: [], purpose: "", agent: options.agent },
    ],
    draft,
    claims,
    approvals: notebook.read("approvals.csv"),
  }, options);
  const behind = stepsBehind(session);
  const uncited = statisticsOver(behind, session);
  session.steps = [...behind, ...uncited];
  // Each has had its own budget, when it was asked for.
  session.maxSteps += uncited.length;
  const result = (await workspace.execute(prepared, options)).sessions[0]!;
  const found = findingsOfSession(result);
  const ran = result.steps.flatMap(({ step, status, sql, columns, reads }) =>
    status === "done" && sql !== null ? { step, sql, columns, reads } : []
  );
  // One that was mistyped or rejected says nothing of the data.
  const deadEnds = result.steps.slice(behind.length).filter(({ status }) => status !== "done");
  const isDeadEnd = ({ code, subject }: HoldReason) =>
    code === "check_step" && deadEnds.some(({ step }) => step === subject);
  const reasons = [
    ...(result.held_by ?? []).filter((reason) => !isDeadEnd(reason)).map(({ text }) => text),
    ...needsSignature(session.draft!) ? [UNSIGNED] : [],
    ...unbacked(session, ran),
  ];
  return { ok: reasons.length === 0, ...found, reasons, text: result.text };
}

/** The other decided checks of `queries`, each after any further input that it needs. */
function statisticsOver(queries: Step[], session: Session): Step[] {
  const idsOf = (steps: Step[]) => new Set(steps.map(({ step }) => step));
  const [known, undecided] = [idsOf(queries), idsOf(undecidedSteps(session))];
  const wanted = session.steps
    .filter(({ kind, depends_on }) => kind === "check" && depends_on.some((id) => known.has(id)))
    .map(({ step, depends_on }) => [step, ...depends_on])
    .filter((ids) => !ids.some((id) => undecided.has(id))).flat();
  return session.steps.filter(({ step }) => wanted.includes(step) && !known.has(step));
}
