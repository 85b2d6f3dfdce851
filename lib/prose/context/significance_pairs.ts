/** Decides which numbers each "significant" or "not significant" of a draft is about. */

import type { Decimal } from "../../core/decimal.ts";
import type { Numeral, Passage } from "../scan.ts";
import { type Sentence, sentencesOf } from "./sentences.ts";
import { type Call, callsIn, impliedSignificance, levelsIn } from "./significance.ts";
import { VERB } from "./direction.ts";
import { ending, opening } from "./words.ts";

export interface Pair<Test> {
  numeral: Numeral;
  test: Test;
  significant: boolean;
  /** The level that the words state, as a share. */
  level?: Decimal;
}

/**
 * The test behind a number, if any. `isLabelled`: the draft writes it as "p = …". One that is not
 * `direct` only comes from a test's row, and counts where no p-value is cited.
 */
type TestOf<Test> = (numeral: Numeral, words: { isLabelled: boolean }) => Test | undefined;
type Direct = { direct: boolean };

interface Clause<Test> {
  words: string;
  calls: Call[];
  cited: { numeral: Numeral; test: Test; at: number }[];
  levels: Decimal[];
}

const LABEL = ending("(?:p|p-?values?|p value) (?:of |is |was )?(?:[=<>≤≥:≈] |[<>]= )*");
const JOINT =
  /(?<![^ ])(?=(?:;|but|while|whereas|although|though|yet(?<!not yet)|unlike|and) |, not (?:in|for|among) )/;
const HAS_VERB = new RegExp(
  `(?<![^ ])(?:is|are|was|were|did|does|has|had|not|\\S+n['’]t|\\S+ed|\\S*significan\\S+|${VERB}) `,
);
const NO_EFFECT =
  /(?<![^ ])(?:no|(?:did|does|do|has|have) not|\S+n['’]t|flat|unchanged|same|steady|unlike) /;
const LOOKS_BACK = opening(
  "(?:(?:so|thus|hence|therefore) (?:, )?)?(?:this|that|it|the (?:difference|result|effect|gap))\\S* ",
);
const GIVES_P = opening("(?:\\( )?(?:the |its )?(?:p|p-?value) ");

export function significanceIn<Test extends Direct>(
  passages: Passage[],
  testOf: TestOf<Test>,
): Pair<Test>[] {
  if (!passages.some(({ text }) => /significan|n\.s/i.test(text))) return [];
  return sentencesOf(passages).flatMap((sentences) => {
    const read: Clause<Test>[][] = [];
    for (const sentence of sentences) {
      const hasCalled = read.at(-1)?.some(({ calls }) => calls.length > 0) ?? false;
      read.push(clausesOf(sentence, { testOf, hasCalled }));
    }
    const silent = (i: number) => read[i]?.every(({ calls }) => calls.length === 0) ? read[i] : [];
    return read.flatMap((clauses, i) => {
      if (clauses.some(({ cited }) => cited.some(({ test }) => test.direct))) {
        return paired(clauses);
      }
      return paired([
        ...LOOKS_BACK.test(sentences[i]!.words) ? silent(i - 1).map(withoutWords) : [],
        ...clauses,
        ...GIVES_P.test(sentences[i + 1]?.words ?? "") ? silent(i + 1) : [],
      ]);
    });
  });
}

/** "This is significant" is about the sentence before it, whatever that says. */
function withoutWords<Test>(clause: Clause<Test>): Clause<Test> {
  return { ...clause, words: "" };
}

/** `hasCalled`: the sentence before it makes a call, which this one may echo. */
function clausesOf<Test>(
  { words, numerals }: Sentence,
  { testOf, hasCalled }: { testOf: TestOf<Test>; hasCalled: boolean },
): Clause<Test>[] {
  const isRow = words.endsWith("| ");
  return (isRow ? [words] : split(words)).map((clause) => {
    const calls = isRow
      ? [...clause.matchAll(/[^|]+\| /g)].flatMap(({ 0: cell, index }) =>
        callsIn(cell, { isCell: true }).map((call) => ({ ...call, at: call.at + index }))
      )
      : callsIn(clause, { isCell: false });
    const echo = hasCalled && !clause.includes("significan") && impliedSignificance(clause);
    hasCalled ||= calls.length > 0;
    const cited = [...clause.matchAll(/#(\d+)/g)].flatMap(({ 1: n, index: at }) => {
      const numeral = numerals[Number(n)]!;
      const isLabelled = LABEL.test(clause.slice(Math.max(0, at - 40), at));
      const test = testOf(numeral, { isLabelled });
      return test ? [{ numeral, test, at }] : [];
    });
    return {
      words: clause,
      calls: echo ? [echo] : calls,
      cited,
      levels: levelsIn(clause, numerals),
    };
  });
}

/** "And" parts two clauses only if each has a verb. Otherwise it makes a list. */
function split(words: string): string[] {
  const clauses: string[] = [];
  for (const piece of words.split(JOINT)) {
    const last = clauses.at(-1) ?? "";
    const isList = piece.startsWith("and ") &&
      (!HAS_VERB.test(last) || !HAS_VERB.test(piece) || piece.includes(" respectively "));
    const isBracketed = last.lastIndexOf("(") > last.lastIndexOf(")");
    clauses.push(isList || isBracketed ? (clauses.pop() ?? "") + piece : piece);
  }
  return clauses;
}

function paired<Test extends Direct>(clauses: Clause<Test>[]): Pair<Test>[] {
  const all = clauses.flatMap(({ cited }) => cited);
  const [shared] = clauses.filter(({ calls }) => !calls[0]?.isEcho).flatMap(({ levels }) => levels);
  return clauses.flatMap(({ calls, cited, levels }) =>
    calls.flatMap(({ significant }, i) => {
      const spare = clauses.filter(({ calls, words }) =>
        calls.length === 0 && !(significant && NO_EFFECT.test(words))
      ).flatMap((other) => other.cited);
      // "Significant at 5% but not at 1%" judges one p-value twice.
      const isRejudged = clauses.some((one) => one.calls[0]?.isEcho && one.levels.length > 0);
      const choices = [cited, spare, isRejudged ? all : []];
      const direct = choices.map((some) => some.filter(({ test }) => test.direct));
      const about = [direct[0]!, direct[1]!, cited, direct[2]!, spare].find((some) => some.length);
      const level = levels[levels.length === calls.length ? i : 0] ?? shared;
      const own = about && cited.includes(about[0]!) ? shareOf(about, { calls, i }) : about ?? [];
      return own.map(({ numeral, test }) => ({ numeral, test, significant, level }));
    })
  );
}

/** Of a clause's numbers, those of its call `i`: in order, or on the side where the first stands. */
function shareOf<T extends { at: number }>(
  cited: T[],
  { calls, i }: { calls: Call[]; i: number },
): T[] {
  if (calls.length === 1) return cited;
  if (calls.length === cited.length) return [cited[i]!];
  const numbersLead = cited[0]!.at < calls[0]!.at;
  return cited.filter(({ at }) => {
    const passed = calls.filter((call) => call.at < at).length;
    return i === (numbersLead ? Math.min(passed, calls.length - 1) : passed - 1);
  });
}
