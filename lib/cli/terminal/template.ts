/** Tells what `template` wrote, what stays as it was typed, and what to do next. */

import { counted } from "../../core/wording.ts";
import type { WrittenTemplate } from "../../drafts/template.ts";
import { indent, joinLines, oneLine } from "../../report/text.ts";

export function renderTemplate(written: WrittenTemplate): string {
  const { session, draft, files, variable, live, kept, decided } = written;
  const filled = [
    counted(live.numbers, "number"),
    counted(live.periods, "period"),
    counted(live.names, "name"),
    counted(live.directions, "direction word"),
  ];
  const setting = variable ? ` --var ${variable.name}=${variable.value}` : "";
  const keptLines = kept.map(({ line, subject, reason }) =>
    oneLine(`${line ? `${draft}:${line} ` : ""}${subject}: ${reason}`)
  );
  return joinLines([
    ...files.map((file) => oneLine(`Wrote ${file}`)),
    "",
    oneLine(
      `Filled in: ${filled.join(", ")}. With${setting || " today's rows"} it gives back the note.`,
    ),
    ...variable ? [] : ["The note names no period, so the template has no variable."],
    ...kept.length > 0 ? ["", "Not made live:", ...indent(keptLines)] : [],
    "",
    ...decided.length > 0
      ? [oneLine(`The decisions on ${decided.join(", ")} were carried over.`)]
      : [],
    "The draft needs a new signature. Read it for words that were true of that period alone, then:",
    ...indent([
      `tieout review ${session} --wording-only`,
      `tieout check --session ${session}${setting}`,
    ].map(oneLine)),
  ]);
}
