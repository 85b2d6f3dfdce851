/** Scores how well a number's context points at a figure. One name close by is worth about 1. */

import { matchPart, matchYear, type Period } from "../../prose/periods.ts";
import { termOf, type Token, tokensOf, tokensOfName } from "../../prose/terms.ts";
import { type Context, type Cue, DISTANCE } from "../wording/context.ts";
import { bestMentions } from "../wording/clauses.ts";
import { type NameMention, sentencesOf } from "../wording/sentences.ts";
import { isVague, type Name, type Table, type Vocabulary } from "../wording/vocabulary.ts";
import {
  catalogueOf,
  type Figure,
  type Formula,
  isSameMeasure,
  keyOf,
  type Label,
  type RowSet,
} from "./figures.ts";

const terms = (list: string) => list.split(" ").map(termOf);

/** The words that ask for each kind of arithmetic. */
const ASKING = {
  sum: terms("total sum combined together overall altogether all plus"),
  mean: terms("average typical per"),
  rate: terms("per rate ratio average times"),
  share: terms("share proportion portion accounts made explains ratio"),
  change: terms(
    "change difference gap more fewer less than versus against growth increase decrease",
  ),
};

export type Arithmetic = keyof typeof ASKING;

/** What a cue counts for, by the whole part of its distance. */
const WEIGHTS = {
  [DISTANCE.attached]: 1,
  [DISTANCE.clause]: 0.9,
  [DISTANCE.nextClause]: 0.75,
  [DISTANCE.earlier]: 0.7,
  [DISTANCE.later]: 0.5,
  [DISTANCE.header]: 1,
  [DISTANCE.referent]: 0.5,
  [DISTANCE.leadIn]: 0.6,
  [DISTANCE.heading]: 0.5,
};
/** A passage often stays on its subject with no pronoun. That is too little for `check`. */
const EARLIER_SENTENCES = { count: 3, weight: 0.25 };
/** What each halving costs, of the rows that the words leave to choose from. */
const PER_UNNAMED_BIT = 0.2;
/** A name that is mentioned, however far back, competes only with the few others that are. */
const MENTIONED_RIVALS = 4;
const REMARK = 0.7;
/** Enough to order two sources, and too little to make either the clear one. */
const TIE = 0.03;
const PURPOSE = 0.15;
const BESIDE = { rows: 0.3, measure: 0.2, step: 0.15 };
/** A name that is worth less than this may be there by chance. */
const NAMED = 0.2;
/** Past this many sets of rows, no commoner name is followed. */
const MOST_FOLLOWED = 300;

export class Support {
  readonly #vocabulary: Vocabulary;
  readonly #beside: Figure[];
  readonly #names = new Map<Name, number>();
  readonly #periods: { period: Period; weight: number }[] = [];
  readonly #terms = new Map<string, number>();
  readonly #ofRows = new Map<RowSet, number>();
  readonly #ofFormula = new Map<Formula, number>();
  readonly #ofTable = new Map<Table, { purpose: number; periods: Map<string, number> }>();

  /** `beside` are the likely sources of the numbers next to this one. */
  constructor(
    context: Context,
    { vocabulary, beside = [] }: { vocabulary: Vocabulary; beside?: Figure[] },
  ) {
    this.#vocabulary = vocabulary;
    this.#beside = beside;
    const { sentence, sentence: { passage }, own, cues } = context;
    const sentences = sentencesOf(passage, vocabulary);
    const at = sentences.indexOf(sentence);
    const earlier = sentences.slice(Math.max(0, at - EARLIER_SENTENCES.count), at);
    for (const cue of cues) this.#addMention(cue, weightOf(cue, context));
    for (const one of earlier.flatMap(bestMentions)) {
      this.#addMention(one, EARLIER_SENTENCES.weight);
    }
    this.#addTerms(earlier.flatMap(({ tokens }) => tokens), EARLIER_SENTENCES.weight);
    this.#addTerms(sentence.tokens, WEIGHTS[DISTANCE.later]!);
    this.#addTerms(own.filter(({ word }) => word !== "%"), WEIGHTS[DISTANCE.clause]!);
    this.#addTerms(passage.headers.flatMap(({ text }) => tokensOf(text)), 1);
  }

  #addMention({ name, period, strength, tokens }: NameMention, weight: number): void {
    if (period) this.#periods.push({ period, weight });
    // A long name in full says more than a short one, and half of one says little.
    const worth = weight * strength ** 1.5 * Math.max(1, tokens.length) ** 0.25;
    if (name) this.#names.set(name, Math.max(worth, this.#naming(name)));
  }

  #addTerms(tokens: Token[], weight: number): void {
    for (const { term, word } of tokens) {
      if (word !== "%") this.#terms.set(term, Math.max(weight, this.#terms.get(term) ?? 0));
    }
  }

  of(figure: Figure): number {
    const { rows } = figure;
    const isBeside = (test: (other: Figure) => boolean) => Number(this.#beside.some(test));
    return this.#rows(rows) + this.#formula(figure) + this.#table(rows.table).purpose +
      BESIDE.rows * isBeside((other) => other.rows === rows) +
      BESIDE.measure * isBeside((other) => isSameMeasure(other, figure)) +
      BESIDE.step * isBeside((other) => other.rows.table === rows.table);
  }

  /** From 0 to 1. Only the number's own sentence and headers can ask. */
  asksFor(arithmetic: Arithmetic): number {
    const weight = this.#weightOfAny(ASKING[arithmetic]);
    return weight > EARLIER_SENTENCES.weight ? weight : 0;
  }

  /** Whether the words ask for some arithmetic, and not for this. */
  asksOtherThan(arithmetic: Arithmetic): boolean {
    return this.asksFor(arithmetic) === 0 &&
      (Object.keys(ASKING) as Arithmetic[]).some((other) => this.asksFor(other) > 0);
  }

  /** Whether the words have any of a name's own, as "the limit" has of `order_limit`. */
  mentions(name: string): boolean {
    return this.#weightOfAny(tokensOfName(name).map(({ term }) => term)) > 0;
  }

  isNeighbour(figure: Figure): boolean {
    return this.#beside.includes(figure);
  }

  /** About how many figures the words leave to choose from, this one among them. */
  choicesWith(figure: Figure): number {
    const { rows, formula } = figure;
    const isBeside = this.#beside.some((other) => other.rows === rows);
    const bits = isBeside ? 0 : this.#openBits(rows, (naming) => Number(naming < NAMED));
    const isMeasureNamed = this.#formula(figure) >= NAMED ||
      formula.fields.length > 0 && rows.picks.length > 0 &&
        formula.fields.every(({ name }) => isNameless(name));
    const measures = this.#vocabulary.tables.values().reduce((n, one) => n + one.fields.length, 1);
    return 2 ** bits * (isMeasureNamed ? 1 : measures);
  }

  /** The figures that the words point at most, found through the names and not by trying all. */
  best(count: number): Figure[] {
    const top = <T>(items: Iterable<T>, score: (item: T) => number) =>
      Array.from(items, (item) => ({ item, score: score(item) }))
        .sort((a, b) => b.score - a.score).slice(0, count).map(({ item }) => item);
    const figures = [...this.#vocabulary.tables.values()].flatMap((table) => {
      const catalogue = catalogueOf(table);
      const lists = [
        ...this.#names.keys().map((name) => catalogue.byName.get(name) ?? []),
        ...this.#table(table).periods.keys().map((key) => catalogue.byPeriod.get(key)?.sets ?? []),
      ].filter(({ length }) => length > 0).sort((a, b) => a.length - b.length);
      const sets = new Set([
        ...this.#beside.map(({ rows }) => rows).filter((rows) => rows.table === table),
        ...catalogue.singles.values().take(count),
        ...catalogue.groups.slice(0, count),
      ]);
      for (const list of lists) {
        if (sets.size < MOST_FOLLOWED) { for (const set of list) sets.add(set); }
      }
      return top(sets, (rows) => this.#rows(rows)).flatMap((rows) => catalogue.figuresOf(rows));
    });
    return top(figures, (figure) => this.of(figure)).filter((figure) => this.of(figure) > 0);
  }

  #naming(name: Name): number {
    return this.#names.get(name) ?? 0;
  }

  #weightOfAny(terms: string[]): number {
    return Math.max(0, ...terms.map((term) => this.#terms.get(term) ?? 0));
  }

  #dating(period: Period | undefined, table: Table): number {
    return period ? this.#table(table).periods.get(keyOf(period)) ?? 0 : 0;
  }

  #rows(rows: RowSet): number {
    return this.#ofRows.getOrInsertComputed(rows, () => {
      const { picks, remarks, period, table } = rows;
      const naming = (labels: Label[]) =>
        sum(labels.map(({ name }) => name ? this.#naming(name) : 0));
      // A period that all the rows have does little to choose among them.
      const dating = this.#dating(period, table) *
        (catalogueOf(table).byPeriod.size > 1 ? 1 : PURPOSE);
      const open = this.#openBits(rows, (naming) => Math.max(0, 1 - 2 * naming));
      return naming(picks) + REMARK * naming(remarks) + dating - PER_UNNAMED_BIT * open +
        TIE * remarks.filter(({ isDefault }) => isDefault).length;
    });
  }

  /** How many halvings would pick these rows from those that the words leave. */
  #openBits(
    { picks, remarks, period, table }: RowSet,
    unnamed: (naming: number) => number,
  ): number {
    const open = picks.map(({ name, rivals, isDefault }) => {
      const naming = name ? this.#naming(name) : this.#dating(period, table);
      const left = naming >= NAMED ? Math.min(rivals, MENTIONED_RIVALS) : rivals;
      return isDefault ? 0 : unnamed(naming) * Math.log2(left);
    });
    // A row that is picked by its id may be named by another column.
    const closed = remarks.map(({ name, rivals }) =>
      name ? (1 - unnamed(this.#naming(name))) * Math.log2(rivals) : 0
    );
    return Math.max(0, sum(open) - sum(closed));
  }

  #formula({ formula, rows: { table } }: Figure): number {
    // What is counted is named by the columns that describe it: "3 depots".
    if (formula.kind === "count") {
      const names = catalogueOf(table).describing.flatMap(tokensOfName);
      return this.#weightOfAny(names.map(({ term }) => term).filter((term) => !isVague(term)));
    }
    return this.#ofFormula.getOrInsertComputed(formula, () => {
      const each = formula.fields.map(({ name, period }) =>
        this.#naming(name) + this.#dating(period, table)
      );
      // "From 2017 to 2019" leaves the years between unnamed.
      return each.length > 2 ? Math.max(...each) : sum(each) / each.length;
    });
  }

  #table(table: Table) {
    return this.#ofTable.getOrInsertComputed(table, () => {
      const purpose = new Set(
        tokensOf(table.step.purpose).filter(({ kind }) => kind === "word").map(({ term }) => term),
      );
      const periods = new Map<string, number>();
      for (const { period, weight } of this.#periods.toSorted((a, b) => b.weight - a.weight)) {
        const keys = periodsMatching(period, table);
        // "2026" says little about which month. A second cue adds to the first.
        for (const key of keys) {
          const [known = 0, worth] = [periods.get(key), weight / Math.sqrt(keys.length)];
          periods.set(key, Math.max(known, worth) + Math.min(known, worth) / 4);
        }
      }
      const said = sum([...purpose].map((term) => this.#terms.get(term) ?? 0));
      return { purpose: PURPOSE * Math.min(3, said), periods };
    });
  }
}

function weightOf(cue: Cue, { sentence, number }: Context): number {
  if (cue.role === "excluded") return 0;
  const gap = cue.sentence === sentence
    ? Math.max(cue.first - number.last, number.first - cue.last)
    : 0;
  return WEIGHTS[Math.floor(cue.distance)]! * (cue.role === "compared" ? 0.8 : 1) *
    (1 - Math.min(0.25, Math.max(0, gap) / 100));
}

/** A column such as `value` or `2025`, whose rows' labels say what it measures. */
export function isNameless({ spellings }: Name): boolean {
  return spellings.every(({ weights }) => weights.keys().every(isVague));
}

/** Whether nothing in the one period speaks against the other, and something for it. */
export function mayBeIn(held: Period, named: Period): boolean {
  const matches = [matchYear(named, held), matchPart(named, held)];
  return !matches.includes("other") && matches.some(Boolean);
}

const matching = new WeakMap<Table, Map<string, string[]>>();

/** The keys of the periods of a table's rows and columns that may be in the named one. */
export function periodsMatching(named: Period, table: Table): string[] {
  return matching.getOrInsert(table, new Map()).getOrInsertComputed(JSON.stringify(named), () => {
    const held = [...catalogueOf(table).byPeriod.values(), ...table.fields];
    const periods = held.flatMap(({ period }) => period && mayBeIn(period, named) ? period : []);
    return [...new Set(periods.map(keyOf))];
  });
}

function sum(values: number[]): number {
  return values.reduce((a, b) => a + b, 0);
}
