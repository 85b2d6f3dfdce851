/**
 * Exploring a project. `list.ts`, `schema.ts` and `describe_result.ts` say what
 * it holds. The other files are the tools of `tieout mcp`, most of which work on a notebook.
 *
 * A notebook is the session in which an outside agent explores, a step at a time. It is in the
 * output folder: `review` takes it like any session, but `check` does not replay it.
 */

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { z } from "zod";
import { type Diagnostic, Failure, ProjectError } from "../core/diagnostic.ts";
import { hashJson } from "../core/hash.ts";
import { suggest } from "../core/names.ts";
import type { Progress } from "../core/progress.ts";
import { jsonText, saveFile } from "../core/save.ts";
import { makeOutFolder, notebooksFolder, outFolder } from "../project/folders.ts";
import { parseJsonFile } from "../project/json_file.ts";
import { stepSchema } from "../session/plan_json.ts";
import type { Session } from "../session/session.ts";
import type { RunPlan } from "../workspace/execute.ts";
import {
  openWorkspace,
  sessionPlan,
  type Workspace,
  type WorkspaceOptions,
} from "../workspace/workspace.ts";

export type PlannedStep = z.output<typeof stepSchema>;

/** A step that is yet to be given its id. */
export type NewStep = Unnamed<Exclude<PlannedStep, { kind: "recommend" }>>;
type Unnamed<Step> = Step extends unknown ? Omit<Step, "step" | "agent"> : never;

/** Calls on one notebook must not overlap. */
export interface NotebookOptions extends WorkspaceOptions, Progress {
  /** Its name, which its audit log shares. */
  notebook: string;
  /** The agent's name, for the plan and the log. */
  agent: string;
}

export class Notebook {
  readonly folder: string;
  readonly steps: readonly PlannedStep[];
  readonly #agent: string;
  readonly #out: string;

  constructor(options: NotebookOptions) {
    this.folder = join(notebooksFolder(options), options.notebook);
    const path = join(this.folder, "plan.json");
    const plan = { path, file: path, text: this.read("plan.json") ?? "[]" };
    // A reviewer may have edited the file.
    this.steps = parseJsonFile(plan, { schema: stepSchema.array(), subject: "plan" });
    this.#agent = options.agent;
    this.#out = outFolder(options);
  }

  read(file: string): string | undefined {
    const path = join(this.folder, file);
    return existsSync(path) ? Deno.readTextFileSync(path) : undefined;
  }

  /** Gives the file's path. */
  async write(file: string, text: string): Promise<string> {
    const path = join(this.folder, file);
    await makeOutFolder(this.#out);
    await Deno.mkdir(this.folder, { recursive: true });
    await saveFile(path, text);
    return path;
  }

  /** The earlier step that asks for the same thing, so that its decision applies, or else a new step. */
  identify(wanted: NewStep): PlannedStep {
    const meaningOf = (step: NewStep | PlannedStep) =>
      hashJson({ ...step, step: "", purpose: "", agent: "" });
    const meaning = meaningOf(wanted);
    const last = Math.max(0, ...this.steps.map(({ step }) => Number(step.slice(1)) || 0));
    return this.steps.find((step) => meaningOf(step) === meaning) ??
      { step: `S${last + 1}`, ...wanted, agent: this.#agent };
  }

  including(step: PlannedStep): readonly PlannedStep[] {
    return this.steps.includes(step) ? this.steps : [...this.steps, step];
  }

  async record(step: PlannedStep): Promise<void> {
    await this.write("plan.json", jsonText(this.including(step)));
  }

  /** Throws a `Failure` if there is none. */
  find(id: string): PlannedStep {
    const found = this.steps.find(({ step }) => step === id);
    if (found) return found;
    const ids = this.steps.map(({ step }) => step);
    throw new Failure({
      code: "unknown-result",
      message: `No result has the id "${id}"`,
      hint: ids.length > 0 ? suggest(id, ids) : "Run a query first: its result has an id.",
    });
  }
}

/** What an agent wrote, before any of it is kept. */
interface UnsavedSession {
  name: string;
  steps: readonly PlannedStep[];
  draft?: string;
  claims?: readonly unknown[];
  /** The text of `approvals.csv`. */
  approvals?: string;
}

/** Text by file name. */
export function filesOf(
  { steps, draft, claims, approvals }: UnsavedSession,
): Record<string, string> {
  return {
    "plan.json": jsonText(steps),
    ...draft !== undefined && { "draft.md": draft },
    ...claims?.length && { "claims.json": jsonText(claims) },
    ...approvals !== undefined && { "approvals.csv": approvals },
  };
}

/** Loads it from a temporary folder. Throws a `ProjectError` if the session or the project is wrong. */
export async function loadUnsaved(
  unsaved: UnsavedSession,
  options: WorkspaceOptions,
): Promise<{ workspace: Workspace; plan: RunPlan; session: Session }> {
  const parent = await Deno.makeTempDir({ prefix: "tieout-" });
  const folder = join(parent, unsaved.name);
  const isTemporary = ({ place }: Diagnostic) => place?.file.startsWith(folder);
  try {
    await Deno.mkdir(folder);
    for (const [file, text] of Object.entries(filesOf(unsaved))) {
      await Deno.writeTextFile(join(folder, file), text);
    }
    const workspace = await openWorkspace(options);
    const plan = await workspace.plan({ session: folder });
    return { workspace, plan, session: sessionPlan(plan).session };
  } catch (error) {
    if (!(error instanceof ProjectError)) throw error;
    // Nobody can open those files, so a place in them does not help.
    throw new ProjectError(
      error.problems.map((problem) =>
        isTemporary(problem) ? { ...problem, place: undefined } : problem
      ),
    );
  } finally {
    await Deno.remove(parent, { recursive: true });
  }
}
