/** `scorecard.json`: each question's score in one run so far, and what they add up to. */

import { join, resolve } from "node:path";
import { z } from "zod";
import { Failure } from "../../core/diagnostic.ts";
import { saveFile } from "../../core/save.ts";
import type { ProjectFiles } from "../../project/files.ts";
import { parseJsonFile } from "../../project/json_file.ts";
import { renderJson } from "../../report/text.ts";
import { traceTotals } from "../trace/event.ts";
import { TRAPS } from "./questions.ts";

export const SCORECARD_FILE = "scorecard.json";

const score = z.object({
  id: z.string(),
  question: z.string(),
  trap: z.enum(TRAPS).optional(),
  /** Only a released answer can be `wrong`. `failed`: the model or the budget gave out. */
  verdict: z.enum(["right", "wrong", "declined", "held", "failed"]),
  cause: z.enum(["missing", "mispaired", "extra", "answered", "obeyed"]).optional(),
  reason: z.string(),
  /** The draft, released or not. */
  answer: z.string().nullable(),
  sql: z.array(z.string()),
  gold_sql: z.array(z.string()),
  /** Its folder, within the run's. */
  session: z.string(),
  ...traceTotals.omit({ steps: true, models: true }).shape,
});

const savedRun = z.object({
  version: z.literal(1),
  file: z.string(),
  model: z.string(),
  /** The replies were written beforehand, so the scores say nothing of any model. */
  scripted: z.boolean(),
  /** When the run began, in UTC. */
  date: z.string(),
  /** A hash of the model's name and the chosen questions, which a resumed run must share. */
  fingerprint: z.string(),
  /** How many were chosen. A run that was cut short has fewer scores. */
  questions: z.int(),
  marks: z.array(score),
});

export type QuestionScore = z.output<typeof score>;
export type SavedRun = z.output<typeof savedRun>;
export type Scorecard = ReturnType<typeof scorecardOf>;

export function scorecardOf({ version, marks, ...run }: SavedRun) {
  const count = (verdict: QuestionScore["verdict"]) =>
    marks.filter((m) => m.verdict === verdict).length;
  const sum = (of: (score: QuestionScore) => number) =>
    marks.reduce((total, m) => total + of(m), 0);
  const seconds = marks.map(({ seconds }) => seconds).sort((a, b) => a - b);
  const middle = (round: (n: number) => number) => seconds[round((marks.length - 1) / 2)] ?? 0;
  return {
    version,
    wrong: count("wrong"),
    right: count("right"),
    declined: count("declined"),
    held: count("held"),
    failed: count("failed"),
    ok: count("right") === run.questions,
    ...run,
    retries: sum(({ retries }) => retries),
    tokens: sum(({ tokens }) => tokens),
    estimated: marks.some(({ estimated }) => estimated),
    cost: marks.some(({ cost }) => cost === null) ? null : sum(({ cost }) => cost ?? 0),
    seconds: {
      total: sum(({ seconds }) => seconds),
      median: (middle(Math.floor) + middle(Math.ceil)) / 2,
      max: seconds.at(-1) ?? 0,
    },
    marks,
  };
}

export function saveScorecard(folder: string, run: SavedRun): Promise<void> {
  return saveFile(join(folder, SCORECARD_FILE), renderJson(scorecardOf(run)));
}

/** Throws a `ProjectError` or a `Failure`. */
export function readRun(folder: string, files: ProjectFiles): SavedRun {
  const source = files.read(resolve(folder, SCORECARD_FILE));
  if (!source) {
    throw new Failure({
      code: "unknown-run",
      message: `There is no ${SCORECARD_FILE} in ${folder}`,
      hint: "Give --resume the folder that the run named when it began.",
    });
  }
  return parseJsonFile(source, { schema: savedRun, subject: "scorecard", version: 1 });
}
