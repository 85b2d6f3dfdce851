import type { SessionResult, StepResult } from "../../../core/result.ts";
import { explainStep } from "../../sentences.ts";
import { approvalText, stepLabel } from "../wording.ts";
import { Badge } from "./badge.tsx";
import { Fold } from "./fold.tsx";
import { Rows } from "./rows.tsx";
import { Sql } from "./sql.tsx";

export function AuditTable({ session: { steps } }: { session: SessionResult }) {
  const planned = steps.filter((step) => !explainStep(step)).length;
  const gist = `${planned} of ${steps.length} ran as planned`;
  return (
    <Fold title="Steps" gist={gist} open={planned < steps.length}>
      <table class="records audit">
        <thead>
          <tr>{["Step", "Purpose", "Decision", "Outcome"].map((name) => <th>{name}</th>)}</tr>
        </thead>
        <tbody>{steps.map(auditRow)}</tbody>
      </table>
    </Fold>
  );
}

function auditRow(step: StepResult) {
  const sentence = explainStep(step);
  const sql = step.sql ?? step.queries?.join(";\n");
  const note = step.approval?.note;
  return (
    <tr>
      <th scope="row">{step.step}</th>
      <td>
        {step.purpose}
        {sentence && <p class="departure">{sentence}</p>}
        {(sql || step.rows) && (
          <details>
            <summary>Workings</summary>
            {step.rows && <Rows label={`Result of ${step.step}`} rows={step.rows} />}
            {sql && <Sql text={sql} />}
            {step.sql_sha256 && <p class="muted">SHA-256 of the SQL: {step.sql_sha256}</p>}
          </details>
        )}
      </td>
      <td class="muted">
        {step.agent && `Proposed by ${step.agent}. `}
        {approvalText(step)}.
        {note && !sentence?.includes(note) && (
          <p>
            <q>{note}</q>
          </p>
        )}
      </td>
      <td>
        <Badge label={stepLabel(step)} />
      </td>
    </tr>
  );
}
