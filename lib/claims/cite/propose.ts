/** Proposes claims for the numbers of a draft that have none. */

import type { Mention } from "../../core/result.ts";
import { type Numeral, type Passage, scanDocument } from "../../prose/scan.ts";
import { type Claim, type ClaimInput, parseClaims } from "../claim.ts";
import type { Draft, Evidence } from "../draft.ts";
import { bind, normalized } from "../bind.ts";
import { cluesFor } from "./clues.ts";
import { type Figure, figuresOf } from "./figures.ts";
import { bestFirst, pairSources, singleSources, type Source, targetOf } from "./search.ts";
import { supportFrom } from "./support.ts";
import { claimFor, identityOf, runsBackwards, slipFor } from "./wording.ts";
import { fillAt } from "../../documents/document.ts";
import { judgeDraft } from "../judge.ts";

export interface Suggestion extends Mention {
  /** Best first. They are alternatives, and share one unused id. */
  candidates: ClaimInput[];
  /** The words do little to favour the first candidate over the second. */
  close_call: boolean;
  /** How a mistake would give this number. */
  slips: string[];
  /** An earlier number with the same text and no claim to keep, which would take this one's claim. */
  shadowed_by?: Mention;
}

interface Option {
  source: Source;
  claim: ClaimInput;
}

interface Shortlist extends Uncited, Trial {
  options: Option[];
  variables: ClaimInput[];
  /** The best of the changes that run backwards in time. */
  slip: Source | undefined;
}

const MOST_TRIED = 8;
const MOST_OFFERED = 5;
const CLOSE_CALL = 0.2;
/** A source that scores this much less than the best is not worth a reader's time. */
const OUTCLASSED = 1.2;

/** A suggestion for each uncited number, in reading order. Every candidate passes as a claim. */
export function proposeClaims(template: Draft, known: Omit<Evidence, "quoted">): Suggestion[] {
  const evidence = { ...known, quoted: () => undefined };
  const { draft, uncited } = findUncited(template, evidence);
  const sourcesOf = finder(figuresOf(evidence.steps));
  const shortlists = uncited.map((number): Shortlist => {
    const { id, numeral: { text, quantity } } = number;
    const sources = sourcesOf(number);
    const options = optionsFor(number, sources.filter((source) => !runsBackwards(source)));
    const variables = Object.keys(evidence.vars)
      .filter((name) => quantity?.value.toNumber() === Number(evidence.vars[name]))
      .map((name): ClaimInput => ({ id, text, kind: "var", name }));
    const claims = [...options.map(({ claim }) => claim), ...variables];
    return { ...number, text, claims, options, variables, slip: sources.find(runsBackwards) };
  });
  const sound = verified(shortlists, { draft, evidence });

  const unclaimed = new Map<string, Mention>();
  return shortlists.map((shortlist) => {
    const suggestion = suggestionFrom(shortlist, sound);
    if (shortlist.isLinked) return suggestion;
    const key = normalized(shortlist.text);
    const twin = unclaimed.get(key);
    if (!twin && !claimToKeep(suggestion)) unclaimed.set(key, shortlist.mention);
    return twin && claimToKeep(suggestion) ? { ...suggestion, shadowed_by: twin } : suggestion;
  });
}

/** The best candidate, unless a slip is likelier or the claim would bind to another number. */
export function claimToKeep(
  { candidates, slips, shadowed_by }: Suggestion,
): ClaimInput | undefined {
  return slips.length > 0 || shadowed_by ? undefined : candidates[0];
}

function suggestionFrom(
  { mention, options, variables, slip }: Shortlist,
  sound: Set<ClaimInput>,
): Suggestion {
  const kept = credible(options.filter(({ claim }) => sound.has(claim)), slip);
  const candidates = [...kept.map(({ claim }) => claim), ...variables.filter((v) => sound.has(v))];
  const [best = 0, second = -Infinity] = kept.map(({ source }) => source.score);
  const isSlip = slip && (candidates.length === 0 || slip.score > best + CLOSE_CALL);
  return {
    ...mention,
    candidates,
    close_call: best - second < CLOSE_CALL || (kept.length < 2 && candidates.length > 1),
    slips: isSlip ? [slipFor(slip, mention.text)] : [],
  };
}

/** Gives the sources of a number, best first. */
function finder(figures: Figure[]): (uncited: Uncited) => Source[] {
  const likeliest = new Map<Numeral, Figure[]>();
  const likelyFigure = (numeral: Numeral, passage: Passage): Figure[] =>
    likeliest.getOrInsertComputed(numeral, () => {
      const target = targetOf(numeral, passage);
      if (!target) return [];
      const support = supportFrom(cluesFor(numeral, passage).weights, []);
      return singleSources(target, { figures, support }).slice(0, 1).map(({ a }) => a);
    });
  return ({ numeral, passage }) => {
    const target = targetOf(numeral, passage);
    if (!target) return [];
    const { weights, neighbours } = cluesFor(numeral, passage);
    const beside = neighbours.flatMap((neighbour) => likelyFigure(neighbour, passage));
    const search = { figures, support: supportFrom(weights, beside) };
    return [...singleSources(target, search), ...pairSources(target, search)].sort(bestFirst);
  };
}

function optionsFor({ id, numeral, passage }: Uncited, sources: Source[]): Option[] {
  const target = targetOf(numeral, passage);
  const options = new Map<string, Option>();
  for (const source of sources) {
    if (!target || options.size === MOST_TRIED) break;
    const identity = identityOf(source);
    const claim = !options.has(identity) && claimFor(source, { id, text: numeral.text, target });
    if (claim) options.set(identity, { source, claim });
  }
  return [...options.values()];
}

/** Where a slip explains the number better, arithmetic that also fits is taken for chance. */
function credible(options: Option[], slip: Source | undefined): Option[] {
  const best = options[0]?.source.score ?? 0;
  const isFluke = ({ b, score }: Source) => b && slip && score < slip.score - CLOSE_CALL;
  return options
    .filter(({ source }) => source.score > best - OUTCLASSED && !isFluke(source))
    .slice(0, MOST_OFFERED);
}

// The numbers of a draft that need a claim, each with the id that its claim would take.

export interface Uncited {
  numeral: Numeral;
  passage: Passage;
  mention: Mention;
  id: string;
  isLinked: boolean;
}

/** Also gives the draft that they were found in, which has its live numbers filled in. */
export function findUncited(
  template: Draft,
  evidence: Evidence,
): { draft: Draft; uncited: Uncited[] } {
  const draft = judgeDraft(template, evidence).filled;
  const { passages } = scanDocument(draft.document, draft);
  const homes = new Map(
    passages.flatMap((passage) =>
      passage.numerals.map((numeral) => [numeral.source.start, { numeral, passage }])
    ),
  );
  const used = new Set(draft.claims.map(({ id }) => id));
  const linked = new Set(passages.flatMap(({ anchors }) => anchors.map(({ name }) => name)));
  let serial = 1;
  const uncited = bind(passages, draft.claims).uncited.flatMap(({ source }) => {
    const home = homes.get(source.start);
    if (!home || fillAt(draft.document, source.start)) return [];
    const { start, end } = home.numeral;
    const link = home.passage.anchors.find((anchor) => anchor.start < end && anchor.end > start);
    // One claim answers for every link to it.
    if (link && used.has(link.name)) return [];
    while (used.has(`C${serial}`) || linked.has(`C${serial}`)) serial++;
    const id = link?.name ?? `C${serial}`;
    used.add(id);
    return { ...home, mention: source, id, isLinked: link !== undefined };
  });
  return { draft, uncited };
}

// Puts proposed claims before the same judge that `check` uses.

/** An uncited number, and the claims that might answer for it. All have its id and text. */
interface Trial {
  id: string;
  text: string;
  claims: ClaimInput[];
}

/**
 * The claims that are `ok` where their number stands. The lists are in reading order, and each
 * round tries one claim of every list, so the draft is read a few times however many there are.
 */
function verified(
  lists: Trial[],
  { draft, evidence }: { draft: Draft; evidence: Evidence },
): Set<ClaimInput> {
  const passed = new Set<ClaimInput>();
  const parse = (value: ClaimInput): Claim | undefined => {
    const declared = { value, placeOf: () => draft.document.placeOf(0) };
    return parseClaims([declared], { problems: [], vars: evidence.vars })[0];
  };
  for (let round = 0; lists.some(({ claims }) => round < claims.length); round++) {
    const tried = lists.flatMap(({ id, text, claims }) => {
      const claim = claims[round];
      // A number with nothing to try still takes its occurrence, or a later twin's claim would.
      return (claim && parse(claim)) ?? parse({ id, text, kind: "assumption" }) ?? [];
    });
    const results = judgeDraft({ ...draft, claims: [...draft.claims, ...tried] }, evidence).claims;
    // A wrong "significant" is a fault of the words, which `check` can only show once it is cited.
    const right = results.filter(({ verdict, significance }) => verdict === "ok" || significance);
    const sound = new Set(right.map(({ id }) => id));
    for (const { id, claims } of lists) {
      const claim = claims[round];
      if (claim && sound.has(id)) passed.add(claim);
    }
  }
  return passed;
}
