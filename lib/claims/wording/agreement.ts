/** Whether the labels, the period and the measure in a number's context are those of its cells. */

import { senseOfName } from "../../prose/context/direction.ts";
import type { Match } from "../../prose/periods.ts";
import { type Cue, DISTANCE } from "./context.ts";
import { currencyAmong } from "./currencies.ts";
import { labelAgreements } from "./label_agreement.ts";
import { type Agreement, type Case, decide, isAccountedFor, isTight, termsOf } from "./nearest.ts";
import { periodAgreement } from "./period_agreement.ts";
import { CLEAR } from "./sentences.ts";
import { mayBePercentage } from "./units.ts";

export function agreements(given: Case): Agreement[] {
  return [...labelAgreements(given), ...periodAgreement(given), ...measureAgreement(given)];
}

/** With one of these, a measure's name may only say what the number is worked out from. */
const DERIVES =
  /^(?:per|average|mean|median|daily|weekly|monthly|share|rate|ratio|margin|change|difference|gap|of|from)$/;

const QUALIFIES = /^(?:average|mean|median|cumulative|date|ytd|forecast|expected|budgeted|target)$/;

function measureAgreement({ context, cited, quantity }: Case): Agreement[] {
  const fields = cited.flatMap(({ fields }) => fields);
  if (fields.length === 0) return [];
  const held = fields.map(({ name }) => name);
  const own = termsOf(held);
  const { sentence, number } = context;
  const cues = context.cues.filter(({ dimension }) =>
    held.some((name) => name.dimension === dimension)
  );
  const isNamed = (at: number) =>
    context.cues.some((cue) => cue.sentence === sentence && cue.tokens.includes(at));
  const next = number.last + (sentence.tokens[number.last + 1]?.word === "-" ? 2 : 1);
  const isMoney = /\p{Sc}/u.test(quantity.style.positive.join(""));
  // In "583 baskets" the measure is named, though not in a word that the rows have.
  const hasOwnNoun = sentence.tokens[next]?.kind === "word" && !isNamed(next) && !isMoney;
  const isBare = context.own.every((token) =>
    token.kind !== "word" || isNamed(sentence.tokens.indexOf(token))
  );
  const isWorkedOut = quantity.unit !== "" || quantity.form === "fraction";

  const match = (cue: Cue): Match => {
    if (held.includes(cue.name!)) return "same";
    if (cue.isPattern) return "other";
    // "A change of 5" describes a claim on a change, even where a column is called that too.
    const isOnlyMovement = cue.tokens.every((i) => senseOfName(cue.sentence.tokens[i]!.word));
    if (isOnlyMovement && cited.some(({ end }) => end)) return;
    const { tokens } = cue.sentence;
    // Long names share words, so part of another one says nothing beside part of the cited one.
    const isScattered = cue.last - cue.first > cue.tokens.length + 3;
    const isRivalled = cue.strength < 0.99 &&
      cues.some((other) =>
        held.includes(other.name!) && other.distance <= Math.max(cue.distance, DISTANCE.clause) &&
        other.tokens.some((i) => !cue.tokens.includes(i))
      );
    if (isScattered || isRivalled) return;
    const isPartOfOwn = cue.tokens.every((i) => own.has(tokens[i]!.term));
    if (isPartOfOwn || isAccountedFor(cue, cited)) return;
    if (
      cue.distance === DISTANCE.attached && cue.first - number.last <= 2 &&
      cue.first > number.last && isTight(cue) && !isWorkedOut
    ) return "other";
    const beside = [tokens[cue.first - 1], tokens[cue.last + 1]].map((token) => token?.word ?? "");
    const rival = cited.flatMap(({ table }) => table.fields).find(({ name }) => name === cue.name)!;
    const isOtherKind = isWorkedOut
      ? !cited.some(({ end }) => end) && !mayBePercentage(rival)
      : isMoney && rival.column.type === "integer" && !currencyAmong(rival.column.name) &&
        fields.some(({ column }) => column.type !== "integer" || currencyAmong(column.name));
    const isFar = cue.distance > DISTANCE.header && !isBare;
    // In "the cost was $9, and 5 orders were returned", "orders" may be `returned_orders`.
    const isAnothers = cue.sentence === sentence && cue.distance >= DISTANCE.earlier &&
      own.has(sentence.tokens[next]?.term ?? "");
    if (
      hasOwnNoun || isAnothers || isOtherKind || isFar ||
      beside.some((word, i) => DERIVES.test(word) && !(i === 1 && /^(?:of|from)$/.test(word)))
    ) return;
    return "other";
  };
  const partSuffices = ({ strength }: Cue) => strength >= CLEAR;
  const decision = decide(cues, { match, held, partSuffices });
  // "Average revenue" is not shown to be the column `revenue`.
  const isQualified = cited.every(({ agg }) => !agg) && cues.some((cue) => {
    const { word = "", term = "" } = cue.sentence.tokens[cue.first - 1] ?? {};
    return held.includes(cue.name!) && QUALIFIES.test(word) && !own.has(term);
  });
  const isOpen = decision.outcome === "checked" && isQualified;
  return [{ aspect: "measure", ...decision, ...isOpen && { outcome: "not_checked" }, held }];
}
