/** Whether the labels, the period and the measure in a number's context are those of its cells. */

import type { WordingCheck } from "../../core/result.ts";
import {
  grainOf,
  isIn,
  type Match,
  matchPart,
  matchYear,
  type Period,
  startOf,
} from "../../prose/periods.ts";
import type { Quantity } from "../../prose/quantity.ts";
import { tokensOf } from "../../prose/terms.ts";
import { type Cited, periodsOf } from "./cited.ts";
import { type Context, type Cue, DISTANCE } from "./context.ts";
import { CLEAR, PERIODS } from "./sentences.ts";
import { mayBePercentage } from "./units.ts";
import { isVague, type Name, periodOfCell, type Table, type TableRow } from "./vocabulary.ts";

export interface Agreement extends WordingCheck {
  /** What the words name instead. */
  named?: Cue;
  /** What the claim cites, where the words name something else. */
  held?: Name[] | Period[];
  /** Set where the words name one part of what the claim adds up, or all of what it takes one part of. */
  scope?: "part" | "all";
}

interface Case {
  context: Context;
  cited: Cited[];
  quantity: Quantity;
}

type Decision = Pick<Agreement, "outcome" | "named">;

/** How much of what sets a name apart from the cited one the words must give, to mean it. */
const ENOUGH = { ofExisting: 0.45, ofAny: 0.9, overCited: 0.3 };

export function agreements(given: Case): Agreement[] {
  return [...labelAgreements(given), ...periodAgreement(given), ...measureAgreement(given)];
}

interface Rule {
  match(cue: Cue): Match;
  /** The cited names, which a cue that matches only in part is weighed against. */
  held?: Name[];
  /** Whether the rows have a cell for this name and all else that the words agree on. */
  exists?(cue: Cue): boolean;
}

/** The nearest cues that say anything decide. Where they say both, nothing is checked. */
function decide(cues: Cue[], rule: Rule): Decision {
  const matches = new Map(cues.map((cue) => [cue, rule.match(cue)]));
  const agreeing = cues.filter((cue) =>
    cue.role !== "excluded" && /same|within/.test(matches.get(cue) ?? "")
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
      agreeing.filter((cue) =>
        cue.distance === distance ||
        (distance === DISTANCE.attached && !isTight(rival) && cue.distance === DISTANCE.clause)
      );
    const [named] = rivals.filter((cue) => leadOf(cue, { ...rule, over: against(cue) }) > 0).sort((
      a,
      b,
    ) => b.strength - a.strength);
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
function leadOf(rival: Cue, { held = [], exists, over }: Rule & { over: Cue[] }): number {
  if (!rival.name || rival.role === "excluded") return over.length === 0 ? 1 : 0;
  const theirs = distinctShare(rival, held);
  const ours = Math.max(0, ...over.map((cue) => distinctShare(cue, [rival.name!])));
  // A row with no label, or one called "total", is seldom named, so that nothing speaks for it.
  const isUnnamed = held.every(({ text }) => IS_TOTAL.test(text));
  if (theirs < (exists?.(rival) && !isUnnamed ? ENOUGH.ofExisting : ENOUGH.ofAny)) return 0;
  return ours === 0 ? theirs : theirs - ours - ENOUGH.overCited;
}

/** How much a cue gives of the terms that its name has and the `others` lack. */
function distinctShare(
  { name, tokens, sentence, strength, isPattern }: Cue,
  others: Name[],
): number {
  if (isPattern) return 1;
  const shared = termsOf(others);
  const given = new Set(tokens.map((i) => sentence.tokens[i]!.term));
  const shares = name!.spellings.map(({ weights, asides }) => {
    const distinct = [...weights].filter(([term]) => !shared.has(term));
    const sum = (some: typeof distinct) => some.reduce((total, [, weight]) => total + weight, 0);
    if (distinct.length === 0) return strength > 0.99 ? CLEAR : 0;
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
function isTight({ sentence: { tokens }, first }: Cue): boolean {
  return !tokens.slice(Math.max(0, first - 2), first).some(({ word }) =>
    /^(?:in|for|among|at)$/.test(word)
  );
}

function termsOf(names: (Name | undefined)[]): Set<string> {
  return new Set(
    names.flatMap((name) => name?.spellings.flatMap(({ weights }) => [...weights.keys()]) ?? []),
  );
}

const isUnitTerm = (term: string) => /^(?:number|rate|percent|000)$/.test(term);
const NO_PERCENTAGE = /\b(?:number|count|000|thousands|millions|dollars|interval|error)\b|\p{Sc}/iu;

/** Whether a cue's words all belong to something else that the claim cites, or are too vague to count. */
function isAccountedFor(cue: Cue, cited: Cited[]): boolean {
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
    cue.strength > 0.99 && cue.distance <= DISTANCE.clause &&
    tokens.every(({ word }) => word === "%")
  ) {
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
  if (tokens.some(({ term }) => rivals.has(`!${term}`))) return false;
  // Among "number", "rate" and "percent", such a word is all that a label has.
  const isUnit = cue.strength > 0.99 && rivals.size > 0 && [...rivals].every(isUnitTerm) &&
    tokens.every(({ term }) => isUnitTerm(term));
  return tokens.every(({ term }) =>
    own.has(term) || (isVague(term) && !isUnit) || (!cue.period && years.includes(term))
  );
}

const ALL = /^(?:total|totall?ed|overall|combined|altogether|together|all|across|both)$/;
const IS_TOTAL = /\b(?:total|all|overall|both|combined)\b/i;

function labelAgreements({ context, cited }: Case): Agreement[] {
  const columns = new Map(
    cited.flatMap(({ table }) => table.labels).map((one) => [one.dimension, one.column]),
  );
  const saysAll = context.own.some(({ word }) => ALL.test(word));
  const found = [...columns].flatMap(([dimension, column]): Agreement[] => {
    const ends = cited.flatMap((one) => {
      const at = one.table.labels.findIndex((label) => label.dimension === dimension);
      const names = [...new Set(one.rows.map(({ labels }) => labels[at]))];
      return at < 0 || names.length === 0 ? [] : { ...one, names };
    });
    const single = ends.filter(({ names }) => names.length === 1);
    const held = (single.length > 0 ? single : ends).flatMap(({ names }) => names).filter((name) =>
      name !== undefined
    );
    const cues = context.cues.filter((cue) => cue.dimension === dimension);
    // A total may be named by its parts: "North or South".
    const parts = new Set(
      cues.filter((cue) => isNear(cue) && cue.strength >= ENOUGH.ofExisting).map(({ name }) =>
        name
      ),
    );
    const isTotal = (saysAll || parts.size > 1) && held.some(({ text }) => IS_TOTAL.test(text));
    // Where the words name a row by its other labels, a column that only describes it adds nothing.
    const isImplied = single.length > 0 && single.every(({ table, rows: [row], keys, names }) => {
      const agreed = agreedLabels(row, { context, dimension });
      const at = table.labels.findIndex((label) => label.dimension === dimension);
      return !keys.includes(dimension) && agreed.length > 0 &&
        table.rows.every(({ labels }) =>
          labels[at] === names[0] || !agreed.every((name) => labels.includes(name))
        );
    });
    const match = (cue: Cue): Match =>
      held.includes(cue.name!)
        ? "same"
        : isTotal || isImplied || isAccountedFor(cue, cited)
        ? undefined
        : "other";
    const exists = (cue: Cue) => hasCell(cue, { context, cited });
    const agreement = {
      aspect: "label",
      column,
      ...decide(cues, { match, held, exists }),
      held,
    } as const;
    if (agreement.outcome === "contradicted") return [agreement];

    if (single.length === 0) {
      const near = cues.filter((cue) =>
        cue.role === "subject" && cue.strength >= CLEAR && isNear(cue) &&
        !isAccountedFor(cue, cited)
      );
      const [named] = near;
      const isOnePart = named && !saysAll &&
        cues.every((cue) => cue.name === named.name || !isNear(cue));
      return isOnePart ? [{ ...agreement, outcome: "contradicted", named, scope: "part" }] : [];
    }
    const reversed = reversedEnd(
      cues,
      (cue, end) => single.some((one) => one.end === end && one.names[0] === cue.name),
    );
    if (reversed) {
      return [{
        ...agreement,
        outcome: "contradicted",
        named: reversed,
        held: single.flatMap(({ end, names }) => end === "to" ? names[0] ?? [] : []),
      }];
    }
    const isKey = held.length > 0 && single.some(({ keys }) => keys.includes(dimension));
    return isKey || agreement.outcome === "checked" ? [agreement] : [];
  });
  return saysTotal({ context, cited, found }) ?? found;
}

/** The row's labels that the words name, apart from that of one dimension. */
function agreedLabels(
  row: TableRow | undefined,
  { context, dimension }: { context: Context; dimension: string },
): Name[] {
  return context.cues.flatMap(({ name, strength }) =>
    name && name.dimension !== dimension && strength >= CLEAR && row?.labels.includes(name)
      ? name
      : []
  );
}

function hasCell(cue: Cue, { context, cited }: Omit<Case, "quantity">): boolean {
  return cited.some(({ table, rows: [row] }) => {
    const purpose = new Set(tokensOf(table.step.purpose ?? "").map(({ term }) => term));
    // Part of a name that the step's purpose has too says what the step is about.
    if (
      cue.strength < CLEAR && cue.tokens.every((i) => purpose.has(cue.sentence.tokens[i]!.term))
    ) return false;
    const agreed = agreedLabels(row, { context, dimension: cue.dimension });
    return table.rows.some(({ labels }) =>
      labels.includes(cue.name) && agreed.every((name) => labels.includes(name))
    );
  });
}

function isNear({ distance }: Cue): boolean {
  return distance <= DISTANCE.clause || distance === DISTANCE.header;
}

/** In "A was 5% above B", a change must run from B to A. */
function reversedEnd(
  cues: Cue[],
  isEnd: (cue: Cue, end: "from" | "to") => boolean,
): Cue | undefined {
  const clear = cues.filter((cue) =>
    isNear(cue) && cue.strength >= CLEAR && isEnd(cue, "from") !== isEnd(cue, "to")
  );
  const subject = clear.find((cue) => cue.role === "subject");
  const isBaseTo = clear.some((cue) => cue.role === "compared" && isEnd(cue, "to"));
  return subject && isEnd(subject, "from") && isBaseTo ? subject : undefined;
}

/** "Total revenue was 5" of one row among several, which nothing in the context names. */
function saysTotal(
  { context, cited, found }: Omit<Case, "quantity"> & { found: Agreement[] },
): Agreement[] | undefined {
  const [only, other] = cited;
  const [row] = only?.rows ?? [];
  if (
    !only || other || !row || only.rows.length > 1 ||
    found.some(({ outcome }) => outcome !== "not_checked")
  ) return;
  const { tokens } = context.sentence;
  const measures = context.cues.filter(({ name, distance }) =>
    distance <= DISTANCE.header && only.fields.some((field) => field.name === name)
  );
  const isOfAll =
    measures.some(({ sentence, first }) =>
      /^(?:total|overall|combined)$/.test(sentence.tokens[first - 1]?.word ?? "")
    ) ||
    tokens.some(({ word }, i) =>
      word === "in" && /^(?:total|all)$/.test(tokens[i + 1]?.word ?? "") &&
      tokens[i + 2]?.kind !== "word" && context.own.includes(tokens[i]!)
    ) ||
    context.sentence.passage.headers.some(({ text, cell }) =>
      cell?.column === 0 && /^(?:grand )?total$|^all$|^overall$/i.test(text.trim())
    );
  const names = [...row.labels, ...only.fields.map(({ name }) => name)];
  const isNamed = context.cues.some(({ name }) => name && row.labels.includes(name));
  const [first, ...rest] = found;
  if (!isOfAll || isNamed || !first || names.some((name) => IS_TOTAL.test(name?.text ?? ""))) {
    return;
  }
  const at = only.table.labels.findIndex(({ column }) => column === first.column);
  const when = JSON.stringify(row.period);
  const isOneOfSeveral = only.table.rows.some(({ labels, period }) =>
    labels[at] !== row.labels[at] && JSON.stringify(period) === when
  );
  if (!isOneOfSeveral) return;
  return [{ ...first, outcome: "contradicted", scope: "all" }, ...rest];
}

function periodAgreement({ context, cited }: Case): Agreement[] {
  const ends = cited.map((one) => ({ ...one, periods: periodsOf(one) }));
  const held = ends.flatMap(({ periods }) => periods);
  if (held.length === 0) return [];
  const dates = cited.flatMap(({ rows }) => rows.length === 1 ? rows[0]!.dates : []);
  const all = context.cues.filter((cue) => cue.dimension === PERIODS);
  const spans = rangesIn(all);
  const cues = all.filter((cue) =>
    held.some((period) => isIn(period, cue.period!)) ||
    !isAccountedFor(cue, cited) && !dates.some((date) => isIn(date, cue.period!)) &&
      // A day in a heading is as likely the note's own date.
      !(cue.distance >= DISTANCE.heading && cue.period!.day !== undefined &&
        held.every(({ day }) => day === undefined))
  );
  const isChange = ends.some(({ end }) => end);
  const best = (matches: Match[]) =>
    (["same", "within", "other"] as const).find((one) => matches.includes(one));
  const by = (compare: typeof matchYear, among: Cue[]) =>
    decide(
      // A change has a base, so "since July" must be one of its ends.
      among.map((cue) =>
        isChange && cue.role === "compared" && isNear(cue) ? { ...cue, role: "subject" } : cue
      ),
      {
        match(cue) {
          const match = best(held.map((period) => compare(cue.period!, period)));
          return match === "other" && !isChange && spans.some((span) =>
              span.ends.some(({ first, sentence }) =>
                first === cue.first && sentence === cue.sentence
              ) && held.some(span.holds)
            )
            ? "within"
            : match;
        },
      },
    );
  const part = by(matchPart, cues);
  // The year of "September 2026" says nothing of a December that the sentence names.
  const nearest = cues.find(({ period }) => grainOf(period!) !== "year");
  const year = by(
    matchYear,
    cues.filter((cue) =>
      !nearest || cue.distance <= nearest.distance || grainOf(cue.period!) === "year" ||
      matchPart(cue.period!, nearest.period!) !== "other"
    ),
  );
  const agreement = { aspect: "period", held } as const;
  const wrong = [part, year].find(({ outcome }) => outcome === "contradicted");
  if (wrong) return [{ ...agreement, ...wrong }];

  const near = cues.filter(isNear);
  const [named, second] = near;
  const isOnly = named && !second && named.role === "subject" && named.isBinding;
  const covers = (periods: Period[]) => periods.map((period) => isIn(period, named!.period!));
  if (isOnly && isChange) {
    const [from = [], to = []] = ends.map(({ periods }) => covers(periods));
    const isBase = from.includes(true) && !to.includes(true) &&
      named.sentence.tokens[named.first - 1]?.word === "in";
    if (isBase) return [{ ...agreement, outcome: "contradicted", named, held: ends[1]!.periods }];
  }
  if (isOnly && ends.length === 1 && ends[0]!.rows.length > 1 && held.length > 1) {
    const inside = covers(held);
    const isDuring =
      /^(?:in|for|during|'s)$/.test(named.sentence.tokens[named.first - 1]?.word ?? "") ||
      named.distance === DISTANCE.header || named.first === 0;
    if (isDuring && inside.includes(true) && inside.includes(false)) {
      return [{ ...agreement, outcome: "contradicted", named, scope: "part" }];
    }
    if (!inside.includes(false)) return [{ ...agreement, outcome: "checked" }];
  }
  // Only what tells the step's periods apart has to be named.
  const others = cited.flatMap(({ table }) => periodsOfTable(table));
  const needsYear = held.some((period) =>
    others.some((other) => other.year !== period.year && matchPart(other, period) !== "other")
  );
  const needsPart = held.some((period) => grainOf(period) !== "year");
  const isChecked = (year.outcome === "checked" || !needsYear && needsPart) &&
    (part.outcome === "checked" || !needsPart);
  return [{ ...agreement, outcome: isChecked ? "checked" : "not_checked" }];
}

const tablePeriods = new WeakMap<Table, Period[]>();

/** The distinct periods of a step's cells. */
function periodsOfTable(table: Table): Period[] {
  return tablePeriods.getOrInsertComputed(table, () => {
    const fields = [undefined, ...table.fields.filter(({ period }) => period)];
    const all = table.rows.flatMap((row) =>
      fields.flatMap((field) => periodOfCell(row, field) ?? [])
    );
    return [...new Map(all.map((period) => [JSON.stringify(period), period])).values()];
  });
}

/** "From 2012 to 2015" and "between May and July" hold what lies between their ends. */
function rangesIn(cues: Cue[]): { ends: Cue[]; holds(period: Period): boolean }[] {
  return cues.flatMap((from) =>
    cues.filter((to) =>
      to.sentence === from.sentence && to.first - from.last === 2 &&
      /^(?:to|and|through|[-–])$/.test(from.sentence.tokens[from.last + 1]!.word)
    )
      .map((to) => ({
        ends: [from, to],
        holds: (period: Period) => {
          const at = (one: Period) => startOf({ year: period.year, ...one });
          return at(from.period!) <= startOf(period) && startOf(period) <= at(to.period!);
        },
      }))
  );
}

/** With one of these, a measure's name may only say what the number is worked out from. */
const DERIVES =
  /^(?:per|average|mean|median|daily|weekly|monthly|share|rate|ratio|margin|change|difference|gap|of|from)$/;

function measureAgreement({ context, cited, quantity }: Case): Agreement[] {
  const fields = cited.flatMap(({ fields }) => fields);
  if (fields.length === 0) return [];
  const held = fields.map(({ name }) => name);
  const own = termsOf(held);
  const { sentence, number } = context;
  const cues = context.cues.filter(({ dimension }) =>
    held.some((name) => name.dimension === dimension)
  );
  const isNamed = (at: number) =>
    context.cues.some((cue) => cue.sentence === sentence && cue.tokens.includes(at));
  const next = number.last + (sentence.tokens[number.last + 1]?.word === "-" ? 2 : 1);
  // In "583 baskets" the measure is named, though not in a word that the rows have.
  const hasOwnNoun = sentence.tokens[next]?.kind === "word" && !isNamed(next) &&
    !/\p{Sc}/u.test(quantity.style.positive[0]);
  const isBare = context.own.every((token) =>
    token.kind !== "word" || isNamed(sentence.tokens.indexOf(token))
  );
  const isWorkedOut = quantity.unit !== "" || quantity.form === "fraction";

  const match = (cue: Cue): Match => {
    if (held.includes(cue.name!)) return "same";
    if (cue.isPattern) return "other";
    const { tokens } = cue.sentence;
    const isPartOfOwn = cue.tokens.every((i) => own.has(tokens[i]!.term));
    if (isPartOfOwn || isAccountedFor(cue, cited)) return;
    if (
      cue.distance === DISTANCE.attached && cue.first - number.last <= 2 &&
      cue.first > number.last && isTight(cue) && !isWorkedOut
    ) return "other";
    const beside = [tokens[cue.first - 1], tokens[cue.last + 1]].map((token) => token?.word ?? "");
    const rival = cited.flatMap(({ table }) => table.fields).find(({ name }) => name === cue.name)!;
    const isOtherKind = isWorkedOut && !cited.some(({ end }) => end) && !mayBePercentage(rival);
    const isFar = cue.distance > DISTANCE.header && !isBare;
    if (
      hasOwnNoun || isOtherKind || isFar ||
      beside.some((word, i) => DERIVES.test(word) && !(i === 1 && /^(?:of|from)$/.test(word)))
    ) return;
    return "other";
  };
  const exists = ({ strength }: Cue) => strength >= CLEAR;
  return [{ aspect: "measure", ...decide(cues, { match, held, exists }), held }];
}
