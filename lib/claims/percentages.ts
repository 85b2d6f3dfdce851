/** Tells from a claim's kind, and its columns' units or else their names, whether it is about percentages. */

import type { Decimal } from "../core/decimal.ts";
import type { Measure, NumericClaim } from "./measure.ts";

const PERCENT_MARK = /(?<![\d.])100(?![\d.])|pct|percent|%/i;
/** These name a part of 1 as often as a part of 100. */
const SHARE_MARK = /(?<![a-z])(?:share|rate|proportion|margin)(?![a-z])/i;

/** Whether "half" is 50 for this claim. A plain count of 50 is no half of anything. */
export function isPercentage(claim: NumericClaim, { value, unit }: Measure): boolean {
  if (unit === "%" || claim.kind === "pct_change" || claim.kind === "pct_fall") return true;
  if (!("expr" in claim)) return false;
  if (PERCENT_MARK.test(claim.expr.text)) return true;
  const inputs = claim.kind === "formula" ? Object.values(claim.inputs) : [];
  const names = [claim, ...inputs].map(({ expr }) => expr.text).join(" ");
  return value.abs().gt(1) && (SHARE_MARK.test(names) || PERCENT_MARK.test(names));
}

/** Whether a column of this name may hold this value as a percentage. */
export function namesPercentage(name: string, value: Decimal): boolean {
  return PERCENT_MARK.test(name) || value.abs().gt(1) && SHARE_MARK.test(name);
}

/** Whether a claim is the difference of two amounts that cannot be percentages: 256 and 171. */
export function isPlainDifference(claim: NumericClaim, { ends, unit }: Measure): boolean {
  if (claim.kind !== "change" || !ends || unit === "%") return false;
  const { text } = claim.to.expr;
  if (PERCENT_MARK.test(text) || SHARE_MARK.test(text)) return false;
  return ends.from.abs().gt(100) || ends.to.abs().gt(100);
}
