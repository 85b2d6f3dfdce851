/** What the rows show of a statement, and how the findings of its parts or its readings add up. */

import type { Decimal } from "../../core/decimal.ts";
import type { Fact } from "./facts.ts";
import { type Statement, wordsOf } from "./find.ts";

export interface Finding {
  /** Absent if the rows do not settle it. */
  holds?: boolean;
  message: string;
  facts: Fact[];
}

export function unsettled(message: string): Finding {
  return { message, facts: [] };
}

/** A reading that comes to this is not the one that was meant, if there is another. */
export const NO_RIVAL = unsettled("the rows have nothing to compare it with");

/** For readings of which any may be the one that is meant. */
export function agreed(all: Finding[], { doubt }: { doubt: string }): Finding {
  const findings = all.filter((finding) => finding !== NO_RIVAL);
  const [first] = findings;
  if (!first) return NO_RIVAL;
  if (findings.some(({ holds }) => holds !== first.holds)) return unsettled(doubt);
  return { ...first, facts: findings.flatMap(({ facts }) => facts) };
}

const MOST_TOLD = 3;

/** For parts that must all hold. */
export function every(findings: Finding[]): Finding {
  const decisive = findings.find(({ holds }) => holds === false) ??
    findings.find(({ holds }) => holds === undefined);
  const facts = findings.flatMap((finding) => finding.facts);
  if (decisive) return { ...decisive, facts };
  const more = findings.length > MOST_TOLD
    ? [`and so for ${findings.length - MOST_TOLD} more`]
    : [];
  return {
    holds: true,
    message: [...findings.slice(0, MOST_TOLD).map(({ message }) => message), ...more].join("; "),
    facts,
  };
}

export function negated(finding: Finding): Finding {
  return finding.holds === undefined ? finding : { ...finding, holds: !finding.holds };
}

const STEEP =
  /^(?:(?:sharp|strong|steep|substantial|marked)ly|considerably|(?:soar|surg|spik|plung|plummet|slump|tumbl|jump|leap|(?:sky)?rocket)\w*)$/;
const SLIGHT = /^(?:(?:slight|modest|marginal)(?:ly)?|edged|ticked)$/;
/** A difference of up to the first share is not steep, and one of more than the second is not slight. */
const MODERATE = [0.05, 0.1] as const;
/** "Much higher" and "by far" need a difference of more than this share. */
const WIDE = 0.2;

/** "Soared" does not hold of 1%, nor "slightly higher" of 50%. `share` is the difference over its base. */
export function ifOfThatSize(
  finding: Finding,
  { share, statement }: { share?: Decimal; statement: Statement },
): Finding {
  if (!finding.holds || !share) return finding;
  const misfit = wordsOf(statement).find((word) =>
    STEEP.test(word) && share.abs().lte(MODERATE[0]) ||
    /^(?:much|far)$/.test(word) && share.abs().lte(WIDE) ||
    SLIGHT.test(word) && share.abs().gt(MODERATE[1])
  );
  const { message, facts } = finding;
  return misfit
    ? { message: `${message}, which may not be what "${misfit}" says`, facts }
    : finding;
}
