/** Scripted answers, written and judged in memory as the narrator's are. */

import { parseClaims } from "../../../lib/claims/claim.ts";
import { judgeDraft } from "../../../lib/claims/judge.ts";
import { markdown } from "../../claims/support.ts";
import { toRows } from "../../../lib/core/value.ts";
import { scoreOutcome } from "../../../lib/copilot/eval/score.ts";
import { citableResults } from "../../../lib/copilot/narrator/cells.ts";
import { compose } from "../../../lib/copilot/narrator/compose.ts";

/** Its columns are named c0, c1 and so on, and typed by their values. */
export function table(rows, more = {}) {
  const columns = rows[0].map((_, i) => (
    { name: `c${i}`, type: rows.some((row) => typeof row[i] === "string") ? "text" : "float" }
  ));
  return { columns, rows, isRounded: false, ...more };
}

/** `write` is the narrator's text, or makes it from the rows of cells that it is shown. */
export function released(write, results) {
  const steps = results.map((result, i) => ({
    step: `S${i + 1}`,
    kind: "query",
    status: "done",
    reads: ["t"],
    depends_on: [],
    columns: result.columns,
    rows: toRows(result),
  }));
  const citable = citableResults(steps);
  const reply = typeof write === "string" ? write : write(citable.flatMap(({ shown }) => shown));
  const { text, citations, faults } = compose(reply, {
    question: "",
    results: citable,
    locale: "en",
  });
  if (faults.length > 0) throw new Error(faults.join("\n"));
  const placeOf = () => ({ file: "draft.md", line: 1 });
  // Scoring must catch a swap by itself, for an answer whose words the checks cannot read.
  const declared = citations.map(({ claim }) => ({
    value: { ...claim, check_words: false },
    placeOf,
  }));
  const claims = parseClaims(declared, { problems: [], vars: {} });
  const draft = { document: markdown(text), claims, locale: "en" };
  const judged = judgeDraft(draft, { steps, vars: {}, quoted: () => undefined });
  const result = { steps, text: judged.filled.document.text, claims: judged.claims, blocks: [] };
  return { status: "released", result };
}

/** "right", or why it is wrong. */
export function markOf(ending, golds, question = {}) {
  const { verdict, cause } = scoreOutcome(ending, { golds, question: { text: "", ...question } });
  return cause ?? verdict;
}
