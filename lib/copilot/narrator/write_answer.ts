/** From the steps of a session that are done to its draft, its claims and its recommend step. */

import { openSession } from "../../workspace/open_session.ts";
import { Failure } from "../../core/diagnostic.ts";
import type { Progress } from "../../core/progress.ts";
import type { StepResult } from "../../core/result.ts";
import type { ProjectOptions } from "../../project/project.ts";
import type { Model } from "../models/model.ts";
import type { Trace } from "../trace/trace.ts";
import { sheetsOf } from "./cells.ts";
import { proposeChart } from "./chart.ts";
import { compose, type Material } from "./compose.ts";
import { faultsOf } from "./judge.ts";
import { narration, NARRATOR, narratorPrompt } from "./prompt.ts";
import { saveAnswer } from "./save.ts";

interface Agents {
  model: Model;
  trace: Trace;
}

interface AnswerOptions extends Agents, ProjectOptions, Progress {
  question: string;
  /** Its name or folder. It has a plan.json. */
  session: string;
  /** From the run that the caller has just made. No query is run again, and nothing is logged. */
  steps: readonly StepResult[];
}

interface WrittenAnswer {
  /** The id of the recommend step, which now ends the plan. */
  step: string;
  /** How many drafts the narrator wrote. */
  drafts: number;
  /** What is still wrong with the last one. With any, no policy can release it. */
  faults: string[];
}

const MOST_RETURNS = 3;

/**
 * Saves draft.md and claims.json, and ends plan.json with a recommend step. The model is asked as
 * "narrator", for `{ text }` with cells as `{{C1}}`, and then, if a query has three rows or more,
 * as "chart", for `{ step, intent, y }`. Run the session afterwards for the release decision.
 * Throws what the model throws, or a `Failure` if no step has a result to cite.
 */
export async function writeAnswer(
  { question, session: name, steps, model, trace, ...options }: AnswerOptions,
): Promise<WrittenAnswer> {
  const { project, session } = await openSession(name, options);
  const material = { question, sheets: sheetsOf(steps), locale: project.settings.locale };
  if (material.sheets.length === 0) {
    throw new Failure({
      code: "nothing-to-cite",
      message: `No step of "${session.name}" has a result from the data`,
      hint: "An answer needs a query that was approved, reads a table and ran.",
    });
  }
  const { composed, unseen, faults, drafts } = await narrate(material, { model, trace });
  const chart = faults.length === 0 ? await chartFor(material, { model, trace }) : "";
  const step = await saveAnswer(session, {
    text: composed.text + chart,
    claims: composed.citations.map(({ claim }) => claim),
    objections: unseen,
  });
  return { step, drafts, faults };
}

/** Stops early on a text that was refused before: asking again would only repeat it. */
async function narrate(material: Material, { model, trace }: Agents) {
  const replies: string[] = [];
  let prompt = narratorPrompt(material);
  while (true) {
    const { text } = await model.ask({
      agent: "narrator",
      system: NARRATOR,
      prompt,
      schema: narration,
    });
    trace.record({ kind: "message", from: "narrator", to: "judge", type: "draft", body: { text } });
    const composed = compose(text, material);
    const { held, unseen } = faultsOf(composed, material);
    const faults = [...new Set([...held, ...unseen])];
    if (faults.length > 0) {
      const body = { faults };
      trace.record({ kind: "message", from: "judge", to: "narrator", type: "held", body });
    }
    if (faults.length === 0 || replies.length === MOST_RETURNS || replies.includes(text)) {
      return { composed, unseen, faults, drafts: replies.length + 1 };
    }
    replies.push(text);
    prompt = narratorPrompt(material, { reply: text, faults });
  }
}

/** A sound answer is kept even if the model or the budget fails its chart. */
async function chartFor(material: Material, { model, trace }: Agents): Promise<string> {
  const chart = await proposeChart(material, model).catch((error) => {
    if (!(error instanceof Failure)) throw error;
    return { dropped: error.problem.message };
  });
  if (!chart) return "";
  trace.record({ kind: "message", from: "chart", to: "judge", type: "chart", body: chart });
  return "block" in chart ? `\n${chart.block}` : "";
}
