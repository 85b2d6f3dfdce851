/** The names that a note gives for their rank, such as the largest region or the busiest day. */

import { findNamed } from "../../../core/names.ts";
import { type Column, flatCell, type Value } from "../../../core/value.ts";
import type { Span } from "../../../documents/document.ts";
import { shifted } from "../../../prose/calendar.ts";
import { grainOf, isIn } from "../../../prose/periods.ts";
import { isRanked, type Ranked, type Selection, selectionsOf } from "../../claim.ts";
import { periodsHeld, rankingOf } from "../../rows.ts";
import { statementsIn } from "../../statements/find.ts";
import { ifAnswered } from "../../unanswered.ts";
import { bestMentions } from "../../wording/clauses.ts";
import { type Sentence, spanOf } from "../../wording/sentences.ts";
import type { Table } from "../../wording/vocabulary.ts";
import { LABEL_FORMATS, writeLabel } from "../format.ts";
import type { LiveWords, Note } from "../note.ts";
import { isDayWithin, periodsNamed, relativeWhere, shiftTo, type Timeline } from "./periods.ts";

/** A value of a column that the note has only because of its rank. */
export interface Holder {
  column: string;
  value: Value;
  ranked: Ranked & Required<Pick<Ranked, "step" | "where">>;
}

interface Given {
  note: Note;
  timeline: Timeline | undefined;
}

/** Rows that are set against each other, and the column by which they are. */
interface Contest {
  table: Table;
  rows: number[];
  by: string;
}

/**
 * By sentence, the values that follow their rank in it. Those of a sentence that ranks go on to the
 * sentences after it, for as long as each cites them.
 */
export function holdersIn(given: Given): Map<Sentence, Holder[]> {
  const { note } = given;
  const holders = new Map<Sentence, Holder[]>();
  for (const [i, sentence] of note.sentences.entries()) {
    const before = note.sentences[i - 1];
    const earlier = before?.passage === sentence.passage ? holders.get(before) ?? [] : [];
    const cited = note.usesIn(sentence).flatMap(({ claim }) => selectionsOf(claim));
    const carried = earlier.filter((holder) =>
      cited.some(({ selection }) => keyOf(holder, selection) !== undefined)
    );
    holders.set(sentence, [...rankedIn(sentence, given), ...carried]);
  }
  return holders;
}

function keyOf({ column, value }: Holder, { where }: Selection): string | undefined {
  return Object.keys(where).find((key) =>
    key.toLowerCase() === column.toLowerCase() && String(where[key]) === String(value)
  );
}

/** The conditions, with a rank in place of each value that follows one. */
export function rankedWhere(selection: Selection, holders: Holder[] = []): Selection["where"] {
  const where = { ...selection.where };
  for (const holder of holders.toReversed()) {
    const key = keyOf(holder, selection);
    if (key !== undefined) where[key] = holder.ranked;
  }
  return where;
}

function rankedIn(sentence: Sentence, given: Given): Holder[] {
  const { note } = given;
  const { tables } = note.sources.vocabulary;
  return statementsIn(sentence).flatMap(({ test, trigger, isNegated }) => {
    if (test?.kind !== "rank" || test.ofChange || test.isLoose || isNegated) return [];
    const proven = (note.trueStatement(sentence, spanOf(trigger, sentence))?.cells ?? [])
      .flatMap(({ step, rows, columns: [by, other] }) =>
        by && !other ? { table: tables.get(step)!, rows, by } : []
      );
    const cited = note.usesIn(sentence).flatMap(({ claim, result: { cells: [cells] } }) =>
      claim.kind === "value" && cells?.columns.length === 1
        ? { table: tables.get(cells.step)!, rows: cells.rows, by: cells.columns[0]! }
        : []
    );
    const sign = test.sense === "up" ? 1 : -1;
    const named = (contest: Contest) => namedIn(sentence, { ...contest, ...given, sign });
    // Without the statement's own cells, only the place that the words give shows what was ranked.
    return proven.map(named).find((found) => found.length > 0) ??
      cited.map(named).find((found) =>
        found.some(({ ranked }) => ranked.rank === sign * test.place)
      ) ??
      [];
  });
}

/** Each name and day of a sentence that one of the rows has, with its rank among its like. */
function namedIn(sentence: Sentence, given: Contest & Given & { sign: number }): Holder[] {
  const { table, by, sign, note } = given;
  const { step } = table;
  const holders = step.columns.flatMap((column) => {
    const named = wordsFor(sentence, { ...given, column });
    const where = named.length > 0 && rivalsOf(column, given);
    const among = where && ifAnswered(() => note.sources.pick({ step: step.step, where }));
    const ranking = among && ifAnswered(() => rankingOf(among, { name: column.name, by }));
    if (!ranking || ranking.length < 2) return [];
    return named.flatMap(({ value }) => {
      const at = ranking.findIndex(([one]) => one === value);
      const rank = sign > 0 ? at + 1 : at - ranking.length;
      return at < 0
        ? []
        : { column: column.name, value, ranked: { rank, by, step: step.step, where } };
    });
  });
  // A tie has no rank.
  return holders.filter(({ column, ranked }) =>
    ifAnswered(() => note.sources.pick({ step: step.step, where: { [column]: ranked } }))
  );
}

/** The conditions that pick the rows among which a column's values are ranked. */
function rivalsOf(
  ranked: Column,
  { table, rows, note, timeline }: Contest & Given,
): Holder["ranked"]["where"] {
  const { step } = table;
  const keys = step.columns.filter((column) =>
    column !== ranked && !table.fields.some((field) => field.column === column)
  );
  const valuesOf = (column: Column, some: number[]) =>
    new Set(some.map((at) => flatCell(table.rows[at]!.values, column)));
  const cited = new Set(
    note.claims.flatMap(selectionsOf).flatMap(({ selection }) =>
      selection.step === step.step ? Object.keys(selection.where) : []
    ).map((key) => findNamed(step.columns, key)),
  );
  // One row has all its labels in common with itself, and only those that claims pick by count.
  const shared = keys.filter((column) =>
    valuesOf(column, rows).size === 1 &&
    (periodsHeld(step, column)[rows[0]!] ||
      (rows.length > 1 || cited.has(column)) && valuesOf(column, [...table.rows.keys()]).size > 1)
  );
  const own = Object.fromEntries(
    shared.map((column) => [column.name, [...valuesOf(column, rows)][0]!]),
  );
  const where = relativeWhere({ step: step.step, where: own }, { note, timeline });
  const day = periodsHeld(step, ranked)[rows[0]!];
  const shift = day && timeline &&
    shiftTo(shifted(day, { offset: 0, unit: grainOf(timeline.period) }), timeline);
  if (shift) where[ranked.name] = { var: timeline.name, ...shift };
  return Object.fromEntries(
    Object.entries(where).flatMap(([key, wanted]) => isRanked(wanted) ? [] : [[key, wanted]]),
  );
}

/** Where a sentence names a value that a column has in some rows, and the format that writes it so. */
function wordsFor(
  sentence: Sentence,
  { table, rows, column, timeline }: Omit<Contest, "by"> & Given & { column: Column },
): { span: Span; value: Value; format: string }[] {
  const valueAt = (at: number) => flatCell(table.rows[at]!.values, column);
  const held = periodsHeld(table.step, column);
  const days = periodsNamed(sentence).flatMap(({ span, text, period }) => {
    if (!timeline || !isDayWithin(period, timeline)) return [];
    const at = rows.find((at) => held[at] && isIn(held[at], period));
    return at === undefined ? [] : { span, value: valueAt(at), formats: [text] };
  });
  const names = bestMentions(sentence).flatMap(({ name, ...stretch }) => {
    if (name?.dimension !== column.name.toLowerCase()) return [];
    const at = rows.find((at) => String(valueAt(at)) === name.text);
    const span = spanOf(stretch, sentence);
    return at === undefined ? [] : { span, value: valueAt(at), formats: LABEL_FORMATS };
  });
  return [...days, ...names].flatMap(({ span, value, formats }) => {
    const text = sentence.passage.text.slice(span.start, span.end);
    const format = formats.find((format) => writeLabel(value, format) === text);
    return format === undefined ? [] : { span, value, format };
  });
}

/** The names of the holders, as claims that fill them in. */
export function holderWords(holders: Map<Sentence, Holder[]>, given: Given): LiveWords[] {
  const { pick, vocabulary } = given.note.sources;
  return [...holders].flatMap(([sentence, some]) =>
    some.flatMap(({ column: name, ranked }) => {
      const { step, rank } = ranked;
      const table = vocabulary.tables.get(step)!;
      const where = { ...ranked.where, [name]: ranked };
      const { indexes: rows } = pick({ step, where });
      const column = findNamed(table.step.columns, name)!;
      const expr = /^[a-z_]\w*$/i.test(name) ? name : `"${name}"`;
      return wordsFor(sentence, { ...given, table, rows, column }).map(({ span, format }) => ({
        sentence,
        span,
        name: `${name}-${rank > 0 ? "top" : "bottom"}${
          Math.abs(rank) > 1 ? `-${Math.abs(rank)}` : ""
        }`,
        claim: { kind: "text", format, step, where, expr } as const,
      }));
    })
  );
}
