/** Fixes for uncited numbers: a proposed citation, or an assumption. */

import { findUncited, proposeClaims, type Uncited } from "../claims/cite/propose.ts";
import type { ClaimInput } from "../claims/claim.ts";
import { normalized } from "../claims/bind.ts";
import { reasonFor } from "../core/outcome.ts";
import type { Mention, SessionResult } from "../core/result.ts";
import { unfilledOffset } from "../documents/document.ts";
import { withClaims } from "./claim_list.ts";
import type { Fixing, Offer } from "./fixes.ts";

const MOST_SOURCES = 3;

export function* numberFixes(
  result: SessionResult,
  fixing: Fixing & { rebound: Mention[] },
): Generator<Offer> {
  const { draft, evidence, edit, cite, most, rebound } = fixing;
  if (!cite || result.uncited.length === 0) return;
  // The reasons list the uncited numbers together, and in order.
  const first = result.release!.reasons.indexOf(reasonFor.uncited(result.uncited[0]!));
  const { uncited } = findUncited(draft, evidence);
  const suggestions = proposeClaims(draft, evidence);
  for (const [i, number] of uncited.slice(0, most).entries()) {
    const { id, mention } = number;
    const isIt = ({ start }: Mention) => start === mention.start;
    const index = result.uncited.findIndex(isIt);
    const text = boundText(number, { ...fixing, earlier: uncited.slice(0, i) });
    if (first < 0 || index < 0 || text === undefined || rebound.some(isIt)) continue;
    const reason = first + index;
    const adding = (claim: ClaimInput) => ({
      reason,
      text,
      claims: withClaims(edit.claims, [claim]),
    });
    const { candidates = [], slips = [] } = suggestions.find(isIt) ?? {};
    yield* slips.map((summary): Offer => ({ kind: "slip", reason, summary }));
    for (const claim of slips.length > 0 ? [] : candidates.slice(0, MOST_SOURCES)) {
      yield { kind: "cite", summary: `Cite ${sourceOf(claim)}`, ...adding({ ...claim, id }) };
    }
    const summary = `Declare ${mention.text} an assumption, which no data backs`;
    yield { kind: "assume", summary, ...adding({ id, text: mention.text, kind: "assumption" }) };
  }
}

/** An earlier number with the same text would take the new claim, unless a link binds it here. */
function boundText(
  { id, mention, isLinked }: Uncited,
  { draft: { document }, filled, earlier }: Fixing & { earlier: Uncited[] },
): string | undefined {
  const isTwin = (other: Uncited) => normalized(other.mention.text) === normalized(mention.text);
  if (isLinked || !earlier.some(isTwin)) return document.text;
  const start = unfilledOffset(filled.document, mention.start);
  const span = { start, end: start + mention.end - mention.start };
  if (!document.canEdit(span)) return;
  return document.edited([{ ...span, text: mention.text, linkTo: id }]).text;
}

type Rows = Pick<Extract<ClaimInput, { kind: "count" }>, "step" | "where">;

const CHANGES = { change: "change", pct_change: "percentage change", pct_fall: "percentage fall" };

function sourceOf(claim: ClaimInput): string {
  if (claim.kind === "count") return `the number of rows in ${rowsOf(claim)}`;
  if (claim.kind === "var") return `the variable ${claim.name}`;
  if ("step" in claim) return cellOf(claim);
  if ("from" in claim) {
    return `the ${CHANGES[claim.kind]} from ${cellOf(claim.from)} to ${cellOf(claim.to)}`;
  }
  if (claim.kind !== "formula") return claim.id;
  const inputs = Object.entries(claim.inputs).map(([name, cell]) => `${name} is ${cellOf(cell)}`);
  return `${claim.expr}, where ${inputs.join(" and ")}`;
}

function cellOf({ expr, agg, ...rows }: Rows & { expr: string; agg?: string }): string {
  return `${agg ? `the ${agg} of ` : ""}${expr} in ${rowsOf(rows)}`;
}

function rowsOf({ step, where = {} }: Rows): string {
  const conditions = Object.entries(where).map(([name, value]) =>
    `${name} = ${typeof value === "object" && value ? value.var : value}`
  );
  return conditions.length > 0 ? `${step} (${conditions.join(", ")})` : step;
}
