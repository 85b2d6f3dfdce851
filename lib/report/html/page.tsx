/** A run as one HTML file that needs no network and runs no script. */

import type { RunResult } from "../../core/result.ts";
import { DataTests } from "./components/data_tests.tsx";
import { Document } from "./components/document.tsx";
import { WhatMoved } from "./components/moved.tsx";
import { Overview } from "./components/overview.tsx";
import { Session } from "./components/session.tsx";
import { drawCharts, titleOf } from "./draft.ts";
import type { Scope } from "./scope.ts";

interface PageOptions extends Pick<Scope, "excerpts"> {
  /** This session's page alone. */
  session?: string;
  /** When the run began. Without it, the same run always gives the same page. */
  ranAt?: Date;
}

export async function renderHtml(
  whole: RunResult,
  { session: only, ranAt, excerpts }: PageOptions = {},
): Promise<string> {
  const sessions = whole.sessions.filter(({ name }) => only === undefined || name === only);
  if (only !== undefined && sessions.length === 0) throw new Error(`No session "${only}" was run`);
  const run = { ...whole, sessions };
  const charts = await drawCharts(sessions);
  const alone = sessions.length === 1 ? sessions[0] : undefined;
  const page = (
    <Document title={alone ? titleOf(alone) : "tieout report"} ranAt={ranAt}>
      <Overview run={run} />
      {sessions.map((session, i) => (
        <Session scope={{ id: `s${i}`, session, run, charts, excerpts }} />
      ))}
      {only === undefined && run.moved && <WhatMoved moved={run.moved} />}
      <DataTests run={run} />
    </Document>
  );
  return `<!doctype html>\n${await page}\n`;
}
