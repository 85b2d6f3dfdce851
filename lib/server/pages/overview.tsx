/** Where the project stands: its last run, its sessions, its data tests and its tables. */

import { Hono } from "hono";
import type { Overview } from "../../overview/overview.ts";
import { TestResults } from "../../report/html/components/data_tests.tsx";
import { WhatMoved } from "../../report/html/components/moved.tsx";
import type { Context, Env } from "../context.ts";
import { overviewOf } from "../runs.ts";
import { Heading } from "./components/heading.tsx";
import { Problems } from "./components/problems.tsx";
import { headline, LastRun, problemsOf, Totals } from "./overview/last_run.tsx";
import { Sessions } from "./overview/sessions.tsx";
import { isOutdated } from "./overview/states.ts";
import { Tables } from "./overview/tables.tsx";
import { page } from "./shell.tsx";

export const overview = new Hono<Env>().get("/", async (c) => {
  const { running, ...standing } = await overviewOf(c.var.desk);
  const problems = problemsOf(standing);
  return page(
    c,
    { title: "Overview", script: "overview.ts", style: "overview.css" },
    <>
      <Heading
        title={running ? "A run is under way" : headline(standing)}
        lead={!running && <LastRun standing={standing} />}
      >
        <button
          type="button"
          class="button primary"
          id="run"
          data-running={running ? "" : undefined}
        >
          {standing.last_run ? "Run again" : "Run the checks"}
        </button>
      </Heading>
      <section class="card" id="progress" aria-label="Progress" hidden>
        <p role="status" class="working"></p>
        <ol tabindex={0} aria-label="What has run"></ol>
      </section>
      <div id="refusal" role="alert"></div>
      <div id="standing">
        {problems.length > 0
          ? <Problems problems={problems} />
          : <Standing c={c} standing={standing} />}
      </div>
    </>,
  );
});

function Standing({ c, standing }: { c: Context; standing: Overview }) {
  const { last_run, tables } = standing;
  const run = last_run?.result;
  return (
    <>
      <Totals standing={standing} />
      <Sessions c={c} standing={standing} />
      {run?.moved && <WhatMoved moved={run.moved} />}
      <section id="data">
        <h2>
          Data tests {isOutdated(standing) && <span class="muted">As of the last run</span>}
        </h2>
        {run ? <TestResults run={run} /> : <p class="muted">They show here after a run.</p>}
      </section>
      <Tables tables={tables} run={run} />
    </>
  );
}
