/** Fixes for claims that do not hold: the right number, the number as retyped, or no claim. */

import type { Claim } from "../claims/claim.ts";
import { judgeDraft } from "../claims/judge.ts";
import { correctionsOf } from "../claims/live/refresh.ts";
import { isSound, reasonFor } from "../core/outcome.ts";
import type { ClaimResult, Mention, SessionResult } from "../core/result.ts";
import { withClaimText, withoutClaim } from "./claim_list.ts";
import type { Fixing, Offer } from "./fixes.ts";

export function* claimFixes(result: SessionResult, fixing: Fixing): Generator<Offer> {
  const { draft, evidence, edit, editable, most } = fixing;
  const failing = result.claims.filter((claim) => !isSound(claim)).slice(0, most);
  const corrections = failing.some(({ correction }) => correction !== undefined)
    ? correctionsOf(draft, evidence)
    : [];
  for (const judged of failing) {
    const { id, occurrences } = judged;
    const claim = draft.claims.find((claim) => claim.id === id)!;
    const reason = result.release!.reasons.indexOf(reasonFor.claim(judged));
    const changing = (change: string, claims: () => string) =>
      claim.place.file === editable
        ? { reason, claims: claims() }
        : { reason, by_hand: { place: claim.place, change } };
    const reading = (to: string) =>
      changing(
        `change the text of claim ${id} from "${claim.text}" to "${to}"`,
        () => withClaimText(edit.claims, { id, to }),
      );

    const correction = corrections.find((correction) => correction.id === id);
    if (correction) {
      const { from, to, text } = correction;
      yield { kind: "correct", summary: `Change ${from} to ${to}`, text: text(), ...reading(to) };
      continue;
    }
    const numbers = (occurrences.length > 0 ? occurrences : result.uncited).slice(0, most);
    const retyped = numbers.find((number) => fits(number, { claim, judged, ...fixing }));
    if (retyped) {
      const summary = `Let claim ${id} answer for ${retyped.text}, on line ${retyped.line}`;
      yield { kind: "rebind", summary, binds: retyped, ...reading(retyped.text) };
    } else if (occurrences.length === 0) {
      const removing = changing(`remove claim ${id}`, () => withoutClaim(edit.claims, id));
      yield { kind: "remove", summary: `Remove claim ${id}`, ...removing };
    }
  }
}

/** Whether the claim would hold for that number, if the number were its text. */
function fits(
  { text, start }: Mention,
  { claim, judged, filled, evidence }: Fixing & { claim: Claim; judged: ClaimResult },
): boolean {
  if (claim.format !== undefined || text === claim.text || judged.actual === null) return false;
  const claims = filled.claims.map((other) => other.id === claim.id ? { ...claim, text } : other);
  const trial = judgeDraft({ ...filled, claims }, evidence).claims.find(({ id }) =>
    id === claim.id
  );
  return trial?.verdict === "ok" && trial.occurrences.some((one) => one.start === start);
}
