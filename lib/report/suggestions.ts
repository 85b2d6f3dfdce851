/** What `cite` found, for a person who must decide what to keep. */

import { claimToKeep, type Suggestion } from "../claims/cite/propose.ts";
import { showPlace } from "../core/diagnostic.ts";
import type { StepResult } from "../core/result.ts";
import { counted, showCount } from "../core/wording.ts";
import { claimLine } from "./claims_text.ts";
import { excerptLines } from "./explanation.ts";
import { indent, joinLines, oneLine } from "./text.ts";
import { painter, type Style, type View } from "./view.ts";

/** The value that `cite --format json` prints. */
export interface Citations {
  /** The file in which the suggestions' lines count. */
  draft: string;
  searched: string[];
  not_searched: Pick<StepResult, "step" | "status" | "detail">[];
  suggestions: Suggestion[];
  /** Null unless they were to be saved. */
  written: { file: string; ids: string[] } | null;
}

export function renderSuggestions(citations: Citations, view: View): string {
  const { draft: file, suggestions } = citations;
  if (suggestions.length === 0) return joinLines([oneLine(`${file} has no uncited number.`)]);
  return joinLines([
    ...suggestions.flatMap((suggestion) => [...linesFor(suggestion, { file, view }), ""]),
    ...[...searchLines(citations), ...closingLines(citations)].map(oneLine),
  ]);
}

function linesFor(suggestion: Suggestion, { file, view }: { file: string; view: View }): string[] {
  const { text, line, column, candidates, slips, shadowed_by: twin } = suggestion;
  const paint = painter(view);
  const place = { file, line, column };
  const heading = [
    paint("bold", oneLine(text)),
    paint(...findingOf(suggestion)),
    paint("dim", oneLine(showPlace(place))),
  ];
  const [best, ...others] = candidates.map((claim) => oneLine(claimLine(claim)));
  const notes = [
    ...slips.map((slip) => `slip: ${slip}`),
    ...twin
      ? [
        `hint: The ${twin.text} at ${twin.line}:${twin.column} would take this claim. ` +
        `Bind it by name: [${text}](#${candidates[0]?.id}).`,
      ]
      : [],
  ];
  return [
    heading.join("  "),
    ...indent([
      ...excerptLines(place, { view, found: text }),
      ...best ? [best] : [],
      ...others.map((other) => paint("dim", `or ${other}`)),
      ...notes.map(oneLine),
    ]),
  ];
}

function findingOf({ candidates: { length }, slips, close_call }: Suggestion): [Style, string] {
  if (length === 0) return ["red", "no source fits"];
  const fits = length === 1 ? "1 source fits" : `${length} sources fit`;
  if (slips.length > 0) return ["red", `${fits}, but a slip is likelier`];
  if (close_call) return ["yellow", `${fits}, and it is a close call`];
  return ["green", length === 1 ? fits : `${fits}, best first`];
}

function searchLines({ searched, not_searched }: Citations): string[] {
  return [
    searched.length > 0
      ? `Searched ${searched.join(", ")}.`
      : "No step has rows to search. Approve a query in approvals.csv, or with auto_approve.",
    ...not_searched.map(({ step, status, detail }) =>
      `Not searched: ${step} is ${status.replace("_", " ")}${detail && ` (${detail})`}.`
    ),
  ];
}

function closingLines({ suggestions, written }: Citations): string[] {
  const kept = suggestions.filter(claimToKeep);
  const close = kept.filter(({ close_call }) => close_call).map((one) => claimToKeep(one)?.id);
  const left = suggestions.length - kept.length;
  const lines = [
    `${counted(suggestions.length, "uncited number")}: ${showCount(kept.length)} with a claim to ` +
    `keep, ${showCount(left)} without.`,
  ];
  if (suggestions.some(({ candidates }) => candidates.length === 0)) {
    lines.push(
      "With no source, correct the number, declare an assumption, or add a query for it:",
      "to plan.json if the session has one, or else as a file in models/steps/.",
    );
  }
  if (kept.length === 0) return lines;
  lines.push(
    written
      ? `Added ${counted(written.ids.length, "claim")} to ${written.file}.`
      : "Copy the claims that you agree with, or save the first of each with --write.",
    "Each is a guess: a number can fit by chance. Read it against its sentence.",
  );
  return close.length > 0 ? [...lines, `Close calls: ${close.join(", ")}.`] : lines;
}
