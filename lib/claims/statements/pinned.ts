/**
 * The claim kind `comparison`, which ties a statement to its rows: `[the largest region](#C5)`. It
 * says by which measure, period and step the words are meant, and never overrules what they say.
 */

import { Decimal, toValue } from "../../core/decimal.ts";
import { overlap } from "../../documents/document.ts";
import { type Period, showPeriod, startOf } from "../../prose/periods.ts";
import { readQuantity } from "../../prose/quantity.ts";
import type { Occurrence } from "../bind.ts";
import type { Claim } from "../claim.ts";
import type { Comparison } from "../compare_number.ts";
import { measure, showNumber } from "../measure.ts";
import type { PickRows } from "../rows.ts";
import { isMeasure, type Vocabulary } from "../wording/vocabulary.ts";
import { agreements } from "../wording/agreement.ts";
import { type Cited, citedBy, periodsOf } from "../wording/cited.ts";
import { contextOf, type Cue, DISTANCE } from "../wording/context.ts";
import { CLEAR, sentencesOf, spanOf } from "../wording/sentences.ts";
import { type Subject, within } from "./clues.ts";
import { movementOf } from "./facts.ts";
import { type Statement, statementsIn } from "./find.ts";
import { resolve } from "./resolve.ts";

interface Sources {
  pick: PickRows;
  vocabulary: Vocabulary;
}

type Pinned = Claim & { kind: "comparison" };

/** A place where the draft links to a comparison. `cited` are its left side and any right one. */
export interface Pin {
  claim: Pinned;
  occurrence: Occurrence;
  cited: Cited[];
}

/** The orders of the left and the right value for which each relation holds. */
const HOLDS = { ">": [1], ">=": [0, 1], "=": [0], "<=": [-1, 0], "<": [-1] };

/** Throws `Unanswered` if the steps do not give both values. */
export function comparePinned(
  claim: Pinned,
  { occurrence, ...sources }: Sources & { occurrence?: Occurrence },
): Comparison {
  const { id, text, place, is } = claim;
  const [left, right] = [claim.left, claim.right].map((side) => {
    if (typeof side === "number") {
      return { value: new Decimal(side), said: `the claim has ${side}` };
    }
    const { value, subject } = measure({ id, text, place, kind: "value", ...side }, sources.pick);
    return { value, said: `${subject} is ${showNumber(value)}` };
  });
  const actual = toValue(left!.value);
  const found = `${left!.said}, and ${right!.said}`;
  if (!HOLDS[is].includes(left!.value.cmp(right!.value))) {
    return {
      verdict: "mismatch",
      actual,
      message: `"${text}" needs left ${is} right, but ${found}`,
      hint: "Reword the sentence, or correct what the claim cites.",
    };
  }
  const objection = occurrence && claim.check_words !== false &&
    objectionTo(claim, { ...sources, occurrence });
  if (!objection) return { verdict: "ok", actual, message: found };
  return {
    verdict: "mismatch",
    actual,
    message: objection,
    hint:
      'Make "left" what the sentence is about, and "right" what it is set against. If it is right as it stands, give the claim "check_words": false, and a person signs for it.',
  };
}

/** A comparison that holds backs only the words that are about its two sides, and go its way. */
function objectionTo(
  claim: Pinned,
  { occurrence, ...sources }: Sources & { occurrence: Occurrence },
): string | undefined {
  const { passage } = occurrence;
  const { vocabulary } = sources;
  const statement = sentencesOf(passage, vocabulary).filter((one) => overlap(one, occurrence))
    .flatMap((sentence) => statementsIn(sentence)).find(({ trigger, sentence }) =>
      overlap(spanOf(trigger, sentence), occurrence)
    );
  const span = statement ? spanOf(statement.trigger, statement.sentence) : occurrence;
  const [left, right] = citedBy(claim, sources);
  const around = contextOf(span, { passage, vocabulary });
  // In "North outsold South" or "North beat South", the last name is the right side's.
  const other = statement?.test?.kind === "comparison" ? statement.test.other : undefined;
  const isOfRight = (cue: Cue) =>
    cue.sentence === around.sentence &&
    (other
      ? within(cue.first, other)
      : right?.rows.length === 1 && cue.first > around.number.last &&
        right.rows[0]!.labels.includes(cue.name) && cue.name !== undefined);
  const otherThan = (cited: Cited, cues: Cue[]) => {
    const context = { ...around, cues };
    const { named } = agreements({ context, cited: [cited], quantity: readQuantity("1")! })
      .find(({ outcome, named }) => outcome === "contradicted" && named) ?? {};
    return named && (named.name?.text ?? showPeriod(named.period!));
  };
  const ours = otherThan(left!, around.cues.filter((cue) => !isOfRight(cue)));
  if (ours) return `The words name ${ours}, but the left side of the claim cites something else`;
  const theirs = right && other && otherThan(
    right,
    around.cues.filter(isOfRight).map((cue) => (
      { ...cue, role: "subject", distance: DISTANCE.clause, isBinding: true }
    )),
  );
  if (theirs) {
    return `The words set it against ${theirs}, but the right side of the claim cites something else`;
  }
  const [now, before] = [left, right].map((side) => side && onlyPeriodOf(side));
  if (
    statement?.kind === "direction" && now?.year !== undefined && before?.year !== undefined &&
    startOf(now) < startOf(before)
  ) {
    return `The claim runs backwards in time, from ${showPeriod(before)} to ${showPeriod(now)}`;
  }
  const isOfChange = movementOf(left!.fields.map(({ name }) => name)) === "down";
  if (statement && !isOfChange && goesOtherWay(claim, statement)) {
    return `"${passage.text.slice(span.start, span.end)}" goes the other way from the claim`;
  }
}

function onlyPeriodOf(cited: Cited): Period | undefined {
  const [only, second] = periodsOf(cited);
  return second ? undefined : only;
}

function goesOtherWay({ left, is, right }: Pinned, statement: Statement): boolean {
  const { test, isNegated, quantifier } = statement;
  const isDenied = isNegated || quantifier?.means === "none" || quantifier?.means === "only";
  if (!test || isDenied || statement.streak || "ofChange" in test || !("name" in left.expr.term)) {
    return false;
  }
  if (test.kind === "rank" && test.place > 1) return false;
  // A number on the right may be a rank or a count, which is higher the lower the thing stands.
  if (typeof right === "number" && right !== 0) return false;
  const extreme = typeof right === "number" ? undefined : right.agg;
  const isUp = is === "=" ? extreme === "max" : is.startsWith(">");
  const isDown = is === "=" ? extreme === "min" : is.startsWith("<");
  return test.sense === "up" ? isDown : test.sense === "down" && isUp;
}

/**
 * Whether a pin settles a statement that the rows alone do not. The words must come out true by its
 * measure, period and step, from the very cells that it compares. It gives no label, since "the rate
 * rose" is not about whichever row suits.
 */
export function settles(
  { claim, cited }: Pin,
  { subject, vocabulary }: { subject: Subject; vocabulary: Vocabulary },
): boolean {
  const [left, right] = cited as [Cited, Cited?];
  const [field] = left.fields;
  const isPlain = [claim.left, claim.right].every((side) =>
    typeof side === "number" || "name" in side.expr.term
  );
  if (!field || !isPlain || !right && !movementOf([field.name])) return false;

  const { statement, clues, periods, around } = subject;
  const isNamed = clues.some(({ name, tokens, strength }) =>
    isMeasure(name) && tokens[0]! >= 0 && strength >= CLEAR
  );
  const measure = { name: field.name, tokens: [-1 - clues.length], strength: 1, at: -1 };
  const { step } = left.table.step;
  const { verdict, cells: [read] } = resolve({
    ...subject,
    clues: isNamed ? clues : [...clues.filter(({ name }) => !isMeasure(name)), measure],
    around: periods.some(({ isBase }) => !isBase) ? around : onlyPeriodOf(left) ?? around,
    steps: new Set([step]),
  }, vocabulary);
  if (verdict !== "true" || read?.step !== step) return false;
  const rows = new Set(read.rows.map((i) => left.table.rows[i]));
  return !goesOtherWay(claim, statement) &&
    cited.every((side) =>
      side.rows.every((row) => rows.has(row)) &&
      side.fields.every(({ column }) => read.columns.includes(column.name))
    );
}
