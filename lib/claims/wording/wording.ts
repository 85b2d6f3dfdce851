/**
 * Checks the words around a number against the cells that its claim cites. It need not understand
 * English: the steps' rows hold the alternatives, and it looks for which of them the words name.
 *
 * `vocabulary.ts` collects those names, `sentences.ts` finds them in the text, and `context.ts` says
 * which go with a number. `agreement.ts`, `units.ts` and `movement.ts` then judge. The right name is not
 * yet the right figure: `figure_kind.ts`, `sides.ts` and `narrowing.ts` set the words against what
 * `computed.ts` says that the claim works out. Silence is never a contradiction, and is reported as not
 * checked.
 */

import type { WordingCheck } from "../../core/result.ts";
import type { LabelSettings } from "../../project/config.ts";
import { isIn, type Period, showPeriod } from "../../prose/periods.ts";
import { writeLike } from "../../prose/quantity.ts";
import type { Occurrence } from "../bind.ts";
import type { Comparison, WrittenNumber } from "../compare_number.ts";
import type { Measure, NumericClaim } from "../measure.ts";
import type { PickRows } from "../rows.ts";
import { agreements } from "./agreement.ts";
import type { Agreement } from "./nearest.ts";
import { type Cell, cellsOf, type Cited, citedBy, numberOf } from "./cited.ts";
import { computedBy, type Doubt } from "./computed.ts";
import { doubtsOfKind } from "./figure_kind.ts";
import { doubtsOfNarrowing } from "./narrowing.ts";
import { doubtsOfSides } from "./sides.ts";
import { contextOf } from "./context.ts";
import { checkMovement } from "./movement.ts";
import { checkUnit } from "./units.ts";
import { type Name, periodOfCell, type Vocabulary } from "./vocabulary.ts";

interface Case {
  claim: NumericClaim;
  occurrence: Occurrence;
  number: WrittenNumber;
  measure: Measure;
  isPaired: boolean;
  vocabulary: Vocabulary;
  pick: PickRows;
  labels?: LabelSettings;
  /** The claim is only proposed, so words that probably say something else rule it out. */
  isProposed?: boolean;
}

/** The comparison of a number, with what its words add. Words that name another cell take its place. */
export function withWording(comparison: Comparison, given: Case): Comparison {
  const { claim, occurrence, number: { quantity, written, span }, measure, isPaired, labels } =
    given;
  const context = contextOf(span, { passage: occurrence.passage, vocabulary: given.vocabulary });
  const cited = citedBy(claim, given);
  const agreed = agreements({ context, cited, quantity });
  const namesMeasure = agreed.some(({ aspect, outcome }) =>
    aspect === "measure" && outcome === "checked"
  );
  const computed = computedBy(claim, cited);
  const read = { claim, context, cited, computed, quantity, written, namesMeasure };
  const doubts = [doubtsOfSides, doubtsOfKind, doubtsOfNarrowing].flatMap((find) => find(read));
  const unit = checkUnit({ ...read, labels });
  const wording = [...agreed, ...unit ? [unit] : []]
    .map(({ aspect, column, outcome }): WordingCheck => ({
      aspect,
      ...column !== undefined && { column },
      outcome: withDoubts(
        outcome,
        doubts.filter((doubt) => doubt.aspect === aspect && doubt.column === column),
      ),
    }));

  if (claim.check_words === false) {
    return { ...comparison, wording: wording.map((one) => ({ ...one, outcome: "not_checked" })) };
  }
  const { actual, direction, verdict } = comparison;
  const held = { verdict: "mismatch", actual, wording, ...direction && { direction } } as const;
  const wrong = agreed.filter(({ outcome }) => outcome === "contradicted");
  if (wrong.length > 0) {
    return { ...held, ...objectionTo(wrong, { ...given, cited, isRight: verdict === "ok" }) };
  }
  if (direction === "contradicted") return { ...comparison, wording };
  const moved = checkMovement({ ...read, span, ends: measure.ends, isPaired });
  if (moved.direction === "contradicted") return { ...held, ...moved };
  if (unit?.message && verdict === "ok") return { ...held, message: unit.message, hint: unit.hint };
  const message = doubts.map(({ objection, suspicion }) =>
    objection ?? (given.isProposed ? suspicion : undefined)
  ).find(Boolean);
  if (message && verdict === "ok") return { ...held, message, hint: REWORD };
  return { ...comparison, ...moved, wording };
}

function withDoubts(outcome: WordingCheck["outcome"], doubts: Doubt[]): WordingCheck["outcome"] {
  if (outcome === "contradicted" || doubts.length === 0) return outcome;
  return doubts.some(({ objection }) => objection) ? "contradicted" : "not_checked";
}

const REWORD =
  'Reword the sentence, or cite what it names. If it is right as it stands, give the claim "check_words": false, and a person signs for it.';

function objectionTo(
  wrong: Agreement[],
  { claim, cited, number, isRight }: Case & { cited: Cited[]; isRight: boolean },
): Pick<Comparison, "message" | "hint"> {
  const { named, held = [], scope, aspect } = wrong[0]!;
  const hint = REWORD;
  const show = (one: Name | Period) => "text" in one ? one.text : showPeriod(one);
  const own = [...new Set(held.map(show))];
  const { written } = number;
  if (!named) {
    return {
      message: `The draft gives ${written} as a total, but it is only ${own[0]}'s`,
      hint: `Name ${own[0]}, or add the rows up with "agg".`,
    };
  }
  const said = show(named.name ?? named.period!);
  const whose = own.length > 2
    ? `${own[0]} and ${own.length - 1} others`
    : own.join(" and ") || "a row with no label";
  if (named.role === "excluded") {
    return { message: `The draft leaves ${said} out, but the claim cites ${whose}`, hint };
  }
  if (scope === "all") {
    return { message: `The words name all of ${said}, but ${written} is only ${whose}'s`, hint };
  }
  if (scope === "part") {
    return { message: `The words name only ${said}, but the claim covers ${whose}`, hint };
  }
  const [cell, second] = cellsOf(cited);
  const isPlain = cell && !second && claim.kind === "value" && "name" in claim.expr.term;
  const opening = !isRight || !isPlain
    ? `The words name ${said}, but the claim cites ${whose}`
    : aspect === "measure"
    ? `${written} is ${whose}`
    : `${written} is ${own.length === 1 ? `${whose}'s` : `for ${whose}`}`;
  if (!isPlain) return { message: opening, hint };
  const meant = namedCell(cell, wrong);
  const value = meant && numberOf(meant)?.times(meant.field.column.times ?? 1);
  const inPoints = number.quantity.unit === "%" ? meant?.field.column.scale ?? 1 : 1;
  const found = value && writeLike(number.quantity, value.times(inPoints));
  const rest = found
    ? `${said} ${aspect === "measure" ? "is" : "had"} ${found}`
    : `${cell.table.step.step} has no such figure for ${said}`;
  return { message: `${opening}; ${rest}`, hint };
}

/** The cell that has what the words name, and is like the cited one in all else that picks a row. */
function namedCell({ table, row, field }: Cell, wrong: Agreement[]): Cell | undefined {
  const named = wrong.flatMap(({ named }) => named ?? []);
  const period = named.find((cue) => cue.period)?.period;
  const measure = named.find(({ dimension }) => dimension === field.name.dimension)?.name ??
    field.name;
  const labels = named.flatMap(({ name }) => name && name !== measure ? name : []);
  const own = periodOfCell(row, field);
  const cells = table.rows.filter((other) => labels.every((name) => other.labels.includes(name)))
    .flatMap((other) =>
      table.fields.filter(({ name }) => name === measure).map((field) => ({
        table,
        row: other,
        field,
      }))
    )
    .filter((cell) => {
      const held = periodOfCell(cell.row, cell.field);
      const wanted = period ?? own;
      return !wanted || (held !== undefined && isIn(held, wanted));
    });
  const likeness = (cell: Cell) =>
    cell.row.labels.filter((name, i) => name === row.labels[i]).length +
    Number(cell.row.period?.year === row.period?.year) / 2;
  const [best, next] = cells.sort((a, b) => likeness(b) - likeness(a));
  return best && (!next || likeness(next) < likeness(best)) ? best : undefined;
}
