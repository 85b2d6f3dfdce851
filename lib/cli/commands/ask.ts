import { Argument, Option } from "commander";
import type { Diagnostic } from "../../core/diagnostic.ts";
import { type FormatFlags, formatOption, readFormatFlags, repeatable, viewOf } from "../flags.ts";
import { print, stdin, stdout } from "../output.ts";
import { EXIT, type Subcommand } from "../subcommand.ts";

interface Flags extends FormatFlags {
  session?: string;
  follow?: string;
  page?: string[];
  resume?: string;
  replay?: string;
  reviewer?: string;
}

export const ask: Subcommand<Flags> = {
  name: "ask",
  summary: "have agents answer a question as a session, whose steps you approve",
  arguments: [new Argument("[question]", "in quotes")],
  options: [
    new Option("--session <name>", "the session to write (default: the question's first words)"),
    new Option("--follow <session>", "build on an earlier session's question and results"),
    repeatable("--page <url>", "a page of an A/B test, the control's first")
      .conflicts(["follow", "resume", "replay"]),
    new Option("--resume <session>", "go on from where a session stopped")
      .conflicts(["session", "follow"]),
    new Option("--replay <session>", "show a session's trace step by step, with no model")
      .conflicts(["session", "follow", "resume", "reviewer"]),
    new Option("--reviewer <name>", "who decides in this terminal"),
    formatOption("pretty or json, which never asks for a decision"),
  ],
  examples: [
    `ask "How many orders did each region take in March?"`,
    `ask "And in April?" --follow how-many-orders-did-each-region`,
    `ask "Does B sell more?" --page https://example.com/a --page https://example.com/b`,
    "ask --resume how-many-orders-did-each-region",
    "ask --replay how-many-orders-did-each-region",
  ],

  async run(flags, { args: [question] }) {
    const { session, follow, page: pages, resume, replay, reviewer, format } = flags;
    const options = readFormatFlags(flags, questionProblems(question, flags));
    const isJson = format === "json";
    const { runAsk, outcomeText, replayText } = await import("../terminal/ask_dialog.ts");
    if (replay !== undefined) {
      print(stdout, await replayText(replay, { ...options, isJson }));
      return EXIT.passed;
    }

    const view = viewOf(flags, stdout);
    const start = resume === undefined
      ? { question: question ?? "", options: { session, follow, pages } }
      : { resume };
    const isInteractive = !isJson && stdin.isTerminal() && stdout.isTerminal();
    const outcome = await runAsk(start, { options, reviewer, view, isInteractive });
    print(stdout, await outcomeText(outcome, { view, isJson }));
    return outcome.status === "released" ? EXIT.passed : EXIT.failed;
  },

  jsonRefusal: { version: 1, status: "error" },
};

function questionProblems(question: string | undefined, { resume, replay }: Flags): Diagnostic[] {
  if ((question === undefined) !== ((resume ?? replay) === undefined)) return [];
  return [{
    code: "invalid-usage",
    message: "Give one of these: a question, --resume or --replay",
    hint: 'To build on a session, write "tieout ask QUESTION --follow SESSION".',
  }];
}
