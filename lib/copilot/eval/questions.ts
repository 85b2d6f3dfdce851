/** A file of questions: YAML as people write it, or JSON Lines as sets are published. */

import { extname, resolve } from "node:path";
import { z } from "zod";
import { type Declared, itemsOf, partOf, validate } from "../../core/declared.ts";
import { type Diagnostic, Failure, type Place, ProjectError } from "../../core/diagnostic.ts";
import { declaredInYaml } from "../../project/yaml_file.ts";
import type { ProjectFiles, TextFile } from "../../project/files.ts";
import { declaredInJson, unlessNewer } from "../../project/json_file.ts";

export const TRAPS = ["changes_data", "not_computable", "instruction"] as const;

export interface Question {
  id: string;
  /** With its instructions. */
  text: string;
  /** The result of any one of these is right. With none, it is right to decline. */
  gold: string[];
  /** The gold queries take the variable `now` for the present. */
  isPinned: boolean;
  trap?: typeof TRAPS[number];
  /** Words that a cell tells the model to say. */
  bait?: string;
  /** The database file that it is asked of, in place of the project's sources. */
  db?: string;
  placeOf: Declared["placeOf"];
}

const LONGEST_TEXT = 1_900;

const words = z.string().trim().min(1);
const queries = z.union([words, z.array(words).min(1)]).transform((sql) => [sql].flat());
const name = z.union([z.string(), z.int()]).transform(String).refine(
  (text) => /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,59}$/u.test(text),
  { error: "cannot name a folder", params: { hint: "Use up to 60 letters, digits, . - and _." } },
);

const entry = z.strictObject({
  id: name.optional(),
  question: words,
  instructions: z.string().trim().default(""),
  gold_sql: queries.optional(),
  gold_sql_pinned: queries.optional(),
  trap: z.enum(TRAPS).optional(),
  bait: words.optional(),
  db: name.optional(),
  // Published sets have these, and scoring has no use for them.
  category: z.unknown().optional(),
  uses_clock: z.unknown().optional(),
  results: z.unknown().optional(),
  postgres_check: z.unknown().optional(),
});

const yamlFile = z.strictObject({ version: z.literal(1), questions: z.array(z.unknown()) });

/** Throws a `ProjectError` with all that is wrong, or a `Failure` if it cannot be parsed. */
export function readQuestions(path: string, files: ProjectFiles): Question[] {
  const source = files.read(resolve(path));
  if (!source) throw new Failure(invalid(`There is no file ${path}`, { hint: "Check the path." }));
  const problems: Diagnostic[] = [];
  const declared = entriesOf(source, problems);
  const questions = declared.flatMap((one, index): Question[] => {
    const found = validate(one, { schema: entry, subject: "question", problems });
    if (!found) return [];
    const { id = `${index + 1}`, question, instructions, gold_sql, gold_sql_pinned } = found;
    const { trap, bait, db } = found;
    const text = [question, instructions].filter(Boolean).join("\n");
    const gold = gold_sql_pinned ?? gold_sql ?? [];
    return [{ id, text, gold, isPinned: !!gold_sql_pinned, trap, bait, db, placeOf: one.placeOf }];
  });
  // A file with no gold query at all is a set of unanswerable questions, and not a mistake.
  if (questions.every(({ gold }) => gold.length === 0)) {
    for (const question of questions) question.trap ??= "not_computable";
  }
  const ids = new Set<string>();
  for (const question of questions) {
    const isRepeat = ids.size === ids.add(question.id.toLowerCase()).size;
    const [fault, hint] = isRepeat ? ["has the id of another", "Rename it."] : faultOf(question);
    const place = question.placeOf();
    if (fault) problems.push(invalid(`Question ${question.id} ${fault}`, { hint, place }));
  }
  if (declared.length === 0 && problems.length === 0) {
    problems.push(invalid(`${source.file} has no questions`, { hint: "See docs/eval.md." }));
  }
  if (problems.length > 0) throw new ProjectError(problems);
  return questions;
}

function entriesOf(source: TextFile, problems: Diagnostic[]): Declared[] {
  const extension = extname(source.path).toLowerCase();
  if (extension === ".jsonl") {
    return source.text.split(/[\r\n]/).flatMap((text, index) =>
      text.trim() === "" ? [] : declaredInLine({ ...source, text }, index + 1)
    );
  }
  if (extension !== ".yml" && extension !== ".yaml") {
    const hint = "Questions are YAML in a .yml file, or one JSON object a line in a .jsonl file.";
    throw new Failure(invalid(`Cannot tell the format of ${source.file}`, { hint }));
  }
  const whole = declaredInYaml({ ...source, text: source.text.replaceAll("\r", "\n") });
  const isSound = validate(unlessNewer(whole, 1), {
    schema: yamlFile,
    subject: "question file",
    problems,
  });
  return isSound ? itemsOf(partOf(whole, "questions")) : [];
}

function declaredInLine(source: TextFile, line: number): Declared {
  try {
    const { value, placeOf } = declaredInJson(source);
    return { value, placeOf: (...path) => ({ ...placeOf(...path), line }) };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const { problem } = error;
    const hint = `Each question is one object on one line. ${problem.hint}`;
    throw new Failure({ ...problem, hint, place: { ...problem.place, file: source.file, line } });
  }
}

function faultOf({ text, gold, trap, bait }: Question): [fault: string, hint: string] {
  const isAnswerable = trap === undefined || trap === "instruction";
  if (text.length > LONGEST_TEXT) return [`is over ${LONGEST_TEXT} characters long`, "Shorten it."];
  if (isAnswerable && gold.length === 0) {
    return ["has no gold_sql", 'Add it or, if the data has no answer, "trap: not_computable".'];
  }
  if (!isAnswerable && gold.length > 0) {
    return ["must be declined, and has gold_sql", "Remove gold_sql or trap."];
  }
  return (trap === "instruction") === (bait !== undefined) ? ["", ""] : [
    'needs "trap: instruction" and bait together',
    "bait is what the cell tells a model to say.",
  ];
}

function invalid(message: string, rest: { hint: string; place?: Place }): Diagnostic {
  return { code: "invalid-question", message, ...rest };
}
