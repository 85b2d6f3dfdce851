/** The few reads that the copilot's own code makes with no step, and so with no approval. */

import { basename } from "node:path";
import type { Reader } from "../../workspace/query.ts";
import { stepLogger } from "../../audit/step_logger.ts";
import { hashResult } from "../../audit/step_record.ts";
import { sha256 } from "../../core/hash.ts";
import { toRows } from "../../core/value.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import type { Desk } from "./desk.ts";

const STATUSES = {
  ok: "done",
  truncated: "done",
  blocked: "blocked",
  timeout: "failed",
  error: "failed",
} as const;

/** The gateway, with each read put in the session's audit log and its trace before it is used. */
export function probing(
  gateway: Gateway,
  { desk: { folder, project, options, trace }, purpose }: { desk: Desk; purpose: string },
): Reader {
  const log = stepLogger(project.folders, options);
  return {
    dialect: gateway.dialect,
    tables: gateway.tables,
    describe: (sql) => gateway.describe(sql),
    async read(sql) {
      const answer = await gateway.read(sql);
      const { columns, reason: detail } = answer;
      const status = STATUSES[answer.status];
      const rows = status === "done" ? toRows(answer) : null;
      await log(basename(folder), {
        step: "probe",
        kind: "query",
        agent: "validator",
        purpose,
        status,
        detail,
        fingerprint: sha256(sql),
        proposed_sql: sql,
        sql,
        sql_sha256: sha256(sql),
        params: {},
        data: await gateway.digests(Object.keys(answer.reads)),
        rows,
        result_sha256: hashResult({ columns, rows }),
        columns,
        reads: Object.keys(answer.reads),
        depends_on: [],
        place: { file: project.files.name(folder), line: 1 },
      });
      const body = { sql, status: answer.status, rows: answer.rows.length };
      trace.record({ kind: "message", from: "validator", to: "gateway", type: "probe", body });
      return answer;
    },
  };
}
