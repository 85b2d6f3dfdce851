import { Argument, Option } from "commander";
import type { Diagnostic } from "../../core/diagnostic.ts";
import {
  type FormatFlags,
  formatOption,
  invalidValue,
  readFormatFlags,
  repeatable,
} from "../flags.ts";
import { print, stderr, withProgress } from "../output.ts";
import { EXIT, printResult, type Subcommand } from "../subcommand.ts";

interface Flags extends FormatFlags {
  only?: string[];
  limit?: string;
  model?: string;
  modelUrl?: string;
  copilot?: string;
  metadata?: string;
  resume?: string;
}

export const evaluation: Subcommand<Flags> = {
  name: "eval",
  summary: "score the copilot's answers to a file of questions against gold SQL",
  arguments: [new Argument("<file>", "the questions, in a .yml or .jsonl file")],
  options: [
    repeatable("--only <names>", "ask only these ids, databases or traps, with commas between"),
    new Option("--limit <count>", "ask only the first so many"),
    new Option("--model <name>", "the model to ask, in place of the config's"),
    new Option("--model-url <url>", "its OpenAI-compatible server, which is sent no key"),
    new Option("--copilot <file>", "a JSON file in place of the config's copilot settings"),
    new Option("--metadata <dir>", "Defog's column descriptions, a JSON file for each database"),
    new Option("--resume <dir>", "go on with a run that was cut short"),
    formatOption(),
  ],
  examples: [
    "eval evals/questions.yml",
    "eval evals/questions.yml --limit 3 --model qwen3:8b --model-url http://127.0.0.1:8080/v1",
  ],

  async run(flags, { args: [file = ""] }) {
    const { only, limit, model, modelUrl, copilot, metadata, resume } = flags;
    const options = {
      ...readFormatFlags(flags, limitProblems(limit)),
      only: only?.flatMap((names) => names.split(",")).map((name) => name.trim()),
      limit: limit === undefined ? undefined : Number(limit),
      model,
      modelUrl,
      copilot,
      metadata,
      resume,
    };
    const { evaluate } = await import("../../copilot/eval/evaluate.ts");
    const { progressText, scorecardText, startText } = await import("../terminal/scorecard.ts");
    const { folder, scorecard } = await withProgress((onEvent) =>
      evaluate(file, {
        ...options,
        onEvent: (event) => "message" in event && onEvent(event),
        onStart: (folder) => print(stderr, startText(folder)),
        onMark: (mark, count) => print(stderr, progressText(mark, count)),
      })
    );
    printResult(scorecard, {
      flags,
      pretty: (card, view) => scorecardText(card, { folder, view }),
    });
    return scorecard.ok ? EXIT.passed : EXIT.failed;
  },

  jsonRefusal: { version: 1, ok: false },
};

function limitProblems(limit: string | undefined): Diagnostic[] {
  if (limit === undefined || /^[1-9]\d*$/.test(limit)) return [];
  return [invalidValue("--limit", { value: limit, hint: "Give a whole number, 1 or more." })];
}
