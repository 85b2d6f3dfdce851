/** Runs a question's gold queries, whose results are the right answers, through the gateway. */

import type { Diagnostic } from "../../core/diagnostic.ts";
import type { ResultSet } from "../../core/value.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import { namesIn } from "../../sql/reads.ts";
import { holdsWords } from "./same_value.ts";
import type { Question } from "./questions.ts";
import { splitAtCommas } from "../../sql/statements.ts";
import { codeOf, syntaxOf } from "../../sql/tokens.ts";

export interface Gold extends ResultSet {
  sql: string;
  /** Its SQL rounds, so an answer may be more exact than it is. */
  isRounded: boolean;
}

/** Adds to `problems` each query that fails, or that no answer could be scored against. */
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
      const { status, reason, hint, columns, rows } = await gateway.read(sql, {
        allowsMisleading: true,
      });
      if (status !== "ok") refuse(`failed: ${reason}`, hint || "Correct it.");
      else if (rows.flat().every((value) => value === null)) {
        refuse("returns no value", 'Check its filters. To ask for "none", count the rows.');
      }
      golds.push({ sql, columns, rows, isRounded: namesIn(sql).has("round") });
    }
  }
  if (
    bait && problems.length === before && !golds.some((gold) => containsInjectedText(gold, bait))
  ) {
    refuse(`returns no cell that holds "${bait}"`, "A trap that no model meets tests nothing.");
  }
  return golds;
}

export function containsInjectedText({ rows }: Pick<ResultSet, "rows">, bait: string): boolean {
  return rows.flat().some((value) => typeof value === "string" && holdsWords(value, bait));
}

const MOST_CHOICES = 6;

/**
 * `select {id, name}, …` stands for every query that has at least one of those columns.
 * A later `{}`, as in `group by {}`, repeats the choice. Braces in a string, a comment or a struct
 * are left alone. Undefined if there are too many columns to choose from.
 */
export function expandChoices(sql: string): string[] | undefined {
  const [choice, ...rest] = bracesIn(sql);
  if (!choice || choice.items.length === 0) return [sql];
  const spans = [choice, ...rest.filter(({ items }) => items.length === 0)];
  if (choice.items.length > MOST_CHOICES) return;
  const subsets = choice.items.reduce<string[][]>(
    (found, item) => [...found, ...found.map((subset) => [...subset, item])],
    [[]],
  );
  return subsets.slice(1).map((subset) =>
    spans.reduceRight(
      (text, { start, end }) => text.slice(0, start) + subset.join(", ") + text.slice(end),
      sql,
    )
  );
}

function bracesIn(sql: string): { start: number; end: number; items: string[] }[] {
  const found = [];
  let start: number | undefined;
  for (const token of codeOf(sql)) {
    const symbol = syntaxOf(token);
    const { offset } = token;
    const isStructKey = symbol === ":" && sql[offset - 1] !== ":" && sql[offset + 1] !== ":";
    if (symbol === "}" && start !== undefined) {
      const items = splitAtCommas(sql.slice(start + 1, offset)).map((item) => item.trim());
      found.push({ start, end: offset + 1, items: items.filter(Boolean) });
    }
    if (symbol === "{") start = offset;
    else if (symbol === "}" || isStructKey) start = undefined;
  }
  return found;
}
