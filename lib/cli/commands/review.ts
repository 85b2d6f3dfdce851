import { Argument, Option } from "commander";
import type { ReviewItem } from "../../review/item.ts";
import { type Diagnostic, Failure, ProjectError } from "../../core/diagnostic.ts";
import { counted } from "../../core/wording.ts";
import { oneLine } from "../../report/text.ts";
import { type ProjectFlags, readProjectFlags, viewOf } from "../flags.ts";
import { printLines, stdin, stdout, withProgress } from "../output.ts";
import { EXIT, type ExitCode, printProblems, type Subcommand } from "../subcommand.ts";

interface Flags extends ProjectFlags {
  step?: string;
  all?: boolean;
  decision?: string;
  sql?: string;
  note?: string;
  reviewer?: string;
  fingerprint?: string;
  wordingOnly?: boolean;
}

const NO_TERMINAL: Diagnostic = {
  code: "no-terminal",
  message: "Nothing was decided: there is no terminal to ask in",
  hint: "Run this in one, or give --step ID --decision approve|edit|reject --reviewer NAME.",
};

export const review: Subcommand<Flags> = {
  name: "review",
  summary: "approve, edit or reject the steps of a session that are undecided or have changed",
  arguments: [new Argument("<session>", "a session's name or folder")],
  options: [
    new Option("--step <id>", "this step alone, even if it is decided"),
    new Option("--all", "every step, even those that are decided").conflicts("step"),
    new Option("--reviewer <name>", "who decides"),
    new Option("--decision <decision>", "record approve, edit or reject, and ask nothing"),
    new Option("--sql <sql>", "for an edit: the SQL to run"),
    new Option("--note <text>", "why; a rejection needs one"),
    new Option("--wording-only", "sign a draft's wording, and let its figures change"),
    new Option("--fingerprint <hash>", "refuse the decision unless the step still has this one"),
  ],
  examples: [
    "review q3-review",
    "review monthly --wording-only",
    "review q3-review --step S1 --decision approve --reviewer NAME",
    `review q3-review --step S2 --decision reject --note "counts refunds" --reviewer NAME`,
  ],

  async run(flags, { args: [session = ""] }) {
    const options = readProjectFlags(flags, missingFlags(flags));
    const { step = "", decision, sql, note, reviewer = "", fingerprint } = flags;
    if (decision === undefined) return await reviewPending(session, flags);
    const { recordDecision } = await import("../../review/record_decision.ts");
    const input = { ...options, step, decision, sql, note, reviewer, fingerprint };
    const record = await withProgress((onEvent) =>
      recordDecision(session, { ...input, wording_only: flags.wordingOnly, onEvent })
    );
    // As review showed it: for a draft, with its figures.
    const signed = decision === "approve" && record.rendered_fingerprint || record.fingerprint;
    say(`Recorded: ${decision} ${record.step}, fingerprint ${signed}`);
    if (decision === "approve" && flags.wordingOnly) await sayIfStillHeld(session, flags);
    return EXIT.passed;
  },
};

/** A signature on the wording alone covers no statement that the rows leave open. */
async function sayIfStillHeld(session: string, flags: Flags): Promise<void> {
  const { pendingSteps } = await import("../../review/review.ts");
  const options = { ...readProjectFlags(flags), step: flags.step };
  // The decision stands, even if there is no snapshot yet to fill the draft in from.
  const [item] = await pendingSteps(session, options).catch((error) => {
    if (error instanceof Failure || error instanceof ProjectError) return [];
    throw error;
  });
  if (!item?.filled || item.filled.figures.length === 0) return;
  const open = item.filled.statements.filter(({ verdict }) => verdict === "unresolved");
  for (const { text, line, message } of open) {
    say(`The draft stays held: the rows do not settle "${text}" on line ${line} (${message}).`);
  }
  if (open.length === 0) return;
  say('Reword it, link it to a claim of the kind "comparison", or sign without --wording-only.');
}

async function reviewPending(session: string, flags: Flags): Promise<ExitCode> {
  const { step, all, reviewer, wordingOnly } = flags;
  const options = readProjectFlags(flags);
  const view = viewOf(flags, stdout);
  const { pendingSteps } = await import("../../review/review.ts");
  const items = await withProgress((onEvent) =>
    pendingSteps(session, { ...options, step, all, onEvent })
  );
  if (items.length === 0) return reportRemaining(items);
  if (stdin.isTerminal() && stdout.isTerminal()) {
    const { reviewSteps } = await import("../terminal/review_dialog.ts");
    const isOneStep = step !== undefined;
    const context = { session, reviewer, options, view, wordingOnly, isOneStep };
    return reportRemaining(await reviewSteps(items, context));
  }
  const { cardLines } = await import("../terminal/review_card.ts");
  printLines(stdout, items.flatMap((item) => cardLines(item, { ...view, wordingOnly })));
  const code = reportRemaining(items);
  if (code !== EXIT.passed) printProblems([NO_TERMINAL], flags);
  return code;
}

function reportRemaining(undecided: ReviewItem[]): ExitCode {
  const left = undecided.filter(({ pending }) => pending).map(({ step }) => step);
  if (left.length === 0) say("Nothing left to review.");
  else say(`${counted(left.length, "step")} left to review: ${left.join(", ")}`);
  return left.length === 0 ? EXIT.passed : EXIT.failed;
}

function missingFlags(flags: Flags): Diagnostic[] {
  const needs = [
    ["decision", "step"],
    ["decision", "reviewer"],
    ["sql", "decision"],
    ["note", "decision"],
    ["fingerprint", "decision"],
  ] as const;
  return needs.filter(([given, needed]) =>
    flags[given] !== undefined && flags[needed] === undefined
  )
    .map(([given, needed]) => ({
      code: "invalid-flag",
      message: `--${given} needs --${needed}`,
      hint: 'See "tieout review --help".',
    }));
}

function say(line: string): void {
  printLines(stdout, [oneLine(line)]);
}
