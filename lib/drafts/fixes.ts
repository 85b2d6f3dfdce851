/** What a person can accept, to be rid of a reason that holds a draft. */

import type { Draft, Evidence } from "../claims/draft.ts";
import { judgeDraft } from "../claims/judge.ts";
import { isSound } from "../core/outcome.ts";
import type { Place } from "../core/diagnostic.ts";
import type { Mention, SessionResult } from "../core/result.ts";
import type { Edit } from "./files.ts";
import { claimFixes } from "./fix_claims.ts";
import { numberFixes } from "./fix_numbers.ts";

/** One with neither `text` nor `claims` is only advice. */
export interface Fix {
  kind: "correct" | "rebind" | "remove" | "cite" | "assume" | "slip";
  /** An index of the release's `reasons`. */
  reason: number;
  summary: string;
  text?: Splice;
  claims?: Splice;
  /** What a person has to change in a file that is no part of the edit. */
  by_hand?: { place: Place; change: string };
}

/** `start` and `end` count UTF-16 units, with `\n` line ends. */
interface Splice {
  start: number;
  end: number;
  insert: string;
}

/** A fix, with whole new texts. `binds` is the number that an existing claim would then cover. */
export type Offer = Omit<Fix, keyof Edit> & Partial<Edit> & { binds?: Mention };

export interface Fixing {
  draft: Draft;
  /** With its live numbers in. */
  filled: Draft;
  evidence: Evidence;
  edit: Edit;
  /** The file of the claims that the edit holds. */
  editable: string;
  cite: boolean;
  /** How many claims, and how many numbers, get fixes. */
  most: number;
}

export function fixesFor(result: SessionResult, given: Omit<Fixing, "most" | "filled">): Fix[] {
  if (result.uncited.length === 0 && result.claims.every(isSound)) return [];
  const fixing = { ...given, filled: judgeDraft(given.draft, given.evidence).filled, most: 20 };
  const forClaims = [...claimFixes(result, fixing)];
  const rebound = forClaims.flatMap(({ binds }) => binds ?? []);
  return [...forClaims, ...numberFixes(result, { ...fixing, rebound })]
    .filter(({ reason }) => reason >= 0)
    .map(({ text = given.edit.text, claims = given.edit.claims, binds: _, ...fix }) => ({
      ...fix,
      text: spliceBetween(given.edit.text, text),
      claims: spliceBetween(given.edit.claims, claims),
    }));
}

function spliceBetween(before: string, after: string): Splice | undefined {
  if (before === after) return;
  const shared = Math.min(before.length, after.length);
  let [start, tail] = [0, 0];
  while (start < shared && before[start] === after[start]) start++;
  while (start + tail < shared && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { start, end: before.length - tail, insert: after.slice(start, after.length - tail) };
}
