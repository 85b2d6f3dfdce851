/** Shows each step in a terminal and asks for a decision, which is recorded at once. */

import {
  pendingSteps,
  previewEdit,
  type ReviewItem,
  type ReviewOptions,
} from "../../review/review.ts";
import { type DecisionInput, recordDecision } from "../../review/decision.ts";
import { Failure, ProjectError } from "../../core/diagnostic.ts";
import { renderProblems } from "../../report/explanation.ts";
import { indent, joinLines, oneLine, quoted } from "../../report/text.ts";
import type { View } from "../../report/view.ts";
import { print, stderr, stdout } from "../output.ts";
import { cardLines, previewLines } from "./card.ts";
import { editSql } from "./editor.ts";

interface Walk {
  session: string;
  reviewer?: string;
  options: ReviewOptions;
  view: View;
  wordingOnly?: boolean;
  /** No step but those given is shown. Otherwise, so is a draft whose figures turn out to have moved. */
  isOneStep?: boolean;
}

type Choice = Pick<DecisionInput, "decision" | "sql" | "note">;

/** Gives the steps for which nothing was recorded. Ctrl-C or Ctrl-D at a question ends the walk. */
export async function walkSteps(items: ReviewItem[], walk: Walk): Promise<ReviewItem[]> {
  const { session, options, view, wordingOnly } = walk;
  const reviewer = walk.reviewer?.trim() || askName();
  if (reviewer === null) return items;
  const undecided = new Set(items);
  /** False if the reviewer has quit. */
  const present = async (item: ReviewItem, number: number): Promise<boolean> => {
    const heading = `Step ${number} of ${Math.max(number, items.length)}`;
    say(["", heading, ...cardLines(item, { ...view, wordingOnly })]);
    const choice = await choose(item, walk);
    if (choice === "quit" || choice === "skip") return choice === "skip";
    const { step, fingerprint, last: supersedes } = item;
    const input = { ...options, ...choice, step, reviewer, fingerprint, supersedes };
    const record = () => recordDecision(session, { ...input, wording_only: wordingOnly });
    if (await reporting(record, view)) {
      undecided.delete(item);
      say([oneLine(`Recorded: ${choice.decision} ${step}`)]);
    } else if (choice.sql) say(["Your SQL, which was not recorded:", ...quoted(choice.sql)]);
    return true;
  };

  const earlier = items.filter(({ kind }) => kind !== "recommend");
  for (const [index, item] of earlier.entries()) {
    if (!await present(item, index + 1)) return [...undecided];
  }
  let draft = items.find(({ kind }) => kind === "recommend");
  // The decisions so far change what the draft is filled in with.
  if (undecided.size < items.length && !walk.isOneStep) {
    if (draft) undecided.delete(draft);
    const now = await pendingSteps(session, { ...options, step: draft?.step });
    draft = now.find(({ kind }) => kind === "recommend");
    if (draft) undecided.add(draft);
  }
  if (draft) await present(draft, earlier.length + 1);
  return [...undecided];
}

/** Null after Ctrl-C or Ctrl-D. */
export function askName(): string | null {
  return askUntilAnswered("Your name, for the record:");
}

async function choose(item: ReviewItem, walk: Walk): Promise<Choice | "skip" | "quit"> {
  const actions = ["approve", ...item.kind === "query" ? ["edit"] : [], "reject", "skip", "quit"];
  let sql = item.text;
  while (true) {
    const action = askOneOf(actions) ?? "quit";
    if (action === "skip" || action === "quit") return action;
    if (action === "approve") return { decision: action };
    if (action === "reject") {
      const note = askUntilAnswered("Why?");
      return note === null ? "quit" : { decision: action, note };
    }
    const saved = await reporting(() => editSql(sql), walk.view);
    if (saved === undefined) continue;
    if (saved === "" || saved === item.text.trimEnd()) {
      say(["The SQL is empty or as proposed, so there is no edit to record."]);
      continue;
    }
    // The editor opens on this again, so that a slip costs no work.
    sql = saved;
    if (await confirmEdit(sql, walk)) {
      const note = prompt("A note, if you like:");
      return note === null ? "quit" : { decision: "edit", sql, note };
    }
    say(['Not recorded. "edit" goes on from your SQL, and "approve" takes the proposed SQL.']);
  }
}

async function confirmEdit(sql: string, { session, options, view }: Walk): Promise<boolean> {
  const preview = await reporting(() => previewEdit(session, { ...options, sql }), view);
  if (!preview) return false;
  say(indent(["Your SQL:", ...indent(quoted(sql)), "", ...previewLines(preview, view), ""]));
  return askOneOf(["keep", "back"]) === "keep";
}

/** There is no default, so that a stray Enter decides nothing. */
function askOneOf(words: string[]): string | null {
  const question = `${words.map((word) => word.replace(/./, "[$&]")).join(", ")}?`;
  while (true) {
    const answer = askUntilAnswered(question)?.toLowerCase();
    if (answer === undefined) return null;
    const chosen = words.find((word) => word === answer || word[0] === answer);
    if (chosen) return chosen;
  }
}

function askUntilAnswered(question: string): string | null {
  while (true) {
    const answer = prompt(question)?.trim() ?? null;
    if (answer !== "") return answer;
  }
}

/** Shows a problem that the reviewer can put right, and lets the walk go on. */
async function reporting<T>(work: () => Promise<T>, view: View): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Failure || error instanceof ProjectError)) throw error;
    const problems = error instanceof Failure ? [error.problem] : error.problems;
    print(stderr, renderProblems(problems, view));
  }
}

function say(lines: string[]): void {
  print(stdout, joinLines(lines));
}
