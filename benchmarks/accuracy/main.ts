/**
 * How many of the wrong numbers in machine-written basketball reports `cite` finds, and how many of
 * those that it flags are wrong. docs/measurements.md gives the method.
 *
 *     deno run -A benchmarks/accuracy/main.ts FOLDER [--tuning]
 */

import { join } from "node:path";
import { proposeClaims } from "../../lib/claims/cite/propose.ts";
import type { Row } from "../../lib/core/value.ts";
import { overlap, type Span } from "../../lib/documents/document.ts";
import { readDocument } from "../../lib/documents/formats.ts";
import { doneStep } from "../in_memory.ts";
import config from "./tieout.config.ts";

interface Game {
  text: string;
  teams: Row[];
  players: Row[];
  errors: (Span & { type: string })[];
}

function flagsIn({ text, teams, players }: Game): Span[] {
  const draft = {
    document: readDocument({ file: "draft.md", text }),
    claims: [],
    labels: config.labels,
  };
  const steps = [doneStep("teams", teams), doneStep("players", players)];
  return proposeClaims(draft, { steps, vars: {} }).filter((one) => one.contradicted_by);
}

function printFigures(title: string, games: Game[]): void {
  const marked = games.map((game) => ({
    flags: flagsIn(game),
    errors: game.errors.filter(({ type }) => type === "NUMBER"),
  }));
  const matched = (some: Span[], others: Span[]) =>
    some.map((one) => others.some((other) => overlap(one, other)));
  const share = (outcomes: boolean[]) => {
    const { length } = outcomes.filter(Boolean);
    return `${(length / outcomes.length).toFixed(3)} (${length} of ${outcomes.length})`;
  };
  console.log(`${title}, ${games.length} reports`);
  console.log(
    `  recall     ${share(marked.flatMap(({ errors, flags }) => matched(errors, flags)))}`,
  );
  console.log(
    `  precision  ${share(marked.flatMap(({ errors, flags }) => matched(flags, errors)))}`,
  );
}

const [folder, only] = Deno.args;
if (!folder) {
  console.error("Name the folder that holds the Accuracy Shared Task's games.jsonl.");
  Deno.exit(2);
}
const lines = Deno.readTextFileSync(join(folder, "games.jsonl")).trim().split("\n");
const half = (parity: number) =>
  lines.filter((_, i) => i % 2 === parity).map((line) => JSON.parse(line));
printFigures("Tuning half", half(0));
if (only !== "--tuning") printFigures("Held-out half", half(1));
