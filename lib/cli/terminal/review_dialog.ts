/** Shows each step in a terminal and asks for a decision, which is recorded at once. */

import { join } from "node:path";
import { Failure, ProjectError } from "../../core/diagnostic.ts";
import { renderProblems } from "../../report/explanation.ts";
import { indent, oneLine, quoted } from "../../report/text.ts";
import type { View } from "../../report/view.ts";
import type { ReviewItem } from "../../review/item.ts";
import { type DecisionInput, recordDecision } from "../../review/record_decision.ts";
import { pendingSteps, previewEdit, type ReviewOptions } from "../../review/review.ts";
import { print, printLines, stderr, stdout } from "../output.ts";
import { cardLines, previewLines } from "./review_card.ts";

interface ReviewContext {
  session: string;
  reviewer?: string;
  options: ReviewOptions;
  view: View;
  wordingOnly?: boolean;
  /** Show only the given steps. By default, a draft whose figures turn out to have changed is added. */
  isOneStep?: boolean;
}

type Choice = Pick<DecisionInput, "decision" | "sql" | "note">;

/** Returns the steps left undecided. Ctrl-C or Ctrl-D at a prompt ends the review. */
export async function reviewSteps(
  items: ReviewItem[],
  context: ReviewContext,
): Promise<ReviewItem[]> {
  const { session, options, view, wordingOnly } = context;
  const reviewer = context.reviewer?.trim() || askName();
  if (reviewer === null) return items;
  const undecided = new Set(items);
  /** False if the reviewer has quit. */
  const present = async (item: ReviewItem, number: number): Promise<boolean> => {
    const heading = `Step ${number} of ${Math.max(number, items.length)}`;
    printLines(stdout, ["", heading, ...cardLines(item, { ...view, wordingOnly })]);
    const choice = await choose(item, context);
    if (choice === "quit" || choice === "skip") return choice === "skip";
    const { step, fingerprint, last: supersedes } = item;
    const input = { ...options, ...choice, step, reviewer, fingerprint, supersedes };
    const record = () => recordDecision(session, { ...input, wording_only: wordingOnly });
    if (await showingProblems(record, view)) {
      undecided.delete(item);
      printLines(stdout, [oneLine(`Recorded: ${choice.decision} ${step}`)]);
    } else if (choice.sql) {
      printLines(stdout, ["Your SQL, which was not recorded:", ...quoted(choice.sql)]);
    }
    return true;
  };

  const earlier = items.filter(({ kind }) => kind !== "recommend");
  for (const [index, item] of earlier.entries()) {
    if (!await present(item, index + 1)) return [...undecided];
  }
  let draft = items.find(({ kind }) => kind === "recommend");
  // The decisions so far change what the draft is filled in with.
  if (undecided.size < items.length && !context.isOneStep) {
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

async function choose(item: ReviewItem, context: ReviewContext): Promise<Choice | "skip" | "quit"> {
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
    const saved = await showingProblems(() => editSql(sql), context.view);
    if (saved === undefined) continue;
    if (saved === "" || saved === item.text.trimEnd()) {
      printLines(stdout, ["The SQL is empty or as proposed, so there is no edit to record."]);
      continue;
    }
    // The editor opens on this again, so that a typo loses no work.
    sql = saved;
    if (await confirmEdit(sql, context)) {
      const note = prompt("A note, if you like:");
      return note === null ? "quit" : { decision: "edit", sql, note };
    }
    printLines(stdout, [
      'Not recorded. "edit" goes on from your SQL, and "approve" takes the proposed SQL.',
    ]);
  }
}

async function confirmEdit(
  sql: string,
  { session, options, view }: ReviewContext,
): Promise<boolean> {
  const preview = await showingProblems(() => previewEdit(session, { ...options, sql }), view);
  if (!preview) return false;
  printLines(
    stdout,
    indent(["Your SQL:", ...indent(quoted(sql)), "", ...previewLines(preview, view), ""]),
  );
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

/** Prints a problem that the reviewer can fix, and lets the review continue. */
async function showingProblems<T>(work: () => Promise<T>, view: View): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Failure || error instanceof ProjectError)) throw error;
    const problems = error instanceof Failure ? [error.problem] : error.problems;
    print(stderr, renderProblems(problems, view));
  }
}

/** Opens the SQL in the user's editor. Throws a `Failure` if that fails, as after vi's `:cq`. */
async function editSql(sql: string): Promise<string> {
  const editor = Deno.env.get("VISUAL") || Deno.env.get("EDITOR") || "vi";
  const folder = await Deno.makeTempDir({ prefix: "tieout-" });
  const path = join(folder, "step.sql");
  try {
    await Deno.writeTextFile(path, `${sql.trimEnd()}\n`);
    // As for git, the setting is a shell command, such as "code --wait".
    const command = new Deno.Command("sh", { args: ["-c", `${editor} "$1"`, "sh", path] });
    const { success, code } = await command.spawn().status;
    if (success) {
      const saved = await Deno.readTextFile(path);
      return saved.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n").trimEnd();
    }
    throw new Failure({
      code: "editor-failed",
      message: `The editor "${editor}" ended with exit code ${code}`,
      hint: 'Set VISUAL or EDITOR to a command that waits for you, such as "code --wait".',
    });
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}
