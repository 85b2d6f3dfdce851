/** An experiment for the terminal: the verdict first, then what it rests on. */

import type { StepResult, StepRow } from "../core/result.ts";
import { counted, showCount } from "../core/wording.ts";
import { explainReason, explainStep } from "../report/sentences.ts";
import { tableLines } from "../report/table.ts";
import { indent, linesOf, oneLine } from "../report/text.ts";
import { painter, type Style, type View, workingPath } from "../report/view.ts";
import { ADVICE, timingText, verdictWarnings } from "./advice.ts";
import { experiment as check } from "./check.ts";
import type { ExperimentArgs } from "./check_rows.ts";
import type { Experiment } from "./experiment.ts";
import { percent } from "./reason.ts";
import { type Design, STEPS } from "./steps.ts";
import type { Verdict } from "./verdict.ts";

const STYLES: Record<Verdict, Style> = {
  scale: "green",
  rollback: "red",
  stop: "cyan",
  continue: "yellow",
};

/** A draft that is held shows no verdict, even if its check gave one. */
export function experimentLines(experiment: Experiment, view: View): string[] {
  const { result, resolved: { design }, session, chart, rewritten } = experiment;
  const step = (id: string) => result.steps.find(({ step }) => step === id);
  const judged = result.release?.released ? step(STEPS.verdict)?.rows : undefined;
  const { sql, rows: counts } = step(STEPS.counts) ?? {};
  const leftOut = step(STEPS.leftOut)?.rows?.[0];
  const warnings = judged && leftOut ? verdictWarnings(leftOut, counts ?? []) : [];
  const rules = rulesOf(experiment);
  const section = (heading: string, lines: string[]) =>
    lines.length > 0 ? ["", painter(view)("bold", heading), ...indent(lines)] : [];
  const path = (file: string) => oneLine(workingPath(file, view));
  return [
    ...judged?.flatMap((row) => verdictLines(row, view)) ?? heldLines(experiment, view),
    ...warnings.map((warning) => `${painter(view)("yellow", "Warning:")} ${warning}`),
    ...section("Against the control", judged ? effectLines(judged, rules.alpha) : []),
    ...section("Users", countLines(counts ?? [])),
    ...section("Left out", leftOut ? leftOutLines(leftOut) : []),
    ...section("Settings", [
      ...designLines({ ...design, rules }),
      ...rewritten ? [REWRITTEN] : [],
    ]),
    ...section("SQL", sql ? linesOf(sql) : []),
    "",
    `Session: ${path(session.folder)}, approved by ${oneLine(reviewersOf(result.steps))}`,
    ...chart ? [`Chart: ${path(chart)}`] : [],
  ];
}

const REWRITTEN = "The session differs from the last run's, and was rewritten. Settings that are " +
  "chosen after seeing results make false wins likelier.";

export function designLines(design: Omit<Design, "rules"> & { rules: Partial<ExperimentArgs> }) {
  const { table, user, variant, event, success, control, timing, rules } = design;
  const { alpha, min_uplift, planned_users, expected_split } = rules;
  const split = Object.entries(expected_split ?? {}).map((entry) => entry.join("=")).join(", ");
  return [
    `Table: ${table}. Columns: ${user.name} (user), ${variant.name} (variant), ${event.name} (event).`,
    `Success: "${success}". Control: "${control}".`,
    timingText(timing),
    [
      ...alpha ? [`Alpha: ${percent(alpha)}.`] : [],
      `Minimum uplift: ${min_uplift ? percent(min_uplift) : "none"}.`,
      `Planned users: ${planned_users ? `${showCount(planned_users)} per variant` : "not set"}.`,
      `Expected split: ${split || "not checked"}.`,
    ].join(" "),
  ].map(oneLine);
}

/** The settings that the check ran with, including the project's `check_defaults`. */
function rulesOf({ session }: Experiment): ExperimentArgs {
  const proposal = session.steps.find(({ step }) => step === STEPS.verdict)?.proposal;
  return check.args.parse(proposal && "with" in proposal ? proposal.with : undefined);
}

function verdictLines({ variant, verdict, reason }: StepRow, view: View): string[] {
  const [words, style] = [ADVICE[verdict as Verdict], STYLES[verdict as Verdict]];
  const advice = oneLine(words(`"${variant}"`));
  return [`${painter(view)(style, `Verdict: ${verdict}.`)} ${advice}`, `  ${oneLine(`${reason}`)}`];
}

/** If a step failed, reasons that only follow from that failure are left out. */
function heldLines({ result: session, run }: Experiment, view: View): string[] {
  const fault = session.steps.find(({ status, passed }) => status !== "done" || passed === false);
  const causes = (session.held_by ?? []).filter(({ code }) => !fault || code === "test");
  return [
    painter(view)("red", "No verdict."),
    ...indent([
      ...fault ? [explainStep(fault), fault.hint].filter((line) => line !== undefined) : [],
      ...causes.map((reason) => explainReason(reason, { session, run })),
    ].map(oneLine)),
  ];
}

/** There is no uplift on a rate of zero, so the difference is shown in its place. */
function effectLines(rows: StepRow[], alpha: number): string[] {
  const isRelative = rows.every(({ uplift }) => uplift !== null);
  const intervals = rows.map((row) => ({
    low: Number(isRelative ? row.uplift_low : row.ci_low),
    value: Number(isRelative ? row.uplift : row.difference),
    high: Number(isRelative ? row.uplift_high : row.ci_high),
  }));
  const show = (fraction: number) =>
    `${fraction < 0 ? "" : "+"}${(100 * fraction).toFixed(1)}${isRelative ? "%" : " points"}`;
  const plot = plotLines(intervals);
  const level = `${Number((100 - 100 * alpha).toPrecision(12))}% interval`;
  return table(
    ["variant", isRelative ? "uplift" : "difference", level, "p-value", "│ is no change"],
    intervals.map(({ low, value, high }, i) => {
      const { variant, p_value } = rows[i]!;
      const p = Number(p_value) < 0.0001 ? "< 0.0001" : Number(p_value).toFixed(4);
      return [`${variant}`, show(value), `${show(low)} to ${show(high)}`, p, plot[i]!];
    }),
  );
}

function countLines(rows: StepRow[]): string[] {
  if (rows.length === 0) return [];
  return table(
    ["variant", "users", "converted", "rate"],
    rows.map(({ variant, users, conversions }) => [
      `${variant}`,
      showCount(Number(users)),
      showCount(Number(conversions)),
      `${(100 * Number(conversions) / Number(users)).toFixed(2)}%`,
    ]),
  );
}

function reviewersOf(steps: StepResult[]): string {
  return [...new Set(steps.flatMap(({ approval }) => approval?.reviewer ?? []))].join(", ");
}

function table(names: string[], rows: string[][]): string[] {
  return tableLines([names, ...rows], { isRight: names.map((_, i) => i > 0) });
}

function leftOutLines(row: StepRow): string[] {
  const line = (column: string, [noun, cause]: [string, string]) =>
    Number(row[column]) > 0 ? [`${counted(Number(row[column]), noun)} ${cause}`] : [];
  return [
    ...line("users_in_several_variants", ["user", "seen in more than one variant"]),
    ...line("users_in_no_variant", ["user", "with no variant"]),
    ...line("events_with_no_user", ["event", "with no user"]),
    ...line("successes_before_exposure", ["success event", "before the user's exposure"]),
    ...line("successes_with_no_time", ["success event", "with no time"]),
    ...line("users_never_exposed", ["user", "never exposed"]),
    ...line("successes_never_exposed", ["success event", "of users never exposed"]),
  ];
}

interface Interval {
  low: number;
  value: number;
  high: number;
}

const WIDTH = 41;

/** Draws each interval as a line of characters, on one scale that includes zero. */
export function plotLines(intervals: Interval[]): string[] {
  const least = Math.min(0, ...intervals.map(({ low }) => low));
  const most = Math.max(0, ...intervals.map(({ high }) => high));
  const placeOf = (value: number) => Math.round((WIDTH - 1) * (value - least) / (most - least));
  return intervals.map(({ low, value, high }) => {
    const cells = Array<string>(WIDTH).fill(" ").fill("─", placeOf(low), placeOf(high) + 1);
    cells[placeOf(0)] = low <= 0 && high >= 0 ? "┼" : "│";
    cells[placeOf(value)] = "●";
    return cells.join("");
  });
}
