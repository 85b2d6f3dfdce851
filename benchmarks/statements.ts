/**
 * How often HiTab's superlatives and comparisons are resolved from their tables, and how often any
 * other of its sentences, which are all true, is called false.
 *
 *     deno run -A benchmarks/statements.ts FOLDER [--tuning] [--show]
 */

import { judgeDraft } from "../lib/claims/judge.ts";
import type { StatementResult } from "../lib/core/result.ts";
import { readDocument } from "../lib/documents/formats.ts";
import { type HiTabTable, readTables } from "./hitab.ts";

/** The first of each list's opposites is the one that is swapped in. */
const OPPOSITES = [
  ["more", "less fewer"],
  ["higher greater", "lower"],
  ["larger bigger", "smaller"],
  ["longer", "shorter"],
  ["faster", "slower"],
  ["better", "worse"],
  ["most", "least fewest"],
  ["highest greatest", "lowest"],
  ["largest biggest", "smallest"],
  ["longest", "shortest"],
  ["fastest", "slowest"],
  ["top", "bottom"],
  ["majority", "minority"],
].map((pair) => pair.map((words) => words.split(" ")));
const OPPOSITE = new Map(
  OPPOSITES.flatMap(([up, down]) => [
    ...up!.map((word) => [word, down![0]!] as const),
    ...down!.filter((word) => word !== "minority").map((word) => [word, up![0]!] as const),
  ]),
);

/** The sentence with its direction word turned round, and where that word stands. */
export function reversed(text: string): { text: string; at: number } | undefined {
  const words = Array.from(text.matchAll(/(?<!\b(?:at|or|and) )\b[a-z]+\b/g))
    .filter(([word]) => OPPOSITE.has(word));
  const than = text.search(/\b(?:than|compared)\b/);
  const word =
    words.find(({ 0: word, index }) => text.startsWith(" likely", index + word.length)) ??
      words.findLast(({ index }) => index < than) ?? words.find(([word]) => word.endsWith("st")) ??
      words[0];
  if (!word) return;
  const [before, after] = [text.slice(0, word.index), text.slice(word.index + word[0].length)];
  return { text: `${before}${OPPOSITE.get(word[0])}${after}`, at: word.index };
}

export function measureStatements(tables: HiTabTable[], show?: (line: string) => void) {
  const counts = { statements: 0, rightly: 0, wrongly: 0, others: 0, othersFalse: 0 };
  for (const { sentences, step } of tables) {
    const evidence = { steps: [step], vars: {}, quoted: () => undefined };
    const judge = (text: string) =>
      judgeDraft({ document: readDocument({ file: "draft.md", text }), claims: [] }, evidence)
        .statements;
    const tell = (outcome: string, text: string, found: StatementResult[]) =>
      show?.(
        [`${outcome}: ${text}`, ...found.map((one) => `    ${one.verdict}: ${one.message}`)].join(
          "\n",
        ),
      );

    for (const [text, alike] of Map.groupBy(sentences, ({ text }) => text)) {
      const found = judge(text);
      const isFalse = found.some(({ verdict }) => verdict === "false");
      if (!alike.some(({ aggregation }) => /arg(?:max|min)|_than/.test(aggregation.join()))) {
        counts.others++;
        counts.othersFalse += Number(isFalse);
        if (isFalse) tell("called false", text, found);
        continue;
      }
      const turned = reversed(text);
      const isTrue = (statements: StatementResult[]) =>
        statements.some(({ start, end, verdict }) =>
          verdict === "true" && turned && start <= turned.at && turned.at < end
        );
      const isWrong = isFalse || turned !== undefined && isTrue(judge(turned.text));
      const isRight = !isWrong && isTrue(found);
      counts.statements++;
      counts.rightly += Number(isRight);
      counts.wrongly += Number(isWrong);
      if (!isRight) tell(isWrong ? "wrongly" : "unresolved", text, found);
    }
  }
  return counts;
}

if (import.meta.main) {
  const isHeldOut = !Deno.args.includes("--tuning");
  const tables = readTables(Deno.args[0]!).filter((table) => table.isHeldOut === isHeldOut);
  const { statements, rightly, wrongly, others, othersFalse } = measureStatements(
    tables,
    Deno.args.includes("--show") && !isHeldOut ? console.log : undefined,
  );
  const share = (part: number, whole: number) =>
    `${part} of ${whole} (${(100 * part / whole).toFixed(1)}%)`;
  console.log(`resolved rightly: ${share(rightly, statements)}`);
  console.log(`resolved wrongly: ${share(wrongly, statements)}`);
  console.log(`other sentences called false: ${share(othersFalse, others)}`);
}
