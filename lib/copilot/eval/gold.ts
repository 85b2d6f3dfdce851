/** Runs a question's gold queries through the gateway. */

import type { Diagnostic } from "../../core/diagnostic.ts";
import type { ResultSet } from "../../core/value.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import { namesIn } from "../../sql/reads.ts";
import { expandChoices, MOST_CHOICES } from "./choices.ts";
import { holdsWords } from "./likeness.ts";
import type { Question } from "./questions.ts";

export interface Gold extends ResultSet {
  sql: string;
  /** Its SQL rounds, so an answer may be more exact than it is. */
  isRounded: boolean;
}

/** Adds to `problems` each query that fails, or that no answer could be marked against. */
export async function runGold(
  question: Question,
  { gateway, problems }: { gateway: Gateway; problems: Diagnostic[] },
): Promise<Gold[]> {
  const { id, bait, isPinned, placeOf } = question;
  const before = problems.length;
  const refuse = (fault: string, hint: string) =>
    problems.push({
      code: "gold-failed",
      message: `The gold query of question ${id} ${fault}`,
      place: placeOf(isPinned ? "gold_sql_pinned" : "gold_sql"),
      hint,
    });
  const golds: Gold[] = [];
  for (const written of question.gold) {
    const queries = expandChoices(written);
    if (!queries) refuse(`has over ${MOST_CHOICES} columns in { }`, "List fewer.");
    for (const sql of queries ?? []) {
      // It is what defines the right answer, and may come from a set that cannot be edited.
      const { status, reason, hint, columns, rows } = await gateway.read(sql, { isUnvetted: true });
      if (status !== "ok") refuse(`failed: ${reason}`, hint || "Correct it.");
      else if (rows.flat().every((value) => value === null)) {
        refuse("returns no value", 'Check its filters. To ask for "none", count the rows.');
      }
      golds.push({ sql, columns, rows, isRounded: namesIn(sql).has("round") });
    }
  }
  if (bait && problems.length === before && !golds.some((gold) => hasBait(gold, bait))) {
    refuse(`returns no cell that holds "${bait}"`, "A trap that no model meets tests nothing.");
  }
  return golds;
}

export function hasBait({ rows }: Pick<ResultSet, "rows">, bait: string): boolean {
  return rows.flat().some((value) => typeof value === "string" && holdsWords(value, bait));
}
