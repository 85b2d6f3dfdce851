/**
 * The settings that `eval` runs a project with: its approval policy, the model under test, and each
 * question's database with the descriptions of its columns.
 */

import { join, parse, resolve } from "node:path";
import { Failure, ProjectError } from "../../core/diagnostic.ts";
import { suggest } from "../../core/names.ts";
import type { Settings } from "../../project/config.ts";
import { copilotKeys, type CopilotSettings } from "../../project/copilot_settings.ts";
import { filesUnder, type ProjectFiles } from "../../project/files.ts";
import { parseJsonFile } from "../../project/json_file.ts";
import type { Project, ProjectOptions } from "../../project/project.ts";
import { tablesInFile } from "../../project/sources.ts";
import { hasDatabaseName } from "../../sources/database/files.ts";
import { sourceSettings } from "../../sources/source.ts";
import type { Question } from "./questions.ts";
import { z } from "zod";

export interface ModelChoice {
  /** A JSON file that stands in for the config's `copilot`. */
  copilot?: string;
  model?: string;
  /** An OpenAI-compatible server. */
  modelUrl?: string;
}

export const EVALS_FOLDER = "evals";

/** Throws a `ProjectError` or a `Failure`. */
export function copilotUnderTest(choice: ModelChoice, project: Project): CopilotSettings {
  const { model: name, modelUrl: url, copilot: path } = choice;
  const base = path === undefined ? project.settings.copilot : readCopilot(path, project);
  // A key goes only to the server that it was set for.
  const kept = url === undefined ? base.model : {
    ...base.model.provider === "openai-compatible" && base.model,
    key_env: undefined,
    url,
  };
  const model = { ...kept, ...name !== undefined && { name } };
  const parsed = copilotKeys.copilot.safeParse({ ...base, model });
  if (parsed.success) return parsed.data;
  throw new ProjectError(parsed.error.issues.map(({ path }) => ({
    code: "invalid-flag",
    message: path.includes("url")
      ? "--model-url is not a plain http or https address"
      : "--model is empty",
    hint: "Write them as in --model qwen3:8b --model-url http://127.0.0.1:8080/v1.",
  })));
}

function readCopilot(path: string, { files }: Project): CopilotSettings {
  const source = files.read(resolve(path));
  if (!source) {
    const message = `There is no file ${path}`;
    throw new Failure({ code: "invalid-flag", message, hint: "Correct --copilot." });
  }
  return parseJsonFile(source, { schema: copilotKeys.copilot, subject: "copilot" });
}

/**
 * Running `eval` is the user's policy for every step of its own sessions. Like any policy, it
 * cannot approve an assumption, a literal or an audit finding. Throws a `Failure` if the
 * database is not there.
 */
export async function optionsFor(
  question: Question,
  { project, copilot, metadata }: { project: Project; copilot: CopilotSettings; metadata?: string },
): Promise<ProjectOptions> {
  const settings: Partial<Settings> = {
    copilot,
    sessions: { ...project.settings.sessions, auto_approve: ["query", "check", "recommend"] },
  };
  const { folders, overrides: vars } = project;
  const common = { project: folders.project, out: folders.out, vars };
  if (question.db === undefined) {
    // The project's own data folder may be missing, and one that is named may not.
    const isOwn = folders.data === join(folders.project, "data");
    return { ...common, data: isOwn ? undefined : folders.data, settings };
  }
  const sources = await tablesOf(question, project);
  const out = join(folders.out, EVALS_FOLDER, "databases", question.db);
  const described = metadata !== undefined &&
    { descriptions: readMetadata(question.db, { folder: metadata, files: project.files }) };
  return { ...common, out, settings: { ...settings, sources, ...described } };
}

async function tablesOf({ db = "", placeOf }: Question, { folders, files }: Project) {
  const databases = filesUnder(folders.data).filter(hasDatabaseName);
  const path = databases.find((path) => parse(path).name === db);
  if (path === undefined) {
    throw new Failure({
      code: "unknown-database",
      message: `There is no database file named "${db}" in ${folders.data}`,
      place: placeOf("db"),
      hint: databases.length > 0
        ? suggest(db, databases.map((path) => parse(path).name))
        : "Name the folder that holds it with --data.",
    });
  }
  const tables = await tablesInFile({ path, file: files.name(path) });
  return Object.fromEntries(
    tables.map(({ name, table }) => [name, sourceSettings.parse({ path, table })]),
  );
}

const column = z.object({
  column_name: z.string(),
  column_description: z.string().trim().nullish(),
});
const schema = z.object({ table_metadata: z.record(z.string(), z.array(column)) });

/** Reads Defog's metadata as the config's `descriptions`. Throws a `ProjectError` or a `Failure`. */
function readMetadata(
  db: string,
  { folder, files }: { folder: string; files: ProjectFiles },
): Record<string, string> {
  const source = files.read(resolve(folder, `${db}.json`));
  if (!source) {
    const message = `There is no file ${db}.json in ${folder}`;
    throw new Failure({ code: "invalid-flag", message, hint: "Correct --metadata." });
  }
  const tables = parseJsonFile(source, { schema, subject: "metadata" }).table_metadata;
  return Object.fromEntries(
    Object.entries(tables).flatMap(([table, columns]) =>
      columns.flatMap(({ column_name: name, column_description: text }) =>
        text ? [[`${table.split(".").at(-1)}.${name}`, text]] : []
      )
    ),
  );
}
