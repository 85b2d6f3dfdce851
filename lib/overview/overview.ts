/** Where a project stands, from its files and its last run. It builds nothing and runs nothing. */

import { type Diagnostic, ProjectError } from "../core/diagnostic.ts";
import { hashJson } from "../core/hash.ts";
import type { RunResult, TableResult } from "../core/result.ts";
import { textFor } from "../explore/schema.ts";
import { resolveFolders } from "../project/folders.ts";
import { changedSince, inputFiles, settingsFiles } from "../project/inputs.ts";
import type { ProjectOptions } from "../project/project.ts";
import { scopeOf } from "../project/run_scope.ts";
import { isUnplanned, sessionFolders } from "../project/session_files.ts";
import { FIGURES_MOVED, undecidedSteps } from "../session/decision.ts";
import type { Session } from "../session/session.ts";
import { type InputHashes, sessionHash } from "../workspace/changes.ts";
import { readsLiveData } from "../workspace/execute.ts";
import {
  type LoadedSession,
  openWorkspace,
  type WorkspaceOptions,
} from "../workspace/workspace.ts";
import { type LastRun, readLastRun } from "./last_run.ts";

export interface Overview {
  /** Null if there is none, or if the settings have changed: they may now hide what it shows. */
  last_run: { ran_at: string; caveats: Caveat[]; result: RunResult } | null;
  sessions: SessionStanding[];
  tables: (Pick<TableResult, "name" | "kind" | "file" | "depends_on"> & { description?: string })[];
  /** What is wrong with the project. With any, there are no sessions or tables. */
  problems: Diagnostic[];
}

/** Why the last run may not speak for the whole project as it is now, gravest first. */
const CAVEATS = ["changed", "other_inputs", "partial", "live"] as const;

export type Caveat = typeof CAVEATS[number];

export interface SessionStanding {
  name: string;
  /** `unchecked`: the last run did not judge it, and what it rests on, as they are now. */
  state: "awaiting_review" | "held" | "released" | "unchecked" | "no_draft";
  /** The steps that need a decision. */
  pending: string[];
  /** Why the last run held it, unless it has changed since. */
  reasons: string[];
  has_draft: boolean;
  problems: Diagnostic[];
}

export async function overview(options: WorkspaceOptions): Promise<Overview> {
  const { inputs, project, sessions, problems } = await loadWhole(options);
  const saved = await readLastRun(options);
  const changes = saved && changesSince(saved, { inputs, options });
  const last = changes === "settings" ? undefined : saved;
  const current = last && !changes && hadInputs(last.result, options) ? last : undefined;
  const caveatsOn = (run: RunResult) => {
    const applies = {
      changed: !project || changes || sessions.some((loaded) => isNewerThan(last!, loaded)),
      other_inputs: !hadInputs(run, options),
      partial: isPartial(run),
      live: project && readsLiveData(run, project),
    };
    return CAVEATS.filter((caveat) => applies[caveat]);
  };
  return {
    last_run: last
      ? { ran_at: last.began.toISOString(), caveats: caveatsOn(last.result), result: last.result }
      : null,
    sessions: sessions.map((loaded) => standingOf(loaded, current)),
    tables: project?.tables.map(({ name, kind, file, dependsOn }) => ({
      name,
      kind,
      file,
      depends_on: [...dependsOn],
      description: textFor(name, project.settings.descriptions) ??
        project.descriptions.get(name)?.text,
    })) ?? [],
    problems,
  };
}

async function loadWhole(options: WorkspaceOptions) {
  let inputs: InputHashes | undefined;
  try {
    const workspace = await openWorkspace(options);
    inputs = workspace.inputs;
    const project = workspace.project();
    const planned = [...sessionFolders(project.files)].filter(([, path]) => !isUnplanned(path));
    return { inputs, project, sessions: await workspace.sessions(planned), problems: [] };
  } catch (error) {
    if (!(error instanceof ProjectError)) throw error;
    return { inputs, sessions: [], problems: [...error.problems] };
  }
}

/** What has changed outside the sessions. `inputs` are today's, if the project loads at all. */
function changesSince(
  { result, began, inputs: then }: LastRun,
  { inputs, options }: { inputs?: InputHashes; options: ProjectOptions },
): "settings" | "other" | undefined {
  if (then && inputs) {
    if (then.settings !== inputs.settings) return "settings";
    // A run on another data folder has a caveat of its own.
    const isSameFolder = result.scope?.data === scopeOf(options)?.data;
    const isSame = then.code === inputs.code && (!isSameFolder || then.data === inputs.data);
    return isSame ? undefined : "other";
  }
  // A refused run records no inputs, nor did an earlier tieout. Dates are all there is to go by.
  const folders = resolveFolders(options);
  if (changedSince(settingsFiles(folders), began)) return "settings";
  return "problems" in result && !changedSince(inputFiles(folders), began) ? undefined : "other";
}

function standingOf(
  { name, session, quoted, problems }: LoadedSession,
  last: LastRun | undefined,
): SessionStanding {
  const pending = session ? undecidedSteps(session).map(({ step }) => step) : [];
  const has_draft = session?.draft !== undefined || session?.frozen !== undefined;
  const isJudged = last && session && [session, ...quoted].every((one) => ranAsItIs(one, last));
  const { release, steps = [] } =
    isJudged && last.result.sessions.find((ran) => ran.name === name) || {};
  pending.push(...steps.filter(({ detail }) => detail === FIGURES_MOVED).map(({ step }) => step));
  let state: SessionStanding["state"] = "unchecked";
  if (pending.length > 0) state = "awaiting_review";
  else if (session && !has_draft) state = "no_draft";
  else if (release) state = release.released ? "released" : "held";
  return { name, state, pending, reasons: release?.reasons ?? [], has_draft, problems };
}

/** It had these variables and this data folder. One that was refused read neither. */
function hadInputs(run: RunResult, options: ProjectOptions): boolean {
  const [then, now] = [run.scope, scopeOf(options)].map((scope) => [scope?.data, scope?.vars]);
  return "problems" in run || hashJson(then) === hashJson(now);
}

function isPartial({ scope = {}, not_run }: RunResult): boolean {
  return [scope.select, scope.exclude, scope.session, not_run].some((part) => part !== undefined);
}

function isNewerThan(last: LastRun, { name, session }: LoadedSession): boolean {
  const { result: run } = last;
  if (run.sessions.some((ran) => ran.name === name)) return !(session && ranAsItIs(session, last));
  const isOpenQuestion = session?.unanswered && !session.draft;
  return !(isOpenQuestion || isPartial(run) || "problems" in run);
}

function ranAsItIs(session: Session, { inputs }: LastRun): boolean {
  return inputs?.sessions[session.name] === sessionHash(session);
}
