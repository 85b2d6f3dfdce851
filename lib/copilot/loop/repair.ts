/** Audits an approved run, and has the query agent rewrite what is in doubt. */

import { withGateway } from "../../workspace/query.ts";
import type { StepResult } from "../../core/result.ts";
import { awaitPerson } from "../../session/record.ts";
import { auditSteps } from "../audit/audit.ts";
import type { Finding } from "../outcome.ts";
import type { Desk } from "./desk.ts";
import { saveInquiry } from "./inquiry.ts";
import { replaceSql } from "./plan_file.ts";
import { probing } from "./probe.ts";
import { writeSql } from "./query_agent.ts";

const MOST_REWRITES = 2;

/** Says whether a query was rewritten, so that the plan must be approved and run again. */
export async function auditAndRepair(steps: readonly StepResult[], desk: Desk): Promise<boolean> {
  const { folder, inquiry, trace } = desk;
  inquiry.findings = await audit(steps, desk);
  await saveInquiry(folder, inquiry);
  for (const body of inquiry.findings) {
    trace.record({ kind: "message", from: "validator", to: "query", type: "finding", body });
    desk.say("validator", { step: body.step, message: body.message });
  }

  let isRewritten = false;
  for (const task of inquiry.tasks) {
    const { step, sql, returned } = task;
    // A label such as "under 10 minutes" may well be right. That is for a person to say.
    const fault = inquiry.findings.filter((found) =>
      found.step === step && found.code !== "typed-label"
    )
      .map(({ message }) => message).join(" ");
    const ran = steps.find((result) => result.step === step);
    // SQL that a person wrote, in the plan or in a review, is theirs to change.
    const isOurs = sql !== undefined && ran?.sql === sql && ran.approval?.decision === "approve";
    if (!fault || !isOurs || returned.includes(sql) || returned.length === MOST_REWRITES) continue;

    const written = await writeSql(task, { desk, returned: { sql, fault } });
    returned.push(sql);
    if (!("fault" in written)) {
      // First, and not left to the fingerprint: a record that was written by hand may have none.
      if (ran.approval?.by === "reviewer") {
        await awaitPerson(folder, { step, note: `Rewritten after the audit. ${fault}` });
      }
      await replaceSql(folder, { step, sql: task.sql = written.sql });
      isRewritten = true;
    }
    await saveInquiry(folder, inquiry);
  }
  return isRewritten;
}

/** The one thing that it asks of the data is whether a key of an approved join is unique. */
function audit(steps: readonly StepResult[], desk: Desk): Promise<Finding[]> {
  return withGateway(desk.options, (gateway) => {
    const probe = probing(gateway, { desk, purpose: "See whether the key of a join repeats" });
    return auditSteps(steps, {
      question: desk.inquiry.question,
      tables: gateway.tables,
      async repeats(table, key) {
        const { quote } = gateway.dialect;
        const columns = key.map((name) => quote(name));
        const known = columns.map((column) => `${column} is not null`).join(" and ");
        const { status, rows } = await probe.read(
          `select 1 as repeated from ${quote(table)} where ${known} ` +
            `group by ${columns.join(", ")} having count(*) > 1 limit 1`,
        );
        // A key that could not be shown to be unique is in doubt.
        return status !== "ok" || rows.length > 0;
      },
    });
  });
}
