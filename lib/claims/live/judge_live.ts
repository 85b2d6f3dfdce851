/** Fills in a draft's live numbers, and then judges it like any other. */

import type { ClaimResult, Mention } from "../../core/result.ts";
import { writeLike } from "../../prose/quantity.ts";
import { inReadingOrder } from "../../prose/scan.ts";
import { lineStartsOf, locator } from "../../prose/source.ts";
import type { Claim } from "../claim.ts";
import { type Draft, type Evidence, judgeDraft, marksLiteral } from "../judge.ts";
import { factorOf, inUnitOf, isNumericClaim, measure } from "../measure.ts";
import { citedLabel, numberIn, type PickRows, rowPicker } from "../rows.ts";
import { Unanswered } from "../unanswered.ts";
import { fill, fillBefore, type Filled, templateOffset } from "./fill.ts";
import { numberFormat, writeLabel, writeNumber } from "./format.ts";

export type Judgement = ReturnType<typeof judgeDraft> & { filled: Filled };

/** What stands in the text for a claim whose evidence is missing. Its verdict says why. */
export const MISSING = "?";

/** Lines and columns count in the draft's file, and `start` and `end` in the filled text. */
export function judgeLive(draft: Draft, evidence: Evidence): Judgement {
  const context = {
    ...evidence,
    pick: rowPicker(evidence.steps, evidence.vars),
    locale: draft.locale,
  };
  const written = draft.claims.map((claim) => ({ id: claim.id, ...textsOf(claim, context) }));
  const attempt = (texts: Map<string, string>): Judgement => {
    const filled = fill(draft.text, { texts, vars: evidence.vars });
    const claims = draft.claims.map((claim) => ({ ...claim, text: texts.get(claim.id) ?? "" }));
    return { ...judgeDraft({ ...draft, text: filled.text, claims }, evidence), filled };
  };

  // "Fell {{C2}}" reads best without a minus sign. Where no word gives the direction, it needs one.
  const texts = new Map(written.map(({ id, text, unsigned }) => [id, unsigned ?? text]));
  const first = attempt(texts);
  const signless = written.filter(({ unsigned }, i) => unsigned && lacksSign(first.claims[i]));
  for (const { id, text } of signless) texts.set(id, text);
  const judgement = signless.length > 0 ? attempt(texts) : first;
  if (judgement.filled.fills.length === 0) return judgement;
  return inTemplate(withoutUnsignedLiterals(judgement, draft), draft);
}

/** A person is asked to sign for a draft that marks a literal as written, and not once filled in. */
function withoutUnsignedLiterals(judgement: Judgement, { text }: Draft): Judgement {
  const { uncited, literals } = judgement;
  if (literals.length === 0 || marksLiteral(text)) return judgement;
  return { ...judgement, uncited: [...uncited, ...literals].sort(inReadingOrder), literals: [] };
}

function lacksSign(result: ClaimResult | undefined): boolean {
  return result?.verdict === "mismatch" && result.direction !== "contradicted" &&
    !result.significance;
}

type Context = Evidence & { pick: PickRows; locale: string | undefined };

/** `unsigned` is the size of a change that is negative, or the factor by which it fell. */
function textsOf(claim: Claim, context: Context): { text: string; unsigned?: string } {
  if (claim.format === undefined) return { text: claim.text };
  const { format } = claim;
  const manner = numberFormat(format, context.locale);
  try {
    if (!isNumericClaim(claim)) {
      const value = labelOf(claim, context);
      const number = claim.kind === "var" ? numberIn(value) : undefined;
      return { text: number && manner ? writeLike(manner, number) : writeLabel(value, format) };
    }
    if (!manner) return { text: MISSING };
    const { value, ends } = inUnitOf(measure(claim, context.pick), manner);
    if (ends && manner.unit === "x") {
      const factor = factorOf(ends);
      if (!factor) return { text: MISSING };
      const unsigned = factor.lt(1) ? writeLike(manner, factor.pow(-1)) : undefined;
      return { text: writeLike(manner, factor), unsigned };
    }
    const canDropSign = "from" in claim && value.isNegative() && !/^[+(]/.test(format);
    return {
      text: writeNumber(value, { format, manner, locale: context.locale }),
      unsigned: canDropSign ? writeLike(manner, value.abs()) : undefined,
    };
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    return { text: MISSING };
  }
}

function labelOf(claim: Claim, { pick, vars, quoted }: Context) {
  if (claim.kind === "var") return vars[claim.name] ?? null;
  if (claim.kind === "quote") return quoted(claim.session, claim.claim)?.text ?? MISSING;
  return claim.kind === "text" ? citedLabel(claim, pick).value : MISSING;
}

/** Points every finding at the file that the user wrote. A variable's own digits need no claim. */
function inTemplate(judgement: Judgement, { text, file }: Draft): Judgement {
  const { filled, claims, uncited, literals, set_aside } = judgement;
  const lineStarts = lineStartsOf(filled.text);
  const offsetOf = ({ line, column = 1 }: { line: number; column?: number }) =>
    (lineStarts[line - 1] ?? 0) + column - 1;
  const locate = locator(text);
  const moved = <T extends { line: number; column?: number }>(found: T): T => (
    { ...found, ...locate(templateOffset(filled, offsetOf(found))) }
  );
  const isVariable = (mention: Mention) => {
    const last = fillBefore(filled, offsetOf(mention));
    return last?.placeholder.kind === "variable" && offsetOf(mention) < last.end &&
      last.value.includes(mention.text);
  };
  const variables = uncited.filter(isVariable).map((mention) => ({
    ...mention,
    reason: "variable",
  }));
  return {
    filled,
    claims: claims.map((claim) => ({
      ...claim,
      place: claim.place.file === file && claim.occurrences.length > 0
        ? moved(claim.place)
        : claim.place,
      occurrences: claim.occurrences.map(moved),
    })),
    uncited: uncited.filter((mention) => !isVariable(mention)).map(moved),
    literals: literals.map(moved),
    set_aside: [...set_aside, ...variables].sort(inReadingOrder).map(moved),
  };
}
