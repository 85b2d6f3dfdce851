/** The period that a note is about, and its other periods counted from that one. */

import type { Value } from "../../../core/value.ts";
import { overlap, type Span } from "../../../documents/document.ts";
import { offsetOf, periodKey, shifted, WEEKDAY, writePeriodLike } from "../../../prose/calendar.ts";
import {
  type Grain,
  grainOf,
  GRAINS,
  isIn,
  type Period,
  readPeriod,
  startOf,
} from "../../../prose/periods.ts";
import { type Selection, selectionsOf } from "../../claim.ts";
import { ifAnswered } from "../../unanswered.ts";
import { bestMentions } from "../../wording/clauses.ts";
import { type Sentence, spanOf } from "../../wording/sentences.ts";
import { type Kept, type LiveWords, type Note, periodKeys } from "../note.ts";

/** The variable that a template's periods count from. */
export interface Timeline {
  name: string;
  value: Value;
  /** The note's own period. A variable named "month" may hold just its first day. */
  period: Period;
}

function selectionsIn({ claims }: Note): Selection[] {
  return claims.flatMap(selectionsOf).map(({ selection }) => selection);
}

/**
 * A variable that the session reads already is used, if it holds a period. Otherwise it is a new one,
 * for the period in the note's first heading or else the latest that its claims cite.
 */
export function timelineOf(note: Note, { used }: { used: Set<string> }): Timeline | undefined {
  const { vars } = note.sources;
  const latest = <One extends { period: Period }>(some: One[]) =>
    some.toSorted((a, b) => startOf(a.period) - startOf(b.period)).at(-1);
  const known = latest([...used].flatMap((name) => {
    const period = readPeriod(String(vars[name]));
    const unit = GRAINS.find((grain) => grain === name && grain !== "week");
    return period ? { name, value: vars[name]!, period: shifted(period, { offset: 0, unit }) } : [];
  }));
  if (known) return known;

  const cited = selectionsIn(note).flatMap((selection) =>
    Array.from(periodKeys(selection, note), ([key, period]) => ({ key, period }))
  );
  const named = note.sentences.flatMap((sentence) =>
    bestMentions(sentence).flatMap(({ period }) => period ? { sentence, period } : [])
  );
  const isSame = (a: Period, b: Period) => grainOf(a) === grainOf(b) && isIn(a, b);
  const titled = named.filter(({ sentence }) => sentence.passage.kind === "heading")
    .map((one) => latest(cited.filter(({ period }) => isSame(period, one.period)))).find(Boolean);
  const [commonest = []] = [...Map.groupBy(cited, ({ period }) => grainOf(period)).values()]
    .sort((a, b) => b.length - a.length);
  const own = titled ?? latest(commonest) ?? (named[0] && { ...named[0], key: "" });
  if (!own) return;
  const withYear = named.find(({ period }) => period.year && isSame(period, own.period));
  const period = { ...withYear?.period, ...own.period };
  const grain = grainOf(period) === "day" && /week/i.test(own.key) ? "week" : grainOf(period)!;
  return { name: used.has(grain) ? "period" : grain, value: periodKey(period), period };
}

/** "The second month of the quarter" means the same next quarter. "The 15th of the month" seldom does. */
export function isDayWithin(period: Period, timeline: Timeline): boolean {
  const [grain, own] = [period, timeline.period].map((one) => GRAINS.indexOf(grainOf(one)!));
  return grain! < own! && grain! < GRAINS.indexOf("month");
}

/** How a period is counted from the variable. Undefined if it cannot be. */
export function shiftTo(
  period: Period,
  timeline: Timeline,
): { offset: number; unit?: Grain } | undefined {
  const base = readPeriod(String(timeline.value))!;
  const offset = isDayWithin(period, timeline) ? undefined : offsetOf(period, base);
  const unit = grainOf(period);
  return offset === undefined ? undefined : { offset, ...unit !== grainOf(base) && { unit } };
}

/** The conditions with their periods counted from the variable, if they then pick the same rows. */
export function relativeWhere(
  selection: Selection,
  { note, timeline }: { note: Note; timeline: Timeline | undefined },
): Selection["where"] {
  if (!timeline) return selection.where;
  const where = { ...selection.where };
  for (const [key, period] of periodKeys(selection, note)) {
    const shift = shiftTo(period, timeline);
    if (shift) where[key] = { var: timeline.name, ...shift };
  }
  const [before, after] = [selection, { ...selection, where }]
    .map((one) => ifAnswered(() => note.sources.pick(one).indexes.join()));
  return before === after ? where : selection.where;
}

/** The same period a year earlier, if it has a year. */
export function yearBefore(period: Period): Period[] {
  return period.year ? [{ ...period, year: period.year - 1 }] : [];
}

const WEEKDAY_BEFORE = new RegExp(`\\b${WEEKDAY}$`);

/** Where a sentence names each period, with the weekday before a date. */
export function periodsNamed(sentence: Sentence): { span: Span; text: string; period: Period }[] {
  const { text } = sentence.passage;
  return bestMentions(sentence).flatMap(({ period, ...stretch }) => {
    if (!period) return [];
    const { start, end } = spanOf(stretch, sentence);
    const before = period.day && WEEKDAY_BEFORE.exec(text.slice(Math.max(0, start - 12), start));
    const span = { start: start - (before ? before[0].length : 0), end };
    return { span, text: text.slice(span.start, end), period };
  });
}

/**
 * A period in the words moves with the variable if it is the note's own, the one before or after, the
 * same a year earlier, or one that is cited. Any other may be the date of an event.
 */
export function periodWords(
  note: Note,
  timeline: Timeline,
): { live: LiveWords[]; kept: (Pick<LiveWords, "sentence" | "span"> & Pick<Kept, "reason">)[] } {
  const { period: own, name } = timeline;
  const { tables } = note.sources.vocabulary;
  const cited = [
    ...selectionsIn(note).flatMap((selection) => [...periodKeys(selection, note).values()]),
    ...note.statements.flatMap(({ cells }) => cells).filter(({ rows }) => rows.length <= 2)
      .flatMap(({ step, rows }) => rows.flatMap((at) => tables.get(step)?.rows[at]?.period ?? [])),
  ];
  const reach = name === "week" && own.day ? 7 : 1;
  const around = Array.from(
    { length: 2 * reach + 1 },
    (_, i) => shifted(own, { offset: i - reach }),
  );
  const moving = [
    ...new Map([own, ...cited, ...around, ...yearBefore(own)].map((one) => [periodKey(one), one]))
      .values(),
  ];

  const words: ReturnType<typeof periodWords> = { live: [], kept: [] };
  for (const sentence of note.sentences) {
    for (const { span, text, period } of periodsNamed(sentence)) {
      const known = moving.find((one) => isIn(one, period));
      const shift = known && shiftTo({ ...period, year: period.year ?? known.year }, timeline);
      const written = shift &&
        writePeriodLike(text, shifted(readPeriod(String(timeline.value))!, shift));
      if (!shift || written !== text || isPartOfDate(span, sentence)) {
        const reason = known ? `it cannot be counted from "${name}"` : "no claim cites that period";
        words.kept.push({ sentence, span, reason });
        continue;
      }
      const { offset, unit = grainOf(period) } = shift;
      const suffix = offset === 0 ? "" : `-${offset < 0 ? "minus" : "plus"}-${Math.abs(offset)}`;
      const claim = { kind: "var", format: text, name, ...shift } as const;
      words.live.push({ sentence, span, name: unit + suffix, claim });
    }
  }
  return words;
}

/** As "30 August" is of "24–30 August". */
function isPartOfDate(span: Span, { passage }: Sentence): boolean {
  return passage.setAside.some((date) =>
    overlap(date, span) &&
    /\d/.test(passage.text.slice(date.start, span.start) + passage.text.slice(span.end, date.end))
  );
}
