/** The rule that labels, periods and measures share: the nearest mention decides. */

import type { WordingCheck } from "../../core/result.ts";
import type { Match, Period } from "../../prose/periods.ts";
import type { Quantity } from "../../prose/quantity.ts";
import { isNegator } from "../../prose/terms.ts";
import { type Cited, periodsOf } from "./cited.ts";
import { type Context, type Cue, DISTANCE } from "./context.ts";
import { CLEAR } from "./sentences.ts";
import { isVague, type Name } from "./vocabulary.ts";

export interface Agreement extends WordingCheck {
  /** What the words name instead. */
  named?: Cue;
  /** What the claim cites, where the words name something else. */
  held?: Name[] | Period[];
  /** Set where the words name one part of what the claim adds up, or all of what it takes one part of. */
  scope?: "part" | "all";
}

export interface Case {
  context: Context;
  cited: Cited[];
  quantity: Quantity;
}

type Decision = Pick<Agreement, "outcome" | "named">;

/** How much of what sets a name apart from the cited one the words must give, to mean it. */
export const ENOUGH = { ofPart: 0.35, ofWhole: 0.9, overCited: 0.3 };

/** The strength of a mention that gives every word of its name. */
export const IN_FULL = 0.99;

export const IS_TOTAL = /\b(?:total|all|overall|both|combined)\b/i;

interface Rule {
  match(cue: Cue): Match;
  /** The cited names, which a cue that matches only in part is weighed against. */
  held?: Name[];
  /** False where part of another name is not enough to mean it. */
  partSuffices?(cue: Cue): boolean;
  /** False if the mention of another name may be chance. It then leaves the matter unchecked. */
  isMeant?(cue: Cue): boolean;
}

/** The nearest cues that say anything decide. Where they say both, nothing is checked. */
export function decide(cues: Cue[], rule: Rule): Decision {
  const matches = new Map(cues.map((cue) => [cue, rule.match(cue)]));
  const agreeing = cues.filter((cue) =>
    cue.role !== "excluded" && ["same", "within"].includes(matches.get(cue) ?? "")
  );
  for (const [distance, alike] of Map.groupBy(cues, (cue) => cue.distance)) {
    const same = agreeing.filter((cue) => cue.distance === distance);
    const rivals = alike.filter((cue) =>
      cue.role === "excluded"
        ? matches.get(cue) === "same" && cue.strength >= CLEAR && distance <= DISTANCE.clause
        : matches.get(cue) === "other" && cue.role === "subject" &&
          leadOf(cue, { ...rule, over: [] }) > 0
    );
    // What "5 in the North" names may be a wider name of the same column than the cited one.
    const against = (rival: Cue) =>
      agreeing.filter((cue) => cue.role === "subject" || cue.isBinding).filter((cue) =>
        cue.distance === distance ||
        (distance === DISTANCE.attached && !isTight(rival) && cue.distance === DISTANCE.clause)
      );
    const leading = rivals.filter((cue) => leadOf(cue, { ...rule, over: against(cue) }) > 0)
      .filter((cue) => cue.role === "excluded" || (rule.isMeant?.(cue) ?? true));
    const [named] = leading.sort((a, b) => b.strength - a.strength);
    if (named) {
      return named.isBinding ? { outcome: "contradicted", named } : { outcome: "not_checked" };
    }
    const exact = same.filter((cue) => matches.get(cue) === "same");
    const isClear = exact.some((cue) => cue.strength >= CLEAR && cue.role === "subject");
    if (isClear && rivals.every(({ strength }) => strength < CLEAR)) return { outcome: "checked" };
    if (exact.some(({ strength }) => strength >= FAINT) || rivals.length > 0) {
      return { outcome: "not_checked" };
    }
  }
  return { outcome: "not_checked" };
}

/** A mention that is weaker than this is chance. */
const FAINT = 0.2;

/** Above zero if the words mean `rival`, and not the cited name that the cues in `over` mention. */
function leadOf(rival: Cue, { held = [], partSuffices, over }: Rule & { over: Cue[] }): number {
  if (!rival.name || rival.role === "excluded") return over.length === 0 ? 1 : 0;
  const theirs = distinctShare(rival, termsOf(held));
  const ours = Math.max(0, ...over.map((cue) => distinctShare(cue, termsOf([rival.name]))));
  // A row with no label, or one called "total", is seldom named, so that nothing speaks for it.
  const isUnnamed = held.every(({ text }) => IS_TOTAL.test(text));
  if (theirs < ((partSuffices?.(rival) ?? true) && !isUnnamed ? ENOUGH.ofPart : ENOUGH.ofWhole)) {
    return 0;
  }
  return ours === 0 ? theirs : theirs - ours - ENOUGH.overCited;
}

/** How much a cue gives of the terms that its name has and that are not among `shared`. */
export function distinctShare(
  { name, tokens, sentence, strength, isPattern }: Cue,
  shared: Set<string>,
): number {
  if (isPattern) return 1;
  const given = new Set(tokens.map((i) => sentence.tokens[i]!.term));
  const shares = name!.spellings.map(({ weights, asides }) => {
    const distinct = [...weights].filter(([term]) => !shared.has(term));
    const sum = (some: typeof distinct) => some.reduce((total, [, weight]) => total + weight, 0);
    if (distinct.length === 0) return strength >= IN_FULL ? CLEAR : 0;
    const found = distinct.filter(([term]) => given.has(term));
    const counted = (some: typeof distinct) =>
      some.filter(([term]) => !isVague(term) && (given.has(term) || !asides.has(term))).length;
    return (sum(found) / sum(distinct) +
      (counted(found) / counted(distinct) || found.length / distinct.length)) / 2;
  });
  const best = Math.max(...shares);
  return best > 0 && strength === CLEAR ? 1 : best;
}

/** Unlike "5 in the North", where a wider name of the same column may stand beside the cited one. */
export function isTight({ sentence: { tokens }, first }: Cue): boolean {
  return !tokens.slice(Math.max(0, first - 2), first).some(({ word }) =>
    /^(?:in|for|among|at)$/.test(word)
  );
}

export function termsOf(names: (Name | undefined)[]): Set<string> {
  return new Set(
    names.flatMap((name) => name?.spellings.flatMap(({ weights }) => [...weights.keys()]) ?? []),
  );
}

const isUnitTerm = (term: string) => /^(?:number|rate|percent|000)$/.test(term);
const NO_PERCENTAGE = /\b(?:number|count|000|thousands|millions|dollars|interval|error)\b|\p{Sc}/iu;

/** Whether a cue's words all belong to something else that the claim cites, or are too vague to count. */
export function isAccountedFor(cue: Cue, cited: Cited[]): boolean {
  const own = termsOf(
    cited.flatMap(({ rows: [row], fields }) => [
      ...row?.labels ?? [],
      ...fields.map(({ name }) => name),
    ])
      .filter((name) => name?.dimension !== cue.dimension),
  );
  const years = cited.flatMap(periodsOf).map(({ year }) => String(year));
  const tokens = cue.tokens.map((i) => cue.sentence.tokens[i]!);
  // A label such as "percent" gives the unit of its rows, and a percent sign names it.
  if (
    cue.strength >= IN_FULL && cue.distance <= DISTANCE.clause &&
    tokens.every(({ word }) => word === "%")
  ) {
    // Where several cells are combined, the arithmetic makes the percentage.
    if (cited.length > 1 || cited.some(({ fields }) => fields.length > 1)) return true;
    const labels = cited.flatMap(({ rows: [row] }) => row?.labels ?? []);
    const names = [...labels, ...cited.flatMap(({ fields }) => fields.map(({ name }) => name))];
    return names.some((name) => /(?<!\d)%|percent|pct/i.test(name?.text ?? "")) ||
      !names.some((name) => NO_PERCENTAGE.test(name?.text ?? ""));
  }
  const rivals = termsOf(
    cited.flatMap(({ rows: [row] }) =>
      row?.labels.filter((name) => name?.dimension === cue.dimension) ?? []
    ),
  );
  // The cited label is this one's opposite. A "not" need not stand right before the word it denies.
  if (tokens.some(({ term }) => rivals.has(`!${term}`))) return isDenied(cue);
  // Among "number", "rate" and "percent", such a word is all that a label has.
  const isUnit = cue.strength >= IN_FULL && rivals.size > 0 && [...rivals].every(isUnitTerm) &&
    tokens.every(({ term }) => isUnitTerm(term));
  return tokens.every(({ term }) =>
    own.has(term) || (isVague(term) && !isUnit) || (!cue.period && years.includes(term))
  );
}

/** Whether a "not" stands among a cue's words, or a few words from them. */
function isDenied({ sentence: { tokens }, first, last }: Cue): boolean {
  return tokens.slice(Math.max(0, first - 5), last + 3).some(isNegator);
}

/** In the number's own clause, or its table's headers. */
export function isNear({ distance }: Cue): boolean {
  return distance <= DISTANCE.clause || distance === DISTANCE.header;
}
