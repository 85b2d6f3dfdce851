/** What one session offers to the drafts that quote it. */

import type { Quotable } from "../claims/draft.ts";
import { reasonsAboutData } from "../core/outcome.ts";
import type { SessionResult } from "../core/result.ts";
import type { Session } from "./session.ts";

/** A claim that is not `ok` is quoted as doubtful already, and needs no sound data behind it. */
export function quotableClaims({ frozen }: Session, result: SessionResult): Quotable[] {
  if (frozen) return frozen.claims;
  const heldBy = reasonsAboutData(result);
  return result.claims.map((claim) =>
    claim.verdict === "ok" && heldBy.length > 0 ? { ...claim, heldBy } : claim
  );
}
