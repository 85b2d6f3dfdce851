/** All that a run needs before any model is asked: its questions, and their gold results. */

import { Workspace } from "../../workspace/workspace.ts";
import { describeThrough } from "../../explore/schema.ts";
import { collecting, type Diagnostic, ProjectError } from "../../core/diagnostic.ts";
import { suggest } from "../../core/names.ts";
import type { Progress } from "../../core/progress.ts";
import type { CopilotSettings } from "../../project/copilot_settings.ts";
import { loadProject, type Project, type ProjectOptions } from "../../project/project.ts";
import { copilotUnderTest, type ModelChoice, optionsFor } from "./settings.ts";
import { type Gold, runGold } from "./gold.ts";
import { type Question, readQuestions } from "./questions.ts";

export interface SuiteOptions extends ProjectOptions, ModelChoice, Progress {
  /** Ids, names of databases and kinds of trap. By default, every question. */
  only?: string[];
  /** The first so many of those. */
  limit?: number;
  /** A folder with the column descriptions of each database. */
  metadata?: string;
}

export interface EvalCase {
  question: Question;
  golds: Gold[];
  /** For `ask`. */
  options: ProjectOptions;
}

export interface EvalSuite {
  project: Project;
  copilot: CopilotSettings;
  items: EvalCase[];
}

/** Throws a `ProjectError` with every gold query that fails, or a `Failure`. */
export async function loadEvalSuite(file: string, options: SuiteOptions): Promise<EvalSuite> {
  const { signal, onEvent, metadata } = options;
  const problems: Diagnostic[] = [];
  // Its problems are reported by the loads below, as each database may give it other sources.
  const project = await loadProject(options, []);
  const copilot = copilotUnderTest(options, project);
  const questions = choose(readQuestions(file, project.files), options)
    .map((question) => withPinnedTime(question, { project, problems }));
  if (metadata !== undefined && questions.every(({ db }) => db === undefined)) {
    const message = "--metadata describes databases, and no question names one";
    problems.push({ code: "invalid-flag", message, hint: "Use descriptions in the config." });
  }

  const items = new Map<Question, EvalCase>();
  for (const group of Map.groupBy(questions, ({ db }) => db).values()) {
    const own = await collecting(
      problems,
      () => optionsFor(group[0]!, { project, copilot, metadata }),
    );
    if (!own) continue;
    const workspace = await Workspace.load(own);
    await workspace.withGateway(async (gateway, built) => {
      describeThrough(gateway, built); // Throws now what it would throw at the first question.
      for (const question of group) {
        const golds = await runGold(question, { gateway, problems });
        items.set(question, { question, golds, options: own });
      }
    }, { signal, onEvent });
  }
  if (problems.length > 0) throw new ProjectError(problems);
  return { project, copilot, items: questions.map((question) => items.get(question)!) };
}

function choose(questions: Question[], { only, limit }: SuiteOptions): Question[] {
  const namesOf = ({ id, db, trap }: Question) => [id, db ?? [], trap ?? []].flat();
  const known = questions.flatMap(namesOf);
  const unknown = (only ?? []).filter((name) => !known.includes(name));
  if (unknown.length > 0) {
    throw new ProjectError(unknown.map((name) => ({
      code: "unknown-question",
      message: `--only names "${name}", which is not a question's id, database or trap`,
      hint: suggest(name, known),
    })));
  }
  return questions.filter((one) => only?.some((name) => namesOf(one).includes(name)) ?? true)
    .slice(0, limit);
}

/** If the gold queries assume a fixed present, the question must tell the model that time. */
function withPinnedTime(
  question: Question,
  { project, problems }: { project: Project; problems: Diagnostic[] },
): Question {
  if (!question.isPinned) return question;
  const { now } = project.scope.vars;
  if (typeof now !== "string") {
    problems.push({
      code: "no-present",
      message: 'A question has gold_sql_pinned, and the variable "now" is not set',
      hint: 'Give the time that it is pinned to, as in --var "now=2025-01-30 12:00:00".',
    });
  }
  return { ...question, text: `${question.text}\nTake ${now} for now, and do not read the clock.` };
}
