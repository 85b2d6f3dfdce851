/** A draft's numbers, charts and tables, each with the step, rows and SQL that it came from. */

import type { BlockResult, ClaimResult, StepResult } from "../../../core/result.ts";
import { counted } from "../../../core/wording.ts";
import { explainStep } from "../../sentences.ts";
import { evidenceId, type Excerpt, type Scope } from "../scope.ts";
import { approvalText, claimLabel, foundText, VERDICTS } from "../labels.ts";
import { Badge, Rows, Scroll, Sql, Table, Term } from "./elements.tsx";

/** The panel behind a figure. As a popover, it opens, closes and returns focus with no script. */
export function Evidence({ scope, claim }: { scope: Scope; claim: ClaimResult }) {
  const id = evidenceId(scope, claim);
  const { text, verdict, formula, actual, correction, message, hint, quoted } = claim;
  const steps = scope.session.steps.filter(({ step }) => claim.steps.includes(step));
  const facts = Object.entries({
    "Formula": formula === String(actual) ? "" : formula,
    "Value found": foundText(claim),
    "Should read": correction,
    "Quoted from": quoted &&
      `${quoted.session}: ${VERDICTS[quoted.verdict].text.toLowerCase()} there`,
  }).filter(([, value]) => value);
  return (
    <aside class="evidence" id={id} popover="auto" role="dialog" aria-label={`Source of ${text}`}>
      <header>
        <h2>{text}</h2>
        <Badge label={claimLabel(claim)} />
        <button type="button" popovertarget={id} popovertargetaction="hide" autofocus>Close</button>
      </header>
      {verdict === "assumption" && (
        <p>
          {claim.kind === "assumption" ? "The author assumed this. It was not checked." : message}
        </p>
      )}
      {VERDICTS[verdict].tone === "bad" && <p>{hint && correction ? hint : message}</p>}
      <dl>{facts.map(([name, value]) => <Term name={name}>{value}</Term>)}</dl>
      {steps.map((step) => <Source scope={scope} of={claim} step={step} />)}
    </aside>
  );
}

/** A number marked by its verdict, which opens its evidence. Without a claim, it is uncited. */
export function Figure(
  { scope, claim, text }: { scope: Scope; claim?: ClaimResult; text: string },
) {
  if (!claim) return <span class="figure bad" data-flag="no source">{text}</span>;
  const verdict = claimLabel(claim);
  const flag = verdict.tone === "good" ? claim.quoted && "quoted" : verdict.text.toLowerCase();
  return (
    <span class="joined">
      <button
        type="button"
        class={`figure ${flag === "quoted" ? "plain" : verdict.tone}`}
        popovertarget={evidenceId(scope, claim)}
        aria-label={`${text}: ${flag ?? verdict.text.toLowerCase()}`}
        data-flag={flag}
      >
        {text}
      </button>
    </span>
  );
}

/** A chart or table drawn from a step, or the reason that it could not be. */
export function Block({ scope, block }: { scope: Scope; block: BlockResult }) {
  const { kind, status, message, title, note, table } = block;
  if (status !== "ok") return <p class="notice bad">This {kind} could not be drawn: {message}</p>;
  const { steps, claims } = scope.session;
  const step = steps.find(({ step }) => step === block.step);
  const chart = scope.charts.get(block);
  const label = title || `A ${kind} of step ${block.step}`;
  const captioned = claims.filter(({ occurrences }) =>
    occurrences.some(({ start }) => start >= block.start && start < block.end)
  ).map((claim) => <Figure scope={scope} claim={claim} text={claim.text} />);
  return (
    <figure>
      {table && title && <figcaption>{title}</figcaption>}
      <Scroll label={label}>
        {chart && <img src={chart} alt={[label, note].filter(Boolean).join(". ")} />}
        {table && (
          <Table columns={table.columns}>
            {table.rows.map((row) => (
              <tr>{row.map((cell, i) => <td class={table.columns[i]?.align}>{cell}</td>)}</tr>
            ))}
          </Table>
        )}
      </Scroll>
      {table && note && <p class="muted">{note}</p>}
      {captioned.length > 0 && (
        <p class="muted">
          Figures in the caption:
          {captioned.map((figure, i) => [i > 0 ? " · " : " ", figure])}
        </p>
      )}
      {step && (
        <details>
          <summary>Source of this {kind}</summary>
          <Source scope={scope} of={block} step={step} />
        </details>
      )}
    </figure>
  );
}

interface SourceProps {
  scope: Scope;
  of: ClaimResult | BlockResult;
  step: StepResult;
}

/** A step behind a figure, chart or table. In a release, it says how much of the result is there. */
function Source({ scope, of, step }: SourceProps) {
  const excerpt = scope.excerpts?.get(of)?.find((one) => one.step === step.step);
  if (!excerpt) {
    const cited = "cells" in of ? of.cells.filter((cell) => cell.step === step.step) : [];
    return <CitedStep step={step} cited={cited} />;
  }
  const { rows, cited } = excerpt;
  const shown = { ...step, rows: rows.length > 0 ? rows : null };
  return <CitedStep step={shown} cited={cited} note={omissionNote(excerpt, step)} />;
}

function omissionNote({ rows, rowCount }: Excerpt, { columns }: StepResult): string {
  const whole = `The result has ${counted(rowCount, "row")}`;
  if (rowCount === 0) return `${whole}.`;
  if (rows.length === 0) return `${whole}, left out of this release.`;
  const others = [
    rows.length < rowCount && "rows",
    rows.some((row) => Object.keys(row).length < columns.length) && "columns",
  ].filter(Boolean).join(" and ");
  return others && `${whole}. Its other ${others} were left out here.`;
}

/** The step that a figure came from: who approved it, its result and its SQL. */
function CitedStep(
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
