/** The words of a note that say which way something moved, and the two cells that show it. */

import { flatCell } from "../../../core/value.ts";
import { capitalized } from "../../../core/wording.ts";
import {
  type Direction,
  directionOf,
  levelDirectionOf,
  ordersIn,
} from "../../../prose/context/direction.ts";
import type { Numeral } from "../../../prose/scan.ts";
import type { ClaimInput, Reference, Selection } from "../../claim.ts";
import { statementsIn } from "../../statements/find.ts";
import { cellsOf, citedBy, seriesOf } from "../../wording/cited.ts";
import { type Sentence, spanOf } from "../../wording/sentences.ts";
import type { Table, TableRow } from "../../wording/vocabulary.ts";
import { OPPOSITES } from "../format.ts";
import type { LiveWords, Note, Use } from "../note.ts";

type End = Extract<ClaimInput, { kind: "direction" }>["from"] & Selection;

/** A word, by its index among its sentence's tokens. It has no `ends` if no two cells show it. */
interface Movement {
  at: number;
  ends?: [from: End, to: End];
  use?: Use;
}

export interface DirectionWord extends Pick<LiveWords, "sentence" | "span"> {
  /** Absent if the word cannot be filled in. */
  claim?: LiveWords["claim"];
  /** The number that it governs. */
  use?: Use;
}

/** `live` gives a selection's conditions as the template has them in that sentence. */
export function directionWordsIn(
  note: Note,
  live: (selection: Selection, sentence: Sentence) => Selection["where"],
): DirectionWord[] {
  const cited = new Map(note.uses.flatMap((use) => use.numeral ? [[use.numeral, use]] : []));
  const passages = new Set(note.uses.map(({ sentence }) => sentence.passage));
  const orders = new Map([...passages].flatMap(ordersIn).map((order) => [order.to, order]));
  const endOfNumeral = (numeral: Numeral) => {
    const claim = cited.get(numeral)?.claim;
    return claim?.kind === "value" ? endOf(claim) : undefined;
  };
  const governing = (use: Use): Movement[] => {
    const { claim, numeral, sentence: { passage }, result } = use;
    if (!numeral) return [];
    const [amount, order] = [directionOf(passage, numeral), orders.get(numeral)];
    const level = levelDirectionOf(passage, numeral);
    const found: [Direction | undefined, (End | undefined)[]][] = [
      [
        amount,
        "from" in claim ? [claim.from, claim.to].map(endOf) : [],
      ],
      [order?.direction, order ? [order.from, order.to].map(endOfNumeral) : []],
      [level, level && !order && result.direction === "checked" ? sincePrevious(use, note) : []],
    ];
    return found.flatMap(([direction, [from, to]]) => {
      const at = direction && !direction.negated ? indexOf(direction, use) : -1;
      return at < 0 ? [] : { at, use, ...from && to && { ends: [from, to] as Movement["ends"] } };
    });
  };

  return note.sentences.flatMap((sentence) => {
    const movements = [...note.usesIn(sentence).flatMap(governing), ...stated(sentence, note)];
    return Array.from(Map.groupBy(movements, ({ at }) => at), ([at, alike]) => {
      const { ends, use } = alike.find(({ ends }) => ends) ?? alike[0]!;
      const { span, format } = wordsAt(at, sentence);
      const [from, to] = ends?.map((end) => ({ ...end, where: live(end, sentence) })) ?? [];
      const claim = format && from && to
        ? { kind: "direction", format, from, to } as const
        : undefined;
      return { sentence, span, claim, use };
    });
  });
}

function endOf({ step, where, expr, agg }: Reference): End {
  return { step, where, expr: expr.text, ...agg && { agg } };
}

/** The nearest of the sentence's tokens that is the word. */
function indexOf({ word }: Direction, { sentence: { tokens }, numeral }: Use): number {
  const distance = (at: number) => Math.abs(tokens[at]!.start - numeral!.start);
  return [...tokens.keys()].filter((at) => tokens[at]!.word === word)
    .sort((a, b) => distance(a) - distance(b))[0] ?? -1;
}

function endAt(row: TableRow, { table, column }: { table: Table; column: string }): End {
  const keys = table.step.columns.filter((one) =>
    !table.fields.some((field) => field.column === one)
  );
  const where = Object.fromEntries(keys.map((key) => [key.name, flatCell(row.values, key)]));
  const expr = /^[a-z_]\w*$/i.test(column) ? column : `"${column}"`;
  return { step: table.step.step, where, expr };
}

/** For "rose to 5": the same cell one period earlier, and the cell itself. */
function sincePrevious({ claim }: Use, { sources }: Note): End[] {
  const [cell] = cellsOf(citedBy(claim, sources));
  const series = cell && !cell.field.group ? seriesOf(cell) : [];
  const at = series.findIndex(({ row, field }) => row === cell!.row && field === cell!.field);
  return series.slice(Math.max(0, at - 1), at + 1)
    .map(({ table, row, field }) => endAt(row, { table, column: field.column.name }));
}

/** Those with no number of their own, as in "South's revenue rose". */
function stated(sentence: Sentence, note: Note): Movement[] {
  return statementsIn(sentence).flatMap(({ kind, trigger, isNegated, quantifier }) => {
    if (kind !== "direction" || isNegated || quantifier) return [];
    const [cells] = note.trueStatement(sentence, spanOf(trigger, sentence))?.cells ?? [];
    if (!cells) return [];
    const table = note.sources.vocabulary.tables.get(cells.step)!;
    const [column, other] = cells.columns;
    const field = table.fields.find((one) => one.column.name === column);
    const rows = cells.rows.map((at) => table.rows[at]!);
    const series = field && !other && rows.length === 2
      ? seriesOf({ table, row: rows[0]!, field }).filter(({ row }) => rows.includes(row))
      : [];
    const [from, to] = series.map(({ row }) => endAt(row, { table, column: column! }));
    return { at: trigger.first, ...from && to && { ends: [from, to] as Movement["ends"] } };
  });
}

/** "An increase" takes its article along, since its opposite has another. */
function wordsAt(at: number, sentence: Sentence): Pick<LiveWords, "span"> & { format?: string } {
  const [before, { word }, after] = [
    sentence.tokens[at - 1],
    sentence.tokens[at]!,
    sentence.tokens[at + 1],
  ];
  const first = /^an?$/.test(before?.word ?? "") ? at - 1 : at;
  const isCounted = after?.kind === "word" && after.word.endsWith("s");
  const pair = word === "more" && !isCounted
    ? ["more", "less"]
    : OPPOSITES.find((one) => one.includes(word));
  const isCapital = /^\p{Lu}/u.test(sentence.tokens[first]!.text);
  const format = pair?.map((one) =>
    first === at ? one : `${/^[aeiou]/.test(one) ? "an" : "a"} ${one}`
  )
    .map((one) => isCapital ? capitalized(one) : one).join("/");
  return { span: spanOf({ first, last: at }, sentence), format };
}
