/**
 * Whether the words describe the kind of figure that a claim computes: a level, a total, an average,
 * a difference or a rate. "Revenue" names the same column in all of them.
 */

import { directionOf, levelDirectionOf, senseOfName } from "../../prose/context/direction.ts";
import { termOf, type Token, tokensOf } from "../../prose/terms.ts";
import type { Doubt, Reading } from "./computed.ts";
import { type Context, type Cue, DISTANCE } from "./context.ts";
import { isNear } from "./nearest.ts";
import { CLEAR } from "./sentences.ts";
import { isMeasure } from "./vocabulary.ts";

const AVERAGE = /^(?:averag(?:e|ed|es|ing)|avg|mean|median)$/;
const TOTAL = /^(?:total|totall?ed|totals|combined)$/;
const EACH = /^(?:per|each|every|typical(?:ly)?|daily|weekly|monthly|quarterly|yearly|annual)$/;
const PLANNED =
  /^(?:target|budget(?:ed)?|forecast|goal|quota|plan(?:ned)?|project(?:ed|ion)|expected)$/;
/** The verbs that say what something amounts to. */
const AMOUNTS = /^(?:is|was|are|were|had|has|reached|hit|stood|came|totall?ed)$/;
/** Fillers and marks that set one thing against another. */
const RELATES = /^(?:than|by|between|from|without|not|no|[-+−–/])$/;
/** In a column's name or a label, these say that its cells are worked out already. */
const WORKED_OUT = {
  change:
    /diff|gap|effect|net|new|extra|added|more|less|fewer|vs|variance|excess|lift|margin|lead/i,
  rate: /\b(?:per|avg|average|mean|median|rate|unit|price|fee|wage|salary|rent|value)s?\b/i,
};

interface Words extends Reading {
  /** The nearest mention of a cited measure. */
  measure: Cue;
  /** The words of the number's clause and headers that name nothing in the rows. */
  loose: Token[];
  /** The names of the cited columns and rows. */
  names: string;
}

export function doubtsOfKind(reading: Reading): Doubt[] {
  const { context, cited } = reading;
  const fields = cited.flatMap(({ fields }) => fields);
  const measure = context.cues.find(({ name, strength }) =>
    strength >= CLEAR && fields.some((field) => field.name === name)
  );
  if (!measure) return [];
  const labels = cited.flatMap(({ rows: [row] }) => row?.labels ?? []);
  const names = [...fields.map(({ name }) => name), ...labels].map((name) => name?.text).join(" ");
  const own = new Set(tokensOf(names).map(({ term }) => term));
  const loose = looseWords(context).filter(({ term }) => !own.has(term));
  const words = { ...reading, measure, loose, names };
  return [
    checkStatistic,
    checkLevelWords,
    checkChangeWords,
    checkRateWords,
    checkComparative,
    checkModifier,
  ]
    .flatMap((check) => check(words) ?? []);
}

const OPEN: Doubt = { aspect: "measure" };
const held = (objection: string): Doubt => ({ aspect: "measure", objection });

function looseWords({ own, cues, number, sentence: { tokens, passage } }: Context): Token[] {
  const named = new Set(
    cues.filter((cue) => cue.strength >= CLEAR).flatMap((cue) =>
      cue.tokens.map((i) => cue.sentence.tokens[i]!)
    ),
  );
  for (let i = number.first; i <= number.last; i++) named.add(tokens[i]!);
  const inClause = own.filter((token) => !named.has(token));
  const inHeaders = passage.headers.flatMap(({ text }) => tokensOf(text));
  return [...inClause, ...inHeaders].filter(({ kind }) => kind === "word");
}

/** Whether the clause says that the measure amounts to the number, and has no other word but `except`. */
function saysOnlyAmount({ context: { own }, measure, loose }: Words, except?: Token): boolean {
  return measure.strength > 0.99 && measure.distance <= DISTANCE.clause &&
    own.some(({ word }) => AMOUNTS.test(word)) && !own.some(({ word }) => RELATES.test(word)) &&
    loose.every((token) => token === except || AMOUNTS.test(token.word) || TOTAL.test(token.word));
}

/** "Average revenue" of a sum, and "total revenue" of a mean. */
function checkStatistic({ computed, loose, measure, context, written }: Words): Doubt | undefined {
  const { kind, factor } = computed;
  const { tokens } = measure.sentence;
  const next = context.sentence.tokens.slice(context.number.last + 1, context.number.last + 3);
  // In "an above-average $5" and "the total, up on the average", the word is said of something else.
  const beside = [
    ...isNear(measure) ? tokens.slice(Math.max(0, measure.first - 2), measure.last + 2) : [],
    ...next[0]?.word === "on" || next[0]?.word === "in" ? next : [],
  ];
  const isCompared = beside.some(({ word }) => /^(?:above|below|than|-)$/.test(word));
  const said = (pattern: RegExp) => loose.some(({ word }) => pattern.test(word));
  const saidBeside = (pattern: RegExp) =>
    !isCompared && said(pattern) && beside.find(({ word }) => pattern.test(word))?.word;
  const objection = (word: string) =>
    held(`The draft says "${word}", but ${written} is the ${kind} of ${measure.name!.text}`);

  if (kind === "sum" && factor === 1) {
    const word = !said(TOTAL) && saidBeside(AVERAGE);
    return word ? objection(word) : said(AVERAGE) ? OPEN : undefined;
  }
  if (kind !== "mean") {
    return kind === "level" && factor === 1 && !isCompared && said(AVERAGE) ? OPEN : undefined;
  }
  const isAverage = said(AVERAGE) || said(EACH);
  const word = saidBeside(/^median$/) || !isAverage && saidBeside(TOTAL);
  return word ? objection(word) : isAverage ? undefined : OPEN;
}

/** "Revenue was $6,100" and "rose to $6,100" of a change, or of arithmetic on other columns too. */
function checkLevelWords(words: Words): Doubt | undefined {
  const { computed: { kind, subject, base }, context, measure, loose, quantity, written } = words;
  const { sentence: { passage, tokens }, number, cues } = context;
  const used = new Set(
    [...subject, ...base].flatMap(({ fields }) => fields.map(({ name }) => name.text)),
  );
  const unnamed = [...used].filter((text) => !cues.some(({ name }) => name?.text === text));
  const isChange = used.size === 1 && (kind === "difference" || words.cited.some(({ end }) => end));
  if (!isChange && (unnamed.length === 0 || quantity.unit !== "")) return;

  const span = { start: tokens[number.first]!.start, end: tokens[number.last]!.end };
  const around = [passage.leadIn, passage.heading, ...passage.headers];
  const saysChange = directionOf(passage, span) || /^[-+−–]/.test(written) ||
    around.some((other) => other && senseOfName(other.text));
  const isMovedTo = levelDirectionOf(passage, span) && measure.strength > 0.99 &&
    measure.distance <= DISTANCE.clause && loose.length === 1 && !senseOfName(loose[0]!.word);
  if (!saysChange && (isMovedTo || saysOnlyAmount(words))) {
    const actual = isChange
      ? "a change or a difference"
      : `worked out with ${unnamed.join(" and ")} too`;
    return held(`The draft gives ${written} as ${measure.name!.text} itself, but it is ${actual}`);
  }
  const saysDifference = saysChange || context.own.some(({ word }) => RELATES.test(word)) ||
    loose.some(({ word }) => senseOfName(word) || /^(?:chang|differ|gap)/.test(word));
  return (isChange ? saysDifference : kind === "ratio") ? undefined : OPEN;
}

const ADDS = /^(?:add(?:s|ed)?|shed|sheds|sav(?:es|ed)|extra|additional|incremental|further)$/;

/** "Lost $47,300 of revenue" and "583 extra orders" need not be the level that is cited. */
function checkChangeWords({ computed, context, names }: Words): Doubt | undefined {
  const { sentence: { tokens, passage }, number: { first, last } } = context;
  if (computed.kind !== "level" && computed.kind !== "sum") return;
  if (senseOfName(names) || WORKED_OUT.change.test(names)) return;
  const [before = "", after = ""] = [tokens[first - 1]?.word, tokens[last + 1]?.word];
  const own = new Set(tokensOf(names).map(({ word }) => word));
  const moved = directionOf(passage, { start: tokens[first]!.start, end: tokens[last]!.end })?.word;
  const word = moved ?? [before, after].find((word) => ADDS.test(word));
  return before === "by" || word && !own.has(word) ? OPEN : undefined;
}

/** "Revenue per order" of revenue itself. `units.ts` has "per day". */
function checkRateWords(words: Words): Doubt | undefined {
  const { computed: { kind, factor }, context, measure, cited, names, written } = words;
  if (kind !== "level" && kind !== "sum" || factor !== 1 || !isNear(measure)) return;
  const per = [
    { sentence: measure.sentence, at: measure.last + 1 },
    { sentence: context.sentence, at: context.number.last + 1 },
  ].find(({ sentence, at }) => sentence.tokens[at]?.word === "per");
  const noun = per?.sentence.tokens[per.at + 1];
  const { table, fields } = cited[0]!;
  if (!per || !noun || WORKED_OUT.rate.test(names)) return;
  const isGrouping = /^(?:cent|day|week|month|quarter|year|annum)$/.test(noun.word) ||
    table.labels.some(({ dimension }) => termOf(dimension) === noun.term);
  if (isGrouping) return;
  const isColumn = context.cues.some(({ name, sentence, first, strength }) =>
    sentence === per.sentence && first === per.at + 1 && strength > 0.99 && name && isMeasure(name)
  );
  const mayBeDivided = fields[0]!.column.type !== "integer" &&
    /\bavg\s*\(|\//i.test(table.step.sql ?? "");
  return isColumn && !mayBeDivided && measure.strength > 0.99
    ? held(
      `The draft says "per ${noun.word}", but ${written} is ${
        measure.name!.text
      }, not divided by anything`,
    )
    : OPEN;
}

/** "$47,300 higher" and "$47,300 more revenue" of a level. */
function checkComparative(words: Words): Doubt | undefined {
  const { computed: { kind }, context, measure, names, quantity, written } = words;
  const { sentence, sentence: { tokens }, number } = context;
  const isMeasureAt = (at: number) => measure.sentence === sentence && measure.first === at;
  const at = (isMeasureAt(number.last + 1) ? measure : number).last + 1;
  const word = tokens[at]?.word ?? "";
  const next = tokens[at + 1];
  const compares = /^(?:higher|lower|more|less|fewer|greater)$/.test(word)
    ? isMeasureAt(at + 1) || next?.kind !== "word" && next?.word !== "-"
    : /^(?:above|below)$/.test(word) && at === number.last + 1 && /\p{Sc}/u.test(written);
  if (
    !compares || !["level", "sum", "mean"].includes(kind) || senseOfName(names) ||
    WORKED_OUT.change.test(names)
  ) return;
  return quantity.unit === "" && measure.strength > 0.99 && isNear(measure)
    ? held(
      `The draft says "${written} ${word}", but that is ${
        measure.name!.text
      } itself, and no difference`,
    )
    : OPEN;
}

/** "Revenue target" and "online revenue" need not be the column `revenue`. */
function checkModifier(words: Words): Doubt | undefined {
  const { measure, loose, cited, context, written, computed } = words;
  if (!isNear(measure)) return;
  const { tokens } = measure.sentence;
  const about = cited.map(({ table: { step } }) => `${step.step} ${step.purpose} ${step.sql}`);
  const beside = [tokens[measure.first - 1], tokens[measure.last + 1]].filter((token) =>
    token && loose.some(({ word }) => word === token.word) &&
    !about.some((text) => text.toLowerCase().includes(token.term))
  );
  const planned = beside.find((token) => PLANNED.test(token!.word));
  // "Beat its revenue target with $5" is said of revenue.
  if (planned) {
    const isMet = loose.some(({ word }) => word === "hit" || word === "reached");
    return saysOnlyAmount(words, planned) && !isMet && context.sentence.numbers.length === 1
      ? held(`The draft says "${planned.word}", but ${written} is ${measure.name!.text} itself`)
      : OPEN;
  }
  // Where the row goes unnamed, the word may be its name, and it is the label that is not checked.
  const labels = cited[0]!.rows[0]?.labels.filter(Boolean) ?? [];
  const mayBeLabel = labels.length > 0 &&
    !context.cues.some(({ name }) => name && labels.includes(name));
  const isNarrowed = computed.kind === "level" && !mayBeLabel &&
    beside.some((token) =>
      !AMOUNTS.test(token!.word) && !TOTAL.test(token!.word) && saysOnlyAmount(words, token)
    );
  return isNarrowed ? OPEN : undefined;
}
