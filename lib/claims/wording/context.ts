/**
 * The context of a number: the names and periods that the text says it is about, nearest first.
 * `check` compares them with the cell that a claim cites, and `cite` looks a cell up by them.
 */

import { partitionPoint } from "../../core/partition_point.ts";
import type { Span } from "../../documents/document.ts";
import type { Numeral, Passage } from "../../prose/scan.ts";
import { isContent, type Token } from "../../prose/terms.ts";
import {
  CLEAR,
  type NameMention,
  type NumberAt,
  PERIODS,
  type Sentence,
  sentencesOf,
  standing,
  type Stretch,
} from "./sentences.ts";
import { isMeasure, type Vocabulary } from "./vocabulary.ts";

/** How far from the number a cue stands. Within `earlier`, `heading` and `referent`, farther is more. */
export const DISTANCE = {
  /** "North's 5", "North (5)", "5 orders", or its place in a list with "respectively". */
  attached: 0,
  clause: 1,
  /** In a clause that has no number, next to the number's own. */
  nextClause: 2,
  /** Beside an earlier number of the sentence. */
  earlier: 3,
  later: 4,
  /** A table's row label or column header. */
  header: 5,
  /** In the sentence that a pronoun points back to. */
  referent: 6,
  /** A table's caption, or the words that lead into a list. */
  leadIn: 7,
  heading: 8,
};

export interface Cue extends NameMention {
  sentence: Sentence;
  distance: number;
  /** `compared`: "than X", "since May". `excluded`: "unlike X". */
  role: "subject" | "compared" | "excluded";
  /** False where it may be about something else, so that it can agree with a cell but not contradict one. */
  isBinding: boolean;
}

export interface Context {
  sentence: Sentence;
  number: Stretch;
  /** The tokens that go with this number, and not with another of the sentence. */
  own: Token[];
  /** Nearest first. */
  cues: Cue[];
}

const words = (list: string) => new Set(list.split(" "));
const NEW_CLAUSE = words("; while whereas but although though yet");
const COMPARING = words("than compared versus vs against relative behind ahead");
const EXCLUDING = words("unlike except excluding outside besides instead rather");
const SINCE = words("from since between after before until over by through");
/** Best first: where the words between two numbers pass from the one to the other. */
const SEPARATORS = [
  NEW_CLAUSE,
  COMPARING,
  words(")"),
  words(","),
  words("and or from to with followed"),
  words("( : – —"),
];
const PRONOUNS = words("it its they their he his she her this that these there");
/** After these, a name or a period farther off need not be the number's. */
const OTHERS = words(
  "other others another rest elsewhere remaining remainder overall average counterparts",
);
const OTHER_TIMES = words(
  "last previous prior preceding earlier ago before next following later then previously now",
);

export function contextOf(
  span: Span,
  { passage, vocabulary }: { passage: Passage; vocabulary: Vocabulary },
): Context {
  const sentences = sentencesOf(passage, vocabulary);
  const at = partitionPoint(sentences, ({ end }) => end <= span.start);
  const sentence = sentences[at] ?? sentences.at(-1)!;
  const { tokens } = sentence;
  const first = partitionPoint(tokens, ({ end }) => end <= span.start);
  const number = {
    first,
    last: Math.max(first, partitionPoint(tokens, ({ start }) => start < span.end) - 1),
  };
  const { own, cues, isEarlierLevel } = withinSentence(sentence, number);
  const outer = outerCues(sentence, { vocabulary, before: first });
  const isRelative = ({ dimension }: Cue) => {
    if (dimension === PERIODS && isEarlierLevel) return true;
    const leading = dimension === PERIODS ? OTHER_TIMES : OTHERS;
    return own.some(({ word }) => leading.has(word));
  };
  const hasPattern = cues.some(({ isPattern }) => isPattern);
  const isOverruled = ({ name, isPattern }: Cue) =>
    hasPattern && !isPattern && name && isMeasure(name);
  const all = [...cues, ...outer].filter((cue) => !isOverruled(cue)).map((cue) =>
    cue.distance > DISTANCE.clause && cue.distance !== DISTANCE.header && isRelative(cue)
      ? { ...cue, isBinding: false }
      : cue
  );
  return { sentence, number, own, cues: all.sort((a, b) => a.distance - b.distance) };
}

/** The cues that a sentence takes from around it. `before` is the token that a pronoun must precede. */
export function outerCues(
  sentence: Sentence,
  { vocabulary, before = sentence.tokens.length }: { vocabulary: Vocabulary; before?: number },
): Cue[] {
  const { passage } = sentence;
  const cuesOf = (others: Sentence[], distance: number): Cue[] =>
    others.flatMap((other) =>
      settled(other).map((mention) => {
        const role = roleOf(mention, other.tokens);
        return { ...mention, sentence: other, distance, role, isBinding: true };
      })
    );
  const whole = (other: Passage | undefined, distance: number) =>
    other ? cuesOf(sentencesOf(other, vocabulary), distance) : [];

  const cues = passage.headers.flatMap((header) => whole(header, DISTANCE.header));
  const sentences = sentencesOf(passage, vocabulary);
  const at = partitionPoint(sentences, ({ end }) => end <= sentence.start);
  // In "South fell, and it took 5 orders" the pronoun need not point out of its sentence.
  const pronoun = sentence.tokens.findIndex(({ word }) => PRONOUNS.has(word));
  const isOwnName = sentence.mentions.some(({ name, last, strength, first }) =>
    name && !isMeasure(name) && strength >= CLEAR && last < pronoun &&
    !/^(?:in|for|at|against)$/.test(
      sentence.tokens.slice(0, first).findLast(({ word }) => word !== "the")?.word ?? "",
    )
  );
  for (let back = 1; back <= 3 && at - back >= 0; back++) {
    const later = sentences[at - back + 1]!;
    const opening = later.tokens.slice(0, back === 1 ? before : undefined);
    if (
      !opening.some(({ word }, i) =>
        PRONOUNS.has(word) && (i === 0 || !/^(?:that|this|there)$/.test(word))
      )
    ) break;
    const referred = cuesOf([sentences[at - back]!], DISTANCE.referent + back / 10);
    cues.push(...referred.map((cue) => isOwnName ? { ...cue, isBinding: false } : cue));
  }
  if (passage.leadIn) {
    cues.push(...cuesOf(sentencesOf(passage.leadIn, vocabulary).slice(-1), DISTANCE.leadIn));
  }
  for (let above = passage.heading, depth = 0; above; above = above.heading, depth++) {
    cues.push(...whole(above, DISTANCE.heading + depth / 10));
  }
  return cues;
}

const settledMentions = new WeakMap<Sentence, NameMention[]>();

export function settled(sentence: Sentence): NameMention[] {
  return settledMentions.getOrInsertComputed(sentence, standing);
}

/** How many numbers on either side are looked at. It keeps a sentence of very many numbers linear. */
const REACH = 12;

function withinSentence(
  sentence: Sentence,
  number: Stretch,
): Pick<Context, "own" | "cues"> & { isEarlierLevel: boolean } {
  const { tokens } = sentence;
  const covers = (mention: NameMention, { first }: Stretch) => mention.tokens.includes(first);
  const mentions = sentence.mentions.some((one) => covers(one, number))
    ? standing(sentence, number)
    : settled(sentence);
  const own = sentence.numbers.find(({ first }) => first === number.first);
  // A numeral that is part of a name or a date, as in "aged 25 to 34", divides nothing. Nor does
  // the other number of a pattern.
  const others = sentence.numbers.filter((other) =>
    (other.last < number.first || other.first > number.last) &&
    !own?.partners?.includes(other.first) &&
    !mentions.some((one) => one.strength >= CLEAR && covers(one, other))
  );
  const earlier = others.filter(({ first }) => first < number.first).slice(-REACH);
  const numbers: (Stretch & Partial<NumberAt>)[] = [
    ...earlier,
    own ?? number,
    ...others.filter(({ first }) => first > number.first).slice(0, REACH),
  ];
  const self = earlier.length;
  const inName = new Set(
    mentions.filter(({ strength }) => strength >= CLEAR).flatMap(({ first, last }) =>
      Array.from({ length: last - first }, (_, i) => first + i)
    ),
  );
  const unitOf = (i: number) => unitWritten(numbers[i]?.numeral);
  const starts: number[] = [];
  for (const [i, one] of numbers.entries()) {
    const at = i === 0 ? 0 : boundary([numbers[i - 1]!, one], { tokens, inName });
    // In "5% of those aged 25 to 34 live alone", the ages only describe what the 5% is of.
    const isRangeEnd = starts[i - 1] === Infinity && one.first - numbers[i - 1]!.last <= 2;
    const describes = i > self && unitOf(i) === "" && unitOf(self) !== "" &&
      (at === undefined || isRangeEnd);
    const isPer = i > self && tokens[one.first - 1]?.word === "per";
    starts.push(describes || isPer ? Infinity : at ?? one.first);
  }
  const [start, end] = [
    starts[self]!,
    starts.slice(self + 1).find(Number.isFinite) ?? tokens.length,
  ];
  const ownerOf = (mention: NameMention) => {
    const labelled = numbers.findIndex((one) => isLabelFor(mention, { number: one, tokens }));
    const counted = numbers.findIndex((one) => isNounOf(mention, { number: one, tokens }));
    // In "5 orders (2 late)" the orders are the 5, but in "5 North (2)" North has the 2.
    const after = labelled < 0 || (counted >= 0 && mention.name && isMeasure(mention.name))
      ? counted
      : labelled;
    return {
      owner: after >= 0 ? after : starts.findLastIndex((at) => at <= mention.first),
      isAttached: after >= 0,
    };
  };
  const paired = respectively(mentions, { tokens, numbers });
  const sides = sidesOf(own, { sentence, mentions });
  for (const [mention, isOwn] of sides ?? []) paired.set(mention, isOwn ? self : numbers.length);
  const placed = mentions.map((mention) => ({
    mention,
    ...paired.has(mention) ? { owner: paired.get(mention)!, isAttached: true } : ownerOf(mention),
  }));
  for (const mention of numbers[self]!.measures ?? []) {
    placed.push({ mention, owner: self, isAttached: true });
  }

  // Two numbers of a sentence differ in something. Unless the words say in what, it may be anything.
  const named = new Set(
    placed.filter(({ mention, owner }) =>
      owner === self && mention.strength >= CLEAR && !mention.tokens.includes(number.last)
    )
      .map(({ mention }) => mention.dimension),
  );
  const lead = tokens.slice(start, number.first);
  const from = start +
    lead.findLastIndex(({ word }, i) => word === "from" && !inName.has(start + i));
  const isEarlierLevel = from >= start &&
    tokens.slice(from, number.first).filter(isContent).length <= 2;
  if (isEarlierLevel) named.add(PERIODS);
  if (self > 0 && unitOf(self) !== unitOf(self - 1)) named.add("unit");
  const comparing = start +
    lead.findLastIndex(({ word }, i) =>
      COMPARING.has(word) && !inName.has(start + i) && !isBound(tokens, { at: start + i, number })
    );
  const isOtherSide = comparing >= start &&
    !tokens.slice(comparing, number.first).some(({ word }) => word === "," || word === ":");
  const clause = clauseAround(number, { tokens, start, end });

  const cues = placed.map(({ mention, owner, isAttached }): Cue => {
    const isBefore = mention.first < (isOtherSide ? comparing : start);
    const distance = owner < self || (owner === self && isBefore && !isAttached)
      ? DISTANCE.earlier + (self - owner) / 100
      : owner > self
      ? DISTANCE.later + (owner - self) / 100
      : isAttached
      ? DISTANCE.attached
      : mention.first >= clause.first && mention.first <= clause.last
      ? DISTANCE.clause
      : DISTANCE.nextClause;
    const role = roleOf(mention, tokens);
    const isOwnSide = role === "compared" &&
      (isAttached && owner === self || isOtherSide && mention.first > comparing && owner === self);
    const differsOtherwise = [...named].some((dimension) => dimension !== mention.dimension);
    const isBinding = distance < DISTANCE.earlier
      ? !(isEarlierLevel && mention.period && mention.first < from)
      : distance < DISTANCE.later && differsOtherwise;
    return { ...mention, sentence, distance, role: isOwnSide ? "subject" : role, isBinding };
  });
  return { own: tokens.slice(start, end), cues, isEarlierLevel };
}

/**
 * In "North beat South 5-3", where patterns make both numbers one measure, they go with the last two
 * names before them, in order. Gives each label of the sentence, and whether it is this number's.
 */
function sidesOf(
  own: NumberAt | undefined,
  { sentence, mentions }: { sentence: Sentence; mentions: NameMention[] },
): Map<NameMention, boolean> | undefined {
  const other = sentence.numbers.find(({ first }) => first === own?.partners?.[0]);
  if (!own || !other || other.measures?.[0]?.name !== own.measures?.[0]?.name) return;
  const labels = mentions.filter(({ name }) => name && !isMeasure(name));
  const before = labels.filter(({ last, strength }) => last < own.first && strength >= CLEAR);
  const second = before.at(-1);
  const first = before.findLast(({ dimension, name }) =>
    dimension === second?.dimension && name !== second.name
  );
  return new Map(labels.map((one) => [one, one === (own.first < other.first ? first : second)]));
}

/** The first token after `before` that goes with `after`. Undefined if nothing divides them. */
function boundary(
  [before, after]: [Stretch, Stretch],
  { tokens, inName }: { tokens: Token[]; inName: Set<number> },
): number | undefined {
  const between = Array.from(
    { length: after.first - before.last - 1 },
    (_, i) => before.last + 1 + i,
  )
    .filter((i) => !inName.has(i) && !isBound(tokens, { at: i, number: after }));
  for (const separators of SEPARATORS) {
    const found = between.filter((i) => separators.has(tokens[i]!.word));
    const joined = found.find((i) => tokens[i]!.word === "," && tokens[i + 1]?.word === "and");
    if (found.length > 0) return joined ?? found[0]!;
  }
}

function unitWritten(numeral: Numeral | undefined): string {
  return numeral?.quantity?.unit || (/\p{Sc}/u.exec(numeral?.text ?? "")?.[0] ?? "");
}

/** The "than" of "more than 5" compares nothing. */
function isBound(tokens: Token[], { at, number }: { at: number; number: Stretch }): boolean {
  return tokens[at]?.word === "than" && at === number.first - 1 &&
    /^(?:more|less|fewer)$/.test(tokens[at - 1]?.word ?? "");
}

/** "North's 5", "North (5)" and "North: 5". */
function isLabelFor(
  mention: NameMention,
  { number, tokens }: { number: Stretch; tokens: Token[] },
): boolean {
  return number.first - mention.last === 2 &&
    /^(?:'s|'|\(|:|=)$/.test(tokens[mention.last + 1]!.word);
}

/** "5 orders", "a 5-point lead" and "5 in the North". */
function isNounOf(
  mention: NameMention,
  { number, tokens }: { number: Stretch; tokens: Token[] },
): boolean {
  if (mention.first <= number.last || mention.first - number.last > 3) return false;
  const between = tokens.slice(number.last + 1, mention.first).map(({ word }) => word).join(" ");
  return /^(?:-|(?:in|for|among|at)(?: the)?)?$/.test(between);
}

/** The part of the number's own tokens that no "while", "but" or semicolon cuts off. */
function clauseAround(
  number: Stretch,
  { tokens, start, end }: { tokens: Token[]; start: number; end: number },
): Stretch {
  const opens = NEW_CLAUSE.has(tokens[0]?.word ?? "")
    ? tokens.findIndex(({ word }) => word === ",")
    : -1;
  const isBreak = (i: number) => i === opens || NEW_CLAUSE.has(tokens[i]!.word);
  let [first, last] = [number.first, number.last];
  while (first > start && !isBreak(first)) first--;
  while (last + 1 < end && !isBreak(last + 1)) last++;
  return { first, last };
}

export function roleOf({ first, last: end, period }: NameMention, tokens: Token[]): Cue["role"] {
  const lead = tokens.slice(Math.max(0, first - 6), first);
  const phrase = lead.slice(
    lead.findLastIndex(({ kind, word }) => kind === "number" || /^[,;:()]$/.test(word)) + 1,
  );
  const last =
    phrase.findLast(({ word }) => !/^(?:the|of|in|for|that|those|than)$/.test(word))?.word ?? "";
  if (EXCLUDING.has(last) || last === "other" && phrase.at(-1)?.word === "than") return "excluded";
  if (phrase.some(({ word }) => COMPARING.has(word))) return "compared";
  // "Founded in 2019, …" dates something else.
  const isAside = tokens[end + 1]?.word === "," &&
      phrase.some(({ word }) => /^(?:since|after|before|which|who|when)$/.test(word)) ||
    tokens[end + 1]?.word === "," && /ed$/.test(phrase[0]?.word ?? "");
  const isUpOn = tokens[first - 1]?.word === "on" &&
    lead.some(({ word }) => word === "up" || word === "down");
  return period && (SINCE.has(last) || isAside || isUpOn) ? "compared" : "subject";
}

/** For "North and South made 5 and 7, respectively": the index of the number that each name goes with. */
function respectively(
  mentions: NameMention[],
  { tokens, numbers }: { tokens: Token[]; numbers: Stretch[] },
): Map<NameMention, number> {
  const pairs = new Map<NameMention, number>();
  const word = tokens.findIndex(({ word }) => word === "respectively");
  if (word < 0) return pairs;
  const isList = (a: Stretch, b: Stretch, most: number) => {
    const between = tokens.slice(a.last + 1, b.first);
    return between.some(({ word }) => /^(?:,|and|or|to|versus|vs)$/.test(word)) &&
      between.filter(isContent).length <= most;
  };
  const lists = <T extends Stretch>(items: T[], most: number) =>
    items.reduce<T[][]>((found, item, i) => {
      if (i > 0 && isList(items[i - 1]!, item, most)) found.at(-1)!.push(item);
      else found.push([item]);
      return found;
    }, []).filter((list) => list.length > 1);
  const listed = lists(numbers, 2).findLast(([first]) => first!.first < word) ??
    lists(numbers, 2)[0];
  const clear = mentions.filter(({ strength }) => strength >= CLEAR);
  for (const alike of Map.groupBy(clear, ({ dimension }) => dimension).values()) {
    const names = lists(alike, 3).findLast((list) => list.length === listed?.length);
    for (const [i, mention] of names?.entries() ?? []) {
      pairs.set(mention, numbers.indexOf(listed![i]!));
    }
    // Names that cannot be paired off may go with any of the numbers.
    if (!names && alike.length > 1) {
      for (const mention of alike) pairs.set(mention, numbers.length);
    }
  }
  return pairs;
}
