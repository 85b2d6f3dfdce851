/** What `ask` prints of an outcome, and of a trace. */

import { notAsked } from "../../copilot/ask_state.ts";
import type { Outcome } from "../../copilot/outcome.ts";
import { readTrace, totalsOf } from "../../copilot/trace/trace.ts";
import { showTotals, showTrace } from "../../copilot/trace/view.ts";
import { isFailure } from "../../core/outcome.ts";
import type { SessionResult } from "../../core/result.ts";
import type { ProjectOptions } from "../../project/project.ts";
import { renderJson } from "../../report/json.ts";
import { finalMarkdown } from "../../report/markdown/draft.ts";
import { explainCase, testCasesOf } from "../../report/test_case.ts";
import { indent, joinLines, linesOf, oneLine, quoted } from "../../report/text.ts";
import { painter, type View } from "../../report/view.ts";
import { locateSession } from "../../session/load.ts";

export async function replayText(
  session: string,
  { isJson, ...options }: ProjectOptions & { isJson: boolean },
): Promise<string> {
  const { name, folder } = locateSession(session, options);
  const events = await readTrace(folder);
  if (events.length === 0) throw notAsked(name);
  return isJson ? renderJson({ version: 1, events, totals: totalsOf(events) }) : showTrace(events);
}

export async function outcomeText(
  outcome: Outcome,
  { view, isJson }: { view: View; isJson: boolean },
): Promise<string> {
  const totals = totalsOf(await readTrace(outcome.folder));
  if (isJson) return renderJson({ version: 1, ...outcome, run: undefined, totals });
  const { status, findings } = outcome;
  const [verdict, ...advice] = verdictOf(outcome).map(oneLine);
  const paint = painter(view);
  return joinLines([
    ...bodyOf(outcome, view),
    ...findings.map(({ step, message }) =>
      paint("yellow", oneLine(`Audit of ${step}: ${message}`))
    ),
    paint(status === "released" ? "green" : "red", verdict!),
    ...indent(advice),
    paint("dim", showTotals(totals)),
  ]);
}

/** Behind a bar, so that no line of a model's can pass for a verdict. */
export function answerLines(result: SessionResult): string[] {
  const text = finalMarkdown(result, { imageOf: () => "report" })
    .replace(/^!\[(.*)\]\(report\)$/gm, "($1: see the report)");
  return quoted(text.trimEnd());
}

/** The text of a held draft is not shown as an answer. What holds it is. */
function bodyOf(outcome: Outcome, view: View): string[] {
  if (outcome.status === "released") return [...answerLines(outcome.result), ""];
  if (outcome.status !== "held" || !outcome.run) return [];
  return testCasesOf(outcome.run).filter(isFailure).slice(0, -1)
    .flatMap((test) => [...linesOf(explainCase(test, { ...view, colour: false })), ""]);
}

function verdictOf(outcome: Outcome): string[] {
  const { session } = outcome;
  switch (outcome.status) {
    case "released":
      return [
        "Released: every number ties out.",
        `See its evidence with "tieout report --session ${session}".`,
      ];
    case "held":
      return [
        `Held: ${outcome.reasons.join("; ")}`,
        outcome.result
          ? `Mend the session's files, then run "tieout check --session ${session}".`
          : `Reword the question, or try again with "tieout ask --resume ${session}".`,
      ];
    case "awaiting_review":
      return [
        `Awaiting review: ${outcome.steps.join(", ")}`,
        `Decide with "tieout review ${session}", then "tieout ask --resume ${session}".`,
      ];
    case "declined":
      return [`Declined: ${outcome.message}`];
    case "budget_spent":
      return [`Stopped: ${outcome.message}`];
  }
}
