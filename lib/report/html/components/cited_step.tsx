import type { ClaimResult, StepResult } from "../../../core/result.ts";
import { explainStep } from "../../sentences.ts";
import { approvalText } from "../wording.ts";
import { Rows } from "./rows.tsx";
import { Sql } from "./sql.tsx";

/** The step that a figure came from: who approved it, its result and its SQL. */
export function CitedStep(
  { step, cited, note }: { step: StepResult; cited: ClaimResult["cells"]; note?: string },
) {
  const sql = step.sql ?? step.queries?.join(";\n");
  const sentence = explainStep(step);
  return (
    <section>
      <h3>Step {step.step}{step.purpose && `: ${step.purpose}`}</h3>
      <p class="muted">{approvalText(step)}.</p>
      {sentence && <p>{sentence}</p>}
      {step.rows && <Rows label={`Result of ${step.step}`} rows={step.rows} cited={cited} />}
      {note && <p class="muted">{note}</p>}
      {sql && <Sql text={sql} />}
    </section>
  );
}
