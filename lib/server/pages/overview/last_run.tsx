/** The last run in a few words. One with a caveat never reads as a plain pass. */

import type { Caveat, Overview } from "../../../overview/overview.ts";
import type { Diagnostic } from "../../../core/diagnostic.ts";
import { isFailure } from "../../../core/outcome.ts";
import type { RunResult } from "../../../core/result.ts";
import { counted, showCount } from "../../../core/wording.ts";
import type { Tone } from "../../../report/html/wording.ts";
import type { RefusedRun } from "../../../report/test_case.ts";
import { isOutdated, labelOf } from "./states.ts";

const CAVEATS: Record<Caveat, string> = {
  changed: "Files have changed since.",
  other_inputs: "It had other variables or another data folder than this server.",
  partial: "It left out some of the tables, tests or sessions.",
  live: "It read a database server or the clock, so another run may find otherwise.",
};

/** What keeps the project from running: found on loading it, or by a run that it refused. */
export function problemsOf(standing: Overview): readonly Diagnostic[] {
  const { problems, last_run } = standing;
  if (problems.length > 0 || !last_run || isOutdated(standing)) return problems;
  const result = last_run.result as RunResult | RefusedRun;
  return "problems" in result ? result.problems : [];
}

export function headline(standing: Overview): string {
  const { last_run } = standing;
  const problems = problemsOf(standing);
  if (problems.length > 0) return `The project has ${counted(problems.length, "problem")}`;
  if (!last_run) return "Not checked yet";
  const [gravest] = last_run.caveats;
  if (gravest === "changed") return "Changed since the last run";
  if (gravest === "other_inputs") return "Last run on other inputs";
  if (!last_run.result.ok) return "The last run failed";
  if (gravest === "partial") return "Checked in part";
  return gravest === "live" ? "Passed on the data as it was then" : "The last run passed";
}

export function LastRun({ standing }: { standing: Overview }) {
  const { last_run } = standing;
  if (problemsOf(standing).length > 0) return <>Nothing is checked until that is put right.</>;
  if (!last_run) return <>There is no run with the present settings.</>;
  const { ran_at, caveats, result } = last_run;
  return (
    <>
      It began <time datetime={ran_at}>at {ran_at}</time>
      {isOutdated(standing) && `, and ${result.ok ? "passed" : "failed"}`}.{" "}
      {caveats.map((caveat) => CAVEATS[caveat]).join(" ")}
    </>
  );
}

export function Totals({ standing }: { standing: Overview }) {
  const { sessions, last_run } = standing;
  const isPast = isOutdated(standing) || last_run?.caveats.includes("live");
  const checks = last_run?.result.checks ?? [];
  const passed = checks.filter(({ status }) => status === "pass").length;
  const isClear = passed === checks.length && last_run?.caveats.length === 0;
  const tone = checks.some(isFailure) ? "bad" : isClear ? "good" : "caution";
  return (
    <div class="totals">
      {(["awaiting_review", "held", "released"] as const).map((state) => {
        const count = sessions.filter((session) => session.state === state).length;
        const { text, tone } = labelOf(state, standing);
        return (
          <Total
            to="#sessions"
            tone={count > 0 ? tone : "plain"}
            figure={showCount(count)}
            of={text}
          />
        );
      })}
      {checks.length === 0
        ? <Total to="#data" tone="plain" figure="0" of="Data tests run" />
        : (
          <Total
            to="#data"
            tone={tone}
            figure={`${showCount(passed)} of ${showCount(checks.length)}`}
            of={isPast ? "Data tests passed then" : "Data tests passed"}
          />
        )}
    </div>
  );
}

function Total({ to, tone, figure, of }: { to: string; tone: Tone; figure: string; of: string }) {
  return (
    <a class={`card ${tone}`} href={to}>
      <strong>{figure}</strong> {of}
    </a>
  );
}
