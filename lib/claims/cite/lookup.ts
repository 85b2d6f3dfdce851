/** Goes from the words around a number to the figure that they name. It never looks at the digits. */

import { directionOf, isComparative, senseOfName } from "../../prose/context/direction.ts";
import { grainOf, isIn, startOf } from "../../prose/periods.ts";
import type { Quantity } from "../../prose/quantity.ts";
import { termOf, tokensOf } from "../../prose/terms.ts";
import { type Context, type Cue, DISTANCE } from "../wording/context.ts";
import { currencyAmong } from "../wording/currencies.ts";
import { lagIn } from "../wording/movement.ts";
import { isNear, termsOf } from "../wording/nearest.ts";
import { CLEAR, spanOf } from "../wording/sentences.ts";
import { mayBePercentage } from "../wording/units.ts";
import { isMeasure, type Table, type Vocabulary } from "../wording/vocabulary.ts";
import { catalogueOf, type Figure, isSameSeries, keyOf, type RowSet } from "./figures.ts";
import type { Derivation } from "./search.ts";
import { isNameless, mayBeIn, periodsMatching } from "./support.ts";

export interface Named {
  /** Likeliest first. There are several where the words leave a choice, or two steps have the figure. */
  readings: Derivation[];
  /**
   * `sure`: the words say which figure the number is, in each step that has one. `one_of`: it is
   * among the readings, or is worked out from them. `guess`: the words may mean something else.
   */
  certainty: "sure" | "one_of" | "guess";
}

interface Asked {
  vocabulary: Vocabulary;
  /** Only its unit and its form are read. */
  quantity: Quantity;
}

interface InTable extends Named {
  table: Table;
  /** The labels and periods that lead to it. */
  cues: Cue[];
}

const CERTAINTIES = ["sure", "one_of", "guess"] as const;
/** Words that leave more figures than this open name none. */
const MOST_READINGS = 24;

/** The cell, sum, mean or change over time that a number's context names, if it names any. */
export function lookUp(context: Context, asked: Asked): Named | undefined {
  const found = [...asked.vocabulary.tables.values()].flatMap((table) =>
    lookUpIn(table, { ...asked, context }) ?? []
  );
  // A step of totals by month does not answer for "North in September", where another step does.
  const covers = (a: InTable, b: InTable) =>
    b.cues.every((cue) => a.cues.some((own) => isSamePlace(own, cue)));
  const isInSentence = ({ cues }: InTable) => cues.some((cue) => cue.distance <= DISTANCE.header);
  const kept = found.filter((one) =>
    !found.some((other) => covers(other, one) && !covers(one, other))
  )
    .sort((a, b) =>
      CERTAINTIES.indexOf(a.certainty) - CERTAINTIES.indexOf(b.certainty) ||
      Number(isInSentence(b)) - Number(isInSentence(a)) ||
      // Of a person and their team, the figure is more often the person's.
      b.table.rows.length - a.table.rows.length
    );
  const [best] = kept;
  if (!best) return;
  const alike = kept.filter(({ certainty }) =>
    (certainty === "guess") === (best.certainty === "guess")
  );
  return { readings: alike.flatMap(({ readings }) => readings), certainty: best.certainty };
}

function isSamePlace(a: Cue, b: Cue): boolean {
  return a.sentence === b.sentence && a.first <= b.last && b.first <= a.last;
}

interface Case extends Asked {
  context: Context;
}

/** What the words name in one step, before any period is looked at. */
interface Subject extends Case {
  table: Table;
  /** None where the step's one measure has no name to speak of, as `value` has none. */
  measures: Cue[];
  labels: Cue[];
  /** Undefined if no label is named. */
  sets?: RowSet[];
  periods: Cue[];
  /** The named measure's cells in some rows. */
  cellsIn(sets: RowSet[]): Figure[];
}

function lookUpIn(table: Table, given: Case): InTable | undefined {
  const { context, context: { sentence: { passage } } } = given;
  const catalogue = catalogueOf(table);
  const measures = measuresNamed(table, context);
  const formulas = catalogue.cells.filter(({ fields: [field] }) =>
    measures.length > 0
      ? measures.some(({ name }) => name === field!.name)
      : isNameless(field!.name)
  );
  const labelled = formulas.length > 0 && rowsNamed(table, context);
  if (!labelled || measures.length + labelled.cues.length === 0) return;
  const subject: Subject = {
    ...given,
    table,
    measures,
    labels: labelled.cues,
    sets: labelled.sets,
    periods: context.cues.filter(({ period, role }) => period && role !== "excluded"),
    cellsIn: (sets) =>
      sets.flatMap((rows) => catalogue.figuresOf(rows))
        .filter(({ formula }) => formulas.includes(formula)),
  };
  const direction = directionOf(passage, spanOf(context.number, context.sentence));
  const saysChange = direction || passage.headers.some(({ text }) => senseOfName(text));
  // A column such as `growth` holds the change already.
  if (!saysChange || formulas.some(({ series }) => senseOfName(series))) return levelNamed(subject);
  // "5 more than South" need not be a change over time.
  return direction && isComparative(direction) ? undefined : changeNamed(subject);
}

function changeNamed(subject: Subject): InTable | undefined {
  const { table, measures, labels, periods, context } = subject;
  const { singles, byPeriod } = catalogueOf(table);
  const isOneSeries = singles.size <= Math.max(1, byPeriod.size);
  const sets = subject.sets ?? (isOneSeries ? [...singles.values()] : []);
  const change = changeIn(subject.cellsIn(sets), subject);
  if (!change) return;
  const inMeasures = termsOf(measures.map(({ name }) => name));
  const isSure = change.isClear && measures.length > 0 &&
    isPlainlyNamed([...labels, ...measures], subject) &&
    wordsOf(context).every((word) =>
      !DERIVES.test(word) || COMPARES.test(word) || inMeasures.has(termOf(word))
    );
  const cues = [...labels, ...periods];
  return { table, cues, readings: [change.reading], certainty: isSure ? "sure" : "guess" };
}

function levelNamed(subject: Subject): InTable | undefined {
  const { table, measures, labels, periods, context, quantity } = subject;
  const own = periods.filter(({ role }) => role === "subject");
  const sets = subject.sets ?? datedRows(table, own[0]) ?? [];
  const { cells, cues: dates } = inPeriods(subject.cellsIn(sets), own);
  const [first] = cells;
  if (!first) return;
  const cues = [...labels, ...dates];
  const bases = periods.filter(({ role }) => role === "compared");
  const isPeriodClear = !bases.some(isNear) &&
    (periods.length === dates.length || dates.some(isNear) || !first.period && bases.length === 0);
  const isPlain = isPeriodClear && isPlainlyNamed([...cues, ...measures], subject) &&
    !namesNarrower(subject) &&
    // With no measure named, nothing but its labels says what the number is.
    (measures.length > 0 || labels.every(({ strength }) => strength > 0.99)) &&
    cells.every((cell) => fitsUnit(cell, quantity) && cell.formula.series === first.formula.series);
  const inNames = new Set(cells.flatMap(namesOf).flatMap(tokensOf).map(({ term }) => term));
  const derives = wordsOf(context).filter((word) =>
    (DERIVES.test(word) || senseOfName(word)) && !inNames.has(termOf(word))
  );
  const found = (readings: Derivation[], certainty: Named["certainty"]): InTable => (
    { table, cues, readings, certainty: isPlain ? certainty : "guess" }
  );

  const isSum = derives.every((word) => SUMS.test(word));
  const isMean = derives.every((word) => word === "average" || word === "mean");
  const isOneColumn = cells.every(({ formula }) => formula === first.formula);
  if (cells.length > 1 && isOneColumn && isSum !== isMean) {
    const a = aggregateOf(cells, isSum ? "sum" : "mean");
    return a &&
      found([{ operation: "value", a }], dates.length > 0 || !first.period ? "one_of" : "guess");
  }
  // A half year is the sum of its two quarters' columns.
  const isHalf = dates.length === 1 && grainOf(dates[0]!.period!) === "half";
  if (isHalf && cells.length === 2 && cells[1]!.rows === first.rows) {
    const isSure = isSum && quantity.unit === "";
    return found([{ operation: "sum", a: first, b: cells[1]! }], isSure ? "sure" : "guess");
  }
  if (cells.length > MOST_READINGS) return;

  const nearness = (cell: Figure) =>
    Math.min(...cues.filter((cue) => hasCue(cell, cue)).map((cue) => gapTo(cue, context)));
  const readings = cells.toSorted((a, b) => nearness(a) - nearness(b) || 0).map((a): Derivation => (
    { operation: quantity.unit === "%" && a.scale === 100 ? "percent" : "value", a }
  ));
  if (cells.length === 1) {
    return found(
      readings,
      derives.every((word) => word === "total") ? "sure" : "guess",
    );
  }
  const isEachNamed = cells.every((cell) =>
    cells.every((other) =>
      other === cell || cues.some((cue) => hasCue(cell, cue) && !hasCue(other, cue))
    )
  );
  return found(readings, isEachNamed && derives.length === 0 ? "one_of" : "guess");
}

/**
 * Whether the words say more than the figure that was found accounts for: the rest of a longer
 * measure's name, as in "9 orders were returned", or a label that only another step has.
 */
function namesNarrower({ table, measures, labels, context: { cues, sentence } }: Subject): boolean {
  const named = termsOf(measures.map(({ name }) => name));
  const said = new Set(sentence.tokens.map(({ term }) => term));
  const isLonger = named.size > 0 && table.fields.some(({ name }) => {
    const terms = termsOf([name]);
    return terms.size > named.size && named.isSubsetOf(terms) && terms.isSubsetOf(said) &&
      !cues.some((cue) => cue.name === name && cue.strength > 0.99);
  });
  const isOfPart = labels.length === 0 &&
    cues.some((cue) =>
      cue.name && !isMeasure(cue.name) && cue.strength >= CLEAR && cue.role === "subject" &&
      isNear(cue)
    );
  return isLonger || isOfPart;
}

/** Undefined if no claim can pick just these cells, or a row of totals would be counted twice. */
function aggregateOf(cells: Figure[], agg: Figure["agg"]): Figure | undefined {
  const { rows: { table }, formula } = cells[0]!;
  const labels = cells.flatMap((cell) => namesOf(cell).slice(1));
  if (labels.some((label) => SUMS.test(label.toLowerCase()))) return;
  const catalogue = catalogueOf(table);
  const rows = catalogue.groupOf(cells.map(({ rows }) => rows.members[0]!));
  return rows &&
    catalogue.figuresOf(rows).find((one) => one.agg === agg && one.formula === formula);
}

const SUMS = /^(?:total|overall|combined|altogether|together|all)$/;
const COMPARES =
  /^(?:change[ds]?|compared|versus|vs|against|earlier|ago|last|previous|prior|before|by)$/;
/** With one of these, a number is worked out from the figure that the words name, or is another's. */
const DERIVES = new RegExp(
  `${SUMS.source}|${COMPARES.source}|^(?:sum|per|each|averag\\w+|mean|median|daily|weekly|` +
    "monthly|share|rate|ratio|times|margin|difference|gap|deficit|more|fewer|less|extra|additional|" +
    "other|others|rest|remaining|target|goal|budget|forecast|expect\\w*|will|would|should|if)$",
);

/** The number's own words and its headers'. Those of a bound, as in "more than 5", are left out. */
function wordsOf({ own, number, cues, sentence: { tokens, passage } }: Context): string[] {
  const isBound = tokens[number.first - 1]?.word === "than";
  const hasPattern = cues.some(({ isPattern }) => isPattern);
  const first = tokens.indexOf(own[0]!);
  const said = own.filter(({ word }, i) => {
    const before = number.first - (first + i);
    // "Won by 5" is a difference. "Led by Ada with 5" and "by a 5-3 margin" are none.
    if (word === "by") {
      return !hasPattern && (before === 1 || before === 2 && !/^\p{Lu}/u.test(own[i + 1]!.text));
    }
    return !(isBound && before === 2) && !(hasPattern && word === "margin");
  });
  // "Averaged 5 orders and 2 returns" says it of both.
  const carried = tokens.slice(0, first).filter(({ word }) =>
    /^(?:averag(?:ed|es|ing)|combined)$/.test(word)
  );
  return [...carried, ...said, ...passage.headers.flatMap(({ text }) => tokensOf(text))]
    .map(({ word }) => word);
}

function gapTo(cue: Cue, { sentence, number }: Context): number {
  return cue.sentence === sentence ? Math.abs(cue.first - number.first) : Number.MAX_SAFE_INTEGER;
}

function hasCue({ rows, period }: Figure, cue: Cue): boolean {
  return cue.period
    ? period !== undefined && mayBeIn(period, cue.period)
    : rows.members[0]!.labels.includes(cue.name);
}

/** Its measure, and then its labels. */
function namesOf({ formula, rows }: Figure): string[] {
  return [formula.series, ...rows.members[0]!.labels.flatMap((name) => name?.text ?? [])];
}

/** The clear cues at the least distance, less those that say much less than the best of them. */
function nearest(cues: Cue[]): Cue[] {
  const clear = cues.filter(({ strength, role }) => strength >= CLEAR && role === "subject");
  const alike = clear.filter(({ distance }) => distance === clear[0]!.distance);
  return alike.filter(({ strength }) => alike.every((other) => other.strength - strength < 0.25));
}

/** None if another step's measure stands nearer. */
function measuresNamed(table: Table, { cues }: Context): Cue[] {
  return nearest(cues.filter(({ name }) => name && isMeasure(name)))
    .filter((cue) => table.fields.some(({ name }) => name === cue.name));
}

/** The rows that have the nearest label of each column. No `sets` if none is named. */
function rowsNamed(table: Table, context: Context): { sets?: RowSet[]; cues: Cue[] } | undefined {
  const { byName, singles } = catalogueOf(table);
  const named = table.labels.map(({ dimension }) =>
    nearest(context.cues.filter((cue) => cue.dimension === dimension))
  ).filter(({ length }) => length > 0).map((cues) => {
    const lists = [...new Set(cues.map(({ name }) => byName.get(name!) ?? []))];
    const isOuter = cues[0]!.distance > DISTANCE.header;
    return { cues, lists, isOuter, size: lists.reduce((n, { length }) => n + length, 0) };
  }).sort((a, b) => Number(a.isOuter) - Number(b.isOuter) || a.size - b.size);

  let sets: RowSet[] | undefined;
  const used: Cue[] = [];
  for (const { cues, lists, isOuter } of named) {
    if (isOuter && sets?.length === 1) break;
    used.push(...cues);
    const left = (sets ?? lists.flat()).filter((rows) => {
      const row = rows.members[0]!;
      return singles.get(row) === rows && cues.some(({ name }) => row.labels.includes(name));
    });
    // Once a row is known by its key, a label that only describes it cannot make it another.
    const isKey = !sets ||
      sets[0]!.picks.some(({ name }) => name?.dimension === cues[0]!.dimension);
    if (left.length > 0) sets = left;
    else if (isKey) return;
  }
  return { sets, cues: used };
}

/** Where no label is named: the rows of the named period, or all if they are few. */
function datedRows(table: Table, cue: Cue | undefined): RowSet[] | undefined {
  const { byPeriod, singles } = catalogueOf(table);
  if (!cue || byPeriod.size === 0) {
    return singles.size <= MOST_READINGS ? [...singles.values()] : undefined;
  }
  return periodsMatching(cue.period!, table).flatMap((key) => byPeriod.get(key)?.sets ?? [])
    .filter((rows) => singles.get(rows.members[0]!) === rows);
}

/** The nearest periods choose among the cells, and farther ones only among those that are left. */
function inPeriods(all: Figure[], periods: Cue[]): { cells: Figure[]; cues: Cue[] } {
  let cells = all;
  const cues: Cue[] = [];
  for (const alike of Map.groupBy(periods, ({ distance }) => distance).values()) {
    if (cues.length > 0 && new Set(cells.map(({ period }) => keyOf(period))).size === 1) break;
    const left = cells.filter((cell) => alike.some((cue) => hasCue(cell, cue)));
    if (left.length > 0) cues.push(...alike);
    if (left.length > 0 || cues.length === 0 && cells.every(({ period }) => period)) cells = left;
  }
  // Beside `sales_q1` and `sales_q2`, `sales` is the whole.
  const undated = cells.filter(({ period }) => !period);
  return { cells: undated.length > 0 ? undated : cells, cues };
}

/** Whether the cues are the number's own, and nothing else says what it counts. */
function isPlainlyNamed(cues: Cue[], { context, quantity }: Case): boolean {
  const { sentence, sentence: { tokens }, number } = context;
  if (!cues.every(({ isBinding }) => isBinding) || quantity.unit === "x") return false;
  if (cues.some(({ isPattern }) => isPattern)) return true;
  const isCued = (at: number) =>
    cues.some((cue) => cue.sentence === sentence && cue.tokens.includes(at));
  const isHyphened = tokens[number.last + 1]?.word === "-";
  const next = number.last + (isHyphened ? 2 : 1);
  // "583 baskets" counts something that the rows do not, and "a 5-point lead" is not a level.
  const hasOtherNoun = tokens[next]?.kind === "word" && !isCued(next) && quantity.unit === "" &&
    !currencyAmong(quantity.style.positive.join(""));
  const qualifies = isHyphened &&
    /^(?:lead|win|victory|loss|defeat|advantage|edge)$/.test(tokens[next + 1]?.word ?? "");
  const measure = cues.find(({ name }) => name && isMeasure(name));
  const isAnothers = measure?.sentence === sentence && measure.distance > DISTANCE.clause &&
    sentence.numbers.some(({ last }) => measure.first - last > 0 && measure.first - last <= 2);
  const isFar = measure && measure.distance > DISTANCE.header &&
    context.own.some((token) =>
      token.kind === "word" && !isCued(tokens.indexOf(token)) && tokens.indexOf(token) > number.last
    );
  // In "9 of 12 orders", "1 in 4 orders" and "4-7", the two numbers are not one measure of one row.
  const isPart = sentence.numbers.some((other) => {
    if (sentence.mentions.some(({ period, first }) => period && first === other.first)) {
      return false;
    }
    const [from, to] = other.first > number.last
      ? [number.last, other.first]
      : [other.last, number.first];
    return to > from &&
      /^(?:-|–|\/|in|-? ?(?:of|for|out of)(?: -| \w+)?)$/.test(
        tokens.slice(from + 1, to).map(({ word }) => word).join(" "),
      );
  });
  const isExample = /^(?:example|eg|e\.g\.|say)$/.test(tokens[number.first - 1]?.word ?? "");
  return !hasOtherNoun && !qualifies && !isAnothers && !isFar && !isPart && !isExample;
}

/** A percentage cannot be a cell of a column of counts, nor can an amount of money. */
function fitsUnit({ formula: { fields: [field] }, rows }: Figure, quantity: Quantity): boolean {
  if (quantity.unit !== "" || quantity.form === "fraction") {
    const isLabelled = rows.members[0]!.labels.some((name) => /%|percent/i.test(name?.text ?? ""));
    return quantity.unit === "%" && (mayBePercentage(field!) || isLabelled);
  }
  const isMoney = ({ column }: NonNullable<typeof field>) => currencyAmong(column.name);
  return !currencyAmong(quantity.style.positive.join("")) || isMoney(field!) !== undefined ||
    !rows.table.fields.some(isMoney);
}

/** It ends at the later named period, and starts at the other, a stated time before, or the last. */
function changeIn(
  cells: Figure[],
  { context, quantity, periods }: Subject,
): { reading: Derivation; isClear: boolean } | undefined {
  if (cells.length < 2 || !cells.every((cell) => cell.period && isSameSeries(cell, cells[0]!))) {
    return;
  }
  const series = cells.toSorted((a, b) => startOf(a.period!) - startOf(b.period!));
  const inSentence = periods.filter(({ distance }) => distance <= DISTANCE.header);
  const cues = inSentence.length > 0 ? inSentence : periods.slice(0, 1);
  const matches = cues.map((cue) =>
    series.filter(({ period }) =>
      isIn(period!, cue.period!) && grainOf(period!) === grainOf(cue.period!)
    )
  );
  if (cues.length > 2 || matches.some(({ length }) => length !== 1)) return;
  const named = series.filter((cell) => matches.flat().includes(cell));
  const isOnlyBase = cues.length === 1 && cues[0]!.role === "compared";
  const b = isOnlyBase || named.length === 0 ? series.at(-1)! : named.at(-1)!;
  const { passage, start, end } = context.sentence;
  const lag = lagIn(
    [passage.text.slice(start, end), ...passage.headers.map(({ text }) => text)].join(" | "),
  );
  const lagged = ({ period }: Figure) => {
    const days = startOf(b.period!) - startOf(period!);
    return days >= lag!.days[0]! && days <= lag!.days[1]!;
  };
  const a = named.find((cell) => cell !== b) ??
    (lag ? series.find(lagged) : series[series.indexOf(b) - 1]);
  if (!a) return;
  // A rate that "rose 5%" may have risen by five points.
  const isRate = mayBePercentage(b.formula.fields[0]!);
  const operation = quantity.unit === "%" ? "pct_change" : "change";
  const isInUnit = quantity.form === "digits" && (quantity.unit === "pp") === isRate;
  return {
    reading: { operation, a, b },
    isClear: isInUnit && (cues.length > 0 || series.length === 2),
  };
}
