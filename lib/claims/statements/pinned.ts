/** The claim kind `comparison`, which ties a statement to its rows: `[the largest region](#C5)`. */

import { Decimal, toValue } from "../../core/decimal.ts";
import { overlap } from "../../documents/document.ts";
import { showPeriod } from "../../prose/periods.ts";
import { readQuantity } from "../../prose/quantity.ts";
import type { Occurrence } from "../bind.ts";
import type { Claim } from "../claim.ts";
import type { Comparison } from "../compare_number.ts";
import { measure, showNumber } from "../measure.ts";
import type { PickRows } from "../rows.ts";
import type { Vocabulary } from "../wording/vocabulary.ts";
import { agreements } from "../wording/agreement.ts";
import { citedBy } from "../wording/cited.ts";
import { contextOf, type Cue } from "../wording/context.ts";
import { sentencesOf } from "../wording/sentences.ts";
import { within } from "./clues.ts";
import { movementOf } from "./facts.ts";
import { spanOf, type Statement, statementsIn } from "./find.ts";

interface Sources {
  pick: PickRows;
  vocabulary: Vocabulary;
}

type Pinned = Claim & { kind: "comparison" };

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
      'Make "left" what the sentence is about. If it is right as it stands, give the claim "check_words": false, and a person signs for it.',
  };
}

/** A comparison that holds backs only the words that are about its left side, and go its way. */
function objectionTo(
  claim: Pinned,
  { occurrence, ...sources }: Sources & { occurrence: Occurrence },
): string | undefined {
  const { passage } = occurrence;
  const { vocabulary } = sources;
  const statement = sentencesOf(passage, vocabulary).filter((one) => overlap(one, occurrence))
    .flatMap(statementsIn).find(({ trigger, sentence }) =>
      overlap(spanOf(trigger, sentence), occurrence)
    );
  const span = statement ? spanOf(statement.trigger, statement.sentence) : occurrence;
  const [left, right] = citedBy(claim, sources);
  const cited = [left!];
  const around = contextOf(span, { passage, vocabulary });
  // In "North outsold South" or "North beat South", the last name is the right side's.
  const other = statement?.test?.kind === "comparison" ? statement.test.other : undefined;
  const isOfRight = (cue: Cue) =>
    cue.sentence === around.sentence &&
    (other
      ? within(cue.first, other)
      : right?.rows.length === 1 && cue.first > around.number.last &&
        right.rows[0]!.labels.includes(cue.name) && cue.name !== undefined);
  const context = { ...around, cues: around.cues.filter((cue) => !isOfRight(cue)) };
  const { named } = agreements({ context, cited, quantity: readQuantity("1")! })
    .find(({ outcome, named }) => outcome === "contradicted" && named) ?? {};
  if (named) {
    const said = named.name?.text ?? showPeriod(named.period!);
    return `The words name ${said}, but the left side of the claim cites something else`;
  }
  const isOfChange = movementOf(left!.fields.map(({ name }) => name)) === "down";
  if (statement && !isOfChange && goesOtherWay(claim, statement)) {
    return `"${passage.text.slice(span.start, span.end)}" goes the other way from the claim`;
  }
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
