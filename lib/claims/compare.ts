/** Compares a claim with its evidence. */

import { toExactValue, toValue } from "../core/decimal.ts";
import { showValue, type Value } from "../core/value.ts";
import { capitalized } from "../core/wording.ts";
import { directionOf } from "../prose/context/direction.ts";
import { namesDate } from "../prose/dates.ts";
import { readQuantity } from "../prose/quantity.ts";
import { normalized, type Occurrence } from "./bind.ts";
import type { Claim } from "./claim.ts";
import { compareNumber, type Comparison, statementOf } from "./compare_number.ts";
import type { Evidence, Quotable } from "./draft.ts";
import { writeLabel } from "./live/format.ts";
import { inUnitOf, isNumericClaim, measure, type NumericClaim, showNumber } from "./measure.ts";
import { citedLabel, numberIn, type PickRows } from "./rows.ts";
import { Unanswered } from "./unanswered.ts";

export interface Sources extends Evidence {
  pick: PickRows;
  locale?: string;
}

/** One comparison for each occurrence, in its own words, or one for a claim that has none. */
export function compare(
  claim: Claim,
  { occurrences, ...sources }: Sources & { occurrences: Occurrence[] },
): Comparison[] {
  const each = occurrences.length > 0 ? occurrences : [undefined];
  try {
    if (isNumericClaim(claim)) return each.map(numberComparer(claim, sources));
    const comparison = compareText(claim, sources);
    return each.map((one) =>
      isGoverned(one) ? { ...comparison, direction: "not_checked" } : comparison
    );
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    const { verdict, message, hint } = error;
    return each.map(() => ({ verdict, actual: null, message, hint }));
  }
}

function isGoverned(occurrence: Occurrence | undefined): boolean {
  return occurrence?.numerals.some((numeral) => directionOf(occurrence.passage, numeral)) ?? false;
}

function numberComparer(claim: NumericClaim, { pick, locale }: Sources) {
  let isPastFloats = false;
  const measured = measure(claim, (...wanted) => {
    const picked = pick(...wanted);
    isPastFloats ||= picked.step.columns.some(({ name, type }) =>
      type === "decimal" && picked.rows.some((row) => typeof row[name] === "string")
    );
    return picked;
  });
  return (occurrence: Occurrence | undefined): Comparison => {
    const statement = occurrence && statementOf(occurrence, locale);
    const { value, subject } = measured;
    const actual = isPastFloats ? toExactValue(value) : toValue(value);
    if (statement) {
      const measure = inUnitOf(measured, statement.quantity);
      return { ...compareNumber({ claim, statement, measure, pick }), actual };
    }
    return {
      verdict: "mismatch",
      actual,
      message: `"${claim.text}" cannot be read as one number; ${subject} is ${showNumber(value)}`,
      hint: 'Write it as in 1,234.5, -7, $1.2M or 12%. For 1.234,5 set "locale" in the config.',
    };
  };
}

function compareText(claim: Exclude<Claim, NumericClaim>, sources: Sources): Comparison {
  switch (claim.kind) {
    case "assumption":
      return { verdict: "assumption", actual: null, message: "An assumption: no data backs it" };
    case "quote":
      return compareQuote(claim, sources.quoted(claim.session, claim.claim));
    case "var": {
      const actual = sources.vars[claim.name] ?? null;
      const number = numberIn(actual);
      const stated = readQuantity(claim.text, { locale: sources.locale })?.value;
      const holds = number && stated ? number.eq(stated) : namesValue(claim.text, actual);
      return compareExact(claim.text, { holds, actual, subject: `the variable "${claim.name}"` });
    }
    case "text": {
      const { value: actual, subject } = citedLabel(claim, sources.pick);
      const holds = namesValue(claim.text, actual);
      const comparison = compareExact(claim.text, { holds, actual, subject });
      return holds ? comparison : { ...comparison, correction: writeLabel(actual, claim.text) };
    }
  }
}

function compareExact(
  text: string,
  { holds, actual, subject }: { holds: boolean; actual: Value; subject: string },
): Comparison {
  const found = `${subject} is ${showValue(actual)}`;
  if (holds) return { verdict: "ok", actual, message: found };
  return {
    verdict: "mismatch",
    actual,
    message: `The claim says "${text}", but ${found}`,
    hint: `Write ${showValue(actual)}, or correct what the claim cites.`,
  };
}

function compareQuote(
  { text, session, claim }: Claim & { kind: "quote" },
  original: Quotable | undefined,
): Comparison {
  if (!original) {
    throw new Unanswered(`The session "${session}" has no claim ${claim}`, {
      hint: "Quote one of that session's claims by its id.",
    });
  }
  if (original.heldBy) {
    const why = original.heldBy.join(", ");
    throw new Unanswered(`Claim ${claim} of ${session} rests on data that did not pass: ${why}`, {
      hint: `See why with "tieout check --session ${session}".`,
      verdict: "not_run",
    });
  }
  const isRelayed = original.kind === "quote" && original.verdict === "ok";
  // A receipt does not keep the verdict on what a claim quoted, so that counts as not verified.
  const verdict = isRelayed ? original.quoted?.verdict ?? "not_run" : original.verdict;
  const status = isRelayed ? `a quote, which stands as ${verdict}` : `${verdict} there`;
  const comparison = compareExact(text, {
    holds: normalized(text) === normalized(original.text),
    actual: original.text,
    subject: `claim ${claim} of ${session} (${status})`,
  });
  return { ...comparison, quoted: { session, claim, verdict } };
}

/** A label may take a capital to open a sentence, and an ISO date may be written in words. */
function namesValue(text: string, value: Value): boolean {
  if (value === null) return false;
  const [written, held] = [normalized(text), normalized(String(value))];
  return written === held || written === capitalized(held) || namesDate(written, held);
}
