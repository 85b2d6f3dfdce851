/** Whether the periods in a number's context are those of the cells that its claim cites. */

import {
  grainOf,
  isIn,
  type Match,
  matchPart,
  matchYear,
  type Period,
  startOf,
} from "../../prose/periods.ts";
import { cellsOf, type Cited, periodsOf, seriesOf } from "./cited.ts";
import { type Context, type Cue, DISTANCE } from "./context.ts";
import { type Agreement, type Case, decide, isAccountedFor, isNear } from "./nearest.ts";
import { PERIODS } from "./sentences.ts";
import { periodOfCell, type Table } from "./vocabulary.ts";

type Finding = Pick<Agreement, "outcome" | "named" | "scope" | "held">;

export function periodAgreement({ context, cited }: Case): Agreement[] {
  const held = cited.flatMap(periodsOf);
  if (held.length === 0) return [];
  const cues = periodCues(context, { cited, held });
  const { part, year } = byPartAndYear(cues, { cited, held });
  const finding = [part, year].find(({ outcome }) => outcome === "contradicted") ??
    coverage(cues, { context, cited });
  if (finding) return [{ aspect: "period", held, ...finding }];

  // Only what tells the step's periods apart has to be named.
  const others = cited.flatMap(({ table }) => periodsOfTable(table));
  const needsYear = held.some((period) =>
    others.some((other) => other.year !== period.year && matchPart(other, period) !== "other")
  );
  const needsPart = held.some((period) => grainOf(period) !== "year");
  // "Q4 2025" has the year of a yearly figure, but is only a part of it.
  const namesPart = !needsPart &&
    (cues.some((cue) => isNear(cue) && cue.role === "subject" && grainOf(cue.period!) !== "year") ||
      context.own.some(({ word }) => /^(?:dai|week|month|quarter)ly$/.test(word)));
  const isChecked = !namesPart && (year.outcome === "checked" || !needsYear && needsPart) &&
    (part.outcome === "checked" || !needsPart);
  return [{ aspect: "period", held, outcome: isChecked ? "checked" : "not_checked" }];
}

interface Held {
  cited: Cited[];
  held: Period[];
}

/** Leaves out a period that is part of a cited label, or a date that only describes the row. */
function periodCues({ cues }: Context, { cited, held }: Held): Cue[] {
  const dates = cited.flatMap(({ rows }) => rows.length === 1 ? rows[0]!.dates : []);
  const isDaily = held.some(({ day }) => day !== undefined);
  return cues.filter((cue) => {
    if (cue.dimension !== PERIODS || !cue.period) return false;
    const holds = (period: Period) => isIn(period, cue.period!);
    // A day in a heading is as likely the note's own date.
    const isNoteDate = cue.distance >= DISTANCE.heading && cue.period.day !== undefined && !isDaily;
    return held.some(holds) ||
      !(isAccountedFor(cue, cited) || dates.some(holds) || isNoteDate ||
        isMonthOfWriting(cue, { cited, held }) || datesEvent(cue, cited));
  });
}

const REPORT = /^(?:report|update|review|newsletter|memo|briefing|meeting)$/;
const EVENT = /^(?:promotion|campaign|launch|outage|incident|migration|redesign|strike|storm)$/;

/** "October report" may be about September, if that is where the rows end. */
function isMonthOfWriting(cue: Cue, { cited, held }: Held): boolean {
  const { sentence: { tokens }, last, distance, period: named } = cue;
  if (distance < DISTANCE.heading || grainOf(named!) !== "month") return false;
  if (!tokens.slice(last + 1).some(({ word }) => REPORT.test(word))) return false;
  const latest = cited.flatMap(({ table }) => periodsOfTable(table))
    .reduce((a, b) => startOf(b) > startOf(a) ? b : a, held[0]!);
  const { year, month } = latest;
  if (year === undefined || month === undefined) return false;
  const next = month === 12 ? { year: year + 1, month: 1 } : { year, month: month + 1 };
  return isIn(next, named!) && held.some((period) => isIn(period, { year, month }));
}

/** "The May promotion" dates the promotion, unless the rows are of promotions. */
function datesEvent({ sentence: { tokens }, last, distance }: Cue, cited: Cited[]): boolean {
  const noun = tokens[last + 1]?.word ?? "";
  return distance < DISTANCE.header && EVENT.test(noun) &&
    !cited.some(({ table: { step } }) =>
      [step.step, step.purpose, ...step.columns.map(({ name }) => name)].join(" ").toLowerCase()
        .includes(noun)
    );
}

/** A sentence may give the month and its heading the year, so each is decided by itself. */
function byPartAndYear(all: Cue[], { cited, held }: Held): { part: Finding; year: Finding } {
  const isChange = cited.some(({ end }) => end);
  // A change has a base, so "since July" must be one of its ends.
  const cues = all.map((cue): Cue =>
    isChange && cue.role === "compared" && isNear(cue) ? { ...cue, role: "subject" } : cue
  );
  const spanning = rangesIn(cues).filter(({ holds }) => !isChange && held.some(holds)).flatMap((
    { ends },
  ) => ends);
  const matchBy = (compare: typeof matchYear) => (cue: Cue): Match => {
    const matches = held.map((period) => compare(cue.period!, period));
    const best = (["same", "within", "other"] as const).find((one) => matches.includes(one));
    return best === "other" && spanning.includes(cue) ? "within" : best;
  };
  // The year of "September 2026" says nothing of a December that the sentence names.
  const nearest = cues.find(({ period }) => grainOf(period!) !== "year");
  const dating = cues.filter(({ distance, period }) =>
    !nearest || distance <= nearest.distance || matchPart(period!, nearest.period!) !== "other"
  );
  return {
    part: decide(cues, { match: matchBy(matchPart) }),
    year: decide(dating, { match: matchBy(matchYear) }),
  };
}

/** With any other word, as in "peaked at 5 in 2026", a longer period may only say when. */
const EQUATES = /^(?:is|was|are|were|totall?ed|totals)$/;
const PICKS_ONE =
  /est$|ly$|^(?:peak|high|low|record|best|worst|end|start|day|week|month|quarter|last|first|per)/;

/** Where one period is named: whether the claim covers all of it, and no more. */
function coverage(
  cues: Cue[],
  { context, cited }: Pick<Case, "context" | "cited">,
): Finding | undefined {
  const [named, second] = cues.filter(isNear);
  if (!named || second || named.role !== "subject" || !named.isBinding) return;
  const before = named.sentence.tokens[named.first - 1]?.word ?? "";
  const [first = [], to = []] = cited.map(periodsOf);
  const isInside = (period: Period) => isIn(period, named.period!);
  if (cited.some(({ end }) => end)) {
    const namesBase = before === "in" && first.some(isInside) && !to.some(isInside);
    return namesBase ? { outcome: "contradicted", named, held: to } : undefined;
  }
  const isDuring = /^(?:in|for|during|'s)$/.test(before) || named.distance === DISTANCE.header ||
    named.first === 0;
  if (cited.length > 1) return;
  if (cited[0]!.rows.length > 1 && first.length > 1) {
    if (first.every(isInside)) return { outcome: "checked" };
    return isDuring && first.some(isInside)
      ? { outcome: "contradicted", named, scope: "part" }
      : undefined;
  }
  const [cell, other] = cellsOf(cited);
  const words = context.own.map(({ word }) => word);
  const isWhole = isDuring && cell && !other && !cited[0]!.agg && cues.length === 1 &&
    named.sentence === context.sentence &&
    grainOf(named.period!) !== grainOf(first[0]!) &&
    (named.period!.year !== undefined || named.period!.month === undefined) &&
    words.some((word) => EQUATES.test(word)) && !words.some((word) => PICKS_ONE.test(word));
  const parts = isWhole ? seriesOf(cell).filter(({ period }) => isInside(period)) : [];
  return parts.length > 1 ? { outcome: "contradicted", named, scope: "all" } : undefined;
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
      // In "May and June had 5 and 7", each period has a number of its own.
      (from.distance < DISTANCE.earlier) === (to.distance < DISTANCE.earlier) &&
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
