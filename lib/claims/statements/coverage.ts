/** Whether the facts that a statement was looked up in are what all of its words are about. */

import { listed } from "../../core/wording.ts";
import { isContent, type Token, tokensOf } from "../../prose/terms.ts";
import { CLEAR, indexesOf } from "../wording/sentences.ts";
import { nounsOf, termsOfName, THE_REST, within } from "./clues.ts";
import { type Fact, isTotal } from "./facts.ts";
import { wordsOf } from "./find.ts";
import { type Finding, unsettled } from "./findings.ts";
import type { Lookup } from "./over_time.ts";

/** Only a measure that is named so can be longer or shorter: "took longer on tickets" counts none. */
const LENGTH =
  /time|duration|length|distance|wait|delay|latency|tenure|\b(?:ms|secs?|mins?|hrs?|km|(?:second|minute|hour|day|week|month|year|mile)s?)\b/i;

/** "Online revenue rose" is not settled by all revenue, nor "morale rose" by any column. */
export function ifCovered(finding: Finding, lookup: Lookup): Finding {
  const { subject, source } = lookup;
  const { holds, facts } = finding;
  if (holds === undefined) return finding;
  const isFalse = holds === subject.statement.isNegated;
  if (source.isLong && isFalse && isGuessed(facts[0]!, lookup)) {
    return { message: `${finding.message}, but the words may mean another row`, facts };
  }
  const { sentence: { tokens }, trigger } = subject.statement;
  const { word } = tokens[trigger.last]!;
  const isOfLength = facts[0]?.names.some((name) => LENGTH.test(name?.text ?? ""));
  if (/^(?:long|short)e(?:r|st)$/.test(word) && !source.isWordy && !isOfLength) {
    return unsettled(`the words do not say what is "${word}"`);
  }
  const coverage = coverageOf(facts, lookup);
  const { unexplained } = coverage;
  if (unexplained.length === 0 || !isFalse && isParaphrase(coverage, lookup)) return finding;
  const words = listed(unexplained.map((at) => `"${tokens[at]!.text}"`));
  return unsettled(`${source.table.step.step} has nothing called ${words}`);
}

/** Whether a total was taken for want of a name, or a lengthy label for a word or two of it. */
function isGuessed({ names }: Fact, { subject: { clues }, source }: Lookup): boolean {
  return names.some((name) => {
    const own = clues.filter((clue) => clue.name === name);
    return own.length === 0
      ? name !== undefined && isTotal(name)
      : source.isWordy && own.every(({ strength }) => strength < CLEAR / 2);
  });
}

/** The indexes of the words that name something, by whether the facts or their step account for them. */
interface Coverage {
  explained: number[];
  unexplained: number[];
}

/** The share of the words that a paraphrase must have from the step. */
const ENOUGH = 0.4;
/** Each of these may turn a statement round, or make it one about other rows or another measure. */
const DECISIVE = new RegExp(
  "^(?:more|less|fewer|(?:high|low|great|larg|small|long|short|old|young)e(?:r|st)|most|least|" +
    "better|worse|poor\\w*|outside|except|exclud\\w+|apart|besides|after|before|next|combined|together|" +
    "gaps?|differences?|changes?|growth|increases?|decreases?|declines?|lack\\w*|unable|fail\\w*)$",
);

/** Whether the words that are left over only put a long label in another way. */
function isParaphrase({ explained, unexplained }: Coverage, { subject, source }: Lookup): boolean {
  const { test, sentence: { tokens } } = subject.statement;
  const isAcrossRows = test?.kind === "rank" || test?.kind === "comparison";
  // "At least" and "or more" only bound a number.
  const isDecisive = (at: number) =>
    tokens[at]!.kind !== "word" ||
    DECISIVE.test(tokens[at]!.word) && !/^(?:at|or)$/.test(tokens[at - 1]?.word ?? "");
  return source.isWordy && isAcrossRows && !unexplained.some(isDecisive) &&
    explained.length >= ENOUGH * (explained.length + unexplained.length);
}

/** These change nothing in what a statement is about. Their stems would: "marginally" has "margin". */
const PLAIN = new Set(
  ("also again still even only just much far well somewhat however overall total combined both all " +
    "either compared relative versus vs there then now too very " +
    "so moreover meanwhile instead indeed among across within level levels figure figures one " +
    "saw see seen sees showed show shown posted recorded reported made make earned took take brought bring came went gone " +
    "reached hit set held remained remain remains stayed kept continued failed edged ticked generated " +
    "accounted represented represent contrast example having occurred observed noted experienced respectively time ever since up down " +
    "slightly sharply significantly substantially markedly modestly " +
    "strongly clearly notably marginally considerably roughly broadly essentially largely generally " +
    "likely often common frequently prevalent longer company altogether latest this")
    .split(" "),
);
/** The number after one of these says which rows are meant, as in "those under 20". */
const DESCRIBES = /^(?:age[ds]?|over|under|before|after|top|first|last)$/;
const SUMMED = /^(?:combined|altogether)$/;

const GRAINS = ["day", "week", "month", "quarter", "year"];

const undenied = (term: string) => term.replace(/^!/, "");

function coverageOf(facts: Fact[], lookup: Lookup): Coverage {
  const { subject: { statement, clues }, source } = lookup;
  const { sentence, read, test, quantifier } = statement;
  const { tokens } = sentence;
  const side = test?.kind === "comparison" ? test.other : undefined;
  const { labels, fields } = source.table;
  const names = new Set(facts.flatMap(({ names }) => names));
  const own = termsOf([...names]);
  const general = generalTerms(facts, lookup);
  // The purpose may well name another column than the one that was read.
  const rivals = new Set(
    clues.filter(({ name, strength }) =>
      strength >= CLEAR && !names.has(name) &&
      (fields.some((field) => field.name === name) ||
        labels.some(({ dimension }) => dimension === name.dimension))
    ).flatMap(({ tokens }) => tokens),
  );
  const skipped = new Set([
    ...read,
    ...indexesOf(statement).filter((i) => quantifier && tokens[i]!.word === "except"),
    ...(side ? indexesOf(side) : []).filter((i) => THE_REST.test(tokens[i]!.word)),
    ...sentence.numbers.filter(({ first }) =>
      within(first, statement) && !DESCRIBES.test(tokens[first - 1]?.word ?? "") &&
      !(source.isWordy && test?.kind === "rank" && tokens[first - 1]?.word === "than")
    ).flatMap(indexesOf),
    ...sentence.mentions.flatMap(({ period, tokens }) => period ? tokens : []),
  ]);
  // "Higher than the others combined" is not settled by setting it against each.
  const isPlain = ({ word }: Token) =>
    PLAIN.has(word) && !(test?.kind === "comparison" && SUMMED.test(word));
  const content = indexesOf(statement).filter((i) =>
    isContent(tokens[i]!) && !skipped.has(i) && (rivals.has(i) || !isPlain(tokens[i]!))
  );
  const { explained = [], unexplained = [] } = Object.groupBy(content, (i) => {
    const { term: written } = tokens[i]!;
    // "Without North" is not about North.
    const term = source.isWordy || i === quantifier?.noun ? undenied(written) : written;
    // Neither a rival's label nor the purpose makes "more than 20" a name for "less than 20".
    const isBound = test?.kind === "rank" && [i - 1, i + 1].some((j) =>
      tokens[j]?.word === "than"
    ) &&
      (tokens[i]!.kind === "number" || DECISIVE.test(tokens[i]!.word));
    const isKnown = isBound
      ? termsOf(facts[0]!.names).has(term)
      : own.has(term) || !rivals.has(i) && general.has(term);
    return isKnown ? "explained" : "unexplained";
  });
  return { explained, unexplained };
}

function termsOf(names: Fact["names"]): Set<string> {
  return new Set(
    names.flatMap((name) => name?.spellings ?? []).flatMap(({ weights }) => [...weights.keys()])
      .map(undenied),
  );
}

/** The terms that describe all of a step's rows, and so do not choose among them. */
function generalTerms(facts: Fact[], lookup: Lookup): Set<string> {
  const { statement, clues, lag, around, settings } = lookup.subject;
  const { test, quantifier } = statement;
  const { step, labels } = lookup.source.table;
  const period = facts[0]?.period ?? {};
  const grain = GRAINS.find((grain) => grain in period);
  const isCounted = quantifier &&
    !GRAINS.includes(statement.sentence.tokens[quantifier.noun]!.word);
  // "Revenue fell in one region" is not about the regions' total.
  const isOfEach = wordsOf(statement).includes("all") || isCounted || test?.kind === "rank" ||
    test?.kind === "comparison" && test.other;
  return new Set([
    ...purposeTerms(lookup),
    ...tokensOf(`${lag?.words ?? ""} ${grain ?? ""}`).map(({ term }) => term),
    // In a note on September, "last month" may be September or August.
    ...around ? [] : ["last"],
    ...termsOfName(step.step),
    ...labels.filter(({ dimension }) =>
      isOfEach || clues.some(({ name }) => name.dimension === dimension)
    ).flatMap(({ column }) => nounsOf(column, settings)),
  ]);
}

/** In a purpose, these name parts of the rows or what they leave out: "online and in store", "by region". */
const NOT_OF_ALL = new RegExp(
  String.raw`\b(?:(?:in|ex)cl(?:uding|\.)|except|without|net of|of which)[^,;.)]*|` +
    String.raw`\b(?:by|per|each|every) [\w-]+|` +
    String
      .raw`\b(?:[\w-]+, ){0,8}[\w-]+,? (?:and|or|vs\.?|versus|against) (?:(?:in|on|at|by|for|the) )?[\w-]+`,
  "gi",
);

function purposeTerms({ subject: { clues, statement }, source }: Lookup): string[] {
  const purpose = source.table.step.purpose ?? "";
  if (source.isWordy) return tokensOf(purpose).map(({ term }) => undenied(term));
  // What a step has a column or a label for is looked up there.
  const named = new Set(
    clues.filter(({ strength }) => strength > 0.99).flatMap(({ tokens }) => tokens)
      .map((i) => statement.sentence.tokens[i]?.term),
  );
  return tokensOf(purpose.replaceAll(NOT_OF_ALL, ";")).map(({ term }) => term)
    .filter((term) => !named.has(term));
}
