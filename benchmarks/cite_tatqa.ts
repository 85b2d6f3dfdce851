/**
 * How often `cite` finds the true derivation of a TAT-QA answer, and how often it offers a source
 * for a number that has none. docs/measurements.md gives the method.
 *
 *     deno run -A benchmarks/cite_tatqa.ts FOLDER
 */

import type { Claim, Reference } from "../lib/claims/claim.ts";
import { proposeClaims } from "../lib/claims/cite/propose.ts";
import { isNumericClaim, measure } from "../lib/claims/measure.ts";
import { cellOf, type PickRows, rowPicker } from "../lib/claims/rows.ts";
import { readDocument } from "../lib/documents/formats.ts";
import { seededRandom } from "../lib/stats/random.ts";
import { between, type Random } from "./city/chance.ts";
import { readClaims } from "./in_memory.ts";
import { type Context, holdersOf, type Question, readContexts } from "./tatqa.ts";

const SEED = 2026;
/** The ranking was developed on this many contexts, from the start of the file. */
const DEVELOPMENT_CONTEXTS = 40;

interface Trial {
  /** The true derivation's place among the candidates, from 0, or -1. */
  rank: number;
  isOffered: boolean;
  /** No operand's value stands in a second cell. */
  isUnambiguous: boolean;
  madeUp: { digits: number; isOffered: boolean };
}

function runTrial(
  question: Question,
  { context, random }: { context: Context; random: Random },
): Trial {
  const pick = rowPicker(context.steps, {});
  const truth = signatureOf(readClaims([question.claim])[0]!, pick);
  const candidatesFor = (text: string) => proposalsFor(text, { question, context });
  const candidates = candidatesFor(question.claim.text);
  const madeUp = makeUp(question.claim.text, random);
  return {
    rank: candidates.findIndex((candidate) => signatureOf(candidate, pick) === truth),
    isOffered: candidates.length > 0,
    isUnambiguous: question.operands.every(({ value }) =>
      holdersOf(Math.abs(value), context.cells).length === 1
    ),
    madeUp: { digits: significantDigits(madeUp), isOffered: candidatesFor(madeUp).length > 0 },
  };
}

function proposalsFor(
  text: string,
  { question, context }: { question: Question; context: Context },
): Claim[] {
  const document = readDocument({ file: "draft.md", text: sentenceOf(question.question, text) });
  const draft = { document, claims: [] };
  const suggestions = proposeClaims(draft, { steps: context.steps, vars: {} });
  const candidates = suggestions.findLast((one) => one.text === text)?.candidates ?? [];
  return candidates.flatMap((candidate) => readClaims([candidate]));
}

/** "What was the change in sales?" becomes "The change in sales was 7." */
function sentenceOf(question: string, answer: string): string {
  const asked = question.trim().replace(/\s*[?.]$/, "");
  const [, verb, subject] = /^(?:what|how much) (is|was|are|were) (.+)$/i.exec(asked) ?? [];
  if (!subject) return `${asked}: ${answer}.`;
  return `${subject.charAt(0).toUpperCase()}${subject.slice(1)} ${verb} ${answer}.`;
}

/** Another number with the same sign, unit, leading zeros and length. */
function makeUp(answer: string, random: Random): string {
  const first = answer.search(/[1-9]|0%?$/);
  while (true) {
    const drawn = answer.replace(/\d/g, (digit, at: number) => {
      if (at < first) return digit;
      return String(between(random, [at === first ? 1 : 0, 9]));
    });
    if (drawn !== answer) return drawn;
  }
}

function significantDigits(text: string): number {
  return text.replace(/\D/g, "").replace(/^0+/, "").length;
}

/**
 * Equal for two claims that read cells of the same sizes and give the same unrounded value. TAT-QA
 * does not say which cell an operand is, so any cell of its size counts.
 */
function signatureOf(claim: Claim, pick: PickRows): string {
  if (!isNumericClaim(claim)) return claim.kind;
  const sizes = new Map<string, number>();
  for (const reference of referencesOf(claim)) {
    const picked = pick(reference);
    for (const row of picked.rows) {
      for (const name of reference.expr.names) {
        const size = Math.abs(Number(cellOf(name, { picked, row }).value));
        sizes.set(JSON.stringify([reference.step, row.item, name.name]), size);
      }
    }
  }
  const value = measure(claim, pick).value.toSignificantDigits(12);
  return `${[...sizes.values()].sort((a, b) => a - b)} give ${value}`;
}

function referencesOf(claim: Claim): Reference[] {
  if (claim.kind === "value") return [claim];
  if (claim.kind === "formula") return Object.values(claim.inputs);
  return "from" in claim ? [claim.from, claim.to] : [];
}

function figuresOf(trials: Trial[]): Record<string, string> {
  const share = (among: Trial[], holds: (trial: Trial) => boolean) => {
    const count = among.filter(holds).length;
    return `${count} of ${among.length} (${Math.round(count / among.length * 100)}%)`;
  };
  const isFirst = ({ rank }: Trial) => rank === 0;
  const isFooled = ({ madeUp }: Trial) => madeUp.isOffered;
  const withDigits = (min: number, max: number) =>
    trials.filter(({ madeUp }) => madeUp.digits >= min && madeUp.digits <= max);
  return {
    "true derivation first": share(trials, isFirst),
    "  where each operand is in one cell": share(
      trials.filter((one) => one.isUnambiguous),
      isFirst,
    ),
    "true derivation offered, not first": share(trials, ({ rank }) => rank > 0),
    "only other sources offered": share(trials, ({ rank, isOffered }) => rank < 0 && isOffered),
    "nothing offered": share(trials, ({ isOffered }) => !isOffered),
    "made-up number given a source": share(trials, isFooled),
    "  of 1 or 2 significant digits": share(withDigits(1, 2), isFooled),
    "  of 3": share(withDigits(3, 3), isFooled),
    "  of 4 or more": share(withDigits(4, Infinity), isFooled),
  };
}

function printFigures(title: string, trials: Trial[]): void {
  console.log(title);
  for (const [name, figure] of Object.entries(figuresOf(trials))) {
    console.log(`  ${name.padEnd(38)}${figure}`);
  }
}

const [folder] = Deno.args;
if (!folder) {
  console.error("Name the folder that holds TAT-QA's contexts.jsonl.");
  Deno.exit(2);
}
const random = seededRandom(SEED);
const trials = readContexts(folder).map((context) =>
  context.questions.map((question) => runTrial(question, { context, random }))
);
printFigures("Development contexts", trials.slice(0, DEVELOPMENT_CONTEXTS).flat());
printFigures("Held-out contexts", trials.slice(DEVELOPMENT_CONTEXTS).flat());
