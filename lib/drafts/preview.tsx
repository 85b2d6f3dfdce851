/** A draft as its readers will see it, with the rows behind each number. */

import type { RunResult, SessionResult } from "../core/result.ts";
import {
  AuditTable,
  ClaimTable,
  StatementTable,
  Unchecked,
} from "../report/html/components/session.tsx";
import { Draft } from "../report/html/components/draft.tsx";
import { Evidence } from "../report/html/components/evidence.tsx";
import { drawCharts } from "../report/html/draft.ts";

export async function drawPreview(session: SessionResult, run: RunResult): Promise<string> {
  const scope = { id: "draft", session, run, charts: await drawCharts([session]) };
  return String(
    await (
      <>
        <Draft scope={scope} />
        <ClaimTable scope={scope} />
        <StatementTable scope={scope} />
        <Unchecked session={session} />
        <AuditTable session={session} />
        <Evidence scope={scope} />
      </>
    ),
  );
}
