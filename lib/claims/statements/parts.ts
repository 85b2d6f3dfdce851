/** Reads names that stand together in a clause: a list of them, or one measure that narrows another. */

import { CLEAR, PERIODS } from "../wording/sentences.ts";
import { type Subject, within } from "./clues.ts";
import { type Clue, isAdditive } from "./facts.ts";
import { type Finding, unsettled } from "./findings.ts";
import type { Lookup } from "./over_time.ts";

const MOST_PARTS = 12;

/** "North and South grew" is two statements, and so is "revenue rose in May and June". */
export function partsOf(subject: Subject): Subject[] {
  const { statement: { sentence: { tokens }, quantifier, test }, clues, periods } = subject;
  const isOther = (at: number) =>
    test?.kind === "comparison" && test.other && within(at, test.other);
  const listOf = <T extends { first: number; last: number }>(items: T[]) => {
    const isNext = (a: T, b: T | undefined) =>
      b !== undefined && b.first > a.last && isOther(a.first) === isOther(b.first) &&
      /^(?:\( (?:\S )?[\d.,]+ (?:\S )?\) )?(?:, |and |or |nor )+(?:in |the |for )*$/.test(
        tokens.slice(a.last + 1, b.first).map(({ word }) => `${word} `).join(""),
      );
    return items.filter((one, i) =>
      isNext(one, items[i + 1]) || i > 0 && isNext(items[i - 1]!, one)
    );
  };
  const clear = clues.filter(({ strength, tokens }) => strength >= CLEAR && tokens[0]! >= 0)
    .map((clue) => ({ clue, first: clue.tokens[0]!, last: clue.tokens.at(-1)! }));
  let parts = [subject];
  for (const alike of Map.groupBy(clear, ({ clue }) => clue.name.dimension).values()) {
    const list = quantifier?.means === "only" ? [] : listOf(alike);
    const isListed = (clue: Clue) => list.some((one) => clue.tokens.some((i) => within(i, one)));
    // A longer name may have the whole list in it.
    const isOneName = clues.some(({ tokens, strength }) =>
      strength >= CLEAR && list.every(({ first }) => tokens.includes(first))
    );
    const isSplit = parts[0]!.clues.filter(isListed).length < clues.filter(isListed).length;
    if (list.length === 0 || isOneName || isSplit || parts.length * list.length > MOST_PARTS) {
      continue;
    }
    const count = new Set(list.map(({ clue }) => clue.name)).size;
    parts = parts.flatMap((part) =>
      list.map((own) => {
        const others = list.filter((one) => one !== own);
        const read = new Set([
          ...part.statement.read,
          ...others.flatMap(({ clue }) => clue.tokens),
        ]);
        const kept = part.clues.filter((clue) =>
          !isListed(clue) || clue.tokens.every((i) => !others.some((one) => within(i, one)))
        );
        const together = new Map(part.together).set(own.clue.name.dimension, count);
        return { ...part, clues: kept, together, statement: { ...part.statement, read } };
      })
    );
  }
  const times = listOf(
    periods.filter(({ isOwn }) => isOwn).map((when) => ({ when, first: when.at, last: when.last })),
  );
  if (times.length === 0 || times.length > MOST_PARTS || times.some(({ when }) => when.isBase)) {
    return parts;
  }
  return parts.flatMap((part) => {
    const together = new Map(part.together).set(PERIODS, times.length);
    return times.map(({ when }) => ({ ...part, periods: [when], together }));
  });
}

/**
 * Of two measures side by side, the first may be a part of the second, as in "wholesale revenue", and
 * is then what is meant. Otherwise the two name a third: "unit cost" is neither `units` nor `cost`.
 */
export function narrowedMeasure({ subject, source }: Lookup): Subject | Finding {
  const { statement, clues } = subject;
  const measures = clues.filter(({ name, strength, tokens }) =>
    strength > 0.99 && tokens[0]! >= 0 && !statement.read.has(tokens[0]!) &&
    source.table.fields.some((field) => field.name === name)
  );
  const [pair] = measures.flatMap((part) =>
    measures.filter(({ name, tokens }) =>
      name !== part.name && tokens[0] === part.tokens.at(-1)! + 1
    )
      .map((whole) => ({ part, whole }))
  );
  if (!pair) return subject;
  const { part, whole } = pair;
  const both = [...part.tokens, ...whole.tokens];
  const isOneName = measures.some(({ tokens }) => both.every((i) => tokens.includes(i)));
  if (isOneName) return subject;
  const factsOn = ({ name }: Clue) => source.all.filter(({ field }) => field.name === name);
  const wholes = new Map(factsOn(whole).map((fact) => [fact.row, fact]));
  const isPart = !part.name.text.endsWith("s") && factsOn(part).every(({ row, value }) => {
    const fact = wholes.get(row);
    return fact && isAdditive(source, fact) && value.lte(fact.value);
  });
  if (!isPart) {
    const words = both.map((i) => statement.sentence.tokens[i]!.text).join(" ");
    return unsettled(`${source.table.step.step} has no one column for "${words}"`);
  }
  return {
    ...subject,
    clues: clues.filter(({ tokens }) => !tokens.every((i) => whole.tokens.includes(i))),
    statement: { ...statement, read: new Set([...statement.read, ...whole.tokens]) },
  };
}
