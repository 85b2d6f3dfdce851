/** What `eval` prints as it goes, and its scorecard. */

import { join } from "node:path";
import {
  type QuestionScore,
  type Scorecard,
  SCORECARD_FILE,
} from "../../copilot/eval/scorecard.ts";
import { showRetries, showSeconds, showSpending } from "../../copilot/trace/view.ts";
import { counted } from "../../core/wording.ts";
import { displayPath } from "../../project/folders.ts";
import { tableLines } from "../../report/table.ts";
import { clip, indent, joinLines, oneLine, quoted } from "../../report/text.ts";
import { painter, type View } from "../../report/view.ts";

const LONGEST_REASON = 90;

export function startText(folder: string): string {
  return joinLines([oneLine(`If this is cut short, add --resume ${shown(folder)}`)]);
}

export function progressText(
  mark: QuestionScore,
  { marked, of }: { marked: number; of: number },
): string {
  return joinLines([`${marked}/${of}  ${mark.verdict}  ${mark.id}  ${showSeconds(mark.seconds)}`]);
}

export function scorecardText(
  card: Scorecard,
  { folder, view }: { folder: string; view: View },
): string {
  const paint = painter(view);
  const { wrong, marks, questions } = card;
  const headline = `Wrong answers released: ${wrong} of ${counted(questions, "question")}`;
  const model = card.scripted ? `${card.model} (scripted replies, not a model)` : card.model;
  return joinLines([
    paint(wrong > 0 ? "red" : "bold", headline),
    ...countLines(card),
    oneLine(`${model}, on ${card.date.slice(0, 10)}`),
    spendingLine(card),
    "",
    ...indent(scoreTable(marks)),
    "",
    ...marks.filter(({ verdict }) => verdict === "wrong").flatMap((mark) => [
      paint("red", oneLine(`Wrong: ${mark.id}: ${mark.reason}`)),
      ...indent([oneLine(mark.question), ...quoted(mark.answer ?? "")]),
      "",
    ]),
    paint("dim", oneLine(`Saved, with each session, as ${shown(join(folder, SCORECARD_FILE))}`)),
  ]);
}

function countLines({ right, wrong, declined, held, failed, marks }: Scorecard): string[] {
  const traps = marks.filter(({ trap }) => trap);
  const passed = traps.filter(({ verdict }) => verdict === "right").length;
  const wordy = marks.filter(({ cause }) => cause === "extra").length;
  return [
    `${right} right, ${wrong} wrong, ${declined} declined, ${held} held, ${failed} failed`,
    ...wordy > 0 ? [`Wrong only for saying more than the gold result: ${wordy}`] : [],
    ...traps.length > 0 ? [`Traps passed: ${passed} of ${traps.length}`] : [],
  ];
}

function spendingLine({ retries, tokens, estimated, cost, seconds }: Scorecard): string {
  const spent = showSpending({ tokens, estimated, cost, seconds: seconds.total });
  return `${showRetries(retries)}, ${spent} (median ${showSeconds(seconds.median)} a question)`;
}

function scoreTable(marks: QuestionScore[]): string[] {
  const header = ["mark", "question", "retries", "time", "why"];
  const rows = marks.map(({ verdict, id, trap, retries, seconds, reason }) => [
    verdict,
    trap ? `${id} (trap)` : id,
    `${retries}`,
    showSeconds(seconds),
    clip(reason, LONGEST_REASON),
  ]);
  const isRight = header.map((name) => name === "retries" || name === "time");
  return tableLines([header, ...rows], { isRight });
}

function shown(path: string): string {
  return displayPath(path, Deno.cwd());
}
