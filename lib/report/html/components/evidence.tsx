import type { ClaimResult } from "../../../core/result.ts";
import { evidenceId, type Scope } from "../scope.ts";
import { claimLabel, foundText, VERDICTS } from "../wording.ts";
import { Badge } from "./badge.tsx";
import { Source } from "./source.tsx";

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
      {verdict === "assumption" && <p>The author assumed this. It was not checked.</p>}
      {VERDICTS[verdict].tone === "bad" && <p>{hint && correction ? hint : message}</p>}
      <dl>
        {facts.map(([name, value]) => (
          <>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </>
        ))}
      </dl>
      {steps.map((step) => <Source scope={scope} of={claim} step={step} />)}
    </aside>
  );
}
