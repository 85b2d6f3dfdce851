/**
 * How often a sentence of HiTab is held with its own number and with a neighbouring cell's, and how
 * often `cite` finds its cell. docs/measurements.md gives the method.
 *
 *     deno run -A benchmarks/hitab_sentences.ts FOLDER [--tuning]
 */

import { claimToKeep, proposeClaims } from "../lib/claims/cite/propose.ts";
import { judgeDraft } from "../lib/claims/judge.ts";
import { rowPicker } from "../lib/claims/rows.ts";
import { readDocument } from "../lib/documents/formats.ts";
import {
  type Cell,
  type HiTabTable,
  type Lookup,
  lookupsIn,
  neighboursOf,
  readTables,
  withValueOf,
} from "./hitab.ts";
import { readClaims } from "./in_memory.ts";

function trial(lookup: Lookup, table: HiTabTable) {
  const evidence = { steps: [table.step], vars: {}, quoted: () => undefined };
  const citing = (cell: Cell) => {
    const { text, number } = withValueOf(cell, lookup);
    const document = readDocument({ file: "draft.md", text });
    const { claims, statements = [] } = judgeDraft(
      { document, claims: readClaims([table.claimOn(cell, number)]) },
      evidence,
    );
    const has = (wanted: string) => statements.some(({ verdict }) => verdict === wanted);
    const isHeld = claims[0]!.verdict !== "ok" || has("false");
    return { number, isHeld, isUnresolved: has("unresolved") };
  };
  const own = citing(lookup.cell);
  const swaps = neighboursOf(lookup.cell, table).map(citing)
    .filter(({ number }) => number !== own.number);

  const document = readDocument({ file: "draft.md", text: lookup.text });
  const suggestion = proposeClaims({ document, claims: [] }, evidence)
    .find(({ start }) => start === lookup.numeral.source.start);
  const [first] = suggestion?.candidates ?? [];
  const rows = first?.kind === "value" && !first.agg
    ? rowPicker(evidence.steps, {})({ step: first.step, where: first.where ?? {} }).indexes
    : [];
  const isFirst = rows[0] === table.cells.indexOf(lookup.cell);
  const isKept = suggestion !== undefined && claimToKeep(suggestion) !== undefined;
  return { own, swaps, isFirst, isKept, isContradicted: Boolean(suggestion?.contradicted_by) };
}

function printFigures(title: string, tables: HiTabTable[]): void {
  const trials = tables.flatMap((table) => lookupsIn(table).map((lookup) => trial(lookup, table)));
  const figures = {
    "a neighbour's number is held": trials.flatMap(({ swaps }) => swaps.map((one) => one.isHeld)),
    "the true sentence is held": trials.map(({ own }) => own.isHeld),
    "the true sentence has a statement to sign": trials.map(({ own }) => own.isUnresolved),
    "cite puts the annotators' cell first": trials.map(({ isFirst }) => isFirst),
    "cite calls the true number contradicted": trials.map(({ isContradicted }) => isContradicted),
    "cite --write saves a claim": trials.map(({ isKept }) => isKept),
    "  and it is for that cell": trials.filter(({ isKept }) => isKept).map((one) => one.isFirst),
  };
  console.log(title);
  for (const [name, outcomes] of Object.entries(figures)) {
    const { length } = outcomes.filter(Boolean);
    const percent = (length / outcomes.length * 100).toFixed(1);
    console.log(`  ${name.padEnd(44)}${length} of ${outcomes.length} (${percent}%)`);
  }
}

const [folder, only] = Deno.args;
if (!folder) {
  console.error("Name the folder that holds HiTab's tables.jsonl.");
  Deno.exit(2);
}
const tables = readTables(folder);
printFigures("Tuning half", tables.filter(({ isHeldOut }) => !isHeldOut));
if (only !== "--tuning") printFigures("Held-out half", tables.filter(({ isHeldOut }) => isHeldOut));
