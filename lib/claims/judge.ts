/** Gives each claim of a draft its verdict, and lists the numbers that no claim answers for. */

import type { Decimal } from "../core/decimal.ts";
import type { ClaimResult, SessionResult, StepResult } from "../core/result.ts";
import type { Value } from "../core/value.ts";
import { type Excerpt, mentionOf, type Numeral, type Passage, scanDraft } from "../prose/scan.ts";
import { bind, sameText } from "./bind.ts";
import { type Claim, LITERAL } from "./claim.ts";
import { compare, type Comparison, type Quotable } from "./compare.ts";
import { checkLevels } from "./levels.ts";
import type { DirectionFinding } from "./movement.ts";
import { numberIn, rowPicker } from "./rows.ts";
import { withSignificance } from "./significance.ts";
import { trace } from "./trace.ts";

export interface Draft {
  /** Markdown. */
  text: string;
  file: string;
  claims: Claim[];
  /** How it writes numbers, as a BCP 47 tag. */
  locale?: string;
}

export interface Evidence {
  steps: readonly StepResult[];
  vars: Record<string, Value>;
  /** The result of a claim in another session. */
  quoted(session: string, claim: string): Quotable | undefined;
}

export function judgeDraft(
  { text, file, claims, locale }: Draft,
  evidence: Evidence,
): Pick<SessionResult, "claims" | "uncited" | "literals" | "set_aside"> {
  const { passages, setAside } = scanDraft(text, { locale });
  const { occurrences, uncited, literals } = bind(passages, claims);
  const sources = { ...evidence, locale, pick: rowPicker(evidence.steps, evidence.vars) };
  const lookalikes = lookalikesIn(passages, uncited);

  const compared = claims.map((claim) => {
    const bound = occurrences.get(claim.id) ?? [];
    return { claim, bound, comparisons: compare(claim, { ...sources, occurrences: bound }) };
  });
  const cited = new Map<Numeral, Decimal | undefined>(
    compared.flatMap(({ bound, comparisons: [first] }) =>
      bound.flatMap(({ numerals }) => numerals).map((one) => [one, numberIn(first?.actual ?? null)])
    ),
  );
  const levels = checkLevels(passages, (numeral) => cited.get(numeral));

  const results = compared.map(({ claim, bound, comparisons }): ClaimResult => {
    const findings = comparisons.map((comparison, index) => {
      const shown = bound[index];
      const { verdict, actual, quoted } = comparison;
      if (verdict === "not_run" || verdict === "no_such_row") return { shown, comparison };
      if (shown && sameText(shown.text, claim.text)) {
        const level = shown.numerals.map((numeral) => levels.get(numeral)).find(Boolean);
        return { shown, comparison: withLevel(comparison, level) };
      }
      const objection = shown
        ? strayLink(claim, shown)
        : notInText(claim, lookalikes.get(firstDigits(claim.text)));
      return { shown, comparison: { actual, ...quoted && { quoted }, ...objection } };
    });
    const { shown, comparison } = findings.reduce((a, b) => gravity(b) > gravity(a) ? b : a);
    return {
      id: claim.id,
      kind: claim.kind,
      text: claim.text,
      ...comparison,
      ...trace(claim, sources),
      place: shown ? { file, line: shown.line, column: shown.column } : claim.place,
      occurrences: bound.map((one) => ({ ...mentionOf(one), ...one.source })),
    };
  });
  return {
    claims: withSignificance(results, { passages, occurrences, steps: evidence.steps }),
    uncited: uncited.map(mentionOf),
    literals: literals.map(mentionOf),
    set_aside: setAside,
  };
}

/**
 * Whether the draft has a number for which only a person can sign: an assumption, a literal or a
 * quote, which may repeat a wrong number and whose words of direction or bound are not checked.
 */
export function needsSignature({ text, claims }: Pick<Draft, "text" | "claims">): boolean {
  return claims.some(({ kind }) => kind === "assumption" || kind === "quote") || marksLiteral(text);
}

export function marksLiteral(text: string): boolean {
  return scanDraft(text).passages.some(({ anchors }) =>
    anchors.some(({ name }) => name === LITERAL)
  );
}

/** A quotation and an assumption answer to no data, and so neither does their order. */
function withLevel(comparison: Comparison, level: DirectionFinding | undefined): Comparison {
  if (!level || comparison.direction === "contradicted") return comparison;
  if (comparison.quoted || comparison.verdict === "assumption") {
    return { ...comparison, direction: "not_checked" };
  }
  // A wrong number is the first thing to mend, and may be all that is wrong with the order.
  if (comparison.verdict === "mismatch") return { ...comparison, direction: level.direction };
  return { ...comparison, ...level };
}

/** The gravest of a claim's occurrences decides its result. */
function gravity({ comparison }: { comparison: Comparison }): number {
  const { verdict, direction, correction } = comparison;
  if (direction === "contradicted") return 5;
  if (verdict === "mismatch") return correction === undefined ? 4 : 3;
  if (direction === "not_checked") return 2;
  return direction === "checked" ? 1 : 0;
}

type Objection = Pick<Comparison, "verdict" | "message" | "hint">;

function strayLink({ id, text }: Claim, stray: Excerpt): Objection {
  return {
    verdict: "mismatch",
    message: `The draft links "${stray.text}" to ${id}, whose text is "${text}"`,
    hint: "Make the two the same, sign and unit included, or give this one a claim of its own.",
  };
}

function notInText({ id, text }: Claim, lookalike: Excerpt | undefined): Objection {
  const objection = {
    verdict: "not_in_text",
    message: `The draft has no "${text}" for ${id}`,
  } as const;
  if (!lookalike) {
    return { ...objection, hint: "Correct the claim's text, or remove the claim." };
  }
  if (lookalike.hidden) {
    const hint = `The one on line ${lookalike.line} is in a comment, which no reader sees.`;
    return { ...objection, hint };
  }
  const hint = sameText(lookalike.text, text)
    ? `The one on line ${lookalike.line} is spoken for or set aside. Bind one by name: [${text}](#${id}).`
    : `Line ${lookalike.line} has "${lookalike.text}". A claim's text must be the whole of it.`;
  return { ...objection, hint };
}

/** What a missing claim may have meant, by its first digits. An uncited number is likeliest. */
function lookalikesIn(passages: Passage[], uncited: Excerpt[]): Map<string | undefined, Excerpt> {
  const all = passages.flatMap(({ numerals, setAside }) => [...setAside, ...numerals]);
  const numbered = [...all, ...uncited].filter(({ text }) => firstDigits(text) !== undefined);
  return new Map(numbered.map((excerpt) => [firstDigits(excerpt.text), excerpt]));
}

function firstDigits(text: string): string | undefined {
  return /\d+/.exec(text.replaceAll(",", ""))?.[0];
}
