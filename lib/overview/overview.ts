/** Where a project stands, from its files and its last run. It builds nothing and runs nothing. */

import { canChangeByItself } from "../build/keys.ts";
import { type Diagnostic, ProjectError } from "../core/diagnostic.ts";
import { hashJson } from "../core/hash.ts";
import type { RunResult, TableResult } from "../core/result.ts";
import { resolveFolders } from "../project/folders.ts";
import { changedSince, inputFiles, settingsFiles, sourcePaths } from "../project/inputs.ts";
import type { Project, ProjectOptions } from "../project/project.ts";
import { scopeOf } from "../project/run_scope.ts";
import { isUnplanned, sessionFolders } from "../project/session_files.ts";
import { decide, FIGURES_MOVED } from "../session/decision.ts";
import type { Session } from "../session/session.ts";
import { isVolatile } from "../sql/volatile.ts";
import { loadEach, type LoadedSession } from "../workspace/each_session.ts";
import { readLastRun } from "./last_run.ts";
import { undecidedSteps } from "../workspace/open_session.ts";
import { textFor } from "../explore/schema.ts";
import { soundProject } from "../workspace/sound_project.ts";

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

export async function overview(options: ProjectOptions): Promise<Overview> {
  const { project, sessions, problems } = await loadWhole(options);
  const folders = resolveFolders(options);
  const saved = await readLastRun(options);
  const last = saved && !changedSince(settingsFiles(folders), saved.began) ? saved : undefined;
  const inputs = [...inputFiles(folders), ...sourcePaths(project?.tables ?? [])];
  const isUnchanged = last && project && hasTables(last.result, project) &&
    !changedSince(inputs, last.began);
  const current = isUnchanged && hadInputs(last.result, options) ? last.result : undefined;
  const caveatsOn = (run: RunResult) => {
    const applies = {
      changed: !isUnchanged || sessions.some((loaded) => isNewerThan(run, loaded)),
      other_inputs: !hadInputs(run, options),
      partial: isPartial(run),
      live: project && isLive(run, project),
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

async function loadWhole(options: ProjectOptions) {
  try {
    const project = await soundProject(options);
    const planned = [...sessionFolders(project.files)].filter(([, path]) => !isUnplanned(path));
    return { project, sessions: await loadEach(project, planned), problems: [] };
  } catch (error) {
    if (!(error instanceof ProjectError)) throw error;
    return { sessions: [], problems: [...error.problems] };
  }
}

function standingOf(
  { name, session, quoted, problems }: LoadedSession,
  run: RunResult | undefined,
): SessionStanding {
  const pending = session ? undecidedSteps(session).map(({ step }) => step) : [];
  const has_draft = session?.draft !== undefined || session?.frozen !== undefined;
  const isJudged = run && session && [session, ...quoted].every((one) => ranAsItIs(one, run));
  const { release, steps = [] } = isJudged && run.sessions.find((ran) => ran.name === name) || {};
  pending.push(...steps.filter(({ detail }) => detail === FIGURES_MOVED).map(({ step }) => step));
  let state: SessionStanding["state"] = "unchecked";
  if (pending.length > 0) state = "awaiting_review";
  else if (session && !has_draft) state = "no_draft";
  else if (release) state = release.released ? "released" : "held";
  return { name, state, pending, reasons: release?.reasons ?? [], has_draft, problems };
}

/** A file that was removed has no date to tell of it. */
function hasTables({ tables }: RunResult, { scope }: Project): boolean {
  return tables.every(({ name }) => scope.tables.has(name.toLowerCase()));
}

/** It had these variables and this data folder. One that was refused read neither. */
function hadInputs(run: RunResult, options: ProjectOptions): boolean {
  const [then, now] = [run.scope, scopeOf(options)].map((scope) => [scope?.data, scope?.vars]);
  return "problems" in run || hashJson(then) === hashJson(now);
}

function isPartial({ scope = {}, not_run }: RunResult): boolean {
  return [scope.select, scope.exclude, scope.session, not_run].some((part) => part !== undefined);
}

/** It read something whose changes no file tells of. */
function isLive({ checks, sessions }: RunResult, { tables }: Project): boolean {
  return tables.some(canChangeByItself) || checks.some(({ live }) => live) ||
    sessions.some(({ steps }) => steps.some(({ sql }) => sql !== null && isVolatile(sql)));
}

function isNewerThan(run: RunResult, { name, session }: LoadedSession): boolean {
  if (run.sessions.some((ran) => ran.name === name)) return !(session && ranAsItIs(session, run));
  const isOpenQuestion = session?.unanswered && !session.draft;
  return !(isOpenQuestion || isPartial(run) || "problems" in run);
}

/** The run had these very steps and decisions. The fingerprints cover the draft and its claims. */
function ranAsItIs(session: Session, run: RunResult): boolean {
  const ran = run.sessions.find(({ name }) => name === session.name);
  const findings = (frozen: Session["frozen"] | NonNullable<typeof ran>["frozen"]) =>
    hashJson([frozen?.label ?? null, frozen?.differences ?? null]);
  if (ran?.steps.length !== session.steps.length) return false;
  return findings(ran.frozen) === findings(session.frozen) && session.steps.every((step, i) => {
    const { step: id, fingerprint, status, detail, approval = null } = ran.steps[i]!;
    if (id !== step.step || fingerprint !== step.fingerprint) return false;
    const decision = decide(step, session);
    if (detail === FIGURES_MOVED) {
      // The same figures, and still no signature on them.
      const signed = session.approvals.get(id)?.rendered_fingerprint;
      return "approval" in decision && !!signed && signed !== ran.steps[i]!.rendered_fingerprint;
    }
    return status === "not_reached" ||
      hashJson(approval) === hashJson("approval" in decision ? decision.approval : null);
  });
}
