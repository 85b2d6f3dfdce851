/** What a draft is, and what it is judged against. */

import type { ClaimResult, StepResult } from "../core/result.ts";
import type { Value } from "../core/value.ts";
import type { Document } from "../documents/document.ts";
import type { LabelSettings } from "../project/config.ts";
import type { ScanOptions } from "../prose/scan.ts";
import { type Claim, LITERAL } from "./claim.ts";
import { assumedNumbers } from "./constants.ts";

export interface Draft extends ScanOptions {
  document: Document;
  claims: Claim[];
  /** The config's other names and units for the steps' columns. */
  labels?: LabelSettings;
}

export interface Evidence {
  steps: readonly StepResult[];
  vars: Record<string, Value>;
  /** The result of a claim in another session. */
  quoted(session: string, claim: string): Quotable | undefined;
}

/** Another session's claim. `heldBy` lists the tests and checks of its data that did not pass. */
export type Quotable = ClaimResult & { heldBy?: string[] };

/** Why a draft that `needsSignature` is not approved by policy. */
export const UNSIGNED =
  "a person must sign for an assumption, an outside figure, a literal, a quote or unchecked words";

/**
 * Whether the draft has a number for which only a person can sign. A quote is one, since it may repeat
 * a wrong number and its words of direction or bound are not checked.
 */
export function needsSignature({ document, claims }: Draft): boolean {
  return claims.some((claim) =>
    ["assumption", "external", "quote", LITERAL].includes(claim.kind) ||
    claim.check_words === false || assumedNumbers(claim).length > 0
  ) ||
    marksLiteral(document);
}

export function marksLiteral({ runs }: Document): boolean {
  return runs.some(({ anchors }) => anchors.some(({ name }) => name === LITERAL));
}
