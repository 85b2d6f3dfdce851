/** Tells a finding from advice, a plan, a guess or a condition, by what governs its words. */

import type { Stretch } from "../wording/sentences.ts";
import { pattern, type Words } from "./words.ts";

/** `doubtful`: the clause has a word such as "should" or "if", which may or may not govern it. */
export type Mood = "asserted" | "doubtful" | "unasserted";

export const MODAL = "will|'?ll|would|should|could|may|might|must|can|cannot|shall";

/** "We can see that" and "if anything," lead into a finding, and take nothing from it. */
export const PREAMBLE =
  `(?:, )?(?:(?:as )?(?:we|you|one|i|it)|as) (?:${MODAL}) (?:also |now |\\S+ly )?` +
  "(?:see|notice|note|confirm|report|observe|tell|be seen|be noted)(?: that| ,)?|if anything ,";

/** These govern a verb that has no tense of its own. */
const PLAN = pattern(
  `(?!may (?:\\d|was |had |'s ))(?:${MODAL})|` +
    "(?:expect|plan|aim|hope|want|intend|need)(?:s|ed|ned)? to|(?:we|i) (?:expect|recommend|suggest|propose|hope|assume)|" +
    "(?:forecast|projected|likely|set|going) to(?= (?:rise|fall|grow|drop|increase|decline|be higher|be lower) )|" +
    "^(?:what|let)|" +
    // "Target the largest region" is advice, and "target revenue was higher" is not.
    "^(?:make|keep|focus|consider|try|check|find|see|ask|give|offer|invest|prioriti[sz]e|target|review|" +
    "investigate|confirm|compare|use|do|add|get|increase|reduce|cut|raise|move|shift|spend|stop|start)" +
    "(?= (?:the|an?|on|in|out|our|its|that|why|how|what|not|more|less|sure|with|to) )",
);
/** These govern a whole clause, up to the next comma. */
const CONDITION = pattern(
  "(?<!even )if(?! (?:only|anything|not) )|unless|whether|^(?:why|how|suppose|assum(?:e|ing)|should)|" +
    "(?<=^(?:check|see|ask|investigate|find out) )(?:why|how)",
);
const LIMIT = pattern("if|until");
const PAST = "was|were|had|did|rose|grew|fell|shrank|sank|slid|outsold|beat|led|came|saw|took|went";
const NO_TENSE = "(?<!(?<![^ ])(?:have|be|been|being|to|the|an?) (?:\\S+ly |not )?)";
const PAST_VERB = pattern(`${NO_TENSE}(?:${PAST}|\\S+[^e ]ed(?! to ))`);
const PRESENT_VERB = pattern("(?:is|are|has|remains|ranks)(?! \\S+ to (?:be|have) )");
const PAUSE = pattern("[,;:—]");
const THAT = pattern("that");
/** How many tokens before its clause a condition may open. */
const REACH = 40;

/** `triggers` are the words that would make the clause a statement. `inName` are tokens of labels. */
export function moodOf(
  clause: Stretch,
  { words, triggers, inName }: { words: Words; triggers: Stretch[]; inName: Set<number> },
): Mood {
  const { tokens } = words.sentence;
  // A "would" or an "if" in what someone says or thinks leaves the clause itself asserted.
  const [that] = words.find(THAT, { first: triggers[0]!.last + 1, last: clause.last });
  const main = { first: clause.first, last: that?.first ?? clause.last };
  const isMonth = (at: number) =>
    tokens[at]!.text === "May" || tokens[at]!.word === "may" && tokens[at - 1]?.word === "in";
  const find = (wanted: RegExp, within: Stretch) =>
    words.find(wanted, within).filter(({ first }) => !inName.has(first) && !isMonth(first));
  const has = (wanted: RegExp[], first: number, last: number) =>
    wanted.some((one) =>
      find(one, main).some((found) => found.first >= first && found.first <= last)
    );

  const plans = find(PLAN, main);
  // A condition may have opened before the clause, as in "if revenue rose and costs fell".
  const conditions = [
    ...find(CONDITION, { first: Math.max(0, main.first - REACH), last: main.first - 1 }),
    ...find(CONDITION, main).filter(({ first }) => first === 0 || tokens[first]!.word !== "should"),
  ];
  const isGoverned = ({ first, last }: Stretch) =>
    conditions.some((condition) =>
      condition.last < first
        ? words.find(PAUSE, { first: condition.last, last: first }).length === 0
        : !has([PAST_VERB], main.first, condition.first)
    ) ||
    plans.some((plan) =>
      plan.last < first
        ? !has([PAST_VERB, PRESENT_VERB, PAUSE], plan.last + 1, last)
        // In "a rise in revenue would help", it is the subject.
        : !has([PAST_VERB, PRESENT_VERB, PAUSE], main.first, plan.first - 1)
    );
  if (triggers.every(isGoverned)) return "unasserted";
  const isOpen = plans.length > 0 || find(LIMIT, main).length > 0 ||
    conditions.some(({ first }) => first === 0 || first >= main.first);
  return isOpen ? "doubtful" : "asserted";
}
