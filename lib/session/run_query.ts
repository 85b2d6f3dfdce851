/** Runs an approved query step through the gateway. */

import { placeInTemplate } from "../build/model_error.ts";
import { sha256 } from "../core/hash.ts";
import { repeatedName } from "../core/names.ts";
import type { StepResult } from "../core/result.ts";
import { toRows } from "../core/value.ts";
import type { Gateway } from "../gateway/gateway.ts";
import { fillParams } from "../sql/params.ts";
import type { StepSql } from "./step_sql.ts";

export type StepOutcome = Pick<StepResult, "status"> & Partial<StepResult>;

export async function runQuery(
  { text, template, params, place }: StepSql,
  { gateway, fetched }: { gateway: Gateway; fetched: boolean },
): Promise<StepOutcome> {
  const sql = fillParams(template, { params, place, literal: gateway.dialect.literal });
  const answer = await (fetched ? gateway.read(sql) : gateway.describe(sql));
  const handed = { sql, sql_sha256: sha256(sql), params, place, reads: Object.keys(answer.reads) };
  if (answer.status !== "ok") {
    const found = answer.status === "error" ? await gateway.misleading(sql) : undefined;
    // In a file of its own, the fault has a line and a column.
    if (found && answer.reason.startsWith(found.message) && place.file.endsWith(".sql")) {
      const { message: detail, hint, offset } = found;
      const at = placeInTemplate(offset, { file: place.file, sql, template: text });
      return { ...handed, status: "failed", detail, hint, place: at };
    }
    const status = answer.status === "blocked" ? "blocked" : "failed";
    return { ...handed, status, detail: answer.reason, hint: answer.hint };
  }
  const repeated = repeatedName(answer.columns.map(({ name }) => name));
  if (repeated !== undefined) {
    const detail = `two columns are named "${repeated}"`;
    return { ...handed, status: "failed", detail, hint: "Give one of them another name with AS." };
  }
  return {
    ...handed,
    status: "done",
    columns: answer.columns,
    rows: fetched ? toRows(answer) : null,
  };
}
